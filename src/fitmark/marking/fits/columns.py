"""Works out what each of a student's columns is, as a function of the data.

Values decide, because names can be missing or misleading. A student's names break ties, and are
only ever compared, never evaluated.
"""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fitmark.errors import ModelError
from fitmark.marking.fits.spans import Spans, allowance, close, orthonormal
from fitmark.models.design import Column, Design, Factor
from fitmark.models.names import INTERCEPT, plain, squashed
from fitmark.models.rows import Rows, code_for, variables_in

MOST_LEVELS = 30
_MOST_PRODUCTS = 200
_TRANSFORMS = (
    "np.log({})", "np.log1p({})", "np.sqrt({})", "I({} ** 2)", "I({} ** 3)", "I({} ** 4.0)",
    "I(1 / {})",
)  # fmt: skip


@dataclass(frozen=True)
class Traced:
    columns: tuple[Column | None, ...]
    """For each of the student's: None if unknown, and for a mixture its leading term."""
    parts: tuple[Column, ...] = ()
    """What the mixtures are made of."""


def trace(x: np.ndarray, names: Sequence[str], design: Design, rows: Rows) -> Traced:
    """`x` is the student's columns on `rows`, and `design` is the key's."""
    near = _Pool(own_columns(design), rows)
    found = [near.match(column, name) for column, name in zip(x.T, names, strict=True)]
    if all(found):
        return Traced(tuple(found))
    far = _Pool(_other_columns(design), rows)
    parts = [column for column in near.columns if column in design.columns]
    for i, (values, name) in enumerate(zip(x.T, names, strict=True)):
        found[i] = found[i] or far.match(values, name)
        if not found[i] and (recoded := _recoding(values, design, rows)):
            # A centred square of a count is also a number for each count, but holds for new ones.
            factor = recoded.factors[0]
            is_count = factor.coding and not rows.is_categorical(factor.code)
            found[i] = (is_count and far.mixture(values, parts)) or recoded
    parts += [column.unscaled for column in found if column and column.factors]
    # So many unknown columns are a number treated as a factor, and each would take a search.
    for i, values in enumerate(x.T) if found.count(None) <= MOST_LEVELS else ():
        if not found[i] and (mixed := far.mixture(values, parts)):
            found[i] = mixed
            parts.append(mixed.unscaled)
    return Traced(tuple(found), tuple(dict.fromkeys(parts)))


def by_name(names: Sequence[str], design: Design) -> Traced:
    """All that there is to go on when the rows are not known."""

    def named(name: str) -> Column | None:
        if plain(name) == INTERCEPT:
            return Column()
        pool = [*own_columns(design), *_other_columns(design)]
        alike = (c for same in (plain, squashed) for c in pool if same(c.name) == same(name))
        return next(alike, None)

    return Traced(tuple(map(named, names)))


def usable(columns: Iterable[Column], rows: Rows) -> dict[Column, np.ndarray]:
    """Those that can be worked out on these rows, with their values."""
    values = {}
    for column in columns:
        with suppress(ModelError, TypeError):
            values[column] = column.values(rows)
    return values


class _Pool:
    def __init__(self, columns: Iterable[Column], rows: Rows) -> None:
        values = {c: x for c, x in usable(columns, rows).items() if np.ptp(x)}
        self.columns, self._rows = list(values), rows
        x = np.array(list(values.values())).reshape(len(values), rows.count)
        self._means = x.mean(axis=1)
        self._centred = x - self._means[:, None]
        self._squares = np.einsum("ij,ij->i", self._centred, self._centred)

    def match(self, values: np.ndarray, name: str) -> Column | None:
        """A column that is this one in other units."""
        mean = float(values.mean())
        if np.ptp(values) <= 1e-12 * abs(mean):
            return Column() if close(mean, 1) else Column(scale=mean)
        centred, allowed, found = values - mean, allowance(values), []
        scales = self._centred @ centred / self._squares
        for i in np.flatnonzero(scales**2 * self._squares > 0.999 * (centred @ centred)):
            if np.linalg.norm(centred - scales[i] * self._centred[i]) <= allowed:
                scale = float(np.sign(scales[i]) if close(abs(scales[i]), 1) else scales[i])
                shift = float(mean - scale * self._means[i])
                shift *= abs(shift) > 1e-6 * (values.std() + abs(mean))
                found.append(replace(self.columns[i], scale=scale, shift=shift + 0.0))
        return min(
            found, key=lambda c: (c.scale < 0, squashed(c.name) != squashed(name)), default=None
        )

    def mixture(self, values: np.ndarray, parts: list[Column]) -> Column | None:
        """The leading term, if this is a combination of `parts` and at most one of the pool."""
        known = usable([Column(), *parts], self._rows)
        basis = orthonormal(np.array(list(known.values())).T)
        left, allowed = values - basis @ (basis.T @ values), allowance(values)
        if np.linalg.norm(left) <= allowed:
            spans = Spans(np.array([*known.values(), values]).T)
            weights = spans.weights([len(known)], range(len(known)))[:, 0]
            terms = [replace(c, scale=w) for c, w in zip(known, weights, strict=True) if w]
            return max(reversed(terms), key=lambda column: len(column.factors), default=None)
        for column, centred in zip(self.columns, self._centred, strict=True):
            new = centred - basis @ (basis.T @ centred)
            scale = new @ left / (new @ new)
            if np.linalg.norm(left - scale * new) <= allowed:
                return replace(column, scale=float(scale))
        return None


def _recoding(values: np.ndarray, design: Design, rows: Rows) -> Column | None:
    """A threshold on one variable, or numbers given to its levels."""
    distinct = np.unique(values)
    if len(distinct) > MOST_LEVELS:
        return None
    used = [factor.code for column in design.columns for factor in column.factors]
    for code in dict.fromkeys([*used, *(code_for(str(name)) for name in rows.table)]):
        with suppress(ModelError, TypeError):
            if len(distinct) == 2 and not rows.is_categorical(code):
                numbers = rows.numbers(code)
                for low, high in (distinct, distinct[::-1]):
                    least = float(numbers[values == high].min())
                    if numbers[values == low].max() < least:
                        step = Factor(f"I({code} >= {least!r})")
                        return Column((step,), float(high - low), float(low))
            codes, levels = rows.levels(code)
            given = np.zeros(len(levels))
            given[codes] = values
            if len(levels) <= min(MOST_LEVELS, rows.count / 3) and (given[codes] == values).all():
                coding = tuple(sorted(zip(levels, given.tolist(), strict=True)))
                return Column((Factor(code, coding),))
    return None


def _dummies(code: str, rows: Rows) -> list[Factor]:
    levels = rows.levels(code)[1]
    return [Factor.dummy(code, level, levels) for level in levels]


@lru_cache(maxsize=64)
def own_columns(design: Design) -> list[Column]:
    """The model's slopes, then those that other reference levels give."""
    columns = [column for column in design.columns if column.factors]
    for column in list(columns):
        choices = [_dummies(f.code, design.on(None)) if f.coding else [f] for f in column.factors]
        columns += map(Column, itertools.product(*choices))
    return list(dict.fromkeys(columns))


@lru_cache(maxsize=64)
def _other_columns(design: Design) -> list[Column]:
    """The rest of the table, the usual transformations, and interactions."""
    rows = design.on(None)
    offset = design.offset.factors if design.offset else ()
    used = {*design.variables, *(name for f in offset for name in variables_in(f.code))}
    plain_factors, built = [], []
    for name in map(str, rows.table):
        code = code_for(name)
        if not rows.is_categorical(code):
            plain_factors.append(Factor(code))
            built += [Factor(form.format(code)) for form in _TRANSFORMS[: 7 if name in used else 1]]
        with suppress(ModelError, TypeError):
            count = len(rows.levels(code)[1])
            if rows.is_categorical(code) and count <= MOST_LEVELS:
                plain_factors += _dummies(code, rows)
            elif name in used and 2 < count <= MOST_LEVELS:
                built += _dummies(code, rows)
    ours = dict.fromkeys(f for column in own_columns(design) for f in column.factors)
    pairs = [*itertools.combinations(ours, 2), *itertools.product(ours, plain_factors)]
    pairs = [(a, b) for a, b in pairs if set(variables_in(a.code)) != set(variables_in(b.code))]
    singles = [(factor,) for factor in (*plain_factors, *built)]
    return [Column(factors) for factors in (*singles, *pairs[:_MOST_PRODUCTS])]
