"""A small process, one per core, that takes jobs from the grader and watches their children.

It is apart from the grader so that a busy grader delays no cell, and so that something is left
to clear up after `kill -9`. It is apart from the template so that no child inherits a job.
"""

import os
import queue
import socket
import sys
import threading
from functools import partial
from pathlib import Path

import msgspec
import psutil

from fitmark.runner import frames, scratch
from fitmark.runner.faults import Closed, MachineFault, Unconfined
from fitmark.runner.job import Job, Run
from fitmark.runner.launch import close_to_own_user
from fitmark.runner.session import Workplace
from fitmark.runner.steps import run_job


class _Inbox:
    """Jobs from the grader, read by a thread so that its end is noticed in the middle of a job."""

    def __init__(self) -> None:
        self._grader = os.getppid()
        self._jobs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._closed = False
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        while job := frames.read(sys.stdin.buffer):
            self._jobs.put(job)
        self._closed = True
        self._jobs.put(None)

    def check_open(self) -> None:
        # A process forked from the grader can keep the pipe open after the grader has died.
        if self._closed or os.getppid() != self._grader:
            raise Closed

    def next_job(self) -> Job:
        while True:
            self.check_open()
            try:
                if job := self._jobs.get(timeout=0.5):
                    return msgspec.msgpack.decode(job, type=Job)
            except queue.Empty:
                continue


def _workplace(folder: Path, template_fd: int | None, inbox: _Inbox) -> Workplace:
    if template_fd is None:
        from fitmark.runner.fresh import FreshChild

        close_to_own_user()
        return Workplace(folder, FreshChild, inbox.check_open)
    from fitmark.runner.forked import ForkedChild

    template = socket.socket(fileno=template_fd)
    return Workplace(folder, partial(ForkedChild, template, inbox.check_open), inbox.check_open)


def _serve(place: Workplace, inbox: _Inbox, *, confined: bool) -> None:
    from fitmark.runner.confinement.selftest import prove_confinement

    proved = not confined
    while True:
        job = inbox.next_job()
        try:
            if not proved:
                prove_confinement(place)
                proved = True
            reply = frames.Reply(run_job(job, place))
        except Unconfined as error:
            # Confinement that worked a moment ago has met a passing fault.
            reply = frames.Reply(Run(error=error.reason), unconfined=not proved)
        except (MachineFault, OSError, psutil.Error) as error:
            reply = frames.Reply(Run(error=str(error)))
        frames.write(sys.stdout.buffer, msgspec.json.encode(reply))


def main() -> None:
    folder = Path(sys.argv[1])
    template_fd = int(sys.argv[2]) if sys.argv[2:] else None
    inbox = _Inbox()
    try:
        _serve(_workplace(folder, template_fd, inbox), inbox, confined=template_fd is not None)
    except (Closed, BrokenPipeError):
        scratch.remove(folder.parent)
    except Exception as error:
        print(repr(error), file=sys.stderr, flush=True)
    os._exit(0)  # An ordinary exit would wait for the thread that holds stdin.
