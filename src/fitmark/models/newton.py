"""Newton's method, run until the estimates stop moving."""

from collections.abc import Callable

import numpy as np

from fitmark.models.families.family import Curve


def climb(
    curve: Callable[[np.ndarray], Curve], theta: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The maximum, the information there, and whether it was reached."""
    height, scores, information = curve(theta)
    for _ in range(60 if np.isfinite(information).all() else 0):
        sizes, directions = np.linalg.eigh(information)
        # Under separation the likelihood flattens out while an estimate runs off to infinity.
        if np.abs(sizes).min() < 1e-9:
            break
        step = directions @ (directions.T @ scores.sum(axis=0) / np.abs(sizes))
        if np.abs(step).max() < 1e-10 * max(1, np.abs(theta).max()):
            return theta + step, information, bool(sizes.min() > 0)
        for _ in range(40):
            trial = curve(theta + step)
            if trial[0] >= height - 1e-10 * (1 + abs(height)) and np.isfinite(trial[2]).all():
                break
            step /= 2
        else:
            break
        theta, (height, scores, information) = theta + step, trial
    return theta, information, False


def for_each_equation(change: np.ndarray, equations: int, others: int) -> np.ndarray:
    """The matrix that makes this change to each equation, and leaves the other parameters."""
    rows, columns = equations * np.array(change.shape)
    whole = np.zeros((rows + others, columns + others))
    whole[:rows, :columns] = np.kron(np.eye(equations), change)
    whole[rows:, columns:] = np.eye(others)
    return whole
