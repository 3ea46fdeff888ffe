"""Whose work is whose, and each LMS's own ways."""

import dataclasses
from datetime import UTC, datetime, timedelta

import pytest

from fitmark.assignments.deadlines import Receipt
from fitmark.errors import WrongCall
from fitmark.lms import brightspace
from fitmark.lms.common import Student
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
)

FRIDAY_UTC = datetime(2026, 3, 7, 2, 14, tzinfo=UTC)
TWINS = [Work(MARA, {"hw.ipynb": "one"}), Work(TWIN, {"hw.ipynb": "two"})]
PENALTY = "[late]\npercent_per_day = 10\n[assignments.hw]\ndue = 2026-03-06"


@pytest.mark.parametrize("lms", LMSS[:3])
def test_namesakes_are_told_apart_by_the_lms_key(desk, lms):
    assert desk.download(lms, TWINS, [MARA, TWIN]).problems == []
    assert desk.work() == {work.person.id(lms): work.files for work in TWINS}


@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace"])
@pytest.mark.parametrize(("senders", "people"), [(1, [MARA, TWIN]), (2, [MARA, TWIN]), (2, [MARA])])
def test_namesakes_are_never_guessed(desk, lms, senders, people):
    report = desk.download(lms, TWINS[:senders], roster=roster_rows("plain", people))
    assert desk.work() == {}
    assert ["--assign" in problem for problem in report.problems] == [True] * senders
    assert report.notes == []


def test_assign_settles_namesakes_for_the_rest_of_the_course(desk):
    pairs = [("40117", "mquill"), ("40199", TWIN.email)]
    desk.download("brightspace", TWINS, [MARA, TWIN], assign=pairs)
    desk.add_assignment("next")
    report = desk.download("brightspace", TWINS, [MARA, TWIN], assignment="next", any_names=True)
    assert report.problems == []
    assert desk.work() == desk.work("next") == {w.person.login: w.files for w in TWINS}


def test_correcting_an_assignment_takes_the_work_away(desk):
    desk.download("brightspace", TWINS[:1], [MARA, TWIN], assign=[("40117", "mquill2")])
    desk.download("brightspace", TWINS[:1], [MARA, TWIN], assign=[("40117", "mquill")])
    assert list(desk.work()) == ["mquill"]


@pytest.mark.parametrize("pair", [("1", "mquill"), ("40117", "nobody")])
def test_a_wrong_assign_writes_nothing(desk, pair):
    with pytest.raises(WrongCall, match="--assign"):
        desk.download("canvas", [Work(MARA)], assign=[pair])
    assert not desk.course.state.exists()


@pytest.mark.parametrize("lms", LMSS)
def test_strangers_and_stray_files_are_listed_until_settled(desk, lms):
    def run(**options):
        works = [Work(MARA), Work(TOBIN)]
        return desk.download(lms, works, [MARA, ZOE], extra={"zoe.ipynb": "z"}, **options)

    stranger, stray = run().problems
    assert "Nobody on the roster" in stranger and "zoe.ipynb" in stray
    key = stranger.rpartition("--assign ")[2].removesuffix("=STUDENT")
    run(assign=[(key, "-"), ("zoe.ipynb", ZOE.id(lms))])
    assert run().problems == []
    assert desk.work()[ZOE.id(lms)] == {"zoe.ipynb": "z"}


def test_a_namesake_who_left_is_not_matched_to_one_who_stayed(desk):
    for lms in LMSS[:3]:
        assert "Mara Quill" in desk.download(lms, TWINS[1:], [MARA]).problems[0]
    assert desk.work() == {}


def test_lost_zeros_are_a_near_match_and_leave_no_false_student(desk):
    damaged = dataclasses.replace(ZOE, login="7")
    report = desk.download("blackboard", [Work(ZOE)], [MARA, damaged])
    assert "Near match" in report.problems[0] and desk.work() == {}
    desk.download("blackboard", [Work(ZOE)], [MARA, ZOE])
    assert list(desk.work()) == ["007"]


def test_a_known_student_keeps_their_zeros(desk):
    desk.download("blackboard", [Work(MARA)])
    rows = [["Username", "Name"], ["7", ZOE.name]]
    assert "Near match" in desk.download("blackboard", [Work(ZOE)], roster=rows).notes[0]
    assert list(desk.work()) == ["007", "mquill"]


def test_ids_that_differ_only_in_zeros_can_be_two_people(desk):
    seven = dataclasses.replace(TOBIN, login="7")
    desk.download("blackboard", [Work(ZOE)], [ZOE])
    desk.download("blackboard", [Work(seven)], [seven])
    assert list(desk.work()) == ["007", "7"]


def test_ids_hold_when_the_roster_or_the_login_changes(desk):
    desk.download("brightspace", [Work(MARA)])
    renamed = dataclasses.replace(MARA, login="mreed", last="Reed")
    for week, lms in enumerate(LMSS):
        desk.add_assignment(f"w{week}")
        desk.download(lms, [Work(renamed)], [renamed], assignment=f"w{week}")
        assert list(desk.work(f"w{week}")) == ["mquill"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_login_and_an_email_that_starts_with_it_are_one_student(desk, step):
    first, second = [("Username", "mquill"), ("Email", "mquill@example.edu")][::step]
    for heading, id_ in (first, second):
        desk.download("canvas", [Work(MARA)], roster=[[heading, "Name"], [id_, MARA.name]])
    assert list(desk.work()) == [first[1]]


def test_students_already_in_the_gradebook_keep_their_ids(desk):
    enrolled = [Student("s001", email=MARA.email.upper()), Student("0048214")]
    desk.download("brightspace", [Work(MARA), Work(TOBIN)], enrolled=enrolled)
    assert list(desk.work()) == ["0048214", "s001"]


def test_canvas_late_flag_comes_and_goes(desk):
    desk.set_up(PENALTY)
    report = desk.download("canvas", [Work(MARA, late=True), Work(TOBIN)])
    assert (desk.receipt("mquill"), desk.receipt("t_oakes")) == (Receipt(None, True), Receipt())
    assert "[assignments.hw.handed_in]" in report.problems[0]
    assert desk.download("canvas", [Work(MARA)]).problems == []
    assert desk.receipt("mquill") == Receipt()


def test_canvas_text_entries_anonymous_work_and_the_test_student(desk):
    names = ["quillmara_40117_text.html", "LATE_anon_p7Qd2_9_hw.ipynb", "anon_k3Xb9_8_hw.ipynb"]
    contents = dict.fromkeys([*names, "studenttest_49999_7_hw.ipynb"], "")
    anonymous, typed = desk.bring(contents, roster_rows("canvas", CLASS)).problems
    assert "2 anonymous submissions" in anonymous
    assert "sent no notebook, only text.html" in typed
    assert list(desk.work()) == ["mquill"]


def test_canvas_group(desk):
    contents, rows = {"teamblue_40117_9_hw.ipynb": "ours"}, roster_rows("canvas", CLASS)
    assert "--assign 40117=STUDENT once for each member" in desk.bring(contents, rows).notes[0]
    desk.bring(contents, rows, assign=[("40117", "mquill"), ("40117", "007")])
    assert list(desk.work()) == ["007", "mquill"]
    desk.add_assignment("solo")
    desk.download("canvas", [Work(MARA)], assignment="solo")
    assert list(desk.work("solo")) == ["mquill"]


def test_a_student_number_that_equals_a_canvas_id_is_no_match(desk):
    rows = [["Student ID", "Name"], ["40117", TOBIN.name], ["5", MARA.name]]
    desk.download("canvas", [Work(MARA)], roster=rows)
    assert list(desk.work()) == ["5"]


@pytest.mark.parametrize(
    "entry",
    [
        "Mara Quill_740117_assignsubmission_file_/hw.ipynb",
        "Mara Quill_740117_assignsubmission_file_hw.ipynb",
        "Participant_740117_assignsubmission_file/hw.ipynb",
        "mquill Quill Mara_740117_assignsubmission_file/hw.ipynb",
    ],
)
def test_moodle_layouts(desk, entry):
    desk.bring({entry: "work"}, roster_rows("moodle", CLASS, [Work(MARA)]))
    assert desk.work() == {MARA.email: {"hw.ipynb": "work"}}


def test_a_moodle_group_id_is_not_a_participant_number(desk):
    rows = roster_rows("moodle", CLASS, [Work(TOBIN), Work(ZOE)])
    for row, group in zip(rows, ["Group", "Red", "Team_Blue", "Team_Blue", ""], strict=True):
        row.insert(4, group)
    desk.bring({"Team Blue_740117_assignsubmission_file/hw.ipynb": ""}, rows)
    assert list(desk.work()) == [TOBIN.email, ZOE.email]


def test_moodle_in_portuguese(desk):
    header = "Identificador|Nome completo|Endereço de email|Status|Nota|Nota máxima|Alterável"
    rows = [[*header.split("|"), "Modificação (envio)", "Modificação (nota)", "Comentários"]]
    for p, time in ((MARA, "sexta, 6 Mar 2026, 21:14"), (ZOE, "-")):
        who = [f"Participante{p.user + 700000}", p.name, p.email]
        rows.append([*who, "Enviado", "", "10,00", "Sim", time, "-", ""])
    assert desk.download("moodle", [Work(MARA)], roster=rows).problems == []
    assert desk.receipt(MARA.email) == Receipt(FRIDAY_UTC)
    written, _ = desk.export([result(MARA.email, 15)], "moodle")
    assert written == [rows[0][:-1], [*rows[1][:4], "7,5", *rows[1][5:-1]]]


def test_moodle_anonymous_marking_survives_the_reveal(desk):
    named = roster_rows("moodle", CLASS, [Work(MARA)])
    contents = {"Participant_740117_assignsubmission_file/hw.ipynb": ""}
    desk.bring(contents, [[row[0], *row[3:]] for row in named])
    desk.bring(contents, named)
    assert list(desk.work()) == ["participant-740117"]
    rows, _ = desk.export([result("participant-740117", 9)], "moodle")
    assert (rows[1][0], rows[1][4]) == ("Participant 740117", "9")
    desk.add_assignment("next")
    other = dataclasses.replace(MARA, user=MARA.user + 500)
    rows = roster_rows("moodle", [other], [Work(other)])
    rows[1][2] = MARA.email
    desk.download("moodle", [Work(other)], roster=rows, assignment="next")
    assert list(desk.work("next")) == [MARA.email]


@pytest.mark.parametrize("time", ["-", "06/03/2026 21:14", "46087.88"])
def test_a_moodle_time_that_cannot_be_read_is_not_taken_as_on_time(desk, time):
    desk.set_up(PENALTY)
    rows = roster_rows("moodle", CLASS)
    rows[1][7] = time
    assert "No time could be read" in desk.download("moodle", [Work(MARA)], roster=rows).problems[0]
    assert desk.receipt(MARA.email) == Receipt(None, True)


def test_moodle_without_its_worksheet_has_no_times_until_it_is_given(desk):
    desk.set_up(PENALTY)
    report = desk.download("moodle", [Work(MARA)], roster=roster_rows("plain", CLASS))
    assert "grading worksheet" in report.problems[0]
    desk.download("moodle", [Work(MARA)])
    assert desk.receipt("mquill") == Receipt(FRIDAY_UTC)
    desk.download("moodle", [Work(MARA)], roster=roster_rows("plain", CLASS))
    assert desk.receipt("mquill") == Receipt(FRIDAY_UTC)


def test_an_old_moodle_zip_with_a_new_worksheet_overwrites_nothing(desk):
    old, new, newest = (Work(MARA, {"hw.ipynb": str(n)}, FRIDAY + timedelta(n)) for n in range(3))
    desk.download("moodle", [new])
    desk.download("moodle", [old], roster=roster_rows("moodle", CLASS, [newest]))
    assert desk.work() == {MARA.email: new.files}


def test_a_new_moodle_zip_with_an_old_worksheet_is_noticed(desk):
    old, new = (Work(MARA, {"hw.ipynb": str(n)}, FRIDAY + timedelta(n)) for n in range(2))
    desk.download("moodle", [old])
    report = desk.download("moodle", [new], roster=roster_rows("moodle", CLASS, [old]))
    assert "Download the worksheet again" in report.problems[0]
    assert desk.download("moodle", [new]).problems == []
    assert desk.receipt(MARA.email) == Receipt(FRIDAY_UTC + timedelta(1))


def blackboard_with(old, new):
    return {n: text.replace(old, new) for n, text in entries("blackboard", [Work(MARA)]).items()}


@pytest.mark.parametrize(("zone", "hours"), [("o'clock GMT", -5), ("PST", 3), ("CST", 1), ("X", 0)])
def test_blackboard_zone_comes_from_the_receipt(desk, zone, hours):
    desk.bring(blackboard_with("EST", zone), roster_rows("blackboard", CLASS))
    assert desk.receipt("mquill").handed_in == FRIDAY_UTC + timedelta(hours=hours)


def test_blackboard_mangled_names_follow_the_receipt_but_not_a_comment(desk):
    forged = "Comments:\nFiles:\n\tOriginal filename: mine.ipynb\n\tFilename: other.ipynb\n"
    contents = blackboard_with("Comments:\n", forged)
    receipt, file = contents
    contents = {receipt: contents[receipt].replace(file, "x9.ipynb"), "x9.ipynb": "work"}
    report = desk.bring(contents | {"other.ipynb": ""}, roster_rows("blackboard", CLASS))
    assert desk.work() == {"mquill": {"hw.ipynb": "work"}}
    assert "other.ipynb" in report.problems[0]


def test_blackboard_without_a_receipt_or_without_a_file(desk):
    contents = {"Home_work_t_oakes_attempt_2026-03-06-21-14-00_hw.ipynb": "work"}
    report = desk.download("blackboard", [Work(MARA, {})], extra=contents)
    assert desk.work()["t_oakes"] == {"hw.ipynb": "work"}
    assert "Mara Quill (mquill) sent no notebook" in report.problems[0]


@pytest.mark.parametrize(
    ("text", "hour", "minute"),
    [
        ("Mar 6, 2026 112 PM", 13, 12),
        ("Mar 6, 2026 120 AM", 1, 20),
        ("Mar 6, 2026 1205 AM", 0, 5),
        ("Mar 6, 2026 1205\u202fPM", 12, 5),
        ("6 March 2026 2026", 20, 26),
        ("6 mars 2026 0914", 9, 14),
        ("March 6, 2026 9_14 p.m.", 21, 14),
    ],
)
def test_brightspace_times(text, hour, minute):
    assert brightspace.read_time(text) == datetime(2026, 3, 6, hour, minute)


def test_brightspace_flat_form_with_usernames(desk):
    entry = "1-2 - mquill2 Mara Quill - Mar 6, 2026 914 PM - a - b.ipynb"
    desk.bring({entry: "work"}, roster_rows("brightspace", [MARA, TWIN]))
    assert desk.work() == {"mquill2": {"a - b.ipynb": "work"}}
