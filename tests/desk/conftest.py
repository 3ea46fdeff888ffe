import shutil

import pytest

from fitmark.assignments.folder import Course
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from tests.course.builder import NAME, make_course
from tests.desk import classroom


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("desk") / "course", classroom.cells())
    with Runner(course, trusted=True) as runner:
        found = release(course, NAME, runner)
        assert found.ok, found.problems
        classroom.hand_in_class(course)
        grade(course, NAME, runner)
        yield course.root, runner


@pytest.fixture
def course(graded_class, tmp_path):
    return Course.open(shutil.copytree(graded_class[0], tmp_path / "course"))


@pytest.fixture
def regrade(graded_class, course):
    return lambda **options: grade(Course.open(course.root), NAME, graded_class[1], **options)


@pytest.fixture
def ana(course):
    marker = classroom.Marker(course, "Ana")
    yield marker
    marker.desk.close()


@pytest.fixture
def ben(course):
    marker = classroom.Marker(course, "Ben")
    yield marker
    marker.desk.close()


@pytest.fixture
def server(course):
    server = classroom.Server(course)
    yield server
    server.kill()
