"""The usual ways to fit the wrong model, each as an altered setup that can itself be fitted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from fitmark.models.design import Column, Factor
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows
from fitmark.models.setup import Setup

Slips = Iterator[tuple[str, Setup]]


def slips(right: Setup, whole_table: pd.DataFrame) -> dict[str, Setup]:
    """By the name that marking gives each. Slips that change nothing here are left out."""
    return dict(
        [
            *_family(right),
            *_outcome(right),
            *data_slips(right, whole_table).items(),
            *_terms(right),
            *_offset(right),
            *_estimation(right),
        ]
    )


def data_slips(right: Setup, whole_table: pd.DataFrame) -> dict[str, Setup]:
    """Those that change which rows count, or how much."""
    return dict([*_weights(right), *_rows(right, whole_table)])


def on_rows(setup: Setup, table: pd.DataFrame) -> Setup:
    rows = Rows(table)
    return replace(setup, rows=rows, design=replace(setup.design, rows=rows))


def in_percent(setup: Setup) -> Setup:
    return replace(setup, response=Outcome(f"100 * ({setup.response.code})"))


def _with_columns(setup: Setup, columns: list[Column]) -> Setup:
    return replace(setup, design=replace(setup.design, columns=tuple(columns)))


def _without_offset(setup: Setup) -> Setup:
    return replace(setup, design=replace(setup.design, offset=None))


def _family(right: Setup) -> Slips:
    least_squares = replace(right, family="linear", link="identity", weighted=False)
    if right.family in ("binomial", "ordinal"):
        yield "probit-for-logit", replace(right, link="probit")
    if right.family == "binomial":
        yield "ols-for-logit", least_squares
    if right.link == "log":
        yield "ols-for-counts", _without_offset(least_squares)
    if right.family == "negative_binomial":
        yield "poisson-for-negative-binomial", replace(right, family="poisson")
    if right.family == "linear" and set(np.unique(right.problem.y)) == {0, 1}:
        yield "logit-for-linear", replace(right, family="binomial", link="logit")
    if right.family == "ordinal":
        unordered = replace(right, family="multinomial", baseline=right.categories[0])
        yield "multinomial-for-ordinal", _with_columns(unordered, [Column(), *right.design.columns])


def _outcome(right: Setup) -> Slips:
    code, trials = right.response.code, right.response.trials
    if right.family == "binomial":
        other = Outcome(f"({trials or 1}) - 1 * ({code})", trials)
        yield "outcome-reversed", replace(right, response=other)
    if right.family == "ordinal":
        yield "order-reversed", replace(right, categories=right.categories[::-1])
        alphabetical = right.rows.levels(code)[1]
        if alphabetical not in (right.categories, right.categories[::-1]):
            yield "order-alphabetical", replace(right, categories=alphabetical)


def _weights(right: Setup) -> Slips:
    code, trials = right.response.code, right.response.trials
    if trials and (right.problem.weights > 1).any():
        yield "unweighted-proportions", replace(right, weighted=False)
        yield "totals-for-failures", replace(right, response=Outcome(code, f"{code} + {trials}"))


def _rows(right: Setup, whole_table: pd.DataFrame) -> Slips:
    if len(whole_table) > right.rows.count:
        yield "all-rows", on_rows(right, whole_table)
    complete = right.fit.table.dropna()
    if right.rows.count / 2 < len(complete) < right.rows.count:
        yield "rows-dropped", on_rows(right, complete)


def _terms(right: Setup) -> Slips:
    columns = list(right.design.columns)
    slopes = [column for column in columns if column.factors]
    if slopes and len(slopes) < len(columns):
        yield "no-intercept", _with_columns(right, slopes)
    if len(slopes) > 1:
        last = [factor.code for factor in slopes[-1].factors]
        kept = [c for c in columns if [factor.code for factor in c.factors] != last]
        if any(column.factors for column in kept):
            yield "missing-term", _with_columns(right, kept)
    for factor in (column.factors[0] for column in slopes):
        if 2 < len(factor.coding) <= 12 and all(len(c.factors) == 1 for c in slopes):
            number = Factor.numbered(factor.code, right.rows.levels(factor.code)[1])
            kept = [c for c in columns if not c.factors or c.factors[0].code != factor.code]
            yield "factor-as-number", _with_columns(right, [*kept, Column((number,))])
            break


def _offset(right: Setup) -> Slips:
    offset = right.problem.offset
    if right.design.offset is None or np.ptp(offset) == 0:
        return
    yield "no-offset", _without_offset(right)
    if offset.min() > 0:
        twice = Column((Factor(f"np.log({right.design.offset.factors[0].code})"),))
        yield "exposure-logged-twice", replace(right, design=replace(right.design, offset=twice))


def _estimation(right: Setup) -> Slips:
    if right.link == "logit" and right.family != "ordinal" and not right.response.trials:
        penalised = replace(right, ridge=1.0)
        if right.fit.df_model:
            yield "penalised", penalised
    if right.family == "negative_binomial":
        yield "alpha-left-at-1", replace(right, alpha=1.0)
        yield "theta-for-alpha", replace(right, alpha=1 / right.fit.need("alpha"))
    if right.dispersion:
        yield "no-dispersion", replace(right, dispersion=None)
    if right.dispersion and right.response.trials:
        yield "two-column-scale", replace(right, dispersion="unweighted")
