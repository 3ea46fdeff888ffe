import tempfile

import pytest

from fitmark.runner import LocalRunner, Unconfined
from fitmark.runner.place import Folders

from .helpers import has_landlock, job


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A course with a folder of libraries inside it, and a private folder inside that."""
    course = tmp_path_factory.mktemp("course")
    for name in (
        "source/answers.txt",
        "venv/site-packages/course_library.py",
        "venv/site-packages/exchange/inbound.txt",
        "venv/site-packages/fitmark/shipped/solution.txt",
    ):
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text("value = 42")
    return course


@pytest.fixture(scope="session")
def shared(tmp_path_factory, course):
    shared = tmp_path_factory.mktemp("shared")
    (shared / "big.csv").write_text("x\n1\n2\n")
    (shared / "way-in").symlink_to(course / "source")
    return shared


@pytest.fixture(scope="session")
def runner(course, shared):
    libraries = course / "venv/site-packages"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_SECRET", "hunter2")
        patch.syspath_prepend(libraries)
        patch.syspath_prepend(course)
        runner = LocalRunner(Folders((course, libraries / "exchange"), (shared,)), jobs=2)
    with runner:
        try:
            runner.submit(job("1")).result()
        except Unconfined as error:
            if has_landlock():
                raise
            pytest.skip(error.reason)
        yield runner


@pytest.fixture
def scratch_root(runner):
    return runner._root.path


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where runners made by this test, or by its subprocesses, put their scratch folders."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder
