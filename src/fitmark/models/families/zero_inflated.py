"""A count that is mixed with rows that are always 0."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.errors import ModelError
from fitmark.models.design import Column
from fitmark.models.families.binomial import bernoulli
from fitmark.models.families.count_family import BuiltOnCounts, with_zero_part, zero_equation
from fitmark.models.families.family import ByRow, Slips
from fitmark.models.families.negative_binomial import NEGATIVE_BINOMIAL
from fitmark.models.families.poisson import POISSON
from fitmark.models.links import CLOGLOG, LOGIT

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.model import Model
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


def check_zeros(setup: Setup) -> None:
    if setup.problem.y.min() > 0:
        raise ModelError(
            f'"{setup.response.name}" is never 0, so the part for zeros has nothing to fit. '
            "Use a truncated model."
        )


class ZeroInflated(BuiltOnCounts):
    zero_prefix, zero_columns = "inflate_", "k_inflate"
    expected_words = "Multiply μ by the chance of not being an excess zero"

    def call(self, setup: Setup) -> str:
        name = "NegativeBinomialP" if self.has_alpha else "Poisson"
        link = "" if setup.zero_link is LOGIT else f', `inflation="{setup.zero_link}"`'
        return (
            f"`sm.ZeroInflated{name}` with `exog_infl=` (which needs its own constant){link} and "
            f"`model.fit({self.optimiser})`"
        )

    def equations(self, fit: Fit) -> list[str]:
        return [*super().equations(fit), zero_equation(fit, "For the chance $p$ of an excess zero")]

    def check(self, setup: Setup) -> None:
        super().check(setup)
        check_zeros(setup)

    def slips(self, right: Setup) -> Slips:
        assert right.zero is not None
        yield "no-zero-part", right.as_family(self.base)
        hurdle = right.as_family(self.sibling("hurdle"))
        same_terms = replace(right.design, offset=None)
        yield "hurdle-for-inflation", replace(hurdle, zero=same_terms, zero_link=CLOGLOG)
        if right.zero.variables:
            yield "zero-part-terms", replace(right, zero=replace(right.zero, columns=(Column(),)))
        yield from super().slips(right)

    def informations(self, model: Model) -> list[dict[str, Any]]:
        in_statsmodels = model.zero_link is LOGIT and not self.has_alpha
        return [{}, *[{"parts_apart": True}] * in_statsmodels]

    def start(self, problem: Problem) -> np.ndarray:
        assert problem.z is not None
        start = super().start(problem)
        half_the_zeros = np.average(problem.y == 0, weights=problem.weights) / 2
        flat = problem.z.mean(axis=0) * problem.zero_link.eta(half_the_zeros)
        start[problem.x.shape[1] : problem.size] = flat
        return start

    def of_problem(self, problem: Problem, theta: np.ndarray, alpha: Any) -> ByRow:
        link, eta = problem.zero_link, problem.zero_eta(theta)
        counts = self.base.of_problem(problem, theta, alpha)
        drawn = with_zero_part(counts, bernoulli(link, 0, eta), self.has_alpha)
        always = with_zero_part(None, bernoulli(link, 1, eta), self.has_alpha)
        height = np.where(problem.y, drawn.height, np.logaddexp(drawn.height, always.height))
        share, gap = -np.expm1(drawn.height - height), always.slope - drawn.slope
        bend = drawn.bend + share * (always.bend - drawn.bend - (1 - share) * gap * gap[:, None])
        return ByRow(height, drawn.slope + share * gap, bend)

    def expected(self, fit: Fit, mean: Any, zero: Any) -> Any:
        return (1 - zero) * mean

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        return (1 - zero) * (self.base.variance(mean, alpha) + zero * mean**2)

    def probability(self, count: Any, mean: Any, alpha: Any, zero: Any = None) -> Any:
        drawn = self.base.probability(count, mean, alpha)
        return (1 - zero) * drawn + zero * (np.asarray(count) == 0)


ZERO_INFLATED_POISSON = ZeroInflated.of("zero_inflated", POISSON, "ZeroInflatedPoisson")
ZERO_INFLATED_NEGATIVE_BINOMIAL = ZeroInflated.of(
    "zero_inflated", NEGATIVE_BINOMIAL, "ZeroInflatedNegativeBinomialP"
)
