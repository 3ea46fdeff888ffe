"""Seeded damage to names, zips and rosters: a result or a clear refusal, and no lost file."""

import random
import shutil
from contextlib import suppress

import pytest

from fitmark.errors import FitmarkError
from fitmark.lms.archive import open_archive
from fitmark.lms.download import read_download, recognised
from fitmark.lms.importing import import_download
from fitmark.lms.roster import read_roster
from tests.lms.simulated import (
    CLASS,
    LMSS,
    Person,
    Work,
    entries,
    roster_rows,
    write_csv,
    write_zip,
)

PIECES = [
    *("_", "__", " - ", "/", "\\", "..", "-", " ", "\n", "0", "40117", "9" * 30, "٣", "²", "é"),
    *("LATE_", "anon_", "_attempt_", "2026-03-06-21-14-00", "_assignsubmission_file", ".txt"),
    *("_text.html", "Mar 6, 2026 914 PM", "40118-77310 - ", "_40118_1_", '"', ",", ";"),
]
WORKS = [Work(person) for person in CLASS]
every_lms = pytest.mark.parametrize("lms", LMSS)


def mangled(draw, text):
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice(["", *PIECES]) + text[at + draw.choice([0, 0, 1, 5]) :]
    return text


@every_lms
def test_every_entry_is_placed_once_whatever_its_name(desk, lms):
    draw = random.Random(lms)
    roster = read_roster(write_csv(desk.folder / "roster.csv", roster_rows(lms, CLASS, WORKS)))
    clean = entries(lms, WORKS)
    for _ in range(15):
        contents = clean | {mangled(draw, name): text for name, text in clean.items()}
        with open_archive(write_zip(desk.folder / "z.zip", contents), recognised) as archive:
            found, attempts = read_download(archive, "z.zip", roster, desk.course.settings.zone)
            placed = [e for a in attempts for e in {*a.receipts, *(e for _, e in a.files)}]
            expected = [entry for name, entry in archive.entries if name != "index.html"]
        assert found == lms
        assert sorted(map(id, placed)) == sorted(map(id, expected))
        assert desk.bring(contents, roster_rows(lms, CLASS, WORKS)).summary


@every_lms
def test_a_file_name_never_sends_work_to_a_classmate(desk, lms):
    draw = random.Random(lms)
    for _ in range(25):
        desk.forget_work()
        name = "".join(draw.choices([p for p in PIECES if p not in "/\\\n"], k=5)) + ".ipynb"
        works = [Work(person, {name: person.login}) for person in CLASS[: draw.randint(1, 4)]]
        desk.download(lms, works)
        found = {student: list(files.values()) for student, files in desk.work().items()}
        assert found == {work.person.id(lms): [work.person.login] for work in works}, name


@every_lms
def test_random_classes_match_exactly_or_are_reported(desk, lms):
    draw = random.Random(lms)
    words = ["Li", "Wei", "Ann", "José", "Jose", "de la Cruz", "O'Neil", "李", "Late", "Anon"]
    people = [Person(*draw.choices(words, k=2), f"u_{n}", f"{n:05}", 100 + n) for n in range(60)]
    works = [Work(person, {"hw.ipynb": person.id(lms)}) for person in draw.sample(people, 45)]
    report = desk.download(lms, works, people)
    assert all(files == {"hw.ipynb": student} for student, files in desk.work().items())
    assert len(desk.work()) + len(report.problems) == 45
    assert lms == "brightspace" or not report.problems


@every_lms
def test_damaged_zips_and_rosters_raise_only_clear_errors(desk, lms):
    draw = random.Random(lms)
    zipped = write_zip(desk.folder / "z.zip", entries(lms, WORKS))
    roster = write_csv(desk.folder / "r.csv", roster_rows(lms, CLASS, WORKS))
    whole, text = zipped.read_bytes(), roster.read_text(encoding="utf-8")
    imported = 0
    for round_ in range(60):
        data = bytearray(whole)
        for _ in range(3 * (round_ % 2)):
            data[draw.randrange(len(data))] = draw.randrange(256)
        zipped.write_bytes(data)
        roster.write_text(text if round_ % 2 else mangled(draw, text), encoding="utf-8")
        shutil.rmtree(desk.course.state, ignore_errors=True)
        with suppress(FitmarkError):
            imported += bool(import_download(desk.course, "hw", zipped, roster))
    assert imported > 20
    assert all(
        set(files.values()) == {"work"} or lms == "blackboard" for files in desk.work().values()
    )
