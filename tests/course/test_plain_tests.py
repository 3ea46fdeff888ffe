"""Tests written for stock nbgrader give the marks that they would give in Jupyter."""

import json

import pytest
from nbformat.v4 import new_code_cell

from fitmark.course.preparing.release import release
from tests.course.builder import (
    NAME,
    answer,
    filled,
    graded,
    hand_in,
    make_course,
    page_of,
    save_source,
    text,
    written,
)

CASE = "import unittest\nclass T(unittest.TestCase):\n    def test(self): assert f(3) == 6\n"
ENDINGS = {
    "main": CASE + "unittest.main(exit=False)",
    "main-not-last": CASE + "unittest.main(argv=[''], exit=False, verbosity=2)\nprint('done')",
    "stderr": "import sys\nif f(3) != 6: print('FAILED', file=sys.stderr)",
    "words": "import sys\nprint('Test failed' if f(3) != 6 else '0 failed', file=sys.stderr)",
    "german": "import sys\nif f(3) != 6:\n    sys.stderr.write(f'Leider nicht {f(3)}')",
    "logged": "import logging\nif f(3) != 6: logging.error('f(3) should be 6')",
    "caught": "import traceback\ntry: 1 / (f(3) == 6)\nexcept Exception: traceback.print_exc()",
    "chatter": "import sys\nprint('standard error: 0.3', file=sys.stderr)\nassert f(3) == 6",
    "warns": "import warnings\nwarnings.warn('FAILED to converge')\nassert f(3) == 6",
}
F = [text("prompt", "## Double\n\nWrite `f(x)`."), answer("f", "def f(x):\n    return 2 * x")]


@pytest.fixture
def released(tmp_path, runner):
    def released(cells, **others):
        course = make_course(tmp_path / "course", cells)
        (course.source(NAME) / "data" / "study.csv").unlink()
        (course.root / "fitmark.toml").write_text('[assignments.quiz]\nfiles = ["*.ipynb"]')
        for name, more in others.items():
            save_source(course.root, more, name)
        found = release(course, NAME, runner)
        assert found.ok, found.problems
        return course

    return released


def test_a_test_can_fail_without_raising(released, regrade):
    course = released([*F, *(graded(name, 1, "f(1)", code) for name, code in ENDINGS.items())])
    hand_in(course, "right", {"f": "f = lambda x: x + x"})
    hand_in(course, "wrong", {"f": "f = lambda x: x * x"})
    of = regrade(course).of
    assert [each.score for each in of["right"].questions] == [1] * len(ENDINGS)
    assert [each.score for each in of["wrong"].questions] == [0] * len(ENDINGS)


def test_only_later_tests_see_a_hidden_tests_variables(released, regrade):
    course = released(
        [
            *F,
            graded("one", 1, "want = 2\nassert f(1) == want", "x, want = 4321, 8642\nf(x) == want"),
            text("more", "## More\n\nSet `y`."),
            answer("y", "y = want + 1"),
            graded("two", 1, "assert y == 3", "assert (x, want) == (4321, 8642)"),
        ]
    )
    hand_in(course, "s", {"f": "f = lambda x: x + x", "y": "y = want + 1\n%whos\nprint(dir())"})
    assert regrade(course).of["s"].score == 2
    page = page_of(course, "s")
    assert "Data/Info" in page
    assert "8642" not in page
    assert "4321" not in page


def test_a_notebook_can_run_another_and_open_itself(released, regrade):
    course = released([*F, graded("one", 1, "f(1)", "assert f(4321) == 8642")])
    own = "import json\nassert 'g = f' in str(json.load(open('sequel.ipynb'))['cells'])"
    second = [new_code_cell("%run quiz.ipynb", id="run"), text("ask", "## Again\n\nSet `g`.")]
    second += [answer("g", "g = f"), graded("two", 1, "assert g(1) == 2", own)]
    save_source(course.root, second, "sequel")
    first = filled(course, {"f": "f = lambda x: x + x"})
    hand_in(course, "s", content=first, file="quiz (1).ipynb")
    second[2] = second[2] | {"source": "g = f\nprint(open('quiz.ipynb').read()[-5000:])"}
    second[3] = second[3] | {"source": "assert g(1) == 2"}
    hand_in(course, "s", content=first | {"cells": second}, file="sequel.ipynb")
    result = regrade(course).of["s"]
    assert (result.score, result.status) == (2, "graded")
    assert "8642" not in (course.feedback("s", NAME) / "sequel.html").read_text()


def test_a_notebook_for_reading_needs_no_note(released, regrade):
    cells = [*F, graded("one", 1, "assert f(1) == 2", ""), written("words", 1, "Twice.")]
    reading = [F[0], text("notes", "Read this first."), new_code_cell("f = abs", id="demo")]
    course = released(cells, reading=reading)
    as_released = json.loads((course.release(NAME) / "reading.ipynb").read_text())
    for student in ("with", "without"):
        hand_in(course, student, {"f": "f = lambda x: x + x"})
    hand_in(course, "with", content=as_released, file="reading.ipynb")
    hand_in(course, "blank", {})
    hand_in(course, "blank", content=as_released, file="Notes (1).ipynb")
    of = regrade(course).of
    assert [(of[s].notes, of[s].final, of[s].score) for s in ("with", "without")] == [
        ((), True, 1)
    ] * 2
    assert (of["blank"].status, of["blank"].final) == ("graded", True)
