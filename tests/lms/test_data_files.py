"""Data files as people have them."""

import io
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitmark.assignments import tables
from fitmark.assignments.tables import clean_csv, read_data
from fitmark.errors import FitmarkError
from fitmark.lms.roster import read_roster

CLEAN = "hours,group,passed\n1.5,low,0\n2.25,très haut,1\n,low,1\n4.0,low,0\n"
TABLE = pd.read_csv(io.StringIO(CLEAN))
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
AS_SAVED = {
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": EUROPEAN,
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "a title": "Study hours, spring\n\n" + CLEAN,
    "titles with commas above semicolons": "Hours, spring\nLeeds, 2026\n" + EUROPEAN,
    "a padded title": "Study hours,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("0\n", "0\n,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "a trailing comma on the data rows": CLEAN.replace("0\n", "0,\n").replace("1\n", "1,\n"),
    "pandas": TABLE.to_csv(),
    "R": TABLE.set_axis([1, 2, 3, 4]).to_csv(na_rep="NA"),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "None among numbers": TABLE.to_csv(index=False, na_rep="None"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "accents as a Mac may store them": CLEAN.replace("è", "e\u0300"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "d.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "d.csv"

    return save


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_it_reads_as_the_clean_file(saved, content):
    pd.testing.assert_frame_equal(read_data(saved(content)), TABLE)


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "sav"])
def test_other_programs_files(tmp_path, suffix):
    path = tmp_path / f"d.{suffix}"
    coded = TABLE.assign(group=[1, 2, 1, 1])
    labels = {"group": {1: "low", 2: "très haut"}, "passed": {1: "only this has a label"}}
    if suffix == "xlsx":
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"Read me": ["Simulated"]}).to_excel(book, sheet_name="A", index=False)
            TABLE.to_excel(book, sheet_name="B", index=False, startrow=2, startcol=1)
    elif suffix == "dta":
        coded.to_stata(path, write_index=False, value_labels=labels, version=118)
    else:
        pyreadstat.write_sav(coded, path, variable_value_labels=labels)
    pd.testing.assert_frame_equal(read_data(path), TABLE)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(FitmarkError, match="Save it"):
        read_data(path)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("date;hours\n04.03.2026;5,1", {"date": ["04.03.2026"], "hours": [5.1]}),
        ("a;b\n1,5;2,5\n3,5;4,5", {"a": [1.5, 3.5], "b": [2.5, 4.5]}),
        ("pay;h\n1.250;5,1\n900;4", {"pay": [1250, 900], "h": [5.1, 4]}),
        ("pay;h\n1.250;5.1\n900;4", {"pay": [1.25, 900], "h": [5.1, 4]}),
        ("pay;y\n1.250,5;0\n−900;1", {"pay": [1250.5, -900], "y": [0, 1]}),
        ('pay,y\n"1,250",0\n900,1', {"pay": [1250, 900], "y": [0, 1]}),
        ("x,y\n1.250,0\n900,1", {"x": [1.25, 900], "y": [0, 1]}),
        ('x,ticked\n0.5,"1,2"\n1,3', {"x": [0.5, 1], "ticked": ["1,2", "3"]}),
        ("pain,y\nNone,0\nMild,1", {"pain": ["None", "Mild"], "y": [0, 1]}),
        (",mpg\nFiat,32\nVolvo,21", {"rownames": ["Fiat", "Volvo"], "mpg": [32, 21]}),
        ("a,,c\n1,2,3\n4,5,6", {"a": [1, 4], "Unnamed: 1": [2, 5], "c": [3, 6]}),
        ("From,ONS\narea,2019,2020\nN,1,2", {"area": ["N"], "2019": [1], "2020": [2]}),
        ("cars,y\n3+,0\n1,1", {"cars": ["3+", "1"], "y": [0, 1]}),
        ("y\n1\n0", {"y": [1, 0]}),
    ],
)
def test_the_right_values(saved, text, columns):
    assert read_data(saved(text)).to_dict("list") == columns


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pay;left\n1.250;0\n900;1", "point in 1.250 may mark thousands or decimals"),
        ("pay;left\n1,250;0\n2,500;1", "comma in 1,250 may mark thousands or decimals"),
        ("x;y\n1,5;0\n2.5;1", "both 1,5 and 2.5"),
        ("area,claims\nnorth,2\nsouth,3\nTotal,5", "row of totals"),
        ("x,y\n1,2\n3,4\nSource: ONS,", "ends with a note"),
        ("x,y\n1,2\n3,4,5\n6,7", "more cells than there are headings"),
        ("hours\n5,1\n4,25", "more cells than there are headings"),
        ("1.5,low\n2.5,low", "no header row"),
        ('x,y\n1,"a\n2,b', "never closed"),
        ("x,y\n1.5,0\n#DIV/0!,1", '"x" has #DIV/0! among its numbers'),
        ("x,y\n1.5,0\n(4.5),1", "among its numbers"),
        ("x,y\nkg,cm\n1,2\n3,4", "units or labels"),
        ("x,y\n", "no rows"),
        ("\n,,\n", "is empty"),
        ("", "is empty"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(FitmarkError, match=cause):
        read_data(saved(content))


def test_two_sheets_and_too_much(tmp_path, monkeypatch):
    with pd.ExcelWriter(tmp_path / "d.xlsx") as book:
        for name in ("Spring", "Autumn"):
            TABLE.to_excel(book, sheet_name=name)
    with pytest.raises(FitmarkError, match="Spring, Autumn"):
        read_data(tmp_path / "d.xlsx")
    monkeypatch.setattr(tables, "MAX_DATA_BYTES", 9)
    with pytest.raises(FitmarkError, match="past the limit"):
        read_data(tmp_path / "d.xlsx")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1250") for name in ("Łukasz", "Michał", "Dąbrowska", "Dvořák", "Kovačić")),
        *((name, "cp1250") for name in ("Erdős", "Szűcs", "Němec", "Zieliński", "Wiśniewski")),
        *(("王伟", "gbk"), ("Иван", "cp1251"), ("Jürgen", "mac_roman"), ("山田 太郎", "cp932")),
    ],
)
def test_another_encoding_is_not_passed_off_as_western(saved, name, encoding):
    with pytest.raises(FitmarkError, match="which encoding"):
        read_roster(saved(f"id,name\n1,{name}\n2,Ann".encode(encoding)))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_western_text_is_read(saved, encoding):
    words = ["Núñez", "Søren Kjær", "Conceição", "Þóra", "O’Neil", "£m", "m³", "5 °C", "Ève"]
    words += ["Simões", "coût", "cœur", "Forlì"]
    text = "\n".join(["word,y", *(f"{word},1" for word in words)])
    assert list(read_data(saved(text.encode(encoding))).word) == words


def test_the_course_data_is_read_as_pandas_reads_it():
    paths = {p.name: p for p in (Path(__file__).parents[2] / "source").glob("*/data/*.csv")}
    assert paths
    for path in paths.values():
        assert clean_csv(path) == path.read_bytes()
        pd.testing.assert_frame_equal(read_data(path), pd.read_csv(path))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.tuples(st.integers(-9999, 9999), st.sampled_from(["None", "a, b", "c;d", 'e"'])),
        min_size=2,
        max_size=6,
    ),
    form=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (";", ".")]),
    index=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_pandas_writes_comes_back(tmp_path_factory, rows, form, index, encoding):
    table = pd.DataFrame([(n / 4, level) for n, level in rows], columns=["durée", "level"])
    path = tmp_path_factory.mktemp("data") / "d.csv"
    table.to_csv(path, sep=form[0], decimal=form[1], index=index, encoding=encoding)
    pd.testing.assert_frame_equal(read_data(path), table)


def test_an_accent_stored_in_two_ways_is_one_level(tmp_path):
    table = pd.DataFrame({"group": ["très", "tre\u0300s"], "y": [0, 1]})
    table.to_excel(tmp_path / "d.xlsx", index=False)
    assert list(read_data(tmp_path / "d.xlsx").group) == ["très", "très"]
