"""The usual ways to fit the wrong model, each as an altered setup that can itself be fitted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitmark.models.design import Column, Factor
from fitmark.models.families.family import Slips
from fitmark.models.links import LOGIT
from fitmark.models.rows import Rows
from fitmark.models.setup import Setup


def slips(right: Setup, whole_table: pd.DataFrame) -> dict[str, Setup]:
    """By the name that marking gives each. Slips that change nothing here are left out."""
    return dict(
        [
            *right.family.slips(right),
            *_weights(right),
            *_rows(right, whole_table),
            *_terms(right),
            *_offset(right),
            *_estimation(right),
        ]
    )


def on_rows(setup: Setup, table: pd.DataFrame) -> Setup:
    rows = Rows(table)
    zero = setup.zero and replace(setup.zero, rows=rows)
    return replace(setup, rows=rows, design=replace(setup.design, rows=rows), zero=zero)


def _with_columns(setup: Setup, columns: list[Column]) -> Setup:
    return replace(setup, design=replace(setup.design, columns=tuple(columns)))


def _without_offset(setup: Setup) -> Setup:
    return replace(setup, design=replace(setup.design, offset=None))


def _weights(right: Setup) -> Slips:
    code, trials = right.response.code, right.response.trials
    if trials and (right.problem.weights > 1).any():
        yield "unweighted-proportions", replace(right, weighted=False)
        totals = replace(right.response, trials=f"{code} + {trials}")
        yield "totals-for-failures", replace(right, response=totals)
    if right.response.weight and (right.problem.weights != 1).any():
        unweighted = replace(right.response, weight=None)
        yield "no-weights", replace(right, response=unweighted, frequency=False)


def _rows(right: Setup, whole_table: pd.DataFrame) -> Slips:
    if right.response.weight:
        whole_table = whole_table[np.asarray(Rows(whole_table).value(right.response.weight)) != 0]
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
    family = right.family
    in_scikit_learn = family.has_intercept and not (right.response.trials or right.response.weight)
    if right.link is LOGIT and in_scikit_learn and right.fit.df_model:
        yield "penalised", replace(right, ridge=1.0)
    if right.cov_type != "nonrobust":
        yield "usual-errors", right.reported(cov_type="nonrobust")
    if right.cov_type == "cluster":
        yield "not-clustered", right.reported(cov_type="HC1")
    if right.dispersion:
        yield "no-dispersion", replace(right, dispersion=None)
    if right.dispersion and right.response.trials:
        yield "two-column-scale", replace(right, dispersion="unweighted")
