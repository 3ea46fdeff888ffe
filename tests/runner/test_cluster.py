"""A real scheduler and real workers, on loopback."""

import json
import socket
import subprocess
import sys
import threading

import psutil
import pytest

from fitmark.errors import FitmarkError
from fitmark.runner import ClusterRunner, Unconfined, cluster
from fitmark.runner.job import Step
from fitmark.runner.place import Folders

from .helpers import (
    WAIT,
    eventually,
    is_alive,
    job,
    kinds,
    release_until_done,
    run,
    waiting_children,
)

distributed = pytest.importorskip("distributed")


@pytest.fixture
def start(temporary, tmp_path):
    started = []

    def start(role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *map(str, arguments)]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
            process.wait()


def test_a_cluster_from_start_to_loss(start, runner, course, temporary, tmp_path, monkeypatch):
    monkeypatch.setenv("FITMARK_CONTAINER", "none")
    described = tmp_path / "scheduler.json"
    scheduler = start("scheduler", "--port", 0, "--scheduler-file", described)
    eventually(lambda: described.exists() and described.read_text().strip().endswith("}"))
    address = json.loads(described.read_text())["address"]

    with monkeypatch.context() as patch, pytest.raises(FitmarkError, match="has no workers"):
        patch.setattr(cluster, "WAIT_FOR_WORKERS_SECONDS", 0.2)
        ClusterRunner(address)

    workers = [start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)

    with monkeypatch.context() as patch, pytest.raises(FitmarkError, match="the same fitmark"):
        patch.setattr(cluster, "code_version", lambda: "fitmark 0.0.1")
        ClusterRunner(address)

    # One worker has another pandas, and then one has a check that raises.
    for fault, said in (
        ("lambda: real().replace('pandas ', 'pandas 0.')", r"has pandas 0\.[\d.]+, but .* pandas"),
        ("lambda: 1 / 0", "could not be checked .ZeroDivisionError"),
    ):
        change = "from fitmark.runner import cluster as c; real = c.code_version; c.real = real\n"
        with distributed.Client(address, set_as_default=False) as client:
            one = list(client.nthreads())[:1]
            client.run(exec, f"{change}c.code_version = {fault}", {}, workers=one)
            with pytest.raises(FitmarkError, match=said):
                ClusterRunner(address)
            undo = "from fitmark.runner import cluster as c; c.code_version = c.real"
            client.run(exec, undo, workers=one)

    steps = (
        Step("import numpy, pandas\nx = numpy.random.rand()", ("x",)),
        Step("rows = len(pandas.read_csv('data/loans.csv'))", ("rows",)),
        f"open({str(course / 'source/answers.txt')!r})",
    )
    with ClusterRunner(address) as remote:
        assert remote.slots == 2
        futures = [remote.submit(job(*steps, WAIT, seed=seed)) for seed in range(4)]
        waiting_children(temporary, 2)
        family = workers[0].children(recursive=True)
        workers[0].kill()
        eventually(lambda: not any(map(is_alive, family)), 30)
        results = release_until_done(temporary, futures)
        for seed, result in enumerate(results):
            assert result.error is None
            assert result.steps[:3] == run(runner, *steps, seed=seed).steps
            assert kinds(result) == [None, None, "exception", None]

        parent = Step("import os; parent = os.getppid()", ("parent",))
        assert run(remote, parent).steps[0].answers == run(remote, parent).steps[0].answers

        with distributed.Client(address, set_as_default=False) as client:
            client.run(
                exec, "from fitmark.runner import local; local.why_never_confined = 'x'.upper"
            )
        other = ClusterRunner(address, Folders((tmp_path,)))
        with other, pytest.raises(Unconfined, match="on a worker, X"):
            other.submit(job("1")).result()

        with ClusterRunner(address) as other:
            stranded = other.submit(job(WAIT))
            waiting_children(temporary)
            monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_SECONDS", 0.2)
            remote._closed.set()  # Keeps this one from giving up too.
            workers[1].kill()
            with pytest.raises(FitmarkError, match="lost all its workers"):
                stranded.result()

        # Dask does not always report a job that the scheduler never heard of. The watcher does.
        monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_SECONDS", 600)
        remote._closed.clear()
        threading.Thread(target=remote._watch, daemon=True).start()
        stranded = remote.submit(job("1"))
        scheduler.kill()
        with pytest.raises(FitmarkError, match="Lost the scheduler"):
            stranded.result(timeout=120)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "nonsense://x":
            with pytest.raises(FitmarkError, match="Cannot reach a Dask scheduler"):
                ClusterRunner(address)


def test_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(FitmarkError, match="cluster extra"):
        ClusterRunner("unused")
