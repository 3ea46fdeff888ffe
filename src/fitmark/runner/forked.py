"""A supervisor's hold on a confined child of the template. Linux only."""

import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
import psutil

from fitmark.runner import libraries
from fitmark.runner.confinement.gate import Gate, members_of
from fitmark.runner.faults import MachineFault, Unconfined
from fitmark.runner.job import Job
from fitmark.runner.process import Child, Pipe, ending

_WARM_UP_SECONDS = 900
_PIPES: tuple[Pipe, ...] = ("stdout", "stderr", "events")


class ForkRequest(msgspec.Struct):
    folder: str
    libraries: list[str]


class ChildReport(msgspec.Struct):
    """From the template, or from a child that has not yet run anything of a student's."""

    pid: int | None = None
    exit_code: int | None = None
    unconfined: str | None = None


class ForkedChild(Child):
    def __init__(
        self, template: socket.socket, check_open: Callable[[], None], folder: Path, job: Job
    ) -> None:
        self._unsent = b""
        self._poll = select.poll()
        with ExitStack() as held:
            self._request_fork(template, ForkRequest(str(folder), libraries.wanted_by(job)), held)
            pid, gate = self._wait_for_fork(check_open)
            held.callback(os.close, gate)
            self.main = psutil.Process(pid)
            self._gate = Gate(gate, pid, job.limits)
            for fd in gate, *self._pipes:
                self._poll.register(fd, select.POLLIN)
            # If the machine runs out of memory, this is what should go, not the grader.
            with suppress(OSError):
                Path(f"/proc/{pid}/oom_score_adj").write_bytes(b"1000")
            self._held = held.pop_all()

    def _request_fork(self, template: socket.socket, request: ForkRequest, held: ExitStack) -> None:
        with ExitStack() as sent:
            self._leash, their_leash = socket.socketpair(type=socket.SOCK_SEQPACKET)
            held.enter_context(self._leash)
            sent.enter_context(their_leash)
            their_requests, self._requests = os.pipe()
            held.callback(os.close, self._requests)
            sent.callback(os.close, their_requests)
            os.set_blocking(self._requests, False)
            theirs = [their_leash.fileno(), their_requests]
            self._pipes: dict[int, Pipe] = {}
            for name in _PIPES:
                ours, their_end = os.pipe()
                held.callback(os.close, ours)
                sent.callback(os.close, their_end)
                self._pipes[ours] = name
                theirs.append(their_end)
            socket.send_fds(template, [msgspec.json.encode(request)], theirs)
        self._poll.register(self._leash, select.POLLIN)

    def _wait_for_fork(self, check_open: Callable[[], None]) -> tuple[int, int]:
        for _ in range(_WARM_UP_SECONDS * 10):
            check_open()
            if self._poll.poll(100):
                report, fds = self._read_report()
                if report.pid is None or not fds:
                    break
                return report.pid, fds[0]
        raise MachineFault("no process could be started for it")

    def _read_report(self) -> tuple[ChildReport, list[int]]:
        message, fds, _, _ = socket.recv_fds(self._leash, 1 << 16, 1)
        if not message:
            raise MachineFault("the template process could not keep a process for it")
        report = msgspec.json.decode(message, type=ChildReport)
        if report.unconfined:
            raise Unconfined(report.unconfined)
        return report, fds

    def send(self, data: bytes) -> None:
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""

    def receive(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        if self._unsent:
            self.send(b"")
            seconds = min(seconds, 0.001)
        ready = dict(self._poll.poll(seconds * 1000))
        arrived = []
        for fd, name in self._pipes.items():
            if fd in ready:
                if data := os.read(fd, 1 << 16):
                    arrived.append((name, data))
                else:
                    self._poll.unregister(fd)
        if ready.get(self._gate.fd, 0) & select.POLLIN:
            self._gate.answer()
            self.started_processes = self._gate.started_processes
        elif self._gate.fd in ready:
            self._poll.unregister(self._gate.fd)
        if self._leash.fileno() in ready and not arrived:
            code = self._read_report()[0].exit_code
            assert code is not None
            raise ending(code, signalled_itself=-code in self._gate.signals_to_main)
        return arrived

    def processes(self) -> list[psutil.Process]:
        processes = [self.main]
        if self.started_processes:
            for pid in members_of(self.main.pid):
                if pid != self.main.pid:
                    with suppress(psutil.Error):
                        processes.append(psutil.Process(pid))
        return processes

    def kill(self) -> None:
        # Nothing can leave the group, and a signal to a group cannot be outrun by forking.
        with suppress(ProcessLookupError):
            os.killpg(self.main.pid, signal.SIGKILL)
        self._held.close()
