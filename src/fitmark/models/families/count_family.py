"""What the families of counts share."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.models import latex
from fitmark.models.families.family import ByRow, Curve, Family, Slips, Statistics, check_counts
from fitmark.models.links import LOG

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup

SMALLEST_ALPHA = 1e-5


class CountFamily(Family):
    links = (LOG,)
    counts = True

    def by_row(self, y: np.ndarray, eta: np.ndarray, alpha: Any) -> ByRow:
        """In η, and then in log alpha if the family has one."""
        raise NotImplementedError

    def of_problem(self, problem: Problem, theta: np.ndarray, alpha: Any) -> ByRow:
        return self.by_row(problem.y, problem.eta(theta), alpha)

    def equations(self, fit: Fit) -> list[str]:
        lines = [rf"$\log \mu = {latex.right_side(fit.design, fit.coefficients[0])}$"]
        if fit.alpha:
            alpha = latex.figure(fit.alpha)
            whose = "The" if self.glm else "The underlying negative binomial's"
            lines.append(rf"{whose} variance is $\mu + \alpha\mu^2$, with $\alpha = {alpha}$.")
        return lines

    def check(self, setup: Setup) -> None:
        check_counts(setup)
        super().check(setup)

    def slips(self, right: Setup) -> Slips:
        line = right.as_family("linear")
        yield "ols-for-counts", replace(line, design=replace(line.design, offset=None))

    def start(self, problem: Problem) -> np.ndarray:
        y = problem.y
        return problem.x.T @ (np.log((y + y.mean()) / 2) - problem.offset) / len(y)

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        alpha = np.exp(theta[-1]) if problem.free_alpha else problem.alpha
        matrices = [problem.x] + ([] if problem.z is None else [problem.z])
        matrices += [np.ones((len(problem.y), 1))] * problem.free_alpha
        height, *rest = self.of_problem(problem, theta, alpha).curve(problem.weights, *matrices)
        if problem.free_alpha and np.exp(theta[-1]) < SMALLEST_ALPHA / 10:
            height = -np.inf
        return height, rest[0], rest[1]

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        return Statistics(problem.weights @ self.of_problem(problem, parameters, alpha).height)

    def probability(self, count: Any, mean: Any, alpha: Any, zero: Any = None) -> Any:
        y, eta = np.broadcast_arrays(np.asarray(count, float), np.log(mean))
        return np.exp(self.by_row(y.ravel(), eta.ravel(), alpha).height).reshape(y.shape)[()]


class BuiltOnCounts(CountFamily):
    """The Poisson or the negative binomial, with its zeros treated in another way."""

    base: CountFamily
    noise = 3e-3
    zero_columns = ""
    """The attribute in which statsmodels' model counts the terms for zeros."""

    @classmethod
    def of(cls, kind: str, base: CountFamily, fitted_by: str) -> BuiltOnCounts:
        family = cls(f"{kind}_{base}")
        family.base, family.has_alpha = base, base.has_alpha
        family.fitted_by = {fitted_by: ""}
        return family

    @property
    def optimiser(self) -> str:
        # From statsmodels' own start, BFGS often stays put and Newton's method runs off to NaN.
        if not (self.has_alpha or self.zero_columns):
            return super().optimiser
        zeros = f"[0] * model.{self.zero_columns} + " * bool(self.zero_columns)
        counts = "*sm.Poisson(model.endog, model.exog).fit().params" + ", 0.1" * self.has_alpha
        return f'start_params={zeros}[{counts}], method="newton", maxiter=100'

    def sibling(self, kind: str) -> str:
        return f"{kind}_{self.base}"

    def slips(self, right: Setup) -> Slips:
        if self.has_alpha:
            simpler = self.removesuffix(self.base) + "poisson"
            yield "poisson-for-negative-binomial", right.as_family(simpler)

    def start(self, problem: Problem) -> np.ndarray:
        start = replace(problem, family=self.base, z=None).white_maximum()
        width = problem.x.shape[1]
        # Where the zeros explain all the spread the base's alpha is 0, which is no place to start.
        alpha = np.maximum(start[width:], np.log(0.05))
        return np.concatenate([start[:width], np.zeros(problem.size - width), alpha])


def with_zero_part(counts: ByRow | None, zeros: ByRow, has_alpha: bool) -> ByRow:
    """The sum of a count's and a 0/1 outcome's log-likelihoods, in η, the zero part, log alpha."""
    size, rows = 2 + has_alpha, len(zeros.height)
    slope, bend = np.zeros((size, rows)), np.zeros((size, size, rows))
    slope[1], bend[1, 1] = zeros.slope[0], zeros.bend[0, 0]
    if counts is None:
        return ByRow(zeros.height, slope, bend)
    slope[::2], bend[::2, ::2] = counts.slope, counts.bend
    return ByRow(counts.height + zeros.height, slope, bend)


def zero_equation(fit: Fit, lead: str) -> str:
    assert fit.zero is not None
    return f"{lead}, {fit.zero.family.equations(fit.zero)[0]}"
