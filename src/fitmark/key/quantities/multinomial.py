"""Multinomial probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import Quantity
from fitmark.key.quantities import model_values
from fitmark.key.quantities.linear_predictor import At, linear_predictor, one_category
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit


def softmax(source: Any, at: At = None, rest: str | None = None, category: Any = None) -> Quantity:
    """Multinomial probabilities, from a model or every η.

    key.softmax("choice", at={"ses": "low", "write": 50})
    """
    etas = as_step(source)
    if etas.model is not None:
        etas = linear_predictor(model_values.model_of(etas, "has_equations"), at, rest)
    model = model_steps.model_behind(etas)
    has_baseline = not (model and model.model.family.has_strata)
    if model and has_baseline and not isinstance(source, (Mapping, list, tuple)):
        etas = define(
            _with_baseline,
            None,
            labels=lambda model: model.categories,
            unshown=0,
            etas=etas,
            model=model,
        )
    weights = define(
        lambda etas: np.exp(etas),
        "The baseline's η is 0. " * has_baseline + "Exponentiate every η: {value}.",
        labels="etas",
        unshown=0,
        etas=etas,
    )
    whole = define(
        lambda weights: weights / weights.sum(),
        lambda weights: f"Divide each by their total, ${weights.sum():.6g}$: {{value}}.",
        slip(
            "baseline-left-out",
            "The baseline is missing from your denominator. Its η is 0, so it adds exp(0) = 1.",
            lambda weights: _any_baseline(weights, weights / (weights.sum() - 1)),
        )
        if has_baseline
        else None,
        slip(
            "logistic-per-equation",
            "You have put each η through the logistic function on its own. The categories share "
            "one denominator: 1 plus every exp(η).",
            lambda weights: _any_baseline(weights, special.expit(np.log(weights))),
        ),
        slip(
            "not-normalised",
            "exp(η) is a category's chance relative to the baseline. Divide by the total of these.",
            lambda weights: weights,
        ),
        extra(
            "another-value",
            "You have given the baseline an η of 1. Its η is 0, and it is exp(0) that is 1.",
            _baseline_at_one,
        )
        if has_baseline
        else None,
        scale="probability",
        labels="weights",
        shortcuts=PREDICTION,
        weights=weights,
    )
    return one_category(whole, category)


def _with_baseline(etas: Any, model: Fit) -> Any:
    return np.insert(etas, model.category(model.baseline), 0)


def _baseline_at_one(weights: Any) -> Any:
    mistaken = np.where(weights == 1, np.exp(1), weights)
    return mistaken / mistaken.sum() if np.any(weights == 1) else None


def _any_baseline(weights: Any, mistaken: Any) -> Several:
    """The baseline may get the same faulty formula, or be given whatever is left."""
    baseline = np.arange(len(weights)) == np.argmin(abs(weights - 1))
    left = np.round(1 - mistaken[~baseline].sum(), 12)
    return Several([mistaken, np.where(baseline, left, mistaken), mistaken[~baseline]])
