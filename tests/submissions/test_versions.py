"""Notebooks that did not start as this release: fresh, earlier, or another assignment's."""

import copy
import json
import random

import pytest

from fitmark.submissions import read_submission
from tests.submissions.course import (
    ANSWERS,
    FULL_MARKS,
    OPENING,
    RELEASE,
    completed,
    hand_in,
    index_of,
    labelled,
    marks,
    needs_review,
    notebook_of,
    question,
    text,
    written,
)
from tests.submissions.mangle import new_cell, strip_everything

OTHER = notebook_of(
    *OPENING,
    *question("fit", "Count the schools, giving `fit`.", 'check.model("fit")'),
    *question("mean", "Find the mean number of absences.", 'check.number("mean")'),
    *question("spread", "Compare it with their variance.", 'check.number("ratio")'),
)


@pytest.fixture(params=["labelled", "stripped"])
def save(request):
    def saved(notebook):
        if request.param == "stripped":
            strip_everything(notebook, random.Random(0))
        return notebook

    return saved


def edited(cell_id, *cells, drop=1):
    release = copy.deepcopy(RELEASE)
    at = index_of(cell_id)
    release["cells"][at : at + drop] = cells
    return release


@pytest.mark.parametrize(
    "start",
    [['STUDENT_ID = "ab123"'], ["base = 5"], ['STUDENT_ID = "ab123"', OPENING[2]["source"]]],
)
def test_a_fresh_notebook_is_marked_on_its_final_values(tmp_path, start):
    code = ["fit = 0", "fit = base + 1", "odds = 12", "p = 22", "f = lambda x: x**2", "gap = 15"]
    prose = new_cell(ANSWERS["advice"], "markdown")
    submission = hand_in(tmp_path, notebook_of(*map(new_cell, start + code), prose))
    assert marks(submission) == {"fit", "again", "function", "last"}
    assert [note.review for note in submission.notes if "final values" in note.text] == [True]
    cells = submission.notebooks["hw"]
    assert next(c for c in cells if c.source == "gap = 15").question == index_of("last-answer")
    assert not next(c for c in cells if c.released == index_of("advice")).untouched


def test_another_assignment_fails_though_it_shares_labels(tmp_path, save):
    submission = hand_in(tmp_path, save(completed(OTHER, mean_answer="mean = 3")))
    assert "“hw.ipynb” is the notebook of another assignment" in submission.failure


def test_labels_that_every_assignment_uses_prove_nothing(tmp_path):
    def assignment(verb, name):
        return notebook_of(
            *question("q1", f"{verb} it as {name}1.", f"assert {name}1 == 1"),
            *question("q2", f"{verb} that as {name}2.", f"assert {name}2 > {name}1"),
        )

    theirs = completed(assignment("Count", "n"), q1_answer="n1 = 1")
    assert "another assignment" in hand_in(tmp_path, theirs, assignment("Weigh", "w")).failure


def test_an_unrelated_notebook_fails(tmp_path):
    failure = hand_in(tmp_path, notebook_of(new_cell("print('hello')"))).failure
    assert "none of this assignment's" in failure


def test_a_test_added_since_goes_before_the_name_is_reused(tmp_path, save):
    submission = hand_in(tmp_path, save(completed(edited("odds"))))
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, False)


def test_a_question_added_since_asks_for_review(tmp_path, save):
    submission = hand_in(tmp_path, save(completed(edited("function-prompt", drop=3))))
    assert marks(submission) == FULL_MARKS - {"function"}
    assert [note.text for note in submission.notes if note.review] == [
        "No answer cell was found for “Function”. It was deleted, or added to the assignment later."
    ]


def test_a_question_removed_since_does_no_harm(tmp_path, save):
    removed = question("gone", "Halve the odds, as `half`.", 'check.number("half")')
    earlier = edited("example", *removed, drop=0)
    notebook = completed(earlier, gone_answer="half = odds / 2", again_answer="p = half * 2 + step")
    submission = hand_in(tmp_path, save(notebook))
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, False)
    assert not any('"half"' in cell.source for cell in submission.notebooks["hw"])


def test_a_removed_plain_test_is_not_run(tmp_path):
    earlier = edited("example", labelled("gone", "odds = 0\nassert odds == 0", points=1), drop=0)
    assert marks(hand_in(tmp_path, completed(earlier))) == FULL_MARKS


def test_a_read_only_cell_mended_since_is_run_as_mended(tmp_path):
    earlier = edited("setup", labelled("setup", OPENING[2]["source"] + " + 100"))
    submission = hand_in(tmp_path, completed(earlier))
    assert marks(submission) == FULL_MARKS
    assert submission.notes == ()


@pytest.mark.parametrize(
    ("prompt", "review"),
    [
        ("Subtract 7 from the latest probability, giving `gap`.", False),
        ("Take 9 from the latest probability, giving `gap`.", True),
    ],
)
def test_a_reworded_prompt_matters_when_its_numbers_differ(tmp_path, save, prompt, review):
    earlier = edited("last-prompt", text("last-prompt", f"### Last\n\n{prompt}"))
    submission = hand_in(tmp_path, save(completed(earlier)))
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, review)


def test_a_variable_renamed_since_asks_for_review(tmp_path, save):
    earlier = edited("last", labelled("last", 'check.number("margin")', points=1))
    assert needs_review(hand_in(tmp_path, save(completed(earlier, last_answer="margin = 15"))))


def test_several_notebooks_are_told_apart_by_content(tmp_path):
    released = {"one": RELEASE, "two": OTHER}
    (tmp_path / "two.ipynb").write_text(json.dumps(completed()))
    alone = read_submission(tmp_path, released)
    assert all(cell.untouched for cell in alone.notebooks["two"])
    assert [note.review for note in alone.notes if "not handed in" in note.text] == [True]

    (tmp_path / "one.ipynb").write_text(json.dumps(completed(OTHER, mean_answer="mean = 3")))
    both = read_submission(tmp_path, released)
    assert both.notebooks["one"] == alone.notebooks["one"]
    assert both.notebooks["two"][index_of("mean-answer", OTHER)].source == "mean = 3"
    assert not needs_review(both)


def test_an_nbgrader_course_with_tasks_and_grouped_tests(tmp_path, save):
    release = notebook_of(
        text("intro", "Write two functions, then explain them."),
        labelled("double", "def double(x):\n    raise NotImplementedError()", solution=True),
        labelled("halve", "def halve(x):\n    raise NotImplementedError()", solution=True),
        labelled("test-double", "assert double(2) == 4", points=1),
        labelled("test-hidden", "# Hidden tests follow.", points=1),
        labelled("essay", "Explain both functions below.", "markdown", points=3, task=True),
    )
    notebook = completed(release, double="def double(x):\n    return 2 * x", halve="halve = abs")
    notebook["cells"].append(new_cell("They undo each other.", "markdown"))
    submission = hand_in(tmp_path, save(notebook), release)
    cells = submission.notebooks["hw"]
    assert [cell.released for cell in cells] == [0, 1, 2, 3, 4, 5, None]
    assert cells[-1].question == 5
    assert not needs_review(submission)


def test_a_mended_typo_in_a_prompt_is_not_taken_for_the_students_text(tmp_path, save):
    prompt = text("meaning-prompt", "### Meaning\n\nSay in a sentense what the doubling shows.")
    submission = hand_in(tmp_path, save(completed(edited("meaning-prompt", prompt), meaning=None)))
    assert submission.notebooks["hw"][index_of("meaning")].untouched
    assert all(cell.released is not None for cell in submission.notebooks["hw"])
    assert not needs_review(submission)


def test_a_question_replaced_since_asks_for_review(tmp_path, save):
    earlier = edited("meaning-prompt", *written("sign", "Why is it positive?"), drop=2)
    assert needs_review(hand_in(tmp_path, save(completed(earlier, sign="Because it grows."))))


def test_a_prompt_rewritten_since_asks_for_review(tmp_path):
    earlier = edited("last-prompt", text("last-prompt", "### Spread\n\nHow far apart are they?"))
    assert needs_review(hand_in(tmp_path, completed(earlier)))


@pytest.mark.parametrize("cell_id", ["meaning", "odds-answer"])
def test_an_answer_cell_pasted_from_another_assignment_counts(tmp_path, cell_id):
    notebook = completed()
    cell = notebook["cells"][index_of(cell_id)]
    cell["id"] = cell["metadata"]["nbgrader"]["grade_id"] = "from-last-week"
    submission = hand_in(tmp_path, notebook)
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, False)
