"""The one file that students are given beside their notebook."""

import numpy as np
import pandas as pd
import pytest

from coursetools import NotReady, check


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
