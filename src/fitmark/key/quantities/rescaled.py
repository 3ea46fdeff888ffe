"""Other readings of a coefficient: in standard deviations, as a steepness, as a turning point."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.errors import Unavailable
from fitmark.key.quantities import model_values
from fitmark.key.quantities.estimates import SIGN
from fitmark.key.step import define, extra, slip
from fitmark.models import Fit
from fitmark.models.names import plain


def _sd(values: np.ndarray, model: Fit, ddof: int) -> float:
    weights = model.trials()
    return np.sqrt(np.cov(values, aweights=weights, ddof=0) / (1 - ddof / weights.sum()))[()]


def standardized_coefficient(
    model: Any, term: str, kind: str = "x", category: Any = None
) -> Quantity:
    """In standard deviations of the predictor ("x"), the latent outcome ("y") or both ("xy").

    key.odds_ratio(key.standardized_coefficient("fit", "int_rate"))
    """
    if kind not in ("x", "y", "xy"):
        raise BadKey(f'kind= is "x", "y" or "xy", not {kind!r}.')
    model = model_values.model_of(model, *["binary", "has_cutpoints"] * ("y" in kind))

    def factor(model: Fit, ddof: int = 1) -> float:
        part, name = model.part(term)
        x = _sd(part.matrix()[:, part.design.position(name)], model, ddof) if "x" in kind else 1
        if "y" not in kind:
            return x
        return x / np.sqrt(_sd(model.eta(), model, ddof) ** 2 + model.link.latent_variance)

    words = {
        "x": "the predictor's standard deviation",
        "y": "1 over the latent outcome's standard deviation",
    }
    return define(
        lambda b, factor: b * factor,
        f"Multiply by {' and by '.join(map(words.__getitem__, kind))}: "
        r"${b} \times {factor} = {value}$.",
        extra(
            "per-one-unit",
            "{given} is the coefficient as it is printed, in the predictor's own units.",
            lambda b: b,
        ),
        extra(
            "inverted-ratio",
            "The predictor's standard deviation multiplies, and the outcome's divides.",
            lambda b, factor: b / factor,
        ),
        scale="coefficient" if kind == "x" else None,
        b=model_values.slope(model, term, category),
        factor=define(
            lambda model: factor(model), None, also=[lambda model: factor(model, 0)], model=model
        ),
    )


def slope_at_probability(model: Any, term: str, probability: Any = 0.5) -> Quantity:
    """How steep the curve is where it has that height: b / 4 for a logit at one half.

    key.slope_at_probability("fit", "int_rate")
    """
    model = model_values.model_of(model, "binary")
    return define(
        lambda b, steepness: b * steepness,
        r"Multiply by the curve's slope against η there: ${b} \times {steepness} = {value}$.",
        slip(
            "coefficient-for-marginal-effect",
            "{given} is the coefficient, which is a change in η. Multiply it by the slope of the "
            "curve to get the change in the prediction.",
            lambda b, steepness: None if steepness == 1 else b,
        ),
        scale="effect",
        unshown=0,
        b=model_values.slope(model, term),
        steepness=define(
            lambda model, p: np.exp(model.link.log_slope(model.link.eta(p))),
            None,
            model=model,
            p=probability,
        ),
    )


def turning_point(model: Any, variable: str) -> Quantity:
    """Where η peaks or dips, for a variable and its square.

    key.turning_point(key.logit("default ~ int_rate + I(int_rate ** 2)", "loans"), "int_rate")
    """
    model = model_values.model_of(model)

    def square(model: Fit) -> float:
        squares = (plain(f"{variable}**2"), plain(f"{variable}*{variable}"))
        for term in model.terms:
            if plain(term) in squares:
                return model.coefficient(term)
        raise Unavailable(f"The model has no term I({variable} ** 2).")

    return define(
        lambda b, square: -b / (2 * square),
        r"The slope is 0 at $-b_1 / (2 b_2) = -{b} / (2 \times {square}) = {value}$.",
        slip(
            "missing-factor-2",
            "The slope of the squared term is 2bx, so divide by twice its coefficient.",
            lambda value: 2 * value,
        ),
        SIGN,
        unshown=0,
        b=model_values.slope(model, variable),
        square=define(square, "The coefficient of the square is {value}.", model=model),
    )
