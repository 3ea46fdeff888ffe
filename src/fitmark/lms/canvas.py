"""Canvas. An entry is NAME[_LATE]_USER_FILE_filename, and holds the current attempt only."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo

from fitmark.lms.adapter import Adapter
from fitmark.lms.archive import Archive
from fitmark.lms.common import Grade, GradeColumn, Report, Roster, Student, Table, Upload, squash
from fitmark.lms.people import roster_of, usual_columns
from fitmark.lms.sheets import inert_csv, points, read_number

_ENTRY = re.compile(
    r"(?P<sender>(?:(?P<anon_late>LATE_)?(?P<code>anon_(?![0-9]+_)[A-Za-z0-9]+)"
    r"|(?P<name>[^/]*?)_(?P<late>(?i:LATE)_)?(?P<user>[0-9]{1,20})))"
    r"_(?:(?P<file_id>[0-9]{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))",
    re.DOTALL,
)
_NUMBERED_GROUP = re.compile(r"[^/]*?_[0-9]+(?=_)")
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
_IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_TEST_STUDENT = ("studenttest", "teststudent")


def read_roster(table: Table) -> Roster | None:
    user = table.find("ID")
    own = table.find("SIS User ID", "SIS Login ID") is not None or (
        table.find("Section") is not None and any(map(_ASSIGNMENT.fullmatch, table.header))
    )
    if user is None or not own:
        return None
    fields = usual_columns(table) | {"canvas_id": user, "number": table.find("SIS User ID")}
    # The rows for points and posting have no ID.
    skip = {at for at, row in enumerate(table.rows) if not row[user]}
    roster = roster_of("canvas", table, fields, ["login", "number", "canvas_id"], skip)
    real = [
        each for each in roster.students if each.number or squash(each.name) not in _TEST_STUDENT
    ]
    return replace(roster, students=real)


def named_here(entry: str) -> bool:
    return bool(_ENTRY.fullmatch(entry))


def attempts(archive: Archive, roster: Roster, zone: tzinfo) -> list[Upload]:
    found: dict[str, Upload] = {}
    for name, entry in archive.entries:
        if not (parts := _parts(name, roster)):
            continue
        attempt = found.setdefault(
            parts["sender"],
            Upload(
                parts["user"] or parts["code"],
                parts["name"] or "",
                late=bool(parts["late"] or parts["anon_late"]),
                anonymous=bool(parts["code"]),
            ),
        )
        attempt.files.append((parts["file"] or parts["typed"], entry))
        # File ids rise with time. The -1 or -2 in a file's name does not count attempts.
        if parts["file_id"] and int(parts["file_id"]) >= (attempt.order or 0):
            attempt.order = int(parts["file_id"])
            # On the way back, Canvas takes the first two numbers for the user and the file.
            sender = re.sub(r"^(?=[0-9]+_)", "group", parts["sender"])
            attempt.reply_to = f"{sender}_{parts['file_id']}_"
    return list(found.values())


def _parts(entry: str, roster: Roster) -> re.Match[str] | None:
    """In team_1_40117_9_hw.ipynb the 1 may end a group's name, or be a user's id."""
    plain, group = _ENTRY.fullmatch(entry), _NUMBERED_GROUP.match(entry)
    if not (plain and group) or plain["code"] or roster.named(plain["name"]):
        return plain
    other = _ENTRY.fullmatch("".join(group[0].rsplit("_", 1)) + entry[group.end() :])
    if not (other and other["user"]) or other["name"].endswith("LATE"):
        return plain
    if plain["user"] == other["user"]:
        return other
    known = [bool(roster.with_key(each["user"], "canvas_id")) for each in (plain, other)]
    if known[0] != known[1]:
        return other if known[1] else plain
    return other if len(plain["user"]) < min(4, len(other["user"])) else plain


def senders(attempt: Upload, roster: Roster, report: Report) -> list[Student] | None:
    name = squash(attempt.name)
    if found := roster.with_key(attempt.key, "canvas_id"):
        if found[0].name and name not in found[0].spellings():
            report.notes.append(
                f'"{attempt.name}" has the Canvas id of {found[0].label}, who gets the work. If it '
                f"is a group's, add --assign {attempt.key}=STUDENT once for each member."
            )
        return found
    if roster.lms == "canvas":
        if name in _TEST_STUDENT:
            attempt.files.clear()
        return []
    # A plain roster's ids may be Canvas's, or student numbers that equal one by chance.
    found = roster.with_key(attempt.key, "number", "login")
    return [each for each in found if not each.name or name in each.spellings()] or None


def complete(attempt: Upload, student: Student, roster: Roster, report: Report) -> None:
    # Feedback goes to the account that the file is under, whoever did the work.
    if student.canvas_id == attempt.key:
        attempt.own_key = attempt.key
    elif student.canvas_id or attempt.to_group:
        attempt.reply_to = ""


def excused(roster: Roster) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for student in roster.students:
        assert student.row is not None
        for heading, cell in zip(roster.table.header, roster.table.rows[student.row], strict=True):
            if cell.upper() == "EX" and _ASSIGNMENT.fullmatch(heading):
                found.setdefault(heading, set()).add(student.id)
    return found


def columns(roster: Roster) -> list[GradeColumn]:
    table, user = roster.table, roster.table.find("ID") or 0
    blank = [row for row in table.rows if not row[user]]
    return [
        GradeColumn(at, title[1], next(filter(None, (read_number(row[at]) for row in blank)), None))
        for at, heading in enumerate(table.header)
        if (title := _ASSIGNMENT.fullmatch(heading))
    ]


def fill(roster: Roster, column: GradeColumn, grades: Sequence[Grade], report: Report) -> str:
    # With no row of points, the upload cannot change the assignment's maximum.
    table, section = roster.table, roster.table.find("Section")
    rows = [[*_IDENTITY, table.header[column.index]]]
    for grade in grades:
        assert grade.student.row is not None
        row = table.rows[grade.student.row]
        rows.append([*_identity(grade), "" if section is None else row[section], grade.points])
    _remind(grades, report)
    return inert_csv(rows)


def build(title: str, maximum: float, grades: Sequence[Grade], report: Report) -> str:
    report.notes.append(
        f'Canvas will match the column "{title}" by its title, or ask which assignment it is. '
        f"The upload sets that assignment's maximum to {points(maximum)}."
    )
    _remind(grades, report)
    rows = [[*_IDENTITY, title], ["    Points Possible", "", "", "", "", points(maximum)]]
    return inert_csv(rows + [[*_identity(grade), "", grade.points] for grade in grades])


def _remind(grades: Sequence[Grade], report: Report) -> None:
    if late := [grade.student.id for grade in grades if grade.penalised]:
        report.notes.append(
            f"These grades already have their late penalty: {', '.join(late)}. Canvas would take "
            'its own from them too, so keep "Automatically apply deduction to late submissions" '
            "off in the gradebook's Late Policies."
        )


def _identity(grade: Grade) -> list[str]:
    student = grade.student
    name = ", ".join(filter(None, [student.last, student.first])) or student.id
    user = student.canvas_id or (grade.own_key if grade.own_key.isdigit() else "")
    return [name, user, student.number, student.login or ("" if user else student.id)]


ADAPTER = Adapter(
    name="Canvas",
    upload_grades=(
        "Upload it in Canvas under Grades > Import. A grade replaces an EX, so if you have excused "
        "anybody since your last export from Canvas, first give a new one with --roster."
    ),
    upload_feedback=(
        'Upload it with "Re-Upload Submissions" on the assignment\'s page. Canvas names a returned '
        "file after the student's own, so tell the class to change its ending to .html."
    ),
    read_roster=read_roster,
    named_here=named_here,
    attempts=attempts,
    senders=senders,
    columns=columns,
    fill=fill,
    build=build,
    complete=complete,
    excused=excused,
    why_untimed="Canvas says late, but not when",
)
