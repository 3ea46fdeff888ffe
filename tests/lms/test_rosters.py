import csv

import openpyxl
import pytest

from fitmark.errors import FitmarkError
from fitmark.lms import sheets
from fitmark.lms.roster import read_roster
from tests.lms.simulated import CLASS, LMSS, roster_rows, write_csv


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Class")
    for row in rows:
        sheet.append(row)
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


SAVED = {
    "clean": write_csv,
    "byte order mark": lambda path, rows: write_csv(path, rows, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "European Excel": lambda path, rows: write_csv(path, rows, "cp1252", delimiter=";"),
    "Unicode text": lambda path, rows: write_csv(path, rows, "utf-16", delimiter="\t"),
    "old Mac": lambda path, rows: write_csv(path, rows, lineterminator="\r"),
    "title": lambda path, rows: write_csv(path, [["Name", "STAT 210"], [], *rows, [], ["", ""]]),
    "capitals": lambda path, rows: write_csv(path, [[c.upper() for c in rows[0]], *rows[1:]]),
    "padded": lambda path, rows: write_csv(path, [["", *(f" {c} " for c in r), ""] for r in rows]),
    "total": lambda path, rows: write_csv(path, [*rows, ["Total", "", "4"], ["---"]]),
    "twice": lambda path, rows: write_csv(path, rows + rows),
    "xlsx": workbook,
}


@pytest.mark.parametrize("lms", [*LMSS, "plain"])
@pytest.mark.parametrize("saved", SAVED)
def test_however_it_is_saved(tmp_path, lms, saved):
    roster = read_roster(SAVED[saved](tmp_path / "roster.csv", roster_rows(lms, CLASS)))
    assert (roster.lms, roster.skipped) == (lms, [])
    assert [(s.id, s.name) for s in roster.students] == [(p.id(lms), p.name) for p in CLASS]


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("id\n007\n7\nNA\n1e5", ["007", "7", "NA", "1e5"]),
        ('student_id,name\n="007",A\n\'008,B\n9.0,C', ["A (007)", "B (008)", "C (9)"]),
        ('ID;Name\na b;"Quill, Mara"\nc;Oakes, Tobin', ["Mara Quill (a b)", "Tobin Oakes (c)"]),
        ("First name,Surname\nZoë,Li", ["Zoë Li (zoe.li)"]),
        ("student,name\ns001,Mara Quill", ["Mara Quill (s001)"]),
        ("student\ns_001", ["s_001"]),
        ("First name,Last name,ID number,Email address\nA,B,1,AB@x.edu", ["A B (ab@x.edu)"]),
        ("sep=;\nid;email\n;a@x.edu", ["a@x.edu"]),
    ],
)
def test_plain_rosters(tmp_path, text, students):
    (tmp_path / "r.csv").write_text(text, encoding="utf-8")
    assert [each.label for each in read_roster(tmp_path / "r.csv").students] == students


def test_a_number_formatted_with_zeros_keeps_them(tmp_path):
    book = openpyxl.Workbook()
    for value in ("Student ID", 48213, 123456789012.0):
        book.active.append([value])
    book.active["A2"].number_format = "0000000"
    book.save(tmp_path / "r.xlsx")
    assert [s.id for s in read_roster(tmp_path / "r.xlsx").students] == ["0048213", "123456789012"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"s001,Mara Quill", "no header row"),
        (b"id,name\n", "lists no students"),
        (b"id,name\n1,Ann\n1,Bob", 'two rows for the id "1"'),
        (b"name\nAnn Lee\nAnn Lee", "id of their own"),
        (b"id,name\n1.23457E+11,Ann", "shortened the id of Ann"),
        (b'id,name\n1,"Ann\n2,Bob\n3,Cy', "quotation mark"),
        (b"\xd0\xcf\x11\xe0", "old or locked Excel"),
        (b"PK\3\4", "not a workbook"),
    ],
)
def test_bad_rosters_name_the_cause(tmp_path, content, message):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(FitmarkError, match=message):
        read_roster(tmp_path / "r.csv")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 3)
    with pytest.raises(FitmarkError, match="past the limit"):
        read_roster(write_csv(tmp_path / "r.csv", roster_rows("plain", CLASS)))
