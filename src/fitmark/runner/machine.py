"""Chooses where student code runs on this machine: the safest place that works."""

import logging
import os
import threading
from collections.abc import Callable
from functools import partial

from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.runner.container import ContainerRunner
from fitmark.runner.cores import usable_cores
from fitmark.runner.engine import CHOICE, ENGINES, find_engine
from fitmark.runner.environments import Environment
from fitmark.runner.faults import NoContainer, Unconfined
from fitmark.runner.job import Job
from fitmark.runner.local import LocalRunner
from fitmark.runner.other_python import OtherPythonRunner
from fitmark.runner.place import Folders, Place

_log = logging.getLogger(__name__)


class Machine:
    """Has a place for each environment. `trusted` never turns off confinement that works."""

    def __init__(self, folders: Folders, *, jobs: int | None = None, trusted: bool = False) -> None:
        self.folders, self.trusted = folders, trusted
        self.slots = jobs or usable_cores()
        self._jobs = jobs
        self._turns = threading.Semaphore(self.slots)
        self._lock = threading.RLock()
        self._places: dict[str, Place] = {}
        self._start: Callable[[Environment | None], Place] | None = None

    def warm_up(self) -> None:
        """Returns at once, so that the libraries load while the grader does other things."""
        for folder in self.folders.shared:
            if not folder.exists():
                raise FitmarkError(
                    f"shared_folders in fitmark.toml names {folder}, which is not there. "
                    "Connect its disk, or correct the setting."
                )
        with self._lock:
            if not (self._places or self._start or os.environ.get(CHOICE) in ENGINES):
                self._places[digest(None)] = self._here(None)

    def place(self, environment: Environment | None = None) -> Place:
        with self._lock:
            if not self._start:
                self._start = self._choose(environment)
            if (key := digest(environment)) not in self._places:
                self._places[key] = self._start(environment)
            return self._places[key]

    def close(self) -> None:
        while self._places:
            self._places.popitem()[1].close()

    def _choose(self, first: Environment | None) -> Callable[[Environment | None], Place]:
        self.warm_up()
        reason = f"{CHOICE} asks for a container"
        if here := self._places.get(digest(None)):
            try:
                here.submit(Job((), {})).result()  # The self-test comes before any job.
                return self._here
            except Unconfined as error:
                reason = error.reason
                self.close()
        try:
            self._places[digest(first)] = self._contained(first)
            return self._contained_or_refused
        except NoContainer as error:
            if not (here and self.trusted):
                raise Unconfined(reason, str(error)) from error
            _log.warning(f"Notebooks run unconfined. {error}, and fitmark will use a container.")
            return partial(self._here, confined=False)

    def _here(self, environment: Environment | None, confined: bool = True) -> Place:
        start = partial(OtherPythonRunner, environment) if environment else LocalRunner
        return start(self.folders, jobs=self.slots, turns=self._turns, confined=confined)

    def _contained(self, environment: Environment | None) -> Place:
        engine = find_engine()
        jobs = self._jobs or min(self.slots, engine.cores)
        return ContainerRunner(engine, environment, self.folders, jobs=jobs, turns=self._turns)

    def _contained_or_refused(self, environment: Environment | None) -> Place:
        try:
            return self._contained(environment)
        except NoContainer as error:
            raise FitmarkError(f"{error}. Then run the command again.") from error
