"""A model as bare numbers, and its maximum likelihood."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitmark.errors import ModelError
from fitmark.models.families.family import Curve, Family, Statistics
from fitmark.models.links import LOGIT, Link
from fitmark.models.newton import climb, for_each_equation


@dataclass(frozen=True, eq=False)
class Problem:
    """Its parameters are a `Fit`'s. Where alpha is estimated, θ has log alpha after them."""

    family: Family
    link: Link
    x: np.ndarray
    y: np.ndarray
    """Numbers, proportions, or category codes from 0, where 0 is a multinomial's baseline."""
    weights: np.ndarray
    """The trials of x out of n, or the rows' weights."""
    offset: np.ndarray
    alpha: float | None = None
    """Holds a negative binomial's alpha fixed."""
    ridge: float = 0.0
    """The L2 penalty on a logit's slopes, as scikit-learn's 1 / C."""
    z: np.ndarray | None = None
    """The columns of the part for zeros."""
    zero_link: Link = LOGIT
    groups: np.ndarray | None = None
    """Each row's stratum or cluster, numbered from 0."""

    @property
    def categories(self) -> int:
        return int(self.y.max()) + 1 if self.family.categorical else 0

    @property
    def equations(self) -> int:
        return self.categories - 1 if self.family.has_equations else 1

    @property
    def cutpoints(self) -> int:
        return self.categories - 1 if self.family.has_cutpoints else 0

    @property
    def size(self) -> int:
        zeros = 0 if self.z is None else self.z.shape[1]
        return self.equations * self.x.shape[1] + self.cutpoints + zeros

    @property
    def free_alpha(self) -> bool:
        return self.family.has_alpha and self.alpha is None

    def eta(self, theta: np.ndarray) -> np.ndarray:
        return self.x @ theta[: self.x.shape[1]] + self.offset

    def zero_eta(self, theta: np.ndarray) -> np.ndarray:
        assert self.z is not None
        return self.z @ theta[self.x.shape[1] : self.size]

    def statistics(self, parameters: np.ndarray, alpha: float | None = None) -> Statistics:
        """At any estimates, without fitting."""
        with np.errstate(all="ignore"):
            return self.family.statistics(self, parameters, alpha)

    @cached_property
    def whitened(self) -> tuple[Problem, np.ndarray]:
        """The same with orthonormal columns, and the matrix that carries its θ back.

        They keep the information well conditioned, whatever the data's units.
        """
        centres, width = self.family.centres(self), self.x.shape[1]
        back = _whitening(self.x, centres, self.family.has_strata)
        white = replace(self, x=np.asfortranarray((self.x - centres) @ back))
        others = self.size + self.free_alpha - self.equations * width
        change = for_each_equation(back, self.equations, others)
        if self.cutpoints:
            change[width:, :width] = centres @ back
        if self.z is not None:
            zeros = np.s_[width : self.size]
            change[zeros, zeros] = _whitening(self.z, 0, False)
            white = replace(white, z=self.z @ change[zeros, zeros])
        return white, change

    def curve(self, theta: np.ndarray) -> Curve:
        """At a θ of the whitened problem."""
        white, change = self.whitened
        height, scores, information = self.family.curve(white, theta)
        if not self.ridge:
            return height, scores, information
        width = self.x.shape[1]
        slopes = change[:width, :width][np.ptp(self.x, axis=0) > 0]
        # scikit-learn penalises every category's coefficients, the baseline's too.
        spread = np.eye(self.equations) - (self.equations > 1) / (self.equations + 1)
        penalty = self.ridge * np.kron(spread, slopes.T @ slopes)
        pull = penalty @ theta
        return height - theta @ pull / 2, scores - pull / len(scores), information + penalty

    def white_maximum(self) -> np.ndarray:
        """θ, for columns that are orthonormal already."""
        return climb(lambda theta: self.family.curve(self, theta), self.family.start(self))[0]

    @cached_property
    def maximum(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """The whitened problem's θ and information, and whether they converged."""
        with np.errstate(all="ignore"):
            return climb(self.curve, self.family.start(self.whitened[0]))

    @property
    def parameters(self) -> np.ndarray:
        return (self.whitened[1] @ self.maximum[0])[: self.size]

    @property
    def fitted_alpha(self) -> float | None:
        return float(np.exp(self.maximum[0][-1])) if self.free_alpha else self.alpha

    @cached_property
    def best(self) -> Statistics:
        """At the maximum, with the null model fitted where it has no closed form."""
        statistics = self.statistics(self.parameters, self.fitted_alpha)
        if not np.isnan(statistics.null_log_likelihood):
            return statistics
        ones = np.ones((len(self.y), 1))
        free = replace(self, x=ones, z=None if self.z is None else ones)
        null = free.statistics(free.parameters, free.fitted_alpha)
        if self.family.glm:
            held = replace(free, alpha=self.fitted_alpha)
            deviance = held.statistics(held.parameters, held.alpha).deviance
            statistics = statistics._replace(null_deviance=deviance)
        return statistics._replace(null_log_likelihood=null.log_likelihood)

    def profile_limits(self, position: int, drop: float) -> np.ndarray | None:
        """Where a parameter's profile log-likelihood is `drop` below the maximum, on each side."""
        top, information, _ = self.maximum
        along = self.whitened[1][position]
        towards = np.linalg.solve(information, along)
        error = np.sqrt(along @ towards)
        free = np.linalg.svd(along[None])[2][1:].T

        def root_of_drop(errors: float) -> float:
            origin = top + errors * towards / error

            def curve(rest: np.ndarray) -> Curve:
                height, scores, information = self.curve(origin + free @ rest)
                return height, scores @ free, free.T @ information @ free

            rest = climb(curve, np.zeros(free.shape[1]))[0] if free.size else np.zeros(0)
            return np.sqrt(self.curve(top)[0] - curve(rest)[0])

        def limit(side: int) -> float:
            # The root of the drop is nearly a straight line, which suits the secant method.
            before, missed_before, errors = 0.0, -np.sqrt(drop), side * np.sqrt(2 * drop)
            for _ in range(40):
                missed = root_of_drop(errors) - np.sqrt(drop)
                if not np.isfinite(missed):
                    errors = (before + errors) / 2
                    continue
                if abs(missed) < 1e-8:
                    return errors
                step = missed * (errors - before) / (missed_before - missed)
                before, missed_before, errors = errors, missed, errors + step
            return np.nan

        with np.errstate(all="ignore"):
            limits = along @ top + error * np.array([limit(-1), limit(1)])
        return limits if np.isfinite(limits).all() else None


def _whitening(x: np.ndarray, centres: np.ndarray | float, in_groups: bool) -> np.ndarray:
    if not x.shape[1]:
        return np.empty((0, 0))
    triangle = np.linalg.qr(x - centres, mode="r")
    lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
    if len(x) <= x.shape[1] or (np.abs(np.diag(triangle)) <= 1e-9 * lengths).any():
        raise ModelError(
            "The predictors cannot be told apart in these rows: one is constant"
            f"{' within every group' * in_groups} or a combination of the others, or there are too "
            "few rows. Drop a term or use more rows."
        )
    return np.linalg.inv(triangle) * np.sqrt(len(x))
