"""Reads and writes nbgrader's own rows for submissions, a class or a student at a time.

Plain SQL on nbgrader's tables: its API commits after every cell, which is slow and would let an
interruption leave a student half marked.
"""

from collections import defaultdict
from functools import cache
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from fitmark.gradebook.records import question_key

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

INDEXES = [sql.Index(f"fitmark_{t.name}_notebook", t.c.notebook_id) for t in (GRADE, COMMENT)] + [
    sql.Index("fitmark_notebook_submission", SUBMITTED.c.assignment_id)
]
"""Without them, reading one student reads the whole course."""

_PRICED = api.GradeCell.__table__, api.TaskCell.__table__
_ROWS_OF = {"GradeCell": [GRADE], "SolutionCell": [COMMENT], "TaskCell": [GRADE, COMMENT]}

Rows = dict[str, dict[str, Any]]
"""By student, then by question key or notebook name."""


def lock(gradebook: api.Gradebook, assignment: str) -> None:
    """Until the commit. A write that changes nothing takes a lock in any database."""
    row = ASSIGNMENT.update().where(ASSIGNMENT.c.name == assignment)
    gradebook.db.execute(row.values(duedate=ASSIGNMENT.c.duedate))


def read_grades(
    gradebook: api.Gradebook, assignment: str, students: list[str] | None, marked_only: bool
) -> Rows:
    """Unless `marked_only`, the rows are held against the formgrader until the commit."""
    return _by_cell(gradebook, GRADE, assignment, students, marked_only)


def read_comments(
    gradebook: api.Gradebook, assignment: str, students: list[str] | None, marked_only: bool
) -> Rows:
    return _by_cell(gradebook, COMMENT, assignment, students, marked_only)


def read_notebooks(
    gradebook: api.Gradebook, assignment: str, students: list[str] | None = None
) -> Rows:
    found: Rows = defaultdict(dict)
    for row in _rows(gradebook, _notebook_query(), assignment, students):
        found[row.student_id][row.name] = row
    return found


def read_points(gradebook: api.Gradebook, assignment: str) -> dict[str, float]:
    """What each question is worth in nbgrader."""
    found = {}
    for table in _PRICED:
        joined = table.join(CELL).join(NOTEBOOK).join(ASSIGNMENT)
        query = sql.select(NOTEBOOK.c.name, CELL.c.name, table.c.max_score).select_from(joined)
        for notebook, cell, points in _rows(gradebook, query, assignment, None):
            found[question_key(notebook, cell)] = points
    return found


def write_points(gradebook: api.Gradebook, assignment: str, key: str, points: float) -> None:
    notebook, _, cell = key.partition("/")
    cells = sql.select(CELL.c.id).select_from(CELL.join(NOTEBOOK).join(ASSIGNMENT))
    cells = cells.where(ASSIGNMENT.c.name == assignment, NOTEBOOK.c.name == notebook)
    for table in _PRICED:
        ours = table.c.id.in_(cells.where(CELL.c.name == cell))
        gradebook.db.execute(table.update().where(ours), {"max_score": points})


def read_names(gradebook: api.Gradebook, student: str | None = None) -> dict[str, str]:
    query = STUDENT.select() if student is None else STUDENT.select().filter_by(id=student)
    rows = gradebook.db.execute(query)
    return {row.id: " ".join(filter(None, [row.first_name, row.last_name])) for row in rows}


def update_rows(gradebook: api.Gradebook, table: sql.Table, changes: list[dict]) -> None:
    """Each change has the same columns, and its row's id under "row"."""
    if changes:
        gradebook.db.execute(table.update().where(table.c.id == sql.bindparam("row")), changes)


def add_submissions(gradebook: api.Gradebook, assignment: str, students: list[str]) -> None:
    """Each with an empty row for each of its grades and comments."""
    execute = gradebook.db.execute
    known = set(execute(sql.select(STUDENT.c.id).where(STUDENT.c.id.in_(students))).scalars())
    ours = sql.select(ASSIGNMENT.c.id).where(ASSIGNMENT.c.name == assignment)
    assignment_id = execute(ours).scalar_one()
    query = sql.select(CELL.c.id, CELL.c.type, CELL.c.notebook_id).join(NOTEBOOK)
    cells = execute(query.where(NOTEBOOK.c.assignment_id == assignment_id)).all()
    # In the order in which they refer to each other.
    rows: dict[sql.Table, list] = {t: [] for t in (STUDENT, SUBMISSION, SUBMITTED, GRADE, COMMENT)}
    for student in students:
        if student not in known:
            rows[STUDENT].append({"id": student})
        submission = api.new_uuid()
        row = {"id": submission, "assignment_id": assignment_id, "student_id": student}
        rows[SUBMISSION].append(row)
        submitted: dict[str, str] = defaultdict(api.new_uuid)
        for cell, kind, notebook in cells:
            for table in _ROWS_OF[kind]:
                rows[table].append({"notebook_id": submitted[notebook], "cell_id": cell})
        rows[SUBMITTED] += [
            {"id": new, "notebook_id": old, "assignment_id": submission}
            for old, new in submitted.items()
        ]
    for table, values in rows.items():
        if values:
            execute(table.insert(), values)


def _rows(
    gradebook: api.Gradebook, query: sql.Select, assignment: str, students: list[str] | None
) -> sql.Result:
    query = query.where(ASSIGNMENT.c.name == assignment)
    if students is not None:
        query = query.where(SUBMISSION.c.student_id.in_(students))
    return gradebook.db.execute(query)


def _by_cell(
    gradebook: api.Gradebook,
    table: sql.Table,
    assignment: str,
    students: list[str] | None,
    marked_only: bool,
) -> Rows:
    found: Rows = defaultdict(dict)
    for row in _rows(gradebook, _cell_query(table, marked_only), assignment, students):
        found[row.student_id][question_key(row.notebook, row.cell)] = row
    return found


@cache
def _notebook_query() -> sql.Select:
    times = SUBMISSION.c.timestamp, SUBMISSION.c.extension, ASSIGNMENT.c.duedate
    query = sql.select(SUBMITTED, SUBMISSION.c.student_id, NOTEBOOK.c.name, *times)
    return query.select_from(_NOTEBOOKS)


@cache
def _cell_query(table: sql.Table, marked_only: bool) -> sql.Select:
    names = SUBMISSION.c.student_id, NOTEBOOK.c.name.label("notebook"), CELL.c.name.label("cell")
    joined = _NOTEBOOKS.join(table).join(CELL, table.c.cell_id == CELL.c.id)
    query = sql.select(table, *names).select_from(joined)
    if not marked_only:
        return query.with_for_update(of=table)
    if table is COMMENT:
        return query.where(COMMENT.c.manual_comment != "")
    queued = GRADE.c.needs_manual_grade & GRADE.c.auto_score.is_not(None)
    return query.where(GRADE.c.manual_score.is_not(None) | (GRADE.c.extra_credit != 0) | queued)
