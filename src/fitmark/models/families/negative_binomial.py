"""NB2, whose variance is μ + αμ²."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import digamma, gammaln, polygamma, xlogy

from fitmark.models.families.count_family import CountFamily
from fitmark.models.families.family import ByRow, Slips, Statistics
from fitmark.models.families.poisson import POISSON

if TYPE_CHECKING:
    from fitmark.models.model import Model
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


def _log_probability(y: np.ndarray, mean: np.ndarray, alpha: float) -> np.ndarray:
    size = 1 / alpha
    ways = gammaln(y + size) - gammaln(size) - gammaln(y + 1)
    return ways + xlogy(y, alpha * mean) - (y + size) * np.log1p(alpha * mean)


class NegativeBinomial(CountFamily):
    glm = has_alpha = True
    fitted_by = dict.fromkeys(
        [
            "NegativeBinomial",
            "NegativeBinomialP",
            "GLM NegativeBinomial",
            "NegativeBinomial geometric",
        ],
        "",
    )

    def call(self, setup: Setup) -> str:
        return "`smf.negativebinomial`"

    def slips(self, right: Setup) -> Slips:
        yield from super().slips(right)
        yield "poisson-for-negative-binomial", right.as_family(POISSON)
        yield "alpha-left-at-1", replace(right, alpha=1.0, expected=True)
        yield "theta-for-alpha", replace(right, alpha=1 / right.fit.need("alpha"), expected=True)

    def informations(self, model: Model) -> list[dict[str, Any]]:
        # A GLM holds alpha at its estimate.
        held = [{"hold_alpha": True, "expected": expected} for expected in (True, False)]
        return [{}, *held[: 1 if model.cov_type == "nonrobust" else 2]]

    def start(self, problem: Problem) -> np.ndarray:
        if not problem.free_alpha:
            return super().start(problem)
        start = replace(problem, family=POISSON).white_maximum()
        mean = np.exp(problem.eta(start))
        excess = ((problem.y - mean) ** 2 - mean).sum() / (mean**2).sum()
        return np.append(start, np.log(np.clip(excess, 0.01, 10)))

    def by_row(self, y: np.ndarray, eta: np.ndarray, alpha: Any) -> ByRow:
        mean, size = np.exp(eta), 1 / alpha
        spread = 1 + alpha * mean
        # Derivatives in size, carried over to log alpha.
        counts, which = np.unique(y, return_inverse=True)
        first = (digamma(counts + size) - digamma(size))[which] - np.log(spread)
        first += (mean - y) / (size + mean)
        second = (polygamma(1, counts + size) - polygamma(1, size))[which]
        second += alpha - 1 / (size + mean) - (mean - y) / (size + mean) ** 2
        mixed = alpha * mean * (y - mean) / spread**2
        bend = [
            [mean * (1 + alpha * y) / spread**2, mixed],
            [mixed, -(size**2) * second - size * first],
        ]
        slope = [(y - mean) / spread, -size * first]
        return ByRow(_log_probability(y, mean, alpha), np.array(slope), np.array(bend))

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        y, weights, mean = problem.y, problem.weights, np.exp(problem.eta(parameters))
        full, saturated = (weights @ _log_probability(y, m, alpha) for m in (mean, y))
        pearson = weights @ ((y - mean) ** 2 / self.variance(mean, alpha))
        return Statistics(full, np.nan, 2 * (saturated - full), np.nan, pearson)

    def unit_deviance(self, y: Any, mean: Any, alpha: Any) -> Any:
        return 2 * (_log_probability(y, y, alpha) - _log_probability(y, mean, alpha))

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        return mean + alpha * mean**2


NEGATIVE_BINOMIAL = NegativeBinomial("negative_binomial")
