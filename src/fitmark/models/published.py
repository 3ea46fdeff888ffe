"""Models given by printed coefficients, for "read this table" questions.

Terms are named "Intercept", "fico", "log(pupils)", "ses[middle]" or "ses[middle]:write".
`errors` gives standard errors in the same layout as the coefficients, for any of the terms.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models.design import Column, Design, Factor
from fitmark.models.equations import equations
from fitmark.models.fit import Family, Fit
from fitmark.models.model import Model, Solved
from fitmark.models.names import INTERCEPT, plain, split_level, split_outside_brackets
from fitmark.models.rows import code_for

Terms = Mapping[str, float]


class Printed(TypedDict, total=False):
    """Other figures in the output."""

    n: int
    parameter_count: int
    log_likelihood: float
    null_log_likelihood: float
    deviance: float
    null_deviance: float
    pearson_chi2: float


@dataclass(frozen=True, eq=False)
class Published(Model, Solved):
    fit: Fit

    def solve(self, table: Callable[[str], pd.DataFrame]) -> Solved:
        return self

    def worked(self) -> list[str]:
        return equations(self.fit)


def published_linear(
    coefficients: Terms, errors: Terms | None = None, **printed: Unpack[Printed]
) -> Published:
    return _publish(_fit("linear", "identity", [coefficients]), {None: errors or {}}, printed)


def published_logit(
    coefficients: Terms, errors: Terms | None = None, **printed: Unpack[Printed]
) -> Published:
    return _publish(_fit("binomial", "logit", [coefficients]), {None: errors or {}}, printed)


def published_poisson(
    coefficients: Terms,
    errors: Terms | None = None,
    *,
    exposure: str | None = None,
    **printed: Unpack[Printed],
) -> Published:
    """`exposure` is the name by which `at` gives the exposure."""
    fit = _fit("poisson", "log", [coefficients])
    if exposure:
        offset = Column((Factor(f"np.log({code_for(exposure)})"),))
        fit = replace(fit, design=replace(fit.design, offset=offset))
    return _publish(fit, {None: errors or {}}, printed)


def published_ordinal(
    coefficients: Terms,
    errors: Terms | None = None,
    *,
    cutpoints: Sequence[float],
    order: Sequence[Any],
    **printed: Unpack[Printed],
) -> Published:
    """As R's polr prints it: logit P(Y <= j) = cutpoint j - eta."""
    cuts = np.array(cutpoints, float)
    if len(cuts) != len(order) - 1 or not (np.diff(cuts) > 0).all():
        raise ModelError("Give rising cutpoints, one fewer than the categories in order=.")
    fit = _fit("ordinal", "logit", [coefficients])
    if INTERCEPT in fit.terms:
        raise ModelError("An ordinal model has cutpoints in place of an intercept.")
    fit = replace(fit, cutpoints=cuts, categories=tuple(map(label, order)))
    return _publish(fit, {None: errors or {}}, printed)


def published_multinomial(
    coefficients: Mapping[Any, Terms],
    errors: Mapping[Any, Terms] | None = None,
    *,
    baseline: Any,
    **printed: Unpack[Printed],
) -> Published:
    """One equation for each category but the baseline, which is listed first in answers."""
    categories = tuple(map(label, [baseline, *coefficients]))
    if len(set(categories)) < max(len(categories), 3):
        raise ModelError("Give two or more equations, and none for the baseline.")
    fit = _fit("multinomial", "logit", list(coefficients.values()))
    fit = replace(fit, categories=categories, baseline=categories[0])
    return _publish(fit, errors or {}, printed)


def _fit(family: Family, link: str, rows: Sequence[Terms]) -> Fit:
    terms = list(rows[0])
    if not terms or any(set(row) != set(terms) for row in rows):
        raise ModelError("Give each equation a coefficient for the same terms.")
    coefficients = np.array([[row[term] for term in terms] for row in rows], float)
    if not np.isfinite(coefficients).all():
        raise ModelError("Every published coefficient must be a number.")
    return Fit(family, link, Design(tuple(map(_column, terms))), coefficients)


def _column(term: str) -> Column:
    if plain(term) == INTERCEPT:
        return Column()
    factors = []
    for part in split_outside_brackets(term, ":"):
        code, level = split_level(part)
        # Printed names, such as "Progress 8", need not be Python names.
        code = code if "(" in code or "**" in code else code_for(code)
        factors.append(Factor(code, ((level, 1.0),), level, True) if level else Factor(code))
    return Column(tuple(factors))


def _publish(fit: Fit, errors: Mapping[Any, Terms], printed: Printed) -> Published:
    if unknown := printed.keys() - Printed.__annotations__.keys():
        raise ModelError(f"A published model takes no {min(unknown)}=.")
    size = len(fit.parameters)
    covariance = np.full((size, size), np.nan)
    for category, row in errors.items():
        for term, error in row.items():
            if not error > 0:
                raise ModelError(f'The standard error of "{term}" must be above 0.')
            position = fit.position(term, category)
            covariance[position, position] = error**2
    figures: dict[str, Any] = {"parameter_count": size, **printed}
    if "n" in figures:
        figures["df_residual"] = figures["n"] - figures["parameter_count"]
    if fit.link == "logit":
        # With one row per case the saturated log-likelihood is 0.
        for null in ("", "null_"):
            if f"{null}deviance" in figures:
                figures.setdefault(f"{null}log_likelihood", -figures[f"{null}deviance"] / 2)
            elif f"{null}log_likelihood" in figures:
                figures[f"{null}deviance"] = -2 * figures[f"{null}log_likelihood"]
    return Published(
        replace(fit, covariance=covariance if any(errors.values()) else None, **figures)
    )
