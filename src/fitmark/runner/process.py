"""A supervisor's hold on a child, whichever way that child was started."""

import signal
from abc import ABC, abstractmethod
from typing import Literal

import psutil

from fitmark.runner.faults import MachineFault
from fitmark.runner.job import Failure, Limits

Pipe = Literal["stdout", "stderr", "events"]
THREADS_PER_PROCESS = 4


class Stopped(Exception):
    """The child cannot go on, because of what the student's code did."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Child(ABC):
    main: psutil.Process
    started_processes = 0
    """How many processes it has been seen to start."""

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Never blocks, even if the child does not read."""

    @abstractmethod
    def receive(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        """What arrives within that time. Raises Stopped or MachineFault once the child is gone."""

    @abstractmethod
    def processes(self) -> list[psutil.Process]:
        """The child and all that it has started."""

    @abstractmethod
    def kill(self) -> None:
        """End all of `processes`, and release what was held for them."""


def too_many_processes(limits: Limits) -> Stopped:
    message = f"This cell was stopped because it started more than {limits.processes} processes"
    threads = limits.processes * THREADS_PER_PROCESS
    return Stopped(Failure("crash", f"{message} or {threads} threads."))


def ending(code: int, *, signalled_itself: bool) -> Stopped | MachineFault:
    """Who is to blame for an exit code, which is negative for a signal."""
    if code >= 0:
        return Stopped(Failure("crash", f"This cell ended Python, with exit code {code}."))
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    if name in ("SIGKILL", "SIGTERM", "SIGHUP") and not signalled_itself:
        return MachineFault(
            f"the notebook's process was ended from outside ({name}); "
            "if the machine ran out of memory, use fewer --jobs"
        )
    return Stopped(Failure("crash", f"This cell crashed Python ({name})."))
