"""Runs jobs on this machine's cores: forked and confined or, failing that, in fresh processes."""

import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from fitmark.errors import FitmarkError
from fitmark.runner import frames, scratch
from fitmark.runner.cores import usable_cores
from fitmark.runner.faults import Closed, Unconfined
from fitmark.runner.job import Job, Run
from fitmark.runner.launch import start_module
from fitmark.runner.place import Folders, ThreadedPlace


def why_never_confined() -> str | None:
    return None if sys.platform == "linux" else "outside Linux that takes a container"


class _Helper:
    """A template or a supervisor, with a folder of its own."""

    def __init__(self, root: Path, python: Path | None) -> None:
        self._python = python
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
                python=self._python,
                pass_fds=fds,
                stdin=stdio,
                stdout=stdio,
                stderr=log,
            )

    def last_words(self) -> str:
        if (code := self.process.poll() or 0) < 0:
            advice = "; if memory ran out, use fewer --jobs" * (-code == signal.SIGKILL)
            return f" ({signal.strsignal(-code)}{advice})"
        with suppress(OSError):
            if said := self._log.read_text(encoding="utf-8", errors="replace").strip():
                return f" ({said.splitlines()[-1]})"
        return ""

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class _TemplateProcess(_Helper):
    def __init__(self, root: Path, python: Path | None, folders: Folders) -> None:
        super().__init__(root, python)
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            arguments = [*map(str, folders.hidden), "--", *map(str, folders.shared)]
            self._start("template", arguments, [theirs.fileno()], subprocess.DEVNULL)

    def has_died(self) -> bool:
        # Its end may be noticed a moment before it can be waited for.
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.3)
        return self.process.returncode is not None

    def kill(self) -> None:
        super().kill()
        self.requests.close()


class _Supervisor(_Helper):
    def __init__(self, root: Path, python: Path | None, template: _TemplateProcess | None) -> None:
        super().__init__(root, python)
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


class LocalRunner(ThreadedPlace):
    """Starts warming up at once, in the background. `python` is another than this one."""

    def __init__(
        self,
        folders: Folders | None = None,
        *,
        jobs: int | None = None,
        turns: AbstractContextManager | None = None,
        confined: bool = True,
        python: Path | None = None,
    ) -> None:
        super().__init__(jobs or usable_cores(), turns)
        self._folders, self._confined, self._python = folders or Folders(), confined, python
        self._refusal = why_never_confined() if confined else None
        self._has_confined = False
        self._supervisors: dict[int, _Supervisor] = {}
        self._template: _TemplateProcess | None = None
        try:
            self._root = scratch.ScratchRoot()
            if confined and not self._refusal:
                self._template = _TemplateProcess(self._root.path, python, self._folders)
        except OSError as error:
            raise FitmarkError(
                f"Cannot start running notebooks: {error}. "
                "Free some space, or set TMPDIR to a folder with room."
            ) from error

    def _stop(self) -> None:
        supervisors = list(self._supervisors.values())
        for supervisor in supervisors:
            supervisor.dismiss()
        for supervisor in supervisors:
            try:
                supervisor.process.wait(3)
            except subprocess.TimeoutExpired:
                supervisor.process.kill()

    def _clear_up(self) -> None:
        for helper in (*self._supervisors.values(), self._template):
            if helper:
                helper.kill()
        self._root.close()

    def _attempt(self, slot: int, job: Job) -> Run:
        try:
            supervisor = self._supervisor(slot)
        except OSError as error:
            return Run(error=str(error))
        reply = supervisor.run(frames.encode_job(job))
        if reply.run.error is None:
            self._has_confined = True
            return reply.run
        with self._lock:
            if self._closed:
                raise Closed
            self._supervisors.pop(slot).kill()
        if reply.unconfined and not self._has_confined:
            self._refusal = reply.run.error
            raise Unconfined(reply.run.error)
        if supervisor.template and supervisor.template.has_died():
            why = supervisor.template.last_words()
            return Run(error=f"the process that loads Python's libraries died{why}")
        return reply.run

    def _supervisor(self, slot: int) -> _Supervisor:
        """The slot's supervisor, after replacing whatever has died."""
        with self._lock:
            if self._closed:
                raise Closed
            if self._refusal:
                raise Unconfined(self._refusal)
            if self._template and self._template.process.poll() is not None:
                self._template.kill()
                self._template = None
            if self._confined and not self._template:
                self._template = _TemplateProcess(self._root.path, self._python, self._folders)
            current = self._supervisors.get(slot)
            if current and (current.template is not self._template or current.process.poll()):
                self._supervisors.pop(slot).kill()
            if slot not in self._supervisors:
                self._supervisors[slot] = _Supervisor(self._root.path, self._python, self._template)
            return self._supervisors[slot]
