"""Works out which column of the data each of a student's predictors is.

Shapes decide, because names can be missing or misleading. Names break ties, and are all there is
to go on when the rows differ. A student's names are only ever compared, never evaluated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitmark.answers.moments import KURTOSIS, MEAN, SD, SKEW
from fitmark.marking.fits.view import CandidateColumn, View, close
from fitmark.models.design import Column, Factor
from fitmark.models.names import plain, squashed


@dataclass(frozen=True, eq=False)
class ColumnMatch:
    column: Column
    """Scaled and shifted to be the student's column."""
    cross: np.ndarray
    """Its covariance with each of the key's outcome columns."""
    sure: bool


def is_named(name: str, column: Column) -> bool:
    return squashed(name) == squashed(column.name)


def named(name: str, view: View) -> Column | None:
    for pool in ("near", "far"):
        for spelling in (plain, squashed):
            for candidate in getattr(view, pool):
                if spelling(name) == spelling(candidate.column.name):
                    return candidate.column
    return None


def matches(
    view: View, name: str, shape: np.ndarray, levels: np.ndarray, look_far: bool
) -> list[ColumnMatch]:
    """Every column of this shape, up to a change of units, the likeliest first."""
    if shape[SD] == 0:
        return [ColumnMatch(_constant(shape), np.zeros(len(view.outcomes)), False)]
    found = _alike(view.near, name, shape)
    if not any(match.sure for match in found):
        found += _as_numbers(view, levels)
        if look_far:
            found += _alike(view.far, name, shape)
    return sorted(found, key=lambda match: not is_named(name, match.column))


def _constant(shape: np.ndarray) -> Column:
    return Column() if close(shape[MEAN], 1) else Column(scale=shape[MEAN])


def _alike(pool: Sequence[CandidateColumn], name: str, shape: np.ndarray) -> list[ColumnMatch]:
    found = []
    for candidate in pool:
        if not close(shape[KURTOSIS], candidate.shape[KURTOSIS]):
            continue
        for sign in (1, -1):
            if close(shape[SKEW], sign * candidate.shape[SKEW], 10):
                scale = sign * shape[SD] / candidate.shape[SD]
                scale = float(sign) if abs(abs(scale) - 1) < 1e-6 else scale
                shift = shape[MEAN] - scale * candidate.shape[MEAN]
                shift = 0 if abs(shift) < 1e-6 * (shape[SD] + abs(shape[MEAN])) else shift
                column = replace(candidate.column, scale=scale, shift=shift)
                found.append(ColumnMatch(column, scale * candidate.cross, False))
    found.sort(key=lambda match: (match.column.scale < 0, match.column != match.column.unscaled))
    upright = [match for match in found if match.column.scale > 0]
    # Dummies with equal counts look alike, and so do a balanced dummy and its opposite.
    unique = len(upright) == 1 and not is_dummy(shape)
    return [
        replace(match, sure=match in upright and (unique or is_named(name, match.column)))
        for match in found
    ]


def is_dummy(shape: np.ndarray) -> bool:
    """Only a column of two values has this kurtosis."""
    return close(shape[KURTOSIS], shape[SKEW] ** 2 + 1)


def _as_numbers(view: View, levels: np.ndarray) -> list[ColumnMatch]:
    """A factor whose levels were given numbers is known by the levels' shares."""
    found = []
    for code, names in view.factors.items():
        if len(names) != levels.shape[1]:
            continue
        shares = np.bincount(view.setup.rows.levels(code)[0], view.shares)
        ours, theirs = (np.argsort(each.round(9), kind="stable") for each in (shares, levels[1]))
        if close(shares[ours], levels[1, theirs]):
            coding = sorted(zip([names[i] for i in ours], levels[0, theirs], strict=True))
            column = Column((Factor(code, tuple(coding)),))
            found.append(ColumnMatch(column, view.candidate(column).cross, False))
    return found


def resembling(view: View, name: str, shape: np.ndarray) -> Column | None:
    """The column that this one would be on other rows: by name, or else by size and spread."""
    if shape[SD] == 0:
        return _constant(shape)

    def distance(candidate: CandidateColumn, scale: float = 1) -> float:
        mean, sd = candidate.shape[[MEAN, SD]] * scale
        return abs(shape[MEAN] - mean) / sd + abs(np.log(shape[SD] / sd))

    if column := named(name, view):
        return column if distance(view.candidate(column)) < 1.5 else None
    for candidate in view.near:
        # Such as "I(fico / 100)" or "fico_100".
        scale = 10 ** np.round(np.log10(shape[SD] / candidate.shape[SD]))
        if squashed(candidate.column.name) in squashed(name) and distance(candidate, scale) < 0.4:
            return replace(candidate.column, scale=scale)
    near = sorted(view.near, key=distance)
    clear = len(near) == 1 or (near and distance(near[1]) > 3 * distance(near[0]))
    return near[0].column if clear and distance(near[0]) < 0.4 else None
