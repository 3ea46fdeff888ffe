"""The first process of a container. Each job and its reply begin with the same eight bytes.

With a number of slots and the shared folders, it confines each job. With no arguments, the
container is for one job alone.
"""

import os
import resource
import sys
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import msgspec

from fitmark.runner import frames
from fitmark.runner.faults import Unconfined
from fitmark.runner.job import Job, Run
from fitmark.runner.launch import close_to_own_user
from fitmark.runner.local import LocalRunner
from fitmark.runner.place import Folders

# The supervisor counts processes ten times a second, which a fork bomb would outrun.
_MOST_PROCESSES = 4096
_writing = threading.Lock()


def _reply(serial: bytes, future: Future[Run]) -> None:
    try:
        reply = frames.Reply(future.result())
    except Unconfined as error:
        reply = frames.Reply(Run(error=error.reason), unconfined=True)
    except Exception as error:
        reply = frames.Reply(Run(error=repr(error)))
    with _writing:
        frames.write(sys.stdout.buffer, serial + msgspec.json.encode(reply))


def main() -> None:
    close_to_own_user()
    if sys.argv[1:]:
        runner = LocalRunner(Folders(shared=tuple(map(Path, sys.argv[2:]))), jobs=int(sys.argv[1]))
    else:
        hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        most = _MOST_PROCESSES if hard == resource.RLIM_INFINITY else min(hard, _MOST_PROCESSES)
        resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
        runner = LocalRunner(jobs=1, confined=False)
    while message := frames.read(sys.stdin.buffer):
        job = msgspec.msgpack.decode(message[8:], type=Job)
        runner.submit(job).add_done_callback(partial(_reply, message[:8]))
    os._exit(0)  # The kernel ends every other process of the container.


if __name__ == "__main__":
    main()
