"""Which columns are combinations of which others, to within the error of single precision."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def close(a: Any, b: Any) -> bool:
    return bool(np.all(np.abs(np.subtract(a, b)) <= 1e-6 * np.abs(b) + 1e-9))


def allowance(x: np.ndarray) -> np.ndarray:
    """How far each column may lie from a span that holds it."""
    return 1e-6 * np.linalg.norm(x - x.mean(axis=0), axis=0) + 2e-7 * np.linalg.norm(x, axis=0)


def orthonormal(x: np.ndarray) -> np.ndarray:
    lengths = np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    directions, sizes, _ = np.linalg.svd(x / lengths, full_matrices=False)
    return directions[:, sizes > 1e-10]


class Spans:
    """Answers questions about the columns of `x`, which are named by position."""

    def __init__(self, x: np.ndarray) -> None:
        self._allowed = allowance(x)
        # The triangle has the columns' geometry in a few rows.
        self._x = np.asarray(np.linalg.qr(x, mode="r"))

    def rank(self, columns: Sequence[int]) -> int:
        return orthonormal(self._x[:, list(columns)]).shape[1]

    def outside(self, columns: Sequence[int], spanning: Sequence[int]) -> list[int]:
        basis, x = orthonormal(self._x[:, list(spanning)]), self._x[:, list(columns)]
        gaps = np.linalg.norm(x - basis @ (basis.T @ x), axis=0)
        return [i for i, gap in zip(columns, gaps, strict=True) if gap > self._allowed[i]]

    def weights(self, columns: Sequence[int], spanning: Sequence[int]) -> np.ndarray:
        """`columns` as combinations of `spanning`: a row for each of those."""
        lengths = np.maximum(np.linalg.norm(self._x, axis=0), 1e-300)
        x, columns, spanning = self._x / lengths, list(columns), list(spanning)
        weights = np.linalg.lstsq(x[:, spanning], x[:, columns], rcond=1e-10)[0]
        weights[np.abs(weights) < 1e-11] = 0
        return weights * lengths[columns] / lengths[spanning][:, None]


def block_diagonal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    # scipy.linalg has one, but importing it would slow every start.
    above, below = np.zeros((len(first), second.shape[1])), np.zeros((len(second), first.shape[1]))
    return np.block([[first, above], [below, second]])
