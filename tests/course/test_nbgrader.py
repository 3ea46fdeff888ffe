"""nbgrader's own commands, and courses written for it."""

import csv
import getpass
import json

import nbformat

from fitmark.course.preparing.release import release
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.standing import class_results
from tests.course.builder import (
    NAME,
    RIGHT,
    answer,
    command,
    filled,
    graded,
    hand_in,
    make_course,
    mark_by_hand,
    outcomes,
    quiz,
    save_source,
    task,
    text,
)


def test_the_whole_exchange_round_trip_with_stock_commands(tmp_path, regrade):
    stub = "c.ClearSolutions.text_stub = 'Your words here.'"
    course = make_course(tmp_path / "course", quiz(), config=stub)
    (tmp_path / "exchange").mkdir()
    desk, student = tmp_path / "desk", getpass.getuser()
    desk.mkdir()
    (desk / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        "c.CourseDirectory.course_id = 'regression'"
    )
    command(course.root, "nbgrader", "generate_assignment", NAME)
    command(course.root, "nbgrader", "release_assignment", NAME)
    command(desk, "nbgrader", "fetch_assignment", NAME)
    notebook = desk / NAME / "quiz.ipynb"
    assert "Your words here." in notebook.read_text()
    assert "Not ready" in command(desk, "nbgrader", "validate", str(notebook)).stdout
    notebook.write_text(json.dumps(filled(course, RIGHT | {"p-answer": "p = odds"})))
    assert "Success" in command(desk, "nbgrader", "validate", str(notebook)).stdout
    notebook.rename(notebook.with_name("quiz-Copy1.ipynb"))
    command(desk, "nbgrader", "submit", NAME)
    command(course.root, "nbgrader", "collect", NAME)
    hand_in(course, "other")
    command(course.root, "nbgrader", "autograde", NAME)
    mark_by_hand(course, student, "words", 2, "Nearly there.")
    command(course.root, "nbgrader", "generate_feedback", NAME, "--student", student)
    command(course.root, "nbgrader", "release_feedback", NAME)
    command(desk, "nbgrader", "fetch_feedback", NAME)
    command(course.root, "nbgrader", "export")

    (page,) = (desk / NAME / "feedback").rglob("quiz-Copy1.html")
    assert "is the odds" in page.read_text()
    assert "Nearly there." in page.read_text()
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        exported = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (float(exported[student]), exported["other"]) == (9, "")
    by_stock_commands = class_results(course, NAME)
    assert regrade(course, force=True).results == by_stock_commands

    closed = 'time_zone = "UTC"\n[assignments.quiz]\ncloses = "2001-01-01 12:00"\n'
    closed += f'handed_in.{student} = "on time"\n'
    (course.root / "fitmark.toml").write_text(closed)
    regrade(course)
    done = command(course.root, "fitmark", "feedback", NAME, "--solutions", "--release", expect=1)
    assert "other did not hand in through it" in done.stderr
    command(desk, "nbgrader", "fetch_feedback", NAME)
    assert "multiplies the odds of a pass" in page.read_text()
    assert "Published" in command(course.root, "fitmark", "release", NAME).stdout


def test_a_source_notebook_checks_itself_in_an_ordinary_kernel(course):
    source = str(course.source(NAME) / "quiz.ipynb")
    assert "Success" in command(course.root, "nbgrader", "validate", source).stdout


def plain_course(tmp_path):
    cells = [
        text("intro", "Write `square` and `share`."),
        answer("code", "def square(x):\n    return x * x\ndef share():\n    return 2"),
        graded("visible", 1, "assert square(2) == 4", "import sys; print('!', file=sys.stderr)"),
        graded("truth", 1, "", "square(-3) == 9"),
        graded("partial", 2, "import numpy as np", "np.float64(share())"),
    ]
    course = make_course(tmp_path / "course", cells)
    (course.source(NAME) / "data" / "study.csv").unlink()
    second = [answer("code", "from helper import TEN\nx = TEN"), graded("ten", 1, "", "x == 10")]
    save_source(course.root, [*second, task("style", 2, "Write tidy code.")], "second")
    (course.source(NAME) / "helper.py").write_text("TEN = 10")
    # As an older Jupyter saved it, in a course that knows nothing of fitmark.
    old = nbformat.read(course.source(NAME) / "second.ipynb", 4)
    for cell in old.cells:
        del cell["id"]
    (course.source(NAME) / "second.ipynb").write_text(json.dumps(old | {"nbformat_minor": 2}))
    (course.root / "nbgrader_config.py").write_text("")
    return course


def hand_in_both(course, student, first, second):
    hand_in(course, student, {"code": first})
    content = filled(course, {}, "second")
    content["cells"][0]["source"] = second
    folder = hand_in(course, student, content=content, file="second.ipynb")
    (folder / "helper.py").write_text("TEN = 11")


def test_plain_tests_are_released_and_graded_unchanged(tmp_path, runner, regrade):
    course = plain_course(tmp_path)
    found = release(course, NAME, runner)
    assert (found.problems, found.plain_tests) == ([], ["visible", "truth", "partial", "ten"])
    hand_in_both(course, "a", "square = lambda x: x**2\nshare = lambda: 0.5", "x = 10")
    wrong = "square = lambda x: 2 * x\nshare = lambda: 0"
    hand_in_both(course, "b", wrong, "import helper\nx = helper.TEN")
    of = regrade(course).of
    assert [question.score for question in of["a"].questions] == [1, 1, 0.5, 1, None]
    assert [question.score for question in of["b"].questions] == [1, 0, 0, 1, None]
    assert outcomes(of["a"])["partial"] == "partial"
    assert sorted(path.name for path in course.feedback("a", NAME).iterdir()) == [
        "quiz.html",
        "second.html",
    ]


def test_a_gradebook_that_stock_nbgrader_filled_is_taken_over_whole(tmp_path, regrade):
    course = plain_course(tmp_path)
    command(course.root, "nbgrader", "generate_assignment", NAME)
    hand_in_both(course, "a", "square = lambda x: x**2\nshare = lambda: 2", "x = 10")
    command(course.root, "nbgrader", "autograde", NAME)
    with open_gradebook(course) as gradebook:
        gradebook.find_grade("style", "second", NAME, "a").manual_score = 1.5
        gradebook.find_comment("style", "second", NAME, "a").manual_comment = "Tidy."
        gradebook.db.commit()
    result = regrade(course).of["a"]
    assert (result.status, result.score, result.questions[-1].comment) == ("graded", 6.5, "Tidy.")
    assert len(list((course.state / "backups").iterdir())) == 1
