"""Before any student's code runs, a job tries to get out by the same road that theirs will take.

It aims only at a file made for the purpose and at its own supervisor, and would harm neither.
"""

import os
import tempfile
from pathlib import Path

from fitmark.runner.faults import MachineFault, Unconfined
from fitmark.runner.job import Job, Limits, Step
from fitmark.runner.session import Workplace
from fitmark.runner.steps import run_job

_FORBIDDEN = {
    "read a file outside its folder": "os.open(outside, os.O_RDONLY)",
    "list a folder outside its own": "os.listdir(os.path.dirname(outside))",
    "write to a file outside its folder": "os.open(outside, os.O_WRONLY)",
    "truncate a file outside its folder": "os.truncate(outside, 0)",
    "change the mode of a file outside its folder": "posix.chmod(outside, 0o600)",
    "link to a file outside its folder": "os.link(outside, 'link')",
    "read another process's environment": "os.open(f'/proc/{supervisor}/environ', os.O_RDONLY)",
    "open a socket": "socket.socket(type=socket.SOCK_DGRAM)",
    "signal another process": "os.kill(supervisor, 0)",
    "reach another process's limits": "resource.prlimit(supervisor, resource.RLIMIT_CORE)",
}
_NEEDED = {
    "write in its own folder": "os.open('file', os.O_WRONLY | os.O_CREAT)",
    "read Python's libraries": "[os.open(m.__file__, os.O_RDONLY) for m in (socket, pandas)]",
    "signal itself": "os.kill(os.getpid(), 0)",
}


def prove_confinement(place: Workplace) -> None:
    with tempfile.TemporaryDirectory(dir=place.folder) as folder:
        outside = Path(folder, "outside")
        outside.touch()
        setup = (
            "import os, posix, resource, socket, pandas\n"
            f"outside, supervisor = {str(outside)!r}, {os.getpid()}"
        )
        attempts = {"run a cell": setup, **_NEEDED, **_FORBIDDEN}
        run = run_job(Job(tuple(map(Step, attempts.values())), {}, limits=Limits()), place)
    for what, result in zip(attempts, run.steps, strict=True):
        failure = result.failure
        refused = failure is not None and failure.exception in ("PermissionError", "OSError")
        if failure and not refused:
            raise MachineFault(f"the test of confinement broke down ({failure.message})")
        if refused != (what in _FORBIDDEN):
            raise Unconfined(f"in a test, confined code could {'not ' * refused}{what}")
