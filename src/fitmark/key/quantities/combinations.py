"""Sums of coefficients: linear combinations, and a slope at a level of what it interacts with."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.calculation.worked_solution import signed_sum
from fitmark.errors import Unavailable
from fitmark.key.quantities import model_values
from fitmark.key.quantities.linear_predictor import filled_in
from fitmark.key.step import define, extra, slip
from fitmark.models import Fit
from fitmark.models.design import Column
from fitmark.models.names import listed
from fitmark.models.rows import variables_in


def weights_of(model: Fit, weights: Mapping[Any, Any], category: Any = None) -> np.ndarray:
    """One for each parameter. A key is a term, or a term and its category."""
    vector = np.zeros(len(model.parameters))
    for name, weight in weights.items():
        term, equation = name if isinstance(name, tuple) else (name, category)
        vector[model.position(term, equation)] += weight
    return vector


def _sum(model: Quantity, weights: Quantity, lead: str, *mistakes: Mistake) -> Quantity:
    def worked(b: Any, weights: Any) -> str:
        terms = signed_sum(list(zip(b, weights, strict=True)))
        alone = np.count_nonzero(weights) == 1 == weights.sum()
        return f"{lead} is {{value}}." if alone else f"{lead} is ${terms} = {{value}}$."

    return define(
        lambda b, weights: b @ weights,
        worked,
        *mistakes,
        scale="combination",
        unshown=0,
        model=model,
        b=model_values.parameters(model),
        weights=weights,
    )


def linear_combination(model: Any, weights: Mapping[Any, float], category: Any = None) -> Quantity:
    """A weighted sum of coefficients. A multinomial's key may be `(term, category)`.

    key.linear_combination("fit", {"int_rate": 2, "long_term": -1})
    """
    if not isinstance(weights, Mapping) or not weights:
        raise BadKey('Give each term its weight, as in {"age": 1, "age:female": 1}.')
    model = model_values.model_of(model)
    vector = define(
        lambda model: weights_of(model, weights, category), None, opaque=True, model=model
    )
    return _sum(
        model,
        vector,
        "The combination",
        extra(
            "weights-left-out",
            "You have added the coefficients as they stand. Multiply each by its weight first.",
            lambda b, weights: b @ (weights != 0),
        ),
    )


def _weights_at(model: Fit, term: str, at: dict[str, Any], per: float, category: Any) -> np.ndarray:
    part, name = model.part(term)
    design, place = part.design, part.design.position(name)
    own = set(design.columns[place].factors)
    variables = {variable for factor in own for variable in variables_in(factor.code)}
    codes = {factor.code for factor in own}
    others = {f for column in design.columns for f in column.factors if f.code not in codes}
    if any(variables & set(variables_in(factor.code)) for factor in others):
        # As with x and its square: the slope depends on where the step starts.
        variable = min(variables)
        if variable not in at or name != variable:
            raise Unavailable(
                f'"{variable}" is in more than one term, so it has no one slope. Name the '
                "variable itself, and give its starting value in at=."
            )
        columns = [c if variable in _variables(c) else Column(scale=0) for c in design.columns]
        start, end = (
            design.at(columns, at | {variable: at[variable] + k}, False) for k in (0, per)
        )
        row = (end - start) / per
    else:
        columns = [
            Column(tuple(f for f in c.factors if f not in own), float(own <= set(c.factors)))
            for c in design.columns
        ]
        needed = dict.fromkeys(v for c in columns if c.scale for v in _variables(c) if v not in at)
        if needed:
            raise Unavailable(f'"{term}" interacts with {listed(needed)}. Give a value in at=.')
        row = design.at([c if c.scale else Column(scale=0) for c in columns], at, False)
    vector = np.zeros(len(model.parameters))
    first = model.position(term, category) - place
    vector[first : first + len(row)] = row
    return vector


def _variables(column: Column) -> list[str]:
    return [variable for factor in column.factors for variable in variables_in(factor.code)]


def slope_at(
    model: Quantity, term: str, at: Mapping[str, Any], per: float = 1, category: Any = None
) -> Quantity:
    """The change in η for one unit of a term. Along a curve, it is the mean over `per` units."""
    name = model_values.named(term, category)

    def main_effect(model: Fit, b: Any, value: Any) -> Any:
        main = b[model.position(term, category)]
        return None if np.isclose(main, value, rtol=1e-3, atol=0) else main

    return _sum(
        model,
        define(
            lambda model, at: _weights_at(model, term, at, per, category),
            None,
            opaque=True,
            model=model,
            at=filled_in(model, at),
        ),
        f"{'Here the' if at else 'The'} coefficient of {name}",
        slip(
            "interaction-left-out",
            "You have used the main effect alone, which holds only where the other variable is 0 "
            "or at its reference level. Add the interaction.",
            main_effect,
        ),
        extra(
            "main-effect-left-out",
            "The interaction is only the difference between slopes. Add the main effect to it.",
            lambda model, b, value: (main := main_effect(model, b, value)) and value - main,
        ),
    )
