"""The one file that students are given beside their notebook."""

import numpy as np
import pandas as pd
import pytest

from coursetools import NotReady, check, read_table

CLEAN = "hours,group,passed\n1.5,low,0\n2.25,very high,1\n,low,1\n4.0,low,0\n"
AS_SAVED = {
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "a title": "Study hours, spring\n\n" + CLEAN,
    "a padded title": "Study hours,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("0\n", "0\n,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "an empty last column": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_csv_as_spreadsheets_save_it_reads_as_the_clean_one(tmp_path, text):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_bytes(text.encode())
    expected = pd.read_csv(tmp_path / "clean.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "saved.csv"), expected)


def test_an_ambiguous_comma_is_named(tmp_path):
    (tmp_path / "pay.csv").write_text("pay;left\n1,250;0\n2,500;1\n")
    with pytest.raises(ValueError, match="1,250 may mark thousands or decimals"):
        read_table(tmp_path / "pay.csv")


def test_a_row_of_totals_is_not_taken_for_data(tmp_path):
    (tmp_path / "claims.csv").write_text("area,claims\nnorth,2\nsouth,3\nTotal,5\n")
    with pytest.raises(ValueError, match="row of totals"):
        read_table(tmp_path / "claims.csv")


def run_check(call, answer):
    exec(f"check.{call}", {"check": check, "x": answer})


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        ("number('x')", np.array([0.2])),
        ("number('x')", "16.9%"),
        ("numbers('x', 2)", {"low": 1, "high": np.float64(2)}),
        ("table('x', 2, 2)", pd.DataFrame([[1, 2], [3, 4]])),
        ("choice('x', 'abc')", " (B) "),
        ("choices('x', 'abcd')", "a and c"),
    ],
)
def test_a_check_passes_any_value_of_the_right_form(call, answer, capsys):
    run_check(call, answer)
    assert "right form" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("call", "answer", "said"),
    [
        ("number('y')", 1, "no value yet"),
        ("number('x')", ..., "no value yet"),
        ("number('x')", True, "one number"),
        ("number('x')", np.nan, "NaN"),
        ("numbers('x', 3)", [1, 2], "3 numbers"),
        ("model('x')", "fit", "fitted model"),
        ("choice('x', 'abc')", "d", "a, b, c"),
    ],
)
def test_a_check_says_what_is_missing(call, answer, said):
    with pytest.raises(NotReady, match=said):
        run_check(call, answer)
