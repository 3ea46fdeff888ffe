"""However grading is stopped, running it again gives the marks of an unbroken run.

FITMARK_KILLS=50 runs the long version.
"""

import contextlib
import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from tests.course.builder import NAME, RIGHT, environment, hand_in, mark_by_hand, page_of

STUDENTS = [f"s{number}" for number in range(10)]


@pytest.fixture
def half_marked(course, regrade):
    """Two students were graded and hand marked; then one resubmitted, and the rest handed in."""
    for student in STUDENTS[:2]:
        hand_in(course, student)
    regrade(course)
    for student in STUDENTS[:2]:
        mark_by_hand(course, student, "words", 2, "Good.")
    for number, student in enumerate(STUDENTS):
        slip = {"p-answer": "p = odds"} if number % 2 else {"words": f"Answer {number}"}
        hand_in(course, student, RIGHT | slip)
    return course


def outcome(course, regrade):
    return regrade(course).results, [page_of(course, student) for student in STUDENTS]


def copy_of(course, name):
    return Course.open(shutil.copytree(course.root, course.root.parent / name))


AS_A_LARGE_CLASS = (
    "import runpy, fitmark.course.grading.grade as grade; "
    "grade.SMALLEST_CLASS, grade._BATCH = 2, 3; runpy.run_module('fitmark', run_name='__main__')"
)


def start_grading(course, workers=False):
    start = ["-c", AS_A_LARGE_CLASS] if workers else ["-m", "fitmark"]
    return subprocess.Popen(
        [sys.executable, *start, "grade", NAME],
        cwd=course.root,
        env=environment(course.root.parent / "home"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def files_written(course):
    folders = [course.state / "runs", course.root / "autograded", course.root / "feedback"]
    return sum(len(files) for folder in folders for _, _, files in os.walk(folder))


@pytest.mark.timeout(3600)
def test_kills_at_random_points_lose_nothing(half_marked, regrade):
    unbroken = copy_of(half_marked, "unbroken")
    expected = outcome(unbroken, regrade)
    for seed in range(int(os.environ.get("FITMARK_KILLS", 3))):
        luck, course = random.Random(seed), copy_of(half_marked, f"killed-{seed}")
        # Points are drawn by progress, so that they cover the run on a machine of any speed.
        point = luck.randrange(files_written(half_marked), files_written(unbroken))
        grader, started = start_grading(course, workers=seed % 4 > 0), set()
        while grader.poll() is None and not (started and files_written(course) >= point):
            with contextlib.suppress(psutil.Error):
                started.update(psutil.Process(grader.pid).children(recursive=True))
            time.sleep(0.002)
        time.sleep(luck.uniform(0, 0.02))
        if seed % 3 == 2:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(grader.pid, signal.SIGINT)
        else:
            grader.kill()
        grader.communicate()

        assert outcome(course, regrade) == expected, seed
        alive = psutil.wait_procs(started, timeout=30)[1]
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == [], seed
        shutil.rmtree(course.root)


@pytest.mark.parametrize("writes", [0, 3, 24])
def test_a_full_disk_loses_nothing(half_marked, regrade, monkeypatch, writes):
    expected = outcome(copy_of(half_marked, "unbroken"), regrade)
    write, left = Path.write_bytes, iter(range(writes))

    def write_until_full(path, content):
        if next(left, None) is None:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(OSError, match="No space"):
            regrade(half_marked)
    assert outcome(half_marked, regrade) == expected


def test_a_second_grader_says_so_and_waits(course, regrade):
    hand_in(course, "s")
    with locked(course):
        second = start_grading(course)
        assert "Waiting" in second.stderr.readline()
        regrade(course)
    second.communicate()
    assert second.returncode == 0
