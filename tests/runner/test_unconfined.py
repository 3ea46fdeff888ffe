"""Where there is no confinement: refusal, and the fresh-process runner."""

import subprocess
import sys
from contextlib import closing

import pytest

from fitmark.runner import LocalRunner, Unconfined, launch, local
from fitmark.runner.job import Step
from fitmark.runner.machine import Machine
from fitmark.runner.place import Folders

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


@pytest.fixture(autouse=True)
def no_container(monkeypatch):
    monkeypatch.setenv("FITMARK_CONTAINER", "none")


@pytest.fixture
def other_system(monkeypatch):
    monkeypatch.setattr(local, "why_never_confined", lambda: "this is a test")


def test_untrusted_work_is_refused(other_system):
    with pytest.raises(Unconfined, match=r"this is a test.*container.*trust"):
        Machine(Folders()).place()


def test_a_fresh_process_does_the_same_work(other_system, runner):
    steps = (
        Step("import numpy as np, pandas as pd\nx = np.random.default_rng().random()", ("x",)),
        Step("rows = len(pd.read_csv('C:/me/loans.csv'))\nprint(rows)", ("rows",)),
        "import os; os.system('echo out');",
        "pd.Series([1, 2]).plot();",
        "input()",
        Step("import time; x = 0; time.sleep(60)", ("x",)),
        Step("rows == 3", test=True),
        "os._exit(3)",
    )
    with closing(Machine(Folders(), jobs=1, trusted=True)) as machine:
        result = run(machine.place(), *steps, cell_seconds=2)
    assert kinds(result) == [None] * 4 + ["input", "time", None, "crash"]
    assert printed(result.steps[2]) == "out\n"
    assert "image/png" in result.steps[3].outputs[0]["data"]
    confined = run(runner, *steps, cell_seconds=2)
    assert result.notes == confined.notes
    assert [(s.answers, s.value, s.failure) for s in result.steps] == [
        (s.answers, s.value, s.failure) for s in confined.steps
    ]


GRADER = """
import sys
from fitmark.runner import local
from fitmark.runner.job import Job, Step
local.LocalRunner(confined=False).submit(Job((Step(sys.argv[1]),), {})).result()
"""


def test_a_fresh_process_does_not_outlive_the_grader(temporary):
    with python(GRADER, WAIT) as grader:
        ((_, child),) = waiting_children(temporary)
        grader.kill()
    eventually(lambda: not is_alive(child) and not list(temporary.iterdir()), 30)


def test_the_fresh_runner_needs_nothing_that_only_linux_has():
    program = """
import os, select, sys, psutil, subprocess
sys.modules.update(dict.fromkeys(["fcntl", "termios", "resource", "landlock", "pyseccomp"]))
del os.fork, os.killpg, os.sched_getaffinity, select.poll
from fitmark.runner import local, supervisor, fresh, cluster
import fitmark.runner.confinement.selftest, fitmark.runner.child.start"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def sabotage_template(monkeypatch, sabotage):
    """Have the template run `sabotage` as it starts."""
    start = subprocess.Popen

    def start_sabotaged(command, **options):
        command[3] = command[3].replace("main()", f"exec({sabotage!r}); main()")
        return start(command, **options)

    def start_module(module, *arguments, **options):
        with monkeypatch.context() as patch:
            if module == "template":
                patch.setattr(subprocess, "Popen", start_sabotaged)
            return launch.start_module(module, *arguments, **options)

    monkeypatch.setattr(local, "start_module", start_module)


NO_LANDLOCK = "import landlock.plumbing as p; p.SYSCALL_CREATE_RULESET = 9999"
LATE_FAULT = """
import io, sys, types
def fail():
    sys.stderr = io.StringIO()  # As the real one redirects it.
    raise TypeError("too\\nold")
sys.modules["fitmark.runner.child.kernel"] = types.SimpleNamespace(Kernel=fail)"""


@linux_only
def test_a_linux_without_landlock_is_refused_unless_trusted(monkeypatch):
    sabotage_template(monkeypatch, NO_LANDLOCK)
    with LocalRunner(jobs=1) as runner, pytest.raises(Unconfined, match="Landlock syscalls"):
        runner.submit(job("1")).result()
    with closing(Machine(Folders(), jobs=1, trusted=True)) as machine:
        assert run(machine.place(), Step("x = 1", ("x",))).steps[0].answers == {"x": 1}


@linux_only
def test_a_missing_libseccomp_names_its_package(monkeypatch):
    sabotage_template(monkeypatch, "import ctypes.util; ctypes.util.find_library = lambda _: None")
    with pytest.raises(Unconfined, match="apt install libseccomp2"):
        Machine(Folders(), jobs=1).place()


@linux_only
def test_confinement_that_does_not_hold_fails_its_self_test(monkeypatch, runner):
    sabotage = """
import ctypes, landlock
from fitmark.runner.child.kernel import Kernel
landlock.Ruleset.apply = lambda self: ctypes.CDLL(None).prctl(38, 1, 0, 0, 0)
Kernel.rehearse = lambda self: None"""
    sabotage_template(monkeypatch, sabotage)
    with LocalRunner(jobs=1) as leaky, pytest.raises(Unconfined, match="could read a file outside"):
        leaky.submit(job("1")).result()


@linux_only
@pytest.mark.parametrize(
    ("sabotage", "said"),
    [
        ("raise ImportError('numpy is broken')", "numpy is broken"),
        ("import os; os.kill(os.getpid(), 9)", "if memory ran out"),
        (LATE_FAULT, "TypeError: too old"),
    ],
)
def test_a_template_that_cannot_start_says_why(monkeypatch, sabotage, said):
    sabotage_template(monkeypatch, sabotage)
    with LocalRunner(jobs=1) as runner:
        assert said in runner.submit(job("1")).result().error
