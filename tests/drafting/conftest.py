import pytest

from fitmark.assignments.folder import Course
from fitmark.course.drafting.draft import write_draft
from fitmark.course.drafting.request import Request
from fitmark.course.preparing.new_course import init_course
from fitmark.course.running import Runner
from tests.drafting.simulated import survey


@pytest.fixture(scope="package")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafts") / "course"
    init_course(folder, empty=True)
    with (folder / "nbgrader_config.py").open("a") as file:
        file.write(f"c.Exchange.root = {str(folder.parent / 'exchange')!r}\n")
    return Course.open(folder)


@pytest.fixture(scope="package")
def runner(course):
    with Runner(course, trusted=True) as runner:
        yield runner


@pytest.fixture
def ask(tmp_path):
    def ask(model, formula, table=None, **options):
        (survey() if table is None else table).to_csv(tmp_path / "My survey.csv", index=False)
        return Request(tmp_path / "My survey.csv", model, formula, **options)

    return ask


@pytest.fixture
def draft(course, runner, ask):
    return lambda name, *asked, **options: write_draft(
        course, name, ask(*asked, **options), 1, runner
    )
