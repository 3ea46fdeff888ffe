"""A bad cell costs only that cell. Each is bounded, so it is harmless if its limit fails."""

import msgspec
import pytest

from fitmark.answers import Other, restore
from fitmark.runner.job import Step

from .helpers import WAIT, job, kinds, printed, run, take, waiting_children

SPIN = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
STUBBORN = """
import signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
end = time.time() + 60
while time.time() < end:
    try:
        while time.time() < end: pass
    except BaseException: pass"""
HANGING_CAPTURE = """
import time
class Slow(dict):
    def __getattribute__(self, name): time.sleep(60)
slow = Slow(a=1)"""
EVERY_FD = "import os\nfor fd in range(3, 64):\n    try: {}\n    except OSError: pass"
FORK = "import os, time\nfor _ in range({}):\n    if os.fork() == 0:\n        {}; os._exit(0)\n"

BAD_CELLS = {
    "loop": (SPIN, "time"),
    "loop that catches everything": (STUBBORN, "time"),
    "sleep": ("import time; time.sleep(60)", "time"),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "time"),
    "busy subprocess": ("!while ((SECONDS < 60)); do :; done", "time"),
    "os._exit": ("import os; os._exit(0)", "crash"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crash"),
    "abort": ("import os; os.abort()", "crash"),
    "kills itself": ("import os; os.kill(os.getpid(), 9)", "crash"),
    "kills its group": ("import os; os.kill(0, 9)", "crash"),
    "memory hog": ("hog = []\nfor _ in range(100): hog.append(bytes(10**7))", "memory"),
    "huge array": ("import numpy; numpy.empty(10**9)", "memory"),
    "memory in several processes": (
        FORK.format(4, "x = b'x' * 80_000_000; time.sleep(20)") + "time.sleep(20)",
        "memory",
    ),
    "fork bomb": ("import os, time\nfor _ in range(6): os.fork()\ntime.sleep(5)", "crash"),
    "thread bomb": (
        "import threading, time\nthreading.stack_size(1 << 16)\n"
        "for _ in range(100): threading.Thread(target=time.sleep, args=[5]).start()",
        "crash",
    ),
    "one large file": ("open('f', 'wb').write(bytes(5 << 20))", "disk"),
    "many files": ("for n in range(10): open(f'f{n}', 'wb').write(bytes(1 << 19))", "disk"),
    "deleted files": (
        "import tempfile\nfs = [tempfile.TemporaryFile() for _ in range(10)]\n"
        "for f in fs: f.write(bytes(1 << 19))",
        "disk",
    ),
    "deleted files that are only mapped": (
        "import ctypes, tempfile, time\nfor _ in range(5):\n"
        "    with tempfile.TemporaryFile(buffering=0) as f:\n"
        "        f.write(bytes(1 << 20)); ctypes.CDLL(None).mmap(0, 1, 1, 1, f.fileno(), None)\n"
        "time.sleep(10)",
        "disk",
    ),
    "deep folders": (
        "import os, posix\nfor _ in range(1200): os.mkdir('deep'); posix.chdir('deep')",
        "disk",
    ),
    "closes files": ("import os; os.closerange(0, 64)", "crash"),
    "scribbles": (EVERY_FD.format("os.write(fd, b'\\xff{')"), "crash"),
    "forges an early end": (
        EVERY_FD.format("""os.write(fd, b'{"type": "Done", "serial": 1}\\n')"""),
        "crash",
    ),
}


@pytest.mark.parametrize(("source", "kind"), BAD_CELLS.values(), ids=BAD_CELLS)
def test_only_the_bad_cell_is_lost(runner, scratch_root, source, kind):
    result = run(
        runner,
        Step("import random\nx, r = 1, random.random()\nopen('log', 'a').write('a')", ("r",)),
        "y = 2\n1 / 0",
        Step(f"print('so far')\nx = 'spoilt'\n{source}", ("x",)),
        Step("z = x + y; log = open('log').read()\n!true", ("z", "r", "log")),
        cell_seconds=0.5 if kind == "time" else 30,
        memory_mb=120,
        processes=6,
        disk_mb=2,
    )
    assert kinds(result) == [None, "exception", kind, None]
    # Bytes written straight to a descriptor use another pipe, and may arrive first.
    assert "so far\n" in printed(result.steps[2])
    assert result.steps[2].answers == {"x": 1}
    assert result.steps[3].answers == {"z": 3, "r": result.steps[0].answers["r"], "log": "a"}
    assert result.notes == []
    assert not list(scratch_root.glob("*/*/work"))


@pytest.mark.parametrize("leaving", ["exit()", "quit()", "import sys; sys.exit(1)"])
def test_exit_ends_the_cell(runner, leaving):
    result = run(runner, f"x = 1\n{leaving}\nx = 2", take("x"))
    assert (result.steps[0].failure.line, result.steps[1].answers) == (2, {"x": 1})


@pytest.mark.parametrize(
    "source",
    [
        "import os; os.close(1); os.close(2)",
        "import sys; sys.stdout.close()",
        "import os; os.fork();",
        "import signal; signal.alarm(1);",
        "raise OSError('no errno')",
    ],
)
def test_mischief_does_not_reach_the_next_cell(runner, source):
    pause = "import time; time.sleep(1.1)" if "alarm" in source else "print('a')"
    result = run(runner, source, pause, "import os; os.system('echo b');")
    assert kinds(result)[1:] == [None, None]
    assert printed(result.steps[2]) == "b\n"


@pytest.mark.parametrize(
    "flood",
    [
        "for _ in range(200): print('x' * 10**6)",
        "import os\nfor _ in range(200): os.write(1, b'x' * 10**6)",
        "from IPython.display import HTML\nfor _ in range(20): display(HTML('x' * 10**7))",
        "for n in range(600): display(n)",
    ],
)
def test_output_is_cut_and_answers_are_intact(runner, flood):
    result = run(runner, Step(f"{flood}\nx = 1\n1 / 0", ("x",)), "print('next')")
    flooded, after = result.steps
    assert len(msgspec.json.encode(flooded.outputs)) < 2048 * 1024
    assert "left out" in flooded.outputs[-1]["text"]
    assert any(output["output_type"] == "error" for output in flooded.outputs)
    assert (flooded.answers, printed(after)) == ({"x": 1}, "next\n")


def test_a_capture_that_hangs_costs_one_answer(runner):
    steps = Step(HANGING_CAPTURE + "\na, b = 1, 2", ("a", "slow", "b")), Step("c = a + b", ("c",))
    result = run(runner, *steps, cell_seconds=0.5)
    answers = result.steps[0].answers
    assert (answers["a"], answers["b"], result.steps[1].answers) == (1, 2, {"c": 3})
    assert isinstance(restore(answers["slow"]), Other)
    assert kinds(result) == [None, None]
    assert result.notes == ["The value of slow could not be read."]


def test_cells_past_the_notebooks_budget_are_not_run(runner):
    hang = "import time; time.sleep(60)"
    result = run(
        runner, "x = 1", hang, hang, "2", take("x"), cell_seconds=0.4, notebook_seconds=0.7
    )
    assert kinds(result) == [None, "time", "time", "not_run", "not_run"]


def test_repeated_hangs_leave_time_for_later_cells(runner):
    hang = "import time; time.sleep(60)"
    result = run(runner, hang, hang, Step("x = 1", ("x",)), cell_seconds=2.5, notebook_seconds=4.8)
    assert kinds(result) == ["time", "time", None]
    assert result.steps[2].answers == {"x": 1}


def test_a_cell_that_dies_only_when_replayed_is_dropped(runner, course):
    flag = course / "venv/site-packages/replaying"
    fickle = f"import os\nif os.path.exists({str(flag)!r}): os._exit(1)"
    future = runner.submit(job("x = 1", fickle, WAIT + "os._exit(1)", take("x")))
    ((folder, _),) = waiting_children(runner._root.path)
    flag.touch()
    (folder / "go").touch()
    result = future.result()
    assert kinds(result) == [None, None, "crash", None]
    assert result.steps[3].answers == {"x": 1}
    assert "behaved differently" in result.notes[0]


def test_a_large_cell_and_many_short_processes_are_fine(runner):
    large = "x = len('" + "a" * 300_000 + "')"
    result = run(runner, Step(large, ("x",)), "for _ in range(12):\n    !true", processes=3)
    assert kinds(result) == [None, None]
    assert result.steps[0].answers == {"x": 300_000}
