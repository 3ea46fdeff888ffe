"""Each student's own numbers, and practice."""

import json
import re

import nbclient
import nbformat
import pandas as pd
import pytest

import coursetools
from fitmark.assignments.folder import Course
from fitmark.assignments.variants import read_pool
from fitmark.course.handback.feedback import refresh_feedback
from fitmark.course.preparing.practice_folder import write_practice
from fitmark.course.preparing.release import release
from fitmark.errors import FitmarkError
from tests.course.builder import NAME, RIGHT, SCHEME, edit_source, filled, hand_in, page_of

OWN = RIGHT | {
    "eta-answer": "a, b = fit.params\neta = a + my.hours * b",
    "ratio-answer": "ratio = np.exp(b) ** 3",
    "b0-answer": "b0 = a",
}


def as_student(typed_id, **changes):
    return OWN | {"student-id": f"STUDENT_ID = {typed_id!r}"} | changes


def pool_of(course):
    return read_pool(course.source(NAME))


def someone_else(course, student):
    pool = pool_of(course)
    return next(f"t{n}" for n in range(99) if pool.number_for(f"t{n}") != pool.number_for(student))


def typed_numbers(result):
    parts = [part for question in result.questions for part in question.parts if part.number]
    return {f"{part.variable}-answer": f"{part.variable} = {part.number:.6g}" for part in parts}


def test_an_id_gives_the_same_variant_everywhere():
    pool = {"term": "2027", "assignment": "quiz", "draws": list(range(50))}
    pool |= {"rows": {"t": 4}, "values": {"k": list(range(100)), "pair": [{"a": 1, "b": 2}]}}
    spellings = ["ab123", " AB123 ", "Ab 123", "ａｂ１２３"]
    assert {coursetools.variant_number(pool, each) for each in spellings} == {37}
    my = coursetools.Variant(pool, 7)
    rows = my.rows_of("t", pd.DataFrame({"x": range(10)}))["x"].tolist()
    # Fixed for good: a change here would move students who have already started.
    assert (my.k, my.a, my.b, rows) == (81, 1, 2, [1, 3, 5, 9])


def test_each_is_marked_on_the_variant_that_their_notebook_used(varied, regrade):
    other = someone_else(varied, "typo")
    hand_in(varied, "ann", as_student(" ANN "))
    hand_in(varied, "typo", as_student(other))
    hand_in(varied, "none", as_student(""))
    hand_in(varied, "borrower", as_student("ann"))
    content = filled(varied, OWN)
    content["cells"] = [cell for cell in content["cells"] if cell["id"] != "student-id"]
    hand_in(varied, "deleted", content=content)
    of = regrade(varied).of

    assert {result.score for result in of.values()} == {9}
    assert of["typo"].variant == pool_of(varied).number_for(other)
    assert of["ann"].notes == ()
    assert other in of["typo"].notes[0].text
    assert {name for name, each in of.items() if each.status == "review"} == {"borrower", "typo"}
    assert "classmate" not in page_of(varied, "borrower")


def test_copied_numbers_are_evidence_for_the_instructor_alone(varied, regrade):
    friend = someone_else(varied, "copier")
    hand_in(varied, friend, as_student(friend))
    numbers = typed_numbers(regrade(varied).of[friend])
    hand_in(varied, "copier", as_student("copier", **numbers))
    guesses = {"eta-answer": "eta = 1.1", "ratio-answer": "ratio = 3.3", "b0-answer": "b0 = -1.1"}
    hand_in(varied, "guesser", as_student("guesser", **guesses))
    of = regrade(varied).of

    (note,) = of["copier"].notes
    assert re.search(f"3 of 3 wrong numbers.*belongs to .*{friend}.*chance", note.text)
    assert (of["copier"].status, of["copier"].penalty) == ("review", 0)
    assert (of["guesser"].notes, of["guesser"].score) == ((), of["copier"].score)
    assert not re.search(r"variant \d|chance|copied", page_of(varied, "copier"))


def test_worked_solutions_use_the_students_numbers(varied, regrade):
    other = someone_else(varied, "ann")
    for student in ("ann", other):
        hand_in(varied, student, as_student(student))
    odds = {s: f"{r.questions[2].parts[0].number:.6f}"[:4] for s, r in regrade(varied).of.items()}
    for student in odds:
        hand_in(varied, student, as_student(student, **{"odds-answer": "odds = p = 0"}))
    regrade(varied)
    assert odds["ann"] not in page_of(varied, "ann")
    (varied.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n[assignments.quiz]\ncloses = "2001-01-01 12:00"\n'
    )
    refresh_feedback(Course.open(varied.root), NAME, solutions=True)
    assert all(odds[student] in page_of(varied, student) for student in odds)


def test_bad_draws_are_dropped_but_never_after_release(varied, runner):
    pinned = pool_of(varied)
    condition = "key.require(lambda h: h < 9, 'too many hours', h=my.hours); "
    edit_source(varied, 'key.expect(\\"eta\\"', condition + 'key.expect(\\"eta\\"')
    assert "too many hours" in " ".join(release(varied, NAME, runner).problems)
    assert pool_of(varied) == pinned

    assert release(varied, NAME, runner, redraw=True).ok
    pool = json.loads((varied.release(NAME) / "variants.json").read_text())
    assert len(pool["draws"]) == 12
    assert all(coursetools.Variant(pool, draw).hours < 9 for draw in pool["draws"])


def test_a_changed_declaration_does_not_move_students(varied, runner):
    path = varied.source(NAME) / "variants.toml"
    path.write_text(path.read_text().replace("250", "300"))
    assert "--redraw" in release(varied, NAME, runner).problems[0]


def test_a_new_term_reshuffles(varied, runner):
    students = [f"s{n}" for n in range(30)]
    before = [pool_of(varied).number_for(student) for student in students]
    (varied.root / "fitmark.toml").write_text('term = "spring"')
    assert release(Course.open(varied.root), NAME, runner).ok
    after = [pool_of(varied).number_for(student) for student in students]
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 20


def test_practice_waits_for_the_close_then_marks_by_itself(varied):
    with pytest.raises(FitmarkError, match="still open"):
        write_practice(varied, NAME)
    (varied.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n[assignments.quiz]\ncloses = "2020-01-01"'
    )
    folder = write_practice(Course.open(varied.root), NAME)
    assert not list(folder.glob("fitmark/course*")) + list(folder.glob("fitmark/shipped"))
    assert SCHEME not in (folder / "practice.json").read_text()

    notebook = nbformat.read(folder / "quiz-practice.ipynb", 4)
    answers = iter((OWN | {"odds-answer": "odds = np.exp(-eta)"}).items())
    for cell in notebook.cells:
        if "YOUR" in cell.source:
            cell.source = next(answers)[1]
        if '"p")' in cell.source:
            cell.source = cell.source.replace("#", "")
    only_carried = "import fitmark, os, sys\nassert fitmark.__file__.startswith(os.getcwd())\n"
    only_carried += "assert not {'nbgrader', 'msgspec'} & sys.modules.keys()"
    notebook.cells.append(nbformat.v4.new_code_cell(only_carried))
    nbclient.execute(notebook, cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    said = [output.data["text/markdown"] for output in outputs if "data" in output]
    assert ["Correct" in text for text in said[:4]] == [True, True, False, False]
    assert "given your earlier answers" in said[3]
    assert "p = odds / (1 + odds)" in said[4]
