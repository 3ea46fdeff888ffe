"""Measures commands from outside."""

import contextlib
import os
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
NOTEBOOKS = "A fresh confined process: copying pages, showing outputs, capturing answers"
TEMPLATE = "The template: loading libraries once, and forking"
SUPERVISORS = "Supervisors: scratch folders and limits"
WORKERS = "Workers: reading, keys, marking and pages"
WRITER = "The one writer"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory_mb: float = 0
    """The peak of the command and its workers together, with shared pages counted once."""
    stages: dict[str, float] = field(default_factory=dict)
    """CPU seconds, by the kind of process that spent them."""
    output: str = ""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu)

    def scaled(self, factor: float, start_up: "Cost") -> "Cost":
        """For a larger class, which pays for start-up only once."""
        return Cost(
            start_up.wall + (self.wall - start_up.wall) * factor,
            start_up.cpu + (self.cpu - start_up.cpu) * factor,
        )


def machine_cpu() -> float:
    """The whole machine's, so that no grandchild escapes the count, less that of the watching."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system - time.process_time()


class _Watch:
    """Follows a command and its children, each of which counts as it was last seen."""

    def __init__(self, command: psutil.Process) -> None:
        self._command = command
        self._kinds = {command: WRITER}
        self._cpu: dict[tuple[str, int], float] = {}
        self._looks = self.memory = 0

    def look(self) -> None:
        """Seldom at the children, since looking takes the cores that are being timed."""
        self._looks += 1
        if self._looks % 30 == 0:
            with contextlib.suppress(psutil.Error):
                self._survey()
        for process, kind in list(self._kinds.items())[: 1 if self._looks % 4 else None]:
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                self._cpu[kind, process.pid] = times.user + times.system
                if kind == TEMPLATE:
                    self._cpu[NOTEBOOKS, process.pid] = times.children_user + times.children_system

    def _survey(self) -> None:
        for child in self._command.children():
            line = " ".join(child.cmdline())
            if "runner.template" in line:
                self._kinds[child] = TEMPLATE
            elif "runner.supervisor" in line:
                self._kinds[child] = SUPERVISORS
            elif child.cmdline() == self._command.cmdline() or "multiprocessing" in line:
                self._kinds[child] = WORKERS
        ours = (each for each, kind in self._kinds.items() if kind in (WRITER, WORKERS))
        sizes = (each.memory_full_info() for each in ours if each.is_running())
        self.memory = max(self.memory, sum(getattr(size, "pss", size.rss) for size in sizes))

    def stages(self) -> dict[str, float]:
        kinds = NOTEBOOKS, TEMPLATE, SUPERVISORS, WORKERS, WRITER
        return {kind: sum(v for (of, _), v in self._cpu.items() if of == kind) for kind in kinds}


def measure(folder: Path, *commands: list[str], extra: dict[str, str] | None = None) -> Cost:
    """Runs `python ARGUMENTS` for each, all at once. Memory and stages are the first one's."""
    environment = {k: v for k, v in os.environ.items() if k not in ONE_THREAD} | (extra or {})
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), environment["PATH"]])
    environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        wall, cpu = time.perf_counter(), machine_cpu()
        running = [
            psutil.Popen(
                [sys.executable, *each], cwd=folder, env=environment, stdout=output, stderr=errors
            )
            for each in commands
        ]
        watch = _Watch(running[0])
        for process in running:
            while process.poll() is None:
                time.sleep(0.04)
                watch.look()
        wall, cpu = time.perf_counter() - wall, machine_cpu() - cpu
        output.seek(0)
        errors.seek(0)
        if any(process.returncode for process in running):
            raise RuntimeError(
                f"{commands} failed:\n{output.read()[-2000:]}{errors.read()[-2000:]}"
            )
        return Cost(wall, cpu, watch.memory / 1e6, watch.stages(), output.read())
