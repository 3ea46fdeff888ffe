"""Chooses the runner, and keeps it busy."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from fitmark.assignments.folder import Course
from fitmark.runner import ClusterRunner, LocalRunner
from fitmark.runner.environments import Environment
from fitmark.runner.job import Job, Run

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Told what is being done, how many are finished, and how many there are."""


def no_progress(what: str, done: int, total: int) -> None:
    pass


@dataclass
class Runner:
    """Starts on first use, since many commands turn out to run nothing."""

    course: Course
    jobs: int | None = None
    scheduler: str | None = None
    trusted: bool = False

    @cached_property
    def _started(self) -> LocalRunner | ClusterRunner:
        trusted = self.trusted or self.course.settings.trust_submissions
        hidden = [self.course.root, self.course.exchange_root]
        if self.scheduler:
            return ClusterRunner(self.scheduler, hidden=hidden, trusted=trusted)
        return LocalRunner(jobs=self.jobs, hidden=hidden, trusted=trusted)

    def warm_up(self) -> None:
        _ = self._started

    def submit(self, job: Job, environment: Environment | None = None) -> Future[Run]:
        return self._started.submit(job)

    def as_finished(self, tasks: Iterable[tuple[T, list[Future[Run]]]]) -> Iterator[T]:
        """Draws tasks only as slots come free, so memory does not grow with the class."""
        waiting: list[tuple[T, list[Future[Run]]]] = []
        for task in tasks:
            waiting.append(task)
            yield from self._finished(waiting, 2 * self._started.slots if task[1] else None)
        yield from self._finished(waiting, 0)

    @staticmethod
    def _finished(waiting: list[tuple[T, list[Future[Run]]]], most: int | None) -> Iterator[T]:
        while True:
            for at in reversed(range(len(waiting))):
                if all(future.done() for future in waiting[at][1]):
                    yield waiting.pop(at)[0]
            if most is None or len(waiting) <= most:
                return
            running = [future for _, futures in waiting for future in futures if not future.done()]
            if all(not all(f.done() for f in futures) for _, futures in waiting):
                wait(running, return_when=FIRST_COMPLETED)

    def close(self) -> None:
        if started := vars(self).pop("_started", None):
            started.close()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()
