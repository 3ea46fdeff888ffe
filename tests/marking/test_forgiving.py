"""Clerical slips across the parts of a question, options given in words, and authors' errors."""

import numpy as np
import pytest

from fitmark.marking import all_expected, audit
from tests.marking.helpers import hand_in, key_of, sit

PROMPT = """Which holds?

- **a.** The test finds evidence that the log-odds are not linear.
- **b.** The test finds no clear evidence against linear log-odds.
- **c.** Poisson or negative binomial.
"""
CHOICE = 'key.expect("pick", key.choice("b", {"a": "No.", "c": "No."}))'
TWO = 'key.expect("low", key.mean("d", "debt")); key.expect("high", key.mean("d", "years"))'
FIT = 'key.expect("fit", key.logit("y ~ score + debt", data="d"))'


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("The test finds no clear evidence against linear log-odds.", "correct"),
        ("the test finds no clear evidence…", "correct"),
        ("b The test finds no clear evidence against linear log-odds", "correct"),
        ("The test finds evidence that the log-odds are not linear", "wrong"),
        ("finds no clear evidence against", "correct"),
        ("clear evidence against linear log-odds", "manual"),
        ("Poisson", "wrong"),
        ("linear", "manual"),
        ("b. The test finds evidence that the log-odds are not linear.", "unanswered"),
        ("The line seems good enough to me", "manual"),
    ],
)
def test_a_choice_in_words(text, outcome):
    (verdict,) = sit(key_of(CHOICE), f"pick = {text!r}", prompt=PROMPT)
    assert verdict.outcome == outcome
    assert (verdict.credit is None) == (outcome == "manual")


@pytest.mark.parametrize(
    ("pick", "outcome"),
    [("0.3", "correct"), (0.3, "correct"), (0.5, "wrong"), ("0.1", "wrong"), ("0.25", "manual")],
)
def test_a_choice_given_as_its_number(pick, outcome):
    prompt = "Which threshold: **a.** 0.5, **b.** 0.3 or **c.** 0.1."
    (verdict,) = sit(key_of(CHOICE), f"pick = {pick!r}", prompt=prompt)
    assert verdict.outcome == outcome


@pytest.mark.parametrize(
    ("code", "credit"),
    [
        ("d.debt.mean(), d.years.mean()", 1),
        ("d.years.mean(), d.debt.mean()", 0),
        ("print('high:', d.years.mean())\nprint('low:', d.debt.mean())", 1),
        ("low = d.debt.mean()\nprint(round(low, 3))\nprint(d.years.mean())", 1),
        ("low = d.debt.mean()\nlow", 0.5),
        ("print(d.debt.mean(), d.years.mean(), d.score.mean())", 0),
        ("Low, hihg = d.debt.mean(), d.years.mean()", 1),
    ],
)
def test_the_parts_of_one_question(code, credit):
    assert sit(key_of(TWO), code)[0].credit == credit


def test_another_question_s_cells_are_not_searched():
    key = key_of('key.expect("n", key.count("d"))', 'key.expect("m", key.mean("d", "debt"))')
    assert sit(key, "n = len(d)\nM = d.debt.mean()\nprint(M)", "")[1].outcome == "unanswered"


def test_a_summary_with_no_fit_behind_it_waits_for_a_person():
    (verdict,) = sit(key_of(FIT), 'print(smf.logit("y ~ score + debt", d).fit().summary())')
    assert (verdict.outcome, verdict.credit) == ("manual", None)


def test_answers_given_for_each_other_are_named():
    (verdict,) = sit(key_of(TWO), "high, low = d.debt.mean(), d.years.mean()")
    assert [(part.credit, part.mistake) for part in verdict.parts] == [(0, "another-answer")] * 2


def test_stray_numbers_are_seldom_given_a_general_name():
    key = key_of(FIT, 'key.expect("p", key.probability("fit", at={"score": 700, "debt": 3}))')
    guesses = np.random.default_rng(0).uniform(0.01, 0.99, 100)
    named = [hand_in(key, p=float(guess)).mistake for guess in guesses]
    assert sum(name in ("another-value", "another-term", "wrong-scale") for name in named) <= 1


def test_a_text_column_is_verified_and_worked():
    column = 'key.expect("g", key.column("few", "grade"))'
    key = key_of(column)
    assert not audit(key).problems
    assert hand_in(key, g=all_expected(key)["q1"][0].right).outcome == "correct"
    assert "and so on" in key.worked("q1")[-1]


@pytest.mark.parametrize(
    ("region", "cure"),
    [
        ('key.expect("x", key.aic(fit))', 'in quotes, as "fit"'),
        ('key.expect("x", key.aic("fitt"))', 'Did you mean "fit"?'),
        ('key.expect("x", key.odd_ratio("fit", "debt"))', 'Did you mean "odds_ratio"?'),
        ('key.expect("x", key.aic("fit"), tolerance=1)', "takes variable, answer"),
    ],
)
def test_an_authors_error_names_the_cure(region, cure):
    assert cure in key_of(FIT, region).questions["q2"].error


@pytest.mark.parametrize(
    ("odds", "outcome"),
    [
        ("1 to 4", "correct"), ("1 in 4", "manual"), ("1 in 5", "manual"),
        ("1:4 against", "manual"), ("OR 0.25", "manual"), ("0.25 or 4", "unanswered"),
        (1e-320, "wrong"),
    ],
)  # fmt: skip
def test_odds_that_need_a_person_and_odds_that_do_not(odds, outcome):
    key = key_of('key.expect("odds", key.odds(probability=0.2))')
    assert hand_in(key, odds=odds).outcome == outcome


@pytest.mark.parametrize(("last", "credit"), [("", 0), ("print('m =', d.debt.mean())", 1)])
def test_a_cell_that_prints_hundreds_of_numbers(last, credit):
    key = key_of('key.expect("m", key.mean("d", "debt"))')
    assert sit(key, f"for x in d.debt: print(x + 0.001)\n{last}")[0].credit == credit


def test_the_values_that_a_person_must_choose_among_are_listed_briefly():
    code = "print('mean:', d.debt.mean())\nfor i in range(1, 90): print('x' * i, '=', i + 4.5)"
    (part,) = sit(key_of('key.expect("m", key.mean("d", "debt"))'), code)[0].parts
    assert part.outcome == "manual"
    assert "mean" in part.message and len(part.message) < 600


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ("raw_rr", "raw_or", "raw_RR = d.debt.mean()\nprint('odds ratio', d.years.mean())"),
        ("raw_fit", "log_fit", "fit_raw, fit_log = d.debt.mean(), d.years.mean()"),
        (
            "school_precision",
            "school_recall",
            "school_prec, shcool_recall = d.debt.mean(), d.years.mean()",
        ),
        ("z_corrected", "p_corrected", "z_corr, p_corected = d.debt.mean(), d.years.mean()"),
    ],
)
def test_a_name_goes_to_the_answer_that_it_is_most_like(first, second, code):
    (verdict,) = sit(key_of(TWO.replace("low", first).replace("high", second)), code)
    assert verdict.credit == 1
