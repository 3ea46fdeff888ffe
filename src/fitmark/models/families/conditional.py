"""The conditional logit: matched sets, choices among alternatives, and fixed effects."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.errors import ModelError, Unavailable
from fitmark.models import latex
from fitmark.models.families.binomial import check_binary, reversed_outcome
from fitmark.models.families.family import Curve, Family, Slips, Statistics
from fitmark.models.links import LOGIT

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


def _over_subsets(x: np.ndarray, eta: np.ndarray, events: int) -> tuple[Any, Any, Any]:
    """For groups of one size: the log of the sum of exp(η) over every way to place the events,
    and the mean and covariance of the events' total of x. Rows are taken in one at a time."""
    groups, size, width = x.shape
    total = np.full((groups, events + 1), -np.inf)
    total[:, 0] = 0
    mean = np.zeros((groups, events + 1, width))
    spread = np.zeros((groups, events + 1, width, width))
    for row in range(size):
        top = min(row + 1, events)
        old, new = np.s_[:, 1 : top + 1], np.s_[:, :top]
        taken = total[new] + eta[:, row, None]
        total[old] = np.logaddexp(total[old], taken)
        share = np.exp(taken - total[old])[..., None]
        gap = mean[new] + x[:, row, None] - mean[old]
        between = (1 - share[..., None]) * gap[..., None] * gap[..., None, :]
        spread[old] += share[..., None] * (spread[new] - spread[old] + between)
        mean[old] += share * gap
    return total[:, -1], mean[:, -1], spread[:, -1]


class ConditionalLogit(Family):
    links = (LOGIT,)
    binary = has_strata = True
    has_intercept = False
    noise = 3e-3
    fitted_by = dict.fromkeys(["ConditionalLogit"], "")

    def call(self, setup: Setup) -> str:
        return "`ConditionalLogit` with `groups=` and no constant"

    def equations(self, fit: Fit) -> list[str]:
        return [
            r"Each group's own intercept is conditioned away, which leaves "
            rf"$\eta = {latex.right_side(fit.design, fit.coefficients[0])}$."
        ]

    def check(self, setup: Setup) -> None:
        check_binary(setup)
        problem = setup.problem
        assert problem.groups is not None
        events = np.bincount(problem.groups, problem.y)
        if not ((events > 0) & (events < np.bincount(problem.groups))).any():
            raise ModelError("No group has both a 0 and a 1, so there is nothing to compare.")

    def slips(self, right: Setup) -> Slips:
        yield "groups-ignored", replace(right.as_family("binomial"), groups=None)
        yield reversed_outcome(right)

    def centres(self, problem: Problem) -> np.ndarray:
        assert problem.groups is not None
        sums = np.zeros((problem.groups.max() + 1, problem.x.shape[1]))
        np.add.at(sums, problem.groups, problem.x)
        return (sums / np.bincount(problem.groups)[:, None])[problem.groups]

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        x, y, groups, eta = problem.x, problem.y, problem.groups, problem.eta(theta)
        assert groups is not None
        order = np.argsort(groups, kind="stable")
        sizes, events = np.bincount(groups), np.bincount(groups, y).astype(int)
        firsts = np.cumsum(sizes) - sizes
        height, scores, information = y @ eta, x * y[:, None], np.zeros((len(theta), len(theta)))
        for size, count in set(zip(sizes, events, strict=True)):
            rows = order[firsts[(sizes == size) & (events == count), None] + np.arange(size)]
            total, mean, spread = _over_subsets(x[rows], eta[rows], count)
            height -= total.sum()
            scores[rows[:, 0]] -= mean
            information += spread.sum(axis=0)
        return height, scores, information

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        full, null = (self.curve(problem, theta)[0] for theta in (parameters, 0 * parameters))
        return Statistics(full, null, -2 * full, -2 * null)

    def mean(self, fit: Fit, eta: np.ndarray) -> np.ndarray:
        raise Unavailable(
            "A conditional logit does not estimate its groups' intercepts, so it gives no "
            "probability for a row alone. Ask for an odds ratio, or for key.softmax of the "
            "alternatives' linear predictors."
        )


CONDITIONAL_LOGIT = ConditionalLogit("conditional_logit")
