"""One thing done to the cells of a correct notebook, and what comes of it."""

import base64
import copy

import pytest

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
    notebook_of,
    said,
)
from tests.submissions.mangle import STUB, new_cell

SETUP = RELEASE["cells"][index_of("setup")]["source"]
ODDS = ANSWERS["odds-answer"]
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n picture").decode()


def after(cell_id, *added, **changes):
    notebook = completed(**changes)
    at = index_of(cell_id) + 1
    notebook["cells"][at:at] = [new_cell(c) if isinstance(c, str) else c for c in added]
    return notebook


def moved(cell_id, above):
    notebook = completed()
    cell = notebook["cells"].pop(index_of(cell_id))
    notebook["cells"].insert(index_of(above, notebook), cell)
    return notebook


def without(*cell_ids, **changes):
    return notebook_of(*(c for c in completed(**changes)["cells"] if c["id"] not in cell_ids))


def copy_of(cell_id, source):
    return copy.deepcopy(RELEASE["cells"][index_of(cell_id)]) | {"id": "pasted", "source": source}


def markdown(source):
    return new_cell(source, "markdown")


SILENT = {
    "clean": completed(),
    "added cells": after("odds", "print(p)", markdown("A note to myself."), "", "half = p / 2"),
    "answer under the stub": after("odds-answer", ODDS, odds_answer=None),
    "answer above the stub": after("odds-prompt", ODDS, odds_answer=None),
    "corrected above the check": after("odds-answer", ODDS, odds_answer="odds = p = 0"),
    "names reused at the end": after("closing", "fit = odds = p = gap = f = None"),
    "name reused in a later answer": completed(last_answer="fit = 7\ngap = p - fit"),
    "written under the stub": after("meaning", markdown(ANSWERS["meaning"]), meaning=None),
    "written as comments": after("meaning", "# " + ANSWERS["meaning"], meaning=None),
    "written with print": after("meaning", f"print({ANSWERS['meaning']!r})", meaning=None),
    "example edited": completed(example_code="step = 10\nprint(step)"),
    "NUL and lone surrogate": completed(odds_answer=ODDS + "\0 # \ud83d"),
}
REPAIRED = {
    "pasted twice": (after("odds-answer", copy_of("odds-answer", ODDS)), "pasted"),
    "pasted and corrected": (
        after("odds-answer", copy_of("odds-answer", ODDS), odds_answer="odds = p = 0"),
        "pasted",
    ),
    "check deleted": (without("odds"), "put back"),
    "set-up deleted": (without("setup"), "put back"),
    "example deleted": (without("example-code"), "put back"),
    "check above its answer": (moved("odds", "odds-answer"), "moved"),
    "check below a reuse of its name": (moved("odds", "closing"), "moved"),
    "set-up at the end": (moved("setup", "closing"), "moved"),
    "id below the set-up": (moved("student-id", "fit-prompt"), ""),
    "independent answer moved": (moved("function-answer", "fit-prompt"), "moved"),
    "check weakened": (completed(function="assert True"), "original was used"),
    "answer below the check": (after("odds", ODDS, odds_answer=None), "moved"),
    "half below the check": (after("odds", "p = odds + 3", odds_answer="odds = fit * 2"), "moved"),
    "reused name below the check": (after("again", "p = odds + step", again_answer=None), "moved"),
    "answer at the very end": (after("closing", "gap = p - 7", last_answer=None), "another cell"),
    "answer in the next answer": (
        completed(fit_answer=None, odds_answer="fit = base + 1\n" + ODDS),
        "another cell",
    ),
    "answer over the check": (completed(odds_answer=None, odds=ODDS), "kept"),
    "answer in the set-up": (completed(fit_answer=None, setup=SETUP + "\nfit = base + 1"), "kept"),
    "written over the prompt": (completed(meaning=None, meaning_prompt=ANSWERS["meaning"]), "kept"),
    "raise above": (completed(odds_answer=f"{STUB}\n{ODDS}"), "placeholder"),
    "raise below": (completed(odds_answer=f"{ODDS}\n{STUB}"), "placeholder"),
    "raise in a function": (
        completed(function_answer="def f(x):\n    raise NotImplementedError()\n    return x * x"),
        "placeholder",
    ),
    "id above the set-up's text": (
        completed(student_id=None, setup='STUDENT_ID = "ab123"\n' + SETUP),
        "kept",
    ),
    "id within the set-up": (
        completed(student_id=None, setup=SETUP.replace("my =", 'STUDENT_ID = "ab123"\nmy =')),
        "kept",
    ),
    "id in place of STUDENT_ID": (
        completed(student_id=None, setup=SETUP.replace("STUDENT_ID", '"ab123"')),
        "kept",
    ),
    "another id in place of STUDENT_ID": (
        completed(student_id='STUDENT_ID = "x"', setup=SETUP.replace("STUDENT_ID", '"ab123"')),
        "kept",
    ),
    "id in a new cell below": (after("setup", 'STUDENT_ID = "ab123"', student_id=None), "earlier"),
    "import in the set-up": (
        completed(
            setup=SETUP.replace("my =", "from operator import mul\nmy ="),
            function_answer="f = lambda x: mul(x, x)",
        ),
        "kept",
    ),
    "code fenced in Markdown": (
        after("odds-answer", markdown(f"```python\n{ODDS}\n```"), odds_answer=None),
        "wrong type",
    ),
}
DOUBTFUL = {
    "experiment below the check": (after("odds", "p = 0.5"), "more than one place"),
    "copy changed far below": (after("closing", copy_of("odds-answer", "p = 0")), "more than one"),
    "doubling pasted twice": (after("fit", "fit = fit * 2", "fit = fit * 2"), "there twice"),
    "answers swapped": (moved("odds-answer", "fit-answer"), "order"),
    "helper defined below its use": (
        after("closing", "seven = 7", last_answer="gap = p - seven"),
        "above the cell that sets it",
    ),
    "given value changed": (completed(setup=SETUP.replace("my.base", "50")), "changed code"),
    "question deleted": (without("last-prompt", "last-answer", "last"), "No answer cell"),
    "written answer far away": (
        after("fit", markdown(ANSWERS["meaning"]), meaning=None),
        "work elsewhere",
    ),
    "prose for code": (
        after("last-answer", markdown("I get\ngap = 15 or so"), last_answer=None),
        "text where code",
    ),
}


@pytest.mark.parametrize("case", SILENT)
def test_ordinary_work_gets_full_marks_and_no_notes(tmp_path, case):
    submission = hand_in(tmp_path, SILENT[case])
    assert (marks(submission), submission.notes) == (FULL_MARKS, ())


@pytest.mark.parametrize("case", REPAIRED)
def test_a_repair_gets_full_marks_and_a_note(tmp_path, case):
    notebook, words = REPAIRED[case]
    submission = hand_in(tmp_path, notebook)
    assert marks(submission) == FULL_MARKS
    assert submission.notes
    assert words in said(submission)
    assert not needs_review(submission), said(submission)


@pytest.mark.parametrize("case", DOUBTFUL)
def test_doubt_asks_for_review(tmp_path, case):
    notebook, words = DOUBTFUL[case]
    assert any(words in note.text and note.review for note in hand_in(tmp_path, notebook).notes)


def test_the_answer_that_the_check_last_saw_is_the_one_marked(tmp_path):
    assert marks(hand_in(tmp_path, after("odds", "p = 0.5"))) == FULL_MARKS

    corrected = after("odds", new_cell(ODDS) | {"execution_count": 8}, odds_answer="odds = p = 0")
    corrected["cells"][index_of("odds-answer")]["execution_count"] = 6
    corrected["cells"][index_of("odds")]["execution_count"] = 9
    assert marks(hand_in(tmp_path, corrected)) == FULL_MARKS


def test_a_blank_question_does_not_borrow_a_later_answer_of_the_same_name(tmp_path):
    submission = hand_in(tmp_path, completed(odds_answer=None, again_answer="p = 15"))
    assert [c.released for c in submission.notebooks["hw"]] == list(range(len(RELEASE["cells"])))
    assert submission.notes == ()


def test_added_cells_name_their_question(tmp_path):
    cells = hand_in(tmp_path, after("odds-answer", ODDS, odds_answer=" \n" + STUB)).notebooks["hw"]
    stub, added = cells[index_of("odds-answer") :][:2]
    assert stub.untouched
    assert (added.released, added.question) == (None, index_of("odds-answer"))


def test_a_written_answer_out_of_place_is_not_blank(tmp_path):
    cells = hand_in(tmp_path, DOUBTFUL["written answer far away"][0]).notebooks["hw"]
    assert not next(cell for cell in cells if cell.released == index_of("meaning")).untouched


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n    'Not done yet.'\n    raise NotImplementedError()\nlimit = 1",
        "def f(x):\n    if x > 0:\n        return x * x\n    raise NotImplementedError()",
        'text = """\nraise NotImplementedError()\n"""',
    ],
)
def test_a_raise_that_is_not_left_over_stays(tmp_path, source):
    cells = hand_in(tmp_path, completed(function_answer=source)).notebooks["hw"]
    assert cells[index_of("function-answer")].source == source


def test_a_placeholder_of_the_courses_own_is_ignored(tmp_path):
    release = copy.deepcopy(RELEASE)
    release["cells"][index_of("last-answer")] = labelled("last-answer", "gap = ...", solution=True)
    submission = hand_in(
        tmp_path, completed(release, last_answer="gap = p - 7\ngap = ..."), release
    )
    assert marks(submission, release) == FULL_MARKS


def test_only_real_images_are_kept(tmp_path):
    notebook = completed(meaning="![](attachment:a.png) ![](attachment:b.svg)")
    notebook["cells"][index_of("meaning")]["attachments"] = {
        "a.png": {"image/png": [PNG[:8] + "\n", PNG[8:]]},
        "b.svg": {"image/svg+xml": "<svg onload='alert(1)'/>"},
        "c.png": {"image/png": '"><script>'},
    }
    submission = hand_in(tmp_path, notebook)
    kept = submission.notebooks["hw"][index_of("meaning")].attachments
    assert kept == {"a.png": {"image/png": PNG}}
    assert needs_review(submission)
    assert "b.svg" in said(submission)
