"""The multinomial logit: one equation for each category against the baseline."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from fitmark.models import latex
from fitmark.models.families.categories import CategoryFamily
from fitmark.models.families.family import ByRow, Curve
from fitmark.models.links import LOGIT

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


def _baseline_first(eta: np.ndarray) -> np.ndarray:
    return softmax(np.column_stack([np.zeros(len(eta)), eta]), axis=1)


class Multinomial(CategoryFamily):
    links = (LOGIT,)
    has_equations = True
    fitted_by = dict.fromkeys(
        ["MNLogit", "LogisticRegression multinomial", "LogisticRegressionCV multinomial"], ""
    )

    def described(self, setup: Setup) -> str:
        return "a multinomial logit model"

    def call(self, setup: Setup) -> str:
        return "`smf.mnlogit`"

    def equations(self, fit: Fit) -> list[str]:
        return [
            rf"$\log \frac{{P({latex.text(category)})}}{{P({latex.text(str(fit.baseline))})}} = "
            f"{latex.right_side(fit.design, row)}$"
            for category, row in zip(fit.equations, fit.coefficients, strict=True)
        ]

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        x, y = problem.x, problem.y
        every = _baseline_first(x @ theta.reshape(-1, x.shape[1]).T)
        p, others = every.T[1:], np.arange(1, every.shape[1])[:, None]
        bend = p[:, None] * (np.eye(len(p))[..., None] - p)
        by_row = ByRow(np.log(every[np.arange(len(y)), y]), (y == others) - p, bend)
        return by_row.curve(problem.weights, *[x] * len(p))

    def mean(self, fit: Fit, eta: np.ndarray) -> np.ndarray:
        order = (fit.baseline, *fit.equations)
        return _baseline_first(eta)[:, [order.index(category) for category in fit.categories]]


MULTINOMIAL = Multinomial("multinomial")
