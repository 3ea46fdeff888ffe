"""Tests of several coefficients at once: Wald, F, and Vuong's of models that are not nested."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.errors import Unavailable
from fitmark.key import shortcuts
from fitmark.key.quantities import model_values
from fitmark.key.quantities.combinations import weights_of
from fitmark.key.quantities.likelihood import deviance, residual_df
from fitmark.key.quantities.likelihood_ratio import chi2_p, lr_df
from fitmark.key.quantities.overdispersion import dispersion
from fitmark.key.step import define, extra, slip
from fitmark.models import Fit
from fitmark.models.names import friendly, plain


def _terms_of(model: Fit, name: str) -> list[str]:
    """A term, or every column of a factor, a spline or their interaction."""
    part, inner = model.part(name)
    prefix = name.removesuffix(inner)
    found = [
        prefix + column.name
        for column in part.design.columns
        if plain(":".join(friendly(factor.code) for factor in column.factors)) == plain(inner)
    ]
    return found or [name]


def _hypotheses(model: Fit, terms: Any, category: Any) -> np.ndarray:
    if terms is None:
        terms = [term for term in model.all_terms if not term.endswith("Intercept")]
    equations = [category] if category is not None else model.equations or [None]
    rows = []
    for each in [terms] if isinstance(terms, str | Mapping) else terms:
        if isinstance(each, Mapping) and all(isinstance(name, tuple) for name in each):
            rows.append(weights_of(model, each))
            continue
        sums = [each] if isinstance(each, Mapping) else [{t: 1} for t in _terms_of(model, each)]
        rows += [weights_of(model, weights, equation) for weights in sums for equation in equations]
    if not rows or np.linalg.matrix_rank(rows) < len(rows):
        raise Unavailable("Give one or more hypotheses, none of which follows from the others.")
    return np.array(rows)


def _has_dispersion(model: Quantity) -> bool:
    return bool(model.model.family.has_scale or model.model.dispersions)


def _wald(model: Quantity, terms: Any, category: Any, equals: Any) -> Quantity:
    def formula(model: Fit, together: bool = True) -> float:
        rows = _hypotheses(model, terms, category)
        used = np.flatnonzero(rows.any(axis=0))
        covariance = rows[:, used] @ model.need("covariance")[np.ix_(used, used)] @ rows[:, used].T
        if np.isnan(covariance).any():
            raise Unavailable("This model lacks the standard errors or covariances for that.")
        gaps = rows @ model.parameters - equals
        return gaps @ np.linalg.solve(
            covariance if together else np.diag(np.diag(covariance)), gaps
        )

    def rows(model: Fit) -> int:
        return len(_hypotheses(model, terms, category))

    return define(
        lambda model: formula(model),
        "With $d$ the estimates under test and $V$ their covariance matrix, the Wald statistic is "
        r"$d^\top V^{-1} d = {value}$.",
        extra(
            "covariance-ignored",
            "You have added up the separate z². The estimates are correlated, so the joint test "
            "needs their covariances.",
            lambda model: formula(model, together=False) if rows(model) > 1 else None,
        ),
        extra(
            "f-for-chi2",
            "{given} is the F form, which is divided by the number of restrictions.",
            lambda model, value: value / rows(model) if rows(model) > 1 else None,
        ),
        scale="chi2",
        noise=lambda value: 1e-3 * value,
        shortcuts=shortcuts.WALD,
        model=model,
    )


def joint_wald(model: Any, terms: Any = None, category: Any = None, equals: Any = 0) -> Quantity:
    """Wald χ² that terms, factors or combinations `{term: weight}` are 0; by default every slope.

    key.joint_wald("choice", "ses")
    """
    model = model_values.model_of(model)
    statistic = _wald(model, terms, category, equals)
    if not _has_dispersion(model):
        return statistic
    # With a dispersion, `wald_test` reports F.
    return define(
        lambda chi2: chi2,
        None,
        also=[lambda chi2, df: chi2 / df],
        inherits=("chi2",),
        shortcuts=shortcuts.WALD,
        unshown=0,
        chi2=statistic,
        df=joint_wald_df(model, terms, category),
    )


def joint_wald_df(model: Any, terms: Any = None, category: Any = None) -> Quantity:
    """The joint test's degrees of freedom.

    key.joint_wald_df("choice", "ses")
    """
    return define(
        lambda model: len(_hypotheses(model, terms, category)),
        "There is one degree of freedom for each restriction: {value}.",
        extra(
            "df-ignores-equations",
            "You have counted one equation's coefficients. The test covers every equation.",
            lambda model, value: value / len(model.equations) if model.equations else None,
        ),
        exact=True,
        model=model_values.model_of(model),
    )


def joint_wald_p(model: Any, terms: Any = None, category: Any = None, equals: Any = 0) -> Quantity:
    """The joint test's p-value. With a dispersion, F passes too.

    key.joint_wald_p("fit", ["int_rate", "long_term"])
    """
    model = model_values.model_of(model)
    p = chi2_p(_wald(model, terms, category, equals), joint_wald_df(model, terms, category))
    if _has_dispersion(model):
        p.inputs = {**p.inputs, "left": residual_df(model)}
        p.also = [lambda x, df, left: special.fdtrc(df, left, x / df)]
    p.shortcuts = shortcuts.WALD
    return p


def f_statistic(full: Any, small: Any) -> Quantity:
    """F for nested linear or overdispersed models.

    key.f_statistic("counts", key.poisson("claims ~ 1", "insurance", exposure="holders"))
    """
    full, small = model_values.model_of(full), model_values.model_of(small)
    if not full.model.family.glm:
        raise BadKey(f"{full.model.family.words} models have no dispersion. Use key.lr_statistic.")
    stated = full.model.dispersions
    return define(
        lambda full, small, df, phi: (small - full) / df / phi,
        r"$F = \frac{({small} - {full}) / {df} }{phi} = {value}$.",
        slip(
            "statistic-not-divided",
            "Divide the drop in deviance by its degrees of freedom, as well as by the dispersion.",
            lambda df, value: None if df == 1 else value * df,
        ),
        extra(
            "se-not-scaled",
            "You have left the dispersion at 1. Divide by the larger model's estimate of it.",
            lambda phi, value: value * phi,
        ),
        shortcuts=frozenset({"compare_f_test", "anova_lm"}),
        full=deviance(full),
        small=deviance(small),
        df=lr_df(full, small),
        phi=dispersion(full, method=stated[0] if len(stated) == 1 else None),
    )


def f_p(full: Any, small: Any) -> Quantity:
    """The p-value of F.

    key.f_p("counts", key.poisson("claims ~ 1", "insurance", exposure="holders"))
    """
    return define(
        lambda f, df, left: special.fdtrc(df, left, np.maximum(f, 0)),
        "The upper tail of $F$ on {df} and {left} degrees of freedom is $p = {value}$.",
        slip(
            "wrong-tail",
            "{given} is the area below the statistic. The p-value is the area above it: `f.sf`.",
            lambda value: 1 - value,
        ),
        extra(
            "wrong-df",
            "The number of restrictions comes first, and the residual degrees of freedom second.",
            lambda f, df, left: special.fdtrc(left, df, f),
        ),
        scale="p-value",
        unshown=0,
        f=f_statistic(full, small),
        df=lr_df(full, small),
        left=residual_df(full),
    )


def vuong(first: Any, second: Any) -> Quantity:
    """Vuong's z for two count models, uncorrected. Above 0 favours the first.

    key.vuong("inflated", key.poisson("visits ~ coinsurance", "rand"))
    """

    def formula(first: Fit, second: Fit, ddof: int = 1) -> float:
        y, w = first.outcome(), first.trials()
        if not np.array_equal(y, second.outcome()):
            raise Unavailable("Vuong's test needs two models of the same outcome and rows.")
        gaps = np.log(first.count_probability(y) / second.count_probability(y))
        mean = np.average(gaps, weights=w)
        return mean * np.sqrt(w.sum() * (w.sum() - ddof) / (w @ (gaps - mean) ** 2))

    return define(
        lambda first, second: formula(first, second),
        r"With $m$ each row's difference in log-likelihood, $z = \sqrt n\,\bar m / s_m = {value}$.",
        slip(
            "difference-reversed",
            "You have subtracted the models the wrong way round, so the sign is reversed.",
            lambda value: -value,
        ),
        also=[lambda first, second: formula(first, second, 0)],
        scale="z",
        noise=lambda value: 1e-3 * abs(value),
        first=model_values.model_of(first, "counts"),
        second=model_values.model_of(second, "counts"),
    )
