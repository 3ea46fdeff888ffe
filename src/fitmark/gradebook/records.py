"""What fitmark knows of a submission beyond nbgrader's scores.

It lives in one more table of the gradebook, so that it and the scores change in one transaction.
"""

from collections.abc import Iterable
from datetime import datetime

import msgspec
import sqlalchemy as sql
from nbgrader.api import Gradebook

from fitmark.errors import FitmarkError
from fitmark.results import Note, QuestionResult

FORMAT = 2
TABLES = sql.MetaData()
"""fitmark's own, each with a column that names the assignment."""

RECORDS = sql.Table(
    "fitmark_record",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("record", sql.Text, nullable=False),
    sql.Column("reported", sql.Text),
)
_UPDATE = RECORDS.update().filter_by(assignment=sql.bindparam("of"), student=sql.bindparam("by"))


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    inputs: dict[str, str]
    """Fingerprints of what these marks came from."""
    questions: tuple[QuestionResult, ...] = ()
    """The automatic marks. Work that failed keeps those that it last had."""
    answers: dict[str, str] = {}
    """A fingerprint of the work on each question, under which its hand marks are filed."""
    attempt: str = ""
    """The fingerprint of the attempt that `answers` were read from."""
    identities: dict[str, str] = {}
    """What the ledger calls those questions whose id or notebook has been renamed."""
    answer_cells: dict[str, str] = {}
    """The question of each answer cell, since that is where nbgrader keeps comments."""
    repriced: dict[str, tuple[float, float]] = {}
    """Only in format 1: hand marks, with the points that their question had at the time."""
    notes: tuple[Note, ...] = ()
    failed: bool = False
    variant: int | None = None
    handed_in: datetime | None = None
    flagged_late: bool = False
    earlier_attempt: bool = False
    """Its time is not the last attempt's, which is the one that fitmark.toml can state."""
    release: str = ""
    """The release that the work was marked on."""
    environment: str = ""
    """The one that it was run in, whose versions are in `inputs`. Empty for the grader's own."""
    saved_with: dict[str, str] = {}
    """The student's libraries, as the notebook recorded them. The grader's are in `inputs`."""
    missing_modules: tuple[str, ...] = ()

    @property
    def submission(self) -> str:
        return self.inputs.get("submission", "")

    def identity(self, key: str) -> str:
        return self.identities.get(key, key)

    def by_identity(self) -> dict[str, str]:
        return {self.identity(key): answer for key, answer in self.answers.items()}


class Reported(msgspec.Struct, frozen=True):
    """What the last `grade` printed, so that the next can say what moved."""

    score: float | None
    penalty: float
    scores: dict[str, float | None]
    inputs: dict[str, str]


def question_key(notebook: str, question: str) -> str:
    return f"{notebook}/{question}"


def read_records(
    gradebook: Gradebook, assignment: str, students: str | Iterable[str] | None = None
) -> dict[str, Record]:
    query = RECORDS.select().where(RECORDS.c.assignment == assignment)
    if students is not None:
        wanted = [students] if isinstance(students, str) else list(students)
        query = query.where(RECORDS.c.student.in_(wanted))
    rows = gradebook.db.execute(query).all()
    if any(row.format > FORMAT for row in rows):
        raise FitmarkError("A newer fitmark wrote this gradebook. Upgrade fitmark to use it.")
    return {row.student: _decoded(row.record, row.format) for row in rows}


def _decoded(text: str, version: int) -> Record:
    record = msgspec.json.decode(text, type=Record)
    if version == FORMAT:
        return record
    # Its last notes were about hand marks, which now come from the ledger.
    notes = record.notes[: len(record.notes) - len(record.repriced)]
    attempt = "" if record.failed else record.submission
    return msgspec.structs.replace(record, notes=notes, attempt=attempt)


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
    return bool(gradebook.db.execute(_UPDATE, values | {"of": assignment, "by": student}).rowcount)
