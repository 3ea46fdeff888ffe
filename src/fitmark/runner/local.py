"""Runs jobs on this machine's cores."""

import os
import queue
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from fitmark.errors import FitmarkError
from fitmark.runner import frames, scratch
from fitmark.runner.faults import Closed, Unconfined
from fitmark.runner.job import Job, Run
from fitmark.runner.launch import start_module


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def why_never_confined() -> str | None:
    return None if sys.platform == "linux" else "only Linux offers the means"


class _Helper:
    """A template or a supervisor, with a folder of its own."""

    def __init__(self, root: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=root, prefix=""))
        self._log = self.folder / "log"

    def _start(self, module: str, arguments: list[str], fds: list[int], stdio: int) -> None:
        with self._log.open("wb") as log:
            self.process = start_module(
                module,
                str(self.folder),
                *map(str, fds),
                *arguments,
                home=self.folder,
                pass_fds=fds,
                stdin=stdio,
                stdout=stdio,
                stderr=log,
            )

    def last_words(self) -> str:
        with suppress(OSError):
            if said := self._log.read_text(encoding="utf-8", errors="replace").strip():
                return f" ({said.splitlines()[-1]})"
        return ""

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class _TemplateProcess(_Helper):
    def __init__(self, root: Path, hidden: Sequence[Path]) -> None:
        super().__init__(root)
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._start("template", list(map(str, hidden)), [theirs.fileno()], subprocess.DEVNULL)

    def has_died(self) -> bool:
        # Its end may be noticed a moment before it can be waited for.
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.3)
        return self.process.returncode is not None

    def kill(self) -> None:
        super().kill()
        self.requests.close()


class _Supervisor(_Helper):
    def __init__(self, root: Path, template: _TemplateProcess | None) -> None:
        super().__init__(root)
        self.template = template
        fds = [template.requests.fileno()] if template else []
        self._start("supervisor", [], fds, subprocess.PIPE)

    def run(self, job: bytes) -> frames.Reply:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):  # ValueError: the pipe was closed by `dismiss`.
            frames.write(self.process.stdin, job)
            if reply := frames.read(self.process.stdout):
                return msgspec.json.decode(reply, type=frames.Reply)
        return frames.Reply(Run(error=f"its supervisor process died{self.last_words()}"))

    def dismiss(self) -> None:
        """Have it end its child, clear up and exit."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()

    def kill(self) -> None:
        super().kill()
        self.dismiss()
        assert self.process.stdout
        self.process.stdout.close()
        scratch.remove(self.folder)


class LocalRunner:
    """Starts warming up at once, in the background.

    `hidden` folders are never readable, apart from a Python installation inside one. `trusted`
    permits running unconfined where confinement is impossible; it never turns confinement off.
    """

    def __init__(
        self, *, jobs: int | None = None, hidden: Sequence[Path] = (), trusted: bool = False
    ) -> None:
        self.slots = jobs or usable_cores()
        self.unconfined_because = why_never_confined()
        """Certain only once a job has finished."""
        self._hidden = [Path(path).resolve() for path in hidden]
        self._trusted = trusted
        self._lock = threading.Lock()
        self._closed = False
        self._has_confined = False
        self._waiting: queue.SimpleQueue[tuple[bytes, Future[Run]] | None] = queue.SimpleQueue()
        self._supervisors: dict[int, _Supervisor] = {}
        self._threads: list[threading.Thread] = []
        self._template: _TemplateProcess | None = None
        try:
            self._root = scratch.ScratchRoot()
            if not self.unconfined_because:
                self._template = _TemplateProcess(self._root.path, self._hidden)
        except OSError as error:
            raise FitmarkError(
                f"Cannot start running notebooks: {error}. "
                "Free some space, or set TMPDIR to a folder with room."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, job: Job) -> Future[Run]:
        return self.submit_encoded(frames.encode_job(job))

    def submit_encoded(self, job: bytes) -> Future[Run]:
        future: Future[Run] = Future()
        with self._lock:
            if self._closed:
                raise RuntimeError("This runner is closed.")
            self._require_permission()
            self._waiting.put((job, future))
            if (slot := len(self._threads)) < self.slots:
                self._threads.append(threading.Thread(target=self._work, args=[slot], daemon=True))
                self._threads[slot].start()
        return future

    def close(self) -> None:
        """Cancel the jobs that wait. Those that are running end with `Run.error`."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        supervisors = list(self._supervisors.values())
        for supervisor in supervisors:
            supervisor.dismiss()
        for supervisor in supervisors:
            try:
                supervisor.process.wait(3)
            except subprocess.TimeoutExpired:
                supervisor.process.kill()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(3)
        for helper in (*supervisors, self._template):
            if helper:
                helper.kill()
        self._root.close()

    def _require_permission(self) -> None:
        if self.unconfined_because and not self._trusted:
            raise Unconfined(self.unconfined_because)

    def _work(self, slot: int) -> None:
        while waiting := self._waiting.get():
            job, future = waiting
            if self._closed:
                future.cancel()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                run = self._attempt(slot, job)
                if run.error:
                    run = self._attempt(slot, job)
            except Closed:
                run = Run(error="grading was stopped")
            except Exception as error:
                future.set_exception(error)
                continue
            if run.error:
                run = Run(error=f"{run.error}.")
            future.set_result(run)

    def _attempt(self, slot: int, job: bytes) -> Run:
        try:
            supervisor = self._supervisor(slot)
        except OSError as error:
            return Run(error=str(error))
        reply = supervisor.run(job)
        if reply.run.error is None:
            self._has_confined |= supervisor.template is not None
            return reply.run
        unconfined = reply.unconfined and not self._has_confined
        with self._lock:
            if self._closed:
                raise Closed
            self._supervisors.pop(slot).kill()
            if unconfined:
                self.unconfined_because = reply.run.error
        if unconfined:
            return self._attempt(slot, job)
        if supervisor.template and supervisor.template.has_died():
            return Run(error=f"the template process died{supervisor.template.last_words()}")
        return reply.run

    def _supervisor(self, slot: int) -> _Supervisor:
        """The slot's supervisor, after replacing whatever has died."""
        with self._lock:
            if self._closed:
                raise Closed
            self._require_permission()
            dead = self._template and self._template.process.poll() is not None
            if self._template and (dead or self.unconfined_because):
                self._template.kill()
                self._template = None
            if not (self._template or self.unconfined_because):
                self._template = _TemplateProcess(self._root.path, self._hidden)
            current = self._supervisors.get(slot)
            if current and (current.template is not self._template or current.process.poll()):
                self._supervisors.pop(slot).kill()
            if slot not in self._supervisors:
                self._supervisors[slot] = _Supervisor(self._root.path, self._template)
            return self._supervisors[slot]
