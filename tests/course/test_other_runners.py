"""`fitmark grade` on a Dask cluster, and on a system with no confinement."""

import psutil
import pytest
from click.testing import CliRunner

from fitmark.cli import main
from fitmark.course.grading.grade import grade
from fitmark.course.running import Runner
from fitmark.gradebook.standing import class_results
from fitmark.runner import local
from tests.course.builder import NAME, RIGHT, hand_in


def test_a_cluster_that_loses_a_worker_gives_a_local_runs_marks(course, regrade):
    distributed = pytest.importorskip("distributed")
    for number in range(12):
        hand_in(course, f"s{number}", RIGHT | ({"p-answer": "p = odds"} if number % 3 else {}))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        doomed = psutil.Process(cluster.workers[0].pid)

        def kill_a_worker(what, done, total):
            if (what, done) == ("Grading", 3):
                doomed.kill()

        with Runner(course, scheduler=cluster.scheduler_address, trusted=True) as runner:
            remote = grade(course, NAME, runner, progress=kill_a_worker)
    assert not doomed.is_running()
    assert {result.score for result in remote.results} == {7, 9}
    assert remote.results == regrade(course, force=True).results


def test_unconfined_grading_needs_the_instructors_word(course, monkeypatch):
    monkeypatch.setattr(local, "why_never_confined", lambda: "this is a test")
    monkeypatch.setenv("FITMARK_CONTAINER", "none")
    monkeypatch.chdir(course.root)
    hand_in(course, "ann")
    refused = CliRunner().invoke(main, ["grade", NAME])
    assert (refused.exit_code, "--trust-submissions" in refused.output) == (1, True)
    assert class_results(course, NAME)[0].score is None
    assert CliRunner().invoke(main, ["grade", NAME, "--trust-submissions"]).exit_code == 0
    assert class_results(course, NAME)[0].score == 9
