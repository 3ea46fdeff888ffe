"""Each LMS there and back through the commands, with real notebooks and a real gradebook."""

import dataclasses
import json
import shutil
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner

from fitmark.assignments.folder import Course
from fitmark.cli import main
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from fitmark.gradebook.database import open_gradebook
from tests.course.builder import NAME, RIGHT, command, filled, make_course, mark_by_hand, quiz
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
    entries,
    read_csv,
    roster_rows,
    write_csv,
    write_zip,
)

ABSENT = dataclasses.replace(TWIN, first="=Nel\x1b[2J")
DEADLINE = (
    'time_zone = "America/New_York"\n[late]\npercent_per_day = 25\n'
    "[assignments.quiz]\ndue = 2026-03-06\n"
)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("lms") / "course", quiz())
    with Runner(course, trusted=True) as runner:
        assert release(course, NAME, runner).ok
        yield course.root, runner


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    root, runner = released
    monkeypatch.chdir(shutil.copytree(root, tmp_path / "course"))
    monkeypatch.setattr(Runner, "__enter__", lambda _: runner)
    (tmp_path / "course" / "fitmark.toml").write_text(DEADLINE)
    return Course.open()


def fitmark(line, expect):
    done = CliRunner().invoke(main, line, catch_exceptions=False, color=True)
    assert done.exit_code == expect, done.output
    return done.output


def bring_in(course, lms):
    """Full marks for 007, the same a day late for Iris; Mara waits, and Tobin's file is cut off."""
    files = {"quiz (1).ipynb": json.dumps(filled(course, RIGHT))}
    works = [Work(MARA, files), Work(TOBIN, {"quiz.ipynb": "{"}), Work(ZOE, files)]
    works.append(Work(IRIS, files, FRIDAY + timedelta(hours=3), late=True))
    write_zip(course.root / "in.zip", entries(lms, works))
    write_csv(course.root / "roster.csv", roster_rows(lms, [*CLASS, ABSENT], works, maximum=24))
    said = fitmark("import qu in.zip --roster roster.csv", expect=int(lms == "canvas"))
    assert "4 new" in said and "\x1b" not in said
    assert "fitmark grade quiz" in fitmark(f"export quiz --to {lms} --out out.csv", expect=1)
    if lms == "canvas":
        settled = f"handed_in.'{IRIS.login}' = '2026-03-07 00:14'"
        (course.root / "fitmark.toml").write_text(DEADLINE + settled)
    fitmark("grade quiz", expect=1)
    for person in (ZOE, IRIS):
        mark_by_hand(course, person.id(lms), "words", 3, "Well put.")


@pytest.mark.parametrize("lms", LMSS)
def test_round_trip(course, lms):
    bring_in(course, lms)
    results = json.loads(CliRunner().invoke(main, "results quiz --json").stdout)
    assert {each["student"]: each["status"] for each in results}[ABSENT.id(lms)] == "missing"

    def uploaded():
        fitmark(f"export quiz --to {lms} --out out.csv --feedback out.zip --column Home", expect=1)
        column = {"canvas": -1, "moodle": 4, "blackboard": -1, "brightspace": -2}[lms]
        return [row[column] for row in read_csv(course.root / "out.csv")[1:]]

    assert sorted(uploaded()) == ["18", "24"]
    with zipfile.ZipFile(course.root / "out.zip") as zipped:
        pages = {name.casefold(): zipped.read(name).decode() for name in zipped.namelist()}
    (iris,) = (page for name, page in pages.items() if "venn" in name)
    assert "Well put." in iris and "1 day late" in iris

    settings = course.root / "fitmark.toml"
    settings.write_text(settings.read_text().replace("due = 2026-03-06", "due = 2026-03-07"))
    assert uploaded() == ["24", "24"]


def test_totals(course):
    bring_in(course, "brightspace")
    said = fitmark("totals --weight qu=2 --out totals.csv", expect=1)
    assert "Weights: quiz 2" in said and "Not final for 2 of 5" in said and "\x1b[2J" not in said
    header, *rows = read_csv(course.root / "totals.csv")
    assert {row[0]: (row[header.index("total")], row[-1]) for row in rows} == {
        "007": ("100", ""),
        "AD\\kv1": ("75", ""),
        "mquill": ("", "quiz: waiting"),
        "mquill2": ("0", ""),
        "t_oakes": ("", "quiz: failed"),
    }


def test_a_due_date_set_in_nbgrader_goes_by_the_same_times(course):
    (course.root / "fitmark.toml").write_text("")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("\nc.LateSubmissionPlugin.penalty_method = 'zero'\n")
    stamps = {
        "early": "2026-03-06 15:59:00 America/Los_Angeles",
        "late": "2026-03-06 16:01:00 America/Los_Angeles",
        "unknown": "last Friday",
    }
    for student, stamp in stamps.items():
        (folder := course.submitted(student, NAME)).mkdir(parents=True)
        (folder / "quiz.ipynb").write_text(json.dumps(filled(course, RIGHT)))
        (folder / "timestamp.txt").write_text(stamp)
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment(NAME, duedate="2026-03-07 00:00:00 UTC")
    fitmark("grade quiz", expect=1)
    results = json.loads(CliRunner().invoke(main, "results quiz --json").stdout)
    assert [(each["status"], each["score"]) for each in results] == [
        ("graded", 9),
        ("graded", 0),
        ("review", 9),
    ]


def test_a_copys_download_is_refused_and_nothing_changes(course):
    shutil.copytree(course.source(NAME), course.source("week2"))
    with Runner(course, trusted=True) as runner:
        assert release(Course.open(), "week2", runner).ok
    bring_in(course, "brightspace")
    files = {"quiz.ipynb": (course.release("week2") / "quiz.ipynb").read_text()}
    works = [Work(MARA, files, FRIDAY + timedelta(7))]
    write_zip(course.root / "in.zip", entries("brightspace", works))

    def stored():
        found = (course.root / "submitted", course.state / "attempts", course.state / "lms")
        return {f: f.read_bytes() for top in found for f in top.rglob("*") if f.is_file()}

    before = stored()
    assert "those of week2" in fitmark("import quiz in.zip --roster roster.csv", expect=2)
    assert stored() == before
    assert "1 new" in fitmark("import week2 in.zip --roster roster.csv", expect=0)


def test_stock_nbgrader_export(course):
    bring_in(course, "brightspace")
    command(course.root, "nbgrader", "export", "--to", "all.csv")
    header, *rows = read_csv(course.root / "all.csv")
    assert header[:4] == ["assignment", "duedate", "timestamp", "student_id"]
    assert {row[3]: row[7:] for row in rows} == {
        "007": ["12.0", "0.0", "12.0", "12.0"],
        "AD\\kv1": ["12.0", "3.0", "9.0", "12.0"],
        **{student: ["", "", "", "12.0"] for student in ("mquill", "t_oakes", "mquill2")},
    }
    assert {row[3]: row[5] for row in rows}["mquill2"].startswith("'=Nel")


@pytest.mark.parametrize(
    ("line", "expect", "message"),
    [
        ("import quiz a.csv --roster a.csv", 1, "not a whole zip"),
        ("import quiz a.csv --roster a.csv --assign 5", 2, "SENDER=STUDENT"),
        ("import quiz a.csv --roster a.csv --take ann=0", 2, "STUDENT=N"),
        ("export quiz --to csv --out a.csv --roster a.csv", 2, "different files"),
        ("export quiz --to csv --out gradebook.db", 2, "written as CSV"),
        ("totals --weight quiz=heavy", 2, "ASSIGNMENT=NUMBER"),
        ("totals", 2, "nothing to total"),
        ("export quiz --to CSV --out b.csv", 1, "Nobody has handed in"),
    ],
)
def test_wrong_calls(course, line, expect, message):
    (course.root / "a.csv").write_text("id\nann")
    assert message in fitmark(line, expect)
