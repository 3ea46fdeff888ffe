"""When the runner or the machine fails, no student does, and nothing is left behind."""

import os
import signal
import subprocess
import sys
from contextlib import nullcontext

import psutil
import pytest

from fitmark.runner import LocalRunner, scratch
from fitmark.runner.faults import MachineFault
from fitmark.runner.job import Step

from .helpers import (
    WAIT,
    eventually,
    is_alive,
    job,
    kinds,
    linux_only,
    python,
    release_until_done,
    run,
    waiting_children,
)

pytestmark = linux_only
ANSWER = Step("x = 1", ("x",))


@pytest.mark.parametrize("victim", ["child", "supervisor", "template"])
def test_a_job_is_retried_when_a_process_is_killed(runner, temporary, victim):
    # Killing the shared runner's template would replace it with one that other tests do not expect.
    with LocalRunner(jobs=2) if victim == "template" else nullcontext(runner) as used:
        futures = [used.submit(job(WAIT, ANSWER)) for _ in range(2)]
        children = [child for _, child in waiting_children(used._root.path, 2)]
        {
            "child": children[0],
            "supervisor": used._supervisors[0].process,
            "template": used._template.process,
        }[victim].kill()
        eventually(lambda: not all(map(is_alive, children)))
        for result in release_until_done(used._root.path, futures):
            assert (result.error, kinds(result)) == (None, [None, None])
            assert result.steps[1].answers == {"x": 1}


def test_a_second_kill_is_the_runners_error(runner, scratch_root):
    future = runner.submit(job(WAIT, ANSWER))
    for _ in range(2):
        ((_, child),) = waiting_children(scratch_root)
        child.kill()
        eventually(lambda child=child: not is_alive(child))
    assert "ran out of memory" in future.result().error
    assert future.result().steps == []
    assert run(runner, ANSWER).steps[0].answers == {"x": 1}


def test_a_full_disk_is_the_runners_error(runner):
    result = runner.submit(job("import errno; raise OSError(errno.ENOSPC, 'full')")).result()
    assert "is full" in result.error and result.steps == []


@pytest.mark.parametrize("name", ["../outside", "{}/outside", "a/../../outside", ""])
def test_a_jobs_files_stay_in_its_folder(tmp_path, name):
    with pytest.raises(MachineFault, match="outside the working folder"):
        scratch.Scratch(tmp_path, {name.format(tmp_path): b""}, {})
    assert list(tmp_path.iterdir()) == []


def test_waiting_for_a_core_is_not_counted(runner, scratch_root):
    work = """
start, began = time.process_time(), time.monotonic()
while time.monotonic() < began + 2 and time.process_time() < start + 0.5: pass
took = time.monotonic() - began"""
    future = runner.submit(job(WAIT, Step(work, ("took",)), cell_seconds=1.2))
    ((folder, child),) = waiting_children(scratch_root)
    core = child.cpu_affinity()[:1]
    child.cpu_affinity(core)
    (folder / "go").touch()
    spin = "end=$((SECONDS + 6)); while ((SECONDS < end)); do :; done"
    rivals = [psutil.Popen(["bash", "-c", spin], start_new_session=True) for _ in range(4)]
    try:
        for rival in rivals:
            rival.cpu_affinity(core)
        result = future.result()
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert result.steps[1].failure is None
    assert result.steps[1].answers["took"] > 1.2


GRADER = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
from fitmark.runner import LocalRunner
from fitmark.runner.job import Job, Step
runner = LocalRunner(jobs=1)
sleeper = Step("import subprocess; subprocess.Popen(['sleep', '60'])")
future = runner.submit(Job((sleeper, Step(sys.argv[1])), {}))
waiting = runner.submit(Job((), {}))
print("started", flush=True)
try:
    time.sleep(120)
except KeyboardInterrupt:
    runner.close()
    print(future.result(0).error, waiting.cancelled())
"""


@pytest.mark.parametrize(
    ("how", "when"), [("SIGKILL", "running"), ("SIGKILL", "warming"), ("SIGINT", "running")]
)
def test_nothing_outlives_the_grader(runner, temporary, how, when):
    with python(GRADER, WAIT, stdout=subprocess.PIPE, text=True) as grader:
        assert grader.stdout.readline() == "started\n"
        if when == "running":
            waiting_children(temporary)
        family = psutil.Process(grader.pid).children(recursive=True)
        assert len(family) >= (4 if when == "running" else 1)
        grader.send_signal(getattr(signal, how))
        said = grader.stdout.read()
    eventually(lambda: not any(map(is_alive, family)) and not list(temporary.iterdir()), 30)
    if how == "SIGINT":
        assert said == "grading was stopped. True\n"


def test_stale_scratch_folders_are_swept(temporary):
    live = scratch.ScratchRoot()
    stale, new = temporary / "fitmark-run-stale", temporary / "fitmark-run-new"
    (stale / "a/locked").mkdir(parents=True)
    (stale / "a/locked/file").touch()
    (stale / "a/locked").chmod(0)
    new.mkdir()
    for folder in stale, live.path:
        os.utime(folder, (0, 0))
    scratch.ScratchRoot().close()
    assert set(temporary.iterdir()) == {live.path, new}
    live.close()


def test_the_grader_imports_nothing_heavy():
    program = """
import sys, fitmark.runner.job
assert "subprocess" not in sys.modules
from fitmark.runner import ClusterRunner, LocalRunner, Unconfined
print(*{"numpy", "IPython", "distributed", "landlock"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
