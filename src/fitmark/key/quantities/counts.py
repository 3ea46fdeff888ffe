"""Logs of counts, expected counts and residuals."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import Quantity
from fitmark.errors import Unavailable
from fitmark.key.quantities import model_values
from fitmark.key.quantities.linear_predictor import At, at_profile, linear_predictor
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import as_step, define, extra, slip
from fitmark.models import Fit

_BASE_10 = slip(
    "base-10-log",
    "{given} uses logs to base 10. Use the natural log, `np.log`.",
    lambda value: value / np.log(10),
)
_RAW = "That is observed less expected. Divide it by the standard deviation that the model expects."


def log_of_mean(values: Any) -> Quantity:
    return define(
        lambda x: np.log(x.mean()),
        lambda x: rf"Take the mean first, then its log: $\ln {x.mean():.6g} = {{value}}$.",
        slip(
            "mean-of-logs-for-log-of-mean",
            "{given} is the mean of the logs. Take the mean first, and then one log.",
            lambda x: np.log(x).mean(),
        ),
        _BASE_10,
        noise=5e-4,
        x=values,
    )


def mean_of_logs(values: Any) -> Quantity:
    return define(
        lambda x: np.log(x).mean(),
        "Take the log of each value, then their mean: {value}.",
        slip(
            "log-of-mean-for-mean-of-logs",
            "{given} is the log of the mean. Take the log of each value first.",
            lambda x: np.log(x.mean()),
        ),
        _BASE_10,
        noise=5e-4,
        x=values,
    )


def _exposure_at(model: Fit, at: Any, means: bool) -> float:
    try:
        return np.exp(model.offset(at))
    except Unavailable:
        return 1.0


def expected_count(
    source: Any, at: At = None, rest: str | None = None, exposure: Any = None
) -> Quantity:
    """exposure × exp(η). Without `exposure`, it is taken from `at`, or else is 1."""
    eta = as_step(source)
    inputs = {}
    if eta.model is not None:
        model, eta = eta, linear_predictor(eta, at, rest)
        # The key's own model, which a student's fit never replaces.
        inputs = {"model": model, "stated": as_step(model.model)}
        if exposure is None:
            exposure = at_profile(inputs["stated"], at, rest, _exposure_at)

    def by_own_offset(rate: Any, exposure: Any, model: Fit, stated: Fit) -> Any:
        """What `predict` gives from a fit with no offset, or one that was logged twice."""
        if model.design.offset == stated.design.offset:
            return None
        return rate * np.log(exposure) if model.design.offset else rate

    def exposed(formula: Any) -> Any:
        return lambda rate, exposure: None if exposure == 1 else formula(rate, exposure)

    return define(
        lambda rate, exposure: rate * exposure,
        lambda exposure: (
            "So the expected count is {value}."
            if exposure == 1
            else r"Multiply by the exposure: ${rate} \times {exposure} = {value}$."
        ),
        slip(
            "exposure-left-out",
            "{given} is the rate for one unit of exposure. Multiply it by the exposure.",
            exposed(lambda rate, exposure: rate),
        ),
        slip(
            "exposure-logged-twice",
            "The exposure has been logged twice. `exposure=` takes the raw figure; it is "
            "`offset=` that takes its log.",
            exposed(lambda rate, exposure: rate * np.log(exposure)),
        ),
        slip(
            "log-count-for-count",
            "{given} is the log of the expected count. Exponentiate it.",
            lambda value: np.log(value),
        ),
        extra(
            "exposure-not-logged",
            "The offset is the log of the exposure. You have added the exposure itself to η.",
            exposed(lambda rate, exposure: rate * np.exp(exposure)),
        ),
        also=[by_own_offset] if inputs else [],
        shortcuts=PREDICTION,
        # The student may round log(exposure), and its sum with η.
        noise=lambda value, exposure: 1e-3 * value * (exposure != 1),
        unshown=0,
        rate=define(lambda eta: np.exp(eta), r"$\exp({eta}) = {value}$.", unshown=0, eta=eta),
        exposure=1 if exposure is None else exposure,
        **inputs,
    )


def _chance_of_zero(model: Fit, mean: Any) -> Any:
    return (1 + model.alpha * mean) ** (-1 / model.alpha) if model.alpha else np.exp(-mean)


def expected_zeros(model: Any) -> Quantity:
    return define(
        lambda model: _chance_of_zero(model, model.predict()).sum(),
        "Add up each row's chance of a zero at its own fitted mean: {value}.",
        extra(
            "zeros-at-the-mean",
            "You have used one overall mean. Each row has its own, so add up the rows' chances.",
            lambda model: model.n * _chance_of_zero(model, model.predict().mean()),
        ),
        model=model_values.model_of(model, "poisson", "negative_binomial"),
    )


def pearson_residual(observed: Any, expected: Any) -> Quantity:
    """For a Poisson count."""
    return define(
        lambda y, mean: (y - mean) / np.sqrt(mean),
        r"The Pearson residual is $({y} - {mean}) / \sqrt{mean} = {value}$.",
        slip("raw-residual", _RAW, lambda y, mean: y - mean),
        slip(
            "variance-for-sd",
            "You have divided by the variance. Divide by its square root.",
            lambda y, mean: (y - mean) / mean,
        ),
        slip(
            "difference-reversed",
            "A residual is observed less expected, not the other way round.",
            lambda value: -value,
        ),
        shortcuts=frozenset({"resid_pearson"}),
        unshown=2,
        y=observed,
        mean=expected,
    )


def unit_variance(model: Fit) -> np.ndarray:
    """The variance of each row's outcome, for one trial and a dispersion of 1."""
    mean = model.predict()
    return mean * (1 - mean) if model.family == "binomial" else mean + (model.alpha or 0) * mean**2


def pearson_residuals(model: Any) -> Quantity:
    def raw(model: Fit) -> np.ndarray:
        return model.outcome() - model.predict()

    return define(
        lambda model: raw(model) * np.sqrt(model.trials() / unit_variance(model)),
        "Divide each row's observed less expected by the model's standard deviation for it.",
        slip("raw-residual", _RAW, raw),
        labels=lambda model: model.table.index,
        noise=1e-5,
        shortcuts=frozenset({"resid_pearson"}),
        model=model_values.model_of(model, "poisson", "negative_binomial", "binomial"),
    )
