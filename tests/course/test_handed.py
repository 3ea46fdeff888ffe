"""Work is marked on what it was handed, by workers as by the grader itself."""

import json
import shutil

import pytest

from fitmark.assignments.folder import Course
from fitmark.course.grading import grade as grading
from fitmark.course.grading import stages
from fitmark.course.preparing.release import release
from fitmark.stamps import without_stamp
from tests.course.builder import NAME, RIGHT, edit_source, filled, hand_in, page_of


def typed_numbers(course, regrade):
    """A notebook whose numbers are right only on the data as it is now."""
    hand_in(course, "first")
    eta = regrade(course).of["first"].questions[1].parts[0].number
    return filled(course, RIGHT | {"eta-answer": f"eta = {eta}"})


def release_on_other_data(course, runner):
    table = course.source(NAME) / "data" / "study.csv"
    table.write_text("\n".join(table.read_text().split("\n")[:200]))
    assert release(Course.open(course.root), NAME, runner).ok


def test_work_that_was_still_out_is_marked_on_its_own_data(course, regrade, runner):
    content = typed_numbers(course, regrade)
    release_on_other_data(course, runner)
    hand_in(course, "out", content=content)
    bare = [
        {"cell_type": cell["cell_type"], "source": without_stamp(cell["source"])}
        for cell in content["cells"]
    ]
    hand_in(course, "unnamed", content={"cells": bare})
    hand_in(course, "new")
    hand_in(course, "copied", RIGHT | {"eta-answer": content["cells"][6]["source"]})
    of = regrade(course).of
    scores = {student: result.score for student, result in of.items()}
    assert scores == {"first": 9, "out": 9, "unnamed": 9, "new": 9, "copied": 7}


def test_marks_lost_on_a_release_with_no_record_wait(course, regrade, runner):
    content = typed_numbers(course, regrade)
    release_on_other_data(course, runner)
    min((course.state / "releases").glob("*/0*.json")).unlink()
    hand_in(course, "out", content=content)
    result = regrade(course).of["out"]
    assert (result.status, [each.id for each in result.waiting]) == ("review", ["eta", "words"])


def test_the_notebook_of_a_copy_of_this_assignment_is_not_marked(course, regrade, runner):
    shutil.copytree(course.source(NAME), course.source("week2"))
    assert release(Course.open(course.root), "week2", runner).ok
    other = json.loads((course.release("week2") / "quiz.ipynb").read_text())
    for cell in other["cells"]:
        cell["source"] = RIGHT.get(cell["id"], cell["source"])
    hand_in(course, "other", content=other)
    hand_in(course, "both", content=other)
    hand_in(course, "both", RIGHT | {"p-answer": "p = odds"}, file="mine.ipynb")
    of = regrade(course).of
    assert (of["other"].status, of["both"].score) == ("failed", 7)
    assert "week2" in of["other"].notes[0].text


def everything(course, graded):
    shown = [path.read_text() for path in sorted(course.root.glob("autograded/*/*/*.ipynb"))]
    return graded.results, list(map(json.loads, shown)), [page_of(course, s) for s in graded.of]


@pytest.fixture
def a_class(course):
    hand_in(course, "right")
    hand_in(course, "slip", RIGHT | {"eta-answer": "eta = 7 * fit.params['hours']"})
    hand_in(course, "blank", {})
    return course


def test_a_change_of_points_marks_nothing_again(a_class, regrade, monkeypatch):
    assert repr(regrade(a_class).results) == repr(regrade(a_class).results)
    edit_source(a_class, '"points": 2', '"points": 3.5')
    edit_source(a_class, '"points": 1', '"points": 4')
    with monkeypatch.context() as patch:
        patch.setattr(stages, "Stages", None)
        reused = everything(a_class, regrade(a_class))
    assert reused == everything(a_class, regrade(a_class, force=True))
    assert reused[0][1].score == 18


def test_workers_give_the_same_marks_and_pages(a_class, regrade, monkeypatch):
    copy = Course.open(shutil.copytree(a_class.root, a_class.root.parent / "copy"))
    expected = everything(copy, regrade(copy))
    monkeypatch.setattr(grading, "SMALLEST_CLASS", 2)
    monkeypatch.setattr(stages, "Stages", None)
    assert everything(a_class, regrade(a_class)) == expected
