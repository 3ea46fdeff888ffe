"""Measures what a child uses, from outside, so that nothing it does can lift a limit."""

import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from fitmark.runner.faults import MachineFault
from fitmark.runner.job import Failure, Limits
from fitmark.runner.process import Child, Stopped, too_many_processes
from fitmark.runner.scratch import Scratch

TICK_SECONDS = 0.1
# A process that lives for less than a tick may never be seen, so each has a fixed price.
_SECONDS_PER_PROCESS = 0.005
_GONE = (psutil.Error, OSError)


def out_of_memory(limits: Limits) -> Failure:
    message = f"This cell was stopped because it needed more than {limits.memory_mb} MB of memory."
    return Failure("memory", message)


def out_of_disk(limits: Limits) -> Failure:
    message = f"This cell was stopped because it wrote too many files or over {limits.disk_mb} MB."
    return Failure("disk", message)


class Meter:
    """Time is CPU time plus time asleep or blocked. Waiting for a core costs nothing."""

    def __init__(self, child: Child, scratch: Scratch, limits: Limits) -> None:
        self._child = child
        self._scratch = scratch
        self._limits = limits
        self._memory_at_start = _resident(child.processes())
        self._next_look_at_maps = time.monotonic() + 1
        self._cpu = 0.0
        self._read_cpu([child.main])
        self.restart(0)

    def restart(self, allowance: float) -> None:
        self.seconds = 0.0
        self._allowance = allowance
        self._watched_seconds = 0.0
        self._last_tick = time.monotonic()

    def until_tick(self) -> float:
        return max(0, self._last_tick + TICK_SECONDS - time.monotonic())

    def tick(self) -> None:
        """Raise Stopped if the child is past a limit."""
        now = time.monotonic()
        # A long gap means that this process was held up too, perhaps by a laptop's lid.
        elapsed = min(now - self._last_tick, 2 * TICK_SECONDS)
        self._watched_seconds += elapsed
        processes = self._child.processes()
        cpu = self._read_cpu(processes)
        self.seconds += cpu
        if not _wants_a_core(processes, cpu):
            self.seconds += elapsed
        self._check_space(processes)
        if self.seconds > self._allowance:
            limit = f"{round(self._allowance, 1):g}-second time limit"
            raise Stopped(Failure("time", f"This cell was stopped at its {limit}."))
        if self._watched_seconds > 60 + 30 * self._allowance:
            raise MachineFault("the machine is too busy to run the notebook")
        self._last_tick = now

    def settle(self) -> None:
        """Count the end of a cell, which may be all of it."""
        processes = self._child.processes()
        self.seconds += self._read_cpu(processes)
        self._check_space(processes)

    def _read_cpu(self, processes: list[psutil.Process]) -> float:
        total = self._child.started_processes * _SECONDS_PER_PROCESS
        for process in processes:
            with suppress(*_GONE):
                total += sum(process.cpu_times()[:4])  # Its own, and its finished children's.
        used, self._cpu = max(0, total - self._cpu), total
        return used

    def _check_space(self, processes: list[psutil.Process]) -> None:
        limits = self._limits
        if len(processes) > limits.processes:
            raise too_many_processes(limits)
        # On Linux the kernel holds a single process to the limit.
        if (len(processes) > 1 or sys.platform != "linux") and self._over_memory(processes):
            raise Stopped(out_of_memory(limits))
        deleted = _deleted_but_open(processes)
        if self._scratch.exceeds((limits.disk_mb << 20) - sum(deleted.values())):
            raise Stopped(out_of_disk(limits))
        # A deleted file that is only mapped has a size that cannot be found. Looking is slow.
        if time.monotonic() > self._next_look_at_maps:
            self._next_look_at_maps = time.monotonic() + 1
            if len(_deleted_but_mapped(processes, self._scratch.path) - set(deleted)) > 2:
                raise Stopped(out_of_disk(limits))

    def _over_memory(self, processes: list[psutil.Process]) -> bool:
        room = self._memory_at_start + (self._limits.memory_mb << 20)
        resident, shared_out = _resident(processes), 0
        if resident <= room or sys.platform != "linux":
            return resident > room
        # Forked processes share most of their pages. Counting those once is slower.
        for process in processes:
            with suppress(*_GONE):
                shared_out += process.memory_full_info().pss
        return shared_out > room


def _resident(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(*_GONE):
            total += process.memory_info().rss
    return total


def _wants_a_core(processes: list[psutil.Process], cpu: float) -> bool:
    if sys.platform != "linux":
        return cpu > 0
    # D is waiting for the disk, unless it is waiting for a process of its own to start.
    busy = b"RD" if len(processes) == 1 else b"R"
    for process in processes:
        for thread in threads_of(process.pid):
            with suppress(*_GONE):
                if Path(thread, "stat").read_bytes().rpartition(b") ")[2][0] in busy:
                    return True
    return False


def threads_of(pid: int) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(f"/proc/{pid}/task")]
    except OSError:
        return []


def _a_thread_of_each(processes: list[psutil.Process]) -> list[str]:
    # Threads share their files and memory, and the first thread may have ended.
    return [thread for process in processes for thread in threads_of(process.pid)[-1:]]


def _deleted_but_open(processes: list[psutil.Process]) -> dict[int, int]:
    """Sizes by inode."""
    sizes = {}
    for thread in _a_thread_of_each(processes):
        with suppress(OSError), os.scandir(f"{thread}/fd") as entries:
            for entry in entries:
                try:
                    status = entry.stat()
                except OSError:
                    continue
                if status.st_nlink == 0 and stat.S_ISREG(status.st_mode):
                    sizes[status.st_ino] = status.st_size
    return sizes


def _deleted_but_mapped(processes: list[psutil.Process], folder: Path) -> set[int]:
    inodes = set()
    for thread in _a_thread_of_each(processes):
        with suppress(OSError):
            for line in Path(thread, "maps").read_bytes().split(b"\n"):
                if line.endswith(b"(deleted)") and bytes(folder) in line:
                    inodes.add(int(line.split()[4]))
    return inodes
