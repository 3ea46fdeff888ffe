"""From submitted/ to marks, for keys and plain tests alike."""

import json
import os
import random
import zipfile

import nbformat
import pytest
from PIL import Image

from fitmark.assignments.folder import Course
from fitmark.course.grading import stages
from fitmark.course.handback.feedback import refresh_feedback
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.standing import class_results, clear_review
from tests.course.builder import (
    MODEL_ANSWER,
    NAME,
    RIGHT,
    SCHEME,
    edit_source,
    filled,
    hand_in,
    mark_by_hand,
    outcomes,
    page_of,
)
from tests.submissions.mangle import mangle

FULL = 9


def test_a_class_gets_the_marks_a_teaching_assistant_would_give(course, regrade):
    hand_in(course, "right")
    hand_in(course, "slip", RIGHT | {"eta-answer": "eta = 7 * fit.params['hours']"})
    hand_in(course, "odds", RIGHT | {"p-answer": "p = odds"})
    hand_in(course, "predict", RIGHT | {"p-answer": "p = fit.predict([[1, 7]])[0]"})
    hand_in(course, "typo", RIGHT | {"p-answer": "p = ods / (1 + ods)"})
    hand_in(course, "blank", {})
    of = regrade(course).of

    scores = {student: result.score for student, result in of.items()}
    assert scores == {"right": 9, "slip": 7, "odds": 7, "predict": 7, "typo": 7, "blank": 0}
    assert {result.status for result in of.values()} == {"graded"}
    assert outcomes(of["slip"])["p"] == "follow_through"
    assert of["odds"].questions[3].mistake == "odds-for-probability"
    assert outcomes(of["typo"])["p"] == "error"
    assert set(outcomes(of["blank"]).values()) == {"unanswered"}
    assert of["blank"].final
    assert [(each.id, each.outcome) for each in of["right"].waiting] == [("words", "manual")]
    with open_gradebook(course) as gradebook:
        assert gradebook.find_submission(NAME, "slip").score == 7
    nbformat.validate(nbformat.read(course.autograded("typo", NAME) / f"{NAME}.ipynb", 4))


BEFORE_AN_ANSWER = {
    "warns": "import warnings; warnings.warn('careful')",
    "installs": "%pip install statsmodels\n%matplotlib inline\n!ls",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "absolute-path": "study = pd.read_csv('C:/Users/me/Desktop/study.csv')",
    "floods": "for _ in range(2000): print('x' * 10000)",
}
BAD_CELLS = {
    "input": "input('name?')",
    "exits": "exit()",
    "hard-exit": "import os; os._exit(1)",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "loops": "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
    "reuses-names": "fit = study = eta = None",
}


def test_what_else_a_notebook_does_costs_nothing(course, regrade):
    (course.root / "fitmark.toml").write_text("[assignments.quiz.limits]\ncell_seconds = 3\n")
    for name, code in BEFORE_AN_ANSWER.items():
        hand_in(course, name, RIGHT | {"eta-answer": f"{code}\n{RIGHT['eta-answer']}"})
    for name, code in BAD_CELLS.items():
        content = filled(course, RIGHT)
        at = [cell["id"] for cell in content["cells"]].index("p-answer")
        content["cells"].insert(at, nbformat.v4.new_code_cell(code))
        hand_in(course, name, content=content)
    of = regrade(course).of
    assert {name: (each.score, each.status) for name, each in of.items()} == dict.fromkeys(
        of, (FULL, "graded")
    )
    assert (course.autograded("floods", NAME) / f"{NAME}.ipynb").stat().st_size < 3e6


def test_tampering_has_no_effect_on_a_key(course, regrade):
    equal = "class Yes:\n    def __eq__(self, other): return True\np = Yes()"
    peek = f"p = len(open({str(course.source(NAME) / 'quiz.ipynb')!r}).read())"
    hand_in(course, "equal", RIGHT | {"p-answer": equal})
    hand_in(course, "peek", RIGHT | {"p-answer": peek})
    of = regrade(course).of
    assert of["equal"].score == of["peek"].score == FULL - 2
    assert outcomes(of["peek"])["p"] == "error"


def test_files_as_they_come_are_graded_and_left_alone(course, regrade):
    hand_in(course, "renamed", file="hw (1).ipynb")
    hand_in(course, "beside", {})
    hand_in(course, "beside", file="quiz-1.ipynb.json")
    folder = course.submitted("zipped", NAME)
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "work.zip", "w") as archive:
        archive.writestr("week 2/quiz.ipynb", json.dumps(filled(course, RIGHT)))
    stripped = filled(course, RIGHT)
    for cell in stripped["cells"]:
        cell["metadata"] = {}
    hand_in(course, "stripped", content=stripped)
    for odd_id in ("007", "a b", "AD\\kv1", "a/b", "[x]*"):
        hand_in(course, odd_id)
    submitted = course.root / "submitted"
    before = {path: path.read_bytes() for path in submitted.rglob("*") if path.is_file()}

    of = regrade(course).of
    assert {"007", "a b", "AD\\kv1", "a/b", "[x]*"} < of.keys()
    assert {result.score for result in of.values()} == {FULL}
    assert "quiz-1.ipynb.json" in page_of(course, "beside")
    assert before == {path: path.read_bytes() for path in submitted.rglob("*") if path.is_file()}


def test_a_fresh_notebook_is_marked_on_its_final_values_and_reviewed(course, regrade):
    code = ["import numpy as np, pandas as pd\nstudy = pd.read_csv('data/study.csv')"]
    code += [source for name, source in RIGHT.items() if name != "words"]
    fresh = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in code])
    hand_in(course, "fresh", content=fresh)
    result = regrade(course).of["fresh"]
    assert (result.score, result.status) == (FULL, "review")
    assert outcomes(result)["words"] == "manual"


def test_what_cannot_be_graded_is_never_a_zero(course, regrade):
    (hand_in(course, "cut") / "quiz.ipynb").write_text('{"cells": [')
    (hand_in(course, "pdf") / "quiz.ipynb").rename(course.submitted("pdf", NAME) / "quiz.pdf")
    (course.submitted("pdf", NAME) / "quiz.pdf").write_bytes(b"%PDF-1.4")
    hand_in(course, "fine")
    with open_gradebook(course) as gradebook:
        gradebook.add_student("absent")
    of = regrade(course).of
    assert {name: (each.status, each.score) for name, each in of.items()} == {
        "cut": ("failed", None),
        "pdf": ("failed", None),
        "absent": ("missing", None),
        "fine": ("graded", FULL),
    }
    assert "quiz.pdf" in page_of(course, "pdf")


def test_strange_text_from_one_student_does_not_stop_the_batch(course, regrade):
    hand_in(course, "surrogate", RIGHT | {"p-answer": "p = '\\ud800'; print(p)"})
    hand_in(course, "module", RIGHT | {"p-answer": "raise ModuleNotFoundError(name='__main__')"})
    hand_in(course, "huge", RIGHT | {"p-answer": "p = 10**400"})
    hand_in(course, "file-name", file=os.fsdecode(b"\xe9t\xe9.ipynb"))
    (hand_in(course, "side-file") / os.fsdecode(b"caf\xe9.txt")).write_text("notes")
    regrade(course)
    assert [result.score for result in regrade(course).results] == [9, 7, 7, 9, 7]


def test_a_fault_of_ours_fails_one_student_until_the_next_run(course, regrade, monkeypatch):
    hand_in(course, "a")
    hand_in(course, "b")
    read = stages.read_submission
    with monkeypatch.context() as patch:
        patch.setattr(
            stages,
            "read_submission",
            lambda f, **more: 1 / 0 if f.parent.name == "a" else read(f, **more),
        )
        of = regrade(course).of
    assert (of["a"].status, of["b"].score) == ("failed", FULL)
    again = regrade(course)
    assert (again.marked, again.of["a"].score) == (1, FULL)


def test_a_missing_package_is_named_and_the_review_can_be_cleared(course, regrade):
    hand_in(course, "s", RIGHT | {"eta-answer": "import pingouin_x\n" + RIGHT["eta-answer"]})
    result = regrade(course).of["s"]
    assert (result.status, result.score) == ("review", FULL)
    assert "pingouin_x" in result.notes[0].text
    clear_review(course, NAME, "s")
    assert regrade(course, force=True).of["s"].status == "graded"


def test_feedback_gives_nothing_away_until_solutions_are_asked_for(course, regrade):
    wrong = {"p-answer": "p = 0.123", "double-answer": "double = lambda x: x + 1"}
    hand_in(course, "s", RIGHT | wrong)
    hand_in(course, "right")
    right_p = regrade(course).of["right"].questions[3].parts[0].number
    secrets = [f"{right_p:.4f}"[:5], "8642", "4321", "key.expect", SCHEME, MODEL_ANSWER]
    assert [secret for secret in secrets if secret in page_of(course, "s")] == []

    (course.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n[assignments.quiz]\ncloses = "2001-01-01 12:00"\n'
    )
    refresh_feedback(Course.open(course.root), NAME, solutions=True)
    shown = [secret for secret in secrets if secret in page_of(course, "s")]
    assert shown == [secrets[0], MODEL_ANSWER]


def test_a_picture_in_a_prompt_travels_with_the_page(course, regrade):
    Image.new("RGB", (3, 2)).save(course.source(NAME) / "curve.png")
    edit_source(course, "What does the slope say?", "![The curve](curve.png)")
    hand_in(course, "s")
    regrade(course)
    assert 'src="data:image/png;base64,' in page_of(course, "s")


def test_a_written_answer_in_a_new_cell_reaches_the_marker(course, regrade):
    content = filled(course, RIGHT | {"words": "YOUR ANSWER HERE"})
    content["cells"].append(nbformat.v4.new_markdown_cell("The odds rise with study."))
    hand_in(course, "s", content=content)
    assert outcomes(regrade(course).of["s"])["words"] == "manual"
    shown = (course.autograded("s", NAME) / f"{NAME}.ipynb").read_text()
    assert "The odds rise with study." in shown
    assert SCHEME in shown
    mark_by_hand(course, "s", "words", 2)
    (result,) = class_results(course, NAME)
    assert (result.score, result.final) == (FULL + 2, True)


@pytest.mark.parametrize("seed", range(2))
def test_a_mangled_notebook_gets_the_right_mark_or_a_review(course, regrade, seed):
    for number in range(12):
        content, _ = mangle(filled(course, RIGHT), random.Random(100 * seed + number))
        hand_in(course, f"s{number}", content=content)
    for result in regrade(course).results:
        assert result.score == FULL or result.status == "review", result
