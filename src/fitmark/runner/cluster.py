"""Runs jobs on the workers of a Dask cluster, each of which keeps a `Machine` warm."""

import atexit
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from fitmark.errors import FitmarkError
from fitmark.own_code import code_digest
from fitmark.runner import frames
from fitmark.runner.environments import Environment
from fitmark.runner.faults import Unconfined
from fitmark.runner.job import Job, Run
from fitmark.runner.machine import Machine
from fitmark.runner.packages import SCIENTIFIC, own_versions
from fitmark.runner.place import Folders, Place

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60
_WATCH_SECONDS = 2


class ClusterRunner(Place):
    """A job carries its own files, so workers need no shared disk.

    Shared folders are the exception: each worker must have them at the same paths.
    """

    def __init__(
        self,
        address: str,
        folders: Folders | None = None,
        *,
        trusted: bool = False,
        environment: Environment | None = None,
    ) -> None:
        self._address = address
        folders = folders or Folders()
        # Plain data, which a worker can unpack even if it has no fitmark.
        paths = (tuple(map(str, each)) for each in (folders.hidden, folders.shared))
        self._options = msgspec.json.encode(environment), trusted, *paths
        self._client = _connect(address)
        self._running: dict[Future[Run], Any] = {}
        self._closed = threading.Event()
        self._lost: str | None = None
        try:
            self._meet_workers()
        except BaseException:
            self._client.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, job: Job) -> Future[Run]:
        if self._lost:
            raise FitmarkError(self._lost)
        arguments = code_version(), frames.encode_job(job), *self._options
        task = self._client.submit(_sent_whole("run_here"), *arguments, pure=False)
        future: Future[Run] = Future()
        self._running[future] = task
        task.add_done_callback(lambda task: self._finish(future, task))
        if self._lost:  # The watcher may have left just before this job was listed.
            raise FitmarkError(self._lost)
        return future

    def close(self) -> None:
        """A job that a worker has begun runs to its end there, and its result is dropped."""
        self._closed.set()
        for future in list(self._running):
            future.cancel()
        self._client.close(timeout=CONNECT_SECONDS)

    def _meet_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise FitmarkError(
                f"The scheduler at {self._address} has no workers. "
                f"Start some with `dask worker {self._address}`, then grade again."
            ) from None
        replies = self._client.run(_sent_whole("code_version"), code_version(), on_error="return")
        for worker, reply in replies.items():
            if isinstance(reply, BaseException):
                raise FitmarkError(
                    f"The worker {worker} could not be checked ({reply!r}). "
                    "Install fitmark there again and restart it, or stop it."
                )
            if reply != code_version():
                raise _wrong_version(worker, reply)
        self.slots = max(1, sum(self._client.nthreads().values()))

    def _finish(self, future: Future[Run], task: Any) -> None:
        with suppress(InvalidStateError):  # It was cancelled, or the cluster was given up.
            try:
                future.set_result(self._result_of(task))
            except FitmarkError as error:
                future.set_exception(error)
        self._running.pop(future, None)

    def _result_of(self, task: Any) -> Run:
        try:
            reply = task.result()
        except FitmarkError as error:
            raise FitmarkError(f"On a worker: {error}") from error
        except Exception as error:
            if self._client.status != "running":
                raise FitmarkError(self._scheduler_lost()) from error
            return Run(error=f"it failed on the cluster ({error}).")
        if isinstance(reply, str):
            raise _wrong_version("that joined later", reply)
        if isinstance(reply, tuple):
            raise Unconfined(f"on a worker, {reply[0]}", reply[1])
        return msgspec.json.decode(reply, type=Run)

    def _watch(self) -> None:
        """Follow the cluster's size. Dask itself would wait for a worker for ever."""
        last_seen = time.monotonic()
        while not self._lost and not self._closed.wait(_WATCH_SECONDS):
            try:
                threads = sum(self._client.nthreads().values())
            except Exception:
                self._lost = self._scheduler_lost()
                break
            if threads:
                self.slots, last_seen = threads, time.monotonic()
            elif time.monotonic() - last_seen > WAIT_FOR_WORKERS_SECONDS:
                self._lost = (
                    f"The scheduler at {self._address} has lost all its workers. "
                    "Start some, then grade again: finished marks are kept."
                )
        for future in list(self._running) if self._lost else ():
            with suppress(InvalidStateError):
                future.set_exception(FitmarkError(self._lost))

    def _scheduler_lost(self) -> str:
        return (
            f"Lost the scheduler at {self._address}. "
            "Start it, then grade again: finished marks are kept."
        )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise FitmarkError(
            "Grading on a cluster needs Dask. Install fitmark with its cluster extra: "
            'in its folder, run `pip install ".[cluster]"`.'
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise FitmarkError(
            f"Cannot reach a Dask scheduler at {address} ({error}). "
            "Give the address that `dask scheduler` printed, such as tcp://host:8786."
        ) from error


def _wrong_version(worker: str, theirs: str) -> FitmarkError:
    each = theirs.split(", "), code_version().split(", ")
    there, here = ([part for part in a if part not in b] for a, b in (each, each[::-1]))
    return FitmarkError(
        f"The worker {worker} has {', '.join(there) or theirs}, but this machine has "
        f"{', '.join(here)}. Install the same fitmark and libraries on every worker, "
        "and restart them."
    )


@cache
def code_version() -> str:
    """What marks depend on: fitmark's code, which can change within a release, and libraries."""
    own = own_versions()
    libraries = [f"{name} {own[name]}" for name in ("python", *SCIENTIFIC) if name in own]
    return ", ".join([f"fitmark {metadata.version('fitmark')} ({code_digest()[:8]})", *libraries])


def _sent_whole(name: str) -> Callable[..., Any]:
    """Calls a function of this module on a worker, or returns the version found there instead.

    Dask sends a nested function by value. So the scheduler needs no fitmark, and a worker that
    lacks it can say so.
    """

    def fitmark(expected: str, *arguments: Any) -> Any:
        try:
            from fitmark.runner import cluster
        except ImportError as error:
            return f"no working fitmark ({error})"
        if cluster.code_version() != expected:
            return cluster.code_version()
        return getattr(cluster, name)(*arguments)

    return fitmark


# What follows runs on the workers.

_machines: dict[tuple[bool, Folders], Machine] = {}
_machines_lock = threading.Lock()


def _machine_here(trusted: bool, folders: Folders) -> Machine:
    from distributed import get_worker

    with _machines_lock:
        if (trusted, folders) not in _machines:
            machine = Machine(folders, jobs=get_worker().state.nthreads, trusted=trusted)
            atexit.register(machine.close)
            _machines[trusted, folders] = machine
        return _machines[trusted, folders]


def run_here(
    job: bytes, environment: bytes, trusted: bool, hidden: Sequence[str], shared: Sequence[str]
) -> bytes | tuple[str, str]:
    """The run, or else why it could not be confined and the cure."""
    machine = _machine_here(trusted, Folders(tuple(map(Path, hidden)), tuple(map(Path, shared))))
    try:
        place = machine.place(msgspec.json.decode(environment, type=Environment | None))
        return msgspec.json.encode(place.submit(msgspec.msgpack.decode(job, type=Job)).result())
    except Unconfined as error:
        return error.reason, error.cure
