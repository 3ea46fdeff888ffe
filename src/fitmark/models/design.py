"""The columns of a model, which can be worked out for any rows or for one profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.values import label
from fitmark.errors import ModelError, Unavailable
from fitmark.models.names import INTERCEPT, friendly, is_misspelling, listed, plain, squashed
from fitmark.models.rows import Rows, code_for, variables_in

_TRUTH = {"1": "True", "0": "False", "True": "1", "False": "0"}


@dataclass(frozen=True)
class Factor:
    """A number from each row: the expression itself, or the value that `coding` gives its level."""

    code: str
    coding: tuple[tuple[str, float], ...] = ()
    suffix: str = ""
    open_ended: bool = False
    """Levels not in `coding` count as 0. A published table does not list its reference level."""
    basis: int | None = None
    """Which of a spline's columns it is."""

    @classmethod
    def dummy(cls, code: str, level: str, levels: Sequence[str]) -> "Factor":
        return cls(code, tuple((each, float(each == level)) for each in sorted(levels)), level)

    @classmethod
    def numbered(cls, code: str, levels: Sequence[str]) -> "Factor":
        return cls(code, tuple(sorted((level, float(i)) for i, level in enumerate(levels))))

    @cached_property
    def name(self) -> str:
        return friendly(self.code) + (f"[{self.suffix}]" if self.suffix else "")

    def values(self, rows: Rows) -> np.ndarray:
        if not self.coding:
            return rows.numbers(self.code, self.basis)
        codes, levels = rows.levels(self.code)
        return np.array([self.value_of(level) for level in levels])[codes]

    def value_of(self, level: str) -> float:
        coding = dict(self.coding)
        value = coding.get(level, coding.get(_TRUTH.get(level, level)))
        if value is None and not self.open_ended:
            raise Unavailable(
                f'"{friendly(self.code)}" has no level "{level}" in the model. '
                f"Its levels: {listed(coding)}."
            )
        if value is None and (near := [each for each in coding if is_misspelling(level, each)]):
            raise ModelError(
                f'"{friendly(self.code)}" has no level "{level}". Did you mean "{near[0]}"? '
                "If it is the reference level, say so with reference=."
            )
        return value or 0.0


@dataclass(frozen=True)
class Column:
    """`scale` times the product of the factors, plus `shift`. The intercept has no factors."""

    factors: tuple[Factor, ...] = ()
    scale: float = 1.0
    shift: float = 0.0

    @cached_property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors) or INTERCEPT

    @property
    def unscaled(self) -> "Column":
        return replace(self, scale=1.0, shift=0.0)

    def values(self, rows: Rows) -> np.ndarray:
        product = np.full(rows.count, self.scale, float)
        for factor in self.factors:
            product *= factor.values(rows)
        return product + self.shift


@dataclass(frozen=True, eq=False)
class Design:
    columns: tuple[Column, ...]
    rows: Rows | None = None
    """The fitted rows. A published model has none."""
    offset: Column | None = None
    weight: str | None = None
    """The expression that weights the rows' means."""

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        factors = [factor for column in self.columns for factor in column.factors]
        return tuple(dict.fromkeys(name for f in factors for name in variables_in(f.code)))

    def position(self, term: str) -> int:
        if term in self.terms:
            return self.terms.index(term)
        for spelling in (plain, squashed):
            found = [i for i, name in enumerate(self.terms) if spelling(name) == spelling(term)]
            if len(found) == 1:
                return found[0]
        raise Unavailable(f'The model has no term "{term}". Its terms: {listed(self.terms)}.')

    def on(self, table: pd.DataFrame | None) -> Rows:
        if table is not None and (self.rows is None or table is not self.rows.table):
            return Rows(table, self.rows)
        if self.rows is None:
            raise Unavailable("A published model has no rows. Give the data to use.")
        return self.rows

    def matrix(self, rows: Rows) -> np.ndarray:
        values = [column.values(rows) for column in self.columns]
        return np.array(values).reshape(len(values), rows.count).T

    def offsets(self, rows: Rows) -> np.ndarray:
        return self.offset.values(rows) if self.offset else np.zeros(rows.count)

    def at(self, columns: Sequence[Column], at: Mapping[str, Any], means: bool) -> np.ndarray:
        self._check_names(at)
        return np.array(
            [
                column.scale * np.prod([self._factor_at(f, at, means) for f in column.factors])
                + column.shift
                for column in columns
            ]
        )

    def mean_of(self, variable: str) -> float:
        return float(np.average(self.on(None).column(variable), weights=self._weights()))

    def _weights(self) -> np.ndarray | None:
        return self.rows.numbers(self.weight) if self.rows and self.weight else None

    def _check_names(self, at: Mapping[str, Any]) -> None:
        columns = [*self.columns, *([self.offset] if self.offset else [])]
        known = [name for c in columns for f in c.factors for name in variables_in(f.code)]
        for name in at:
            if name in known or (self.rows and name in self.rows.table):
                continue
            if not any(plain(name) == plain(f.code) for c in columns for f in c.factors):
                raise Unavailable(
                    f'at= names "{name}", which is not in the model. '
                    f"Its variables: {listed(dict.fromkeys(known))}."
                )

    def _factor_at(self, factor: Factor, at: Mapping[str, Any], means: bool) -> float:
        for name, value in at.items():
            if plain(name) == plain(factor.code) and factor.basis is None:
                return factor.value_of(label(value)) if factor.coding else _number(name, value)
        variables = variables_in(factor.code)
        profile = {name: at[name] for name in variables if name in at}
        if absent := [name for name in variables if name not in at]:
            if not means or self.rows is None:
                raise Unavailable(f"at= needs a value for {listed(absent)}.")
            if factor.coding or any(self.rows.is_categorical(code_for(name)) for name in absent):
                return float(np.average(factor.values(self.rows), weights=self._weights()))
            profile |= {name: self.mean_of(name) for name in absent}
        if self.rows is not None:
            self.rows.check_row_by_row(factor.code)
        row = Rows({name: np.array([value]) for name, value in profile.items()}, self.rows)
        return float(factor.values(row)[0])


def _number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ModelError(f'at= needs a number for "{name}", not {value!r}.') from None
