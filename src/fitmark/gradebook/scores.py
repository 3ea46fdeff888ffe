"""Reads and writes nbgrader's own rows for submissions, a class or a student at a time.

Plain SQL on nbgrader's tables: its API commits after every cell, which is slow and would let an
interruption leave a student half marked.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC
from typing import Any

import msgspec
import sqlalchemy as sql
from nbgrader import api

from fitmark.gradebook.records import Record, question_key, write_record
from fitmark.results import Note

ASSIGNMENT = api.Assignment.__table__
CELL = api.BaseCell.__table__
COMMENT = api.Comment.__table__
GRADE = api.Grade.__table__
NOTEBOOK = api.Notebook.__table__
STUDENT = api.Student.__table__
SUBMISSION = api.SubmittedAssignment.__table__
SUBMITTED = api.SubmittedNotebook.__table__

_NOTEBOOKS = (
    SUBMITTED.join(SUBMISSION)
    .join(ASSIGNMENT, SUBMISSION.c.assignment_id == ASSIGNMENT.c.id)
    .join(NOTEBOOK, SUBMITTED.c.notebook_id == NOTEBOOK.c.id)
)

Rows = dict[str, dict[str, Any]]
"""By student, then by question key or notebook name."""


def read_grades(gradebook: api.Gradebook, assignment: str, student: str | None = None) -> Rows:
    return _by_cell(gradebook, GRADE, assignment, student)


def read_comments(gradebook: api.Gradebook, assignment: str) -> Rows:
    return _by_cell(gradebook, COMMENT, assignment, None, COMMENT.c.manual_comment != "")


def read_notebooks(gradebook: api.Gradebook, assignment: str) -> Rows:
    times = SUBMISSION.c.timestamp, SUBMISSION.c.extension, ASSIGNMENT.c.duedate
    query = sql.select(SUBMITTED, SUBMISSION.c.student_id, NOTEBOOK.c.name, *times)
    found: Rows = defaultdict(dict)
    for row in gradebook.db.execute(_of(query.select_from(_NOTEBOOKS), assignment, None)):
        found[row.student_id][row.name] = row
    return found


def read_names(gradebook: api.Gradebook) -> dict[str, str]:
    rows = gradebook.db.execute(STUDENT.select())
    return {row.id: " ".join(filter(None, [row.first_name, row.last_name])) for row in rows}


def update_notebook(gradebook: api.Gradebook, notebook_id: str, **values: Any) -> None:
    gradebook.db.execute(SUBMITTED.update().where(SUBMITTED.c.id == notebook_id), values)


def _of(query: sql.Select, assignment: str, student: str | None) -> sql.Select:
    query = query.where(ASSIGNMENT.c.name == assignment)
    return query if student is None else query.where(SUBMISSION.c.student_id == student)


def _by_cell(
    gradebook: api.Gradebook, table: sql.Table, assignment: str, student: str | None, *where: Any
) -> Rows:
    names = SUBMISSION.c.student_id, NOTEBOOK.c.name.label("notebook"), CELL.c.name.label("cell")
    joined = _NOTEBOOKS.join(table).join(CELL, table.c.cell_id == CELL.c.id)
    query = sql.select(table, *names).select_from(joined).where(*where)
    found: Rows = defaultdict(dict)
    for row in gradebook.db.execute(_of(query, assignment, student)):
        found[row.student_id][question_key(row.notebook, row.cell)] = row
    return found


@dataclass
class ScoreWriter:
    gradebook: api.Gradebook
    assignment: str
    before_dropping_marks: Callable[[], object]

    def __post_init__(self) -> None:
        row = self.gradebook.find_assignment(self.assignment)
        self._assignment_id = row.id
        self._cells = {
            notebook.id: {
                GRADE: [cell.id for cell in notebook.grade_cells + notebook.task_cells],
                COMMENT: [cell.id for cell in notebook.solution_cells + notebook.task_cells],
            }
            for notebook in row.notebooks
        }
        self._students = set(read_names(self.gradebook))

    def write(
        self, student: str, record: Record, previous: Record | None
    ) -> tuple[Record, list[str]]:
        """One transaction. Returns what was stored, and news of hand marks queued again."""
        grades = read_grades(self.gradebook, self.assignment, student)[student]
        # An edit of the instructor's can regroup a student's cells, but cannot change an answer.
        resubmitted = previous and previous.inputs.get("submission") != record.inputs.get(
            "submission"
        )
        before = previous.answers if previous and resubmitted else {}
        outdated = {
            key: grade
            for key, grade in grades.items()
            if (grade.manual_score is not None or grade.extra_credit)
            and before.get(key, record.answers.get(key)) != record.answers.get(key)
        }
        if outdated or (previous is None and any(g.auto_score for g in grades.values())):
            self.before_dropping_marks()
        if previous:
            kept = {key: g.manual_score for key, g in grades.items() if key not in outdated}
            record = _with_repriced(record, previous, kept)
        if student not in self._students:
            self._execute(STUDENT.insert(), {"id": student})
            self._students.add(student)
        if not record.failed:
            if not grades:
                self._add_submission(student)
                grades = read_grades(self.gradebook, self.assignment, student)[student]
            self._write_grades(record, grades, outdated)
            self._write_submission(student, record, previous, grades)
        write_record(self.gradebook, self.assignment, student, record)
        self.gradebook.db.commit()
        return record, [
            f"{student} changed the answer to {grade.cell}. Its hand mark "
            f"({(grade.manual_score or 0) + (grade.extra_credit or 0):g}) is queued again."
            for grade in outdated.values()
        ]

    def _add_submission(self, student: str) -> None:
        submission = api.new_uuid()
        row = {"id": submission, "assignment_id": self._assignment_id, "student_id": student}
        self._execute(SUBMISSION.insert(), row)
        for notebook, tables in self._cells.items():
            submitted = api.new_uuid()
            row = {"id": submitted, "assignment_id": submission, "notebook_id": notebook}
            self._execute(SUBMITTED.insert(), row)
            for table, cells in tables.items():
                rows = [{"notebook_id": submitted, "cell_id": cell} for cell in cells]
                self._execute(table.insert(), rows)

    def _write_grades(self, record: Record, grades: dict[str, Any], outdated: dict) -> None:
        changes = []
        for question in record.questions:
            key = question_key(question.notebook, question.id)
            grade = grades[key]
            # An automatic mark waits only when a hand mark over it was queued again.
            queued = key in outdated or (grade.needs_manual_grade and grade.auto_score is not None)
            unmarked = grade.manual_score is None or key in outdated
            waits = bool(unmarked and (question.score is None or queued))
            if (grade.auto_score, grade.needs_manual_grade) != (question.score, waits):
                changes.append(
                    {"row": grade.id, "auto_score": question.score, "needs_manual_grade": waits}
                )
        update = GRADE.update().where(GRADE.c.id == sql.bindparam("row"))
        self._execute(update, changes)
        cleared = {"manual_score": None, "extra_credit": None}
        self._execute(update, [{"row": grade.id} | cleared for grade in outdated.values()])

    def _write_submission(
        self, student: str, record: Record, previous: Record | None, grades: dict[str, Any]
    ) -> None:
        time = record.handed_in and record.handed_in.astimezone(UTC).replace(tzinfo=None)
        ours = SUBMISSION.c.assignment_id == self._assignment_id, SUBMISSION.c.student_id == student
        self._execute(SUBMISSION.update().where(*ours), {"timestamp": time})
        # nbgrader's flag holds `review`, so a flag that was cleared stays so until there is news.
        doubts, known = _doubts(record), _doubts(previous)
        if doubts - known or (known and not doubts):
            for notebook in {grade.notebook_id for grade in grades.values()}:
                update_notebook(self.gradebook, notebook, flagged=bool(doubts))

    def _execute(self, statement: Any, values: dict | list[dict]) -> None:
        if values:
            self.gradebook.db.execute(statement, values)


def _with_repriced(record: Record, previous: Record, hand_marks: dict[str, Any]) -> Record:
    """2 out of 2 must not quietly become 2 out of 4."""
    before = {question_key(q.notebook, q.id): q.max_score for q in previous.questions}
    repriced, notes = {}, []
    for question in record.questions:
        key = question_key(question.notebook, question.id)
        mark = hand_marks.get(key)
        given, out_of = previous.repriced.get(key, (None, 0))
        if given != mark:
            out_of = before.get(key, question.max_score)
        if mark and out_of != question.max_score:
            repriced[key] = mark, out_of
            text = (
                f"The hand mark for {question.id} was given out of {out_of:g}, and the question "
                f"is now worth {question.max_score:g}."
            )
            notes.append(Note(text, review=True, private=True))
    return msgspec.structs.replace(record, repriced=repriced, notes=(*record.notes, *notes))


def _doubts(record: Record | None) -> set[tuple[str, str]]:
    if record is None:
        return set()
    return {(note.text, record.inputs["submission"]) for note in record.notes if note.review}
