"""Reading a roster: an LMS's own export, or any table with ids or names."""

import re
from pathlib import Path

from fitmark.errors import FitmarkError
from fitmark.lms.common import Roster, Table
from fitmark.lms.people import roster_of, usual_columns
from fitmark.lms.sheets import readings
from fitmark.lms.systems import SYSTEMS


def read_roster(path: Path) -> Roster:
    plain: tuple[int, Table] | None = None
    for table in readings(path):
        if roster := _from_an_lms(table):
            return _checked(path, roster)
        # A title above the header, such as "Name: STAT 210", has fewer of the usual headings.
        known = sum(at is not None for at in usual_columns(table).values())
        if known > (plain[0] if plain else 0):
            plain = known, table
    if plain is None:
        raise FitmarkError(
            f"{path.name} has no header row that names the students. Give your LMS's gradebook "
            'export, or a table with headings such as "Student ID", "Name" and "Email".'
        )
    return _checked(path, _plain(plain[1]))


def roster_from(table: Table) -> Roster:
    return _from_an_lms(table) or _plain(table)


def _from_an_lms(table: Table) -> Roster | None:
    return next(filter(None, (system.read_roster(table) for system in SYSTEMS.values())), None)


def _plain(table: Table) -> Roster:
    columns = usual_columns(table)
    student = table.find("Student")
    if student is not None and columns["number"] is None and columns["login"] is None:
        # This heading is used for ids as well as for names.
        one_word = not any(re.search("[ ,]", row[student]) for row in table.rows)
        if columns["name"] != student or one_word:
            columns |= {"login": student, "name": table.find("Full name", "Student name", "Name")}
    id_from = [field for field in ("number", "login", "email") if columns[field] is not None]
    if table.find("ID number") is not None and table.find("Email address") is not None:
        # Moodle's gradebook export, which must give the ids that its worksheet gives.
        id_from.insert(0, "email")
    return roster_of("plain", table, columns, id_from or ["name"])


def _checked(path: Path, roster: Roster) -> Roster:
    if not roster.students:
        raise FitmarkError(f"{path.name} lists no students. Export it again with the whole class.")
    return roster
