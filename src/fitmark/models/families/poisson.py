"""Poisson regression, and with a dispersion the quasi-Poisson."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import gammaln, xlogy

from fitmark.models.families.count_family import CountFamily
from fitmark.models.families.family import ByRow, Curve, Statistics

if TYPE_CHECKING:
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


class Poisson(CountFamily):
    glm = True
    fitted_by = dict.fromkeys(["Poisson", "GLM Poisson", "PoissonRegressor"], "")

    def described(self, setup: Setup) -> str:
        return "a quasi-Poisson model" if setup.dispersion else "a Poisson model"

    def call(self, setup: Setup) -> str:
        return "`smf.glm` with `family=sm.families.Poisson()`"

    def by_row(self, y: np.ndarray, eta: np.ndarray, alpha: Any) -> ByRow:
        mean = np.exp(eta)
        return ByRow.in_eta(y * eta - mean - gammaln(y + 1), y - mean, mean)

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        return self.of_problem(problem, theta, None).curve(problem.weights, problem.x)

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        y, weights, mean = problem.y, problem.weights, np.exp(problem.eta(parameters))
        exposure = np.exp(problem.offset - problem.offset.max())
        flat = exposure * (weights @ y) / (weights @ exposure)
        full, null, saturated = (weights @ (xlogy(y, m) - m) for m in (mean, flat, y))
        ways = weights @ gammaln(y + 1)
        pearson = weights @ ((y - mean) ** 2 / mean)
        return Statistics(
            full - ways, null - ways, 2 * (saturated - full), 2 * (saturated - null), pearson
        )

    def unit_deviance(self, y: Any, mean: Any, alpha: Any) -> Any:
        return 2 * (xlogy(y, y / mean) - y + mean)

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        return mean


POISSON = Poisson("poisson")
