"""A fitted model as a value: all that a quantity may compute from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.values import label
from fitmark.errors import Unavailable
from fitmark.models.design import Design
from fitmark.models.families import FAMILIES, Family
from fitmark.models.families.family import Statistics
from fitmark.models.links import LINKS, Link
from fitmark.models.names import listed
from fitmark.models.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Fit:
    """The same type for a reference fit, published output, a mistaken fit and a student's own.

    What a fit lacks is None, and a method that needs it raises `Unavailable`. Terms are named
    "Intercept", "fico", "ses[middle]", "log(pupils)" and "ses[middle]:write"; patsy's spellings
    are understood too. `dataclasses.replace` makes a cheap copy with anything changed.
    """

    family: Family
    """A logit is "binomial". So is a quasibinomial, with its own `scale`."""
    link: Link
    design: Design
    coefficients: np.ndarray
    """Equations by terms. Only a multinomial has more than one equation."""
    cutpoints: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Of an ordinal model: link P(Y <= j) = cutpoints[j] - eta, with no intercept."""
    covariance: np.ndarray | None = None
    """Of `parameters`, with `scale` applied. NaN where published output does not give an entry."""
    categories: tuple[str, ...] = ()
    """In order, as text."""
    baseline: str | None = None
    alpha: float | None = None
    scale: float = 1.0
    """The dispersion in `covariance`: a quasi family's, or a linear model's residual variance."""
    n: int | None = None
    parameter_count: int | None = None
    """As AIC counts them: with cutpoints and an estimated alpha, without a residual variance."""
    df_residual: float | None = None
    log_likelihood: float | None = None
    null_log_likelihood: float | None = None
    deviance: float | None = None
    """For a linear model, the residual sum of squares."""
    null_deviance: float | None = None
    pearson_chi2: float | None = None
    response: Outcome | None = None
    zero: Fit | None = None
    """The 0/1 model of an excess zero, or in a hurdle model of a count above zero."""
    groups: str | None = None
    """The expression for a conditional logit's strata, or for clusters."""
    log_alpha_covariance: np.ndarray | None = None
    """With each of `parameters`, and last with itself, where alpha was estimated."""
    converged: bool = True

    def __post_init__(self) -> None:
        # A name stands for its entry in the table.
        object.__setattr__(self, "family", FAMILIES[self.family])
        object.__setattr__(self, "link", LINKS[self.link])

    @property
    def statistics(self) -> Statistics:
        figures = (self.log_likelihood, self.null_log_likelihood, self.deviance, self.null_deviance)
        return Statistics(*(np.nan if x is None else x for x in (*figures, self.pearson_chi2)))

    def need(self, name: str) -> Any:
        """A field that may be None, such as "log_likelihood", "n" or "alpha"."""
        value = getattr(self, name)
        if value is None:
            raise Unavailable(f"This model has no {name.replace('_', ' ')}.")
        return value

    @property
    def terms(self) -> tuple[str, ...]:
        return self.design.terms

    @property
    def all_terms(self) -> tuple[str, ...]:
        """With those of the part for zeros, named as statsmodels does: "inflate_x" or "zm_x"."""
        others = self.zero.terms if self.zero else ()
        return (*self.terms, *(self.family.zero_prefix + term for term in others))

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns of the data that its terms use."""
        others = self.zero.variables if self.zero else ()
        return tuple(dict.fromkeys((*self.design.variables, *others)))

    @property
    def equations(self) -> tuple[str, ...]:
        """The category of each row of a multinomial's `coefficients`."""
        return tuple(c for c in self.categories if c != self.baseline) if self.baseline else ()

    @property
    def df_model(self) -> int:
        """The coefficients that the null model lacks, over all equations."""
        slopes = len(self.coefficients) * sum(bool(c.factors) for c in self.design.columns)
        return slopes + (self.zero.df_model if self.zero else 0)

    @property
    def parameters(self) -> np.ndarray:
        """The coefficients, equation by equation, then the cutpoints or the part for zeros."""
        rest = self.zero.parameters if self.zero else self.cutpoints
        return np.concatenate([self.coefficients.ravel(), rest])

    def with_parameters(self, parameters: np.ndarray) -> Fit:
        """A copy that predicts from other `parameters`. Its statistics stay as they are."""
        size = self.coefficients.size
        coefficients = np.reshape(parameters[:size], self.coefficients.shape)
        rest = np.asarray(parameters[size:])
        if self.zero:
            return replace(self, coefficients=coefficients, zero=self.zero.with_parameters(rest))
        return replace(self, coefficients=coefficients, cutpoints=rest)

    def part(self, term: str) -> tuple[Fit, str]:
        """The part of the model that holds a term, and the term's name there."""
        if self.zero and term not in self.terms:
            for prefix in (self.family.zero_prefix, "zero_"):
                if term.startswith(prefix):
                    return self.zero, term.removeprefix(prefix)
        return self, term

    def category(self, category: object) -> int:
        """Its position in `categories`."""
        if label(category) not in self.categories:
            raise Unavailable(
                f'The model has no category "{category}". It has {listed(self.categories)}.'
            )
        return self.categories.index(label(category))

    def position(self, term: str, category: object = None) -> int:
        """Where a coefficient stands in `parameters` and `covariance`."""
        part, name = self.part(term)
        column = part.design.position(name) + (part is not self) * self.coefficients.size
        if category is None and not self.family.has_equations:
            return column
        if label(category) not in self.equations:
            raise Unavailable(f"Name one of the model's equations: {listed(self.equations)}.")
        return self.equations.index(label(category)) * len(self.terms) + column

    def coefficient(self, term: str, category: object = None) -> float:
        """A multinomial needs the category. Its baseline's coefficients are 0."""
        if self.baseline is not None and label(category) == self.baseline:
            self.design.position(term)
            return 0.0
        return float(self.parameters[self.position(term, category)])

    def standard_error(self, term: str, category: object = None) -> float:
        weights = np.zeros(len(self.parameters))
        weights[self.position(term, category)] = 1
        return float(np.sqrt(self.variance(weights)))

    def variance(self, weights: np.ndarray) -> float:
        """Of the weighted sum of the first `len(weights)` parameters, such as a `row`."""
        used = np.flatnonzero(weights)
        if self.covariance is not None:
            variance = weights[used] @ self.covariance[np.ix_(used, used)] @ weights[used]
            if variance >= 0:
                return float(variance)
        raise Unavailable("This model lacks the standard errors or covariances for that.")

    def row(self, at: Mapping[str, Any], means: bool = False) -> np.ndarray:
        """The value of each term for a profile, so that eta is `coefficients @ row`.

        With `means`, a variable not in `at` is at its mean, and a factor at its levels' shares.
        """
        return self.design.at(self.design.columns, at, means)

    def offset(self, at: Mapping[str, Any], means: bool = False) -> float:
        """The profile's offset, which is log(exposure); 0 for a model without one."""
        offset = self.design.offset
        return float(self.design.at([offset], at, means)[0]) if offset else 0.0

    def mean(self, eta: Any) -> np.ndarray:
        """The inverse link. For categories, the last axis has a probability for each, in order.

        A multinomial takes one eta per equation on its last axis.
        """
        eta = np.asarray(eta, float)
        rows = eta.reshape(-1, len(self.coefficients))
        shape = eta.shape[:-1] if self.family.has_equations else eta.shape
        values = self.family.mean(self, rows)
        return values.reshape(*shape, *values.shape[1:]) if shape or self.categories else values[0]

    @property
    def table(self) -> pd.DataFrame:
        """The fitted rows; the key's when a student's are unknown. Do not change them."""
        return self.design.on(None).table

    def matrix(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Rows by terms. Here and below, the table defaults to the fitted rows."""
        return self.design.matrix(self.design.on(table))

    def eta(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """The linear predictor with any offset: one per row, or per row and equation."""
        rows = self.design.on(table)
        eta = np.zeros((rows.count, len(self.coefficients))) + self.design.offsets(rows)[:, None]
        # Term by term: a matrix product can split tied rows in the last bit, and move an AUC.
        for column, slopes in zip(self.design.columns, self.coefficients.T, strict=True):
            eta += column.values(rows)[:, None] * slopes
        return eta if self.family.has_equations else eta[:, 0]

    def predict(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Probabilities or expected values: one per row, or per row and category."""
        zero = self.zero.predict(table) if self.zero else None
        return self.family.expected(self, self.mean(self.eta(table)), zero)

    def outcome_variance(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Of each row's outcome, for one trial and a dispersion of 1."""
        zero = self.zero.predict(table) if self.zero else None
        return self.family.variance(self.mean(self.eta(table)), self.alpha, zero)

    def count_probability(self, count: Any, table: pd.DataFrame | None = None) -> np.ndarray:
        """Each row's chance of that count."""
        zero = self.zero.predict(table) if self.zero else None
        return self.family.probability(count, self.mean(self.eta(table)), self.alpha, zero)

    def outcome(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Numbers, proportions for x out of n, or positions in `categories`."""
        return self._response().values(self.design.on(table), self.categories)

    def trials(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """How much each row counts: the n of x out of n, its weight, or 1."""
        return self._response().weights(self.design.on(table))

    def rebased(self, baseline: object) -> Fit:
        """The same multinomial model against another baseline."""
        new = replace(self, baseline=self.categories[self.category(baseline)])
        contrasts = np.array(
            [[(old == c) - (old == new.baseline) for old in self.equations] for c in new.equations]
        )
        change = np.kron(contrasts, np.eye(len(self.terms)))
        covariance = None if self.covariance is None else change @ self.covariance @ change.T
        return replace(new, coefficients=contrasts @ self.coefficients, covariance=covariance)

    def with_equations_swapped(self, first: int, second: int) -> Fit:
        order = np.arange(len(self.coefficients))
        order[[first, second]] = second, first
        moved = np.arange(self.coefficients.size).reshape(self.coefficients.shape)[order].ravel()
        covariance = None if self.covariance is None else self.covariance[np.ix_(moved, moved)]
        return replace(self, coefficients=self.coefficients[order], covariance=covariance)

    def _response(self) -> Outcome:
        if self.response is None:
            raise Unavailable("A published model has no outcome column.")
        return self.response
