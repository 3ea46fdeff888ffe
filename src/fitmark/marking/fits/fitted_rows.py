"""Finds which row of the data stands behind each row of a student's fit."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitmark.answers import Fitted, Sample
from fitmark.errors import ModelError
from fitmark.marking.fits.columns import Traced, own_columns, trace, usable
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.outcomes import codings, is_the_outcome
from fitmark.marking.fits.spans import close, orthonormal
from fitmark.models import Reference
from fitmark.models.design import Column, Factor
from fitmark.models.names import squashed
from fitmark.models.rows import Rows, code_for
from fitmark.models.setup import Setup


@dataclass(frozen=True)
class Located:
    rows: Rows
    """In the student's order. Where they grouped the data, one row stands for each group."""
    traced: Traced


def locate(reference: Reference, fitted: Fitted, sample: Sample) -> Located | None:
    """The placing that explains most of the student's columns. None if none explains any."""
    setup, best, most = reference.setup, None, 0
    varies = np.ptp(sample.x, axis=0) > 0
    tried: list[pd.Index] = []
    for table, is_given in _placings(reference, fitted, sample):
        if any(table.index.equals(index) for index in tried):
            continue
        tried.append(table.index)
        same = table.index.equals(setup.fit.table.index)
        rows = setup.rows if same else Rows(table, setup.rows)
        traced = trace(sample.x, fitted.names, setup.design, rows)
        known = sum(bool(column) for column in itertools.compress(traced.columns, varies))
        score = 2 * known + is_the_outcome(setup, fitted, sample, rows)
        # Rows that were found by some columns' values prove nothing unless the others agree.
        if score > most and (is_given or all(traced.columns)):
            best, most = Located(rows, traced), score
        if most > 2 * varies.sum():
            break
    return best


def _placings(
    reference: Reference, fitted: Fitted, sample: Sample
) -> Iterator[tuple[pd.DataFrame, bool]]:
    """By label or position, which are given; then by the values in the rows."""
    setup, whole = reference.setup, reference.whole_table
    asked = setup.fit.table
    if sample.labels is not None and whole.index.is_unique:
        at = whole.index.get_indexer(pd.Index(sample.labels))
        if (at >= 0).all():
            yield (asked if np.array_equal(sample.labels, asked.index) else whole.iloc[at]), True
    bases = [setup.rows, *([Rows(whole, setup.rows)] if len(whole) > len(asked) else [])]
    tables = [asked, whole][: len(bases)]
    yield from ((table, True) for table in tables if len(table) == len(sample.y))
    for rows, table in zip(bases, tables, strict=True):
        for find in (_by_span, _by_columns):
            with suppress(ModelError):
                join = _Join(sample.weights, setup.response.weights(rows))
                if find(join, setup, rows, fitted, sample):
                    _break_ties(join, setup, rows, fitted, sample)
                    yield table.iloc[join.positions()], False


class _Join:
    """Sorts both sides' rows into classes that agree on every column added so far."""

    def __init__(self, theirs: np.ndarray, ours: np.ndarray) -> None:
        self.weights = theirs, ours
        self._theirs, self._ours = np.zeros(len(theirs), int), np.zeros(len(ours), int)

    def add(self, theirs: np.ndarray, ours: np.ndarray) -> bool:
        """Unless the data has too few such rows for the student's to have come from it."""
        values, codes = np.unique(ours, return_inverse=True)
        nearest = np.searchsorted((values[1:] + values[:-1]) / 2, theirs)
        if not close(theirs, values[nearest]):
            return False
        both = np.r_[self._theirs, self._ours] * len(values) + np.r_[nearest, codes]
        classes = np.split(pd.factorize(both)[0], [len(theirs)])
        used, there = (
            np.bincount(each, weights, len(both))
            for each, weights in zip(classes, self.weights, strict=True)
        )
        if (used > there * (1 + 1e-9)).any():
            return False
        self._theirs, self._ours = classes
        return True

    def positions(self) -> np.ndarray:
        """Rows of one class cannot be told apart, so they are dealt out in turn."""
        sizes = np.bincount(self._ours)
        turn = pd.Series(self._theirs).groupby(self._theirs).cumcount().to_numpy()
        starts = np.cumsum(sizes) - sizes
        return np.argsort(self._ours, kind="stable")[
            starts[self._theirs] + turn % sizes[self._theirs]
        ]


def _by_span(join: _Join, setup: Setup, rows: Rows, fitted: Fitted, sample: Sample) -> bool:
    """All the rows, reordered or regrouped. Leverages and least-squares predictions say which is
    which, since they are the same for any columns that span the model."""
    if not close(*(weights.sum() for weights in join.weights)) or (sample.weights <= 0).any():
        return False

    def invariants(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        root = np.sqrt(weights / weights.sum())
        basis = orthonormal(np.column_stack([root, x * root[:, None]])) / root[:, None]
        return np.round([(basis**2).sum(axis=1), basis @ (basis.T @ (y * root**2))], 9)

    outcome = setup.response.values(rows, setup.coded)
    ours = invariants(setup.design.matrix(rows), outcome, join.weights[1])
    # One number for the two, so that both must agree before any row is placed.
    mixed = np.array([1, np.pi])
    return any(
        join.add(mixed @ invariants(sample.x, y, sample.weights), mixed @ ours)
        for y in codings(setup, fitted, sample)
    )


def _by_columns(join: _Join, setup: Setup, rows: Rows, fitted: Fitted, sample: Sample) -> bool:
    """Any of the rows, by the columns that the student has as they are in the data."""
    plain = [Column((Factor(code_for(str(name))),)) for name in rows.table]
    pool = usable([*own_columns(setup.design), *plain], rows)
    telling = sorted(
        zip(sample.x.T, fitted.names, strict=True), key=lambda pair: -len(np.unique(pair[0]))
    )
    for values, name in telling:
        likeliest = sorted(
            pool,
            key=lambda c: (squashed(c.name) != squashed(name), abs(pool[c].mean() - values.mean())),
        )
        if np.ptp(values) and (
            used := next((c for c in likeliest if join.add(values, pool[c])), None)
        ):
            del pool[used]
    return True


def _break_ties(join: _Join, setup: Setup, rows: Rows, fitted: Fitted, sample: Sample) -> None:
    """By whatever else the fit has as it is in the data."""
    if np.ptp(sample.offset) and np.isfinite(sample.offset).all() and setup.design.offset:
        ours = setup.design.offsets(rows)
        # An exposure may be in other units.
        any(
            join.add(sample.offset + shift, ours) for shift in (0, ours.min() - sample.offset.min())
        )
    outcome = setup.response.values(rows, setup.coded)
    any(join.add(theirs, outcome) for theirs in codings(setup, fitted, sample))
    if np.ptp(sample.weights):
        join.add(*join.weights)
    if setup.zero and fitted.zero and fitted.zero.sample:
        _by_columns(join, replace(setup, design=setup.zero), rows, fitted.zero, fitted.zero.sample)


def _informative(setup: Setup) -> pd.Index:
    """A stratum whose outcomes are all alike adds nothing, and may be left out."""
    index, problem = setup.fit.table.index, setup.problem
    if not setup.family.has_strata:
        return index
    return index[pd.Series(problem.y).groupby(problem.groups).transform("nunique").to_numpy() > 1]


def rows_findings(reference: Reference, rows: Rows) -> Findings:
    if rows is reference.setup.rows:
        return {}
    theirs, asked = pd.DataFrame(rows.table).index, reference.fit.table.index
    lacks = not _informative(reference.setup).isin(theirs).all()
    adds = len(theirs) > asked.isin(theirs).sum()
    if lacks:
        return {"other-rows" if adds else "rows-dropped": ""}
    whole = len(asked) < len(theirs) == len(reference.whole_table) and theirs.is_unique
    return {"all-rows" if whole else "extra-rows": ""} if adds else {}
