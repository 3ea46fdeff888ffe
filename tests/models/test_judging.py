import re

import numpy as np
import pytest

from fitmark.calculation.mistakes import TITLES
from fitmark.marking.fits import judge, prove
from tests.models.classroom import SPECS, TABLE, judged, reference, run, simulate, through_json
from tests.models.routes import MISTAKES, VALID


@pytest.mark.parametrize(("spec", "code"), [(s, c) for s in VALID for c in VALID[s]])
def test_a_valid_route_is_accepted_and_restated_in_the_keys_terms(spec, code):
    judgement, right = judged(spec, code), reference(spec).fit
    assert judgement.accepted, judgement.message
    assert judgement.own.terms == right.terms
    errors = np.sqrt(np.diag(right.covariance))
    assert (np.abs(judgement.own.parameters - right.parameters) < 0.05 * errors).all()
    if judgement.own.covariance is not None:
        np.testing.assert_allclose(np.sqrt(np.diag(judgement.own.covariance)), errors, rtol=0.15)
    if judgement.as_written and not re.search(r"\* center|clip|Conditional", code):
        np.testing.assert_allclose(judgement.as_written.predict(right.table), right.predict(), 0.01)


@pytest.mark.parametrize(
    ("spec", "mistake", "code"), [(s, *case) for s in MISTAKES for case in MISTAKES[s]]
)
def test_a_mistake_is_rejected_and_named_without_giving_numbers_away(spec, mistake, code):
    judgement = judged(spec, code)
    assert not judgement.accepted
    assert judgement.mistake == mistake and mistake in TITLES, judgement.message
    assert not re.search(r"\d\.\d|\d\d", re.sub("`.*?`", "", judgement.message))


@pytest.mark.parametrize("spec", SPECS)
def test_every_listed_mistake_is_proved(spec):
    proofs = prove(reference(spec))
    assert len(proofs) >= 4
    assert [proof for proof in proofs if not proof.holds] == []


@pytest.mark.parametrize(
    "code",
    [
        "0.5",
        "None",
        "smf.logit('y ~ score', d).fit().params",
        "smf.logit('y ~ score', d).fit().predict",
        "StandardScaler().fit(d[['score']])",
    ],
)
def test_what_is_no_model_is_told_so(code):
    judgement = judged("simple", code)
    assert (judgement.accepted, judgement.mistake, judgement.own) == (False, "unreadable", None)
    assert "not a fitted model" in judgement.message


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ("simple", "smf.probit('y ~ I(score / 100)', d).fit()"),
        ("simple", "smf.ols('y ~ score', d).fit()"),
        ("simple", "smf.logit('I(1 - y) ~ score', d).fit()"),
        ("simple", "smf.logit('y ~ 0 + score', d).fit()"),
        ("simple", "smf.logit('y ~ 0 + I(score - 650)', d).fit()"),
        ("simple", "smf.logit('y ~ score', whole).fit()"),
        ("simple", "smf.logit('y ~ np.log(score) + income + region', d).fit()"),
        ("logit", "smf.logit('y ~ C(region, Treatment(2)) + center(age)', d).fit()"),
        ("logit", "smf.logit('y ~ score + age * region', d).fit()"),
        ("logit", "smf.logit('y ~ score + age + region', d.head(400)).fit()"),
        ("rich", "smf.logit('y ~ age * region + income + band', d).fit()"),
        ("counts", "smf.poisson('claims ~ age + I(age ** 2)', d).fit()"),
        ("poisson", "smf.poisson('claims ~ age', d).fit()"),
        ("binomial", "smf.glm('wins + size ~ age', d, family=Binomial()).fit()"),
    ],
)
def test_a_wrong_fit_is_carried_forward_and_predicts_as_the_students_does(spec, code):
    theirs = run(code)
    own = judge(reference(spec), through_json(theirs)).own
    np.testing.assert_allclose(own.predict(TABLE), theirs.predict(TABLE), rtol=1e-7, atol=1e-9)
    assert own.log_likelihood == pytest.approx(theirs.llf)
    assert own.n == theirs.nobs


def test_a_rescaled_predictor_is_known_in_both_units():
    theirs = run("smf.logit('y ~ I(score / 100)', d).fit()")
    judgement = judge(reference("simple"), through_json(theirs))
    assert judgement.as_written.coefficient("score") == pytest.approx(theirs.params.iloc[1])
    assert judgement.as_written.standard_error("score") == pytest.approx(theirs.bse.iloc[1])
    assert judgement.own.coefficient("score") == pytest.approx(theirs.params.iloc[1] / 100)


def test_another_baseline_and_reference_level_are_known_as_written():
    theirs = run(
        "X = pd.get_dummies(d[['age', 'region']], dtype=float).drop(columns='region_west'); "
        "sm.MNLogit(d['mode'], sm.add_constant(X)).fit()"
    )
    written = judge(reference("multinomial"), through_json(theirs)).as_written
    assert written.baseline == "bus"
    assert written.coefficient("region[north]", "walk") == pytest.approx(
        theirs.params.loc["region_north"].iloc[1]
    )


def test_the_keys_own_parametrisation_needs_no_second_reading():
    assert judged("logit", "smf.logit('y ~ region + age + score', d).fit()").as_written is None


def test_categories_out_of_order_keep_their_labels():
    theirs = run(MISTAKES["ordinal"][2][1])
    judgement = judge(reference("ordinal"), through_json(theirs))
    assert judgement.own.categories == ("fair", "good", "poor", "top")
    assert judgement.readings[0].categories == ("poor", "fair", "good", "top")
    np.testing.assert_allclose(judgement.own.predict(), theirs.predict(), atol=1e-10)


def test_a_penalised_scikit_learn_fit_is_carried_forward():
    theirs = run("LogisticRegression(C=1e-4).fit(d[['age', 'score']].values, d.y)")
    own = judge(reference("train"), through_json(theirs)).own
    assert own.coefficient("score") == pytest.approx(theirs.coef_[0, 1])
    assert own.covariance is None


def test_two_slips_are_both_explained():
    message = judged("logit", "smf.probit('y ~ score + region', d).fit()").message
    assert "probit" in message
    assert "leaves out `age`" in message


def test_an_extra_predictor_with_gaps_is_told_with_the_rows_it_cost():
    code = "d['gappy'] = d.note * np.sin(d.age); smf.logit('y ~ score + gappy', d).fit()"
    message = judged("simple", code).message
    assert "fewer rows" in message
    assert "another predictor" in message


def test_a_model_past_the_limit_is_told_so():
    assert "too large" in judged("linear", "smf.ols('y ~ C(age)', d).fit()").message


def test_scikit_learns_default_tolerance_passes_on_many_rows_and_a_rare_event():
    table = simulate(n=10_000).assign(y=lambda d: d.y * d.other * d.owner)
    theirs = run(
        "X = pd.get_dummies(d[['score', 'age', 'region']], drop_first=True); "
        "make_pipeline(StandardScaler(), LogisticRegression(C=np.inf)).fit(X, d.y)",
        table,
    )
    assert judge(SPECS["logit"].solve(lambda _: table), through_json(theirs)).accepted


def test_a_students_column_name_is_neither_run_nor_quoted(tmp_path):
    name = f"open({str(tmp_path / 'made')!r}, 'w')"
    code = f"sm.Logit(d.y, sm.add_constant(np.sin(d.age).rename({name!r}))).fit()"
    assert "open" not in judged("simple", code).message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("spec", ["poisson", "negbin", "binomial", "weighted", "zip", "ordinal"])
def test_shuffled_rows_without_their_labels_pass_even_when_many_are_alike(spec):
    table = TABLE.assign(age=TABLE.age.round(-1), score=TABLE.score.round(-2))
    fit = run(VALID[spec][0], table.sample(frac=1, random_state=0, ignore_index=True))
    judgement = judge(SPECS[spec].solve(lambda _: table), through_json(fit))
    assert judgement.accepted, judgement.message
