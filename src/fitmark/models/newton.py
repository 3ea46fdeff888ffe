"""Maximum likelihood by Newton's method, run until the estimates stop moving."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import digamma, expit, log_expit, log_ndtr, logit, ndtr, ndtri, polygamma

from fitmark.answers.fit_statistics import Statistics, fit_statistics, negative_binomial_terms
from fitmark.errors import ModelError
from fitmark.models.fit import Family, means

# The log-likelihood up to a constant, its gradient, and the information matrix.
Curve = tuple[float, np.ndarray, np.ndarray]
SMALLEST_ALPHA = 1e-5
OTHER_LINKS = {("binomial", "probit"), ("binomial", "cloglog"), ("ordinal", "probit")}
"""No key asks for these, but students' fits are checked against them."""


@dataclass(frozen=True, eq=False)
class Problem:
    family: Family
    link: str
    x: np.ndarray
    y: np.ndarray
    """Numbers, proportions, or category codes from 0, where 0 is a multinomial's baseline."""
    weights: np.ndarray
    offset: np.ndarray
    alpha: float | None = None
    """Holds a negative binomial's alpha fixed."""
    ridge: float = 0.0
    """The L2 penalty on a logit's slopes, as scikit-learn's 1 / C."""

    @property
    def categories(self) -> int:
        return int(self.y.max()) + 1 if self.family in ("ordinal", "multinomial") else 0


@dataclass(frozen=True, eq=False)
class Estimates:
    coefficients: np.ndarray
    cutpoints: np.ndarray
    covariance: np.ndarray
    """At a scale of 1."""
    alpha: float | None
    statistics: Statistics
    converged: bool


def solve(problem: Problem) -> Estimates:
    with np.errstate(all="ignore"):
        return _solve(problem)


def _solve(problem: Problem) -> Estimates:
    # Orthonormal columns keep the information well conditioned, whatever the data's units.
    back = _whitening(problem.x, problem.family == "ordinal")
    centre = problem.x.mean(axis=0) * (problem.family == "ordinal")
    white = replace(problem, x=(problem.x - centre) @ back)
    equations = problem.categories - 1 if problem.family == "multinomial" else 1
    size = equations * problem.x.shape[1]

    curve = partial(_CURVES[problem.family], white)
    if problem.ridge:
        slopes = back[np.ptp(problem.x, axis=0) > 0]
        # scikit-learn penalises every category's coefficients, the baseline's too.
        spread = np.eye(equations) - (equations > 1) / (equations + 1)
        curve = partial(_penalised, curve, problem.ridge * np.kron(spread, slopes.T @ slopes))
    theta, information, converged = _climb(curve, _start(white, equations))

    extra = len(theta) - size
    change = for_each_equation(back, equations, extra)
    change[size:, : len(back)] = centre @ back
    covariance = change @ np.linalg.pinv(information, hermitian=True) @ change.T
    theta = change @ theta
    coefficients, alpha = theta[:size].reshape(equations, -1), problem.alpha
    cutpoints = theta[size:] if problem.family == "ordinal" else np.empty(0)
    if problem.family == "negative_binomial" and alpha is None:
        alpha, covariance = float(np.exp(theta[-1])), covariance[:-1, :-1]
    statistics = statistics_at(problem, coefficients, cutpoints, alpha)
    return Estimates(coefficients, cutpoints, covariance, alpha, statistics, converged)


def for_each_equation(change: np.ndarray, equations: int, others: int) -> np.ndarray:
    """The matrix that makes this change to each equation, and leaves the other parameters."""
    rows, columns = equations * np.array(change.shape)
    whole = np.zeros((rows + others, columns + others))
    whole[:rows, :columns] = np.kron(np.eye(equations), change)
    whole[rows:, columns:] = np.eye(others)
    return whole


def statistics_at(
    problem: Problem, coefficients: np.ndarray, cutpoints: np.ndarray, alpha: float | None = None
) -> Statistics:
    eta = problem.x @ coefficients.T + problem.offset[:, None]
    mean = means(problem.family, problem.link, eta, cutpoints)
    return fit_statistics(problem.family, problem.y, mean, problem.weights, problem.offset, alpha)


def _whitening(x: np.ndarray, centred: bool) -> np.ndarray:
    if not x.shape[1]:
        return np.empty((0, 0))
    triangle = np.linalg.qr(x - x.mean(axis=0) if centred else x, mode="r")
    lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
    if len(x) <= x.shape[1] or (np.abs(np.diag(triangle)) <= 1e-9 * lengths).any():
        raise ModelError(
            "The predictors cannot be told apart in these rows: one is constant or a combination "
            "of the others, or there are too few rows. Drop a term or use more rows."
        )
    return np.linalg.inv(triangle) * np.sqrt(len(x))


def _start(problem: Problem, equations: int) -> np.ndarray:
    x, y = problem.x, problem.y
    if problem.family == "ordinal":
        below = np.cumsum(np.bincount(y))[:-1] / len(y)
        return np.append(np.zeros(x.shape[1]), (logit if problem.link == "logit" else ndtri)(below))
    if problem.link != "log":
        return np.zeros(equations * x.shape[1])
    start = x.T @ (np.log((y + y.mean()) / 2) - problem.offset) / len(y)
    free_alpha = problem.family == "negative_binomial" and problem.alpha is None
    if not free_alpha:
        return start
    start = _climb(partial(_poisson, problem), start)[0]
    mean = np.exp(x @ start + problem.offset)
    excess = ((y - mean) ** 2 - mean).sum() / (mean**2).sum()
    return np.append(start, np.log(np.clip(excess, 0.01, 10)))


def _climb(
    curve: Callable[[np.ndarray], Curve], theta: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    height, gradient, information = curve(theta)
    for _ in range(60):
        sizes, directions = np.linalg.eigh(information)
        # Under separation the likelihood flattens out while an estimate runs off to infinity.
        if np.abs(sizes).min() < 1e-9:
            break
        step = directions @ (directions.T @ gradient / np.abs(sizes))
        if np.abs(step).max() < 1e-10 * max(1, np.abs(theta).max()):
            return theta + step, information, bool(sizes.min() > 0)
        for _ in range(40):
            trial = curve(theta + step)
            if trial[0] >= height - 1e-10 * (1 + abs(height)) and np.isfinite(trial[2]).all():
                break
            step /= 2
        else:
            break
        theta, (height, gradient, information) = theta + step, trial
    return theta, information, False


def _penalised(
    curve: Callable[[np.ndarray], Curve], penalty: np.ndarray, theta: np.ndarray
) -> Curve:
    height, gradient, information = curve(theta)
    return height - theta @ penalty @ theta / 2, gradient - penalty @ theta, information + penalty


def _by_row(problem: Problem, height: np.ndarray, slope: np.ndarray, bend: np.ndarray) -> Curve:
    x, w = problem.x, problem.weights
    return w @ height, x.T @ (w * slope), (x.T * (w * bend)) @ x


def _linear(problem: Problem, theta: np.ndarray) -> Curve:
    residual = problem.y - problem.x @ theta - problem.offset
    return _by_row(problem, -(residual**2) / 2, residual, np.ones(len(residual)))


def _binomial(problem: Problem, theta: np.ndarray) -> Curve:
    y, eta = problem.y, problem.x @ theta + problem.offset
    if problem.link == "logit":
        p, q = expit(eta), expit(-eta)
        return _by_row(problem, log_expit(eta) - (1 - y) * eta, y * q - (1 - y) * p, p * q)
    if problem.link == "cloglog":
        rate = np.exp(eta)
        up = rate / np.expm1(rate)
        height = y * np.log(-np.expm1(-rate)) - (1 - y) * rate
        bend = y * up * (up + rate - 1) + (1 - y) * rate
        return _by_row(problem, height, y * up - (1 - y) * rate, bend)
    log_p, log_q, log_density = log_ndtr(eta), log_ndtr(-eta), -(eta**2 + np.log(2 * np.pi)) / 2
    up, down = np.exp(log_density - log_p), np.exp(log_density - log_q)
    bend = y * up * (up + eta) + (1 - y) * down * (down - eta)
    return _by_row(problem, y * log_p + (1 - y) * log_q, y * up - (1 - y) * down, bend)


def _poisson(problem: Problem, theta: np.ndarray) -> Curve:
    eta = problem.x @ theta + problem.offset
    mean = np.exp(eta)
    return _by_row(problem, problem.y * eta - mean, problem.y - mean, mean)


def _negative_binomial(problem: Problem, theta: np.ndarray) -> Curve:
    x, y = problem.x, problem.y
    alpha = problem.alpha or np.exp(theta[-1])
    mean = np.exp(x @ theta[: x.shape[1]] + problem.offset)
    spread = 1 + alpha * mean
    heights = negative_binomial_terms(y, mean, alpha)
    height, gradient, information = _by_row(
        problem, heights, (y - mean) / spread, mean * (1 + alpha * y) / spread**2
    )
    if problem.alpha:
        return height, gradient, information
    if alpha < SMALLEST_ALPHA / 10:
        return -np.inf, gradient, information
    # Derivatives in size = 1 / alpha, carried over to log alpha.
    size = 1 / alpha
    counts, which = np.unique(y, return_inverse=True)
    first = (digamma(counts + size) - digamma(size))[which] - np.log(spread)
    first += (mean - y) / (size + mean)
    second = (polygamma(1, counts + size) - polygamma(1, size))[which]
    second += alpha - 1 / (size + mean) - (mean - y) / (size + mean) ** 2
    mixed = x.T @ (alpha * mean * (y - mean) / spread**2)
    corner = -(size**2) * second.sum() - size * first.sum()
    information = np.block([[information, mixed[:, None]], [mixed, corner]])
    return height, np.append(gradient, -size * first.sum()), information


def _ordinal(problem: Problem, theta: np.ndarray) -> Curve:
    x, y = problem.x, problem.y
    cuts = np.array([-1e3, *theta[x.shape[1] :], 1e3])
    eta = x @ theta[: x.shape[1]]
    edges = np.array([cuts[y + 1] - eta, cuts[y] - eta])
    cdf = expit if problem.link == "logit" else ndtr
    below, above = cdf(edges), cdf(-edges)
    p = np.where(edges[1] > 0, above[1] - above[0], below[0] - below[1])
    if problem.link == "logit":
        density = below * above
        tilt = density * (above - below)
    else:
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        tilt = -edges * density
    which = np.arange(len(cuts) - 2)
    upper = np.column_stack([-x, y[:, None] == which])
    lower = np.column_stack([-x, y[:, None] == which + 1])
    scores = upper * (density[0] / p)[:, None] - lower * (density[1] / p)[:, None]
    bend = (upper.T * (tilt[0] / p)) @ upper - (lower.T * (tilt[1] / p)) @ lower
    return np.log(p).sum(), scores.sum(axis=0), scores.T @ scores - bend


def _multinomial(problem: Problem, theta: np.ndarray) -> Curve:
    x, y = problem.x, problem.y
    p = means("multinomial", "logit", x @ theta.reshape(-1, x.shape[1]).T, np.empty(0))
    others = range(1, p.shape[1])
    gradient = np.concatenate([x.T @ ((y == j) - p[:, j]) for j in others])
    information = np.block(
        [[(x.T * (p[:, j] * ((j == k) - p[:, k]))) @ x for k in others] for j in others]
    )
    return np.log(p[np.arange(len(y)), y]).sum(), gradient, information


_CURVES = {
    "linear": _linear,
    "binomial": _binomial,
    "poisson": _poisson,
    "negative_binomial": _negative_binomial,
    "ordinal": _ordinal,
    "multinomial": _multinomial,
}
