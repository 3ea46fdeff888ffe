"""The warm process that every confined child is forked from.

All that it learns of a job is a folder's name and which libraries to have ready. It passes on the
job's pipes without reading them. Each request comes with a socket, the child's leash: the child's
pid and its exit code are sent there, and the child is killed when the other end is closed.
"""

import errno
import gc
import os
import selectors
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec

from fitmark.runner import scratch
from fitmark.runner.forked import ChildReport, ForkRequest
from fitmark.runner.place import Folders

if TYPE_CHECKING:
    from fitmark.runner.child.kernel import Kernel
    from fitmark.runner.confinement.cage import Cage

_SHORTAGES = (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EAGAIN)


class _Template:
    def __init__(self, requests: socket.socket, cage: "Cage", kernel: "Kernel") -> None:
        self._requests = requests
        self._cage = cage
        self._kernel = kernel
        self._children: dict[int, tuple[socket.socket, int]] = {}
        self._selector = selectors.PollSelector()
        self._selector.register(requests, selectors.EVENT_READ)

    def serve(self, grader: int) -> None:
        try:
            while os.getppid() == grader:
                # One at a time, because each changes what the others refer to.
                for key, _ in self._selector.select(0.5)[-1:]:
                    if key.data:
                        key.data[0](key.data[1])
                    elif not self._fork():
                        return
                self._reap()
        finally:
            for pid in list(self._children):
                self._release(pid)

    def _fork(self) -> bool:
        message, fds, _, _ = socket.recv_fds(self._requests, 1 << 16, 5)
        if not message:
            return False
        request = msgspec.json.decode(message, type=ForkRequest)
        leash, pipes = socket.socket(fileno=fds[0]), fds[1:]
        if self._kernel.preload(request.libraries):
            gc.freeze()
        template = os.getpid()
        try:
            pid = os.fork()
        except OSError:
            leash.close()
        else:
            if pid == 0:
                self._become_child(template, Path(request.folder), leash, pipes)
            ended = self._cage.watch(pid)
            self._children[pid] = leash, ended
            self._selector.register(leash, selectors.EVENT_READ, (self._release, pid))
            self._selector.register(ended, selectors.EVENT_READ, (self._report_exit, pid))
        for pipe in pipes:
            os.close(pipe)
        return True

    def _become_child(
        self, template: int, folder: Path, leash: socket.socket, pipes: list[int]
    ) -> NoReturn:
        try:
            requests, stdout, stderr, events = pipes
            for pipe, number in (stdout, 1), (stderr, 2):
                os.dup2(pipe, number)
                os.close(pipe)
            self._requests.close()
            for other_leash, ended in self._children.values():
                other_leash.close()
                os.close(ended)

            def hand_over(gate: int) -> None:
                socket.send_fds(leash, [msgspec.json.encode(ChildReport(pid=os.getpid()))], [gate])

            with leash:
                try:
                    self._cage.enter(folder, template, hand_over)
                except Exception as error:
                    leash.send(msgspec.json.encode(ChildReport(unconfined=_explain(error))))
                    raise
            self._kernel.serve(folder, requests, events)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(1)

    def _report_exit(self, pid: int) -> None:
        leash, ended = self._children[pid]
        self._selector.unregister(ended)
        # Left unreaped, so that its number cannot be reused while the supervisor holds it.
        status = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        assert status
        code = status.si_status if status.si_code == os.CLD_EXITED else -status.si_status
        with suppress(OSError):
            leash.send(msgspec.json.encode(ChildReport(exit_code=code)))

    def _release(self, pid: int) -> None:
        leash, ended = self._children.pop(pid)
        for kill in os.kill, os.killpg:
            with suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        for watched in leash, ended:
            with suppress(KeyError):
                self._selector.unregister(watched)
        leash.close()
        os.close(ended)

    def _reap(self) -> None:
        """Collect released children, and the orphans of any child."""
        with suppress(ChildProcessError):
            while status := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if status.si_pid in self._children:
                    return
                os.waitpid(status.si_pid, 0)


def _explain(error: Exception) -> str:
    """Why there is no confinement. A passing shortage is no reason to do without it."""
    if getattr(error, "errno", None) in _SHORTAGES or isinstance(error, MemoryError):
        raise error
    if "libseccomp" in str(error):
        return "libseccomp is missing (run `apt install libseccomp2` or `dnf install libseccomp`)"
    if isinstance(error, ImportError):
        return f"{error.name} cannot be imported (install fitmark again, with pip)"
    if getattr(error, "errno", None) == errno.EBUSY:
        return (
            "another program already supervises system calls "
            "(on WSL2, set networkingMode=nat in .wslconfig)"
        )
    return str(getattr(error, "reason", None) or error).rstrip(".")


def _refuse(requests: socket.socket, reason: str) -> None:
    while fds := socket.recv_fds(requests, 1 << 16, 5)[1]:
        with suppress(OSError):
            os.write(fds[0], msgspec.json.encode(ChildReport(unconfined=reason)))
        for fd in fds:
            os.close(fd)


def _warm_up_and_serve(home: Path, requests: socket.socket, folders: Folders) -> None:
    grader = os.getppid()
    try:
        from fitmark.runner.confinement.cage import Cage

        cage = Cage(home.parent, folders)
    except Exception as error:
        _refuse(requests, _explain(error))
        return

    def leave_if_orphaned(*_: object) -> None:
        if os.getppid() != grader:
            scratch.remove(home.parent)
            os._exit(0)

    signal.signal(signal.SIGALRM, leave_if_orphaned)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    gc.disable()  # Nearly all that imports create is kept, so collecting only wastes time.
    from fitmark.runner.child.kernel import Kernel

    kernel = Kernel()
    kernel.rehearse()
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # A collection in a child would otherwise copy every page that holds an object.
    gc.freeze()
    gc.enable()
    _Template(requests, cage, kernel).serve(grader)


def main() -> None:
    home, fd, *paths = sys.argv[1:]
    sys.argv[:] = [""]
    gap = paths.index("--")
    folders = Folders(tuple(map(Path, paths[:gap])), tuple(map(Path, paths[gap + 1 :])))
    try:
        _warm_up_and_serve(Path(home), socket.socket(fileno=int(fd)), folders)
    except BaseException as error:
        # By now sys.stderr may be the notebook's, which nobody reads.
        os.write(2, f"{type(error).__name__}: {' '.join(str(error).split())[:500]}\n".encode())
        os._exit(1)
    scratch.remove(Path(home).parent)
    os._exit(0)
