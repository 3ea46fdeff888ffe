"""Measures commands from outside."""

import contextlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory_mb: float = 0
    own_cpu: float = 0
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
    """The whole machine's, so that no grandchild process escapes the count."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def measure(folder: Path, *commands: list[str], extra: dict[str, str] | None = None) -> Cost:
    """Runs `python ARGUMENTS` for each, all at once. Memory and own CPU are the first one's."""
    environment = {k: v for k, v in os.environ.items() if k not in ONE_THREAD} | (extra or {})
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), environment["PATH"]])
    environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        wall, cpu, memory, own_cpu = time.perf_counter(), machine_cpu(), 0, 0.0
        running = [
            psutil.Popen(
                [sys.executable, *each], cwd=folder, env=environment, stdout=output, stderr=errors
            )
            for each in commands
        ]
        for process in running:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                    memory = max(memory, running[0].memory_info().rss)
                    own_cpu = sum(running[0].cpu_times()[:2])
                time.sleep(0.04)
        wall, cpu = time.perf_counter() - wall, machine_cpu() - cpu
        output.seek(0)
        errors.seek(0)
        if any(process.returncode for process in running):
            raise RuntimeError(
                f"{commands} failed:\n{output.read()[-2000:]}{errors.read()[-2000:]}"
            )
        return Cost(wall, cpu, memory / 1e6, own_cpu, output.read())
