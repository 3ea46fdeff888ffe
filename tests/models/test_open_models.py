"""Questions that leave the model to the student, and the answers that are worked from theirs."""

import pytest

from fitmark.marking import audit
from tests.marking.helpers import key_of, sit

EITHER = 'key.either(key.logit("y ~ score", "d"), key.probit("y ~ score + debt", "d"))'
OWN = """key.own_model(
    key.logit("y ~ score + debt", "d"), must_have=["score"], choose_from=["debt", "band", "years"],
    at_least=2, at_most=3, require={"Its slope for `score` must be negative.": lambda fit: fit.coefficient("score") < 0},
)"""  # noqa: E501
AT = {"score": 700, "debt": 1.5, "years": 10}
LATER = f'key.expect("p", key.probability("m", at={AT}))', 'key.expect("aic", key.aic("m"))'
WORKED = f"p = m.predict(pd.DataFrame([{AT}]))[0]", "aic = m.aic"


def marks(model, fit, *later):
    key = key_of(f'key.expect("m", {model})', *LATER)
    verdicts = sit(key, f"m = {fit}", *(later or WORKED))
    return [verdict.mistake or verdict.outcome for verdict in verdicts]


@pytest.mark.parametrize(
    ("model", "fit"),
    [
        (EITHER, "smf.logit('y ~ score', d).fit()"),
        (EITHER, "smf.probit('y ~ debt + I(score / 10)', d).fit()"),
        (OWN, "smf.logit('y ~ score + debt', d).fit()"),
        (OWN, "smf.logit('y ~ years + score', d).fit()"),
        (OWN, "smf.logit('y ~ score + np.log(years) + debt + I(debt**2)', d).fit()"),
        (OWN, "smf.logit('y ~ score + years * debt + I(years**3)', d).fit()"),
    ],
)
def test_any_allowed_model_is_right_and_so_is_what_comes_of_it(model, fit):
    assert marks(model, fit) == ["correct"] * 3


@pytest.mark.parametrize(
    ("model", "fit", "mistake"),
    [
        (EITHER, "smf.probit('y ~ score', d).fit()", "missing-term"),
        (EITHER, "smf.logit('y ~ score + years', d).fit()", "extra-term"),
        (OWN, "smf.logit('y ~ score', d).fit()", "conditions-not-met"),
        (OWN, "smf.logit('y ~ debt + years', d).fit()", "conditions-not-met"),
        (OWN, "smf.probit('y ~ score + years', d).fit()", "probit-for-logit"),
        (OWN, "smf.logit('y ~ score + years', d.head(300)).fit()", "rows-dropped"),
        (OWN, "smf.logit('y ~ 0 + score + years', d).fit()", "no-intercept"),
        (OWN, "smf.logit('y ~ score + years', d).fit(maxiter=1)", "not-converged"),
    ],
)
def test_another_model_is_charged_once(model, fit, mistake):
    first, *later = marks(model, fit)
    assert first == mistake and set(later) <= {"follow_through", "correct"}


def test_the_student_is_told_each_condition_that_fails():
    fit = "m = smf.logit('y ~ debt + years + band + claims', d).fit()"
    (verdict,) = sit(key_of(f'key.expect("m", {OWN})'), fit)
    for words in ("must have `score`", "may not use `claims`", "at most 3 predictors"):
        assert words in verdict.parts[0].message


def test_the_authors_own_condition_is_applied():
    model = OWN.replace("< 0", "< 0 and fit.df_model > 2")
    assert marks(model, "smf.logit('y ~ score + years', d).fit()")[0] == "conditions-not-met"


@pytest.mark.parametrize("model", [EITHER, OWN])
def test_an_answer_from_a_model_that_they_did_not_choose_is_wrong(model):
    first = "y ~ score" if model is EITHER else "y ~ score + debt"
    fit = (
        "smf.probit('y ~ score + debt', d)"
        if model is EITHER
        else "smf.logit('y ~ score + years', d)"
    )
    found = marks(model, fit + ".fit()", WORKED[0], f"aic = smf.logit('{first}', d).fit().aic")
    assert found[:2] == ["correct", "correct"] and found[2] not in ("correct", "follow_through")


def test_a_predictor_that_cannot_be_traced_waits_for_a_person():
    assert marks(OWN, "smf.logit('y ~ score + np.sin(debt)', d).fit()")[:2] == ["manual"] * 2


@pytest.mark.parametrize("model", [EITHER, OWN])
def test_such_a_key_verifies(model):
    assert not audit(key_of(f'key.expect("m", {model})', *LATER)).problems


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["score"]', '["years"]', "which the example lacks"),
        ('"band"', '"bend"', 'Did you mean "band"'),
        ("at_least=2", "at_least=3", "does not meet its own conditions"),
    ],
)
def test_an_authors_slip_is_named(old, new, words):
    assert words in str(audit(key_of(f'key.expect("m", {OWN.replace(old, new)})')).problems)
