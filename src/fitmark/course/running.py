"""Chooses the runner, and keeps it busy."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.own_code import PACKAGE
from fitmark.runner.cluster import ClusterRunner
from fitmark.runner.environments import Environment
from fitmark.runner.job import Job, Run
from fitmark.runner.machine import Machine
from fitmark.runner.place import Folders, Place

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

    _clusters: dict[str, Place] = field(default_factory=dict, init=False)

    @cached_property
    def _machine(self) -> Machine:
        trusted = self.trusted or self.course.settings.trust_submissions
        return Machine(_folders(self.course), jobs=self.jobs, trusted=trusted)

    def _place(self, environment: Environment | None) -> Place:
        machine = self._machine
        if not self.scheduler:
            return machine.place(environment)
        if (key := digest(environment)) not in self._clusters:
            self._clusters[key] = ClusterRunner(
                self.scheduler, machine.folders, trusted=machine.trusted, environment=environment
            )
        return self._clusters[key]

    def warm_up(self) -> None:
        if self.scheduler:
            self._place(None)
        else:
            self._machine.warm_up()

    def submit(self, job: Job, environment: Environment | None = None) -> Future[Run]:
        return self._place(environment).submit(job)

    @property
    def _slots(self) -> int:
        return max((each.slots for each in self._clusters.values()), default=self._machine.slots)

    def as_finished(self, tasks: Iterable[tuple[T, list[Future[Run]]]]) -> Iterator[T]:
        """Draws tasks only as slots come free, so memory does not grow with the class."""
        waiting: list[tuple[T, list[Future[Run]]]] = []
        for task in tasks:
            waiting.append(task)
            yield from self._finished(waiting, 2 * self._slots if task[1] else None)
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
        while self._clusters:
            self._clusters.popitem()[1].close()
        if machine := vars(self).pop("_machine", None):
            machine.close()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def _folders(course: Course) -> Folders:
    steps = ("source", "solution", "submitted", "autograded", "feedback")
    names = [getattr(course.directory, f"{step}_directory") for step in steps]
    private = [course.state, course.exchange_root, *(course.root / name for name in names)]
    private = [path.resolve() for path in private]
    for folder in course.shared_folders:
        inside = folder.parts[len(course.root.parts) :] if course.root in folder.parents else ()
        if (
            any(each.is_relative_to(folder) for each in (course.root, PACKAGE, *private))
            or any(map(folder.is_relative_to, private))
            or set(inside) & set(names)
        ):
            raise FitmarkError(
                f"shared_folders in fitmark.toml names {folder}, which would let students read "
                "solutions or each other's work. Give the data a folder of its own."
            )
    return Folders((course.root, *private), tuple(course.shared_folders))
