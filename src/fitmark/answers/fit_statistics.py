"""Likelihoods and deviances from fitted means, without fitting anything again."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy


class Statistics(NamedTuple):
    """NaN stands for a figure that the family lacks, or that needs another fit."""

    log_likelihood: float = np.nan
    null_log_likelihood: float = np.nan
    deviance: float = np.nan
    null_deviance: float = np.nan
    pearson: float = np.nan


def fit_statistics(
    family: str,
    y: np.ndarray,
    mean: np.ndarray,
    weights: np.ndarray,
    offset: np.ndarray,
    alpha: float | None = None,
) -> Statistics:
    """For categories, `y` holds codes from 0 and `mean` a column of probabilities for each.

    For the binomial, `y` is a proportion and `weights` the number of trials.
    """
    if family in ("ordinal", "multinomial"):
        counts = np.bincount(y, weights)
        full = weights @ np.log(mean[np.arange(len(y)), y])
        null = xlogy(counts, counts / counts.sum()).sum()
        return Statistics(full, null, -2 * full, -2 * null)
    if family == "linear":
        n = len(y)
        residual = weights @ (y - mean) ** 2
        total = weights @ (y - np.average(y, weights=weights)) ** 2
        full, null = -n / 2 * (np.log(2 * np.pi * np.array([residual, total]) / n) + 1)
        return Statistics(full, null, residual, total, residual)
    if family == "binomial":
        return _binomial(y, mean, weights)
    if family == "poisson":
        return _poisson(y, mean, weights, offset)
    if family == "negative_binomial" and alpha:
        full = weights @ negative_binomial_terms(y, mean, alpha)
        saturated = weights @ negative_binomial_terms(y, y, alpha)
        pearson = weights @ ((y - mean) ** 2 / (mean + alpha * mean**2))
        return Statistics(full, np.nan, 2 * (saturated - full), np.nan, pearson)
    return Statistics()


def negative_binomial_terms(y: np.ndarray, mean: np.ndarray, alpha: float) -> np.ndarray:
    size = 1 / alpha
    ways = gammaln(y + size) - gammaln(size) - gammaln(y + 1)
    return ways + xlogy(y, alpha * mean) - (y + size) * np.log1p(alpha * mean)


def _binomial(y: np.ndarray, mean: np.ndarray, trials: np.ndarray) -> Statistics:
    hits, misses = trials * y, trials * (1 - y)
    mean = np.clip(mean, 1e-300, 1 - 2**-53)
    share = hits.sum() / trials.sum()
    full = hits @ np.log(mean) + misses @ np.log1p(-mean)
    null = xlogy(hits.sum(), share) + xlogy(misses.sum(), 1 - share)
    saturated = ways = 0.0
    if (hits * misses).any():
        saturated = (xlogy(hits, y) + xlogy(misses, 1 - y)).sum()
        ways = (gammaln(trials + 1) - gammaln(hits + 1) - gammaln(misses + 1)).sum()
    pearson = trials @ ((y - mean) ** 2 / (mean * (1 - mean)))
    return Statistics(
        full + ways, null + ways, 2 * (saturated - full), 2 * (saturated - null), pearson
    )


def _poisson(
    y: np.ndarray, mean: np.ndarray, weights: np.ndarray, offset: np.ndarray
) -> Statistics:
    exposure = np.exp(offset - offset.max())
    flat = exposure * (weights @ y) / (weights @ exposure)
    full, null, saturated = (weights @ (xlogy(y, m) - m) for m in (mean, flat, y))
    ways = weights @ gammaln(y + 1)
    pearson = weights @ ((y - mean) ** 2 / mean)
    return Statistics(
        full - ways, null - ways, 2 * (saturated - full), 2 * (saturated - null), pearson
    )
