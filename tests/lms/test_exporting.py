import dataclasses
import zipfile

import pytest

from fitmark.errors import FitmarkError, WrongCall
from fitmark.results import Note
from tests.lms.simulated import (
    CLASS,
    FRIDAY,
    IRIS,
    LMSS,
    MARA,
    TOBIN,
    TWIN,
    ZOE,
    Work,
    result,
    roster_rows,
    write_csv,
)

EXPECTED = {
    "canvas": [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1 (88120)"],
        ["O'Brien-Núñez, Zoë Ann", "40119", "0048215", "007", "A", "17.5"],
        ["Venn, Iris", "40120", "0048216", "AD\\kv1", "A", "0"],
    ],
    "blackboard": [
        ["Last Name", "First Name", "Username", "Homework 1 [Total Pts: 20 Score] |5550123"],
        ["O'Brien-Núñez", "Zoë Ann", "007", "17.5"],
        ["Venn", "Iris", "AD\\kv1", "0"],
    ],
    "brightspace": [
        [
            "OrgDefinedId",
            "Username",
            "Homework 1 Points Grade <Numeric MaxPoints:20 Weight:5>",
            "End-of-Line Indicator",
        ],
        ["#0048215", "#007", "17.5", "#"],
        ["#0048216", "#AD\\kv1", "0", "#"],
    ],
}
every_lms = pytest.mark.parametrize("lms", LMSS)


@every_lms
def test_only_final_marks_get_a_row(desk, lms):
    works = [Work(person) for person in CLASS]
    desk.download(lms, works, [*CLASS, dataclasses.replace(TWIN, first="Nel")])
    results = [
        result(MARA.id(lms), None, "failed"),
        result(TOBIN.id(lms), 12, waits=True),
        result("looked-at", 9, "review"),
        result(ZOE.id(lms), 17.5),
        result(IRIS.id(lms), 0),
        result(TWIN.id(lms), None, "missing"),
    ]
    rows, report = desk.export(results, lms)
    header, _, _, zoe, iris = roster_rows("moodle", CLASS, works)
    zoe[4], iris[4] = "17.5", "0"
    assert rows == EXPECTED.get(lms, [row[:-1] for row in (header, zoe, iris)])
    left_out = [MARA.id(lms), TOBIN.id(lms), "looked-at"]
    for student, problem in zip(left_out, report.problems, strict=True):
        assert student in problem and "Left out" in problem
    assert TWIN.id(lms) in report.notes[0]


@every_lms
def test_marks_are_scaled_to_the_lms_maximum(desk, lms):
    desk.download(lms, [Work(MARA)], roster=roster_rows(lms, CLASS, [Work(MARA)], maximum=100))
    rows, report = desk.export([result(MARA.id(lms), 13.3333)], lms)
    assert "66.67" in rows[1]
    assert "scaled to 100" in report.notes[0]


@pytest.mark.parametrize("to", [*LMSS, "csv"])
@pytest.mark.parametrize("name", ['=HYPERLINK("x")', "+1", "-1+2", "@SUM(A1)"])
def test_names_are_never_formulas(desk, to, name):
    person, lms = dataclasses.replace(MARA, first=name, last=name), to.replace("csv", "canvas")
    desk.download(lms, [Work(person)], [person])
    rows, _ = desk.export([result(person.id(lms), 5, name=name)], to)
    assert len(rows) == 2
    assert not [cell for cell in rows[1] if len(cell) > 1 and cell[0] in "=+-@"]


def test_plain_csv(desk):
    late = dataclasses.replace(result("007", 15, name="Núñez, Zoë"), score=13, penalty=2)
    failed = dataclasses.replace(result("c", None, "failed"), notes=(Note("=Only a PDF."),))
    rows, _ = desk.export([late, result("a b", 4, waits=True), failed], "csv")
    assert [",".join(row) for row in rows] == [
        "student,name,status,score,max_score,late_penalty,handed_in,fit,essay,notes",
        "007,Núñez, Zoë,graded,13,20,2,,15,0,",
        "a b,,waiting,,20,,,4,,",
        "c,,failed,,20,,,,,'=Only a PDF.",
    ]


def canvas_with(*titles):
    rows = roster_rows("canvas", CLASS)
    rows[0] += titles
    return rows


def test_the_column_is_asked_for_once_when_it_is_unclear(desk):
    desk.download("canvas", [Work(MARA)], roster=canvas_with("Homework 10 (5)"))
    with pytest.raises(WrongCall, match=r'--column.*"Homework 10 \(5\)"'):
        desk.export([result("mquill", 5)], "canvas", column=None)
    assert not (desk.folder / "grades.csv").exists()
    desk.export([result("mquill", 5)], "canvas", column="homework 1")
    assert (
        desk.export([result("mquill", 5)], "canvas", column=None)[0][0][-1] == "Homework 1 (88120)"
    )


def test_the_column_is_found_by_the_assignments_name(desk):
    desk.add_assignment("02-binary-logit")
    rows = canvas_with("HW 2: Binary logit (5)", "Binary logit 3 (6)")
    desk.download("canvas", [Work(MARA)], roster=rows, assignment="02-binary-logit")
    written, _ = desk.export([result("mquill", 5)], "canvas", "02-binary-logit", column=None)
    assert written[0][-1] == "HW 2: Binary logit (5)"


def test_last_weeks_column_is_not_overwritten(desk):
    desk.add_assignment("next")
    for assignment in ("hw", "next"):
        desk.download("canvas", [Work(MARA)], assignment=assignment)
    desk.export([result("mquill", 5)], "canvas", column="Homework 1")
    with pytest.raises(WrongCall, match="newer export"):
        desk.export([result("mquill", 5)], "canvas", "next", column=None)


def test_an_excused_student_stays_excused(desk):
    rows = roster_rows("canvas", CLASS)
    rows[3][5] = "EX"
    desk.download("canvas", [Work(MARA)], roster=rows)
    written, report = desk.export([result("mquill", 5)], "canvas")
    assert len(written) == 1 and "excused" in report.notes[0]
    assert "Wrote 0 grades" in report.summary


def test_a_newer_roster_brings_a_late_joiner(desk):
    desk.download("blackboard", [Work(MARA)], [MARA])
    results = [result("mquill", 5), result("007", 6)]
    assert "the roster lacks them: 007" in desk.export(results, "blackboard")[1].problems[0]
    newer = write_csv(desk.folder / "newer.csv", roster_rows("blackboard", CLASS))
    assert len(desk.export(results, "blackboard", roster_path=newer)[0]) == 3
    with pytest.raises(WrongCall, match="from Blackboard, not Canvas"):
        desk.export(results, "canvas", roster_path=newer)


def test_another_assignments_worksheet_is_refused(desk):
    desk.download("moodle", [Work(MARA)])
    rows = roster_rows("moodle", CLASS)
    rows[1][0] = "Participant 9"
    with pytest.raises(FitmarkError, match="another assignment's"):
        desk.export(
            [result(MARA.email, 5)], "moodle", roster_path=write_csv(desk.folder / "w.csv", rows)
        )


@pytest.mark.parametrize(
    ("lms", "row"),
    [
        ("canvas", ["Quill, Mara", "40117", "", "mquill", "", "5"]),
        ("moodle", [MARA.email, "", "mquill", "Mara Quill", "5"]),
        ("blackboard", ["Quill", "Mara", "mquill", "5"]),
        ("brightspace", ["#mquill", "5", "#"]),
    ],
)
def test_a_plain_roster_is_enough(desk, lms, row):
    desk.download(lms, [Work(MARA)], roster=roster_rows("plain", CLASS))
    rows, report = desk.export([result("mquill", 5)], lms)
    assert rows[-1] == row and "20" in report.notes[0]


def feedback_for(desk, students, to):
    for student in students:
        folder = desk.course.feedback(student, "hw")
        folder.mkdir(parents=True)
        (folder / "hw.html").write_text(student)
    path = desk.folder / "feedback.zip"
    results = [result(student, 5, name="Mara Quill") for student in students]
    _, report = desk.export(results, to, feedback=path)
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name).decode() for name in zipped.namelist()}, report


@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("canvas", f"quillmara_LATE_40117_{int(FRIDAY.timestamp()) * 10}_feedback-hw.html"),
        ("moodle", "Mara Quill_740117_assignsubmission_file_/feedback-hw.html"),
        ("brightspace", "40117-77310 - Mara Quill - Mar 6, 2026 914 PM/feedback-hw.html"),
        ("blackboard", "Mara Quill (mquill).html"),
        ("csv", "Mara Quill (mquill).html"),
    ],
)
def test_feedback_layout(desk, to, name):
    lms = to.replace("csv", "canvas")
    desk.download(lms, [Work(MARA, late=True)])
    # An older download must not change where feedback goes.
    desk.download(lms, [Work(MARA, {"hw.ipynb": "old"}, FRIDAY.replace(day=1))])
    assert feedback_for(desk, [MARA.id(lms)], to)[0] == {name: MARA.id(lms)}


def test_feedback_that_the_lms_cannot_take_is_listed(desk):
    desk.download("canvas", [Work(MARA)], extra={"oakestobin_40118_text.html": ""})
    pages, report = feedback_for(desk, ["mquill", "t_oakes"], "canvas")
    assert list(pages.values()) == ["mquill"] and "t_oakes" in report.problems[0]


@pytest.mark.parametrize(
    ("entry", "roster", "key"),
    [
        ("Tobin Oakes_412_assignsubmission_file/hw.ipynb", "plain", "412"),
        ("oakestobin_40118_9_hw.ipynb", "canvas", "40118"),
    ],
)
def test_feedback_is_never_addressed_to_somebody_else(desk, entry, roster, key):
    desk.bring({entry: ""}, roster_rows(roster, CLASS), assign=[(key, "mquill")])
    pages, _ = feedback_for(desk, ["mquill"], roster.replace("plain", "moodle"))
    assert list(pages) == ["Mara Quill (mquill).html"]


def test_ids_that_share_a_file_name_each_get_their_page(desk):
    pages, _ = feedback_for(desk, ["a/b", "a:b"], "csv")
    assert sorted(pages.values()) == ["a/b", "a:b"] and "/" not in "".join(pages)
