"""Wald tests and confidence intervals."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.key import shortcuts
from fitmark.key.quantities import model_values
from fitmark.key.quantities.estimates import (
    RATIO_FOR_COEFFICIENT,
    SIGN,
    coefficient,
    standard_error,
)
from fitmark.key.quantities.linear_predictor import At, at_profile, linear_predictor
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit

_SIDES = np.array([-1.0, 1.0])
_LIMITS = {"labels": ("lower", "upper"), "any_order": True}
_WALD_CHI2 = "SPSS's Wald column is z squared. Take its square root to get z."


def _estimate(source: Any, term: Any, category: Any) -> tuple[Quantity, Quantity]:
    """A coefficient and its standard error: from a model and a term, or as given."""
    start = as_step(source)
    if start.model is None:
        return start, as_step(term)
    return coefficient(start, term, category=category), standard_error(start, term, category)


def _t_df(*steps: Quantity) -> Quantity:
    """The degrees of freedom of t, or 0 for the normal. With a dispersion, both pass."""
    model = model_steps.model_behind(*steps)
    if model is None or not (
        model_steps.family(model) == "linear" or getattr(model.model, "dispersions", None)
    ):
        return as_step(0)
    ways = [lambda model: 0, lambda model: model.df_residual or 0]
    first, other = ways[::-1] if model_steps.family(model) == "linear" else ways
    return define(first, None, also=[other], exact=True, model=model)


def wald_z(
    source: Any = None, term: Any = None, category: Any = None, *, chi2: Any = None
) -> Quantity:
    if chi2 is not None:
        return define(
            lambda chi2: np.sqrt(chi2),
            r"The Wald χ² is $z^2$, so $|z| = \sqrt{chi2} = {value}$.",
            slip("wald-chi2-for-z", _WALD_CHI2, lambda chi2: chi2),
            scale="z",
            unshown=0,
            chi2=chi2,
        )
    b, se = _estimate(source, term, category)
    return define(
        lambda b, se: b / se,
        r"$z = b / \mathrm{SE} = {b} / {se} = {value}$.",
        slip("wald-chi2-for-z", f"{{given}} is z squared. {_WALD_CHI2}", lambda value: value**2),
        extra(
            "inverted-ratio",
            "You have divided the standard error by the coefficient. The coefficient goes on top.",
            lambda value: 1 / value,
        ),
        SIGN,
        extra(
            "standard-error-rounded",
            "`summary()` shows too few digits of this standard error. Take it from `bse`.",
            lambda b, se: np.round(b, 4) / np.round(se, 3) if se < 0.1 else None,
        ),
        scale="z",
        printed=".3f",
        shortcuts=shortcuts.WALD,
        unshown=0,
        b=b,
        se=se,
    )


def _z(source: Any, term: Any, category: Any) -> Quantity:
    start = as_step(source)
    if start.scale == "chi2":
        return wald_z(chi2=start)
    return start if term is None and start.model is None else wald_z(start, term, category)


def wald_chi2(source: Any, term: Any = None, category: Any = None) -> Quantity:
    """What SPSS prints as Wald."""
    return define(
        lambda z: z**2,
        "The Wald χ² is $z^2 = {z}^2 = {value}$.",
        slip("z-for-wald-chi2", "{given} is z. Square it to get SPSS's Wald.", lambda z: z),
        scale="chi2",
        shortcuts=shortcuts.WALD - {"tvalues"},
        unshown=0,
        z=_z(source, term, category),
    )


def _two_sided(z: Any, df: Any) -> Any:
    return 2 * (special.stdtr(df, -abs(z)) if df else special.ndtr(-abs(z)))


def wald_p(source: Any, term: Any = None, category: Any = None) -> Quantity:
    z = _z(source, term, category)
    return define(
        _two_sided,
        r"Count both tails beyond $z = {z}$: $p = {value}$.",
        slip(
            "one-sided-p",
            "{given} is the area of one tail. The test is two-sided, so double it.",
            lambda value: value / 2,
        ),
        extra(
            "wald-chi2-for-z",
            f"You have looked up z squared as if it were z. {_WALD_CHI2}",
            lambda z, df: _two_sided(z**2, df) or None,
        ),
        extra(
            "wrong-tail",
            "That is the area on the wrong side of z. Take the tail beyond |z|, then double it.",
            lambda value: Several([1 - value, 1 - value / 2, 2 - value]),
        ),
        scale="p-value",
        shortcuts=shortcuts.WALD - {"tvalues"},
        z=z,
        df=_t_df(z),
    )


def _quantile(level: float, df: Any) -> Any:
    return special.stdtrit(df, 0.5 + level / 2) if df else special.ndtri(0.5 + level / 2)


def interval(estimate: Any, se: Any, level: float = 0.95) -> Quantity:
    """The estimate ± z standard errors."""
    if not 0 < level < 1:
        raise BadKey(f"level= is a proportion, such as 0.95, not {level!r}.")
    estimate, se = as_step(estimate), as_step(se)
    z = define(lambda df: _quantile(level, df), None, printed=".3g", df=_t_df(estimate, se))
    return define(
        lambda estimate, margin: estimate + _SIDES * margin,
        r"The limits are ${estimate} \pm {z} \times {se}$, which gives {value}.",
        slip(
            "one-standard-error",
            "You have gone one standard error each way. Multiply it by the critical value first.",
            lambda estimate, se: estimate + _SIDES * se,
        ),
        extra(
            "wrong-level",
            f"Your critical value is not the one for a two-sided {100 * level:g}% interval.",
            lambda estimate, se: Several(
                estimate + _SIDES * se * _quantile(other, 0)
                for other in {0.9, 0.95, 0.99, 2 * level - 1} - {level}
            ),
        ),
        RATIO_FOR_COEFFICIENT,
        scale=estimate.scale,
        printed=".3f",
        shortcuts=shortcuts.INTERVAL,
        unshown=0,
        **_LIMITS,
        estimate=estimate,
        z=z,
        se=se,
        margin=define(lambda z, se: z * se, None, unshown=0, z=z, se=se),
    )


def coefficient_interval(
    source: Any, term: Any, level: float = 0.95, per: float = 1, category: Any = None
) -> Quantity:
    b, se = _estimate(source, term, category)
    if per != 1:
        steps = rf"Scale the standard error too: ${abs(per):g} \times {{se}} = {{value}}$."
        se = define(lambda se: abs(per) * se, steps, for_units=per, unshown=0, se=se)
    return interval(coefficient(b, per=per), se, level)


def _half(limits: Any) -> Any:
    return _SIDES * (limits[1] - limits[0]) / 2


def ratio_interval(
    source: Any, term: Any = None, level: float = 0.95, per: float = 1, category: Any = None
) -> Quantity:
    """The interval for exp(b), from a model's term, b and its SE, or the interval for b."""
    if term is None:
        limits = coefficient(source, per=per)
    else:
        limits = coefficient_interval(source, term, level, per, category)
    symmetric = (
        "Your interval is symmetric about the ratio. Build it for the coefficient, then "
        "exponentiate both limits."
    )
    return define(
        lambda limits: np.exp(limits),
        r"Exponentiate both limits: $\exp{limits} = {value}$.",
        slip(
            "symmetric-ratio-interval",
            symmetric,
            lambda limits: np.exp(limits.mean()) + _half(limits),
        ),
        extra(
            "symmetric-ratio-interval",
            symmetric,
            lambda limits: np.exp(limits.mean()) * (1 + _half(limits)),
        ),
        slip(
            "interval-not-exponentiated",
            "These are the limits for the coefficient. Exponentiate both.",
            lambda limits: limits,
        ),
        scale="ratio",
        shortcuts=frozenset() if term is None else shortcuts.INTERVAL,
        # The student may raise the rounded one-unit limits to the power instead.
        noise=lambda value: 0 if per == 1 else value * abs(per) * 5e-5,
        unshown=0,
        **_LIMITS,
        limits=limits,
    )


odds_ratio_interval = ratio_interval


def _slope_se(model: Fit) -> Any:
    slopes = [term for term in model.terms if term != "Intercept"]
    known = len(slopes) == 1 and model.covariance is not None
    return model.standard_error(slopes[0]) if known else None


def log_odds_se(model: Any, at: At = None, rest: str | None = None) -> Quantity:
    """The standard error of η at a profile."""
    model = model_values.model_of(model)
    row = at_profile(model, at, rest)
    row.opaque = True
    return define(
        lambda model, x: np.sqrt(model.variance(x)),
        r"The profile is $x = {x}$, in the order of the coefficients. With their covariance matrix "
        r"$V$, $\mathrm{SE}(\eta) = \sqrt{x^\top V x} = {value}$.",
        extra(
            "slope-se-for-prediction-se",
            "That is the slope's standard error. η also depends on the intercept and the profile.",
            lambda model: _slope_se(model),
        ),
        extra(
            "covariance-ignored",
            "You have added the variances but left out the covariances between coefficients.",
            lambda model, x: np.sqrt(x**2 @ np.diag(model.covariance)[: len(x)]),
        ),
        extra(
            "variance-for-se",
            "{given} is the variance. Take its square root to get the standard error.",
            lambda value: value**2,
        ),
        noise=lambda value: 2e-4 * value,
        shortcuts=shortcuts.PREDICTION,
        model=model,
        x=row,
    )


def probability_interval(
    source: Any, se: Any = None, level: float = 0.95, *, at: At = None, rest: str | None = None
) -> Quantity:
    """Built on the log-odds scale: from a model, η and its SE, or the interval for η."""
    limits = as_step(source)
    if limits.model is not None:
        at = at or se
        limits = interval(linear_predictor(limits, at, rest), log_odds_se(limits, at, rest), level)
    elif se is not None:
        limits = interval(limits, se, level)
    model = model_steps.model_behind(limits)

    def on_probability(limits: Any, model: Fit | None = None) -> Any:
        se = model and _slope_se(model)
        return se and special.expit(limits.mean()) + _SIDES * _quantile(level, 0) * se

    def symmetric(limits: Any) -> Any:
        p = special.expit(limits.mean())
        return Several([p + _half(limits), p + p * (1 - p) * _half(limits)])

    how = "Build the interval on the log-odds scale, then turn each limit into a probability."
    return define(
        lambda limits: special.expit(limits),
        r"Turn each limit into a probability with $1 / (1 + e^{-\eta})$: {value}.",
        slip(
            "slope-se-on-probability",
            f"The slope's standard error is not a probability's. {how}",
            on_probability,
        ),
        slip(
            "interval-not-transformed",
            "These are the limits for the log-odds. Turn each into a probability.",
            lambda limits: limits,
        ),
        extra(
            "odds-for-probability",
            "These are the limits for the odds. Divide each by 1 + odds.",
            lambda limits: np.exp(limits),
        ),
        extra("symmetric-probability-interval", f"Your interval is symmetric. {how}", symmetric),
        scale="probability",
        shortcuts=shortcuts.PREDICTION,
        **_LIMITS,
        limits=limits,
        **({"model": model} if model else {}),
    )
