"""The term's totals, from each assignment's results."""

import csv
import io
import random
from datetime import UTC, datetime

import pytest

from fitmark.errors import WrongCall
from fitmark.lms import totals
from fitmark.lms.common import Report
from tests.lms.simulated import CLASS, MARA, Work, result, roster_rows

NOW = datetime(2026, 5, 1, tzinfo=UTC)
MISSING = None


@pytest.fixture
def term(desk, monkeypatch):
    for name in ("lab", "exam"):
        desk.add_assignment(name)

    def run(marks, settings="", behind=(), **options):
        """`marks` has each student's, out of 20, for hw, lab and exam."""

        def results(_, assignment):
            at = ["hw", "lab", "exam"].index(assignment)
            own = {name: row[at] for name, row in marks.items()}
            return [
                result(name, *mark)
                if isinstance(mark, tuple)
                else result(name, mark, "missing" if mark is None else "graded")
                for name, mark in own.items()
            ]

        desk.set_up(settings)
        monkeypatch.setattr(totals, "class_results", results)
        monkeypatch.setattr(totals, "needing_grading", lambda *_: behind)
        found = totals.term_totals(desk.course, NOW, Report(), **options)
        return {each.student: each for each in found}

    return run


@pytest.mark.parametrize(
    ("settings", "options", "expected"),
    [
        ("", {}, 60),
        ("[assignments.exam]\nweight = 2", {}, 52.5),
        ("[assignments.exam]\nweight = 2", {"weights": {"exam": 0}}, 75),
        ("[totals]\ndrop_lowest = 1", {}, 75),
        ("[totals]\ndrop_lowest = 1\n[assignments.exam]\ndroppable = false", {}, 65),
        ("[totals]\ndrop_lowest = 2\n[assignments.exam]\ndroppable = false", {}, 65),
        ("[totals]\ndrop_lowest = 1", {"drop_lowest": 9}, 100),
        ("[assignments.lab]\nexcused = ['ANN']", {}, 65),
        ("", {"only": ["lab", "exam"]}, 40),
    ],
)
def test_weights_and_drops(term, settings, options, expected):
    assert term({"ann": (20, 10, 6)}, settings, **options)["ann"].total == pytest.approx(expected)


def test_what_is_not_final_gives_no_total(term):
    marks = {
        "=ann": (20, MISSING, 10),
        "bob": (20, (10, "review"), (None, "failed")),
        "cy": (20, (10, "graded", True), 10),
        "di": (20, 10, MISSING),
        "ed": (20, 20, 20),
    }
    settings = "[assignments.exam]\ndue = 2026-04-01\nextensions.di = 2026-05-02"
    text = totals.totals_csv(list(term(marks, settings, behind=["ed"]).values()))
    assert [",".join(row) for row in csv.reader(io.StringIO(text))] == [
        "student,name,exam,hw,lab,total,so_far,dropped,missing,excused,not_final",
        "'=ann,,50,100,0,50,50,,lab,,",
        "bob,,,100,,,100,,,,exam: failed; lab: review",
        "cy,,50,100,,,75,,,,lab: waiting",
        "di,,,100,50,,75,,,,exam: still open",
        "ed,,,,,,,,,,exam: needs grading; hw: needs grading; lab: needs grading",
    ]


def test_an_assignment_without_work_counts_only_if_it_has_a_weight(term):
    marks = {"ann": (20, 10, MISSING)}
    assert term(marks)["ann"].total == 75
    assert term(marks, weights={"exam": 1})["ann"].not_final == "exam: no work yet"
    with pytest.raises(WrongCall, match="nothing to total"):
        term({"ann": (MISSING,) * 3})


def test_anonymous_work_is_no_zero_and_counts_once_it_is_named(desk, term):
    named = roster_rows("moodle", CLASS, [Work(MARA)])
    contents = {"Participant_740117_assignsubmission_file/hw.ipynb": ""}
    marks = {"participant-740117": (20, MISSING, MISSING), MARA.email: (MISSING, 10, 6)}
    desk.bring(contents, [[row[0], *row[3:]] for row in named])
    assert term(marks)[MARA.email].not_final == "hw: anonymous"
    desk.bring(contents, named)
    assert {name: each.total for name, each in term(marks).items()} == {MARA.email: 60}


def test_a_drop_never_lowers_a_total(term):
    draw = random.Random(5)
    marks = {f"s{n}": [draw.choice([MISSING, *range(21)]) for _ in range(3)] for n in range(200)}
    settings = "[assignments.exam]\ndroppable = false\nweight = 3\n[assignments.lab]\nweight = 0.5"
    none, one, two = (term(marks, settings, drop_lowest=number) for number in range(3))
    for name, (hw, lab, exam) in marks.items():
        plain = 5 * ((hw or 0) + 0.5 * (lab or 0) + 3 * (exam or 0)) / 4.5
        assert none[name].total == pytest.approx(plain)
        assert none[name].total - 1e-9 <= one[name].total <= two[name].total + 1e-9
