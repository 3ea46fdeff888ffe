"""Confinement, prepared once in the template and entered by each child."""

import ctypes
import os
import platform
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from landlock import FSAccess, Ruleset

from fitmark.runner.confinement import readable, syscalls
from fitmark.runner.faults import Unconfined
from fitmark.runner.place import Folders

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER = 1, 8
_PIDFD_OPEN = 434
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 2

_READ_FILE = FSAccess.READ_FILE | FSAccess.EXECUTE
# Without links, pipes and devices, a scratch folder is safe for the supervisor to walk.
# Running an unreadable program would hide a process's open files from the supervisor.
_NEVER_IN_SCRATCH = (
    FSAccess.EXECUTE
    | FSAccess.MAKE_SYM
    | FSAccess.MAKE_FIFO
    | FSAccess.MAKE_SOCK
    | FSAccess.MAKE_CHAR
    | FSAccess.MAKE_BLOCK
)

_libc = ctypes.CDLL(None, use_errno=True)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Cage:
    """Two Landlock layers, of which a file must pass both.

    The shared one has the hundreds of rules that leave out hidden folders, and allows all scratch
    folders and /proc. A child's own is quick to build, and allows only that child's part of those.
    """

    def __init__(self, scratch_root: Path, folders: Folders) -> None:
        if platform.machine() not in ("x86_64", "aarch64"):
            raise Unconfined(f"fitmark has no system call filter for {platform.machine()}")
        ctypes.set_errno(0)  # The landlock package takes any earlier errno for its own.
        self._own_access = FSAccess.all() & ~_NEVER_IN_SCRATCH
        roots = readable.roots()
        hidden = [*folders.hidden, *readable.copies_of_fitmark(roots)]
        roots += folders.shared
        self._roots = [(str(root), _read_access(root)) for root in roots]
        self._shared = self._ruleset(scratch_root)
        self._shared.allow("/proc", rules=FSAccess.READ_FILE)
        importable = {Path(path).resolve() for path in sys.path}
        for root in roots:
            for part in readable.without(hidden, root):
                self._shared.allow(part, rules=_read_access(part))
            if root.is_dir() and root in importable and root not in hidden:
                self._shared.allow(root, rules=FSAccess.READ_DIR)
        self._gate_filter = syscalls.gate_filter()
        self._allow_filter = syscalls.allow_filter()
        self._seccomp = syscalls.number_of("seccomp")
        os.close(self.watch(os.getpid()))
        # Orphans come to the template, because a container's first process may never reap them.
        _call(_libc.prctl, _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def watch(self, pid: int) -> int:
        """A file that is ready once the process has ended. conda's Python lacks os.pidfd_open."""
        return _call(_libc.syscall, _PIDFD_OPEN, pid, 0)

    def enter(self, folder: Path, template: int, hand_over: Callable[[int], None]) -> None:
        """Confine this process for good. `hand_over` sends the gate to the supervisor."""
        os.setsid()
        _drop_capabilities()
        _call(_libc.prctl, _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != template:
            os._exit(1)
        ctypes.set_errno(0)
        own = self._ruleset(folder)
        for root, access in self._roots:
            own.allow(root, rules=access)
        # scikit-learn reads the first. A rule in /proc lasts only while its file is held open.
        for name in "/proc/self/maps", "/proc/self/statm":
            os.open(name, os.O_PATH)
            own.allow(name, rules=FSAccess.READ_FILE)
        rulesets = _open_rulesets()
        ctypes.set_errno(0)
        for layer in self._shared, own:
            layer.apply()
        for fd in rulesets:
            os.close(fd)
        gate = self._load(self._gate_filter, _SECCOMP_NEW_LISTENER)
        hand_over(gate)
        os.close(gate)
        self._load(self._allow_filter, 0)

    def _ruleset(self, writable: Path) -> Ruleset:
        rules = Ruleset()
        rules.allow(writable, rules=self._own_access)
        rules.allow(os.devnull, rules=FSAccess.all_file())
        return rules

    def _load(self, code: bytes, flags: int) -> int:
        program = ctypes.byref(_Program(len(code) // 8, code))
        return _call(_libc.syscall, self._seccomp, _SECCOMP_SET_MODE_FILTER, flags, program)


def _read_access(path: Path) -> FSAccess:
    return _READ_FILE | FSAccess.READ_DIR if path.is_dir() else _READ_FILE


def _open_rulesets() -> list[int]:
    found = []
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # The listing's own.
            if re.fullmatch(r"anon_inode:\[?landlock-ruleset\]?", str(link.readlink())):
                found.append(int(link.name))
    return found


def _drop_capabilities() -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()  # Effective, permitted and inheritable; then their high halves.
    _call(_libc.capget, header, sets)
    # Root may need this one to reach a Python in someone's home. Landlock still has the last word.
    kept = [held & (1 << _CAP_DAC_READ_SEARCH) for held in sets[:3]]
    _call(_libc.capset, header, (ctypes.c_uint32 * 6)(*kept))


def _call(function: Callable[..., int], *arguments: object) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"a system call that it needs failed ({os.strerror(number)})")
    return result
