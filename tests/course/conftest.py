import shutil

import pytest

from fitmark.assignments.folder import Course
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from tests.course.builder import NAME, make_course, quiz

VARIANTS = "count = 12\n[rows]\nstudy = 250\n[values]\nhours = [6.5, 7, 8, 9]\n"


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    """One warm runner for every test's course."""
    course = make_course(tmp_path_factory.mktemp("runner") / "course", quiz())
    with Runner(course, trusted=True) as runner:
        yield runner


def _released(factory, runner, cells, variants=None):
    course = make_course(factory.mktemp("released") / "course", cells, variants)
    found = release(course, NAME, runner)
    assert found.ok, found.problems
    return course.root


@pytest.fixture(scope="session")
def released_quiz(tmp_path_factory, runner):
    return _released(tmp_path_factory, runner, quiz())


@pytest.fixture(scope="session")
def released_varied_quiz(tmp_path_factory, runner):
    return _released(tmp_path_factory, runner, quiz(varied=True), VARIANTS)


def _copy(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "course")
    config = copy / "nbgrader_config.py"
    config.write_text(config.read_text().replace(str(root.parent), str(tmp_path)))
    return Course.open(copy)


@pytest.fixture
def course(released_quiz, tmp_path):
    return _copy(released_quiz, tmp_path)


@pytest.fixture
def varied(released_varied_quiz, tmp_path):
    return _copy(released_varied_quiz, tmp_path)


@pytest.fixture
def regrade(runner):
    """Grades afresh from the folder, as a new command would. `.of` has the results by student."""

    def regrade(course, **options):
        graded = grade(Course.open(course.root), NAME, runner, **options)
        graded.of = {result.student: result for result in graded.results}
        return graded

    return regrade
