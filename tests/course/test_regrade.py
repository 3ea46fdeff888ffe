"""Grading again does what is needed and loses no hand mark."""

import shutil
from contextlib import closing
from sqlite3 import connect

import pytest

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.standing import require_current
from tests.course.builder import (
    NAME,
    RIGHT,
    edit_source,
    graded,
    hand_in,
    mark_by_hand,
    outcomes,
    page_of,
    quiz,
    save_source,
)


@pytest.fixture
def marked(course, regrade):
    hand_in(course, "right", time="2027-03-14 03:30:00 UTC")
    at_eight = RIGHT | {"eta-answer": "eta = fit.params @ [1, 8]"}
    hand_in(course, "eight", at_eight, time="2027-03-15 12:00:00 UTC")
    regrade(course)
    mark_by_hand(course, "right", "words", 2.5, "Say by how much.")
    regrade(course)
    return course


def backups(course):
    return sorted((course.state / "backups").glob("*.db"))


def hand_marks_in(backup):
    with closing(connect(backup)) as db:
        return [row[0] for row in db.execute("select manual_score from grade") if row[0]]


def test_nothing_changed_means_nothing_done(marked, regrade):
    page = marked.feedback("right", NAME) / f"{NAME}.html"
    before = page.stat().st_mtime_ns
    again = regrade(marked)
    assert (again.marked, again.moves, page.stat().st_mtime_ns) == (0, [], before)
    assert "Say by how much." in page.read_text()
    assert regrade(marked, force=True).results == again.results


def test_a_changed_key_is_marked_from_stored_answers(marked, regrade):
    edit_source(marked, '\\"hours\\": 7}', '\\"hours\\": 8}')
    with pytest.raises(FitmarkError, match="fitmark grade"):
        require_current(marked, NAME)
    again = regrade(marked)
    assert (again.marked, again.ran) == (2, 0)
    assert [(m.student, m.before, m.after, m.causes) for m in again.moves] == [
        ("eight", 7, 9, ["key changed"]),
        ("right", 11.5, 9.5, ["key changed"]),
    ]


def test_changed_points_run_no_code(marked, regrade):
    edit_source(marked, '"points": 1', '"points": 5')
    again = regrade(marked)
    assert (again.ran, again.of["right"].score, again.of["right"].max_score) == (0, 15.5, 16)
    assert again.moves[0].causes == ["points changed"]


def test_a_hand_mark_is_queued_again_when_its_points_change(marked, regrade):
    edit_source(marked, '"points": 3', '"points": 2')
    result = regrade(marked).of["right"]
    assert (result.questions[-1].score, result.status) == (2.5, "review")
    assert "out of 3" in result.notes[0].text


def test_data_changed_after_release_moves_nobody(marked, regrade):
    path = marked.source(NAME) / "data" / "study.csv"
    path.write_text("".join(path.read_text().splitlines(True)[:300]))
    again = regrade(marked)
    assert (again.ran, again.moves, again.of["right"].score) == (0, [], 11.5)


def test_questions_can_be_added_and_removed_after_hand_marking(marked, regrade):
    cells = [cell for cell in quiz() if not cell.id.startswith("double")]
    key = 'from fitmark import key\nkey.expect("b", key.coefficient("fit", "hours"))'
    cells.insert(-2, graded("slope", 4, 'check.number("b")', key))
    save_source(marked.root, cells)
    again = regrade(marked)
    result = again.of["right"]
    assert list(outcomes(result)) == ["fit", "eta", "odds", "p", "slope", "words"]
    assert (result.score, result.questions[-1].comment) == (14.5, "Say by how much.")
    assert "Removed double" in again.news[0]
    assert hand_marks_in(backups(marked)[0]) == [2.5]


def test_a_renamed_source_notebook_keeps_its_hand_marks(marked, regrade):
    (marked.source(NAME) / "quiz.ipynb").rename(marked.source(NAME) / "week-2.ipynb")
    assert regrade(marked).of["right"].score == 11.5


def test_a_resubmission_keeps_a_hand_mark_only_if_that_answer_is_the_same(marked, regrade):
    hand_in(marked, "right", RIGHT | {"p-answer": "p = 0"})
    again = regrade(marked)
    assert (again.marked, again.of["right"].score, backups(marked)) == (1, 9.5, [])

    (marked.submitted("right", NAME) / "quiz.ipynb").write_text("")
    earlier = regrade(marked).of["right"]
    assert (earlier.status, earlier.score) == ("review", 9.5)
    hand_in(marked, "right", RIGHT | {"words": "Hours do nothing."})
    again = regrade(marked)
    assert outcomes(again.of["right"])["words"] == "manual"
    assert "(2.5) is queued again" in again.news[0]
    assert hand_marks_in(backups(marked)[0]) == [2.5]


def test_a_hand_mark_over_an_automatic_one_waits_when_the_answer_changes(marked, regrade):
    mark_by_hand(marked, "eight", "eta", 1)
    assert regrade(marked).of["eight"].score == 8
    hand_in(marked, "eight")
    regrade(marked)
    assert outcomes(regrade(marked, force=True).of["eight"])["eta"] == "manual"


def test_a_comment_on_a_code_answer_reaches_the_page(marked, regrade):
    with open_gradebook(marked) as gradebook:
        gradebook.find_comment("eta-answer", NAME, NAME, "eight").manual_comment = "Seven hours."
        gradebook.db.commit()
    regrade(marked)
    assert "Seven hours." in page_of(marked, "eight")


def test_a_broken_key_is_nobodys_zero(marked, regrade):
    edit_source(marked, 'key.probability(\\"odds\\")', 'key.probabilty(\\"odds\\")')
    result = regrade(marked).of["right"]
    assert (result.status, result.final) == ("review", False)
    assert [(each.id, each.outcome) for each in result.waiting] == [("p", "key_error")]
    edit_source(marked, "probabilty", "probability")
    result = regrade(marked).of["right"]
    assert (result.status, result.score) == ("graded", 11.5)


def test_a_penalty_comes_and_goes_with_the_deadline(marked, regrade):
    settings = 'time_zone = "America/New_York"\n[late]\npercent_per_day = 10\n'
    settings += '[assignments.quiz]\ndue = "2027-03-13 23:59"\n'
    (marked.root / "fitmark.toml").write_text(settings)
    again = regrade(marked)
    assert [(m.student, m.after, m.causes) for m in again.moves] == [
        ("eight", pytest.approx(7 - 2.4), ["late penalty changed"])
    ]
    assert again.of["eight"].penalty_reason[:25] in page_of(marked, "eight")
    with open_gradebook(marked) as gradebook:
        assert gradebook.find_submission(NAME, "eight").late_submission_penalty == 2.4

    (marked.root / "fitmark.toml").write_text(settings.replace("03-13", "03-20"))
    assert regrade(marked).of["eight"].score == 7
    with open_gradebook(marked) as gradebook:
        assert not gradebook.find_submission(NAME, "eight").late_submission_penalty


def test_an_extension_that_only_nbgrader_knows_holds_the_penalty(marked, regrade):
    settings = 'time_zone = "America/New_York"\n[late]\npercent_per_day = 10\n'
    settings += '[assignments.quiz]\ndue = "2027-03-13 23:59"\n'
    (marked.root / "fitmark.toml").write_text(settings)
    with open_gradebook(marked) as gradebook:
        gradebook.grant_extension(NAME, "eight", days=7)
    assert regrade(marked).of["eight"].status == "review"
    (marked.root / "fitmark.toml").write_text(settings + "extensions = { eight = 7 }\n")
    result = regrade(marked).of["eight"]
    assert (result.status, result.score) == ("graded", 7)


def test_a_deadline_set_in_nbgrader_uses_its_plug_in(marked, regrade):
    with (marked.root / "nbgrader_config.py").open("a") as file:
        file.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    with open_gradebook(marked) as gradebook:
        gradebook.update_or_create_assignment(NAME, duedate="2027-03-15 00:00:00 UTC")
    of = regrade(marked).of
    assert (of["eight"].score, of["right"].score) == (0, 11.5)


def test_deleted_outputs_are_made_again(marked, regrade):
    for name in ("feedback", "autograded", ".fitmark"):
        shutil.rmtree(marked.root / name)
    assert regrade(Course.open(marked.root)).of["right"].score == 11.5
    assert "Say by how much." in page_of(marked, "right")
