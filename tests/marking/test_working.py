"""A slip in a student's own variable or function is paid for once, wherever they use it."""

import pytest

from tests.marking.helpers import key_of, sit

FIT = 'fit = smf.logit("y ~ score + debt", d).fit()'
KEY = key_of(
    'key.expect("fit", key.logit("y ~ score + debt", data="d"))',
    'key.expect("ratio", key.odds_ratio("fit", "debt", per=2))',
    'key.expect("eta", key.log_odds("fit", at={"score": 700, "debt": 3}))',
    'key.expect("other", key.odds_ratio("fit", "score", per=2))',
)
ETA = "eta = fit.params.iloc[0] + 700 * fit.params.score + 3 * b"
OTHER = "other = np.exp(2 * fit.params.score)"


def outcomes(*cells):
    return [verdict.outcome for verdict in sit(KEY, FIT, *cells)[1:]]


@pytest.mark.parametrize("b", ["0.6543", "fit.conf_int().loc['debt', 1]"])
def test_a_wrong_coefficient_that_is_kept_is_named_and_followed(b):
    _, ratio, eta, _ = sit(KEY, FIT, f"b = {b}\nratio = np.exp(2 * b)", ETA, OTHER)
    assert ratio.mistake == "another-value"
    assert "for the coefficient of debt" in ratio.parts[0].message
    assert eta.outcome == "follow_through"


def test_a_wrong_step_that_is_kept_is_followed():
    first = "step = 3 + 4\nb = fit.params.debt\nratio = np.exp(step * b)"
    later = "other = np.exp(step * fit.params.score)"
    assert outcomes(first, ETA, later) == ["mistake", "correct", "follow_through"]
    assert outcomes(first, ETA, "other = np.exp(9 * fit.params.score)")[-1] == "mistake"


def test_a_slip_in_a_function_waits_and_the_same_slip_made_afresh_is_charged():
    first = "b = fit.params.debt\ndef per_two(b):\n    return 2 * np.exp(b)\nratio = per_two(b)"
    assert outcomes(first, ETA, "other = per_two(fit.params.score)")[-1] == "manual"
    assert outcomes(first, ETA, "other = 2 * np.exp(fit.params.score)")[-1] == "mistake"


def test_a_variable_that_holds_the_right_number_excuses_nothing():
    first = "b = fit.params.debt\nratio = np.sin(b) + 7"
    assert outcomes(first, "eta = np.cos(b) - 7", OTHER) == ["wrong", "wrong", "correct"]


def test_nor_does_one_that_has_given_a_right_answer():
    first = "b = fit.params.round(9)\nratio = np.sin(b.debt) + 7"
    last = "other = np.cos(b.score) + 7"
    assert outcomes(first, "eta = b @ [1, 700, 3]", last) == ["wrong", "correct", "wrong"]
    assert outcomes(first, "eta = fit.params @ [1, 700, 3]", last)[-1] == "manual"


@pytest.mark.parametrize(
    ("shared", "later"),
    [
        ("b = fit.params", "wrong"),
        ("m = fit\nb = m.params.copy()", "wrong"),
        ("b = fit.bse", "manual"),
        ("m = smf.probit('y ~ score + debt', d).fit()\nb = m.params", "manual"),
    ],
)
def test_nor_does_another_name_for_the_fit_s_coefficients(shared, later):
    first = f"{shared}\nratio = np.sin(b.debt) + 7"
    assert outcomes(first, "eta = 3.3 * b.sum()", OTHER)[1] == later


@pytest.mark.parametrize(
    ("shared", "later"),
    [
        ("rows = d[d.score > 700]", "wrong"),
        ("rows = d.loc[d['score'] > 700].copy()", "wrong"),
        ("rows = d.query('score > 700')", "wrong"),
        ("rows = d[d.score >= 700]", "manual"),
        ("rows = d[~(d.score > 700)]", "manual"),
        ("d['double'] = 2 * d.debt\nrows = d.copy()", "wrong"),
        ("d['high'] = d.score > 750\nrows = d[d.high]", "manual"),
        ("d['score'] = d.score + 9\nrows = d[d.score > 700]", "manual"),
    ],
)
def test_nor_do_the_right_rows_or_a_column_that_is_not_used(shared, later):
    key = key_of(
        *(f'key.expect("{x}", key.mean("d", "{x}", rows="score > 700"))' for x in ("debt", "years"))
    )
    verdicts = sit(key, f"{shared}\ndebt = rows.debt.std()", "years = rows.years.std()")
    assert verdicts[1].outcome == later


def test_a_ratio_and_its_interval_that_are_both_left_as_logs_are_both_named():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score + debt", data="d"))',
        'key.expect("ratio", key.odds_ratio("fit", "debt"))',
        'key.expect("limits", key.ratio_interval("fit", "debt"))',
    )
    verdicts = sit(key, FIT, "ratio = fit.params.debt", "limits = fit.conf_int().loc['debt']")
    assert verdicts[2].mistake == "interval-not-exponentiated"


def test_a_number_that_the_key_worked_out_is_not_given_away():
    key = key_of('key.expect("x", key.quantity(lambda a, b: a + b, a=np.log(7), b=5))')
    (part,) = sit(key, "x = np.sqrt(np.log(7)) + 5")[0].parts
    assert part.mistake and "1.94" not in part.message


def test_one_faulty_function_waits_though_its_slip_has_two_names():
    key = key_of(
        'key.expect("p", key.probability(odds=3.0))',
        'key.expect("q", key.probability(log_odds=0.7))',
    )
    first = "def inverse(x):\n    return 1 / (1 + np.exp(x))\np = inverse(np.log(3))"
    assert [each.outcome for each in sit(key, first, "q = inverse(0.7)")] == ["mistake", "manual"]


def test_a_sign_that_is_kept_is_followed_and_one_that_is_reversed_afresh_is_charged():
    kept = "b = -fit.params.debt\nratio = np.exp(2 * b)"
    assert outcomes(kept, ETA, OTHER) == ["mistake", "follow_through", "correct"]
    afresh = "ratio = np.exp(-2 * fit.params.debt)", "eta = fit.params @ [1, 700, -3]"
    assert outcomes(*afresh, OTHER) == ["mistake", "mistake", "correct"]
