"""Notebooks from a release whose prompts the instructor has reworded since."""

import copy
import random

import pytest

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.submissions.issued import ISSUED_KEY, issued_record
from tests.submissions.course import (
    ANSWERS,
    FULL_MARKS,
    RELEASE,
    completed,
    hand_in,
    index_of,
    labelled,
    marks,
    needs_review,
    said,
    text,
)
from tests.submissions.mangle import HARMLESS, mangle, new_cell, role, strip_everything
from tests.submissions.test_shipped import SOURCES
from tests.submissions.test_versions import edited

LAST = "Take 7 from the latest probability, giving `gap`."
EARLIER = {
    "heading": ("last-prompt", f"### The final one\n\n{LAST}"),
    "sentence": ("last-prompt", "### Last\n\nNow subtract 7 from the probability, giving `gap`."),
    "cut": ("last-prompt", f"### Last\n\n{LAST} Keep four significant digits."),
    "paragraph": ("last-prompt", f"### Last\n\n{LAST}\n\nMost people find this one hard at first."),
    "written": ("meaning-prompt", "### Meaning\n\nIn a sentence, explain the doubling."),
    "closing": ("closing", "## At the end\n\nSend everything to your tutor by Friday at noon."),
}


def recorded(release):
    release = copy.deepcopy(release)
    for cell in release["cells"]:
        if role(cell) != "answer":
            cell["metadata"][ISSUED_KEY] = issued_record(cell["source"])
    return release


def earlier(change):
    cell_id, source = EARLIER[change]
    return recorded(edited(cell_id, text(cell_id, source)))


def added(submission):
    return [cell.source for cell in submission.notebooks["hw"] if cell.released is None]


def saying(words):
    return edited("last-answer", labelled("values", f'my.say("{words}")'), drop=0)


NOW = recorded(RELEASE)


@pytest.mark.parametrize("change", EARLIER)
@pytest.mark.parametrize("ids", ["kept", "changed"])
def test_an_untouched_cell_takes_the_new_wording_silently(tmp_path, change, ids):
    notebook = completed(earlier(change), meaning=None)
    if ids == "changed":
        notebook["cells"][index_of(EARLIER[change][0])]["id"] = "another"
    submission = hand_in(tmp_path, notebook, NOW)
    assert (submission.notes, added(submission)) == ((), [])
    assert marks(submission) == FULL_MARKS - {"meaning"}
    assert submission.notebooks["hw"][index_of("meaning")].untouched


@pytest.mark.parametrize("change", EARLIER)
def test_only_what_was_typed_into_an_earlier_prompt_is_kept(tmp_path, change):
    notebook = completed(earlier(change))
    notebook["cells"][index_of(EARLIER[change][0])]["source"] += "\nI was unsure here."
    submission = hand_in(tmp_path, notebook, NOW)
    assert added(submission) == ["I was unsure here."]
    assert "was kept" in said(submission)
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, False)


def test_an_answer_in_an_earlier_prompt_goes_to_the_marker(tmp_path):
    notebook = completed(earlier("written"), meaning=None)
    notebook["cells"][index_of("meaning-prompt")]["source"] += "\n" + ANSWERS["meaning"]
    cells = hand_in(tmp_path, notebook, NOW).notebooks["hw"]
    assert cells[index_of("meaning")].source == ANSWERS["meaning"]


def test_an_answer_that_echoes_the_prompt_it_replaced_is_kept(tmp_path):
    answer = "What would you tell the lender? No."
    for typed in (answer, "I would tell the lender what you would."):
        notebook = completed(NOW, advice=None, advice_prompt=f"### Advice\n\n{typed}")
        assert hand_in(tmp_path, notebook, NOW).notebooks["hw"][index_of("advice")].source == typed


def test_a_paragraph_removed_since_is_dropped(tmp_path):
    aside = text("aside", "Lenders have argued about this for a very long time.")
    notebook = completed(recorded(edited("example", aside, drop=0)), meaning=None)
    submission = hand_in(tmp_path, notebook, NOW)
    assert (submission.notes, added(submission)) == ((), [])


@pytest.mark.parametrize("typed", ["", "print(base)"])
def test_a_reworded_say_cell_is_not_shown_twice(tmp_path, typed):
    notebook = completed(recorded(saying("Yours is {base}.")))
    notebook["cells"][index_of("values", notebook)]["source"] += f"\n{typed}"
    submission = hand_in(tmp_path, notebook, recorded(saying("Your base is {base}.")))
    assert bool(submission.notes) == bool(added(submission)) == bool(typed)
    assert all(typed in source for source in added(submission))
    assert not needs_review(submission)


@pytest.mark.parametrize(
    ("code", "untouched"),
    [("step = 10  # one step\nshown = step + base", True), ("step = 10\nold = step", False)],
)
def test_an_earlier_example_is_kept_only_if_work_may_rely_on_it(tmp_path, code, untouched):
    example = new_cell(code) | {"id": "example-code"}
    submission = hand_in(tmp_path, completed(recorded(edited("example-code", example))), NOW)
    assert submission.notebooks["hw"][index_of("example-code")].untouched == untouched
    assert (submission.notes, marks(submission)) == ((), FULL_MARKS)


@pytest.mark.parametrize(
    ("cell_id", "source"),
    [
        ("last-prompt", "### Last\n\n" + LAST.replace("7", "9")),
        ("last-prompt", "### Last\n\n" + LAST.replace("gap", "margin")),
        ("meaning-prompt", "### Sign\n\nWhy is it positive?"),
    ],
)
def test_another_task_still_asks_for_review(tmp_path, cell_id, source):
    notebook = completed(recorded(edited(cell_id, text(cell_id, source))))
    assert needs_review(hand_in(tmp_path, notebook, NOW))


@pytest.mark.parametrize("record", [None, 3, ["v1"], "", "v9 abc", "v1", "v1 " * 50_000])
def test_a_damaged_record_loses_nothing(tmp_path, record):
    notebook = completed(NOW)
    cell = notebook["cells"][index_of("last-prompt")]
    cell["source"] += "\nI was unsure here."
    cell["metadata"][ISSUED_KEY] = record
    assert added(hand_in(tmp_path, notebook, NOW)) == ["I was unsure here."]


@pytest.mark.parametrize("change", ["heading", "sentence", "cut"])
def test_with_no_record_a_reworded_prompt_is_not_a_stray_answer(tmp_path, change):
    cell_id, source = EARLIER[change]
    notebook = completed(edited(cell_id, text(cell_id, source)), meaning=None)
    strip_everything(notebook, random.Random(0))
    submission = hand_in(tmp_path, notebook, NOW)
    assert not needs_review(submission)
    # Words that were cut from the end of a line could as well have been typed there.
    assert len(added(submission)) == (change == "cut")


def test_mangling_an_earlier_release_gives_the_right_mark_or_review(tmp_path):
    for seed in range(150):
        rng = random.Random(seed)
        notebook = completed(earlier(rng.choice(list(EARLIER))))
        notebook, applied = mangle(notebook, rng, 3, HARMLESS)
        submission = hand_in(tmp_path, notebook, NOW)
        assert marks(submission) == FULL_MARKS or needs_review(submission), (seed, applied)


def test_a_real_release_carries_the_record(tmp_path):
    source = SOURCES[0].parent
    course = Course.open(source.parents[1])
    release = load_assignment(course, source.name).notebooks[0].forms.released
    notebook = completed(release)
    reworded = copy.deepcopy(release)
    for cell in reworded["cells"]:
        if cell["cell_type"] == "markdown" and role(cell) != "answer":
            cell["source"] = cell["source"].replace(" the ", " this ")
    submission = hand_in(tmp_path, notebook, recorded(reworded))
    assert (submission.notes, added(submission)) == ((), [])
