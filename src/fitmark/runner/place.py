"""The one interface to wherever student code runs."""

import queue
import threading
from abc import ABC, abstractmethod
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fitmark.runner.faults import Closed
from fitmark.runner.job import Job, Run


@dataclass(frozen=True)
class Folders:
    """Both are absolute, with links followed."""

    hidden: tuple[Path, ...] = ()
    """Never readable, apart from a Python installation or a shared folder inside one."""
    shared: tuple[Path, ...] = ()
    """Readable, and never writable."""


class Place(ABC):
    """Runs jobs on one set of libraries. Every place gives the same `Run` for the same job."""

    slots: int
    """How many jobs it can run at once."""

    @abstractmethod
    def submit(self, job: Job) -> Future[Run]:
        """The future raises Unconfined, having run nothing, if the job could not be confined."""

    @abstractmethod
    def close(self) -> None:
        """Cancel the jobs that wait, and leave nothing running."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ThreadedPlace(Place):
    """Has a thread for each slot, which gives a job a second try if the machine failed it.

    Places that share `turns`, a semaphore, share the machine's cores.
    """

    def __init__(self, slots: int, turns: AbstractContextManager | None) -> None:
        self.slots = slots
        self._turns = turns or nullcontext()
        self._lock = threading.Lock()
        self._closed = False
        self._waiting: queue.SimpleQueue[tuple[Job, Future[Run]] | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []

    @abstractmethod
    def _attempt(self, slot: int, job: Job) -> Run:
        """Raises Closed once the place has been closed."""

    @abstractmethod
    def _stop(self) -> None:
        """Make every attempt under way return."""

    def _clear_up(self) -> None:
        """Called when the threads have ended."""

    def submit(self, job: Job) -> Future[Run]:
        future: Future[Run] = Future()
        with self._lock:
            if self._closed:
                raise RuntimeError("This runner is closed.")
            self._waiting.put((job, future))
            if (slot := len(self._threads)) < self.slots:
                self._threads.append(threading.Thread(target=self._work, args=[slot], daemon=True))
                self._threads[slot].start()
        return future

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        self._stop()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(3)
        self._clear_up()

    def _work(self, slot: int) -> None:
        while waiting := self._waiting.get():
            job, future = waiting
            if self._closed:
                future.cancel()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                with self._turns:
                    run = self._attempt(slot, job)
                    if run.error:
                        run = self._attempt(slot, job)
            except Closed:
                run = Run(error="grading was stopped")
            except Exception as error:
                future.set_exception(error)
                continue
            future.set_result(Run(error=f"{run.error.rstrip('.')}.") if run.error else run)
