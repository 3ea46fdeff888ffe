"""Grades a class, doing only what is needed."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from fitmark.course.grading.grader import Grader
from fitmark.course.grading.task import NEEDS_ENVIRONMENT
from fitmark.course.handback.feedback import Move, settle
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.course.workers import SMALLEST_CLASS, Workers
from fitmark.errors import FitmarkError
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import ids_allowed, to_grade
from fitmark.gradebook.records import Record, read_records
from fitmark.gradebook.register import register
from fitmark.gradebook.score_writer import ScoreWriter
from fitmark.results import StudentResult
from fitmark.runner.cores import usable_cores

_MOST_WORKERS = 8
_BATCH = 20


@dataclass
class Graded:
    results: list[StudentResult] = field(default_factory=list)
    marked: int = 0
    ran: int = 0
    """How many of the marked needed their code run."""
    moves: list[Move] = field(default_factory=list)
    news: list[str] = field(default_factory=list)


def grade(
    course: Course,
    name: str,
    runner: Runner,
    force: bool = False,
    progress: Progress = no_progress,
    only: Collection[str] | None = None,
) -> Graded:
    with locked(course), open_gradebook(course) as gradebook:
        assignment = load_for_grading(course, name)
        graded = Graded(news=register(course, gradebook, assignment))
        records = read_records(gradebook, name)
        inputs = to_grade(
            course, assignment, records, ids_allowed(course, gradebook, assignment), force
        )
        inputs = {s: each for s, each in inputs.items() if only is None or s in only}
        to_run = sum(force or _is_new(records.get(s), each) for s, each in inputs.items())
        # Before the runner, whose threads would rule out a fork.
        with Workers(course, assignment, _workers_for(len(inputs), to_run, runner)) as workers:
            if to_run:
                runner.warm_up()
            grader = Grader(course, assignment, runner, force, workers)
            progress("Grading", 0, len(inputs))
            for news in record_all(course, gradebook, name, grader.grade, inputs, records):
                graded.news += news
                graded.marked += 1
                progress("Grading", graded.marked, len(inputs))
            graded.ran = grader.ran
            graded.results, graded.moves = settle(
                course, gradebook, assignment, records, progress, workers=workers
            )
        if others := sum(NEEDS_ENVIRONMENT in each.notes for each in graded.results):
            graded.news.append(
                f"Other libraries may affect {others} of these. {NEEDS_ENVIRONMENT.text}"
            )
        return graded


def _workers_for(to_mark: int, to_run: int, runner: Runner) -> int:
    if to_mark < SMALLEST_CLASS:
        return 0
    cores = min(runner.jobs or usable_cores(), _MOST_WORKERS)
    # Marking a notebook takes about a sixth as long as running it, and each worker has imports.
    return math.ceil(cores / 4) if 2 * to_run > to_mark and not runner.scheduler else cores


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
    """Writes marks as they come, to the gradebook and `records`. Yields once for each student."""
    writer, batch = ScoreWriter(course, gradebook, name), {}
    # Every transaction waits for the disk. A batch that is lost is marked again from stored runs.
    size = _BATCH if len(inputs) >= SMALLEST_CLASS else 1
    for done, (student, record) in enumerate(grade_all(inputs, records, gradebook), start=1):
        batch[student], news = record, list[str]()
        if len(batch) == size or done == len(inputs):
            stored, news = writer.write_all(batch)
            records |= stored
            batch = {}
        yield news


def _is_new(record: Record | None, inputs: dict[str, str]) -> bool:
    return record is None or record.inputs.get("submission") != inputs["submission"]
