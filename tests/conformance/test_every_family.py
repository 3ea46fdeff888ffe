"""On every family and link, a quantity gives a number or refuses with the cause."""

from functools import cache

import numpy as np
import pytest

from fitmark.calculation.answer_key import quietly
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import BadKey
from fitmark.errors import ModelError
from fitmark.key.loading import load_key
from fitmark.marking import audit
from tests.marking.helpers import table

GRADES = '["poor", "fair", "good"]'
MODELS = {
    "linear": 'linear("y ~ debt", "d", weights="years")',
    "probit": 'probit("y ~ debt", "d", cov_type="cluster", groups="years")',
    "cloglog": 'binomial("paid + unpaid ~ debt", "d", link="cloglog")',
    "log": 'logit("y ~ debt", "d", link="log", rows="debt < 3")',
    "conditional": 'conditional_logit("y ~ debt", "few", groups="band")',
    "ordinal": f'ordinal("grade ~ debt", "d", {GRADES}, link="cloglog")',
    "multinomial": 'multinomial("plan ~ debt", "d", "basic", weights="years")',
    "inflated": 'zero_inflated_poisson("claims ~ debt", "d", inflation="debt", exposure="years")',
    "hurdle": 'hurdle_negative_binomial("claims ~ debt", "d")',
    "truncated": 'truncated_poisson("claims ~ debt", "d", rows="claims > 0")',
}
OF_A_MODEL = """
    coefficients odds_ratios log_likelihood deviance aic bic lr_p mcfadden nagelkerke r_squared
    confusion_matrix accuracy recall auc brier_score hosmer_lemeshow category_accuracy cutpoints
    brant fitted_values pearson_residuals deviance_residuals cooks_distances pearson_chi2
    dispersion alpha expected_zeros events_per_coefficient marginal_effect average_prediction
    joint_wald_p
"""
OF_A_TERM = """
    odds_ratio rate_ratio hazard_ratio relative_risk_ratio percent_change ratio_interval wald_p
    crossing cut_slopes quasi_se slope_at_probability standardized_coefficient
"""
AT_A_PROFILE = """
    linear_predictor log_odds odds probability prediction probability_interval log_odds_se
    expected_count count_interval zero_part_probability category_probabilities softmax
"""
CALLS = {name: f"{name}(m)" for name in OF_A_MODEL.split()}
CALLS |= {name: f'{name}(m, "debt")' for name in OF_A_TERM.split()}
CALLS |= {name: f'{name}(m, at={{"debt": 2}})' for name in AT_A_PROFILE.split()}
CALLS["effect_se"] = 'standard_error(key.marginal_effect(m, "debt"))'
CALLS["profile"] = 'coefficient_interval(m, "debt", method="profile")'
CAUSES = (BadKey, ModelError)


@cache
def outcomes(model):
    regions = {name: f'key.expect("x", key.{call})' for name, call in CALLS.items()}
    answer_key = load_key({"m": f'm = key.{MODELS[model]}; key.expect("m", m)'} | regions, table)
    found = {}
    for name in CALLS:
        question = answer_key.questions[name]
        try:
            with quietly():
                found[name] = question.error or Evaluation().value(question.expectations[0].answer)
        except CAUSES as error:
            found[name] = str(error)
        except Exception as error:
            found[name] = f"{type(error).__name__}Error: {error}"
        else:
            assert question.error or answer_key.worked(name), name
    return found


@pytest.mark.parametrize("model", MODELS)
def test_no_quantity_ends_in_a_bare_exception(model):
    refusals = {name: text for name, text in outcomes(model).items() if isinstance(text, str)}
    assert {name: text for name, text in refusals.items() if "Error: " in text} == {}


@pytest.mark.parametrize(
    ("model", "name", "words"),
    [
        ("probit", "odds_ratio", "With the probit link, exp(b) is no odds ratio"),
        ("probit", "odds_ratios", "probit link"),
        ("probit", "ratio_interval", "probit link"),
        ("probit", "percent_change", "probit link"),
        ("probit", "profile", "robust errors"),
        ("cloglog", "odds_ratio", "Use key.hazard_ratio"),
        ("cloglog", "hosmer_lemeshow", "one row for each case"),
        ("conditional", "probability", "groups' intercepts"),
        ("conditional", "marginal_effect", "groups' intercepts"),
        ("ordinal", "brant", "logit link only"),
        ("ordinal", "log_odds", "no log-odds"),
        ("multinomial", "recall", "category="),
        ("inflated", "odds_ratio", "Use key.rate_ratio"),
        ("inflated", "probability", "key.count_probability"),
        ("hurdle", "deviance", "no deviance"),
    ],
)
def test_a_quantity_with_no_meaning_is_refused_with_its_cause(model, name, words):
    assert words in outcomes(model)[name]


@pytest.mark.parametrize("model", ["ordinal", "multinomial"])
def test_effects_on_the_categories_cancel(model):
    assert np.sum(outcomes(model)["marginal_effect"].point) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("model", MODELS)
def test_verify_tells_each_mistaken_fit_from_the_others(model):
    found = audit(load_key({"m": f'key.expect("m", key.{MODELS[model]})'}, table))
    assert found.problems == []
    assert found.mistakes >= 4
