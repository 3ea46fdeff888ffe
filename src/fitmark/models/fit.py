"""A fitted model as a value: all that a quantity may compute from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax

from fitmark.answers.values import label
from fitmark.errors import Unavailable
from fitmark.models.design import Design
from fitmark.models.names import listed
from fitmark.models.outcome import Outcome

Family = Literal["linear", "binomial", "poisson", "negative_binomial", "ordinal", "multinomial"]

INVERSE_LINKS: dict[str, Callable[[Any], Any]] = {
    "identity": lambda eta: eta,
    "logit": expit,
    "probit": ndtr,
    "log": np.exp,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
}


def means(family: str, link: str, eta: np.ndarray, cutpoints: np.ndarray) -> np.ndarray:
    """From rows by equations. Categories get a column each, a multinomial's baseline first."""
    if family == "multinomial":
        return softmax(np.column_stack([np.zeros(len(eta)), eta]), axis=1)
    if family == "ordinal":
        return np.diff(INVERSE_LINKS[link](cutpoints - eta), prepend=0, append=1)
    return INVERSE_LINKS[link](eta[:, 0])


@dataclass(frozen=True, eq=False)
class Fit:
    """The same type for a reference fit, published output, a mistaken fit and a student's own.

    What a fit lacks is None, and a method that needs it raises `Unavailable`. Terms are named
    "Intercept", "fico", "ses[middle]", "log(pupils)" and "ses[middle]:write"; patsy's spellings
    are understood too. `dataclasses.replace` makes a cheap copy with anything changed.
    """

    family: Family
    """A logit is "binomial". So is a quasibinomial, with its own `scale`."""
    link: str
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

    def need(self, name: str) -> float:
        """A field that may be None, such as "log_likelihood", "n" or "alpha"."""
        value = getattr(self, name)
        if value is None:
            raise Unavailable(f"This model has no {name.replace('_', ' ')}.")
        return value

    @property
    def terms(self) -> tuple[str, ...]:
        return self.design.terms

    @property
    def equations(self) -> tuple[str, ...]:
        """The category of each row of a multinomial's `coefficients`."""
        return tuple(c for c in self.categories if c != self.baseline) if self.baseline else ()

    @property
    def df_model(self) -> int:
        """The coefficients that the null model lacks, over all equations."""
        return len(self.coefficients) * sum(bool(c.factors) for c in self.design.columns)

    @property
    def parameters(self) -> np.ndarray:
        """The coefficients, equation by equation, then the cutpoints."""
        return np.concatenate([self.coefficients.ravel(), self.cutpoints])

    def with_parameters(self, parameters: np.ndarray) -> "Fit":
        """A copy that predicts from other `parameters`. Its statistics stay as they are."""
        size = self.coefficients.size
        coefficients = np.reshape(parameters[:size], self.coefficients.shape)
        return replace(self, coefficients=coefficients, cutpoints=np.asarray(parameters[size:]))

    def category(self, category: object) -> int:
        """Its position in `categories`."""
        if label(category) not in self.categories:
            raise Unavailable(
                f'The model has no category "{category}". It has {listed(self.categories)}.'
            )
        return self.categories.index(label(category))

    def position(self, term: str, category: object = None) -> int:
        """Where a coefficient stands in `parameters` and `covariance`."""
        column = self.design.position(term)
        if category is None and self.family != "multinomial":
            return column
        if label(category) not in self.equations:
            raise Unavailable(f"Name one of the model's equations: {listed(self.equations)}.")
        return self.equations.index(label(category)) * len(self.terms) + column

    def coefficient(self, term: str, category: object = None) -> float:
        """A multinomial needs the category. Its baseline's coefficients are 0."""
        if self.baseline is not None and label(category) == self.baseline:
            self.design.position(term)
            return 0.0
        return float(self.coefficients.flat[self.position(term, category)])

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
        shape = eta.shape[:-1] if self.family == "multinomial" else eta.shape
        values = means(self.family, self.link, rows, self.cutpoints)
        if self.baseline is not None:
            order = (self.baseline, *self.equations)
            values = values[:, [order.index(category) for category in self.categories]]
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
        return eta if self.family == "multinomial" else eta[:, 0]

    def predict(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Probabilities or expected values: one per row, or per row and category."""
        return self.mean(self.eta(table))

    def outcome(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """Numbers, proportions for x out of n, or positions in `categories`."""
        return self._response().values(self.design.on(table), self.categories)

    def trials(self, table: pd.DataFrame | None = None) -> np.ndarray:
        """The n of x out of n; otherwise ones."""
        return self._response().weights(self.design.on(table))

    def rebased(self, baseline: object) -> "Fit":
        """The same multinomial model against another baseline."""
        new = replace(self, baseline=self.categories[self.category(baseline)])
        contrasts = np.array(
            [[(old == c) - (old == new.baseline) for old in self.equations] for c in new.equations]
        )
        change = np.kron(contrasts, np.eye(len(self.terms)))
        covariance = None if self.covariance is None else change @ self.covariance @ change.T
        return replace(new, coefficients=contrasts @ self.coefficients, covariance=covariance)

    def with_equations_swapped(self, first: int, second: int) -> "Fit":
        order = np.arange(len(self.coefficients))
        order[[first, second]] = second, first
        moved = np.arange(self.coefficients.size).reshape(self.coefficients.shape)[order].ravel()
        covariance = None if self.covariance is None else self.covariance[np.ix_(moved, moved)]
        return replace(self, coefficients=self.coefficients[order], covariance=covariance)

    def _response(self) -> Outcome:
        if self.response is None:
            raise Unavailable("A published model has no outcome column.")
        return self.response
