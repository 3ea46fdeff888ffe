"""Reference fits against R's values, and real optimisers on the data where they struggle."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fitmark import key
from fitmark.marking.fits import judge, prove
from tests.models.classroom import run, through_json

FOLDER = Path(__file__).parents[3] / "shared" / "reference"
pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="../shared/reference is absent")

WINE = (
    "fixed_acidity + volatile_acidity + residual_sugar + chlorides + total_sulfur_dioxide"
    " + density + sulphates + alcohol"
)
SCHOOLS = (
    "progress8 + pct_disadvantaged + pct_absence + pct_persistent_absence"
    " + np.log(total_pupils) + pct_prior_high + school_type"
)
RATINGS = ["Inadequate", "Requires improvement", "Good", "Outstanding"]
APPLY = ["unlikely", "somewhat likely", "very likely"]
TRAIN = "split == 'train'"
BELOW = "n_below ~ mean_fsm + mean_abs", "local_authorities"
MEALS = "n_fsm_ever ~ pct_absence", "schools"
SPECS = {
    "loans_lpm": key.linear("default ~ fico", "loans"),
    "study_lpm": key.linear("passed ~ hours", "study_hours"),
    "loans": key.logit("default ~ fico", "loans"),
    "wine": key.logit(f"good ~ {WINE}", "red_wine"),
    "study": key.logit("passed ~ hours", "study_hours"),
    "learners": key.logit("passed ~ hours", "ten_learners"),
    "schools_below_good": key.logit(f"below_good ~ {SCHOOLS}", "schools", rows=TRAIN),
    "ologit": key.ordinal("apply ~ pared + public + gpa", "ologit", APPLY),
    "schools_ordinal": key.ordinal(f"ofsted_rating ~ {SCHOOLS}", "schools", RATINGS, rows=TRAIN),
    "hsb": key.multinomial("prog ~ ses + write", "hsbdemo", "academic", reference={"ses": "low"}),
    "la_poisson": key.poisson(*BELOW, exposure="n_schools"),
    "la_no_offset": key.poisson(*BELOW),
    "la_free_offset": key.poisson(BELOW[0] + " + log(n_schools)", BELOW[1]),
    "la_negbin": key.negative_binomial(*BELOW, exposure="n_schools"),
    "fsm_poisson": key.poisson(*MEALS, offset="np.log(fsm_roll)"),
    "fsm_negbin": key.negative_binomial(*MEALS, exposure="fsm_roll"),
    "destinations": key.binomial("sustained ~ pct_disadvantaged", "destinations", trials="cohort"),
}


@cache
def table(name):
    return pd.read_csv(FOLDER / "data" / f"{name}.csv")


@cache
def r_values():
    entries = json.loads((FOLDER / "reference-values.json").read_text())["entries"]
    return {entry["id"]: entry["value"] for entry in entries}


def r_names(fit):
    terms = [re.sub(r"[\[\])]", "", re.sub(r"[( ]", "_", term)).lower() for term in fit.terms]
    return [f"{c}_{term}" for c in fit.equations for term in terms] or terms


@pytest.mark.parametrize("name", SPECS)
def test_a_reference_fit_agrees_with_r(name):
    solved = SPECS[name].solve(table)
    fit, r = solved.fit, r_values()
    cuts = range(1, len(fit.cutpoints) + 1)
    estimates = [f"coef.{term}" for term in r_names(fit)] + [f"cutpoint.{j}" for j in cuts]
    se = "se_joint" if fit.alpha else "se"
    errors = [f"{se}.{term}" for term in r_names(fit)] + [f"cutpoint_se.{j}" for j in cuts]
    ours = dict(zip(estimates, fit.parameters, strict=True))
    ours |= zip(errors, np.sqrt(np.diag(fit.covariance)), strict=True)
    if fit.alpha:
        ours |= {f"se.{t}": solved.alternatives[0].standard_error(t) for t in r_names(fit)}
    optional = {
        "alpha": fit.alpha,
        "loglik": fit.log_likelihood,
        "loglik_null": fit.null_log_likelihood,
        "deviance": fit.deviance,
        "deviance_null": fit.null_deviance,
        "df_resid": fit.df_residual,
        "dispersion_pearson": fit.pearson_chi2 and fit.pearson_chi2 / fit.df_residual,
        "aic": 2 * fit.parameter_count - 2 * fit.log_likelihood,
    }
    ours |= {key: value for key, value in optional.items() if f"{name}.{key}" in r}
    assert ours == pytest.approx({key: r[f"{name}.{key}"] for key in ours}, rel=1e-6)
    assert solved.problems() == []
    assert [proof for proof in prove(solved) if not proof.holds] == []


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("la_poisson", key.quasipoisson(*BELOW, exposure="n_schools")),
        (
            "destinations",
            key.quasibinomial("sustained + not_sustained ~ pct_disadvantaged", "destinations"),
        ),
    ],
)
def test_quasi_errors_agree_with_r(name, spec):
    solved, r = spec.solve(table), r_values()
    for term in r_names(solved.fit):
        assert solved.fit.standard_error(term) == pytest.approx(r[f"{name}.quasi_se.{term}"], 1e-6)
    assert solved.alternatives[0].scale == pytest.approx(r[f"{name}.dispersion_deviance"], 1e-6)


WINE_X = f"X = patsy.dmatrix('0 + {WINE}', d); "
OLOGIT = (
    f"y = d['apply'].map({APPLY}.index); "
    "m = OrderedModel(y, d[['pared', 'public', 'gpa']], distr='logit'); "
)
RATED = (
    f"d = d.query({TRAIN!r}); X = patsy.dmatrix('{SCHOOLS}', d)[:, 1:]; "
    f"m = OrderedModel(d.ofsted_rating.map({RATINGS}.index).values, X, distr='logit'); "
)
HSB_X = "X = pd.get_dummies(d[['ses', 'write']], drop_first=True); "


@pytest.mark.parametrize(
    ("name", "code", "mistake"),
    [
        ("loans", "smf.logit('default ~ fico', d).fit(method='bfgs')", None),
        ("loans", "smf.logit('default ~ fico', d).fit(method='lbfgs')", "not-converged"),
        ("loans", "smf.logit('default ~ fico', d.dropna()).fit()", "rows-dropped"),
        ("loans", "LogisticRegression().fit(d[['fico']], d.default)", None),
        ("wine", f"smf.glm('good ~ {WINE}', d, family=Binomial()).fit()", None),
        ("wine", f"smf.logit('good ~ {WINE}', d).fit(method='bfgs')", "not-converged"),
        ("wine", f"smf.logit('good ~ {WINE}', d.drop_duplicates()).fit()", "rows-dropped"),
        ("wine", WINE_X + "plain_logit().fit(X, d.good)", None),
        ("wine", WINE_X + "LogisticRegression(max_iter=9999).fit(X, d.good)", "penalised"),
        ("wine", WINE_X + "LogisticRegression(C=np.inf).fit(X, d.good)", "not-converged"),
        ("study", "smf.glm('passed ~ hours', d, family=Binomial()).fit()", None),
        ("learners", "LogisticRegression().fit(d[['hours']], d.passed)", "penalised"),
        # These ten rows are their own mirror image, so only the slope's sign shows a reversal.
        ("learners", "sm.Logit(d.passed.values, sm.add_constant(d.hours.values)).fit()", None),
        (
            "learners",
            "sm.Logit(1 - d.passed, sm.add_constant(d.hours.values)).fit()",
            "outcome-reversed",
        ),
        ("ologit", OLOGIT + "m.fit()", None),
        ("ologit", OLOGIT + "m.fit(method='bfgs')", None),
        ("ologit", OLOGIT + "m.fit(method='lbfgs')", None),
        ("schools_ordinal", RATED + "m.fit()", "not-converged"),
        ("schools_ordinal", RATED + "m.fit(method='bfgs')", None),
        ("hsb", HSB_X + "LogisticRegression(C=np.inf, max_iter=9999).fit(X, d.prog)", None),
        ("hsb", HSB_X + "LogisticRegression(max_iter=9999).fit(X, d.prog)", "penalised"),
        ("la_negbin", f"smf.negativebinomial('{BELOW[0]}', d, exposure=d.n_schools).fit()", None),
        (
            "la_negbin",
            f"smf.poisson('{BELOW[0]}', d, exposure=d.n_schools).fit()",
            "poisson-for-negative-binomial",
        ),
        ("fsm_negbin", f"smf.negativebinomial('{MEALS[0]}', d, exposure=d.fsm_roll).fit()", None),
    ],
)
def test_an_optimiser_is_judged_by_its_numbers(name, code, mistake):
    spec = SPECS[name]
    judgement = judge(spec.solve(table), through_json(run(code, table(spec.data))))
    assert (judgement.accepted, judgement.mistake) == (mistake is None, mistake)
