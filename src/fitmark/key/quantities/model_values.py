"""Numbers that are read off a model, as steps for other quantities to start from."""

from typing import Any

import numpy as np

from fitmark.calculation.model_steps import family
from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.calculation.worked_solution import plain
from fitmark.key.step import as_step, define
from fitmark.models import Fit


def model_of(source: Any, *families: str) -> Quantity:
    step = as_step(source)
    if step.model is None:
        raise BadKey(f"This quantity needs a model, and {source!r} is not one.")
    if families and family(step) not in families:
        raise BadKey(f"This quantity is for {' or '.join(families)} models, not {family(step)}.")
    return step


def optimiser_noise(model: Fit, most: float) -> Any:
    """How far from the maximum BFGS and Nelder-Mead stop on an ordinal model, by parameter."""
    if model.family != "ordinal" or model.design.rows is None or model.covariance is None:
        return np.zeros(len(model.parameters))
    return np.minimum(most, 1e-3 * np.sqrt(np.nan_to_num(np.abs(np.diag(model.covariance)))))


def slope_noise(model: Fit, term: str) -> float:
    return optimiser_noise(model, 1e-4)[model.position(term)] if model.family == "ordinal" else 0


def named(term: str | None, category: Any = None) -> str:
    if term is None:
        raise BadKey('Name the term, as in key.odds_ratio("fit", "fico").')
    return plain(term) + ("" if category is None else f" in the equation for {plain(category)}")


def slope(model: Quantity, term: Any, category: Any = None) -> Quantity:
    return define(
        lambda model: model.coefficient(term, category),
        f"The coefficient of {named(term, category)} is {{value}}.",
        scale="coefficient",
        noise=lambda model: slope_noise(model, term),
        model=model,
    )


def figure(
    model: Quantity, name: str, steps: str | None = None, *mistakes: Mistake, **options: Any
) -> Quantity:
    """One of a `Fit`'s statistics."""
    return define(lambda model: model.need(name), steps, *mistakes, model=model, **options)
