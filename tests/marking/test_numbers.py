"""The forms that an answer may take, and how near it must be."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.marking.helpers import hand_in, key_of

LOANS = 'key.published_logit({"Intercept": 6.7189, "fico": -0.011877}, {"fico": 0.000823})'
P_700 = f'key.probability({LOANS}, at={{"fico": 700}})'
P = 1 / (1 + math.exp(1.595))


def verdict(answer, value, options=""):
    return hand_in(key_of(f'key.expect("x", {answer}, {options})'), x=value)


class EqualsEverything:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "value",
    [
        P, np.float32(P), np.array(P), np.array([[P]]), [P], (P,), {"p": P}, pd.Series([P], [700]),
        pd.DataFrame({"p": [P]}), Decimal("0.1687"), Fraction(1687, 10000), 0.169, 0.1686, "0.1687",
        "16.9%", " 16.87 % ", "0,1687", "1.687e-1", "1687/10000",
        1 / (1 + math.exp(-(6.7189 - 0.0119 * 700))),
    ],
    ids=repr,
)  # fmt: skip
def test_any_sensible_form_passes(value):
    assert verdict(P_700, value).outcome == "correct"


@pytest.mark.parametrize(
    "value",
    [
        math.nan, math.inf, True, np.True_, [True], "nan", "about a sixth", "0.1 or 0.2", [],
        [P, P], {P}, EqualsEverything(), np.array([np.nan]), P + 0j, [[P], [P, P]], len, 10**400,
    ],
    ids=lambda value: type(value).__name__,
)  # fmt: skip
def test_unreadable_is_not_wrong(value):
    found = verdict(P_700, value)
    assert (found.outcome, found.credit, found.mistake) == ("unanswered", 0, "unreadable")
    assert "could not be read" in found.parts[0].message


def test_true_is_not_one():
    assert verdict("key.lr_df(3, 2)", 1).credit == 1
    assert verdict("key.lr_df(3, 2)", True).credit == 0


P_800 = f'key.probability({LOANS}, at={{"fico": 800}})'
FICO_600 = f'key.probability({LOANS}, at={{"fico": 600}})'
TINY = f'key.wald_p({LOANS}, "fico")'
AIC = "key.aic(-4098.0427, k=2, n=9578)"
LINE = 'key.published_linear({"Intercept": 1.187443, "fico": -0.0014453})'
AT_825 = f'key.prediction({LINE}, at={{"fico": 825}})'


@pytest.mark.parametrize(
    ("answer", "value", "options", "expected"),
    [
        (P_700, 0.2029, "", "odds-for-probability"),
        (P_700, 0.203, "", "odds-for-probability"),
        (P_700, 0.831, "", "sign-of-eta"),
        (P_700, 16.87, "", "percent-for-proportion"),
        (P_800, 0.06, "", "rounded-too-far"),
        (P_800, 0.06, "decimals=2", "correct"),
        (P_700, 0.1701, "", "wrong"),
        (P_700, 0.1664, "from_summary=False", "rounded-too-early"),
        (P_700, 0.1687, "digits=6", "rounded-too-far"),
        (P_700, round(P, 6), "digits=6", "correct"),
        (P_700, 0.175, "within=0.01", "correct"),
        (P_700, 0.175, 'within="2%"', "wrong"),
        (P_700, 0.2029, 'drop=["odds-for-probability"]', "wrong"),
        (P_700, 1 / (1 + math.exp(8.3139)), "", "intercept-left-out"),
        (FICO_600, 0.38, "", "rounded-too-early"),
        (FICO_600, 0.399, "", "correct"),
        (TINY, 0.0, "", "correct"),
        (TINY, 3.3e-47, "", "correct"),
        (TINY, 1e-20, "", "wrong"),
        (TINY, -0.0001, "", "wrong"),
        ("key.wald_p(9.781, 5.299)", 0.065, "", "correct"),
        ("key.wald_p(9.781, 5.299)", 0.032, "", "one-sided-p"),
        ("key.wald_p(9.781, 5.299)", 0.0, "", "wrong"),
        ("key.wald_p(7.9)", 2 * (1 - (1 - math.erfc(7.9 / 2**0.5) / 2)), "", "correct"),
        (f'key.wald_z({LOANS}, "fico")', -11.9, "", "standard-error-rounded"),
        (AIC, 8200.1, "", "correct"),
        (AIC, "8,200.09", "", "correct"),
        (AIC, 8196.1, "", "penalty-left-out"),
        (AIC, 8214.4, "", "bic-for-aic"),
        (AIC, 8202.1, "", "wrong"),
        ("key.aic(-9247.74, k=4)", 18501.48, "", "another-value"),
        (AT_825, 1.187 - 0.001445 * 825, "", "correct"),
        (AT_825, 1.1874 - 0.0014 * 825, "", "rounded-too-early"),
        (f'key.odds_ratio({LOANS}, "fico", per=100)', 0.9882**100, "", "correct"),
        (f'key.odds_ratio({LOANS}, "fico", per=100)', 98.82, "", "k-times-ratio"),
        (f'key.percent_change({LOANS}, "fico", per=100)', "−69.5%", "", "correct"),
        ("key.lr_df(8, 4)", 4.0, "", "correct"),
        ("key.lr_df(8, 4)", 4.001, "", "wrong"),
        ("key.negative_binomial_probability(10, 30, 0.35)", 0.0501, "", "correct"),
        ("key.negative_binomial_probability(10, 30, 0.35)", 0.0143, "", "trials-for-failures"),
        ("key.log_odds(probability=0.5)", 0, "", "correct"),
        ("key.either(0.25, 0.75)", 0.75, "", "correct"),
    ],
)
def test_how_near(answer, value, options, expected):
    found = verdict(answer, value, options)
    assert (found.mistake or found.outcome) == expected
    assert found.credit == (expected == "correct")


def test_a_mistake_is_named_only_when_no_other_fits():
    twins = """key.quantity(lambda x: x, x=2.5, mistakes=[
        key.mistake("doubled", "Doubled", "Halve it.", lambda x: 2 * x),
        key.mistake("plus-same", "Added", "Subtract.", lambda x: x + 2.5),
        key.mistake("squared", "Squared", "{given} is the square.", lambda value: value**2)])"""
    assert verdict(twins, 5).outcome == "wrong"
    assert verdict(twins, 6.25).parts[0].message == "6.25 is the square."


SHARES = 'key.quantity(lambda: {"low": 0.2, "mid": 0.3, "very high": 0.5})'
MATRIX = "key.confusion_matrix(tn=788, fp=23, fn=108, tp=32)"
CUMULATIVE = "key.cumulative_probabilities([0.0, 1.0986123], 0.0)"


@pytest.mark.parametrize(
    ("answer", "value", "credit"),
    [
        (SHARES, [0.2, 0.3, 0.5], 1),
        (SHARES, np.array([[0.2, 0.3, 0.5]]), 1),
        (SHARES, [np.array([0.2]), "30%", 0.5], 1),
        (SHARES, {"Very High": 0.5, "low": 0.2, "mid": 0.3}, 1),
        (SHARES, pd.Series({"very_high": 0.5, "mid": 0.3, "low": 0.2}), 1),
        (SHARES, pd.DataFrame([[0.3, 0.5, 0.2]], columns=["mid", "very high", "low"]), 1),
        (SHARES, pd.Series([0.5, 0.2, 0.3], index=[2, 0, 1]), 1),
        (SHARES, {"a": 0.2, "b": 0.3, "c": 0.5}, 1),
        (SHARES, {"mid": 0.2, "low": 0.3, "very high": 0.5}, 1 / 3),
        (SHARES, {"low": 0.2, "mid": 0.3}, 2 / 3),
        (SHARES, [0.2, math.nan, 0.5], 2 / 3),
        (SHARES, [0.5, 0.3, 0.2], 1 / 3),
        (SHARES, [0.2, 0.3], 0),
        (SHARES, [0.2, 0.3, 0.5, 0.9], 0),
        (MATRIX, [[788, 23], [108, 32]], 1),
        (MATRIX, (788, 23, 108, 32), 1),
        (MATRIX, {"tp": 32, "fp": 23, "fn": 108, "tn": 788}, 1),
        (MATRIX, pd.DataFrame([[32, 108], [23, 788]], [1, 0], [True, False]), 1),
        (MATRIX, [[788, 108], [23, 32]], 0.5),
        ("key.confusion_matrix(tn=9, fp=0, fn=4, tp=0)", pd.DataFrame({False: [9, 4]}), 1),
        (CUMULATIVE, [0.5, 0.75, 1], 1),
        (CUMULATIVE, [0.5, 0.75, 0.9], 0),
        ("key.interval(1.0, 0.1)", (1.196, 0.804), 1),
        ("key.interval(1.0, 0.1)", (0.804, 0.804), 0.5),
        ("key.interval(1.0, 0.1)", {"upper": 0.804, "lower": 1.196}, 0),
    ],
)
def test_vectors_and_tables(answer, value, credit):
    assert verdict(answer, value).credit == pytest.approx(credit)


def test_a_partly_right_vector_still_names_its_mistake():
    cuts = "key.cutpoints(raw=[2.2033, 0.7398])"
    found = verdict(cuts, [2.2033, 0.7398])
    assert (found.outcome, found.credit, found.mistake) == ("partial", 0.5, "log-gap-for-cutpoint")
    assert verdict(cuts, [2.2033, 0.7398], "partial=False").outcome == "mistake"
    assert type(found.credit) is type(found.parts[0].credit) is float
    assert verdict(cuts, [2.2035, 4.2990]).credit == 1
    assert verdict(SHARES, [0.2, 0.9, 0.5]).parts[0].message == (
        "2 of the 3 entries are right. Check the entry for mid."
    )


def test_weights_share_the_points():
    key = key_of('key.expect("a", 1.5, weight=3); key.expect("b", 2.5)')
    assert hand_in(key, a=1.5, b=9).credit == 0.75
    assert hand_in(key, b=9).outcome == "wrong"
