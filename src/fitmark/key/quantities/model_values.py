"""Numbers that are read off a model, as steps for other quantities to start from."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.calculation.worked_solution import plain
from fitmark.key.step import as_step, define
from fitmark.models import Fit, Link

_TRAITS = {
    "binary": "a 0/1 outcome or x out of n",
    "counts": "counts",
    "categorical": "categories",
    "glm": "a linear, binomial, Poisson or negative binomial outcome",
    "has_scale": "a continuous outcome",
    "has_cutpoints": "ordered categories",
    "has_equations": "unordered categories",
    "has_alpha": "negative binomial counts",
    "zero_prefix": "counts with a part for zeros",
}


def model_of(source: Any, *traits: str) -> Quantity:
    """The step for a model whose family has any of these traits."""
    step = as_step(source)
    if step.model is None:
        raise BadKey(f"This quantity needs a model, and {source!r} is not one.")
    if traits and not any(getattr(step.model.family, trait) for trait in traits):
        wanted = " or ".join(_TRAITS[trait] for trait in traits)
        raise BadKey(
            f"This quantity is for models of {wanted}, not {step.model.family.words} ones."
        )
    return step


def link_of(model: Quantity, term: str | None = None) -> Link:
    """Of the part that holds the term."""
    prefix = model.model.family.zero_prefix
    in_zeros = prefix and str(term).startswith((prefix, "zero_"))
    return model.model.zero_link if in_zeros else model.model.link


def optimiser_noise(model: Fit, most: float) -> Any:
    """How far from the maximum BFGS and Nelder-Mead stop, by parameter."""
    if not model.family.noise or model.design.rows is None or model.covariance is None:
        return np.zeros(len(model.parameters))
    errors = np.sqrt(np.nan_to_num(np.abs(np.diag(model.covariance))))
    return np.minimum(most, model.family.noise * errors)


def slope_noise(model: Fit, term: str) -> float:
    return optimiser_noise(model, 1e-4)[model.position(term)] if model.family.noise else 0


def parameters(model: Quantity) -> Quantity:
    """As an input, so that rounding them widens the accepted range."""
    return define(
        lambda model: model.parameters,
        None,
        noise=lambda model: optimiser_noise(model, 1e-4),
        model=model,
    )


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
