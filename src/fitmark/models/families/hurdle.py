"""A 0/1 model for being above zero, and a truncated count for how far."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.models.families.binomial import bernoulli
from fitmark.models.families.count_family import with_zero_part, zero_equation
from fitmark.models.families.family import ByRow, Slips
from fitmark.models.families.negative_binomial import NEGATIVE_BINOMIAL
from fitmark.models.families.poisson import POISSON
from fitmark.models.families.truncated import WithoutZeros
from fitmark.models.families.zero_inflated import check_zeros
from fitmark.models.links import CLOGLOG, LOGIT
from fitmark.models.rows import Rows

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


class Hurdle(WithoutZeros):
    zero_prefix, zero_columns = "zm_", "k_exog"
    expected_words = "Multiply μ by the chance of clearing the hurdle, over $1 - P(0)$ at μ"

    def described(self, setup: Setup) -> str:
        return f"a {self.base.words} hurdle model"

    def call(self, setup: Setup) -> str:
        assert setup.zero is not None
        same = setup.zero.columns == setup.design.columns and not setup.design.offset
        if same and setup.zero_link is CLOGLOG:
            dist = "negbin" if self.has_alpha else "poisson"
            return f'`HurdleCountModel` with `dist="{dist}"`{self.advice}'
        truncated = setup.as_family(self.sibling("truncated"))
        return (
            f"a pair of fits: a {setup.zero_link} model of being above 0, and on those rows "
            + truncated.family.call(truncated)
        )

    def equations(self, fit: Fit) -> list[str]:
        return [
            zero_equation(fit, "For the chance $p$ of a count above 0"),
            *super().equations(fit),
        ]

    def check(self, setup: Setup) -> None:
        super().check(setup)
        check_zeros(setup)

    def slips(self, right: Setup) -> Slips:
        yield "no-zero-part", right.as_family(self.base)
        inflated = right.as_family(self.sibling("zero_inflated"))
        yield "inflation-for-hurdle", replace(inflated, zero_link=LOGIT)
        yield from super().slips(right)

    def parts(self, setup: Setup) -> tuple[Setup, Setup]:
        assert setup.zero is not None
        rows = Rows(setup.fit.table[setup.problem.y > 0], setup.rows)
        counts = setup.as_family(self.sibling("truncated"))
        above = replace(setup.response, code=f"({setup.response.code}) > 0")
        return (
            replace(counts, rows=rows, design=replace(counts.design, rows=rows)),
            replace(
                setup.as_family("binomial"), link=setup.zero_link, design=setup.zero, response=above
            ),
        )

    def of_problem(self, problem: Problem, theta: np.ndarray, alpha: Any) -> ByRow:
        above = problem.y > 0
        counts = ByRow(*(above * part for part in super().of_problem(problem, theta, alpha)))
        zeros = bernoulli(problem.zero_link, 1.0 * above, problem.zero_eta(theta))
        return with_zero_part(counts, zeros, self.has_alpha)


HURDLE_POISSON = Hurdle.of("hurdle", POISSON, "HurdleCountModel TruncatedLFPoisson")
HURDLE_NEGATIVE_BINOMIAL = Hurdle.of(
    "hurdle", NEGATIVE_BINOMIAL, "HurdleCountModel TruncatedLFNegativeBinomialP"
)
