"""The seccomp filters, which cover what Landlock does not.

Calls are allowed by name and the rest refused, so that one added to Linux later is refused too.
"""

import errno
import fcntl
import mmap
import os
import socket
import tempfile
import termios

import pyseccomp as seccomp
from pyseccomp import Arg

GATED = ("clone", "fork", "vfork", "kill", "tkill", "tgkill")

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    open openat creat dup dup2 dup3 pipe pipe2 sendfile copy_file_range ftruncate fsync fdatasync
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 link linkat umask flock fadvise64
    mmap munmap mremap mprotect brk madvise msync mincore mbind get_mempolicy membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 sendto recvfrom shutdown getsockname getpeername getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    pause alarm setitimer getitimer restart_syscall timer_create timer_settime timer_delete
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    execve exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq arch_prctl
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min getcpu getpriority getrlimit setrlimit getrusage getrandom uname sysinfo
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getgroups getresuid
    getresgid
"""
# Refused as "not permitted", which reads better than the default "not implemented".
_FORBIDDEN = """
    socket connect bind ptrace truncate chmod fchmod fchmodat chown fchown lchown fchownat utime
    utimes futimesat utimensat symlink symlinkat mknod mknodat
"""
# Callers carry on without these. fallocate would take disk faster than it can be measured.
_UNSUPPORTED = """
    fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr
    fsetxattr
"""
# These succeed and do nothing, so that every process stays in the group that will be killed.
_IGNORED = "setsid setpgid"

_PR_SET_NAME, _PR_GET_NAME = 15, 16
_ALLOWED_WITH = {
    # Not F_SETOWN, which sends signals, nor F_SETLEASE, which makes other readers wait.
    ("fcntl", 1): [
        *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL),
        *(fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),
    ],
    ("ioctl", 1): [
        *(termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD, termios.FIONBIO),
        *(termios.FIOCLEX, termios.FIONCLEX),
    ],
    ("prctl", 0): [_PR_SET_NAME, _PR_GET_NAME],
    ("prlimit64", 0): [0],  # Its own limits, which it can only lower.
}


def gate_filter() -> bytes:
    """Makes the calls in GATED wait for the supervisor's word, and refuses some odd arguments."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    _add(rules, seccomp.NOTIFY, " ".join(GATED))
    # Before Linux 6.2, Landlock lets a file that may be read be truncated as it is opened.
    for name, flags in ("open", 1), ("openat", 2):
        for mode in os.O_RDONLY, os.O_ACCMODE:
            truncating = Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            _add(rules, seccomp.ERRNO(errno.EACCES), name, truncating)
    # Shared memory stays allocated while any page of it is mapped, unseen by the memory limit.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    large = Arg(1, seccomp.GT, mmap.PAGESIZE), Arg(3, seccomp.MASKED_EQ, shared, shared)
    _add(rules, seccomp.ERRNO(errno.EPERM), "mmap", *large)
    return _compile(rules)


def allow_filter() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    _add(rules, seccomp.ALLOW, _ALLOWED + " ".join(GATED))
    _add(rules, seccomp.ERRNO(errno.EPERM), _FORBIDDEN)
    _add(rules, seccomp.ERRNO(errno.EOPNOTSUPP), _UNSUPPORTED)
    _add(rules, seccomp.ERRNO(0), _IGNORED)
    for (name, position), values in _ALLOWED_WITH.items():
        for value in values:
            _add(rules, seccomp.ALLOW, name, Arg(position, seccomp.EQ, value))
    # asyncio and multiprocessing talk to themselves. A datagram pair could address others.
    local = Arg(0, seccomp.EQ, socket.AF_UNIX)
    stream = Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    _add(rules, seccomp.ALLOW, "socketpair", local, stream)
    return _compile(rules)


def number_of(name: str) -> int:
    """Negative for a call that this processor or this libseccomp lacks."""
    try:
        return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))
    except (OSError, ValueError):
        return -1


def _add(rules: seccomp.SyscallFilter, action: int, names: str, *conditions: Arg) -> None:
    for number in map(number_of, names.split()):
        if number >= 0:
            rules.add_rule(action, number, *conditions)


def _compile(rules: seccomp.SyscallFilter) -> bytes:
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
