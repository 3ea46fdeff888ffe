"""Each student's marks as they stand now: automatic marks, hand marks and lateness together."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from fitmark.assignments import deadlines
from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook import attempts, scores
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import outdated
from fitmark.gradebook.records import Record, question_key, read_records
from fitmark.results import Note, Outcome, QuestionResult, StudentResult


def class_results(course: Course, assignment: str) -> list[StudentResult]:
    with open_gradebook(course) as gradebook:
        return read_results(course, gradebook, assignment, read_records(gradebook, assignment))


def needing_grading(course: Course, assignment: str) -> list[str]:
    students = course.students_with_work(assignment)
    if not students:
        return []
    with open_gradebook(course) as gradebook:
        records = read_records(gradebook, assignment)
    return outdated(course, load_assignment(course, assignment), records, students)


def require_current(course: Course, assignment: str) -> None:
    refuse_if_outdated(assignment, needing_grading(course, assignment))


def refuse_if_outdated(assignment: str, students: list[str]) -> None:
    if students:
        raise FitmarkError(
            f"The marks of {len(students)} submission(s) are missing or out of date. "
            f"Run `fitmark grade {assignment}` first."
        )


def read_results(
    course: Course,
    gradebook: api.Gradebook,
    assignment: str,
    records: Mapping[str, Record],
    only: str | None = None,
) -> list[StudentResult]:
    names = scores.read_names(gradebook)
    grades = scores.read_grades(gradebook, assignment, only)
    comments = scores.read_comments(gradebook, assignment)
    notebooks = scores.read_notebooks(gradebook, assignment)
    total = sql.select(api.Assignment.max_score).where(api.Assignment.name == assignment)
    max_score = float(gradebook.db.execute(total).scalar() or 0)
    with_work = set(course.students_with_work(assignment))
    results = []
    for student in [only] if only else sorted(names.keys() | records.keys() | with_work):
        result = StudentResult(student, "missing", None, max_score, name=names.get(student, ""))
        record = records.get(student)
        # Work that `import --assign` took from the wrong student is no longer theirs.
        if student not in with_work and attempts.Attempts(course, assignment, student).withdrawn:
            record = None
        elif record is None and (student in with_work or student in notebooks):
            note = Note(f"Not graded yet. Run `fitmark grade {assignment}`.", private=True)
            result = replace(result, status="failed", notes=(note,))
        elif record and record.failed:
            result = replace(result, status="failed", notes=record.notes)
        elif record:
            said: dict[str, list[str]] = {}
            for cell, row in sorted(comments[student].items()):
                said.setdefault(record.answer_cells.get(cell, cell), []).append(row.manual_comment)
            questions = tuple(
                _with_hand_mark(question, grades[student][key], said.get(key, []))
                for question in record.questions
                if (key := question_key(question.notebook, question.id)) in grades[student]
            )
            rows = list(notebooks[student].values())
            result = replace(result, questions=questions, variant=record.variant)
            result = _totalled(course, assignment, result, record, rows, student in with_work)
        results.append(replace(result, handed_in=record.handed_in) if record else result)
    return results


def _with_hand_mark(question: QuestionResult, grade: Any, comments: list[str]) -> QuestionResult:
    if comments:
        question = replace(question, comment="\n\n".join(comments))
    if grade.manual_score is None and grade.needs_manual_grade:
        waits: Outcome = "key_error" if question.outcome == "key_error" else "manual"
        return replace(question, outcome=waits, score=None)
    if grade.manual_score is None and not grade.extra_credit:
        return question
    base = (question.score or 0) if grade.manual_score is None else grade.manual_score
    score = base + (grade.extra_credit or 0)
    if score == question.score:
        return replace(question, hand_marked=True)
    outcome: Outcome = "correct" if score >= question.max_score else "partial" if score else "wrong"
    return replace(question, outcome=outcome, score=score, hand_marked=True, message="")


def _totalled(
    course: Course,
    assignment: str,
    result: StudentResult,
    record: Record,
    notebooks: list[Any],
    still_there: bool,
) -> StudentResult:
    earned = sum(question.score or 0 for question in result.questions)
    late = _lateness(course, assignment, result, record, notebooks, earned)
    penalty = round(min(max(earned, 0), late.share * result.max_score), 6)
    flagged = any(notebook.flagged for notebook in notebooks)
    notes = [note if flagged else replace(note, review=False) for note in record.notes]
    doubts = [late.doubt] if late.doubt else []
    if flagged and not any(note.review for note in notes):
        doubts.append("Flagged in the formgrader.")
    if not still_there:
        notes.append(Note("The submitted folder is gone. These marks are kept.", private=True))
    notes += [Note(doubt, review=True, private=True) for doubt in doubts]
    broken_key = any(question.outcome == "key_error" for question in result.questions)
    return replace(
        result,
        status="review" if broken_key or any(note.review for note in notes) else "graded",
        score=round(earned - penalty, 6),
        notes=tuple(notes),
        penalty=penalty,
        penalty_reason=late.reason,
    )


def _lateness(
    course: Course,
    assignment: str,
    result: StudentResult,
    record: Record,
    notebooks: list[Any],
    earned: float,
) -> deadlines.Lateness:
    settings, student = course.settings, result.student
    row = notebooks[0] if notebooks else None
    if settings.of(assignment).due or not (row and row.duedate and row.timestamp):
        receipt = deadlines.Receipt(record.handed_in, record.flagged_late)
        return attempts.lateness(course, assignment, student, receipt, record.earlier_attempt)
    # The deadline was set in nbgrader, so its own late-submission plug-in decides.
    seconds = (row.timestamp - row.duedate - (row.extension or timedelta())).total_seconds()
    if seconds <= 0 or not result.max_score:
        return deadlines.Lateness()
    plugin = AssignLatePenalties(config=course.config).plugin_class(config=course.config)
    penalty = max(0, plugin.late_submission_penalty(student, earned, seconds) or 0)
    reason = f"This was handed in {seconds / 3600:.1f} hours after the deadline."
    return deadlines.Lateness(penalty / result.max_score, reason if penalty else "")


def clear_review(course: Course, assignment: str, student: str) -> None:
    with open_gradebook(course) as gradebook:
        rows = scores.read_notebooks(gradebook, assignment).get(student)
        if not rows:
            raise WrongCall(f'"{student}" has no graded work for {assignment}.')
        for row in rows.values():
            scores.update_notebook(gradebook, row.id, flagged=False)
        gradebook.db.commit()
