"""Keeps feedback pages and late penalties in step with the marks, and tells what moved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.deadlines import closes, is_open
from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from fitmark.course.handback.seals import is_sealed
from fitmark.course.running import Progress, no_progress
from fitmark.course.workers import Bench, Workers
from fitmark.errors import FitmarkError
from fitmark.gradebook import scores
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import outdated
from fitmark.gradebook.records import Record, Reported, read_records, read_reported, write_reported
from fitmark.gradebook.standing import read_results, refuse_if_outdated
from fitmark.results import StudentResult

_CAUSES = {
    "submission": "new submission",
    "questions": "questions changed",
    "key": "key changed",
    "points": "points changed",
    "data": "data changed",
    "limits": "limits changed",
    "attempts": "another attempt counts",
    "libraries": "libraries changed",
    "environments": "environments changed",
    "fitmark": "fitmark was upgraded",
}
_SOFTWARE = ("libraries", "environments", "fitmark")


@dataclass(frozen=True)
class Move:
    student: str
    before: float | None
    after: float | None
    causes: list[str]
    questions: list[str]


def refresh_feedback(
    course: Course, name: str, solutions: bool | None = None, progress: Progress = no_progress
) -> list[StudentResult]:
    """With `solutions` True or False every page is rebuilt; with None, those that are behind."""
    if solutions:
        _refuse_while_open(course, name)
    with locked(course):
        assignment = load_assignment(course, name)
        with open_gradebook(course) as gradebook:
            records = read_records(gradebook, name)
            students = course.students_with_work(name)
            refuse_if_outdated(name, outdated(course, assignment, records, students))
            return settle(course, gradebook, assignment, records, progress, solutions)[0]


def _refuse_while_open(course: Course, name: str) -> None:
    if is_open(course.settings, name, datetime.now(UTC)):
        advice = "Wait until it closes for everybody."
        if closes(course.settings, name) is None:
            advice = f'In fitmark.toml, say when it `closes`, under [assignments."{name}"].'
        raise FitmarkError(f"{name} is still open, so its solutions cannot go out. {advice}")


def settle(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    records: Mapping[str, Record],
    progress: Progress,
    solutions: bool | None = None,
    workers: Workers | None = None,
) -> tuple[list[StudentResult], list[Move]]:
    results = read_results(course, gradebook, assignment.name, records)
    reported = read_reported(gradebook, assignment.name)
    behind = pages_behind(
        course, assignment, records, results, reported if solutions is None else {}
    )
    if not behind:
        return results, []

    workers = workers or Workers(course, assignment)
    writing = (
        workers.submit(lane, _write_pages, result, bool(solutions))
        for lane, (result, _) in enumerate(behind.values())
    )
    for done, _ in enumerate(workers.results(writing), start=1):
        progress("Writing feedback", done, len(behind))
    notebooks = scores.read_notebooks(gradebook, assignment.name)
    moves: list[Move] = []
    for student, (result, now) in behind.items():
        store_penalty(gradebook, result, notebooks[student])
        write_reported(gradebook, assignment.name, student, now)
        if student in reported:
            moves.extend(_moves(result, reported[student], now))
    gradebook.db.commit()
    return results, moves


def _write_pages(bench: Bench, result: StudentResult, solutions: bool) -> None:
    # Templates and Markdown are imported only when there is a page to write.
    from fitmark.course.handback.pages import Pages

    bench.tool(Pages, solutions).write(result)


def pages_behind(
    course: Course,
    assignment: Assignment,
    records: Mapping[str, Record],
    results: list[StudentResult],
    reported: Mapping[str, Reported],
) -> dict[str, tuple[StudentResult, Reported]]:
    behind = {}
    closed = not is_open(course.settings, assignment.name, datetime.now(UTC))
    for result in results:
        if result.student in records and result.status != "missing":
            now = _reported(result, records[result.student])
            folder = course.feedback(result.student, assignment.name)
            pages = [folder / f"{each.name}.html" for each in assignment.notebooks]
            if now != reported.get(result.student) or not is_sealed(pages, result, closed):
                behind[result.student] = result, now
    return behind


def store_penalty(gradebook: Gradebook, result: StudentResult, notebooks: dict[str, Any]) -> None:
    """nbgrader keeps a penalty on each notebook."""
    left = result.penalty
    for name, row in notebooks.items():
        earned = sum(q.score or 0 for q in result.questions if q.notebook == name)
        share = min(left, earned) if result.questions else left
        left -= share
        if (share or None) != row.late_submission_penalty:
            change = {"row": row.id, "late_submission_penalty": share or None}
            scores.update_rows(gradebook, scores.SUBMITTED, [change])


def _reported(result: StudentResult, record: Record) -> Reported:
    marks = {question.id: question.score for question in result.questions}
    return Reported(result.score, result.penalty, marks, record.inputs)


def _moves(result: StudentResult, before: Reported, now: Reported) -> Iterator[Move]:
    names = [
        name
        for name in before.scores | now.scores
        if before.scores.get(name, "absent") != now.scores.get(name, "absent")
    ]
    if not names and before.score == now.score:
        return
    was = {"environments": None} | before.inputs
    by_people = {q.id for q in result.questions if q.hand_marked and q.id in names}
    if by_people == set(names):
        was |= {name: now.inputs.get(name) for name in _SOFTWARE}
    causes = [
        cause
        for name, cause in _CAUSES.items()
        if names and was.get(name, now.inputs.get(name)) != now.inputs.get(name)
    ]
    if by_people:
        causes.append("hand marks")
    if before.penalty != now.penalty:
        causes.append("late penalty changed")
    yield Move(result.student, before.score, now.score, causes or ["marked again"], names)
