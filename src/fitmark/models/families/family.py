"""What a family provides: its traits, its likelihood, its words and its usual mistaken fits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fitmark.errors import ModelError, Unavailable
from fitmark.models.links import Link

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.model import Model
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup

Slips = Iterator[tuple[str, "Setup"]]
Curve = tuple[float, np.ndarray, np.ndarray]
"""The log-likelihood up to a constant, each row's weighted score, and the information matrix."""


class Statistics(NamedTuple):
    """NaN stands for a figure that the family lacks, or that needs another fit."""

    log_likelihood: float = np.nan
    null_log_likelihood: float = np.nan
    deviance: float = np.nan
    null_deviance: float = np.nan
    pearson: float = np.nan


class ByRow(NamedTuple):
    """Each row's log-likelihood, and its derivatives in η and in any other linear predictors."""

    height: np.ndarray
    slope: np.ndarray
    """Predictors by rows."""
    bend: np.ndarray
    """Minus the second derivatives: predictors by predictors by rows."""

    @classmethod
    def in_eta(cls, height: np.ndarray, slope: np.ndarray, bend: np.ndarray) -> ByRow:
        return cls(height, slope[None], bend[None, None])

    def curve(self, weights: np.ndarray, *matrices: np.ndarray) -> Curve:
        """Given each predictor's columns."""
        pairs = list(enumerate(matrices))
        scores = np.hstack([x * (weights * self.slope[i])[:, None] for i, x in pairs])
        blocks = [[(x.T * (weights * self.bend[i, j])) @ z for j, z in pairs] for i, x in pairs]
        return weights @ self.height, scores, np.block(blocks)


class Family(str):
    """A family is also its name, so it equals the name in a captured fit."""

    links: tuple[Link, ...] = ()
    """Those that it takes. The first is the usual one."""
    binary = False
    """The outcome is 0 or 1, or x out of n."""
    counts = False
    categorical = False
    glm = False
    """It has one equation, and a variance that follows from the mean."""
    has_intercept = True
    has_cutpoints = False
    has_equations = False
    """One for each category but the baseline."""
    has_strata = False
    has_alpha = False
    has_scale = False
    zero_prefix = ""
    """What statsmodels puts before the terms of the part for zeros, if there is such a part."""
    expected_words = ""
    """How `expected` follows from μ, for a worked solution."""
    fitted_by: Mapping[str, str] = {}
    """The classes that fit it, named as in a captured fit, each with its link if that is fixed."""
    noise = 0.0
    """How far from the maximum statsmodels' optimisers stop, in standard errors."""

    @property
    def words(self) -> str:
        return self.replace("_", " ").replace("zero ", "zero-").replace("poisson", "Poisson")

    @property
    def optimiser(self) -> str:
        """The options with which statsmodels' `model.fit` reaches the maximum."""
        # From statsmodels' own start, Newton's method often steps to a negative alpha.
        return 'method="bfgs", maxiter=1000' if self.has_alpha else 'method="newton", maxiter=100'

    def described(self, setup: Setup) -> str:
        """Such as "a Poisson model"."""
        return f"a {self.words} model"

    def call(self, setup: Setup) -> str:
        """How to fit it in statsmodels. It gives no value away."""
        raise NotImplementedError

    def equations(self, fit: Fit) -> list[str]:
        raise NotImplementedError

    def check(self, setup: Setup) -> None:
        """Raises ModelError unless the outcome suits the family."""
        if np.ptp(setup.problem.y) == 0 and not setup.response.trials:
            name = setup.response.name
            raise ModelError(f'"{name}" is the same in every row, so there is nothing to fit.')

    def slips(self, right: Setup) -> Slips:
        """The wrong families, links and outcomes that students fit in its place."""
        yield from ()

    def informations(self, model: Model) -> list[dict[str, Any]]:
        """The information matrices that libraries use, as options of `Setup.reported`."""
        return [{}]

    def parts(self, setup: Setup) -> tuple[Setup, Setup] | None:
        """The count and the 0/1 outcome, if they can be fitted one at a time."""
        return None

    def centres(self, problem: Problem) -> np.ndarray:
        """What may be taken from the predictors, because no intercept is estimated."""
        return np.zeros(problem.x.shape[1])

    def start(self, problem: Problem) -> np.ndarray:
        """For orthonormal columns. A free alpha comes last, as its log."""
        return np.zeros(problem.size)

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        raise NotImplementedError

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        raise NotImplementedError

    def mean(self, fit: Fit, eta: np.ndarray) -> np.ndarray:
        """The inverse link, from rows by equations. Categories get a column each."""
        return fit.link.mean(eta[:, 0])

    def expected(self, fit: Fit, mean: Any, zero: Any) -> Any:
        """The outcome's expectation, from `mean` and the probability from a part for zeros."""
        return mean

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        """Of the outcome, for one trial and a dispersion of 1."""
        raise Unavailable(f"The outcome of {self.words} models has no variance function.")

    def unit_deviance(self, y: Any, mean: Any, alpha: Any) -> Any:
        """Each row's part of a GLM's deviance, for one trial."""
        raise NotImplementedError

    def probability(self, count: Any, mean: Any, alpha: Any, zero: Any = None) -> Any:
        """Of one value of a count."""
        raise Unavailable(f"The outcome of {self.words} models is not a count.")


def check_counts(setup: Setup) -> None:
    y = setup.rows.numbers(setup.response.code)
    if ((y < 0) | (y != np.round(y))).any():
        raise ModelError(f'"{setup.response.name}" must hold counts: whole numbers from 0.')
