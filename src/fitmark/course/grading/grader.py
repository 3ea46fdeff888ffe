"""Passes submissions to workers to be read, to the runner, and back to workers to be marked."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.course.grading.repricing import repriced
from fitmark.course.grading.task import JobKey, Task
from fitmark.course.running import Runner
from fitmark.course.workers import Bench, Workers
from fitmark.gradebook.freshness import has_gained_a_package, ids_allowed, with_ids
from fitmark.gradebook.records import Record
from fitmark.runner.environments import Environment, environments
from fitmark.runner.job import Run

_Running = tuple[Task, dict[JobKey, Future[Run]]]


@dataclass
class Grader:
    course: Course
    assignment: Assignment
    runner: Runner
    rerun: bool = False
    workers: Workers | None = None
    ran: int = 0
    """How many students' code was run."""

    def grade(
        self,
        inputs: Mapping[str, dict[str, str]],
        previous: Mapping[str, Record],
        gradebook: Gradebook,
    ) -> Iterator[tuple[str, Record]]:
        workers = self.workers = self.workers or Workers(self.course, self.assignment)
        ids = ids_allowed(self.course, gradebook, self.assignment)
        tasks = (
            Task(
                student,
                with_ids(each, ids.get(student)),
                self.rerun or (student in previous and has_gained_a_package(previous[student])),
                ids.get(student, frozenset()),
            )
            for student, each in inputs.items()
        )
        read = workers.results(workers.submit(at, _read, task) for at, task in enumerate(tasks))
        ran = self.runner.as_finished(map(self._run, read))
        for task in workers.results(self._marked(workers, *each) for each in ran):
            assert task.record
            yield task.student, task.record

    @cached_property
    def _environments(self) -> dict[str, Environment]:
        return {each.name: each for each in environments(self.course.state)}

    def _run(self, task: Task) -> tuple[_Running, list[Future[Run]]]:
        running = {}
        for key, job in task.jobs.items():
            files = self.assignment.on(key.release).working_files | job.files
            whole = msgspec.structs.replace(job, files=files)
            running[key] = self.runner.submit(whole, self._environments.get(key.environment))
        self.ran += bool(running)
        return (task, running), list(running.values())

    @staticmethod
    def _marked(workers: Workers, task: Task, running: dict[JobKey, Future[Run]]) -> Future[Task]:
        if task.record:
            done: Future[Task] = Future()
            done.set_result(task)
            return done
        runs = {key: future.result() for key, future in running.items()}
        return workers.submit(task.lane, _mark, replace(task, jobs={}, runs=runs))


# The scientific libraries are imported only by a process that has something to mark.


def _read(bench: Bench, task: Task) -> Task:
    if not task.rerun and (record := repriced(bench.course, bench.assignment, task)):
        return replace(task, record=record)
    from fitmark.course.grading.stages import Stages

    return bench.tool(Stages).read(task)


def _mark(bench: Bench, task: Task) -> Task:
    from fitmark.course.grading.stages import Stages

    return bench.tool(Stages).mark(task)
