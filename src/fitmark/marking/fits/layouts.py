"""Guesses at what the columns of a scikit-learn fit were, since it keeps only coefficients.

A guess is right when it turns those coefficients into the key's. Each must then land within a
small part of a standard error, so a wrong fit gains next to nothing from there being many guesses.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitmark.errors import ModelError
from fitmark.marking.fits.view import View
from fitmark.models import Fit, formula
from fitmark.models.design import Column
from fitmark.models.names import friendly

Layout = list[Column]
MAX_CODINGS = 64


def codings(view: View, text: str) -> Iterator[Layout]:
    """The model's slopes under each choice of reference levels, the key's own first."""
    setup = view.setup
    yield [column for column in setup.design.columns if column.factors]
    if not view.factors:
        return
    terms = ((), *filter(None, formula.parse(text)[1]))
    names = list(map(friendly, view.factors))
    last = tuple(levels[-1] for levels in view.factors.values())
    every = itertools.islice(itertools.product(*view.factors.values()), MAX_CODINGS)
    for levels in dict.fromkeys([*every, last]):
        try:
            columns = formula.columns_of(terms, setup.rows, dict(zip(names, levels, strict=True)))
        except ModelError:
            return
        yield list(columns[1:])


def one_hot(view: View) -> Iterator[Layout]:
    """A dummy for every level, as get_dummies and OneHotEncoder lay them out."""
    factors = [c.factors[0] for c in view.setup.design.columns if len(c.factors) == 1]
    numbers = [Column((factor,)) for factor in factors if not factor.coding]
    dummies = [Column((dummy,)) for code in view.factors for dummy in view.dummies(code)]
    if dummies:
        yield numbers + dummies
        yield dummies + numbers


def scalings(view: View, layout: Layout) -> Iterator[Layout]:
    """As it is, then with a 0/1 column flipped, centred, standardised, or squeezed into 0 to 1."""
    yield layout
    x = replace(view.setup.design, columns=tuple(layout)).matrix(view.setup.rows)
    mean, sd, n = x.mean(axis=0), x.std(axis=0), len(x)
    varies = sd > 0
    continuous = varies & ~((x == 0) | (x == 1)).all(axis=0)
    for i in np.flatnonzero(varies & ~continuous):
        if not layout[i].factors[0].coding:
            yield [*layout[:i], replace(layout[i], scale=-1.0, shift=1.0), *layout[i + 1 :]]
    forms = [
        (mean, np.ones_like(sd)),
        (mean, sd),
        (mean, sd * np.sqrt(n / (n - 1))),
        (x.min(axis=0), np.ptp(x, axis=0)),
    ]
    for chosen in dict.fromkeys([tuple(varies), tuple(continuous)]):
        for centres, units in forms:
            yield [
                replace(column, scale=1 / unit, shift=-centre / unit) if yes else column
                for column, centre, unit, yes in zip(layout, centres, units, chosen, strict=True)
            ]


def in_round_units(layout: Layout, expected: np.ndarray, theirs: np.ndarray) -> Layout:
    """Each column times the power of ten that brings its coefficient closest."""
    ratios = np.linalg.norm(expected, axis=0) / np.linalg.norm(theirs, axis=0)
    powers = np.nan_to_num(np.round(np.log10(ratios)), posinf=0, neginf=0).clip(-6, 6)
    return [replace(c, scale=10.0**power) for c, power in zip(layout, powers, strict=True)]


def in_likeliest_order(layout: Layout, expected: np.ndarray, theirs: np.ndarray) -> Layout:
    """Pairs columns with the nearest coefficients. A coefficient left over is a constant's."""
    distances = np.abs(theirs[:, :, None] - expected[:, None, :]).sum(axis=0)
    ordered = [Column()] * theirs.shape[1]
    for _ in layout:
        student, key = np.unravel_index(np.argmin(distances), distances.shape)
        ordered[student] = layout[key]
        distances[student, :] = distances[:, key] = np.inf
    return ordered


class Translator:
    """Moves coefficients between a layout and a fit's own terms, with an intercept last."""

    def __init__(self, view: View, fit: Fit) -> None:
        self._rows, self._fit = view.setup.rows, fit
        self._x = view.setup.problem.x
        self._solve = np.linalg.pinv(self._x)
        self._known: dict[Column, np.ndarray] = {}

    def _terms_of(self, column: Column) -> np.ndarray:
        if column not in self._known:
            values = column.values(self._rows)
            terms = self._solve @ values
            held = np.linalg.norm(self._x @ terms - values) <= 1e-7 * np.linalg.norm(values)
            self._known[column] = terms if held else terms * np.nan
        return self._known[column]

    def change(self, layout: Layout, intercept: bool) -> np.ndarray:
        """NaN where a column lies outside the model."""
        return np.column_stack(
            [
                self._terms_of(column.unscaled) * column.scale
                + (self._terms_of(Column()) * column.shift if column.shift else 0)
                for column in [*layout, *[Column()] * intercept]
            ]
        )

    def expected(self, layout: Layout) -> np.ndarray | None:
        """The slopes that a right fit on this layout has, if they are unique."""
        change = self.change(layout, True)
        if change.shape[0] != change.shape[1] or not np.isfinite(change).all():
            return None
        try:
            return np.linalg.solve(change, self._fit.coefficients.T).T[:, :-1]
        except np.linalg.LinAlgError:
            return None
