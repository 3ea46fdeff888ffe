"""Passes submissions to workers to be read, to the runner, and back to workers to be marked."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.course.grading.repricing import repriced
from fitmark.course.grading.task import JobKey, Task
from fitmark.course.running import Runner
from fitmark.course.workers import Bench, Workers
from fitmark.gradebook.records import Record
from fitmark.runner.environments import Environment, environments
from fitmark.runner.job import Run

_Running = tuple[Task, dict[JobKey, Future[Run]]]


@dataclass
class Grader:
    course: Course
    assignment: Assignment
    runner: Runner
    workers: Workers
    ran: int = 0
    """How many students' code was run."""

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[str, Record]]:
        workers = self.workers
        read = workers.results(workers.submit(at, _read, task) for at, task in enumerate(tasks))
        ran = self.runner.as_finished(map(self._run, read))
        for task in workers.results(self._marked(*each) for each in ran):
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

    def _marked(self, task: Task, running: dict[JobKey, Future[Run]]) -> Future[Task]:
        if task.record:
            done: Future[Task] = Future()
            done.set_result(task)
            return done
        runs = {key: future.result() for key, future in running.items()}
        return self.workers.submit(task.lane, _mark, replace(task, jobs={}, runs=runs))


# The scientific libraries are imported only by a process that has something to mark.


def _read(bench: Bench, task: Task) -> Task:
    if not task.rerun and (record := repriced(bench.course, bench.assignment, task)):
        return replace(task, record=record)
    from fitmark.course.grading.stages import Stages

    # A copy, or the list of tasks would come to hold every job.
    return bench.tool(Stages).read(replace(task, jobs={}))


def _mark(bench: Bench, task: Task) -> Task:
    from fitmark.course.grading.stages import Stages

    return bench.tool(Stages).mark(task)
