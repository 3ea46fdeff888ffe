"""A fingerprint of the data behind a fit: a few numbers per column, whatever the rows' order.

Every average is weighted, so x out of n gives the same fingerprint as n rows of 0 and 1.
"""

from dataclasses import dataclass

import numpy as np

MAX_LEVELS = 12
MEAN, SD, SKEW, KURTOSIS = range(4)


@dataclass(frozen=True, eq=False)
class Moments:
    rows: int
    weight: float
    columns: np.ndarray
    """The shape of each predictor: mean, SD, skewness and kurtosis."""
    levels: tuple[np.ndarray, ...]
    """For a predictor with 3 to MAX_LEVELS values, those values above their shares."""
    outcomes: np.ndarray
    """The shape of each outcome column. Categories, failure and success too, have one each."""
    cross: np.ndarray
    """Covariances, predictors by outcomes."""
    offset: np.ndarray
    """Its shape."""
    has_constant: bool
    rank: int
    """Not counting the constant."""
    span: np.ndarray
    """Two moments of leverage. Any columns that span the same model give the same."""
    outcome_span: np.ndarray
    """Per outcome, its explained variance and its mean product with leverage. Equally invariant."""


def outcome_columns(family: str, y: np.ndarray, categories: int = 0) -> np.ndarray:
    if family in ("ordinal", "multinomial"):
        return (y == np.arange(categories)[:, None]).astype(float)
    return np.array([1 - y, y] if family == "binomial" else [y], float)


def shapes(columns: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shape of each row of `columns`, and those rows standardised."""
    mean = columns @ shares
    centred = columns - mean[:, None]
    sd = np.sqrt((centred * centred) @ shares)
    sd[sd <= 1e-11 * np.abs(mean)] = 0
    centred *= np.divide(1, sd, out=np.zeros_like(sd), where=sd > 0)[:, None]
    squared = centred * centred
    shape = np.column_stack([mean, sd, (squared * centred) @ shares, (squared * squared) @ shares])
    return shape, centred


def moments_of(
    x: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, offset: np.ndarray
) -> Moments:
    """`x` is rows by predictors; `outcomes` is as `outcome_columns` gives it."""
    shares = weights / weights.sum()
    predictors = np.ascontiguousarray(x.T, float)
    columns, standard = shapes(predictors, shares)
    weighted = standard * shares
    sizes, directions = np.linalg.eigh(weighted @ standard.T)
    kept = sizes > 1e-11
    whiten = (directions[:, kept] / np.sqrt(sizes[kept])).T
    white = whiten @ standard
    leverage = np.einsum("ij,ij->j", white, white)
    cross = weighted @ outcomes.T

    # A constant may hide in a set of columns, such as a dummy for every level.
    sd = columns[:, SD]
    heights = columns[:, MEAN] / np.where(sd > 0, sd, 1)
    hidden = np.abs(heights @ directions[:, ~kept]) > 1e-6
    return Moments(
        rows=len(weights),
        weight=float(weights.sum()),
        columns=columns,
        levels=tuple(_levels(column, shares) for column in predictors),
        outcomes=shapes(outcomes, shares)[0],
        cross=cross * sd[:, None],
        offset=shapes(offset[None, :], shares)[0][0],
        has_constant=bool(hidden.any()),
        rank=int(kept.sum()),
        span=np.array([shares @ np.sqrt(1 + leverage), shares @ leverage**2]),
        outcome_span=np.column_stack(
            [((whiten @ cross) ** 2).sum(axis=0), outcomes @ (shares * leverage)]
        ),
    )


def _levels(column: np.ndarray, shares: np.ndarray) -> np.ndarray:
    if len(np.unique(column[:200])) <= MAX_LEVELS:
        values = np.unique(column)
        if 3 <= len(values) <= MAX_LEVELS:
            return np.array([values, np.bincount(np.searchsorted(values, column), shares)])
    return np.empty((2, 0))
