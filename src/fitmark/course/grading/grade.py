"""Grades a class, doing only what is needed."""

import math
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field

from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from fitmark.course.grading.grader import Grader
from fitmark.course.grading.task import Task
from fitmark.course.handback.feedback import Move, settle
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.course.workers import SMALLEST_CLASS, Workers
from fitmark.errors import FitmarkError
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import ids_allowed, to_grade
from fitmark.gradebook.records import Record, read_records
from fitmark.gradebook.register import register
from fitmark.gradebook.score_writer import ScoreWriter
from fitmark.lms.drafts import draft_notes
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
        records |= ScoreWriter(course, gradebook, name).hold_those_gone(records, assignment.inputs)
        ids = ids_allowed(course, gradebook, assignment)
        wanted = to_grade(course, assignment, records, ids, force, only, draft_notes(course, name))
        tasks = [
            Task(student, inputs, rerun, ids.get(student, frozenset()))
            for student, inputs, rerun in wanted
        ]
        to_run = sum(task.rerun or _is_new(task, records.get(task.student)) for task in tasks)
        # Before the runner, whose threads would rule out a fork.
        with Workers(course, assignment, _workers_for(len(tasks), to_run, runner)) as workers:
            if to_run:
                runner.warm_up()
            grader = Grader(course, assignment, runner, workers)
            writer, batch = ScoreWriter(course, gradebook, name), {}
            # A transaction waits for the disk. A batch that is lost is marked from stored runs.
            size = _BATCH if len(tasks) >= SMALLEST_CLASS else 1
            progress("Grading", 0, len(tasks))
            for student, record in grader.grade(tasks):
                batch[student] = record
                graded.marked += 1
                if len(batch) == size or graded.marked == len(tasks):
                    stored, news = writer.write_all(batch)
                    records |= stored
                    graded.news += news
                    batch = {}
                progress("Grading", graded.marked, len(tasks))
            graded.ran = grader.ran
            graded.results, graded.moves = settle(
                course, gradebook, assignment, records, progress, workers=workers
            )
        return graded


def _workers_for(to_mark: int, to_run: int, runner: Runner) -> int:
    if to_mark < SMALLEST_CLASS:
        return 0
    cores = min(runner.jobs or usable_cores(), _MOST_WORKERS)
    # Marking a notebook takes about a quarter as long as running it, and each worker has imports.
    return math.ceil(cores / 4) if 2 * to_run > to_mark and not runner.scheduler else cores


def load_for_grading(course: Course, name: str) -> Assignment:
    assignment = load_assignment(course, name)
    if not assignment.questions:
        raise FitmarkError(f"{name} has no cell with points, so there is nothing to grade.")
    if assignment.declaration and not (assignment.pool or assignment.releases):
        raise FitmarkError(
            f"{name} has not been released. Run `fitmark release {shlex.quote(name)}`."
        )
    return assignment


def _is_new(task: Task, record: Record | None) -> bool:
    return record is None or record.submission != task.inputs["submission"]
