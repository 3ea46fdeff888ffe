"""The nine assignments. `make verify` proves every variant; this tries a few of each."""

import json
import re

import nbformat
import pytest

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.new_course import init_course
from fitmark.course.preparing.release import release
from fitmark.demo import simulate
from tests.course.builder import REPO

CHECKOUT = Course.open(REPO)
NAMES = CHECKOUT.assignments()


@pytest.fixture(scope="module")
def assignments():
    return {name: load_assignment(CHECKOUT, name) for name in NAMES}


def test_the_course_is_whole(assignments):
    kinds = [[question.kind for question in each.questions] for each in assignments.values()]
    assert len(kinds) == 9
    assert sum(each.count("key") for each in kinds) >= 150
    assert all(each.count("manual") >= 2 and "plain" not in each for each in kinds)
    assert all(len(each.pool.draws) >= 50 for each in assignments.values())


def test_the_map_of_outcomes_names_every_question(assignments):
    mapped = set(re.findall(r"`([\w-]+)`", (REPO / "docs" / "course.md").read_text()))
    asked = {question.id for each in assignments.values() for question in each.questions}
    assert asked - mapped == set()


@pytest.mark.parametrize("name", NAMES)
def test_the_tracked_release_is_current(assignments, name):
    folder = CHECKOUT.release(name)
    paths = [p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    tracked = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    wanted = assignments[name].release_files()
    # The versions are those of the machine that released it.
    assert b"pandas==" in tracked.pop("requirements.txt")
    stale = [file for file in tracked | wanted if tracked.get(file) != wanted.get(file)]
    assert stale == [], "run `make releases`"


@pytest.mark.parametrize("name", NAMES)
def test_a_source_notebook_is_easy_to_review(assignments, name):
    stored = json.loads((CHECKOUT.source(name) / f"{name}.ipynb").read_text())
    nbformat.validate(stored)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in stored["cells"])
    (notebook,) = assignments[name].notebooks
    for question in notebook.questions:
        assert question.title != question.id
        assert not any("fitmark" in cell["source"] for cell in notebook.model_answer(question))
        if question.kind == "manual":
            assert "MARK SCHEME" in notebook.forms.solved[question.index]["source"]
        for variable in re.findall(r'expect\(\s*"(\w+)"', question.hidden):
            assert f'"{variable}"' in notebook.cells[question.index]["source"]
            assert variable in question.prompt, question.id


@pytest.mark.parametrize("name", NAMES)
def test_it_verifies_and_a_simulated_class_sits_it(assignments, name, tmp_path, runner):
    init_course(tmp_path)
    course = Course.open(tmp_path)
    pool = json.loads(assignments[name].pool.as_file())
    pool["draws"] = pool["draws"][:3]
    (course.source(name) / "variants.json").write_text(json.dumps(pool))
    declared = course.source(name) / "variants.toml"
    declared.write_text(declared.read_text().replace("count = 50", "count = 3"))
    assert release(course, name, runner).problems == []

    personas = simulate.simulate_class(course, load_assignment(course, name), 13)
    for result in grade(course, name, runner).results:
        persona = personas[result.student]
        automatic = [question for question in result.questions if question.kind == "key"]
        lost = [(each.id, each.parts) for each in automatic if each.score != each.max_score]
        if persona in simulate.RIGHT:
            assert (lost, result.status) == ([], "graded"), persona.story
        elif persona is simulate.BLANK:
            assert (result.score, result.final) == (0, True)
        elif persona is simulate.FAILING_CELL or persona is simulate.EARLY_SLIP:
            assert len(lost) == 1, lost
