"""The supervisor's say on each process that a child starts and each signal that it sends.

RLIMIT_NPROC would not do: it does not bind root, and it counts a classmate's processes too. Only
numbers in registers are judged, which the caller cannot change while it waits.
"""

import ctypes
import errno
import fcntl
import os
import struct
import time
from contextlib import suppress
from functools import cache

from fitmark.runner.job import Limits
from fitmark.runner.meter import threads_of
from fitmark.runner.process import THREADS_PER_PROCESS, too_many_processes

# From linux/seccomp.h and linux/sched.h.
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_RESPONSE = struct.Struct("QqiI")
_CLONE_FILES, _CLONE_PARENT, _CLONE_THREAD, _CLONE_NAMESPACES = 0x400, 0x8000, 0x10000, 0x7E020000


def members_of(group: int) -> list[int]:
    members = []
    for name in os.listdir("/proc"):  # noqa: PTH208 (a Path for each would be most of the cost)
        if name.isdigit():
            try:
                if os.getpgid(int(name)) == group:
                    members.append(int(name))
            except OSError:
                continue
    return members


@cache
def _gated_names() -> dict[int, str]:
    from fitmark.runner.confinement import syscalls

    return {syscalls.number_of(name): name for name in syscalls.GATED}


class Gate:
    def __init__(self, fd: int, main: int, limits: Limits) -> None:
        self.fd = fd
        self.started_processes = 0
        self.signals_to_main: set[int] = set()
        self._main = main
        self._limits = limits
        # Upper bounds: what was last counted, plus what has been let through since.
        self._processes = 1
        self._threads = 0

    def answer(self) -> None:
        """Judge one waiting call. Raises Stopped if it would pass the limit."""
        # The caller may be interrupted or killed at any moment, and its call is then gone.
        with suppress(FileNotFoundError, InterruptedError):
            notification = bytearray(_NOTIFICATION.size)
            fcntl.ioctl(self.fd, _RECEIVE, notification)
            ticket, _, _, number, _, _, *arguments = _NOTIFICATION.unpack(notification)
            name = _gated_names()[number]
            values = [ctypes.c_int(argument).value for argument in arguments]
            if name.endswith("kill"):
                refusal = self._judge_signal(values[0], values[2 if name == "tgkill" else 1])
            else:
                refusal = self._judge_start(values[0] if name == "clone" else 0)
            response = _RESPONSE.pack(ticket, 0, -refusal, 0 if refusal else _CONTINUE)
            fcntl.ioctl(self.fd, _SEND, response)

    def _judge_signal(self, target: int, signal: int) -> int:
        try:
            group = os.getpgid(target) if target > 0 else -target or self._main
        except OSError:
            return errno.ESRCH
        if group != self._main:
            return errno.EPERM
        if 0 < signal < 65 and (target <= 0 or target == self._main):
            self.signals_to_main.add(signal)
        return 0

    def _judge_start(self, flags: int) -> int:
        thread = bool(flags & _CLONE_THREAD)
        # A thread with open files of its own could hide them from the disk limit.
        if flags & (_CLONE_PARENT | _CLONE_NAMESPACES) or (thread and not flags & _CLONE_FILES):
            return errno.EPERM
        if self._is_full(thread):
            time.sleep(0.02)  # Lets those that were let through appear.
            members = members_of(self._main)
            self._processes = len(members)
            self._threads = sum(len(threads_of(pid)[1:]) for pid in members)
            if self._is_full(thread):
                raise too_many_processes(self._limits)
        self._threads += thread
        self._processes += not thread
        self.started_processes += not thread
        return 0

    def _is_full(self, thread: bool) -> bool:
        if thread:
            return self._threads >= self._limits.processes * THREADS_PER_PROCESS
        return self._processes >= self._limits.processes
