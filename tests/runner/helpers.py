import ctypes
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from fitmark.runner.job import Job, Limits, Step

LOANS = b"fico,default\n700,0\n650,1\n720,0\n"
FILES = {"data/loans.csv": LOANS}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")


def has_landlock():
    """Asked of the kernel, so that a fault of ours cannot pass for its absence."""
    return sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, 0, 1) > 0


def job(*steps, files=FILES, seed=0, links=None, **limits):
    steps = tuple(Step(step) if isinstance(step, str) else step for step in steps)
    return Job(steps, files, seed, Limits(**limits), links or {})


def run(runner, *steps, **options):
    result = runner.submit(job(*steps, **options)).result()
    assert result.error is None
    assert len(result.steps) == len(steps)
    return result


def take(*names):
    return Step(take=names)


def printed(result, stream="stdout"):
    return "".join(output["text"] for output in result.outputs if output.get("name") == stream)


def kinds(result):
    return [step.failure and step.failure.kind for step in result.steps]


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


# A cell that says where it is, then waits until the test lets it go on.
WAIT = """
import os, time
open("pid.partial", "w").write(str(os.getpid()))
os.rename("pid.partial", "pid")
for _ in range(2400):
    if os.path.exists("go"):
        break
    time.sleep(0.05)
"""


def waiting_children(root, count=1):
    """The working folder and process of each child that has reached WAIT."""

    def look():
        try:
            files = list(root.glob("**/work/pid"))
            found = [(file.parent, psutil.Process(int(file.read_text()))) for file in files]
        except (OSError, psutil.Error):
            return None
        found = [(folder, child) for folder, child in found if is_alive(child)]
        return found if len(found) >= count else None

    return eventually(look)


def release_until_done(root, futures):
    def look():
        with suppress(OSError):
            for folder in root.glob("**/work"):
                (folder / "go").touch()
        return all(future.done() for future in futures)

    eventually(look)
    return [future.result() for future in futures]


def python(program, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)], **options)
