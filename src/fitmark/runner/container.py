"""Runs jobs in containers with no network and no mounts, over their standard streams.

Where code can be confined inside, one warm container serves the class. Otherwise the container is
all that confines it, and each job has its own.
"""

import itertools
import subprocess
import tempfile
import threading
import uuid
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from fitmark.runner import frames
from fitmark.runner.engine import Engine, last_line
from fitmark.runner.environments import Environment
from fitmark.runner.faults import Closed, NoContainer
from fitmark.runner.image import image_for, place_inside
from fitmark.runner.job import Job, Run
from fitmark.runner.launch import start_apart
from fitmark.runner.place import Folders, ThreadedPlace

_OPTIONS = """
    --rm --interactive --pull never --network none --user 65534:65534 --cap-drop ALL
    --security-opt no-new-privileges --log-driver none --entrypoint python3
"""


class _Container:
    """Ends when its input does, so it cannot outlive the grader."""

    def __init__(self, engine: Engine, image: str, arguments: list[str]) -> None:
        self._engine, self._name = engine, f"fitmark-{uuid.uuid4().hex}"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by the reading thread)
        command = [engine.program, "run", "--name", self._name, *_OPTIONS.split(), image]
        command += ["-P", "-m", "fitmark.runner.contained", *arguments]
        pipe = subprocess.PIPE
        self._process = start_apart(command, stdin=pipe, stdout=pipe, stderr=self._log)
        self._serials = itertools.count()
        self._replies: dict[int, Future[frames.Reply]] = {}
        self._writing = threading.Lock()
        self.ended: frames.Reply | None = None
        threading.Thread(target=self._read, daemon=True).start()

    def run(self, job: Job, seconds: float | None = None) -> frames.Reply:
        assert self._process.stdin
        serial, reply = next(self._serials), Future[frames.Reply]()
        self._replies[serial] = reply
        with self._writing, suppress(OSError, ValueError):  # The reading thread says why.
            frames.write(self._process.stdin, serial.to_bytes(8) + frames.encode_job(job))
        try:
            return self.ended or reply.result(seconds)
        except TimeoutError:
            return frames.Reply(Run(error="its container stopped answering"))
        finally:
            del self._replies[serial]

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout, suppress(msgspec.DecodeError, KeyError, MemoryError):
            while message := frames.read(self._process.stdout):
                reply = msgspec.json.decode(message[8:], type=frames.Reply)
                self._replies[int.from_bytes(message[:8])].set_result(reply)
        self.close()
        with self._log:
            self._log.seek(0)
            said = last_line(self._log.read().decode(errors="replace"))
        why = said or f"exit code {self._process.returncode}; it may need more memory"
        self.ended = frames.Reply(Run(error=f"its container ended ({why})"))
        for waiting in list(self._replies.values()):
            if not waiting.done():
                waiting.set_result(self.ended)

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._engine.call("rm", "--force", self._name)
            self._process.kill()
            self._process.wait()


class ContainerRunner(ThreadedPlace):
    """Builds its image if need be. Raises NoContainer unless a trial job then runs."""

    def __init__(
        self,
        engine: Engine,
        environment: Environment | None,
        folders: Folders,
        *,
        jobs: int,
        turns: AbstractContextManager | None = None,
    ) -> None:
        super().__init__(jobs, turns)
        self._engine, self._image = engine, image_for(engine, environment, folders.shared)
        self._shared = [str(place_inside(folder)) for folder in folders.shared]
        self._containers: dict[int | None, _Container] = {}
        """By slot. The warm one is under None."""
        try:
            trial = self._container(None).run(Job((), {}))
            self.is_warm = not trial.unconfined
            if trial.run.error and self.is_warm:
                name = Path(engine.program).stem
                raise NoContainer(f"Get `{name} run` working (in a trial, {trial.run.error})")
        except BaseException:
            self.close()
            raise
        if not self.is_warm:
            self._containers.pop(None).close()

    def _container(self, slot: int | None) -> _Container:
        with self._lock:
            if self._closed:
                raise Closed
            if slot not in self._containers or self._containers[slot].ended:
                arguments = [str(self.slots), *self._shared] if slot is None else []
                self._containers[slot] = _Container(self._engine, self._image, arguments)
            return self._containers[slot]

    def _attempt(self, slot: int, job: Job) -> Run:
        links = {name: str(place_inside(Path(target))) for name, target in job.links.items()}
        job = msgspec.structs.replace(job, links=links)
        if self.is_warm:
            run = self._container(None).run(job).run
        else:
            # Unconfined code can halt its supervisor, and with it the count of its time.
            seconds = 300 + 10 * (job.limits.notebook_seconds + job.limits.cell_seconds)
            run = (own := self._container(slot)).run(job, seconds).run
            own.close()
            del self._containers[slot]
        if run.error and self._closed:
            raise Closed
        return run

    def _stop(self) -> None:
        for container in list(self._containers.values()):
            container.close()
