"""What fitmark knows of a submission beyond nbgrader's scores.

It lives in one more table of the gradebook, so that it and the scores change in one transaction.
"""

from datetime import datetime

import msgspec
import sqlalchemy as sql
from nbgrader.api import Gradebook

from fitmark.errors import FitmarkError
from fitmark.results import Note, QuestionResult

FORMAT = 1

RECORDS = sql.Table(
    "fitmark_record",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("record", sql.Text, nullable=False),
    sql.Column("reported", sql.Text),
)


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    inputs: dict[str, str]
    """Fingerprints of what these marks came from."""
    questions: tuple[QuestionResult, ...] = ()
    """The automatic marks. Hand marks are nbgrader's."""
    answers: dict[str, str] = {}
    """A fingerprint of the work on each question, to tell when a hand mark is out of date."""
    answer_cells: dict[str, str] = {}
    """The question of each answer cell, since that is where nbgrader keeps comments."""
    repriced: dict[str, tuple[float, float]] = {}
    """Hand marks whose question has since changed in value, with the points that it had."""
    notes: tuple[Note, ...] = ()
    failed: bool = False
    variant: int | None = None
    handed_in: datetime | None = None
    flagged_late: bool = False
    earlier_attempt: bool = False
    """Its time is not the last attempt's, which is the one that fitmark.toml can state."""
    release: str = ""
    """The release that the work was marked on."""
    saved_with: dict[str, str] = {}
    """The student's libraries, as the notebook recorded them. The grader's are in `inputs`."""
    missing_modules: tuple[str, ...] = ()


class Reported(msgspec.Struct, frozen=True):
    """What the last `grade` printed and put on the feedback page."""

    score: float | None
    penalty: float
    scores: dict[str, float | None]
    inputs: dict[str, str]
    page: str


def question_key(notebook: str, question: str) -> str:
    return f"{notebook}/{question}"


def read_records(
    gradebook: Gradebook, assignment: str, student: str | None = None
) -> dict[str, Record]:
    query = RECORDS.select().where(RECORDS.c.assignment == assignment)
    if student is not None:
        query = query.where(RECORDS.c.student == student)
    rows = gradebook.db.execute(query).all()
    if any(row.format > FORMAT for row in rows):
        raise FitmarkError("A newer fitmark wrote this gradebook. Upgrade fitmark to use it.")
    return {row.student: msgspec.json.decode(row.record, type=Record) for row in rows}


def write_record(gradebook: Gradebook, assignment: str, student: str, record: Record) -> None:
    values = {"format": FORMAT, "record": msgspec.json.encode(record).decode()}
    if not _update(gradebook, assignment, student, values):
        row = {"assignment": assignment, "student": student, **values}
        gradebook.db.execute(RECORDS.insert(), row)


def read_reported(gradebook: Gradebook, assignment: str) -> dict[str, Reported]:
    query = sql.select(RECORDS.c.student, RECORDS.c.reported)
    rows = gradebook.db.execute(query.where(RECORDS.c.assignment == assignment))
    return {student: msgspec.json.decode(text, type=Reported) for student, text in rows if text}


def write_reported(gradebook: Gradebook, assignment: str, student: str, told: Reported) -> None:
    _update(gradebook, assignment, student, {"reported": msgspec.json.encode(told).decode()})


def _update(gradebook: Gradebook, assignment: str, student: str, values: dict) -> bool:
    row = RECORDS.update().where(RECORDS.c.assignment == assignment, RECORDS.c.student == student)
    return bool(gradebook.db.execute(row, values).rowcount)
