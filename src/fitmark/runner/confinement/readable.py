"""Which files student code may read: Python, its libraries and the system's programs."""

import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from fitmark.own_code import PACKAGE
from fitmark.runner.launch import library_folders

# Not all of /usr: courses and nbgrader's exchange are often kept in /usr/src or /usr/local/share.
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib
    /usr/share/locale /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf /dev/zero /dev/random /dev/urandom
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
_IN_A_PREFIX = ("bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo")


def roots() -> list[Path]:
    prefixes = sys.prefix, sys.base_prefix
    shared_libraries = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    paths = [
        *map(Path, _SYSTEM.split()),
        *(Path(prefix, name) for prefix in prefixes for name in _IN_A_PREFIX),
        *(path for path in shared_libraries if path.is_absolute() and path.name.startswith("lib")),
        *map(Path, library_folders()),
        Path(sysconfig.get_path("stdlib")),
        PACKAGE / "answers",
    ]
    return sorted(
        {path.resolve() for path in paths if os.access(path, os.F_OK, effective_ids=True)}
    )


def copies_of_fitmark(allowed: Sequence[Path]) -> list[Path]:
    """Each holds the solutions, and another Python on this machine may have its own."""
    patterns = "fitmark", "python*/*-packages/fitmark"
    found = (path for root in allowed for pattern in patterns for path in root.glob(pattern))
    return [PACKAGE, *(path.resolve() for path in found if path.is_dir())]


def without(hidden: Sequence[Path], path: Path) -> Iterator[Path]:
    """`path`, or the parts of it that leave out what is hidden. Landlock can only allow."""
    if path in hidden:
        return
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if not inside:
        yield path
        return
    for entry in path.iterdir():
        # A link is judged by where it leads.
        if not entry.is_symlink():
            yield from without(inside, entry)
