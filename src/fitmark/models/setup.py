"""A model with its data in place, ready to fit. A mistaken fit is one of these, altered."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitmark.models.design import Design
from fitmark.models.fit import Family, Fit
from fitmark.models.newton import Estimates, Problem, solve
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows


@dataclass(frozen=True, eq=False)
class Setup:
    family: Family
    link: str
    design: Design
    rows: Rows
    response: Outcome
    categories: tuple[str, ...] = ()
    baseline: str | None = None
    dispersion: str | None = None
    """"pearson" or "deviance" for a quasi family; "unweighted" is Pearson without the trials."""
    weighted: bool = True
    alpha: float | None = None
    ridge: float = 0.0

    @property
    def coded(self) -> tuple[str, ...]:
        """The categories in the solver's order, which has a baseline first."""
        return tuple(sorted(self.categories, key=lambda category: category != self.baseline))

    @cached_property
    def problem(self) -> Problem:
        return Problem(
            self.family,
            self.link,
            self.design.matrix(self.rows),
            self.response.values(self.rows, self.coded),
            self.response.weights(self.rows) if self.weighted else np.ones(self.rows.count),
            self.design.offsets(self.rows),
            self.alpha,
            self.ridge,
        )

    @cached_property
    def estimates(self) -> Estimates:
        estimates = solve(self.problem)
        return self._as_count_model(estimates) if estimates.alpha else estimates

    @cached_property
    def fit(self) -> Fit:
        estimates, statistics = self.estimates, self.estimates.statistics
        count = estimates.coefficients.size + estimates.cutpoints.size
        df_residual = self.rows.count - count
        scale = self._dispersion() / max(df_residual, 1) if self.has_scale else 1.0
        figures = [None if np.isnan(figure) else float(figure) for figure in statistics]
        return Fit(
            self.family,
            self.link,
            self.design,
            estimates.coefficients,
            estimates.cutpoints,
            estimates.covariance * scale,
            self.categories,
            self.baseline,
            estimates.alpha,
            scale,
            n=self.rows.count,
            parameter_count=count + (estimates.alpha is not None and self.alpha is None),
            df_residual=df_residual,
            log_likelihood=figures[0],
            null_log_likelihood=figures[1],
            deviance=figures[2],
            null_deviance=figures[3],
            pearson_chi2=figures[4],
            response=self.response,
        )

    @property
    def has_scale(self) -> bool:
        return self.family == "linear" or self.dispersion is not None

    def _dispersion(self) -> float:
        if self.dispersion == "unweighted":
            p = replace(self, dispersion=None).fit.predict()
            return float(((self.problem.y - p) ** 2 / (p * (1 - p))).sum())
        statistics = self.estimates.statistics
        return float(statistics.deviance if self.dispersion == "deviance" else statistics.pearson)

    def _as_count_model(self, estimates: Estimates) -> Estimates:
        """Adds the negative binomial's null model, which has no closed form."""
        problem = self.problem
        flat = replace(problem, x=np.ones((len(problem.y), 1)))
        free = solve(flat).statistics
        held = solve(replace(flat, alpha=estimates.alpha)).statistics
        statistics = estimates.statistics._replace(
            null_log_likelihood=free.log_likelihood, null_deviance=held.deviance
        )
        if self.alpha is None:
            return replace(estimates, statistics=statistics)
        # With alpha held fixed, GLMs report the expected information.
        mean = np.exp(problem.x @ estimates.coefficients[0] + problem.offset)
        root = np.linalg.pinv(problem.x * np.sqrt(mean / (1 + self.alpha * mean))[:, None])
        return replace(estimates, statistics=statistics, covariance=root @ root.T)
