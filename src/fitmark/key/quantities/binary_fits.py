"""The binary logits inside an ordinal or multinomial model."""

from functools import lru_cache

import numpy as np
from scipy import special

from fitmark.errors import Unavailable
from fitmark.models import Fit, newton
from fitmark.models.design import Column, Design
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows


def _logit(x: np.ndarray, y: np.ndarray) -> newton.Estimates:
    rows = len(y)
    estimates = newton.solve(
        newton.Problem("binomial", "logit", x, y.astype(float), np.ones(rows), np.zeros(rows))
    )
    if not estimates.converged:
        raise Unavailable("One of the binary logits inside this model shows separation.")
    return estimates


@lru_cache(maxsize=64)
def against_baseline(model: Fit) -> np.ndarray:
    """Each category against the baseline, on the rows of those two alone. Equations by terms."""
    x, y = model.matrix(), model.outcome()
    found = []
    for category in model.equations:
        event = y == model.category(category)
        rows = event | (y == model.category(model.baseline))
        found.append(_logit(x[rows], event[rows]).coefficients[0])
    return np.array(found)


def at_each_cut(model: Fit) -> tuple[np.ndarray, np.ndarray]:
    """The slopes for "above the cut", cuts by terms, and their joint covariance (Brant, 1990)."""
    rows = model.design.on(None)
    return _at_each_cut(rows, model.design.columns, model.response, model.categories)


# The estimates play no part, so every student with the right terms shares the key's result.
@lru_cache(maxsize=256)
def _at_each_cut(
    rows: Rows, columns: tuple[Column, ...], response: Outcome, categories: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    y = response.values(rows, categories)
    x = Design((Column(), *columns)).matrix(rows)
    fits = [_logit(x, y > cut) for cut in range(len(categories) - 1)]
    p = [special.expit(x @ fit.coefficients[0]) for fit in fits]

    def block(i: int, j: int) -> np.ndarray:
        shared = p[max(i, j)] - p[i] * p[j]
        return (fits[i].covariance @ (x.T * shared) @ x @ fits[j].covariance)[1:, 1:]

    cuts = range(len(fits))
    slopes = np.array([fit.coefficients[0, 1:] for fit in fits])
    return slopes, np.block([[block(i, j) for j in cuts] for i in cuts])
