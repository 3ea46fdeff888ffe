"""Keeping each student's id the same from one roster to the next."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from fitmark.errors import FitmarkError
from fitmark.lms.common import Report, Roster, Student
from fitmark.lms.people import anonymous_id

_KEYS = ("canvas_id", "login", "email", "number")


def is_anonymous(student: Student) -> bool:
    return student.id == anonymous_id(student.participant)


def with_known_ids(roster: Roster, known: Mapping[str, Student], report: Report) -> Roster:
    """The roster, with the id that the course already has for each student whom it knows."""
    index: dict[tuple[str, str], list[Student]] = {}
    for old in known.values():
        keys = [(field, getattr(old, field)) for field in ("id", *_KEYS)]
        keys += [("zeros", _bare(text)) for text in {old.id, old.login, old.number}]
        keys.append(("mailbox", old.email.partition("@")[0]))
        if old.number == old.id and (worded := re.fullmatch(r"[^\d_-]{3,}(\d+)", old.id)):
            # Version 1 took a German or Japanese worksheet's "Teilnehmer/in7" for a student number.
            keys.append(("id", anonymous_id(worded[1])))
        for field, value in set(keys):
            if value:
                index.setdefault((field, value.casefold()), []).append(old)

    # Surer kinds of evidence go first, for the whole class, so that a weaker kind cannot take an
    # id from the student whose it is.
    ids: dict[int, str] = {}
    taken: set[str] = set()
    evidence = [list(_evidence(student)) for student in roster.students]
    for claims in zip(*evidence, strict=True):
        for at, (field, value) in enumerate(claims):
            student, found = roster.students[at], index.get((field, value.casefold()), [])
            if at in ids or len(found) != 1 or found[0].id in taken:
                continue
            doubtful = field in ("zeros", "mailbox") or (field == "id" and value != student.id)
            if doubtful and _named_apart(student, found[0]):
                continue
            ids[at] = found[0].id
            taken.add(found[0].id)
            if student.id != found[0].id and _bare(student.id) == _bare(found[0].id) != "":
                report.notes.append(
                    f'Near match: the roster\'s "{student.id}" was taken as {found[0].label}. '
                    "A spreadsheet has dropped the leading zeros from one of them."
                )

    students = [replace(s, id=ids.get(at, s.id)) for at, s in enumerate(roster.students)]
    folded = {each.casefold() for each in taken}
    for at, student in enumerate(students):
        if at not in ids and student.id.casefold() in folded:
            raise FitmarkError(
                f'The roster gives {student.name or "a new student"} the id "{student.id}", which '
                "another student in it has had in this course. Give one of them another id."
            )
    return dataclasses.replace(roster, students=[_filled(s, known.get(s.id)) for s in students])


def _evidence(student: Student) -> Iterator[tuple[str, str]]:
    # Work that was marked anonymously keeps its id when the names are revealed.
    yield "id", anonymous_id(student.participant)
    yield "canvas_id", student.canvas_id
    yield "id", student.id
    yield from ((field, getattr(student, field)) for field in _KEYS[1:])
    yield from (("id", getattr(student, field)) for field in _KEYS)
    yield "id", student.email.partition("@")[0]
    yield "mailbox", student.login
    yield "zeros", _bare(student.id)


def _bare(text: str) -> str:
    return text.lstrip("0") if text.isdigit() else ""


def _named_apart(one: Student, other: Student) -> bool:
    return bool(one.name and other.name and not one.spellings() & other.spellings())


def _filled(student: Student, old: Student | None) -> Student:
    """With what an earlier roster had and this one lacks, leading zeros included."""
    if old is None:
        return student
    kept = {
        field: getattr(old, field)
        for field in (*_KEYS, "first", "last")
        if getattr(student, field) in ("", _bare(getattr(old, field)))
    }
    return replace(student, **kept)


def to_remember(students: Iterable[Student]) -> dict[str, Student]:
    return {
        each.id: Student(each.id) if is_anonymous(each) else replace(each, participant="", row=None)
        for each in students
    }
