"""The ordinal model: link P(Y <= j) = cutpoint j - η."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fitmark.models import latex
from fitmark.models.families.binomial import link_slip
from fitmark.models.families.categories import CategoryFamily
from fitmark.models.families.family import Curve, Slips
from fitmark.models.links import CLOGLOG, LOGIT, PROBIT

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup

# Beyond the first and last cutpoints. Far enough for every link, and its exponential is finite.
_FAR = 600.0


class Ordinal(CategoryFamily):
    links = (LOGIT, PROBIT, CLOGLOG)
    has_cutpoints = True
    has_intercept = False
    noise = 1e-3
    fitted_by = dict.fromkeys(["OrderedModel"], "")

    def described(self, setup: Setup) -> str:
        return f"an ordinal {setup.link} model"

    def call(self, setup: Setup) -> str:
        return f"`OrderedModel` with `distr={setup.link.distr}`"

    def equations(self, fit: Fit) -> list[str]:
        order = " < ".join(map(latex.text, fit.categories))
        cuts = (f"c_{{{j}}} = {latex.figure(cut)}" for j, cut in enumerate(fit.cutpoints, 1))
        left = r"P(Y \le j)".join(fit.link.maths.rsplit("P", 1))
        return [
            rf"With ${order}$, ${left} = c_j - \eta$.",
            rf"$\eta = {latex.right_side(fit.design, fit.coefficients[0])}$",
            f"The cutpoints are ${', '.join(cuts)}$.",
        ]

    def slips(self, right: Setup) -> Slips:
        yield link_slip(right)
        unordered = replace(right.as_family("multinomial"), baseline=right.categories[0])
        yield "multinomial-for-ordinal", unordered
        yield "order-reversed", replace(right, categories=right.categories[::-1])
        alphabetical = right.rows.levels(right.response.code)[1]
        if alphabetical not in (right.categories, right.categories[::-1]):
            yield "order-alphabetical", replace(right, categories=alphabetical)

    def centres(self, problem: Problem) -> np.ndarray:
        return problem.x.mean(axis=0)

    def start(self, problem: Problem) -> np.ndarray:
        below = np.cumsum(np.bincount(problem.y, problem.weights))[:-1] / problem.weights.sum()
        return np.append(np.zeros(problem.x.shape[1]), problem.link.eta(below))

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        x, y, w, link = problem.x, problem.y, problem.weights, problem.link
        cuts = np.array([-np.inf, *theta[x.shape[1] :], np.inf])
        edges = np.clip(np.array([cuts[y + 1], cuts[y]]) - problem.eta(theta), -_FAR, _FAR)
        below, above = link.mean(edges), np.exp(link.log_complement(edges))
        p = np.where(edges[1] > 0, above[1] - above[0], below[0] - below[1])
        density = np.exp(link.log_slope(edges)) / p
        tilt = w * density * link.tilt(edges)
        which = np.arange(len(cuts) - 2)
        upper = np.column_stack([-x, y[:, None] == which])
        lower = np.column_stack([-x, y[:, None] == which + 1])
        scores = upper * density[0, :, None] - lower * density[1, :, None]
        weighted = scores * w[:, None]
        bend = (upper.T * tilt[0]) @ upper - (lower.T * tilt[1]) @ lower
        return w @ np.log(p), weighted, weighted.T @ scores - bend

    def mean(self, fit: Fit, eta: np.ndarray) -> np.ndarray:
        return np.diff(fit.link.mean(fit.cutpoints - eta), prepend=0, append=1)


ORDINAL = Ordinal("ordinal")
