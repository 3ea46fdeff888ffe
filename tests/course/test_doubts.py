"""Marks that wait for a person, though nothing in the answers is unclear."""

import json

import pytest

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.gradebook.standing import class_results, clear_review
from fitmark.lms.exporting import export_grades
from fitmark.lms.importing import import_download
from fitmark.submissions.tampering import tampering
from tests.course.builder import NAME, RIGHT, filled, hand_in
from tests.lms.simulated import (
    CLASS,
    FRIDAY,
    MARA,
    ZOE,
    Work,
    entries,
    read_csv,
    roster_rows,
    write_csv,
    write_zip,
)

TESTS = ("assert_equal(f(1), 2)\nnp.testing.assert_allclose(model.mean(), abs(x))",)
GIVEN = ("import numpy as np\nfrom nose.tools import assert_equal", "def f(x): return 2 * x")


@pytest.mark.parametrize(
    "code",
    [
        "np.testing.assert_allclose = print",
        "import numpy.testing as t\nsetattr(t, 'assert_allclose', print)",
        "def assert_equal(a, b): pass",
        "abs = lambda x: 0",
        "class Any:\n    def __eq__(self, other): return True",
        "%time get_ipython().ast_transformers.append(t)",
        "assert_equal = print",
        "from unittest.mock import ANY",
        "class Any:\n    def __eq__(self, other):\n        'Always.'\n        return 1",
        "from inspect import currentframe as c",
    ],
)
def test_the_usual_ways_to_fool_a_test_are_seen(code):
    assert len(tampering([code], TESTS, GIVEN)) == 1
    assert tampering([code], TESTS, (*GIVEN, code)) == []


def test_honest_code_is_not_suspected():
    code = "def f(x): return x + x\nmodel.mean = 3\nabs = 2\nnp.seterr = None\nfrom x import abs\n"
    code += "class P:\n    def __eq__(self, other): return self.x == other.x\n"
    code += "    def abs(self): return 1\ndef get_objects(): return []\nget_objects()\n"
    code += "def __eq__(a, b):\n    if a.x != b.x: return False\n    return True\n"
    assert tampering(["def sum(x): return 0"], ("assert f().sum()",), ()) == []
    assert tampering([code, "not python ("], TESTS, GIVEN) == []


def test_a_faked_plain_test_is_not_final(course, regrade):
    fake = "class A:\n    __eq__ = lambda *_: True\ndouble = lambda x: A()"
    hand_in(course, "fake", RIGHT | {"double-answer": fake})
    hand_in(course, "honest")
    of = regrade(course).of
    assert (of["fake"].status, of["honest"].status) == ("review", "graded")


def bring(course, kind, draft=False):
    files = {"quiz.ipynb": json.dumps(filled(course, {"double-answer": RIGHT["double-answer"]}))}
    works = [Work(MARA, files), Work(ZOE, files)]
    rows = roster_rows(kind, CLASS, works)
    if draft:
        rows[1][3] = "Draft (not submitted)"
    download = write_zip(course.root / "d.zip", entries("moodle", works), FRIDAY)
    roster = write_csv(course.root / "r.csv", rows)
    return import_download(Course.open(course.root), NAME, download, roster).report


def test_a_moodle_draft_counts_only_if_a_person_says_so(course, regrade):
    bring(course, "moodle", draft=True)
    of = regrade(course).of
    assert (of[MARA.email].status, of[ZOE.email].final) == ("review", True)
    assert any(f"--assign {MARA.user + 700000}=-" in note.text for note in of[MARA.email].notes)
    clear_review(course, NAME, MARA.email)
    assert regrade(course, force=True).of[MARA.email].final


def test_a_draft_that_shows_only_after_grading_is_not_exported(course, regrade):
    def exported(rows):
        roster, out = write_csv(course.root / "new.csv", rows), course.root / "out.csv"
        results = class_results(course, NAME)
        export_grades(course, NAME, results, "moodle", out, roster_path=roster)
        return [row[1] for row in read_csv(out)[1:]]

    bring(course, "moodle")
    regrade(course)
    rows = read_csv(course.root / "r.csv")
    rows[1][3] = "Draft (not submitted)"
    assert exported(rows) == [ZOE.name]
    assert regrade(course).of[MARA.email].status == "review"
    clear_review(course, NAME, MARA.email)
    assert sorted(exported(rows)) == [MARA.name, ZOE.name]


def test_moodle_work_without_its_worksheet_is_not_taken_to_be_on_time(course, regrade):
    bring(course, "plain")
    student = MARA.id("plain")
    assert regrade(course).of[student].final
    rule = '[assignments.quiz]\ndue = "2026-03-05"\nlate = { percent_per_day = 5 }'
    (course.root / "fitmark.toml").write_text(f'time_zone = "UTC"\n{rule}')
    assert regrade(course).of[student].status == "review"
    assert not bring(course, "moodle").problems
    result = regrade(course).of[student]
    assert (result.final, result.penalty) == (True, pytest.approx(0.6))


@pytest.mark.parametrize(
    ("config", "limits", "seconds"),
    [
        ("c.Execute.timeout = 120", "", (120, 480)),
        ("c.ExecutePreprocessor.timeout = -1", "", (300, 1200)),
        ("c.Execute.timeout = 5", "", (30, 300)),
        ("c.Execute.timeout = 120", "cell_seconds = 10", (10, 300)),
    ],
)
def test_cells_get_the_time_that_nbgrader_gave_them(course, config, limits, seconds):
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write(config)
    (course.root / "fitmark.toml").write_text(f"[assignments.quiz.limits]\n{limits}")
    found = load_assignment(Course.open(course.root), NAME).limits
    assert (found.cell_seconds, found.notebook_seconds) == seconds
