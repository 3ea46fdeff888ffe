"""Every id that a student goes by, and who handed in together, as imports recorded them."""

from collections import defaultdict
from pathlib import Path
from typing import TypeVar

import msgspec
from nbgrader import api

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError

T = TypeVar("T")


class _Keys(msgspec.Struct):
    email: str = ""
    login: str = ""
    number: str = ""
    canvas_id: str = ""


class _Sender(msgspec.Struct):
    sender: str


class _Remembered(msgspec.Struct):
    students: dict[str, _Keys] = {}
    origins: dict[str, _Sender] = {}


def own_ids(course: Course, gradebook: api.Gradebook) -> dict[str, set[str]]:
    """By student: their id here, student number, login, email and the part of it before the @.

    Each is as the roster spelt it. A student who is on no roster is left out.
    """
    found: dict[str, set[str]] = defaultdict(set)
    for row in gradebook.db.execute(api.Student.__table__.select()):
        found[row.id] |= {row.email or "", row.lms_user_id or ""}
    for student, keys in read_memory(class_path(course), _Remembered).students.items():
        found[student].update(msgspec.structs.astuple(keys))
    return {
        student: {each for id_ in (student, *ids) for each in (id_, id_.partition("@")[0]) if each}
        for student, ids in found.items()
    }


def groups(course: Course, assignment: str) -> dict[str, set[str]]:
    """By student: everybody who was given the same work, with them. Only those in a group."""
    members: dict[str, set[str]] = defaultdict(set)
    origins = read_memory(assignment_path(course, assignment), _Remembered).origins
    for student, origin in origins.items():
        members[origin.sender].add(student)
    return {student: group for group in members.values() if len(group) > 1 for student in group}


def class_path(course: Course) -> Path:
    return course.state / "lms" / "class.json"


def assignment_path(course: Course, assignment: str) -> Path:
    return course.state / "lms" / "assignments" / f"{assignment}.json"


def read_memory(path: Path, kind: type[T]) -> T:
    """Those parts of what imports remember that `kind` has."""
    try:
        return msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=kind)
    except msgspec.DecodeError as error:
        raise FitmarkError(
            f"{path} is damaged. Restore it from a backup, or remove it and import again."
        ) from error
