"""A real Podman with a store of its own, and a base image made from this machine's Python."""

import re
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

BASE = "localhost/fitmark-test-base"
# A machine that is itself a container may not raise limits to Podman's defaults.
CONFIG = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
runtime = "runc"
"""
STORAGE = '[storage]\ndriver = "overlay"\ngraphroot = "{0}/images"\nrunroot = "{0}/run"\n'


def podman(*arguments):
    return subprocess.check_output(["podman", *map(str, arguments)], text=True)


def import_base(folder):
    """Stands in for python:slim, since tests reach no registry."""
    python, stdlib = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    programs = [python, "/usr/bin/env", "/bin/sh", "/bin/bash", "/sbin/ldconfig"]
    known = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    wanted = r"lib(?:seccomp|stdc\+\+|gcc_s|z|pthread|dl|rt|util)\.so\.\d+ .*=> (\S+)"
    files = [*programs, *re.findall(wanted, known), "/etc/ld.so.cache"]
    linked = [*files, *stdlib.glob("lib-dynload/*.so")]
    needs = subprocess.run(["ldd", *linked], capture_output=True, text=True, check=False).stdout
    files += re.findall(r"(/\S+) \(0x", needs)

    def lean(entry):
        unused = ("site-packages", "test", "idlelib", "ensurepip")
        skip = Path(entry.name).name in unused or re.search(r"\.opt-|/config-3", entry.name)
        return None if skip else entry

    with tarfile.open(folder / "base.tar", "w", dereference=True) as archive:
        for file in sorted(set(map(str, files))):
            archive.add(file)
        archive.add(python, str(python.with_name("python3")))
        archive.add(stdlib, filter=lean)
    path = f"ENV PATH={python.parent}:/usr/bin:/bin"
    podman("import", "--quiet", "--change", path, folder / "base.tar", BASE)
    (folder / "base.tar").unlink()
