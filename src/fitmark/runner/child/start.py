"""Where an unconfined child starts."""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil


def _end_with(supervisor: int) -> None:
    with suppress(psutil.Error):
        watched = psutil.Process(supervisor)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.TimeoutExpired):
                watched.wait(1)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def main() -> None:
    folder, supervisor = Path(sys.argv[1]), int(sys.argv[2])
    sys.argv[:] = [""]
    threading.Thread(target=_end_with, args=[supervisor], daemon=True).start()
    requests, events = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    from fitmark.runner.child.kernel import Kernel

    Kernel().serve(folder, requests, events)
