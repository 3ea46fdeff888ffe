"""The rows that predictions are averaged over: the fitted ones with values set, or one profile."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from fitmark.answers.values import label
from fitmark.errors import Unavailable
from fitmark.models.design import Design
from fitmark.models.fit import Fit
from fitmark.models.names import listed
from fitmark.models.rows import Rows, select_rows, variables_in


@dataclass(frozen=True)
class Scenario:
    at: tuple[tuple[str, Any], ...] = ()
    """Variables that take one value in every row."""
    added: tuple[tuple[str, float], ...] = ()
    """What is then added to a variable."""
    means: bool = False
    """One profile, with the other variables at their means."""
    rows: str | None = None

    def setting(self, values: Mapping[str, Any]) -> Scenario:
        return replace(self, at=tuple((dict(self.at) | dict(values)).items()))

    def adding(self, variable: str, amount: float) -> Scenario:
        return replace(self, added=((variable, amount),))

    def of(self, fit: Fit) -> Matrices:
        """A published model has no rows, so its scenario is one profile."""
        designs = (fit.design, *([fit.zero.design] if fit.zero else []))
        return _matrices(designs, self)


@dataclass(frozen=True, eq=False)
class Matrices:
    x: np.ndarray
    """Rows by `Fit.all_terms`."""
    offset: np.ndarray
    weights: np.ndarray

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> Matrices:
        return replace(self, x=change(self.x))

    def column_means(self) -> Matrices:
        x, offset = (np.average(a, axis=0, weights=self.weights) for a in (self.x, self.offset))
        return Matrices(x[None], np.array([offset]), np.ones(1))

    def parts(self, fit: Fit) -> tuple[np.ndarray, np.ndarray | None]:
        """The inverse link in each row, and the probability from any part for zeros."""
        width = len(fit.terms)
        eta = self.x[:, :width] @ fit.coefficients.T + self.offset[:, None]
        zero = fit.zero.mean(self.x[:, width:] @ fit.zero.coefficients[0]) if fit.zero else None
        return fit.family.mean(fit, eta), zero

    def average(self, values: np.ndarray) -> Any:
        return np.average(values, axis=0, weights=self.weights)

    def prediction(self, fit: Fit) -> Any:
        """The average: one number, or one for each category."""
        return self.average(fit.family.expected(fit, *self.parts(fit)))


# Copies of a fit with other estimates share its designs, and the delta method makes many.
@lru_cache(maxsize=32)
def _matrices(designs: tuple[Design, ...], scenario: Scenario) -> Matrices:
    main, at = designs[0], dict(scenario.at)
    if main.rows is None:
        return _profile(designs, at, scenario)
    table = select_rows(main.rows.table, scenario.rows)
    if unknown := [name for name in at if name not in table]:
        known = listed(dict.fromkeys(name for design in designs for name in design.variables))
        raise Unavailable(
            f"at= names {listed(unknown)}, which the data lacks. It may name {known}."
        )
    if scenario.means:
        rows = Rows(table, main.rows) if scenario.rows else main.rows
        return _profile(tuple(replace(design, rows=rows) for design in designs), at, scenario)
    factors = [f for design in designs for column in design.columns for f in column.factors]
    table = table.assign(**at)
    for name, amount in scenario.added:
        table = table.assign(**{name: table[name] + amount})
    for factor in factors:
        if {*at, *dict(scenario.added)} & set(variables_in(factor.code)) or scenario.rows:
            main.rows.check_row_by_row(factor.code)
    rows = Rows(table, main.rows)
    weights = rows.numbers(main.weight) if main.weight else np.ones(rows.count)
    return Matrices(np.hstack([d.matrix(rows) for d in designs]), main.offsets(rows), weights)


def _profile(designs: tuple[Design, ...], at: dict[str, Any], scenario: Scenario) -> Matrices:
    main, means = designs[0], scenario.means
    for name, amount in scenario.added:
        if name not in at and main.rows is None:
            raise Unavailable(f'at= needs a value for "{name}".')
        at[name] = (at[name] if name in at else main.mean_of(name)) + amount
    exposed = main.offset and (main.rows or set(variables_in(main.offset.factors[0].code)) <= {*at})
    offset = main.at([main.offset], at, means) if main.offset and exposed else np.zeros(1)
    x = np.concatenate([design.at(design.columns, at, means) for design in designs])
    return Matrices(x[None], offset, np.ones(1))


def level_of(design: Design, variable: str, name: str) -> Any:
    """A level as the data holds it."""
    values = design.rows.column(variable).unique() if design.rows else ()
    return next((value for value in values if label(value) == name), name)
