"""Real optimisers on the course's data, judged against the fits that are held to R's."""

from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from fitmark import key
from tests.conformance.topics import fits
from tests.models.classroom import judge, run, through_json

SOURCE = Path(__file__).parents[2] / "source"
WINE = "'good ~ alcohol + volatile_acidity + sulphates + ph + residual_sugar'"
WINE_X = "X = d.drop(columns='good'); "
ORDERED = (
    "y = d['apply'].map(['unlikely', 'somewhat likely', 'very likely'].index); "
    "m = OrderedModel(y, d[['pared', 'public', 'gpa']], distr='logit'); "
)
HSB_X = "X = pd.get_dummies(d[['ses', 'write']], drop_first=True); "
FAILS = "'fails ~ pct_weak + per_school', d, exposure=d.entries"


@cache
def table(name):
    return pd.read_csv(SOURCE / fits.FILES[name])


def stated(name):
    names = {"key": key}
    exec(fits.DEFINITIONS, names)
    return names[name]


@pytest.mark.parametrize("name", fits.MODELS)
def test_a_fit_that_r_finds_has_no_problems(name):
    assert stated(name).solve(table).problems() == []


@pytest.mark.parametrize(
    ("name", "code", "mistake"),
    [
        ("logit", f"smf.glm({WINE}, d, family=Binomial()).fit()", None),
        ("logit", f"smf.logit({WINE}, d).fit(method='bfgs', maxiter=500)", None),
        ("logit", f"smf.logit({WINE}, d).fit(method='bfgs')", "not-converged"),
        ("logit", f"smf.logit({WINE}, d).fit(method='lbfgs')", "not-converged"),
        ("logit", f"smf.logit({WINE}, d.drop_duplicates()).fit()", "rows-dropped"),
        ("logit", WINE_X + "sm.Logit(1 - d.good, sm.add_constant(X)).fit()", "outcome-reversed"),
        ("logit", WINE_X + "plain_logit().fit(X, d.good)", None),
        ("logit", WINE_X + "LogisticRegression(max_iter=9999).fit(X, d.good)", "penalised"),
        ("ordinal", ORDERED + "m.fit()", None),
        ("ordinal", ORDERED + "m.fit(method='bfgs')", None),
        ("ordinal", ORDERED + "m.fit(method='lbfgs')", None),
        ("ordinal", ORDERED + "m.fit(maxiter=50)", "not-converged"),
        ("multinomial", HSB_X + "LogisticRegression(C=np.inf, max_iter=9999).fit(X, d.prog)", None),
        ("multinomial", HSB_X + "LogisticRegression(max_iter=9999).fit(X, d.prog)", "penalised"),
        ("negative_binomial", f"smf.negativebinomial({FAILS}).fit()", None),
        ("negative_binomial", f"smf.poisson({FAILS}).fit()", "poisson-for-negative-binomial"),
    ],
)
def test_an_optimiser_is_judged_by_its_numbers(name, code, mistake):
    model = stated(name)
    judgement = judge(model.solve(table), through_json(run(code, table(model.data))))
    assert (judgement.accepted, judgement.mistake) == (mistake is None, mistake)
