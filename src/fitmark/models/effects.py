"""How a fit's predictions change with one variable, through every term that holds it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.errors import Unavailable
from fitmark.models import Fit
from fitmark.models.design import Column, Factor
from fitmark.models.names import friendly, listed, split_level
from fitmark.models.names import plain as spelling
from fitmark.models.rows import variables_in
from fitmark.models.scenarios import Matrices, Scenario, level_of

_STEP = 1e-4
"""Of a central difference, in standard deviations."""


@dataclass(frozen=True)
class Way:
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


def every_term(fit: Fit) -> list[str]:
    names = ([f.name] if f.coding else variables_in(f.code) for f in _factors(fit))
    return list(dict.fromkeys(name for each in names for name in each))


def own_columns(fit: Fit, term: str) -> np.ndarray:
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


def ends_of(fit: Fit, term: str, where: Scenario, way: Way) -> tuple[Matrices, Matrices, Any]:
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
        if way.change is not None and not way.alone:
            raise Unavailable(f"Give change= for a variable: {listed(fit.variables)}.")
        own = own_columns(fit, term)
        values = rows(where).x[:, [np.argmax(own)]]
        if not way.alone:
            own = _through_interactions(fit, own, rows(where))
        is_flag = change is not None or (not way.alone and _is_flag(fit, term))
        if is_flag and way.discrete is not False:
            start = rows(where).changed(lambda x: x - own * values)
            return start, start.changed(lambda x: x + own), None
        step = _STEP * float(np.abs(values).mean() or 1) / 10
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


def _is_flag(fit: Fit, term: str) -> bool:
    """The term's column holds only 0 and 1."""
    if fit.design.rows is None:
        return False
    return bool(np.isin(Scenario().of(fit).x[:, own_columns(fit, term)], (0, 1)).all())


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


def effect_of(fit: Fit, term: str | None, where: Scenario, way: Way) -> Any:
    if term is None:
        effects = {each: effect_of(fit, each, where, way) for each in every_term(fit)}
        return pd.DataFrame(effects).T if fit.categories else pd.Series(effects)
    low, high, size = ends_of(fit, term, where, way)
    effect = (high.prediction(fit) - low.prediction(fit)) / (size or 1)
    return pd.Series(effect, fit.categories) if fit.categories else effect
