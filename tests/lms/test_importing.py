"""What holds for every LMS: whole attempts, the right one, and importing again."""

import itertools
import random
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from nbgrader.utils import parse_utc

from fitmark.assignments.deadlines import IMPORT_FILE, Receipt
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook.attempts import Attempts
from fitmark.lms import archive, importing
from fitmark.lms.importing import import_download
from tests.lms.simulated import (
    CLASS,
    FRIDAY,
    IRIS,
    LMSS,
    MARA,
    TOBIN,
    ZOE,
    Work,
    entries,
    roster_rows,
)

FRIDAY_UTC = datetime(2026, 3, 7, 2, 14, tzinfo=UTC)
every_lms = pytest.mark.parametrize("lms", LMSS)
with_history = pytest.mark.parametrize("lms", ["blackboard", "brightspace"])


def attempt(days, name="hw.ipynb"):
    return Work(MARA, {name: f"day {days}"}, FRIDAY + timedelta(days=days))


@every_lms
@pytest.mark.parametrize("plain", [False, True])
def test_a_class_comes_in(desk, lms, plain):
    files = {"my hw_2_final - v2.ipynb": "z", "data_1_2.csv": "d"}
    works = [Work(TOBIN), Work(ZOE, files), Work(IRIS)]
    report = desk.download(lms, works, roster=roster_rows("plain", CLASS) if plain else None)
    assert desk.work() == {w.person.id("plain" if plain else lms): w.files for w in works}
    assert report.summary.lower().startswith(f"{lms} download for hw: 3 new. the roster has 4")
    assert report.problems == []
    assert report.notes == [f"Nothing handed in by 1: Mara Quill ({MARA.id(not plain and lms)})."]


@pytest.mark.parametrize("lms", LMSS[1:])
def test_the_time_is_kept_and_nbgrader_reads_the_same(desk, lms):
    desk.download(lms, [Work(MARA)])
    assert desk.receipt(MARA.id(lms)) == Receipt(FRIDAY_UTC)
    text = (desk.course.submitted(MARA.id(lms), "hw") / "timestamp.txt").read_text()
    assert parse_utc(text) == FRIDAY_UTC.replace(tzinfo=None)


@pytest.mark.parametrize("lms", LMSS[1:])
def test_the_zone_may_be_set_after_importing(desk, lms):
    desk.set_up("", zone="")
    desk.download(lms, [Work(MARA)])
    desk.set_up("")
    assert desk.receipt(MARA.id(lms)) == Receipt(FRIDAY_UTC)


@every_lms
def test_the_same_download_changes_nothing(desk, lms):
    works = [Work(person) for person in CLASS]
    desk.download(lms, works)
    before = desk.snapshot()
    assert "4 unchanged" in desk.download(lms, works).summary
    assert desk.snapshot() == before


@every_lms
def test_a_newer_attempt_replaces_the_whole_of_the_older_which_is_kept(desk, lms):
    desk.download(lms, [Work(MARA, {"old.ipynb": "old", "notes.txt": "n"})])
    desk.download(lms, [attempt(1)])
    assert desk.work() == {MARA.id(lms): {"hw.ipynb": "day 1"}}
    assert [path.read_text() for path in desk.course.state.rglob("old.ipynb")] == ["old"]


@every_lms
def test_the_newest_wins_in_any_order_of_imports(desk, lms):
    for order in itertools.permutations(range(3)):
        desk.forget_work()
        for day in order:
            desk.download(lms, [attempt(day)])
        assert desk.work() == {MARA.id(lms): {"hw.ipynb": "day 2"}}


@with_history
def test_the_last_of_many_attempts_counts(desk, lms):
    draw = random.Random(3)
    for _ in range(15):
        desk.forget_work()
        minutes = draw.sample(range(1440), 5)
        midnight = datetime(2026, 2, 9)
        works = [Work(MARA, {f"{m}.ipynb": ""}, midnight + timedelta(minutes=m)) for m in minutes]
        desk.download(lms, works)
        assert desk.work() == {"mquill": {f"{max(minutes)}.ipynb": ""}}


@with_history
def test_a_last_attempt_without_a_notebook_leaves_the_earlier_one_to_mark(desk, lms):
    report = desk.download(lms, [attempt(0), attempt(1, "plot.pdf")])
    kept = Attempts(desk.course, "hw", "mquill").by_preference()
    assert (kept[1].folder / "hw.ipynb").read_text() == "day 0"
    assert "that they sent earlier is marked" in report.problems[0]


@pytest.mark.parametrize("lms", LMSS[1:])
def test_work_after_the_close_does_not_displace_work_that_counts(desk, lms):
    desk.set_up("[assignments.hw]\ncloses = 2026-03-07")
    desk.download(lms, [attempt(0)])
    report = desk.download(lms, [attempt(5)])
    assert desk.work() == {MARA.id(lms): {"hw.ipynb": "day 0"}}
    assert "too late to earn marks" in report.notes[0]


@with_history
def test_take_holds_until_a_new_attempt_comes(desk, lms):
    works = [attempt(0), attempt(1)]
    desk.download(lms, works)
    desk.download(lms, works, take=[("mquill", 1)])
    desk.download(lms, works)
    assert desk.work() == {"mquill": {"hw.ipynb": "day 0"}}
    desk.download(lms, [*works, attempt(2)])
    assert desk.work() == {"mquill": {"hw.ipynb": "day 2"}}
    with pytest.raises(WrongCall, match="has 2 attempts"):
        desk.download(lms, works, take=[("mquill", 3)])


def test_work_that_the_instructor_put_there_is_replaced_only_on_request(desk):
    folder = desk.course.submitted("mquill", "hw")
    folder.mkdir(parents=True)
    (folder / "hw.ipynb").write_text("by email")
    assert "--take mquill" in desk.download("canvas", [attempt(0)]).problems[0]
    assert desk.work() == {"mquill": {"hw.ipynb": "by email"}}
    desk.download("canvas", [attempt(0)], take=[("mquill", None)])
    assert desk.work() == {"mquill": {"hw.ipynb": "day 0"}}


def test_the_instructors_repair_survives_the_same_download(desk):
    desk.download("brightspace", [attempt(0)])
    (desk.course.submitted("mquill", "hw") / "hw.ipynb").write_text("repaired")
    desk.download("brightspace", [attempt(0)])
    assert desk.work() == {"mquill": {"hw.ipynb": "repaired"}}


def test_a_stated_time_is_questioned_when_new_work_comes(desk):
    desk.set_up("[assignments.hw.handed_in]\nmquill = 'on time'")
    desk.download("canvas", [attempt(0)])
    assert "still states" in desk.download("canvas", [attempt(1)]).problems[0]


@every_lms
@pytest.mark.parametrize("name", ["timestamp.txt", "TimeStamp.TXT. ", "../timestamp.txt"])
def test_an_upload_cannot_pose_as_the_time_or_the_flag(desk, lms, name):
    stamp = '{"format": 1, "timestamp": ""}'
    files = {"hw.ipynb": "", name: "2020-01-01 00:00:00 UTC", IMPORT_FILE: stamp}
    desk.download(lms, [Work(MARA, files, late=True)])
    expected = Receipt(None, True) if lms == "canvas" else Receipt(FRIDAY_UTC)
    assert desk.receipt(MARA.id(lms)) == expected
    assert sorted(desk.work()[MARA.id(lms)].values()) == sorted(files.values())


@every_lms
def test_awkward_names_stay_inside_the_folder_and_none_is_lost(desk, lms):
    names = ["../../../out.ipynb", "/abs", "..\\..\\win", "a", "a/b", "A", "é" * 300, "nul", "\x1b"]
    desk.download(lms, [Work(MARA, {name: str(n) for n, name in enumerate(names)})])
    assert sorted(desk.work()[MARA.id(lms)].values()) == list("012345678")
    written = {path.relative_to(desk.root).parts[0] for path in desk.snapshot()}
    assert written == {"source", "submitted", ".fitmark", "fitmark.toml"}
    assert sorted(p.name for p in desk.folder.iterdir()) == ["course", "download.zip", "roster.csv"]


@every_lms
def test_a_download_zipped_again_on_a_mac(desk, lms):
    contents = {f"submissions/{n}": text for n, text in entries(lms, [Work(ZOE)]).items()}
    contents |= {"submissions/.DS_Store": "", "__MACOSX/submissions/._x": "", "submissions/": ""}
    assert desk.bring(contents, roster_rows(lms, CLASS, [Work(ZOE)])).problems == []
    assert desk.work() == {ZOE.id(lms): {"hw.ipynb": "work"}}


def again(desk):
    zipped, roster = desk.folder / "download.zip", desk.folder / "roster.csv"
    return import_download(desk.course, "hw", zipped, roster).report


def spoil(desk, old, new):
    path = desk.folder / "download.zip"
    path.write_bytes(path.read_bytes().replace(old, new))
    desk.forget_work()


def test_one_damaged_entry_costs_only_its_student(desk):
    desk.download("canvas", [Work(MARA, {"a.ipynb": "fine", "b.csv": "precious"}), Work(TOBIN)])
    spoil(desk, b"precious", b"damaged!")
    assert "Mara Quill (mquill), because" in again(desk).problems[0]
    assert list(desk.work()) == ["t_oakes"]


def test_names_in_utf8_without_the_flag(desk):
    name = "ZoXX Ann O'Brien-NXXXXez"
    contents = {f"1-2 - {name} - Mar 6, 2026 914 PM/hw.ipynb": "", "index.html": ""}
    desk.bring(contents | entries("brightspace", [Work(MARA)]), roster_rows("plain", CLASS))
    spoil(desk, name.encode(), ZOE.name.encode())
    again(desk)
    assert "007" in desk.work()


def test_limits(desk, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ATTEMPT_BYTES", 100)
    works = [Work(MARA, {"big.csv": "x" * 60, "hw.ipynb": "y" * 70}), Work(TOBIN)]
    assert "left out 1 file, such as big.csv" in desk.download("moodle", works).problems[0]
    assert [list(files) for files in desk.work().values()] == [["hw.ipynb"], ["hw.ipynb"]]
    monkeypatch.setattr(importing, "MAX_TOTAL_BYTES", 50)
    with pytest.raises(FitmarkError, match="in parts"):
        again(desk)
    monkeypatch.setattr(archive, "MAX_ENTRIES", 2)
    with pytest.raises(FitmarkError, match="more than 2 entries"):
        again(desk)


def test_a_link_becomes_an_ordinary_file(desk):
    desk.download("canvas", [Work(TOBIN)])
    link = zipfile.ZipInfo("quillmara_40117_1_hw.ipynb")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(desk.folder / "download.zip", "a") as zipped:
        zipped.writestr(link, "../../../fitmark.toml")
    again(desk)
    assert desk.work()["mquill"] == {"hw.ipynb": "../../../fitmark.toml"}


@pytest.mark.parametrize(
    ("contents", "message"), [({}, "no submissions"), ({"a": ""}, "not a bulk")]
)
def test_other_zips_are_refused(desk, contents, message):
    with pytest.raises(FitmarkError, match=message):
        desk.bring(contents, roster_rows("plain", CLASS))
    assert not desk.course.state.exists()


def test_another_weeks_download_is_refused(desk):
    desk.add_assignment("poisson")
    with pytest.raises(WrongCall, match="those of poisson"):
        desk.download("canvas", [Work(person, {"poisson-1.ipynb": ""}) for person in CLASS])


def test_the_instructor_can_overrule_the_names(desk):
    desk.add_assignment("poisson")
    works = [Work(person, {"poisson.ipynb": ""}) for person in CLASS]
    assert "4 new" in desk.download("canvas", works, any_names=True).summary


def test_a_later_format_is_not_misread(desk):
    desk.download("canvas", [Work(MARA)])
    (desk.course.state / "lms" / "class.json").write_text('{"format": 3}')
    with pytest.raises(FitmarkError, match="newer fitmark"):
        again(desk)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("steps", range(16))
def test_a_kill_at_any_step_leaves_whole_attempts(desk, monkeypatch, steps):
    old, new = {"a.ipynb": "old", "b.csv": "old"}, {"a.ipynb": "new", "c.csv": "new"}
    desk.download("canvas", [Work(MARA, old), Work(TOBIN, old)])
    budget = itertools.count()

    def mortal(function):
        # Once dead it stays dead, so no clean-up gets to run.
        def call(*arguments, **options):
            if next(budget) >= steps:
                raise Killed
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "rename", mortal(Path.rename))
        for name in ("copyfileobj", "move", "rmtree"):
            patch.setattr(shutil, name, mortal(getattr(shutil, name)))
        desk.download("canvas", [Work(p, new, FRIDAY + timedelta(1)) for p in (MARA, TOBIN)])
    assert all(files in (old, new) for files in desk.work().values())
    again(desk)
    assert desk.work() == {"mquill": new, "t_oakes": new}
    assert len(list(desk.course.state.rglob("b.csv"))) == 2
    assert not list((desk.root / "submitted").glob("*/.*"))
