"""A supervisor's hold on a newly started, unconfined Python. Works on any system."""

import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from fitmark.runner.job import Job
from fitmark.runner.launch import start_module
from fitmark.runner.process import Child, Pipe, ending

# How long a reading thread may take to hand over what is already in its pipe.
_HANDOVER_SECONDS = 0.005


class FreshChild(Child):
    """Windows can neither poll a pipe nor pass on a fourth, so threads read the usual three.

    The child sends events on stdout, and what its subprocesses print on stderr.
    """

    def __init__(self, folder: Path, job: Job) -> None:
        pipe = subprocess.PIPE
        self._process = start_module(
            "child.start",
            str(folder),
            str(os.getpid()),
            # The supervisor's folder outlasts the job, and so does matplotlib's font cache.
            home=folder.parent,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
        )
        self.main = psutil.Process(self._process.pid)
        self._killed = False
        self._arrived: queue.Queue[tuple[Pipe, bytes]] = queue.Queue(16)
        self._unsent: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        for work, *arguments in (
            (self._write, self._process.stdin),
            (self._read, self._process.stdout, "events"),
            (self._read, self._process.stderr, "stdout"),
        ):
            threading.Thread(target=work, args=arguments, daemon=True).start()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while data := self._unsent.get():
                pipe.write(data)
                pipe.flush()

    def _read(self, pipe: IO[bytes], name: Pipe) -> None:
        with suppress(OSError), pipe:
            while not self._killed and (data := os.read(pipe.fileno(), 1 << 16)):
                self._arrived.put((name, data))

    def send(self, data: bytes) -> None:
        self._unsent.put(data)

    def receive(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        code = self._process.poll()
        try:
            return [self._arrived.get(timeout=max(seconds, _HANDOVER_SECONDS))]
        except queue.Empty:
            if code is None:
                return []
        raise ending(code, signalled_itself=False)

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.main, *self.main.children(recursive=True)]
        return [self.main]

    def kill(self) -> None:
        self._killed = True
        processes = self.processes()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.main.pid, signal.SIGKILL)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        self._unsent.put(b"")
        while not self._arrived.empty():  # Frees a reading thread that waits for room.
            self._arrived.get()
