"""A model given by printed coefficients, for "read this table" questions.

Each constructor takes `errors`, laid out as the coefficients are, and any of `PRINTED`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models import families
from fitmark.models.design import Column, Design, Factor
from fitmark.models.families import Family
from fitmark.models.fit import Fit
from fitmark.models.links import IDENTITY, LOG, LOGIT, PROBIT, Link, link_named
from fitmark.models.model import Model
from fitmark.models.names import INTERCEPT, listed, plain, split_level, split_outside_brackets
from fitmark.models.rows import code_for

Terms = Mapping[str, float]
PRINTED = (
    "n", "parameter_count", "log_likelihood", "null_log_likelihood", "deviance", "null_deviance",
    "pearson_chi2", "covariances", "reference",
)  # fmt: skip


@dataclass(frozen=True, eq=False, kw_only=True)
class Published(Model):
    """It has no data, so it is its own solution."""

    fit: Fit
    alternatives: tuple[Fit, ...] = ()

    @property
    def conventions(self) -> list[dict[str, Any]]:
        return [{}]

    def solve(self, table: Callable[[str], pd.DataFrame]) -> Any:
        return self

    def problems(self) -> list[str]:
        return []

    def worked(self) -> list[str]:
        return self.family.equations(self.fit)


def published_linear(coefficients: Terms, errors: Terms | None = None, **printed: Any) -> Published:
    """A printed linear model.

    key.published_linear({"Intercept": 0.9, "fico": -0.001})
    """
    fit = _fit(families.LINEAR, IDENTITY, [coefficients])
    return _publish(fit, {None: errors or {}}, printed)


def published_logit(
    coefficients: Terms, errors: Terms | None = None, *, link: str = LOGIT, **printed: Any
) -> Published:
    """A printed logit, or with `link` another binary model.

    key.published_logit({"Intercept": 6.72, "fico": -0.0119}, {"fico": 0.0008}, n=9578)
    """
    fit = _fit(families.BINOMIAL, link_named(link, families.BINOMIAL.links), [coefficients])
    return _publish(fit, {None: errors or {}}, printed)


def published_probit(coefficients: Terms, errors: Terms | None = None, **printed: Any) -> Published:
    """A printed probit.

    key.published_probit({"Intercept": 3.6, "fico": -0.0065})
    """
    return published_logit(coefficients, errors, link=PROBIT, **printed)


def _counts(family: Family, coefficients: Terms, exposure: str | None) -> Fit:
    fit = _fit(family, LOG, [coefficients])
    offset = Column((Factor(f"np.log({code_for(exposure)})"),)) if exposure else None
    return replace(fit, design=replace(fit.design, offset=offset))


def published_poisson(
    coefficients: Terms, errors: Terms | None = None, *, exposure: str | None = None, **printed: Any
) -> Published:
    """A printed Poisson model. `exposure` is the name by which `at` gives the exposure.

    key.published_poisson({"Intercept": -2.1, "young": 0.4}, exposure="holders")
    """
    return _publish(
        _counts(families.POISSON, coefficients, exposure), {None: errors or {}}, printed
    )


def published_negative_binomial(
    coefficients: Terms,
    errors: Terms | None = None,
    *,
    alpha: float,
    exposure: str | None = None,
    **printed: Any,
) -> Published:
    """A printed negative binomial model.

    key.published_negative_binomial({"Intercept": 0.3, "young": 0.4}, alpha=0.9)
    """
    if not alpha > 0:
        raise ModelError("alpha= must be above 0. It is 1 over the theta that R prints.")
    fit = replace(_counts(families.NEGATIVE_BINOMIAL, coefficients, exposure), alpha=alpha)
    return _publish(fit, {None: errors or {}}, printed)


def published_ordinal(
    coefficients: Terms,
    errors: Terms | None = None,
    *,
    cutpoints: Sequence[float],
    order: Sequence[Any],
    link: str = LOGIT,
    **printed: Any,
) -> Published:
    """A printed ordinal model, with signs as R's `polr` gives them.

    key.published_ordinal({"gpa": 0.6}, cutpoints=[2.2, 4.3], order=["low", "mid", "high"])
    """
    cuts = np.array(cutpoints, float)
    if len(cuts) != len(order) - 1 or not (np.diff(cuts) > 0).all():
        raise ModelError("Give rising cutpoints, one fewer than the categories in order=.")
    fit = _fit(families.ORDINAL, link_named(link, families.ORDINAL.links), [coefficients])
    if INTERCEPT in fit.terms:
        raise ModelError("An ordinal model has cutpoints in place of an intercept.")
    fit = replace(fit, cutpoints=cuts, categories=tuple(map(label, order)))
    return _publish(fit, {None: errors or {}}, printed)


def published_multinomial(
    coefficients: Mapping[Any, Terms],
    errors: Mapping[Any, Terms] | None = None,
    *,
    baseline: Any,
    **printed: Any,
) -> Published:
    """A printed multinomial model. Answers list the baseline first.

    key.published_multinomial({"bus": {"km": 0.1}, "bike": {"km": -0.3}}, baseline="car")
    """
    categories = tuple(map(label, [baseline, *coefficients]))
    if len(set(categories)) < max(len(categories), 3):
        raise ModelError("Give two or more equations, and none for the baseline.")
    fit = _fit(families.MULTINOMIAL, LOGIT, list(coefficients.values()))
    fit = replace(fit, categories=categories, baseline=categories[0])
    return _publish(fit, errors or {}, printed)


def _fit(family: Family, link: Link, rows: Sequence[Terms]) -> Fit:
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


def _with_levels(design: Design, reference: Mapping[str, Any]) -> Design:
    """Each dummy learns its factor's other levels. Without `reference`, one is still unknown."""
    levels: dict[str, list[str]] = {}
    for factor in (f for column in design.columns for f in column.factors if f.coding):
        levels.setdefault(plain(factor.code), []).append(factor.suffix)
    given = {plain(name): label(level) for name, level in reference.items()}
    for name, level in given.items():
        if level in levels.get(name, [level]):
            raise ModelError(
                "reference= gives a factor's level that has no coefficient, and "
                f'"{level}" of "{name}" is not one. The factors: {listed(levels)}.'
            )

    def complete(factor: Factor) -> Factor:
        name = plain(factor.code)
        if not factor.coding:
            return factor
        known = {*levels[name], *([given[name]] if name in given else [])}
        dummy = Factor.dummy(factor.code, factor.suffix, list(known))
        return replace(dummy, open_ended=name not in given)

    return Design(
        tuple(Column(tuple(map(complete, c.factors))) for c in design.columns), offset=design.offset
    )


def _publish(fit: Fit, errors: Mapping[Any, Terms], printed: dict[str, Any]) -> Published:
    if unknown := printed.keys() - set(PRINTED):
        raise ModelError(f"A published model takes no {min(unknown)}=. It takes {listed(PRINTED)}.")
    fit = replace(fit, design=_with_levels(fit.design, printed.pop("reference", {})))
    size = len(fit.parameters)
    covariance = np.full((size, size), np.nan)
    for category, row in errors.items():
        for term, error in row.items():
            if not error > 0:
                raise ModelError(f'The standard error of "{term}" must be above 0.')
            position = fit.position(term, category)
            covariance[position, position] = error**2
    figures = {"parameter_count": size + fit.family.has_alpha, **printed}
    for pair, value in figures.pop("covariances", {}).items():
        first, second = map(fit.position, pair)
        covariance[first, second] = covariance[second, first] = value
    if "n" in figures:
        figures["df_residual"] = figures["n"] - figures["parameter_count"] + fit.family.has_alpha
    if fit.family.binary or fit.family.categorical:
        # With one row per case the saturated log-likelihood is 0.
        for null in ("", "null_"):
            if f"{null}deviance" in figures:
                figures.setdefault(f"{null}log_likelihood", -figures[f"{null}deviance"] / 2)
            elif f"{null}log_likelihood" in figures:
                figures[f"{null}deviance"] = -2 * figures[f"{null}log_likelihood"]
    fit = replace(fit, covariance=covariance if any(errors.values()) else None, **figures)
    return Published(fit.family, fit.link, fit=fit)
