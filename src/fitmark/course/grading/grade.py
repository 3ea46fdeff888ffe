"""Grades a class, doing only what is needed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from fitmark.course.handback.feedback import Move, settle
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.errors import FitmarkError
from fitmark.gradebook.database import back_up, open_gradebook
from fitmark.gradebook.freshness import to_grade
from fitmark.gradebook.records import Record, read_records
from fitmark.gradebook.register import register
from fitmark.gradebook.scores import ScoreWriter
from fitmark.results import StudentResult


@dataclass
class Graded:
    results: list[StudentResult] = field(default_factory=list)
    marked: int = 0
    ran: int = 0
    """How many of the marked needed their code run."""
    moves: list[Move] = field(default_factory=list)
    news: list[str] = field(default_factory=list)


def grade(
    course: Course, name: str, runner: Runner, force: bool = False, progress: Progress = no_progress
) -> Graded:
    with locked(course), open_gradebook(course) as gradebook:
        assignment = load_for_grading(course, name)
        graded = Graded(news=register(course, gradebook, assignment))
        records = read_records(gradebook, name)
        inputs = to_grade(course, assignment, records, force)
        if inputs:
            if force or any(_is_new(records.get(s), each) for s, each in inputs.items()):
                runner.warm_up()
            # Imported late, so that this overlaps with the runner's own imports.
            from fitmark.course.grading.grader import Grader

            grader = Grader(course, assignment, runner, rerun=force)
            progress("Grading", 0, len(inputs))
            for news in record_all(course, gradebook, name, grader.grade, inputs, records):
                graded.news += news
                graded.marked += 1
                progress("Grading", graded.marked, len(inputs))
            graded.ran = grader.ran
        graded.results, graded.moves = settle(course, gradebook, assignment, records, progress)
        return graded


def load_for_grading(course: Course, name: str) -> Assignment:
    assignment = load_assignment(course, name)
    if not assignment.questions:
        raise FitmarkError(f"{name} has no cell with points, so there is nothing to grade.")
    if assignment.declaration and not assignment.pool:
        raise FitmarkError(f"{name} has not been released. Run `fitmark release {name}` first.")
    return assignment


def record_all(
    course: Course,
    gradebook: Gradebook,
    name: str,
    grade_all: Callable[..., Iterator[tuple[str, Record]]],
    inputs: Mapping[str, dict[str, str]],
    records: dict[str, Record],
) -> Iterator[list[str]]:
    """Writes each student's marks as they come, to the gradebook and to `records`."""
    writer = ScoreWriter(gradebook, name, cache(lambda: back_up(course, gradebook)))
    for student, record in grade_all(inputs, records):
        records[student], news = writer.write(student, record, records.get(student))
        yield news


def _is_new(record: Record | None, inputs: dict[str, str]) -> bool:
    return record is None or record.inputs.get("submission") != inputs["submission"]
