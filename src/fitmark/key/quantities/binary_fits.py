"""The binary logits inside an ordinal or multinomial model."""

from functools import lru_cache

import numpy as np

from fitmark.errors import Unavailable
from fitmark.models import Fit, Problem
from fitmark.models.design import Column, Design
from fitmark.models.families import BINOMIAL
from fitmark.models.links import LOGIT, Link
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows


def _binary(link: Link, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    problem = Problem(BINOMIAL, link, x, y.astype(float), weights, np.zeros(len(y)))
    if not problem.maximum[2]:
        raise Unavailable("One of the binary models inside this one shows separation.")
    return problem.parameters


@lru_cache(maxsize=64)
def against_baseline(model: Fit) -> np.ndarray:
    """Each category against the baseline, on the rows of those two alone. Equations by terms."""
    x, y = model.matrix(), model.outcome()
    found = []
    for category in model.equations:
        event = y == model.category(category)
        rows = event | (y == model.category(model.baseline))
        found.append(_binary(LOGIT, x[rows], event[rows], model.trials()[rows]))
    return np.array(found)


@lru_cache(maxsize=64)
def between_neighbours(model: Fit) -> np.ndarray:
    """Each category against the one below, on the rows of those two alone. Cuts by terms."""
    y = model.outcome()
    x = np.column_stack([np.ones(len(y)), model.matrix()])
    found = []
    for upper in range(1, len(model.categories)):
        rows = np.isin(y, [upper - 1, upper])
        found.append(_binary(model.link, x[rows], y[rows] == upper, model.trials()[rows])[1:])
    return np.array(found)


def at_each_cut(model: Fit) -> tuple[np.ndarray, np.ndarray]:
    """The slopes for "above the cut", cuts by terms, and their joint covariance (Brant, 1990)."""
    rows = model.design.on(None)
    return _at_each_cut(rows, model.design.columns, model.response, model.categories, model.link)


# The estimates play no part, so every student with the right terms shares the key's result.
@lru_cache(maxsize=256)
def _at_each_cut(
    rows: Rows,
    columns: tuple[Column, ...],
    response: Outcome,
    categories: tuple[str, ...],
    link: Link,
) -> tuple[np.ndarray, np.ndarray]:
    y = response.values(rows, categories)
    x = Design((Column(), *columns)).matrix(rows)
    w, cuts = response.weights(rows), range(len(categories) - 1)
    # The link is of being at or below the cut, which matters where it is not symmetric.
    fits = np.array([_binary(link, x, y <= cut, w) for cut in cuts])
    eta = fits @ x.T
    p, slope = link.mean(eta), np.exp(link.log_slope(eta))
    pull = slope / np.maximum(p * (1 - p), 1e-300)
    inverses = [np.linalg.inv((x.T * (w * pull[i] * slope[i])) @ x) for i in cuts]

    def block(i: int, j: int) -> np.ndarray:
        shared = w * pull[i] * pull[j] * (p[min(i, j)] - p[i] * p[j])
        return (inverses[i] @ (x.T * shared) @ x @ inverses[j])[1:, 1:]

    return -fits[:, 1:], np.block([[block(i, j) for j in cuts] for i in cuts])
