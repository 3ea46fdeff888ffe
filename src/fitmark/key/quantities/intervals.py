"""Confidence intervals."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.errors import Unavailable
from fitmark.key import shortcuts
from fitmark.key.quantities import model_values
from fitmark.key.quantities.combinations import slope_at
from fitmark.key.quantities.counts import expected_count
from fitmark.key.quantities.delta_method import VARIANCE_FOR_SE
from fitmark.key.quantities.estimates import (
    RATIO_FOR_COEFFICIENT,
    coefficient,
    standard_error,
)
from fitmark.key.quantities.linear_predictor import At, at_profile, linear_predictor
from fitmark.key.quantities.ratios import check_ratio
from fitmark.key.quantities.scales import refuse_strata
from fitmark.key.quantities.wald_tests import estimate_and_error, t_df
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit, Setup
from fitmark.models.links import LOGIT

_SIDES = np.array([-1.0, 1.0])
_LIMITS = {"labels": ("lower", "upper"), "any_order": True}


def _quantile(level: float, df: Any) -> Any:
    return special.stdtrit(df, 0.5 + level / 2) if df else special.ndtri(0.5 + level / 2)


def _check_level(level: float) -> None:
    if not 0 < level < 1:
        raise BadKey(f"level= is a proportion, such as 0.95, not {level!r}.")


def interval(estimate: Any, se: Any = None, level: float = 0.95) -> Quantity:
    """Any estimate ± z standard errors.

    key.interval(key.marginal_effect("fit", "int_rate"), level=0.9)
    """
    _check_level(level)
    estimate = as_step(estimate)
    se = standard_error(estimate) if se is None else as_step(se)
    z = define(lambda df: _quantile(level, df), None, printed=".3g", df=t_df(estimate, se))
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
        scale="coefficient" if estimate.scale == "combination" else estimate.scale,
        of_the_fit=estimate.of_the_fit,
        printed=".3f",
        shortcuts=shortcuts.INTERVAL,
        unshown=0,
        **_LIMITS,
        estimate=estimate,
        z=z,
        se=se,
        margin=define(lambda z, se: z * se, None, unshown=0, z=z, se=se),
    )


def _profile_interval(model: Quantity, term: str, level: float, category: Any) -> Quantity:
    _check_level(level)
    stated = model.model
    if not stated.data or stated.family.has_scale or stated.cov_type != "nonrobust":
        raise BadKey(
            "A profile interval needs a likelihood and its data, so it is not for a published or "
            'a linear model, or for robust errors. Use method="wald".'
        )

    def limits(model: Fit, alpha: float | None = None) -> Any:
        problem = replace(Setup.behind(model), alpha=alpha).problem
        position, drop = model.position(term, category), _quantile(level, 0) ** 2 / 2 * model.scale
        found = problem.profile_limits(position, drop)
        if found is None or not found[0] < model.parameters[position] < found[1]:
            raise Unavailable("The profile likelihood does not fall far enough on both sides.")
        return found

    return define(
        lambda model: limits(model),
        f"Hold the coefficient of {model_values.named(term, category)} fixed and fit the rest. "
        f"The deviance is ${_quantile(level, 0) ** 2:.4f}$ "
        f"{'times the dispersion ' * bool(stated.dispersions)}"
        "above its minimum at {value}.",
        slip(
            "wald-for-profile",
            "These are the Wald limits, which are symmetric about the estimate. A profile interval "
            "refits the model at each trial value of the coefficient.",
            lambda model: (
                model.coefficient(term, category)
                + _SIDES * _quantile(level, 0) * model.standard_error(term, category)
            ),
        ),
        RATIO_FOR_COEFFICIENT,
        # R holds theta at its estimate.
        also=[lambda model: limits(model, model.alpha)]
        * (stated.family.has_alpha and stated.family.glm),
        scale="coefficient",
        # R interpolates between steps along the profile.
        noise=lambda value: 2e-4 * np.ptp(value),
        **_LIMITS,
        model=model,
    )


def coefficient_interval(
    source: Any,
    term: Any = None,
    level: float = 0.95,
    per: float = 1,
    category: Any = None,
    *,
    at: At = None,
    method: str = "wald",
) -> Quantity:
    """`method` is "wald" or "profile".

    key.coefficient_interval("fit", "int_rate", method="profile")
    """
    if method not in ("wald", "profile") or (at and method != "wald"):
        raise BadKey('method= is "wald", or "profile" for a single coefficient with no at=.')
    if method == "profile":
        limits = coefficient(
            _profile_interval(model_values.model_of(source), term, level, category), per=per
        )
        if per < 0:
            limits.formula = lambda b: per * b[::-1]
        limits.labels, limits.any_order = _LIMITS["labels"], True  # type: ignore[assignment]
        return limits
    if at:
        source, term = slope_at(model_values.model_of(source), term, at, per, category), None
    b, se = estimate_and_error(source, term, category)
    if per != 1:
        steps = rf"Scale the standard error too: ${abs(per):g} \times {{se}} = {{value}}$."
        se = define(lambda se: abs(per) * se, steps, for_units=per, unshown=0, se=se)
    return interval(coefficient(b, per=per), se, level)


def _half(limits: Any) -> Any:
    return _SIDES * (limits[1] - limits[0]) / 2


def ratio_interval(
    source: Any,
    term: Any = None,
    level: float = 0.95,
    per: float = 1,
    category: Any = None,
    *,
    at: At = None,
    method: str = "wald",
) -> Quantity:
    """For exp(b), also from the interval for b.

    key.ratio_interval("fit", "int_rate", per=5)
    """
    source = as_step(source)
    check_ratio("ratio", source, term if source.model else None)
    if term is None and source.scale != "combination":
        limits = coefficient(source, per=per)
    else:
        limits = coefficient_interval(source, term, level, per, category, at=at, method=method)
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
        extra(
            "k-times-ratio",
            f"You have multiplied the limits for one unit by {per:g}. Ratios compound, so multiply "
            "before you exponentiate.",
            lambda limits: per * np.exp(limits / per) if per != 1 else None,
        ),
        scale="ratio",
        lists=("wald-for-profile",) if method == "profile" else (),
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
    """The standard error of η.

    key.log_odds_se("fit", at={"int_rate": 12, "long_term": 0})
    """
    model = model_values.model_of(model)
    if model.model.family.has_equations:
        raise BadKey("Use key.standard_error(key.linear_predictor(model, at, category=...)).")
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
        VARIANCE_FOR_SE,
        noise=lambda value: 2e-4 * value,
        shortcuts=shortcuts.PREDICTION,
        model=model,
        x=row,
    )


def probability_interval(
    source: Any, se: Any = None, level: float = 0.95, *, at: At = None, rest: str | None = None
) -> Quantity:
    """Built on the scale of η.

    key.probability_interval("fit", at={"int_rate": 12, "long_term": 0})
    """
    limits = as_step(source)
    if limits.model is not None:
        at = at or se
        model_values.model_of(limits, "binary")
        refuse_strata(limits)
        limits = interval(linear_predictor(limits, at, rest), log_odds_se(limits, at, rest), level)
    elif se is not None:
        limits = interval(limits, se, level)
    model = model_steps.model_behind(limits)
    link = model.model.link if model and model.model.family.binary else LOGIT
    scale = "log-odds" if link is LOGIT else link

    def on_probability(limits: Any, model: Fit | None = None) -> Any:
        se = model and _slope_se(model)
        return se and link.mean(limits.mean()) + _SIDES * _quantile(level, 0) * se

    def symmetric(limits: Any) -> Any:
        p, slope = link.mean(limits.mean()), np.exp(link.log_slope(limits.mean()))
        return Several([p + _half(limits), p + slope * _half(limits)])

    inverse = link.inverse_maths.replace("-(E)", "-E").replace("E", r"\eta")
    how = f"Build the interval on the {scale} scale, then turn each limit into a probability."
    return define(
        lambda limits: link.mean(limits),
        f"Turn each limit into a probability with ${inverse}$: {{value}}.",
        slip(
            "slope-se-on-probability",
            f"The slope's standard error is not a probability's. {how}",
            on_probability,
        ),
        slip(
            "interval-not-transformed",
            f"These are the limits for the {scale}. Turn each into a probability.",
            lambda limits: limits if link.scale else None,
        ),
        extra(
            "odds-for-probability",
            "These are the limits for the odds. Divide each by 1 + odds.",
            lambda limits: np.exp(limits) if link is LOGIT else None,
        ),
        extra("symmetric-probability-interval", f"Your interval is symmetric. {how}", symmetric),
        scale="probability",
        shortcuts=shortcuts.PREDICTION,
        **_LIMITS,
        limits=limits,
        **({"model": model} if model else {}),
    )


def count_interval(
    model: Any, at: At = None, rest: str | None = None, exposure: Any = None, level: float = 0.95
) -> Quantity:
    """For an expected count, built on the log scale.

    key.count_interval("counts", at={"city": 1, "young": 0}, exposure=200)
    """
    model = model_values.model_of(model_values.model_of(model, "counts"), "glm")
    limits = interval(linear_predictor(model, at, rest), log_odds_se(model, at, rest), level)
    return define(
        lambda limits, exposure: np.exp(limits) * exposure,
        "Exponentiate both limits, and multiply by the exposure, {exposure}: {value}.",
        slip(
            "interval-not-exponentiated",
            "These are the limits for the log of the count. Exponentiate both.",
            lambda value: np.log(value),
        ),
        extra(
            "exposure-left-out",
            "These are the limits for one unit of exposure. Multiply them by the exposure.",
            lambda limits, exposure: None if exposure == 1 else np.exp(limits),
        ),
        shortcuts=shortcuts.PREDICTION,
        **_LIMITS,
        limits=limits,
        exposure=expected_count(model, at, rest, exposure).inputs["exposure"],
    )
