import random
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from fitmark.assignments.deadlines import (
    IMPORT_FILE,
    Lateness,
    Receipt,
    due,
    is_open,
    lateness,
    read_receipt,
    unknown_names,
)
from fitmark.assignments.settings import Settings, read_settings, write_due
from fitmark.errors import FitmarkError
from fitmark.runner.job import Limits

SHIPPED = Path(__file__).parents[2] / "fitmark.toml"


@pytest.fixture
def settings(tmp_path):
    def read(block, zone="America/New_York", late="percent_per_day = 10\nmax_percent = 35"):
        path = tmp_path / "fitmark.toml"
        path.write_text(f'time_zone = "{zone}"\n[late]\n{late}\n[assignments.hw]\n{block}')
        return read_settings(path)

    return read


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def share(settings, handed_in, student="ann"):
    return lateness(settings, "hw", student, utc(handed_in), False).share


# New York's clocks go forward on 8 March 2026 and back on 1 November.
@pytest.mark.parametrize(
    ("deadline", "handed_in", "expected"),
    [
        ("2026-03-06 23:59", "2026-03-07 03:30", 0),
        ("2026-03-06 23:59", "2026-03-07 04:59:59.999", 0),
        ("2026-03-06 23:59", "2026-03-07 05:00", 0.1),
        ("2026-03-06", "2026-03-07 04:59:59", 0),
        ("2026-03-08 23:59", "2026-03-09 03:30", 0),
        ("2026-03-08 23:59", "2026-03-09 04:00", 0.1),
        ("2026-03-07 23:59", "2026-03-09 03:59", 0.1),
        ("2026-03-07 23:59", "2026-03-09 04:00", 0.2),
        ("2026-10-31 23:59", "2026-11-02 04:59", 0.1),
        ("2026-10-31 23:59", "2026-11-02 05:00", 0.2),
        ("2026-11-01 01:30", "2026-11-01 06:30", 0),
        ("2026-03-08 02:30", "2026-03-08 07:30", 0),
        ("2026-03-06 23:59", "2026-05-01 00:00", 0.35),
    ],
)
def test_penalty(settings, deadline, handed_in, expected):
    assert share(settings(f'due = "{deadline}"'), handed_in) == expected


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"])
def test_days_late_are_calendar_days_for_an_end_of_day_deadline(settings, zone):
    draw = random.Random(1)
    for _ in range(60):
        day = datetime(2026, 1, 1) + timedelta(days=draw.randrange(365))
        course = settings(f"due = {day:%Y-%m-%d}", zone, "percent_per_day = 1")
        for _ in range(20):
            moment = day.replace(tzinfo=UTC) + timedelta(minutes=draw.randrange(-2000, 80000))
            days = max(0, (moment.astimezone(ZoneInfo(zone)).date() - day.date()).days)
            assert lateness(course, "hw", "ann", moment, False).share == days / 100


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-16",
        "2026-03-16 23:59:00",
        "2026-03-17T03:59:00Z",
        '"2026-03-16T23:59"',
        '"16 March 2026"',
        '"Mar 16, 2026 11:59 pm"',
        '"16/03/2026 23:59"',
        '"2026/03/16"',
        '"2026-03-16 20:59 -07:00"',
    ],
)
def test_spellings_of_a_deadline(settings, spelling):
    assert due(settings(f"due = {spelling}"), "hw") == utc("2026-03-17 03:59:59.999999")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ('due = "03/06/2026"', "day or the month first"),
        ('due = "6 March"', "four-digit year"),
        ("due = 23:59:00", "four-digit year"),
        ('due = "2026-02-30"', "not a date"),
        ('due = "2026-03-06 23:59 EST"', "no zone"),
        ('due = "2026-03-06 23:59 UTC+2"', "no zone"),
        ('deu = "2026-03-06"', r"under \[assignments.hw\]: unknown `deu`"),
        ('due = "2026-03-06"\ncloses = "2026-03-05"', "before `due`"),
        ("extensions.ann = 2", "no deadline"),
        ('handed_in.ann = "2026-03-07"', "time of day"),
        ("late.percent_per_day = 110", "percent_per_day"),
        ("limits.cell_seconds = 0", "limits.cell_seconds"),
        ("extensions.ann@example.edu = 2", "single quotes"),
    ],
)
def test_bad_settings_name_the_cause(settings, block, message):
    with pytest.raises(FitmarkError, match=message):
        settings(block)


@pytest.mark.parametrize("zone", ["", "EST", "America/Gotham", "../etc/passwd"])
def test_a_deadline_needs_a_real_zone(settings, zone):
    with pytest.raises(FitmarkError, match="America/New_York"):
        settings("due = 2026-03-06", zone)


def test_grace_forgives_but_does_not_move_the_days(settings):
    course = settings("due = 2026-03-02\nlate.grace_minutes = 15")
    assert share(course, "2026-03-03 05:14:59") == 0
    assert share(course, "2026-03-03 05:15") == 0.1
    assert share(course, "2026-03-04 05:05") == 0.2


def test_an_assignment_can_waive_the_course_rule(settings):
    course = settings("due = 2026-03-02\nlate.percent_per_day = 0")
    late = lateness(course, "hw", "ann", utc("2026-03-04 12:00"), False)
    assert (late.share, late.reason[-16:]) == (0, "with no penalty.")


def test_extensions(settings):
    course = settings(
        "due = 2026-03-06\n[assignments.hw.extensions]\n"
        "007 = 2\n'AD\\kv1' = 2026-03-08\nMara.Quill = '2026-03-08'\nearly = 2026-03-01"
    )
    for student in ("007", "AD\\kv1", "mara.quill"):
        assert share(course, "2026-03-09 03:59", student) == 0
        assert share(course, "2026-03-09 04:00", student) == 0.1
    assert share(course, "2026-03-09 03:59", "7") == 0.2
    assert due(course, "hw", "early") == due(course, "hw")


def test_the_reason_is_in_the_course_zone(settings):
    late = lateness(settings("due = 2026-03-06"), "hw", "ann", utc("2026-03-11 01:00"), False)
    assert late.reason == (
        "Handed in on Tuesday 10 March 2026 at 21:00 EDT, after the deadline of Friday 6 March "
        "2026 at 23:59 EST. That counts as 4 days late, at 10% of the maximum mark a day, "
        "capped at 35%."
    )


@pytest.mark.parametrize("student", ["ann", "AD\\kv1", "a b"])
def test_a_late_flag_is_settled_by_the_line_that_the_doubt_gives(settings, student):
    late = lateness(settings("due = 2026-03-06"), "hw", student, None, True)
    assert late.share == 0
    heading, timed, waived = re.search(r"under (\S+), add (.*) or (.*)\.$", late.doubt).groups()
    timed = timed.replace("YYYY-MM-DD HH:MM", "2026-03-07 08:15")
    for line, expected in ((timed, 0.1), (waived, 0)):
        course = settings(f"due = 2026-03-06\n{heading}\n{line}")
        settled = lateness(course, "hw", student, None, True)
        assert (settled.share, settled.doubt) == (expected, None)


def test_a_late_flag_raises_no_doubt_when_lateness_is_free(settings):
    assert lateness(settings("due = 2026-03-06", late=""), "hw", "ann", None, True) == Lateness()


def test_closing(settings):
    course = settings("due = 2026-03-02\ncloses = 2026-03-03\nextensions.bob = 2026-03-05")
    assert share(course, "2026-03-04 04:59") == 0.1
    assert share(course, "2026-03-04 05:00") == 1
    assert share(course, "2026-03-06 04:59", "bob") == 0
    assert is_open(course, "hw", utc("2026-03-06 04:59"))
    assert not is_open(course, "hw", utc("2026-03-06 05:00"))


def test_open_for_as_long_as_work_earns_marks(settings):
    assert is_open(Settings(), "hw", utc("2100-01-01"))
    assert is_open(settings("due = 2026-03-02"), "hw", utc("2100-01-01"))
    course = settings("due = 2026-02-02", late="percent_per_day = 30")
    for moment in ("2026-02-06 04:59", "2026-02-06 05:00"):
        assert is_open(course, "hw", utc(moment)) == (share(course, moment) < 1)
    assert not is_open(course, "hw", utc("2026-02-06 05:00"))


def test_names_that_match_nobody_are_listed(settings):
    course = settings("due = 2026-03-02\nextensions = {48213 = 1, ANN = 1}\n[assignments.02]")
    student, assignment = unknown_names(course, ["hw", "02-logit"], ["0048213", "ann"])
    assert student.endswith('Did you mean "0048213"?')
    assert assignment.endswith('Did you mean "02-logit"?')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-07-01 03:30:00.000000 UTC", Receipt(utc("2026-07-01 03:30"))),
        ("2026-07-01 03:30:00", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 23:30:00 -0400\n", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 23:30:00.000000 EDT", Receipt(utc("2026-07-01 03:30"))),
        ("2026-11-01 01:30:00.000000 EST", Receipt(utc("2026-11-01 06:30"))),
        ("2026-06-30 23:30:00.000000 IST", Receipt(None, True)),
        ("2026-06-30 20:30:00 America/Los_Angeles", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 20:30:00.000000 PDT", Receipt(utc("2026-07-01 03:30"))),
        ("2026-07-01 00:30:00.000000 -03", Receipt(utc("2026-07-01 03:30"))),
        ("2026-07-01 09:15:00.000000 +0545", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 20:30:00 -25200", Receipt(utc("2026-07-01 03:30"))),
        ("2026-07-01 05:30 UTC+2", Receipt(utc("2026-07-01 03:30"))),
        ("2026-07-01T03:30:00Z", Receipt(utc("2026-07-01 03:30"))),
        ("Wed Jul  1 05:30:00 CEST 2026", Receipt(utc("2026-07-01 03:30"))),
        ("Wed Jul  1 12:30:00 AM ADT 2026", Receipt(utc("2026-07-01 03:30"))),
        ("Tue, 30 Jun 2026 22:30:00 -0500", Receipt(utc("2026-07-01 03:30"))),
        ("June 30, 2026 at 8:30 p.m. (PT)", Receipt(utc("2026-07-01 03:30"))),
        ("30 June 2026 11:30pm", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 23:30", Receipt(utc("2026-07-01 03:30"))),
        ("2026-06-30 23:30:00 Mars/Olympus", Receipt(None, True)),
        ("01/07/2026 03:30", Receipt(None, True)),
        ("yesterday\0", Receipt(None, True)),
        ("12", Receipt(None, True)),
        ("9" * 5000, Receipt(None, True)),
        ("", Receipt()),
    ],
)
def test_receipts(settings, tmp_path, text, expected):
    (tmp_path / "timestamp.txt").write_text(text)
    assert read_receipt(tmp_path, settings("")) == expected


@pytest.mark.parametrize(
    "zone", ["Asia/Kolkata", "Europe/Dublin", "Asia/Shanghai", "Asia/Manila", "America/Sao_Paulo"]
)
def test_whatever_the_exchange_writes_in_its_zone(settings, tmp_path, zone):
    settings("")
    course, draw = read_settings(tmp_path / "fitmark.toml", zone), random.Random(zone)
    for _ in range(20):
        moment = utc("2026-01-01") + timedelta(seconds=draw.random() * 3e7)
        text = f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M:%S.%f %Z}"
        (tmp_path / "timestamp.txt").write_text(text)
        assert read_receipt(tmp_path, course) == Receipt(moment)


def test_a_deadline_is_moved_in_place(settings, tmp_path):
    settings("due = 2026-03-06  # Friday\ncloses = 2026-03-10")
    path = tmp_path / "fitmark.toml"
    before = path.read_text()
    write_due(path, "other", utc("2026-03-09"))
    write_due(path, "hw", utc("2026-03-07 04:59:59"))
    with pytest.raises(FitmarkError, match=r"not changed.*`closes` is before `due`"):
        write_due(path, "hw", utc("2026-04-01"))
    assert path.read_text() == before
    write_due(path, "hw", datetime(2026, 3, 9, 16))
    assert path.read_text() == before.replace("2026-03-06", '"2026-03-09 12:00"')
    write_due(path, "hw", None)
    assert due(read_settings(path), "hw") is None


def test_no_folder_gives_an_empty_receipt(tmp_path):
    assert read_receipt(tmp_path / "absent") == Receipt()


def test_a_stamp_sent_through_the_exchange_does_nothing(settings, tmp_path):
    (tmp_path / "timestamp.txt").write_text("2026-07-01 03:30:00.123456 UTC")
    (tmp_path / IMPORT_FILE).write_text('{"format":1,"timestamp":"","wall_clock":true,"late":true}')
    receipt = read_receipt(tmp_path, settings("", "Asia/Tokyo"))
    assert receipt == Receipt(utc("2026-07-01 03:30:00.123456"))


def test_the_shipped_examples_are_valid_and_show_the_default_limits(tmp_path):
    assert read_settings(SHIPPED).assignments == {}
    path = tmp_path / "fitmark.toml"
    path.write_text(re.sub(r"(?m)^# (?=\[|\S+ = )", "", SHIPPED.read_text()))
    own = read_settings(path).of("02-binary-logit")
    assert (own.limits, len(own.extensions), len(own.handed_in)) == (Limits(), 2, 2)


def test_deadlines_import_nothing_heavy():
    code = "import sys, fitmark.assignments.deadlines\n"
    code += "print({'nbgrader', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
