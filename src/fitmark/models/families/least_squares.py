"""The linear model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.models import latex
from fitmark.models.families.family import ByRow, Curve, Family, Slips, Statistics
from fitmark.models.links import IDENTITY

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


class Linear(Family):
    links = (IDENTITY,)
    glm = has_scale = True
    fitted_by = dict.fromkeys(
        ["OLS", "WLS", "GLS", "GLM Gaussian", "LinearRegression", "Ridge", "Lasso", "ElasticNet"],
        "",
    )

    def call(self, setup: Setup) -> str:
        return "`smf.wls`" if setup.response.weight else "`smf.ols`"

    def equations(self, fit: Fit) -> list[str]:
        return [rf"$\hat y = {latex.right_side(fit.design, fit.coefficients[0])}$"]

    def slips(self, right: Setup) -> Slips:
        if set(np.unique(right.problem.y)) == {0, 1}:
            yield "logit-for-linear", right.as_family("binomial")

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        residual = problem.y - problem.eta(theta)
        by_row = ByRow.in_eta(-(residual**2) / 2, residual, np.ones(len(residual)))
        return by_row.curve(problem.weights, problem.x)

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        y, weights, n = problem.y, problem.weights, len(problem.y)
        residual = weights @ (y - problem.eta(parameters)) ** 2
        total = weights @ (y - np.average(y, weights=weights)) ** 2
        full, null = -n / 2 * (np.log(2 * np.pi * np.array([residual, total]) / n) + 1)
        spread = np.log(weights).sum() / 2
        return Statistics(full + spread, null + spread, residual, total, residual)

    def unit_deviance(self, y: Any, mean: Any, alpha: Any) -> Any:
        return (y - mean) ** 2

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        return np.ones_like(mean)


LINEAR = Linear("linear")
