"""Each LMS as its source has it, and settled marks going to the right place."""

import dataclasses
import json
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from fitmark.errors import WrongCall
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.student_ids import assignment_path, groups
from fitmark.lms import memory
from fitmark.lms.drafts import draft_notes
from fitmark.lms.importing import import_download
from tests.lms.simulated import (
    CLASS,
    FRIDAY,
    LMSS,
    MARA,
    TOBIN,
    TWIN,
    ZOE,
    Work,
    entries,
    result,
    roster_rows,
    write_csv,
)

FRIDAY_UTC = datetime(2026, 3, 7, 2, 14, tzinfo=UTC)
every_lms = pytest.mark.parametrize("lms", LMSS)


def sent(desk, results, to):
    """The feedback zip, where each page holds just its student's id."""
    for each in results:
        folder = desk.course.feedback(each.student, "hw")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "hw.html").write_text(each.student)
    _, report = desk.export(results, to, feedback=desk.folder / "f.zip")
    with zipfile.ZipFile(desk.folder / "f.zip") as zipped:
        return {name: zipped.read(name).decode() for name in zipped.namelist()}, report


def as_version_1(desk, change):
    path = assignment_path(desk.course, "hw")
    record = json.loads(path.read_text()) | {"format": 1}
    change(record)
    path.write_text(json.dumps(record))


def moodle_teams(desk):
    rows = roster_rows("moodle", CLASS, [Work(TOBIN), Work(ZOE)])
    for row, group in zip(rows, ["Group", "Red", "Blue", "Blue", ""], strict=True):
        row.insert(4, group)
    desk.bring({"Blue_412_assignsubmission_file/hw.ipynb": ""}, rows)
    return [result(each.email, 5) for each in (TOBIN, ZOE)]


def test_a_moodle_group_is_answered_under_its_own_id(desk):
    results = moodle_teams(desk)
    pages, report = sent(desk, results, "moodle")
    assert {name.split("/")[0] for name in pages} == {"Blue_412_assignsubmission_file_"}
    assert sorted(pages.values()) == [TOBIN.email, ZOE.email] and not report.problems
    assert groups(desk.course, "hw")[ZOE.email] == {TOBIN.email, ZOE.email}


def test_a_comment_to_one_member_does_not_go_to_the_group(desk):
    one, other = moodle_teams(desk)
    fit, essay = one.questions
    one = dataclasses.replace(one, questions=(fit, dataclasses.replace(essay, comment="See me.")))
    pages, report = sent(desk, [one, other], "moodle")
    assert pages == {} and TOBIN.email in report.problems[0]


def test_version_1s_group_addresses_wait_for_another_import(desk):
    results = moodle_teams(desk)

    def by_participant(record):
        for origin in record["origins"].values():
            del origin["to_group"]
            origin["reply_to"] = f"A_{origin['own_key']}_assignsubmission_file/"

    as_version_1(desk, by_participant)
    assert not any("assignsubmission" in name for name in sent(desk, results, "moodle")[0])
    moodle_teams(desk)
    assert all(name.startswith("Blue_412_") for name in sent(desk, results, "moodle")[0])


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace"])
def test_one_of_a_pair_never_gets_the_others_page(desk, lms, plain):
    kind, key = "plain" if plain else lms, str(MARA.user + 700000 * (lms == "moodle"))
    ids = [each.id(kind) for each in (ZOE, MARA)]
    rows = roster_rows(kind, CLASS, [Work(MARA)])
    desk.download(lms, [Work(MARA)], roster=rows, assign=[(key, each) for each in ids])
    pages, report = sent(desk, [result(each, 5) for each in ids], lms)
    assert [page for name, page in pages.items() if key in name] == [ids[1]]
    assert ids[0] in (pages.values() if kind == "moodle" else report.problems[0])


@every_lms
def test_a_page_waits_with_its_mark(desk, lms):
    desk.download(lms, [Work(person) for person in CLASS])
    results = [result(MARA.id(lms), 5, "review"), result(TOBIN.id(lms), 5, waits=True)]
    pages, _ = sent(desk, [*results, result(ZOE.id(lms), 5)], lms)
    assert list(pages.values()) == [ZOE.id(lms)]


def test_the_table_of_marks_has_no_score_in_review(desk):
    rows, _ = desk.export([result("a", 5, "review")], "csv")
    assert rows[1][2:4] == ["review", ""]


def cleared(desk, student):
    """A draft that the instructor has said counts."""
    return replace(result(student, 5), notes=(draft_notes(desk.course, "hw")[student],))


def test_moodle_keeps_its_comments_and_drafts_are_pointed_out(desk):
    rows = roster_rows("moodle", CLASS, [Work(MARA), Work(ZOE)])
    rows[1][3], rows[1][-1] = "Draft (not submitted) - 2 days late", "An old comment"
    assert "draft" in desk.download("moodle", [Work(MARA), Work(ZOE)], roster=rows).notes[0]
    written, report = desk.export([cleared(desk, MARA.email), result(ZOE.email, 5)], "moodle")
    assert written[0][-1] == "Last modified (grade)" and "An old comment" not in written[1]
    assert "modified more recently in Moodle" in report.summary
    assert [MARA.name in note for note in report.notes if "draft" in note] == [True]


WORKSHEETS = {
    "German": (
        "ID|Vollständiger Name|Status|Bewertung|Bestwertung|Bewertung kann geändert werden|"
        "Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
        "Teilnehmer/in{}|{}|Entwurf (nicht abgegeben)||20,00|Ja|Freitag, 6. März 2026, 21:14|-|",
    ),
    "Japanese": (
        "ID|フルネーム|ステータス|評点|最大評点|評定は変更可能です|"
        "最終更新日時 (提出)|最終更新日時 (評定)|コメント",
        "参加者{}|{}|下書き (未提出)||20.00|Yes|2026年 03月 6日(金曜日) 21:14|-|",
    ),
}


def worksheet(language, start=700000):
    header, row = WORKSHEETS[language]
    return [header.split("|"), *(row.format(p.user + start, p.name).split("|") for p in CLASS)]


@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheets_id_is_not_the_student_number(desk, language):
    desk.download("moodle", [Work(MARA)], roster=worksheet(language))
    assert desk.receipt("mara.quill").handed_in == FRIDAY_UTC
    assert memory.load_class(desk.course).students["mara.quill"].number == ""
    written, report = desk.export([cleared(desk, "mara.quill")], "moodle")
    assert (written[1][3], len(written[1])) == ("5", 8) and "draft" in report.notes[-1]


def test_an_id_that_version_1_took_from_a_german_worksheet_holds(desk):
    old = "Teilnehmer/in740117"
    desk.download("moodle", [Work(MARA)], roster=[["Student ID", "Name"], [old, MARA.name]])
    desk.download("moodle", [Work(MARA)], roster=worksheet("German"))
    assert list(desk.work()) == [old]


@pytest.mark.parametrize("lms", ["canvas", "blackboard", "brightspace"])
def test_the_only_column_is_not_taken_for_granted(desk, lms):
    desk.bring(
        {
            name: text.replace("Homework 1", "Quiz")
            for name, text in entries(lms, [Work(MARA)]).items()
        },
        roster_rows(lms, CLASS),
    )
    with pytest.raises(WrongCall, match="--column"):
        desk.export([result("mquill", 5)], lms, column=None)


def test_a_column_that_version_1_remembered_is_not_trusted(desk):
    rows = roster_rows("canvas", CLASS)
    desk.download("canvas", [Work(MARA)], roster=rows)
    as_version_1(desk, lambda record: record.update(columns={"canvas": "Homework 1 (88120)"}))
    with pytest.raises(WrongCall, match='last went under "Homework 1'):
        desk.export([result("mquill", 5)], "canvas", column=None)
    rows[0].append("hw (9)")
    desk.download("canvas", [Work(MARA)], roster=rows)
    assert desk.export([result("mquill", 5)], "canvas", column=None)[0][0][-1] == "hw (9)"


@pytest.mark.parametrize("seen_by", ["export", "the next import"])
def test_a_student_who_was_excused_later_stays_excused(desk, seen_by):
    desk.download("canvas", [Work(MARA)])
    rows, results = roster_rows("canvas", CLASS), [result("mquill", 5)]
    unexcused = write_csv(desk.folder / "old.csv", rows)
    rows[3][5] = "EX"
    if seen_by == "export":
        desk.export(results, "canvas", roster_path=write_csv(desk.folder / "new.csv", rows))
    else:
        desk.add_assignment("next")
        desk.download("canvas", [Work(ZOE, {"next.ipynb": ""})], roster=rows, assignment="next")
    assert len(desk.export(results, "canvas")[0]) == 1
    assert len(desk.export(results, "canvas", roster_path=unexcused)[0]) == 2


def test_canvas_is_not_to_charge_for_lateness_again(desk):
    desk.download("canvas", [Work(MARA)])
    _, report = desk.export([dataclasses.replace(result("mquill", 5), penalty=2)], "canvas")
    assert "Late Policies" in report.notes[0]


@pytest.mark.parametrize(
    ("start", "file", "reply_to"),
    [
        ("team_1_40117_9_", "hw.ipynb", "team1_40117_9_"),
        ("team_1_LATE_40117_9_", "hw.ipynb", "team1_LATE_40117_9_"),
        ("lab_2026_40117_9_", "1_hw.ipynb", "lab2026_40117_9_"),
        ("7_40117_9_", "hw.ipynb", "group7_40117_9_"),
        ("team_1_40117_", "text.html", ""),
        ("quillmara_40117_9_", "40118_2_hw.ipynb", "quillmara_40117_9_"),
        ("quillmara_40117_40118_", "2_hw.ipynb", "quillmara_40117_40118_"),
    ],
)
def test_a_number_in_a_canvas_groups_name_is_not_a_user(desk, start, file, reply_to):
    desk.bring({start + file: "ours"}, roster_rows("canvas", CLASS))
    assert desk.work() == {"mquill": {file: "ours"}}
    assert memory.load_assignment_record(desk.course, "hw").origins["mquill"].reply_to == reply_to


def test_a_late_canvas_upload_leaves_the_earlier_attempt_standing(desk):
    desk.set_up("[assignments.hw]\ndue = 2026-03-06\ncloses = 2026-03-07")
    desk.download("canvas", [Work(MARA)])
    later = Work(MARA, {"hw.ipynb": "late"}, FRIDAY + timedelta(9), late=True)
    assert "state its time" in desk.download("canvas", [later]).problems[0]
    assert desk.work() == {"mquill": {"hw.ipynb": "work"}}
    assert len(Attempts(desk.course, "hw", "mquill").all) == 2
    # Canvas takes feedback only on the current attempt.
    assert "_LATE_" in next(iter(sent(desk, [result("mquill", 5)], "canvas")[0]))


@pytest.mark.parametrize("between", [" - ", "/"])
@pytest.mark.parametrize("roster", ["brightspace", "plain"])
def test_brightspace_with_a_number_and_no_space_before_the_dash(desk, roster, between):
    start = f"123-456 - {MARA.number} - Mara Quill- 5 March, 2027 926 AM"
    people = [MARA, TWIN] if roster == "brightspace" else CLASS
    desk.bring({f"{start}{between}a- b.ipynb": "work"}, roster_rows(roster, people))
    assert desk.work() == {"mquill": {"a- b.ipynb": "work"}}
    assert desk.receipt("mquill").handed_in == datetime(2027, 3, 5, 14, 26, tzinfo=UTC)
    pages, _ = sent(desk, [result("mquill", 5)], "brightspace")
    assert list(pages) == [f"{start}/feedback-hw.html"]


@every_lms
def test_an_unzipped_download_is_the_same_download(desk, lms):
    works = [Work(MARA), Work(ZOE)]
    desk.download(lms, works)
    work, folder = desk.work(), desk.folder / "STAT_210_1_submissions"
    with zipfile.ZipFile(desk.folder / "download.zip") as zipped:
        zipped.extractall(folder)
    (folder / ".DS_Store").touch()
    for outcome in ("2 unchanged", "2 new"):
        report = import_download(desk.course, "hw", folder, desk.folder / "roster.csv").report
        assert outcome in report.summary and not report.problems and desk.work() == work
        desk.forget_work()


def test_a_copys_notebooks_without_a_stamp_are_told_by_their_prompts(desk):
    def notebook(*lines):
        return json.dumps({"cells": [{"cell_type": "markdown", "source": "\n".join(lines)}]})

    desk.add_assignment("next")
    texts = {
        "hw": notebook("Fit it.", "Test it.", "Wine"),
        "next": notebook("Fit it.", "Test it.", "Loans"),
    }
    for name, text in texts.items():
        desk.course.release(name).mkdir(parents=True)
        (desk.course.release(name) / "hw.ipynb").write_text(text)
    assert (
        "4 new"
        in desk.download("canvas", [Work(p, {"hw.ipynb": texts["hw"]}) for p in CLASS]).summary
    )
    before = desk.snapshot()
    with pytest.raises(WrongCall, match="those of next"):
        desk.download("canvas", [Work(p, {"hw.ipynb": texts["next"]}) for p in CLASS])
    assert desk.snapshot() == before


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_a_student_who_is_excused_in_the_settings_gets_no_row(desk, lms):
    desk.download(lms, [Work(MARA)])
    results = [result(MARA.id(lms), 5)]
    assert len(desk.export(results, lms)[0]) == 2
    desk.set_up(f'[assignments.hw]\nexcused = ["{MARA.id(lms).upper()}"]')
    assert len(desk.export(results, lms)[0]) == 1
