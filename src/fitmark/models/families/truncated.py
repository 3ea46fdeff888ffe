"""Counts that cannot be 0."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from fitmark.errors import ModelError
from fitmark.models.families.count_family import BuiltOnCounts
from fitmark.models.families.family import ByRow, Slips
from fitmark.models.families.negative_binomial import NEGATIVE_BINOMIAL
from fitmark.models.families.poisson import POISSON

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.setup import Setup


class WithoutZeros(BuiltOnCounts):
    """A truncated count, and a hurdle's: `zero` is the chance of being above 0, or None for 1."""

    @property
    def advice(self) -> str:
        return f", and then `model.fit({self.optimiser})`"

    def by_row(self, y: np.ndarray, eta: np.ndarray, alpha: Any) -> ByRow:
        seen, zero = self.base.by_row(y, eta, alpha), self.base.by_row(0 * y, eta, alpha)
        odds = 1 / np.expm1(-zero.height)
        return ByRow(
            seen.height - np.log(-np.expm1(zero.height)),
            seen.slope + odds * zero.slope,
            seen.bend + odds * zero.bend - odds * (1 + odds) * zero.slope * zero.slope[:, None],
        )

    def _factor(self, mean: Any, alpha: Any, zero: Any) -> Any:
        """What multiplies the base's probability of each count above 0."""
        return (1 if zero is None else zero) / (1 - self.base.probability(0, mean, alpha))

    def expected(self, fit: Fit, mean: Any, zero: Any) -> Any:
        return mean * self._factor(mean, fit.alpha, zero)

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        factor = self._factor(mean, alpha, zero)
        return factor * (self.base.variance(mean, alpha) + mean**2) - (factor * mean) ** 2

    def probability(self, count: Any, mean: Any, alpha: Any, zero: Any = None) -> Any:
        above = self.base.probability(count, mean, alpha) * self._factor(mean, alpha, zero)
        return np.where(np.asarray(count) > 0, above, 0 if zero is None else 1 - zero)[()]


class Truncated(WithoutZeros):
    expected_words = "Divide μ by $1 - P(0)$ at that mean"

    def described(self, setup: Setup) -> str:
        return f"a zero-{self.words} model"

    def call(self, setup: Setup) -> str:
        return f"`TruncatedLF{'NegativeBinomialP' if self.has_alpha else 'Poisson'}`{self.advice}"

    def check(self, setup: Setup) -> None:
        super().check(setup)
        if (setup.problem.y == 0).any():
            raise ModelError(
                f'"{setup.response.name}" is 0 in some rows, which a truncated model cannot hold. '
                f'Leave them out with rows="{setup.response.name} > 0", or use a hurdle model.'
            )

    def slips(self, right: Setup) -> Slips:
        yield "not-truncated", right.as_family(self.base)
        yield from super().slips(right)


TRUNCATED_POISSON = Truncated.of("truncated", POISSON, "TruncatedLFPoisson")
TRUNCATED_NEGATIVE_BINOMIAL = Truncated.of(
    "truncated", NEGATIVE_BINOMIAL, "TruncatedLFNegativeBinomialP"
)
