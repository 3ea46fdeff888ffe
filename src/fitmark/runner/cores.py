"""How many notebooks this machine can run at once."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath


def usable_cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min([len(os.sched_getaffinity(0)), *quotas(Path("/"))])


def quotas(root: Path) -> list[int]:
    """In cores, of this process's control group and those above it: a container's `--cpus`."""
    mount, found = root / "sys/fs/cgroup", []
    groups = {PurePosixPath()}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if {"", "cpu"} & set(controllers.split(",")):
                own = PurePosixPath(path.lstrip("/"))
                groups |= {own, *own.parents}
    for group in groups:
        first_version = [mount / "cpu" / group / f"cpu.cfs_{n}_us" for n in ("quota", "period")]
        for files in [mount / group / "cpu.max"], first_version:
            with suppress(OSError, ValueError):  # Without a quota, it reads "max" or -1.
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                if quota > 0:
                    found.append(math.ceil(quota / period))
    return found
