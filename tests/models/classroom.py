"""Simulated data, and a way to run a student's code on it and judge the result."""

import json
import warnings
from functools import cache

import numpy as np
import pandas as pd

from fitmark import key
from fitmark.answers import capture, note_fits, restore
from fitmark.marking.fits import judge

note_fits()
GRADES = ["poor", "fair", "good", "top"]
IMPORTS = """
import numpy as np, pandas as pd, patsy
import statsmodels.api as sm, statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.discrete.truncated_model import TruncatedLFNegativeBinomialP, TruncatedLFPoisson
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
Binomial, Poisson = sm.families.Binomial, sm.families.Poisson
def plain_logit(**options):
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8, **options)
"""


def simulate(seed=1, n=600):
    random = np.random.default_rng(seed)
    score = random.gamma(9, 12, n).round() + 600
    age = random.uniform(18, 70, n).round(1)
    region = random.choice(["north", "east", "west"], n, p=[0.45, 0.33, 0.22])
    size = random.integers(3, 120, n)
    eta = -0.015 * (score - 700) + 0.02 * (age - 40) + 0.7 * (region == "west") - 0.4
    p = 1 / (1 + np.exp(-eta))
    utilities = np.column_stack([0 * eta, eta, 0.4 - eta]) + random.gumbel(size=(n, 3))
    table = pd.DataFrame(
        {
            "score": score,
            "age": age,
            "region": region,
            "owner": random.permutation(n) % 2,
            "band": random.choice([1, 2, 3, 4], n, p=[0.1, 0.4, 0.3, 0.2]),
            "income": random.lognormal(10, 0.6, n).round(),
            "note": np.where(random.random(n) < 0.03, np.nan, 1.0),
            "split": np.where(np.arange(n) % 10 < 7, "train", "test"),
            "size": size,
            "y": random.binomial(1, p),
            "other": random.binomial(1, 0.3, n),
            "grade": np.array(GRADES)[np.digitize(eta + random.logistic(size=n), [-2, -0.5, 1.2])],
            "mode": np.array(["bus", "car", "walk"])[utilities.argmax(axis=1)],
            "claims": random.poisson(size * np.exp(eta / 2 - 2) * random.gamma(2.5, 0.4, n)),
            "wins": random.binomial(size, random.beta(12 * p, 12 * (1 - p))),
        }
    )
    always_zero = random.random(n) < 1 / (1 + np.exp(1.2 - table.owner))
    return table.assign(
        losses=table["size"] - table.wins,
        visits=random.poisson(np.exp(0.4 + age / 50) * random.gamma(3, 1 / 3, n)) * ~always_zero,
        school=np.arange(n) // 20,
        matched=np.arange(n) // 4,
        copies=random.integers(1, 5, n),
    )


TABLE = simulate()
WHOLE = simulate(2, 900)
SPECS = {
    "simple": key.logit("y ~ score", "d"),
    "logit": key.logit("y ~ score + age + region", "d"),
    "fixed": key.logit("y ~ age + region", "d", reference={"region": "north"}, fix_reference=True),
    "errors": key.logit("y ~ score", "d", scikit_learn=False),
    "train": key.logit("y ~ score + age", "d", rows="split == 'train'"),
    "rich": key.logit("y ~ age * region + np.log(income) + C(band)", "d"),
    "slope": key.logit("y ~ band", "d"),
    "balanced": key.logit("y ~ owner + age", "d"),
    "linear": key.linear("y ~ score", "d"),
    "ordinal": key.ordinal("grade ~ score + region", "d", order=GRADES),
    "multinomial": key.multinomial("mode ~ age + region", "d", baseline="car"),
    "baseline": key.multinomial("mode ~ age", "d", baseline="car", fix_baseline=True),
    "poisson": key.poisson("claims ~ age", "d", exposure="size"),
    "counts": key.poisson("claims ~ age", "d"),
    "quasipoisson": key.quasipoisson("claims ~ age", "d", offset="np.log(size)"),
    "pearson": key.quasipoisson("claims ~ age", "d", exposure="size", dispersion="pearson"),
    "negbin": key.negative_binomial("claims ~ age", "d", exposure="size"),
    "binomial": key.binomial("wins ~ age", "d", trials="size"),
    "quasibinomial": key.quasibinomial("wins + losses ~ age", "d"),
    "probit": key.probit("y ~ age", "d"),
    "cloglog": key.logit("y ~ age", "d", link="cloglog"),
    "ordered probit": key.ordinal("grade ~ age", "d", order=GRADES, link="probit"),
    "ordered cloglog": key.ordinal("grade ~ age", "d", order=GRADES, link="cloglog"),
    "robust": key.poisson("claims ~ age", "d", exposure="size", cov_type="HC1"),
    "robust line": key.linear("y ~ age", "d", cov_type="HC3"),
    "clustered": key.logit("y ~ age", "d", cov_type="cluster", groups="school"),
    "weighted": key.logit("y ~ age", "d", weights="copies"),
    "weighted line": key.linear("y ~ age", "d", weights="income"),
    "weighted order": key.ordinal("grade ~ age", "d", order=GRADES, weights="copies"),
    "spline": key.logit("y ~ bs(age, df=4) + owner", "d"),
    "zip": key.zero_inflated_poisson("visits ~ age", "d", inflation="owner"),
    "zinb": key.zero_inflated_negative_binomial("visits ~ age", "d", inflation="owner"),
    "hurdle": key.hurdle_poisson("visits ~ age", "d"),
    "hurdle negbin": key.hurdle_negative_binomial("visits ~ age", "d"),
    "logit hurdle": key.hurdle_poisson("visits ~ age", "d", zero="owner", link="logit"),
    "truncated": key.truncated_poisson("visits ~ age", "d", rows="visits > 0"),
    "conditional": key.conditional_logit("y ~ age + region", "d", groups="matched"),
}


@cache
def reference(name):
    return SPECS[name].solve(lambda _: TABLE)


def run(code, table=TABLE):
    """The value of the last statement, with the table as `d`."""
    names = {"d": table.copy(), "whole": WHOLE.copy(), "GRADES": GRADES}
    *before, last = code.strip().split("; ")
    with warnings.catch_warnings(action="ignore"):
        exec(IMPORTS + "\n".join(before), names)
        return eval(last, names)


def through_json(value):
    return restore(json.loads(json.dumps(capture(value), allow_nan=False)))


def judged(spec, code):
    return judge(reference(spec), through_json(run(code)))
