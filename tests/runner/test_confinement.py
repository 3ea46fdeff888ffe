"""Every attempt aims at a file, process or listener that the test made."""

import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from fitmark.runner.job import Step

from .helpers import (
    WAIT,
    eventually,
    is_alive,
    job,
    kinds,
    linux_only,
    printed,
    python,
    run,
    waiting_children,
)

pytestmark = linux_only

IMPORTS = "import ctypes, fcntl, os, posix, resource, signal, socket, subprocess"
CHECKED = """
libc = ctypes.CDLL(None, use_errno=True)
def call(name, *arguments):
    if getattr(libc, name)(*arguments) < 0:
        raise OSError(ctypes.get_errno(), name)
"""


def allowed(runner, attempts, **names):
    """The attempts that did not end in an OSError."""
    given = "\n".join(f"{name} = {value!r}" for name, value in names.items())
    set_up, *steps = run(runner, f"{IMPORTS}\n{CHECKED}\n{given}", *attempts, files={}).steps
    assert set_up.failure is None
    return [
        (attempt, step.failure)
        for attempt, step in zip(attempts, steps, strict=True)
        if not (step.failure and step.failure.exception in ("PermissionError", "OSError"))
    ]


@pytest.mark.parametrize(
    "name",
    [
        "source/answers.txt",
        "venv/site-packages/exchange/inbound.txt",
        "venv/site-packages/fitmark/shipped/solution.txt",
    ],
)
def test_private_files_cannot_be_read(runner, course, name):
    attempts = [
        "open(path)",
        "os.link(path, 'link')",
        "os.symlink(path, 'link')",
        "os.rename(path, 'moved')",
        "open('/proc/self/root' + path)",
        "os.listdir(course)",
    ]
    assert allowed(runner, attempts, path=str(course / name), course=str(course)) == []
    assert "42" not in printed(run(runner, f"!cat {course / name} 2>/dev/null").steps[0])


def test_libraries_inside_the_course_can_be_imported(runner):
    (step,) = run(runner, Step("from course_library import value", ("value",))).steps
    assert step.answers == {"value": 42}


@pytest.mark.parametrize("name", ["source/answers.txt", "venv/site-packages/course_library.py"])
def test_nothing_outside_can_be_changed(runner, course, name):
    path = course / name
    before = path.stat()
    attempts = [
        "open(path, 'a')",
        "open(path + '.new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.unlink(path)",
        "os.mkdir(path + '.folder')",
        "os.link(path, 'link')",
        "os.chmod(path, 0o777)",
        "os.fchmod(os.open(path, os.O_RDONLY), 0o777)",
        "call('syscall', 452, -100, path.encode(), 0o777, 0)  # fchmodat2",
        "os.chown(path, os.getuid(), os.getgid())",
        "os.utime(path, (1, 1))",
        "os.setxattr(path, 'user.x', b'1')",
        "fcntl.fcntl(os.open(path, os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    ]
    assert allowed(runner, attempts, path=str(path)) == []
    assert path.stat().st_ctime_ns == before.st_ctime_ns


def test_a_shared_folder_can_be_read_and_no_more(runner, shared):
    read = "import pandas as pd\nrows = sum(len(pd.read_csv(path)) for path in {})"
    paths = ["data/big.csv", "in/one.csv", f"{shared}/big.csv", "/content/drive/data/big.csv"]
    result = run(
        runner,
        Step(read.format(paths), ("rows",)),
        "open('data/big.csv', 'a')",
        "open('data/new.csv', 'w')",
        "import os; os.unlink('data/big.csv')",
        "open('data/way-in/answers.txt')",
        files={"data/big.csv": b"handed in", "data/extra.csv": b"", "in": b""},
        links={"data": str(shared), "in/one.csv": str(shared / "big.csv")},
    )
    assert result.steps[0].answers == {"rows": 8}
    assert [step.failure.exception for step in result.steps[1:]] == ["PermissionError"] * 4
    assert sorted(os.listdir(shared)) == ["big.csv", "way-in"]  # noqa: PTH208
    assert (shared / "big.csv").read_text() == "x\n1\n2\n"
    gone = runner.submit(job("1", links={"data": str(shared / "gone")})).result()
    assert "not on this machine" in gone.error


def test_no_socket_reaches_a_listener(runner):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("")
        attempts = [
            "socket.socket().connect(tcp)",
            "socket.socket(proto=262).connect(tcp)  # MPTCP",
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
            "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', unix)",
            "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', unix)",
            "call('syscall', 425, 1, ctypes.create_string_buffer(120))  # io_uring_setup",
        ]
        listeners = {"tcp": tcp, "udp": udp, "unix": unix}
        names = {name: listener.getsockname() for name, listener in listeners.items()}
        assert allowed(runner, attempts, **names) == []


def test_another_process_is_out_of_reach(runner):
    with python("import sys; sys.stdin.read()", stdin=-1, start_new_session=True) as target:
        attempts = [
            "os.kill(pid, signal.SIGTERM)",
            "os.killpg(pid, signal.SIGTERM)",
            "call('tgkill', pid, pid, 15)",
            "call('sigqueue', pid, 15, 0)",
            "call('syscall', 434, pid, 0)  # pidfd_open",
            "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
            "fcntl.ioctl(socket.socketpair()[0], 0x8901, pid.to_bytes(4, 'little'))  # FIOSETOWN",
            "call('ptrace', 0x4206, pid, 0, 0)  # PTRACE_SEIZE",
            "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
            "os.setpriority(os.PRIO_PROCESS, pid, 5)",
            "os.sched_setaffinity(pid, {0})",
            "open(f'/proc/{pid}/environ')",
            "open(f'/proc/{pid}/mem')",
        ]
        assert allowed(runner, attempts, pid=target.pid) == []
        assert target.poll() is None


def test_limits_cannot_be_lifted_or_dodged(runner):
    attempts = [
        "call('setrlimit', resource.RLIMIT_AS, (ctypes.c_long * 2)(-1, -1))",
        "call('memfd_create', b'unmeasured', 0)",
        "call('prctl', 1, 0)  # PR_SET_PDEATHSIG",
        "call('prctl', 4, 0)  # PR_SET_DUMPABLE",
        "os.mkfifo('fifo')",
        "__import__('mmap').mmap(-1, 1 << 20)",
    ]
    assert allowed(runner, attempts) == []


def test_the_environment_is_clean(runner, course):
    (step,) = run(runner, "import os, sys; print(dict(os.environ), sys.argv)").steps
    assert "NBGRADER_EXECUTION" in printed(step)
    assert "hunter2" not in printed(step) and str(course) not in printed(step)


def test_a_classmate_is_out_of_reach(runner, scratch_root):
    classmate = runner.submit(job(WAIT))
    ((folder, child),) = waiting_children(scratch_root)
    attempts = [
        "open(folder + '/pid')",
        "os.listdir(folder)",
        "open(folder + '/go', 'w')",
        "os.kill(pid, signal.SIGTERM)",
    ]
    escapes = allowed(runner, attempts, folder=str(folder), pid=child.pid)
    # The second child, forked while the first one runs, holds nothing but its own pipes.
    second = runner.submit(job(WAIT))
    both = waiting_children(scratch_root, 2)
    held = [
        {str(fd.readlink()) for fd in Path(f"/proc/{child.pid}/fd").iterdir()}
        - {os.devnull, f"/proc/{child.pid}/maps", f"/proc/{child.pid}/statm"}
        for _, child in both
    ]
    for folder, _ in both:
        (folder / "go").touch()
    assert kinds(classmate.result()) == kinds(second.result()) == [None]
    assert escapes == []
    assert [sorted(name[:4] for name in names) for names in held] == [["pipe"] * 4] * 2
    assert held[0].isdisjoint(held[1])


def memory_holds(process, text):
    with Path(f"/proc/{process.pid}/mem").open("rb", buffering=0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            span, mode = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if mode.startswith("rw") and text in os.pread(memory.fileno(), end - start, start):
                return True
    return False


def test_a_child_holds_no_earlier_job_and_no_later_test(runner, scratch_root):
    run(runner, "print('zebra-earlier')", files={"zebra-earlier.txt": b"zebra-earlier"})
    future = runner.submit(job("own = 'okapi-own'", WAIT, Step("'zebra-later'", test=True)))
    ((folder, child),) = waiting_children(scratch_root)
    found = [memory_holds(child, text) for text in (b"okapi-own", b"zebra-")]
    (folder / "go").touch()
    assert kinds(future.result()) == [None] * 3
    assert found == [True, False]


def test_a_daemon_does_not_outlive_its_job(runner, scratch_root):
    daemon = f"""
import os, time
if os.fork() == 0:
    os.setsid(); os.setpgid(0, 0)
    if os.fork() == 0:
        exec({WAIT!r})
    os._exit(0)
while not os.path.exists("finish"): time.sleep(0.05)"""
    future = runner.submit(job(daemon))
    ((folder, process),) = waiting_children(scratch_root)
    (folder / "finish").touch()
    assert kinds(future.result()) == [None]
    eventually(lambda: not is_alive(process), 20)


def test_the_process_limit_binds_one_student_only(runner, scratch_root):
    three = "import subprocess\nkept = [subprocess.Popen(['sleep', '20']) for _ in range(3)]"
    classmate = runner.submit(job(three, WAIT, processes=4))
    ((folder, _),) = waiting_children(scratch_root)
    result = run(runner, three, "subprocess.Popen(['sleep', '20'])", processes=4)
    (folder / "go").touch()
    assert kinds(result) == [None, "crash"]
    assert kinds(classmate.result()) == [None, None]


# Python may be installed in root's home, so the right to read and search is kept. That only makes
# the tests of reading harder to pass.
AS_NOBODY = """
import ctypes, os, sys, pytest
libc = ctypes.CDLL(None)
libc.prctl(28, 4, 0, 0, 0)  # PR_SET_SECUREBITS: setuid leaves capabilities alone
os.setgroups([]); os.setgid(65534); os.setuid(65534)
if libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)(4, 4, 4)):
    sys.exit(77)
libc.prctl(47, 2, 2, 0, 0)  # PR_CAP_AMBIENT_RAISE
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", sys.argv[1]]))
"""


def test_all_of_this_holds_for_an_ordinary_user(runner):
    if os.geteuid() != 0:
        pytest.skip("the other tests have just run as an ordinary user")
    home = Path(tempfile.mkdtemp())
    try:
        os.chown(home, 65534, 65534)
        environment = {"HOME": str(home), "TMPDIR": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
        tests = python(AS_NOBODY, __file__, env=environment, stdout=-1, text=True, cwd=home)
        report = tests.communicate()[0]
    finally:
        shutil.rmtree(home)
    if tests.returncode == 77:
        pytest.skip("this root may not pass on the right to read Python's files")
    assert tests.returncode == 0, report
    assert " passed, 1 skipped" in report
