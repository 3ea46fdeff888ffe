"""Marginal effects and average predictions, on the outcome's own scale."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.quantity import BadKey, Formula, Quantity
from fitmark.calculation.rounding import WORKING_DIGITS, digit
from fitmark.calculation.worked_solution import number, plain
from fitmark.errors import Unavailable
from fitmark.key.quantities import model_values
from fitmark.key.quantities.linear_predictor import At, filled_in, one_category
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import define, extra, percent, slip
from fitmark.models import Fit
from fitmark.models.design import Column, Factor
from fitmark.models.names import friendly, listed, split_level
from fitmark.models.names import plain as spelling
from fitmark.models.rows import variables_in
from fitmark.models.scenarios import Matrices, Scenario, level_of

_STEP = 1e-4
"""Of a central difference, in standard deviations."""


@dataclass(frozen=True)
class _Way:
    """How an effect is worked out. The defaults are the key's own route."""

    change: Any = None
    discrete: bool | None = None
    column_means: bool = False
    """At the mean of x², not the square of the mean, as `get_margeff(at="mean")` is."""
    per_exposure: bool = False
    """For one unit of exposure, as `get_margeff` is."""
    alone: bool = False
    """Only the term's own column moves, as in `get_margeff`."""


def _columns(fit: Fit) -> tuple[Column, ...]:
    return fit.design.columns + (fit.zero.design.columns if fit.zero else ())


def _factors(fit: Fit) -> list[Factor]:
    return list(dict.fromkeys(factor for column in _columns(fit) for factor in column.factors))


def _levels(fit: Fit, term: str) -> tuple[str, Any, Any] | None:
    """For a factor: its variable, its reference level, and the level that the term names."""
    code, level = split_level(term)
    variable = friendly(code)
    dummies = [f for f in _factors(fit) if f.coding and friendly(f.code) == variable]
    if not dummies or variable not in fit.variables:
        return None
    levels = list(dict.fromkeys(name for dummy in dummies for name, _ in dummy.coding))
    unnamed = [name for name in levels if name not in {dummy.suffix for dummy in dummies}]
    base = "(reference)" if dummies[0].open_ended else (unnamed or levels)[0]
    others = [name for name in levels if name != base]
    if level is None and len(others) == 1:
        level = others[0]
    if level not in others:
        terms = listed(f"{variable}[{name}]" for name in others)
        raise Unavailable(f'Name a level of "{variable}" to compare with its reference: {terms}.')
    return (
        variable,
        level_of(fit.design, variable, base),
        level_of(fit.design, variable, str(level)),
    )


def _every_term(fit: Fit) -> list[str]:
    names = ([f.name] if f.coding else variables_in(f.code) for f in _factors(fit))
    return list(dict.fromkeys(name for each in names for name in each))


def _own_columns(fit: Fit, term: str) -> np.ndarray:
    if (levels := _levels(fit, term)) and "[" not in term:
        term = f"{levels[0]}[{levels[2]}]"
    own = np.array([spelling(column.name) == spelling(term) for column in _columns(fit)])
    if not own.any():
        raise Unavailable(
            f'The model has no variable "{term}". Its variables: {listed(fit.variables)}.'
        )
    return own


def _spread(fit: Fit, variable: str) -> float:
    return float(fit.table[variable].astype(float).std()) if fit.design.rows else 1.0


def _is_binary(fit: Fit, term: str) -> bool:
    return bool(fit.design.rows and term in fit.variables and fit.table[term].isin([0, 1]).all())


def _ends(fit: Fit, term: str, where: Scenario, way: _Way) -> tuple[Matrices, Matrices, Any]:
    """The rows before and after the change, and for a derivative its size."""

    def rows(scenario: Scenario) -> Matrices:
        if way.column_means:
            found = replace(scenario, means=False).of(fit).column_means()
        else:
            found = scenario.of(fit)
        return replace(found, offset=0 * found.offset) if way.per_exposure else found

    levels = _levels(fit, term)
    variable = levels[0] if levels else friendly(term)
    change = levels[1:] if levels and way.change is None else way.change
    if change is None and (way.discrete or (way.discrete is None and _is_binary(fit, variable))):
        change = (0, 1)
    if way.alone or variable not in fit.variables:
        own = _own_columns(fit, term)
        if not way.alone:
            own = _through_interactions(fit, own, rows(where))
        if change is not None and way.discrete is not False:
            if way.change is not None or not way.alone:
                raise Unavailable(f"Give change= for a variable: {listed(fit.variables)}.")
            start = rows(where).changed(lambda x: x * ~own)
            return start, start.changed(lambda x: x + own), None
        step = _STEP * float(np.abs(rows(where).x[:, _own_columns(fit, term)]).mean() or 1) / 10
        low, high = (rows(where).changed(lambda x, k=k: x + k * own) for k in (-step, step))  # type: ignore[misc]
        return low, high, 2 * step
    if isinstance(change, tuple):
        return (
            rows(where.setting({variable: change[0]})),
            rows(where.setting({variable: change[1]})),
            None,
        )
    if change is not None:
        if change == "sd" and not fit.design.rows:
            raise Unavailable("A published model has no rows. Give change= as a number.")
        amount = _spread(fit, variable) if change == "sd" else change
        return rows(where), rows(where.adding(variable, amount)), None
    step = _STEP * _spread(fit, variable)
    if fit.design.rows and (least := fit.table[variable].min()) > 0:
        step = min(step, 1e-3 * least)  # Its log or root may be in the model.
    low, high = rows(where.adding(variable, -step)), rows(where.adding(variable, step))
    if np.abs(high.x - low.x).max() == 0 or _jumps(fit, variable):
        raise Unavailable(f'The model moves in steps with "{variable}". Give change=(from, to).')
    return low, high, 2 * step


def _jumps(fit: Fit, variable: str) -> bool:
    """It is in a term such as I(age > 40)."""
    codes = [f.code for f in _factors(fit) if variable in variables_in(f.code)]
    return any(sign in code for code in codes for sign in ("<", ">", "==", "!=", "//"))


def _through_interactions(fit: Fit, own: np.ndarray, rows: Matrices) -> np.ndarray:
    """How every column moves with a term such as log(x)."""
    columns, place = _columns(fit), int(np.argmax(own))
    factors = set(columns[place].factors)
    moves = np.zeros_like(rows.x)
    for i, column in enumerate(columns):
        if factors <= set(column.factors):
            rest = set(column.factors) - factors
            partners = [j for j, other in enumerate(columns) if set(other.factors) == rest]
            if rest and not partners:
                raise Unavailable(f"Name a variable, not a term: {listed(fit.variables)}.")
            moves[:, i] = rows.x[:, partners[0]] if rest else 1
    return moves


def _effect(fit: Fit, term: str | None, where: Scenario, way: _Way) -> Any:
    if term is None:
        effects = {each: _effect(fit, each, where, way) for each in _every_term(fit)}
        return pd.DataFrame(effects).T if fit.categories else pd.Series(effects)
    low, high, size = _ends(fit, term, where, way)
    effect = (high.prediction(fit) - low.prediction(fit)) / (size or 1)
    return pd.Series(effect, fit.categories) if fit.categories else effect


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
    return not where.means and not set(model.variables) <= dict(where.at).keys()


def _placed(model: Fit, where: Scenario) -> str:
    values = ", ".join(f"{plain(name)} = {plain(value)}" for name, value in where.at)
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
    usual, stated = _Way(change, discrete), model.model

    def by(**changes: Any) -> Formula:
        way = replace(usual, **changes)
        return lambda model, b, where: _effect(model.with_parameters(b), term, where, way)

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
        return b[np.argmax(_own_columns(model, term))]

    def ends(model: Fit, where: Scenario) -> tuple[Any, Any, Any]:
        low, high, size = _ends(model, term or _every_term(model)[0], where, usual)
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
        rows = _ends(model, str(term), where, usual)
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
