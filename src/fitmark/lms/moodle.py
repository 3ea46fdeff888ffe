"""Moodle. An entry starts NAME_PARTICIPANT_assignsubmission_TYPE, and the time is in the worksheet.

The grading worksheet is translated, so where its headings are not English its columns are found by
what they hold and by their order, which is the same in every language.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache

from fitmark.assignments.times import time_if_any
from fitmark.errors import FitmarkError
from fitmark.lms.adapter import Adapter
from fitmark.lms.archive import Archive, safe_name
from fitmark.lms.common import Grade, GradeColumn, Report, Roster, Student, Table, Upload, squash
from fitmark.lms.people import roster_of, usual_columns
from fitmark.lms.sheets import inert_csv, points, read_number

_ENTRY = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<number>[0-9]{1,20}))?_assignsubmission_[a-z0-9]+"
    r"(?:_?[/\\]|_)(?P<file>.+)",
    re.DOTALL,
)
_IDENTIFIER = re.compile(r"(\D{2,})[0-9]+")


@dataclass(frozen=True)
class _Layout:
    identifier: int
    grade: int
    maximum: int | None
    submitted: int | None
    graded: int | None
    """When the grade last changed. The marker's comments follow it."""
    groups: Sequence[int]
    """Columns that may name a student's group."""


def _layout(table: Table) -> _Layout | None:
    identifier, grade = table.find("Identifier"), table.find("Grade")
    if identifier is not None and grade is not None:
        group = table.find("Group")
        maximum, submitted = table.find("Maximum grade"), table.find("Last modified (submission)")
        graded, groups = table.find("Last modified (grade)"), [] if group is None else [group]
        return _Layout(identifier, grade, maximum, submitted, graded, groups)

    if not table.rows or not all(_IDENTIFIER.fullmatch(row[0]) for row in table.rows):
        return None
    if _IDENTIFIER.fullmatch(table.header[0]) or not all(table.header):
        return None
    cells = [set(column) for column in zip(*table.rows, strict=True)]
    same = [at for at, each in enumerate(cells) if len(each) == 1 and read_number(min(each))]
    if not same or same[-1] < 3:
        return None
    times = [
        at
        for at in range(same[-1] + 1, len(cells))
        if all(cell == "-" or re.search(r"\d{4}.*\d[:.h]\d\d", cell[:80]) for cell in cells[at])
    ]
    if len(times) < 2:
        return None
    return _Layout(0, same[-1] - 1, same[-1], times[0], times[1], range(2, same[-1] - 1))


@lru_cache(maxsize=1)
def _layout_of(roster: Roster) -> _Layout:
    layout = _layout(roster.table)
    assert layout
    return layout


def read_roster(table: Table) -> Roster | None:
    if not (layout := _layout(table)):
        return None
    fields = usual_columns(table) | {"participant": layout.identifier}
    if table.find("Identifier") is None:
        # German and Japanese head the participant's column "ID".
        fields["number"] = table.find("ID number", "ID-Nummer", "IDナンバー", "Matrikelnummer")
        has_at = (at for at in layout.groups if any("@" in row[at] for row in table.rows))
        # Under anonymous marking the second column is the status, which few rows differ in.
        distinct = len({row[1] for row in table.rows}) > 0.8 * len(table.rows)
        fields["email"] = next(has_at, None)
        fields["name"] = 1 if fields["email"] or (distinct and layout.grade > 2) else None
    id_from = ["email", "login", "number", "name", "participant"]
    if (name := fields["name"]) is not None and all(fields[f] is None for f in id_from[:3]):
        names = Counter(squash(row[name]) for row in table.rows)
        if max(names.values(), default=1) > 1:
            id_from.remove("name")
    return roster_of("moodle", table, fields, id_from)


def named_here(entry: str) -> bool:
    return bool(_ENTRY.fullmatch(entry))


def attempts(archive: Archive, roster: Roster, zone: tzinfo) -> list[Upload]:
    found: dict[tuple[str, str], Upload] = {}
    for name, entry in archive.entries:
        if parts := _ENTRY.fullmatch(name):
            key = parts["number"] or parts["name"]
            reply_to = _folder(parts["name"], key) if parts["number"] else ""
            attempt = Upload(key, parts["name"], late=True, reply_to=reply_to)
            found.setdefault((key, attempt.name), attempt).files.append((parts["file"], entry))
    return list(found.values())


def _folder(name: str, number: str) -> str:
    # Moodle splits at underscores, skips names that start with a dot, and before 4.1 needs the
    # last underscore.
    return f"{safe_name(name).replace('_', ' ').lstrip('. ')}_{number}_assignsubmission_file_/"


def senders(attempt: Upload, roster: Roster, report: Report) -> list[Student] | None:
    if roster.lms != "moodle":
        return None
    layout, name = _layout_of(roster), squash(attempt.name)
    return _participant(attempt, roster) or [
        student
        for student in roster.students
        if name and any(squash(_row(roster, student)[at]) == name for at in layout.groups)
    ]


def _participant(attempt: Upload, roster: Roster) -> list[Student]:
    # A group's id can equal somebody's participant number, so the name must agree as well.
    name = squash(attempt.name)
    for student in roster.with_key(attempt.key, "participant"):
        word = re.sub(r"\d", "", squash(_row(roster, student)[_layout_of(roster).identifier]))
        if name == word or any(spelling in name for spelling in student.spellings()):
            return [student]
    return []


def complete(attempt: Upload, student: Student, roster: Roster, report: Report) -> None:
    if roster.lms != "moodle":
        return
    layout = _layout_of(roster)
    attempt.own_key = student.participant
    if sender := _participant(attempt, roster):
        # Moodle looks up participants here. For a group's work it looks up the group's id alone.
        name = attempt.name if sender == [student] else student.name or "Participant"
        attempt.reply_to, attempt.to_group = _folder(name, student.participant), False
    if layout.submitted is not None:
        attempt.handed_in = time_if_any(_row(roster, student)[layout.submitted])
        attempt.late = attempt.handed_in is None
    if _is_draft(roster, student):
        report.notes.append(
            f"{student.label} left their work as a draft, so it will need a review."
        )


def drafts(roster: Roster) -> set[str]:
    return {student.participant for student in roster.students if _is_draft(roster, student)}


def _is_draft(roster: Roster, student: Student) -> bool:
    # Each language pack words it as English does: "Draft (not submitted)".
    at = roster.table.find("Status", "Statut", "Estado", "Estat", "Stato", "ステータス", "状态")
    return at is not None and _row(roster, student)[at].split(" - ")[0].endswith((")", "）"))


def _row(roster: Roster, student: Student) -> list[str]:
    assert student.row is not None
    return roster.table.rows[student.row]


def columns(roster: Roster) -> list[GradeColumn]:
    layout = _layout_of(roster)
    if roster.table.find("Scale") is not None:
        raise FitmarkError(
            "This Moodle assignment is graded on a scale. Set its grade type to Point, download "
            "the grading worksheet again and give it with --roster."
        )
    maximum = read_number(_maximum(roster, layout))
    return [GradeColumn(layout.grade, roster.table.header[layout.grade], maximum)]


def _maximum(roster: Roster, layout: _Layout) -> str:
    return "" if layout.maximum is None else _row(roster, roster.students[0])[layout.maximum]


def fill(roster: Roster, column: GradeColumn, grades: Sequence[Grade], report: Report) -> str:
    layout = _layout_of(roster)
    comma = re.search(r",\d+$", _maximum(roster, layout))
    changeable = roster.table.find("Grade can be changed")
    # Comments are left out, since ours are out of date and would overwrite any newer ones.
    end = roster.table.find("Feedback comments") if layout.graded is None else layout.graded + 1
    rows = [roster.table.header[:end]]
    for grade in grades:
        if grade.own_key.isdigit() and grade.own_key != grade.student.participant:
            raise FitmarkError(
                f"{grade.student.label} has another participant number in this worksheet than in "
                "the download, so it is another assignment's. Give this one's with --roster."
            )
        cells = _row(roster, grade.student)
        if changeable is not None and cells[changeable].casefold() == "no":
            report.problems.append(f"Moodle will skip {grade.student.label}: the grade is locked.")
        if _is_draft(roster, grade.student):
            report.notes.append(f"The grade of {grade.student.label} is for a draft.")
        row = cells[:end]
        row[column.index] = grade.points.replace(".", ",") if comma else grade.points
        rows.append(row)
    return inert_csv(rows)


def build(title: str, maximum: float, grades: Sequence[Grade], report: Report) -> str:
    report.notes.append(
        "Without the assignment's grading worksheet, this file is for Grades > Import instead, "
        f"where you map its columns by hand. Its marks are out of {points(maximum)}, and override "
        "the assignment's own. Give the worksheet with --roster to avoid that."
    )
    students = [(grade.student, grade.points) for grade in grades]
    rows = [[s.email, s.number, s.login or s.id, s.name, mark] for s, mark in students]
    return inert_csv([["Email address", "ID number", "Username", "Full name", title], *rows])


ADAPTER = Adapter(
    name="Moodle",
    upload_grades=(
        'Upload it in the assignment with "Upload grading worksheet", and tick "Allow updating '
        'records that have been modified more recently in Moodle than in the spreadsheet", or '
        "Moodle skips every student who was graded there since the worksheet was downloaded."
    ),
    upload_feedback='Upload it in the assignment with "Upload multiple feedback files in a zip".',
    read_roster=read_roster,
    named_here=named_here,
    attempts=attempts,
    senders=senders,
    columns=columns,
    fill=fill,
    build=build,
    complete=complete,
    drafts=drafts,
    has_worksheet=True,
    caps_grades=True,
)
