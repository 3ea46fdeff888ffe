"""Turning the rows of a roster into students."""

import re
from collections.abc import Container, Mapping, Sequence

from msgspec.structs import replace

from fitmark.errors import FitmarkError
from fitmark.lms.common import Roster, Student, Table, squash

MAX_ID_BYTES = 128

_TITLES = {
    "number": "student id, student number, student no, id number, sis user id, org defined id, "
    "sid, id, matriculation number, registration number, candidate number",
    "login": "username, login, login id, sis login id, netid, user id, user",
    "email": "email, email address, student email, mail",
    "first": "first name, first names, given name, given names, forename, forenames, first",
    "last": "last name, surname, family name, last",
    "name": "full name, student name, name, student",
}

Fields = Mapping[str, int | None]


def usual_columns(table: Table) -> dict[str, int | None]:
    return {field: table.find(*titles.split(", ")) for field, titles in _TITLES.items()}


def roster_of(
    lms: str, table: Table, columns: Fields, id_from: Sequence[str], skip: Container[int] = ()
) -> Roster:
    """Each student's id is the first of the fields `id_from` that their row has."""
    students: dict[str, Student] = {}
    skipped = []
    for index, row in enumerate(table.rows):
        if index in skip or _is_footer(row):
            continue
        cells = {field: _clean(row[at]) for field, at in columns.items() if at is not None}
        student = _student(cells, id_from, index)
        if not student.id:
            skipped += [student.name] if student.name else []
            continue
        # A student in two sections has two rows.
        earlier = students.setdefault(student.id.casefold(), student)
        if earlier is not student and (id_from == ["name"] or _differ(earlier, student)):
            raise FitmarkError(
                f'The roster has two rows for the id "{student.id}": {earlier.name or "no name"} '
                f"and {student.name or 'no name'}. Give each student an id of their own."
            )
    return Roster(lms, table, list(students.values()), skipped)


def _is_footer(row: list[str]) -> bool:
    words = [word for word in map(squash, row) if word and not word.isdigit()]
    return words in (["total"], ["average"], ["mean"]) or not any(map(squash, row))


def _differ(one: Student, other: Student) -> bool:
    return replace(one, id="", row=None) != replace(other, id="", row=None)


def _student(cells: dict[str, str], id_from: Sequence[str], row: int) -> Student:
    name = cells.pop("name", "")
    if cells.get("first") and not cells.get("last") and name and cells["first"] not in name:
        cells["last"] = name
    elif name and not (cells.get("first") and cells.get("last")):
        cells["first"], cells["last"] = _split(name)
    for field in ("number", "login", "canvas_id"):
        if field in cells:
            # Brightspace puts # before an id, and a spreadsheet may add a decimal point.
            cells[field] = re.sub(r"^#|^(\d+)[.,]0+$", r"\1", cells[field])
    cells["email"] = cells.get("email", "").lower()
    cells["participant"] = re.sub(r"\D", "", cells.get("participant", ""))
    student = Student(id="", row=row, **cells)

    words = filter(None, map(squash, student.name.split()))
    number = student.participant
    choices = {**cells, "name": ".".join(words), "participant": number and anonymous_id(number)}
    chosen = next(filter(None, map(choices.get, id_from)), "")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", chosen, re.IGNORECASE):
        raise FitmarkError(
            f'A spreadsheet has shortened the id of {student.name or "a student"} to "{chosen}". '
            "Use the roster as it was downloaded, or format the column as text."
        )
    if len(chosen.encode()) > MAX_ID_BYTES or not chosen.isprintable():
        raise FitmarkError(
            f'The roster has an id that is too long or is not text: "{chosen[:40]}". '
            "Look for a stray quotation mark on that row."
        )
    return replace(student, id=chosen)


def anonymous_id(participant: str) -> str:
    return f"participant-{participant}"


def _split(name: str) -> tuple[str, str]:
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def _clean(cell: str) -> str:
    """Without what people and programs add to keep a spreadsheet from changing it."""
    cell = " ".join(re.sub("[\u200b\ufeff]", "", cell).split())
    return re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", r"\1", cell)
