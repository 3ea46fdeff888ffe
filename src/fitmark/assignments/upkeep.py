"""Catches up with what was done to a course's folders since fitmark last ran."""

import json
import re
import secrets
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from fitmark.assignments.folder import Course
from fitmark.assignments.identity import IDENTITY, Identity
from fitmark.assignments.releases import record_folder, released_text
from fitmark.assignments.source import nbgrader_of
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.stamps import as_letters, stamp_in

_KEY = re.compile(
    r"""(assignments\s*\.\s*|^[ \t]*|[{,]\s*)([\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')(?=\s*[.\]=])""",
    re.M,
)


def catch_up(course: Course) -> None:
    """Follows renamed assignments, and records any release that has no record yet."""
    for name, old in _renamed_unrecorded(course).items():
        _new_identity(course, old).save(course.source(name))
    _follow_renames(course)
    known = course.identities()
    for name in course.assignments():
        if name not in known:
            # A copy would pass for a renamed folder once its original was gone.
            (course.source(name) / IDENTITY).unlink(missing_ok=True)
        if name in known or course.release(name).is_dir() or course.students_with_work(name):
            identity = known.get(name) or identify(course, name)
            record_folder(course, name, identity.code)
            _gather_late_work(course, name)


def is_behind(course: Course) -> bool:
    unknown = set(course.assignments()).difference(course.identities())
    unrecorded = any(course.release(name).is_dir() for name in unknown)
    return bool(unrecorded or renamed(course) or _renamed_unrecorded(course))


def identify(course: Course, name: str) -> Identity:
    """The assignment's identity, which it is given now if it has none."""
    known = course.identities()
    if name not in known:
        stamp = stamp_in(released_text(course, name))
        if stamp and all(each.code != stamp.identity for each in known.values()):
            known[name] = Identity(stamp.identity, stamp.course, (name,))
        else:
            known[name] = _new_identity(course, name)
        known[name].save(course.source(name))
    return known[name]


def _new_identity(course: Course, name: str) -> Identity:
    label = course.directory.course_id or course.root.name
    return Identity(as_letters(secrets.token_hex()), label, (name,))


def _renamed_unrecorded(course: Course) -> dict[str, str]:
    """By its new name, the old one of a folder that was renamed before it had an identity."""
    present, known, found = course.assignments(), course.identities(), dict[str, str]()
    unreleased = [n for n in present if n not in known and not course.release(n).exists()]
    taken = {*present, *(name for each in known.values() for name in each.names)}
    for old in set(course.released_names()) - taken:
        if not stamp_in(released_text(course, old)) and (prose := _prose(course.release(old))):
            same = [name for name in unreleased if _prose(course.source(name)) == prose]
            found |= dict.fromkeys(same if len(same) == 1 else (), old)
    return found


def _prose(folder: Path) -> list[str]:
    """The text that is the same in a source and its release."""
    with suppress(ValueError, LookupError, TypeError):
        notebooks = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*.ipynb")))
        cells = [cell for each in notebooks for cell in each["cells"] if not nbgrader_of(cell)]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    return []


def renamed(course: Course) -> dict[str, Identity]:
    """By their new names, the assignments whose work is still filed under an old one."""
    return {name: each for name, each in course.identities().items() if each.names[-1] != name}


def _follow_renames(course: Course) -> None:
    """By way of a name of its own, since two assignments may have swapped theirs."""
    moving = renamed(course)
    _refuse_clashes(course, moving)
    _rename_headings(course, {each.names[-1]: name for name, each in moving.items()})
    for name, identity in moving.items():
        if identity.names[-1] != (aside := f".{identity.code}"):
            _move(course, identity.names[-1], aside)
            moving[name] = replace(identity, names=(*identity.names, aside))
            moving[name].save(course.source(name))
    for name, identity in moving.items():
        *former, aside = identity.names
        _move(course, aside, name)
        replace(identity, names=(*former, name)).save(course.source(name))
        print(f"{former[-1]} is now {name}. Its work and marks have followed.", file=sys.stderr)


def _refuse_clashes(course: Course, moving: Mapping[str, Identity]) -> None:
    vacated = {identity.names[-1] for identity in moving.values()}
    for name in moving.keys() - vacated:
        for old, new in _places(course, moving[name].names[-1], name):
            if new.exists() and not new.samefile(old):
                raise FitmarkError(
                    f"{moving[name].names[-1]} was renamed {name}, but {old} cannot follow, as "
                    f"{new} is in the way. Move one of them elsewhere, or choose another name."
                )


def _rename_headings(course: Course, new_names: Mapping[str, str]) -> None:
    """In fitmark.toml, unless the instructor has been there first."""
    headings = course.settings.assignments.keys() if new_names else set[str]()
    left_behind = (headings & new_names.keys()).difference(course.assignments())
    if not left_behind or headings & (set(new_names.values()) - new_names.keys()):
        return

    def rename(key: re.Match[str]) -> str:
        with suppress(tomllib.TOMLDecodeError, KeyError):
            (old,) = tomllib.loads(f"{key[2]} = 0")
            return key[1] + json.dumps(new_names[old], ensure_ascii=False)
        return key[0]

    path = course.root / "fitmark.toml"
    text = path.read_bytes().decode("utf-8-sig")
    wanted, text = tomllib.loads(text), _KEY.sub(rename, text)
    wanted["assignments"] = {new_names.get(n, n): own for n, own in wanted["assignments"].items()}
    if tomllib.loads(text) != wanted:
        changes = ", ".join(f"{old} to {new}" for old, new in new_names.items())
        raise FitmarkError(f"An assignment has been renamed. In {path.name}, change {changes}.")
    write_atomically(path, text)
    del course.settings


def _move(course: Course, old: str, new: str) -> None:
    for here, there in list(_places(course, old, new)):
        there.parent.mkdir(parents=True, exist_ok=True)
        here.rename(there)


def _places(course: Course, old: str, new: str) -> Iterator[tuple[Path, Path]]:
    """Everything that is filed under an assignment's name, and where it would be under another."""
    state = course.state
    pairs = [(course.release(old), course.release(new))]
    pairs += [(state / at / old, state / at / new) for at in ("attempts", "runs", "lms/replaced")]
    memory = state / "lms" / "assignments"
    pairs.append((memory / f"{old}.json", memory / f"{new}.json"))
    for place, step in (
        (course.submitted, course.directory.submitted_directory),
        (course.autograded, course.directory.autograded_directory),
        (course.feedback, course.directory.feedback_directory),
    ):
        pairs += [(place(each, old), place(each, new)) for each in course.students_in(step, old)]
    return (pair for pair in pairs if pair[0].exists())


def _gather_late_work(course: Course, name: str) -> None:
    """For a student who has work under today's name too, it is one more attempt where it lies."""
    for old in course.former_names(name):
        for student in course.students_with_work(old):
            if not (folder := course.submitted(student, name)).exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                course.submitted(student, old).rename(folder)
