"""Blackboard. An entry starts TITLE_USERNAME_attempt_TIME, and each attempt has a receipt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from zipfile import ZipInfo

from fitmark.assignments.times import time_if_any
from fitmark.lms.adapter import Adapter
from fitmark.lms.archive import Archive, UnreadableEntry
from fitmark.lms.common import (
    Grade,
    GradeColumn,
    Report,
    Roster,
    Student,
    Table,
    Upload,
    order_of,
    squash,
)
from fitmark.lms.people import roster_of, usual_columns
from fitmark.lms.sheets import inert_csv, points, read_number

_ENTRY = re.compile(
    r"(?P<start>[^/]+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))",
    re.DOTALL,
)
_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<about>[^\[\]]*)\])?\s*\|\d+", re.DOTALL)
_IDENTITY = ["Last Name", "First Name", "Username"]
_RECEIPT_BYTES = 2**20


@dataclass
class _Receipt:
    """Read by the order of its lines, because their labels are translated."""

    name: str = ""
    username: str = ""
    title: str = ""
    submitted: str = ""
    original_names: dict[str, str] = field(default_factory=dict)


def read_roster(table: Table) -> Roster | None:
    fields = usual_columns(table)
    has_column = any(re.search(r"\|\d+$", heading) for heading in table.header)
    if has_column and fields["login"] is None and len(table.header) > 4:
        fields |= {"last": 0, "first": 1, "login": 2, "number": 3}
    if fields["login"] is None or not (has_column or table.find("Last Access") is not None):
        return None
    return roster_of("blackboard", table, fields, ["login"])


def named_here(entry: str) -> bool:
    return bool(_ENTRY.fullmatch(entry))


def attempts(archive: Archive, roster: Roster, zone: tzinfo) -> list[Upload]:
    groups: dict[tuple[str, str], list[tuple[str, str | None, ZipInfo]]] = {}
    mangled = {}
    for name, entry in archive.entries:
        if parts := _ENTRY.fullmatch(name):
            files = groups.setdefault((parts["start"], parts["time"]), [])
            files.append((name, parts["file"], entry))
        else:
            mangled[name] = entry

    found = []
    for (start, time), files in groups.items():
        receipts = [entry for _, own_name, entry in files if own_name is None]
        receipt = _read_receipt(archive, receipts[0]) if receipts else _Receipt()
        username = _username(start, receipt, roster)
        attempt = Upload(username, receipt.name, late=True, activity=receipt.title)
        names = receipt.original_names
        attempt.files = [(names.get(name, own), entry) for name, own, entry in files if own]
        attempt.files += [(names[name], mangled.pop(name)) for name in names if name in mangled]
        # The text that a student typed in place of a file is in the receipt.
        attempt.files = attempt.files or [("blackboard-receipt.txt", receipts[0])]
        with suppress(ValueError):
            wall = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
            if 2000 <= wall.year < 2200:
                attempt.handed_in = wall.replace(tzinfo=_zone_of(receipt, wall, zone))
                attempt.order, attempt.late = order_of(wall), False
        attempt.receipts = receipts
        found.append(attempt)
    return found


def _read_receipt(archive: Archive, entry: ZipInfo) -> _Receipt:
    try:
        text = archive.start_of(entry, _RECEIPT_BYTES).decode("utf-8-sig", errors="replace")
    except UnreadableEntry:
        return _Receipt()
    lines = text.rstrip().splitlines()
    who, title, submitted = (line.partition(":")[2].strip() for line in [*lines, "", "", ""][:3])
    name, bracket, username = who.removesuffix(")").rpartition("(")
    receipt = _Receipt(name.strip(), username, title, submitted) if bracket else _Receipt(who)
    # Only the list at the very end counts: above it are comments that the student typed.
    listed: list[str] = []
    while lines and entry.file_size <= _RECEIPT_BYTES and lines[-1][:1] in ("\t", ""):
        if line := lines.pop().strip():
            listed.append(line.partition(":")[2].strip())
    receipt.original_names = dict(zip(listed[0::2], listed[1::2], strict=False))
    return receipt


def _username(start: str, receipt: _Receipt, roster: Roster) -> str:
    """Both the title and the username can hold underscores, so the name alone cannot be split."""
    if receipt.username and squash(start).endswith(squash(receipt.username)):
        return receipt.username
    endings = [start[gap.end() :] for gap in re.finditer("_", start)]
    known = [ending for ending in endings if roster.with_key(ending, "login", "number")]
    if len(known) == 1:
        return known[0]
    return endings[-1] if endings and not known else start


def _zone_of(receipt: _Receipt, wall: datetime, course: tzinfo) -> tzinfo | None:
    """The zone that the receipt names, if it shows the same time as the file name."""
    name = receipt.submitted.rpartition(" ")[2]
    hours = f"{wall.hour}|{wall.hour % 12 or 12}"
    if not re.search(rf"\b0?({hours}):{wall:%M:%S}", receipt.submitted):
        return None
    zoned = time_if_any(f"{wall} {name}", (course,)) if name.isupper() else None
    return zoned.tzinfo if zoned else None


def senders(attempt: Upload, roster: Roster, report: Report) -> list[Student] | None:
    found = roster.with_key(attempt.key, "login", "number", "email", "mailbox")
    return found if found or any(student.login for student in roster.students) else None


def columns(roster: Roster) -> list[GradeColumn]:
    found = []
    for at, heading in enumerate(roster.table.header):
        parts = _COLUMN.fullmatch(heading)
        # "up to" marks a column that Blackboard calculates.
        if parts and "up to" not in (about := parts["about"] or "").casefold():
            number = re.search(r"\d+(?:[.,]\d+)*", about)
            digits = re.sub(r",(?=\d{3}\b)", "", number[0]) if number else ""
            found.append(GradeColumn(at, parts["title"], read_number(digits)))
    return found


def fill(roster: Roster, column: GradeColumn, grades: Sequence[Grade], report: Report) -> str:
    header, login = roster.table.header, usual_columns(roster.table)["login"]
    if re.search(r"(?i)(percentage|letter|text|incomplete)\]", header[column.index]):
        report.problems.append(
            f'The file holds points, but Blackboard does not show "{column.title}" as a score. '
            "Set the column's primary display to Score before you upload."
        )
    identity = header[:3] if login is None else _IDENTITY
    return _sheet([*identity, header[column.index]], grades)


def build(title: str, maximum: float, grades: Sequence[Grade], report: Report) -> str:
    report.notes.append(
        f'Blackboard will add "{title}" as a text column, which counts towards no total until you '
        f"make it a score out of {points(maximum)}. To fill the assignment's own column instead, "
        "give the Grade Center download with --roster."
    )
    return _sheet([*_IDENTITY, title], grades)


def _sheet(header: list[str], grades: Sequence[Grade]) -> str:
    rows = [header]
    for grade in grades:
        student = grade.student
        username = student.login or grade.own_key or student.id
        if grade.own_key.lstrip("0") == username:
            username = grade.own_key
        rows.append([student.last, student.first, username, grade.points])
    return inert_csv(rows, quote_all=True)


ADAPTER = Adapter(
    name="Blackboard",
    upload_grades="Upload it in the Grade Center under Work Offline > Upload.",
    upload_feedback="",
    read_roster=read_roster,
    named_here=named_here,
    attempts=attempts,
    senders=senders,
    columns=columns,
    fill=fill,
    build=build,
)
