"""Whichever way attempts come, the right one counts and none is lost."""

import json
import random
import shutil

import msgspec
import pytest

from fitmark.assignments.deadlines import IMPORT_FILE, ImportStamp
from fitmark.assignments.folder import Course
from fitmark.gradebook.attempts import Attempts
from tests.course.builder import NAME, RIGHT, filled, hand_in, mark_by_hand

ON_TIME, LATE, CLOSED = (f"2027-03-{day} 12:00:00.000000 UTC" for day in ("01", "04", "20"))
SLIP = RIGHT | {"p-answer": "p = odds", "words": "Other words."}


def settings(course, more="", closes="2027-03-10 17:00"):
    (course.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n'
        "[late]\npercent_per_day = 10\nmax_percent = 50\n"
        f'[assignments.quiz]\ndue = "2027-03-01 17:00"\ncloses = "{closes}"\n{more}'
    )


@pytest.fixture(autouse=True)
def deadline(course):
    settings(course)


def replace_with(course, answers, time, **options):
    shutil.rmtree(course.submitted("s", NAME), ignore_errors=True)
    return hand_in(course, "s", answers, time, **options)


def upload(course, answers, order, late=False, time=None):
    """As `import` does."""
    attempts = Attempts(Course.open(course.root), NAME, "s")
    folder = attempts.staging()
    (folder / "quiz.ipynb").write_text(json.dumps(filled(course, answers)))
    if time:
        (folder / "timestamp.txt").write_text(time)
    stamp = ImportStamp(1, time or "", late, lms="any", order=order, digest=str(answers))
    (folder / IMPORT_FILE).write_bytes(msgspec.json.encode(stamp))
    attempts.add(folder, "sender")
    attempts.show()
    return attempts


def test_work_after_the_close_counts_only_if_the_close_is_moved(course, regrade):
    replace_with(course, RIGHT, ON_TIME)
    regrade(course)
    mark_by_hand(course, "s", "words", 3)
    replace_with(course, SLIP, CLOSED)
    result = regrade(course).of["s"]
    assert (result.score, result.status, result.handed_in.day) == (12, "graded", 1)
    assert "too late" in result.notes[0].text

    settings(course, closes="2027-03-30 17:00")
    moved = regrade(course)
    assert moved.of["s"].score == 7 - 6
    assert regrade(course).marked == 0


@pytest.mark.parametrize("content", ['{"cells": [', None])
def test_an_attempt_that_cannot_be_read_or_is_blank_gives_way(course, regrade, content):
    replace_with(course, RIGHT, ON_TIME)
    regrade(course)
    folder = replace_with(course, {}, LATE)
    if content:
        (folder / "quiz.ipynb").write_text(content)
    result = regrade(course).of["s"]
    assert (result.score, result.status) == (9, "review")


def test_the_same_work_keeps_its_first_time_and_other_work_does_not(course, regrade):
    replace_with(course, RIGHT, ON_TIME)
    regrade(course)
    saved_again = filled(course, RIGHT)
    saved_again["metadata"]["colab"] = {}
    saved_again["cells"].append({"cell_type": "code", "source": "", "metadata": {}})
    folder = replace_with(course, None, LATE, content=saved_again, file="final.ipynb")
    (folder / "final.pdf").write_text("%PDF")
    assert regrade(course).of["s"].score == 9
    replace_with(course, RIGHT | {"words": "Better words."}, LATE)
    assert regrade(course).of["s"].penalty == pytest.approx(3.6)


def test_an_attempt_that_was_never_graded_is_found_in_the_exchange(course, regrade):
    inbound = course.exchange_root / "regression" / "inbound"
    for answers, time in [(SLIP, ON_TIME.replace("12:", "09:")), (RIGHT, ON_TIME), ({}, CLOSED)]:
        folder = replace_with(course, answers, time)
        (folder / "submission_secret.txt").write_text(time)
        shutil.copytree(folder, inbound / f"s+{NAME}+{time}+abc")
    assert regrade(course).of["s"].score == 9
    shutil.rmtree(inbound)
    assert regrade(course, force=True).of["s"].score == 9
    assert len(Attempts(course, NAME, "s").all) == 3


def test_a_stated_time_is_the_last_uploads(course, regrade):
    upload(course, RIGHT, 1)
    upload(course, SLIP, 2, late=True)
    unknown = regrade(course).of["s"]
    assert (unknown.score, unknown.status) == (9, "review")
    for time, score in [("2027-03-20 10:00", 9), ("on time", 7)]:
        settings(course, f'[assignments.quiz.handed_in]\ns = "{time}"')
        result = regrade(course).of["s"]
        assert (result.score, result.status) == (score, "graded")


def test_a_time_stated_for_one_late_upload_is_not_trusted_for_the_next(course, regrade):
    upload(course, SLIP, 1, late=True)
    settings(course, '[assignments.quiz.handed_in]\ns = "2027-03-02 10:00"')
    assert regrade(course).of["s"].status == "graded"
    upload(course, RIGHT, 2, late=True)
    result = regrade(course).of["s"]
    assert result.status == "review"
    assert any("states one time" in note.text and note.private for note in result.notes)


def test_an_upload_imported_without_its_time_is_no_earlier_attempt(course):
    upload(course, RIGHT, None)
    (only,) = upload(course, RIGHT, None, time=CLOSED).by_preference()
    assert only.lateness.share == 1


def test_an_undone_repair_is_undone(course):
    for answers in (RIGHT, SLIP, RIGHT):
        hand_in(course, "s", answers, ON_TIME)
        attempts = Attempts(course, NAME, "s")
        attempts.keep()
        assert attempts.by_preference()[0].folder == course.submitted("s", NAME)
    assert len(attempts.all) == 2


def test_what_version_1_set_aside_is_an_attempt_to_be_checked(course, regrade):
    attic = course.state / "lms" / "replaced" / NAME / "s"
    attic.mkdir(parents=True)
    replace_with(course, RIGHT, ON_TIME).rename(attic / "1")
    replace_with(course, SLIP, CLOSED)
    result = regrade(course).of["s"]
    assert (result.score, result.status) == (9, "review")


@pytest.mark.parametrize("seed", range(8))
def test_in_any_order_of_arrival_the_last_before_the_close_is_preferred(course, seed):
    luck, days = random.Random(seed), []
    for day in luck.choices(range(1, 16), k=8):
        days.append(day)
        time = f"2027-03-{day:02} 12:00:00 UTC"
        attempts = upload(course, {"words": f"Day {day}."}, luck.choice([day, None]), time=time)
        wanted = max([each for each in days if each <= 10] or days)
        assert f"Day {wanted}." in (course.submitted("s", NAME) / "quiz.ipynb").read_text()
    kept = "".join((attempts.folder(each) / "quiz.ipynb").read_text() for each in attempts.all)
    assert all(f"Day {day}." in kept for day in days)
