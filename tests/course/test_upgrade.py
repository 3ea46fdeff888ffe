"""A course as fitmark's first release stored it, in the middle of marking, with simulated students.

version_1/ is that release's own output, so it must never be edited or made again. Ann has a hand
mark and two comments. Bob has an overruled mark, and changed an answer after it was marked. Cat
has extra credit and a cleared review, and Dan's review is open. Eve's notebook is still out, with
her numbers typed in, and that release gave it 9.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from operator import itemgetter
from pathlib import Path

import pytest

from fitmark.assignments.folder import Course
from fitmark.gradebook.database import open_gradebook
from tests.course.builder import NAME, edit_source, page_of
from tests.course.test_commands import fitmark  # noqa: F401
from tests.lms import simulated

STORED = Path(__file__).parent / "version_1"
BEFORE = json.loads((STORED / "results.json").read_text(encoding="utf-8"))


@pytest.fixture
def course(tmp_path):
    root = shutil.copytree(STORED / "course", tmp_path / "course")
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        db.executescript((STORED / "gradebook.sql").read_text(encoding="utf-8"))
    return Course.open(root)


def marks(results):
    facts = itemgetter("student", "name", "status", "score", "variant")
    marked = itemgetter("id", "score", "max_score", "comment", "hand_marked")
    return [(facts(each), list(map(marked, each["questions"]))) for each in results]


def now(fitmark):  # noqa: F811
    return json.loads(fitmark("results", NAME, "--json", expect=1).stdout)


def test_marks_comments_and_reviews_are_the_same_before_and_after_grading(course, fitmark):  # noqa: F811
    found = now(fitmark)
    assert marks(found) == marks(BEFORE)
    assert BEFORE[0].keys() <= found[0].keys()
    assert BEFORE[0]["questions"][0].keys() <= found[0]["questions"][0].keys()
    # Only Bob, whose two attempts have yet to be weighed.
    assert "1 of 4 to grade" in fitmark("status").output
    assert "Marks that moved" not in fitmark("grade", NAME, expect=1).output
    assert marks(now(fitmark)) == marks(BEFORE)
    assert all(text in page_of(course, "ann") for text in ("Say by how much.", "Neatly done."))
    with open_gradebook(course) as gradebook:
        assert gradebook.find_comment("eta-answer", NAME, NAME, "ann").comment == "Neatly done."

    # The roster is remembered. So is the column, but that release may have guessed it.
    export = "export", NAME, "--to", "canvas", "--out", "marks.csv"
    assert 'last went under "Homework 1' in fitmark(*export, expect=2).output
    fitmark(*export, "--column", "Homework 1", expect=1)
    header, *rows = simulated.read_csv(course.root / "marks.csv")
    sent = {row[3]: row[header.index("Homework 1 (88120)")] for row in rows}
    assert (float(sent["ann"]), float(sent["cat"]), sent.get("dan", "")) == (11.5, 12.5, "")


def test_hand_marks_follow_an_edit_made_before_the_first_command(course, fitmark):  # noqa: F811
    edit_source(course, '"grade_id": "words"', '"grade_id": "slope"')
    fitmark("grade", NAME, expect=1)
    assert [each["score"] for each in now(fitmark)] == [each["score"] for each in BEFORE]


def test_a_notebook_that_is_still_out_is_marked_on_what_it_was_handed(course, fitmark):  # noqa: F811
    fitmark("status")
    data = course.source(NAME) / "data" / "study.csv"
    lines = data.read_text().splitlines(True)
    data.write_text("".join(lines[:5] + lines[6:]))
    (course.root / "fitmark.toml").write_text('term = "spring"\n')
    fitmark("release", NAME)
    eve = simulated.Person("Eve", "Marsh", "eve", "0048215", 40115)
    work = simulated.Work(eve, {"quiz.ipynb": (STORED / "still-out.ipynb").read_text()})
    simulated.write_zip(course.root / "late.zip", simulated.entries("canvas", [work]))
    simulated.write_csv(course.root / "roster.csv", simulated.roster_rows("canvas", [eve]))
    fitmark("import", NAME, "late.zip", "--roster", "roster.csv")
    fitmark("grade", NAME, expect=1)
    *others, last = now(fitmark)
    assert (last["student"], last["status"], last["score"]) == ("eve", "graded", 9)
    assert marks(others) == marks(BEFORE[:-1])
