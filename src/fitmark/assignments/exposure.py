"""Whether other accounts on this machine can read an assignment's solutions."""

import os
import shlex
import stat
from pathlib import Path

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.leaks import holds_solutions
from fitmark.errors import FitmarkError
from fitmark.own_code import shipped_folder

_FIRST_PERSON = 500  # Lower numbers are the system's own accounts.


def refuse_if_exposed(course: Course, name: str) -> None:
    """An exchange means that students have accounts here."""
    if os.name != "posix":
        return
    groups = set() if course.directory.groupshared else _others_groups()
    places = []
    if any(_is_readable(path, groups) for path in course.source(name).rglob("*.ipynb")):
        places.append(course.root)
    shipped = shipped_folder() / "source"
    if copies := [path for path in shipped.glob("*/*.ipynb") if _is_readable(path, groups)]:
        assignment = load_assignment(course, name)
        texts = (path.read_text(encoding="utf-8") for path in copies)
        if any(holds_solutions(assignment, text) for text in texts):
            places.append(shipped)
    if places:
        who = "go" if any(place.stat().st_gid in groups for place in places) else "o"
        raise FitmarkError(
            f"{name} was not published, as other accounts on this machine can read its solutions. "
            f"Close them, then release again: chmod {who}-rwx {shlex.join(map(str, places))}"
        )


def _others_groups() -> set[int]:
    """The groups that people are in by default, such as "users". Staff are added to theirs."""
    import pwd

    people = (each for each in pwd.getpwall() if _FIRST_PERSON <= each.pw_uid != os.getuid())
    return {each.pw_gid for each in people}


def _is_readable(file: Path, groups: set[int]) -> bool:
    def allows(path: Path, others: int, group: int) -> bool:
        found = path.stat()
        return bool(found.st_mode & (others | group * (found.st_gid in groups)))

    file = file.resolve()
    reachable = all(allows(folder, stat.S_IXOTH, stat.S_IXGRP) for folder in file.parents)
    return reachable and allows(file, stat.S_IROTH, stat.S_IRGRP)
