"""Refusing another week's download before anything is changed."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.errors import WrongCall
from fitmark.lms.archive import Archive, UnreadableEntry
from fitmark.lms.common import Upload, squash
from fitmark.stamps import stamp_in

_SAMPLE = 50
_BYTES = 4 * 2**20


def check_assignment(
    course: Course, assignment: str, archive: Archive, uploads: Sequence[Upload]
) -> None:
    """By the notebooks' stamps. Those without go by their prompts; by names if none has one."""
    sent = list(_notebooks(archive, uploads[:: 1 + len(uploads) // _SAMPLE]))
    stamps = [stamp_in(text) for _, text in sent]
    target = load_assignment(course, assignment) if any(stamps) else None
    names = course.assignments()
    prompts = {name: _given(course.release(name)) for name in names if not all(stamps)}
    stems = {
        n: tuple(squash(path.stem) for path in course.source(n).glob("*.ipynb")) for n in names
    }

    named_today = {each.code: name for name, each in course.identities().items()}
    votes: Counter[str] = Counter()
    for (file, text), stamp in zip(sent, stamps, strict=True):
        if not (target and stamp):
            named = [n for n in names if squash(PurePosixPath(file).stem).startswith(stems[n])]
            votes.update(_most_alike(_prompts(text), prompts) or ([] if target else named))
        elif not target.is_other(stamp):
            votes[assignment] += 1
        elif stamp.identity in named_today:
            votes[named_today[stamp.identity]] += 1
        elif stamp.assignment == assignment:
            votes[f"an assignment of that name in another course or term ({stamp.course})"] += 1
        else:
            votes[stamp.assignment] += 1
    ours = votes.pop(assignment, 0)
    for other, number in votes.most_common(1):
        if number > len(sent) / 2 and number > ours and (number > 1 or target):
            raise WrongCall(
                f"Most notebooks in this download are those of {other}, not of {assignment}, so "
                "nothing was imported. If it is the right download, add --any-names."
            )


def _notebooks(archive: Archive, uploads: Sequence[Upload]) -> Iterator[tuple[str, str]]:
    for upload in uploads:
        for name, entry in [file for file in upload.files if ".ipynb" in file[0].lower()][:3]:
            with suppress(UnreadableEntry):
                yield name, archive.start_of(entry, _BYTES).decode("utf-8-sig", errors="replace")


def _given(folder: Path) -> set[str]:
    texts = (path.read_bytes().decode(errors="replace") for path in folder.glob("*.ipynb"))
    return {line for text in texts for line in _prompts(text)}


def _prompts(notebook: str) -> set[str]:
    try:
        cells = [cell for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "markdown"]
        return {line.strip() for cell in cells for line in "".join(cell["source"]).splitlines()}
    except (ValueError, LookupError, TypeError, RecursionError):
        return set()


def _most_alike(lines: set[str], given: Mapping[str, set[str]]) -> list[str]:
    """Several, where one assignment began as a copy of another and the prompts are unchanged."""
    shared = {name: len(lines & theirs) for name, theirs in given.items()}
    most = max(shared.values(), default=0)
    return [name for name in shared if shared[name] == most > len(lines) / 2]
