"""A model with its data in place, ready to fit. A mistaken fit is one of these, altered."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitmark.models.covariance import covariance_of
from fitmark.models.design import Column, Design
from fitmark.models.families import BINOMIAL, FAMILIES, Family
from fitmark.models.fit import Fit
from fitmark.models.links import LINKS, LOGIT, Link
from fitmark.models.outcome import Outcome
from fitmark.models.problem import Problem
from fitmark.models.rows import Rows


@dataclass(frozen=True, eq=False)
class Setup:
    family: Family
    link: Link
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
    zero: Design | None = None
    """The part for zeros, of a zero-inflated or hurdle model."""
    zero_link: Link = LOGIT
    groups: str | None = None
    """The expression for a conditional logit's strata, or for clusters."""
    cov_type: str = "nonrobust"
    small_sample: str = "statsmodels"
    """Whose factor a sandwich has."""
    expected: bool = False
    """Standard errors come from the expected information, as a GLM's do, not the observed."""
    parts_apart: bool = False
    """The information leaves out what the two parts share, as `ZeroInflatedPoisson`'s does."""
    frequency: bool = False
    """A row of weight 3 counts as three rows."""

    def __post_init__(self) -> None:
        # A name stands for its entry in the table.
        object.__setattr__(self, "family", FAMILIES[self.family])
        object.__setattr__(self, "link", LINKS[self.link])

    @classmethod
    def behind(cls, fit: Fit) -> "Setup":
        """The model that a fit is of, with the usual standard errors."""
        rows = fit.design.on(None)
        setup = cls(fit.family, fit.link, fit.design, rows, fit.need("response"), fit.categories)
        setup = replace(setup, baseline=fit.baseline, groups=fit.groups)
        return replace(setup, zero=fit.zero.design, zero_link=fit.zero.link) if fit.zero else setup

    def as_family(self, name: str) -> "Setup":
        """The same terms in another family, with its usual link."""
        family, columns = FAMILIES[name], self.design.columns
        if family.has_intercept and not self.family.has_intercept:
            columns = (Column(), *columns)
        return replace(
            self,
            family=family,
            link=family.links[0],
            design=replace(self.design, columns=columns),
            zero=self.zero if family.zero_prefix else None,
            parts_apart=False,
        )

    def reported(self, hold_alpha: bool = False, **conventions: Any) -> "Setup":
        """The same estimates, with standard errors by other conventions."""
        if hold_alpha:
            return replace(self, alpha=self.problem.fitted_alpha, **conventions)
        other = replace(self, **conventions)
        vars(other)["problem"] = self.problem
        return other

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
            self.zero.matrix(self.rows) if self.zero else None,
            self.zero_link,
            self.rows.levels(self.groups)[0] if self.groups else None,
        )

    @cached_property
    def fit(self) -> Fit:
        problem, size = self.problem, self.problem.size
        n = round(problem.weights.sum()) if self.frequency else self.rows.count
        scale = self._dispersion() / max(n - size, 1) if self.has_scale else 1.0
        covariance = covariance_of(self) * (scale if self.cov_type == "nonrobust" else 1)
        figures = [None if np.isnan(figure) else float(figure) for figure in problem.best]
        zero = None
        if self.zero:
            zero = Fit(BINOMIAL, self.zero_link, self.zero, np.zeros((1, len(self.zero.columns))))
        return Fit(
            self.family,
            self.link,
            self.design,
            np.zeros((problem.equations, len(self.design.columns))),
            np.zeros(problem.cutpoints),
            covariance[:size, :size],
            self.categories,
            self.baseline,
            problem.fitted_alpha,
            scale,
            n=n,
            parameter_count=size + problem.free_alpha,
            df_residual=n - size,
            log_likelihood=figures[0],
            null_log_likelihood=figures[1],
            deviance=figures[2],
            null_deviance=figures[3],
            pearson_chi2=figures[4],
            response=self.response,
            zero=zero,
            groups=self.groups,
            log_alpha_covariance=covariance[-1] if problem.free_alpha else None,
            converged=problem.maximum[2],
        ).with_parameters(problem.parameters)

    @property
    def has_scale(self) -> bool:
        return self.family.has_scale or self.dispersion is not None

    @property
    def title(self) -> str:
        """Such as "a Poisson model"."""
        return self.family.described(self)

    @property
    def call(self) -> str:
        """How to fit it in statsmodels, as sentences. It gives no value away."""
        lines = [f"Use {self.family.call(self)}."]
        if self.response.weight and self.family.has_scale:
            lines.append("Give it `weights=`.")
        elif self.response.weight and self.family.glm and not self.family.has_alpha:
            lines.append(f"Give it `{'freq' if self.frequency else 'var'}_weights=`.")
        elif self.response.weight:
            lines.append("Repeat each row by its weight first, with `index.repeat`.")
        if self.cov_type != "nonrobust":
            groups = ', cov_kwds={"groups": ...}' * (self.cov_type == "cluster")
            lines.append(f'Fit it with `cov_type="{self.cov_type}"{groups}`.')
        return " ".join(lines)

    def _dispersion(self) -> float:
        problem = self.problem
        if self.dispersion == "unweighted":
            p = self.link.mean(problem.eta(problem.parameters))
            return float(((problem.y - p) ** 2 / (p * (1 - p))).sum())
        return float(
            problem.best.deviance if self.dispersion == "deviance" else problem.best.pearson
        )
