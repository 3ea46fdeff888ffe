"""Brightspace. An entry starts "USER-FOLDER - NAME - TIME", and only the name is in the roster."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo

from fitmark.assignments.times import time_if_any
from fitmark.lms.adapter import Adapter
from fitmark.lms.archive import Archive
from fitmark.lms.common import (
    Grade,
    GradeColumn,
    Report,
    Roster,
    Student,
    Table,
    Upload,
    order_of,
)
from fitmark.lms.people import roster_of, usual_columns
from fitmark.lms.sheets import inert_csv, points, read_number

_START = re.compile(r"([0-9]{1,20})-[0-9]{1,20} - ")
# The time has no colon, and its last two digits are the minutes: "112 PM" is 1:12.
_TIME = re.compile(
    r"(?P<day>.*\d{4}.*?)[\s,]+(?P<hour>[0-9]{1,2}?)[:_.h]?(?P<minute>[0-9]{2})"
    r"\s*(?:(?P<half>[AP])\.?\s?M\.?)?",
    re.IGNORECASE,
)
_COLUMN = re.compile(r"(?P<title>.*) Points Grade\s*(?:<(?P<about>.*)>)?", re.IGNORECASE)
_END = "End-of-Line Indicator"


def read_roster(table: Table) -> Roster | None:
    own = table.find(_END, "OrgDefinedId") is not None
    if not own or table.find("OrgDefinedId", "Username") is None:
        return None
    return roster_of("brightspace", table, usual_columns(table), ["login", "number", "email"])


def named_here(entry: str) -> bool:
    return _split(entry) is not None


def _split(entry: str) -> tuple[str, str, str, str, str] | None:
    """The sender's number and name, the time, all that as it is written, and the file's name."""
    if not (start := _START.match(entry)):
        return None
    folder, *inside = re.split(r"[/\\]", entry[start.end() :], maxsplit=1)
    # Every other piece is a dash. Some sites leave no space before the one that ends the name.
    pieces = re.split("( ?- )", folder)
    timed = (at for at in range(2, len(pieces), 2) if _TIME.fullmatch(pieces[at][:80]))
    at = next(timed, 2)
    file = "/".join(filter(None, ["".join(pieces[at + 2 :]), *inside]))
    name, time = "".join(pieces[: at - 1]), "".join(pieces[at : at + 1])
    return (start[1], name, time, start[0] + "".join(pieces[: at + 1]), file) if file else None


def read_time(text: str) -> datetime | None:
    if not (parts := _TIME.fullmatch(text[:80])):
        return None
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "P")
    day = time_if_any(f"{parts['day']} 12:00")
    if day is None or hour > 23 or int(parts["minute"]) > 59:
        return None
    return day.replace(hour=hour, minute=int(parts["minute"]))


def attempts(archive: Archive, roster: Roster, zone: tzinfo) -> list[Upload]:
    found: dict[tuple[str, ...], Upload] = {}
    for name, entry in archive.entries:
        if not (parts := _split(name)):
            continue
        key, sender, time, folder, file = parts
        if parts[:3] not in found:
            moment = read_time(time)
            found[parts[:3]] = Upload(
                key,
                sender,
                handed_in=moment,
                late=moment is None,
                order=order_of(moment) if moment else None,
                reply_to=f"{folder}/",
            )
        found[parts[:3]].files.append((file, entry))
    return list(found.values())


def senders(attempt: Upload, roster: Roster, report: Report) -> list[Student] | None:
    # Some sites put the username or student number before the name.
    word, _, name = attempt.name.partition(" ")
    found = roster.with_key(word, "login", "number")
    if name.startswith("- "):
        # Then that word is a field of its own, and is the student's key for certain.
        return found or None
    return [each for each in found if name and (not each.name or each.is_called(name))] or None


def columns(roster: Roster) -> list[GradeColumn]:
    found = []
    for at, heading in enumerate(roster.table.header):
        if parts := _COLUMN.fullmatch(heading):
            maximum = re.search(r"(?i)Max ?Points:\s*([\d.,]+)", parts["about"] or "")
            found.append(
                GradeColumn(at, parts["title"], read_number(maximum[1]) if maximum else None)
            )
    return found


def fill(roster: Roster, column: GradeColumn, grades: Sequence[Grade], report: Report) -> str:
    return _sheet(roster.table.header[column.index], grades)


def build(title: str, maximum: float, grades: Sequence[Grade], report: Report) -> str:
    report.notes.append(
        f'Brightspace will look for a grade item named "{title}", or offer to make one: it should '
        f"be out of {points(maximum)}. To fill another, give the grades export with --roster."
    )
    return _sheet(f"{title} Points Grade", grades)


def _sheet(heading: str, grades: Sequence[Grade]) -> str:
    students = [grade.student for grade in grades]
    identity = {
        "OrgDefinedId": [student.number for student in students],
        "Username": [each.login or ("" if each.number else each.id) for each in students],
    }
    identity = {title: ids for title, ids in identity.items() if any(ids)} or identity
    rows = [
        [*(ids[at] and f"#{ids[at]}" for ids in identity.values()), grade.points, "#"]
        for at, grade in enumerate(grades)
    ]
    return inert_csv([[*identity, heading, _END], *rows])


ADAPTER = Adapter(
    name="Brightspace",
    upload_grades=(
        "Upload it in Brightspace under Grades > Import. Students see the grades of a linked "
        "assignment at once."
    ),
    upload_feedback='Upload it with "Add Feedback Files" on the assignment\'s submissions page.',
    read_roster=read_roster,
    named_here=named_here,
    attempts=attempts,
    senders=senders,
    columns=columns,
    fill=fill,
    build=build,
    caps_grades=True,
)
