"""Marginal effects and average predictions, on the outcome's own scale."""

from dataclasses import replace
from typing import Any

import numpy as np

from fitmark.calculation.quantity import BadKey, Formula, Quantity
from fitmark.calculation.rounding import WORKING_DIGITS, digit
from fitmark.calculation.worked_solution import number, plain
from fitmark.key.quantities import model_values
from fitmark.key.quantities.linear_predictor import At, filled_in, one_category
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import define, extra, percent, slip
from fitmark.models import Fit
from fitmark.models.effects import Way, effect_of, ends_of, every_term, own_columns
from fitmark.models.scenarios import Scenario


def _scenario(model: Quantity, at: At, rest: str | None, rows: str | None) -> Quantity:
    if model.model.family.has_strata:
        raise BadKey(
            "A conditional logit does not estimate its groups' intercepts, so it has no "
            "predictions or marginal effects. Ask for an odds ratio."
        )
    return define(
        lambda at: Scenario(means=rest == "means", rows=rows).setting(at),
        None,
        opaque=True,
        at=filled_in(model, at, rest),
    )


def _is_averaged(model: Fit, where: Scenario) -> bool:
    left_open = set(model.variables) - dict(where.at).keys()
    return bool(model.design.rows and left_open and not where.means)


def _placed(model: Fit, where: Scenario) -> str:
    values = ", ".join(
        f"{plain(name)} = {plain(value) if isinstance(value, str) else number(value)}"
        for name, value in where.at
    )
    if _is_averaged(model, where):
        return f"in each row{f' with {values}' * bool(values)}, and average over the rows"
    return f"at {' and '.join(filter(None, [values, 'the means' * where.means]))}"


def marginal_effect(
    model: Any,
    term: str | None = None,
    at: At = None,
    rest: str | None = None,
    *,
    category: Any = None,
    change: Any = None,
    discrete: bool | None = None,
    per: float = 1,
    rows: str | None = None,
) -> Quantity:
    """The average slope of the prediction; for a factor, the change from its reference level.
    `change` is a step, "sd" or `(from, to)`. For a 0/1 number both pass, unless `discrete` says.

    key.marginal_effect("fit", "int_rate", rest="means")
    """
    model = model_values.model_of(model)
    change = tuple(change) if isinstance(change, list) else change
    pair = isinstance(change, tuple) and len(change) == 2
    if not (pair or change in (None, "sd") or isinstance(change, int | float)):
        raise BadKey(f'change= is a number, "sd" or a pair (from, to), not {change!r}.')
    if term is None and (change is not None or category is not None):
        raise BadKey("Name the term that change= or category= is for.")
    usual, stated = Way(change, discrete), model.model

    def by(**changes: Any) -> Formula:
        way = replace(usual, **changes)
        return lambda model, b, where: effect_of(model.with_parameters(b), term, where, way)

    def if_different(formula: Formula) -> Formula:
        def other(model: Fit, b: Any, where: Scenario, value: Any) -> Any:
            found = formula(model, b, where)
            return None if np.allclose(found, value, rtol=1e-6, atol=0) else found

        return other

    def elsewhere(model: Fit, b: Any, where: Scenario) -> Any:
        return by()(model, b, replace(where, means=not where.means))

    def coefficient(model: Fit, b: Any) -> Any:
        if term is None or model.categories or not model.link.scale:
            return None
        return b[np.argmax(own_columns(model, term))]

    def ends(model: Fit, where: Scenario) -> tuple[Any, Any, Any]:
        low, high, size = ends_of(model, term or every_term(model)[0], where, usual)
        return low.prediction(model), high.prediction(model), size

    def worked(model: Fit, where: Scenario, value: Any) -> str:
        name, place = plain(term or "each variable"), _placed(model, where)
        low, high, size = ends(model, where)
        if np.ndim(value):
            return f"Find how each prediction changes with {name} {place}: {{value}}."
        if size is None:
            return (
                f"Predict before and after the change in {name} {place}. The difference is "
                f"${number(high)} - {number(low)} = {{value}}$."
            )
        lead = f"Take the slope of the prediction against {name} {place}."
        rows = ends_of(model, str(term), where, usual)
        slopes = (rows[1].x - rows[0].x) @ model.parameters / size
        if not model.family.glm or np.ptp(slopes) > 1e-6 * abs(slopes[0]):
            return f"{lead} By the chain rule, through every term that holds it, that is {{value}}."
        return (
            f"{lead} It is the slope of η times the slope of the curve against η: "
            rf"${number(slopes[0])} \times {number(value / slopes[0])} = {{value}}$."
        )

    def rounded_predictions(model: Fit, where: Scenario, value: Any) -> Any:
        _, high, size = ends(model, where)
        return 1e-3 * np.abs(value) if size or term is None else digit(high, WORKING_DIGITS)

    # Where the prompt leaves it open, what `get_margeff` does by default is right too.
    open_points = [{"discrete": False}] * (discrete is None and change is None)
    open_points += [{"column_means": True}] * (rest == "means")
    exposure = stated.exposure or stated.offset
    open_points += [{"per_exposure": True}] * bool(exposure and exposure not in (at or {}))
    routes: list[dict[str, Any]] = [{}]
    for point in open_points:
        routes += [route | point for route in routes]
    whole = define(
        by(),
        worked,
        slip(
            "coefficient-for-marginal-effect",
            "{given} is the coefficient, which is a change in η. Multiply it by the slope of the "
            "curve to get the change in the prediction.",
            coefficient,
        ),
        extra(
            "average-for-at-means" if rest else "at-means-for-average",
            "{given} is the effect averaged over the rows. The question asks for it at the means."
            if rest
            else "{given} is the effect at the means. Work it out in each row, and then average.",
            if_different(elsewhere),
        ),
        extra(
            "derivative-for-discrete-change",
            "{given} is a slope. This variable changes in one step, so subtract the prediction "
            "before it from the prediction after it.",
            if_different(by(change=None, discrete=False, alone=True))
            if term is None
            else lambda model, b, where: (
                None
                if ends(model, where)[2]
                else by(change=None, discrete=False, alone=True)(model, b, where)
            ),
        ),
        extra(
            "one-column-moved",
            "You have changed one column of the design and left the others, as `get_margeff` "
            "does. A variable's square, its interactions and a factor's other dummies change too.",
            if_different(by(alone=True)),
        ),
        extra(
            "percent-for-proportion",
            "{given} is in percentage points. The question asks for a change in probability.",
            lambda value: None if stated.family.counts else 100 * value,
        ),
        also=[by(**route) for route in routes[1:]],
        scale="effect",
        any_order=term is None,
        noise=rounded_predictions,
        shortcuts=frozenset({"get_margeff"}),
        model=model,
        b=model_values.parameters(model),
        where=_scenario(model, at, rest, rows),
    )
    effect = one_category(whole, category, extra)
    if per == 1:
        return effect
    return define(
        lambda effect: per * effect,
        f"For {per:g} units that is {{value}}.",
        slip(
            "per-one-unit",
            f"{{given}} is the effect of one unit. The question asks about {per:g} units.",
            lambda effect: effect,
        ),
        scale="effect",
        labels="effect",
        for_units=per,
        unshown=0,
        effect=effect,
    )


def average_prediction(
    model: Any, at: At = None, *, category: Any = None, rows: str | None = None
) -> Quantity:
    """The mean of the rows' predictions, with `at` set in every row.

    key.average_prediction("fit", at={"long_term": 1})
    """
    model = model_values.model_of(model)
    is_probability = model.model.family.binary or model.model.family.categorical

    def formula(model: Fit, b: Any, where: Scenario) -> Any:
        return where.of(model).prediction(model.with_parameters(b))

    def among_those(model: Fit, b: Any, where: Scenario) -> Any:
        kept = np.all([model.table[name] == value for name, value in where.at], axis=0)
        if not where.at or where.rows or not kept.any():
            return None
        rows = where.of(model)
        return replace(rows, weights=rows.weights * kept).prediction(model.with_parameters(b))

    whole = define(
        formula,
        lambda model, where: f"Predict {_placed(model, where)}: {{value}}.",
        extra(
            "at-means-for-average",
            "{given} is the prediction at the means. Predict for each row, and then average.",
            lambda model, b, where: formula(model, b, replace(where, means=True)),
        ),
        extra(
            "subgroup-for-all-rows",
            "You have averaged over the rows that already have this value. Give every row the "
            "value, and average over them all.",
            among_those,
        ),
        percent(extra) if is_probability else None,
        scale="probability" if is_probability else None,
        labels=lambda model: model.categories,
        shortcuts=PREDICTION,
        model=model,
        b=model_values.parameters(model),
        where=_scenario(model, at, None, rows),
    )
    return one_category(whole, category, extra)
