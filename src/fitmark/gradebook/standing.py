"""Each student's marks as they stand now: automatic marks, hand marks and lateness together."""

import getpass
import shlex
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from fitmark.assignments import deadlines
from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError
from fitmark.gradebook import attempts, scores
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import outdated
from fitmark.gradebook.hand_marks import Overlay
from fitmark.gradebook.in_step import current
from fitmark.gradebook.markbook import MarkBook
from fitmark.gradebook.records import Record, read_records
from fitmark.gradebook.student_ids import groups
from fitmark.results import Note, StudentResult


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
            f"Run `fitmark grade {shlex.quote(assignment)}` first."
        )


def read_results(
    course: Course,
    gradebook: api.Gradebook,
    assignment: str,
    records: Mapping[str, Record],
    only: str | None = None,
) -> list[StudentResult]:
    overlay = current(gradebook, assignment, groups(course, assignment), only, records)
    names = scores.read_names(gradebook, only)
    notebooks = scores.read_notebooks(gradebook, assignment, [only] if only else None)
    max_score = float(sum(scores.read_points(gradebook, assignment).values()))
    if only:
        with_work = {only} if course.submitted(only, assignment).is_dir() else set()
    else:
        with_work = set(course.students_with_work(assignment))
    results = []
    for student in [only] if only else sorted(names.keys() | records.keys() | with_work):
        result = StudentResult(student, "missing", None, max_score, name=names.get(student, ""))
        record = overlay.records.get(student)
        # Work that `import --assign` took from the wrong student is no longer theirs.
        if student not in with_work and attempts.Attempts(course, assignment, student).withdrawn:
            record = None
        elif record is None and (student in with_work or student in notebooks):
            note = Note(
                f"Not graded yet. Run `fitmark grade {shlex.quote(assignment)}`.", private=True
            )
            result = replace(result, status="failed", notes=(note,))
        elif record and record.failed and not overlay.whole_mark(student):
            result = replace(result, status="failed", notes=record.notes)
        elif record:
            rows = list(notebooks[student].values())
            result = _totalled(course, assignment, result, overlay, rows, student in with_work)
        results.append(replace(result, handed_in=record.handed_in) if record else result)
    return results


def _totalled(
    course: Course,
    assignment: str,
    result: StudentResult,
    overlay: Overlay,
    notebooks: list[Any],
    still_there: bool,
) -> StudentResult:
    record, answers = overlay.records[result.student], overlay.answers(result.student)
    notes = overlay.notes(result.student, answers, result.max_score)
    if record.failed and (whole := overlay.whole_mark(result.student)):
        earned = whole[1].points
        notes.append(Note(f"This work was marked by hand, as a whole. {whole[1].comment}".strip()))
    else:
        questions = tuple(answer.result for answer in answers)
        result = replace(
            result, questions=questions, variant=record.variant, release=record.release
        )
        earned = sum(question.score or 0 for question in questions)
    late = _lateness(course, assignment, result, record, notebooks, earned)
    penalty = round(min(max(earned, 0), late.share * result.max_score), 6)
    if not still_there:
        notes.append(Note("The submitted folder is gone. These marks are kept.", private=True))
    if late.doubt:
        notes.append(Note(late.doubt, review=True, private=True))
    broken_key = any(question.outcome == "key_error" for question in result.waiting)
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
    receipt = deadlines.Receipt(record.handed_in, record.flagged_late)
    ours = attempts.lateness(course, assignment, student, receipt, record.earlier_attempt)
    unextended = deadlines.due(settings, assignment, student) == deadlines.due(settings, assignment)
    if ours.share and row and row.extension and settings.of(assignment).due and unextended:
        doubt = "nbgrader has an extension for this student, but the deadline is in fitmark.toml."
        return replace(ours, doubt=f"{doubt} Add the extension there.")
    if settings.of(assignment).due or not (row and row.duedate) or ours.share or ours.doubt:
        return ours
    # The deadline was set in nbgrader, so its own late-submission plug-in decides.
    deadline = row.duedate + (row.extension or timedelta())
    seconds = deadlines.seconds_after(deadline, settings, assignment, student, receipt)
    if seconds == 0 or not result.max_score:
        return ours
    plugin = AssignLatePenalties(config=course.config).plugin_class(config=course.config)
    if seconds is None:
        matters = plugin.late_submission_penalty(student, earned, timedelta(366).total_seconds())
        return (
            replace(ours, doubt=deadlines.how_to_settle(assignment, student)) if matters else ours
        )
    penalty = max(0, plugin.late_submission_penalty(student, earned, seconds) or 0)
    reason = f"This was handed in {seconds / 3600:.1f} hours after the deadline."
    return deadlines.Lateness(penalty / result.max_score, reason if penalty else "")


def clear_review(course: Course, assignment: str, student: str) -> None:
    with open_gradebook(course) as gradebook:
        MarkBook(course, gradebook, assignment).clear_review(student, getpass.getuser())
