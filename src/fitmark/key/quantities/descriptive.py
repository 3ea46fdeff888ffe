"""Answers that come straight from the data."""

import re
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.calculation.worked_solution import plain
from fitmark.key.current import current
from fitmark.key.quantities import model_values
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import Several, define, extra, percent, slip
from fitmark.models import select_rows
from fitmark.models.links import IDENTITY

_MOST_LEVELS = 5
TRANSPOSED = "Your rows and columns are swapped. Check which goes down the side."


def data(name: str, rows: str | None = None) -> Quantity:
    """This variant's rows, as an input.

    key.data("loans", rows="split == 'test'")
    """
    table = current().table
    return Quantity(lambda: select_rows(table(name), rows), opaque=True, reads=(name, rows))


_rows = data


def rows_to_score(model: Quantity, name: str | None, rows: str | None) -> dict[str, Quantity]:
    """The input `table`, unless the model is scored on the rows that it was fitted to."""
    if name is None and rows is None:
        return {}
    name = name or getattr(model.model, "data", None)
    if not name:
        raise BadKey("A published model has no rows of its own. Give data= as well.")
    return {"table": data(name, rows)}


def _values(table: pd.DataFrame, column: Any) -> pd.Series:
    if callable(column):
        return column(table)
    return table[column] if column in table else table.eval(column, local_dict={}, global_dict={})


def _where(rows: str | None) -> str:
    return f" where `{rows}`" if rows else ""


def _other_groups(table: pd.DataFrame, query: str | None) -> list[pd.Series]:
    """Where a query is about one column of a few levels: the rows of each other set of them."""
    named = [name for name in table if re.search(rf"\b{re.escape(str(name))}\b", query or "")]
    if len(named) != 1 or len(levels := table[named[0]].dropna().unique()) > _MOST_LEVELS:
        return []
    sets = (each for size in range(len(levels)) for each in combinations(levels, size + 1))
    groups, asked = (table[named[0]].isin(each) for each in sets), _values(table, query)
    return [each for each in groups if not each.equals(asked)]


def count(data: str, rows: str | None = None) -> Quantity:
    """The number of rows.

    key.count("loans", "default == 1")
    """
    return define(
        lambda table: _values(table, rows).sum() if rows else len(table),
        lambda value: f"There {'is 1 row' if value == 1 else 'are {value} rows'}{_where(rows)}.",
        extra(
            "complement",
            "{given} counts the other rows. Turn the condition round.",
            lambda table, value: len(table) - value if rows else None,
        ),
        exact=True,
        table=_rows(data),
    )


def proportion(data: str, where: str, rows: str | None = None) -> Quantity:
    """The share that meets the query `where`.

    key.proportion("loans", "default == 1", rows="long_term == 1")
    """

    def in_other_groups(table: pd.DataFrame) -> Several:
        return Several(_values(table, where)[each].mean() for each in _other_groups(table, rows))

    def of_other_levels(table: pd.DataFrame) -> Several:
        groups = _other_groups(select_rows(table, rows), where)
        return Several(each.mean() for each in groups if not each.all())

    return define(
        lambda part, whole: part / whole,
        "As a proportion, that is ${part} / {whole} = {value}$.",
        percent(),
        slip(
            "complement",
            "{given} is the share of the other outcome. Subtract it from 1.",
            lambda value: 1 - value,
        ),
        extra(
            "share-of-all-rows",
            "You have divided by all the rows. Divide by the size of this group.",
            lambda part, table: part / len(table) if rows else None,
        ),
        extra(
            "condition-reversed",
            "{given} is this group's share of those with the outcome. Divide by the group's size.",
            lambda part, table: part / _values(table, where).sum() if rows else None,
        ),
        extra(
            "another-group",
            "{given} is the share among other rows. Keep just the group that the question names.",
            in_other_groups,
        ),
        extra(
            "another-group",
            "{given} is the share of another set of categories. Check which of them count.",
            of_other_levels,
        ),
        scale="probability",
        unshown=0,
        whole=count(data, rows),
        part=define(
            lambda table: _values(table, where).sum(),
            lambda value: f"Of these, {{value}} {'has' if value == 1 else 'have'} `{where}`.",
            exact=True,
            table=_rows(data, rows),
        ),
        table=_rows(data),
    )


def column(data: str, column: Any, rows: str | None = None) -> Quantity:
    """A column, a pandas expression or a function of the table.

    key.column("insurance", "claims / holders")
    """
    every_row = extra(
        "extra-rows",
        "You have used every row. Keep only those that the question names.",
        lambda whole: _values(whole, column),
    )
    return define(
        lambda table: _values(table, column),
        None,
        every_row if rows else None,
        table=_rows(data, rows),
        **({"whole": _rows(data)} if rows else {}),
    )


def mean(data: str, column: str, rows: str | None = None) -> Quantity:
    """A column's mean.

    key.mean("rand", "visits")
    """
    return define(
        lambda table: _values(table, column).mean(),
        f"The mean of {plain(column)}{_where(rows)} is {{value}}.",
        extra(
            "median-for-mean",
            "{given} is the median. The question asks for the mean.",
            lambda table: _values(table, column).median(),
        ),
        table=_rows(data, rows),
    )


def variance(data: str, column: str, rows: str | None = None) -> Quantity:
    """A column's variance, by n or n − 1.

    key.variance("rand", "visits")
    """
    return define(
        lambda table: _values(table, column).var(),
        f"The variance of {plain(column)}{_where(rows)} is {{value}}.",
        extra(
            "sd-for-variance",
            "{given} is the standard deviation. Square it to get the variance.",
            lambda value: np.sqrt(value),
        ),
        also=[lambda table: _values(table, column).var(ddof=0)],
        table=_rows(data, rows),
    )


def crosstab(
    data: str,
    down: str,
    across: str,
    rows: str | None = None,
    *,
    by: str | None = None,
    weights: str | None = None,
) -> Quantity:
    """Counts, with one table for each level of `by`.

    key.crosstab("hsb", "ses", "prog")
    """

    def formula(table: pd.DataFrame) -> Any:
        counts = _values(table, weights) if weights else pd.Series(1, table.index)
        axes = _values(table, down), _values(table, across)

        def tally(kept: Any) -> pd.DataFrame:
            return pd.crosstab(*axes, counts * kept, aggfunc="sum").fillna(0)

        if by is None:
            return tally(True)
        strata = _values(table, by)
        return np.array([tally(strata == each) for each in sorted(strata.dropna().unique())])

    return define(
        formula,
        f"Count the rows by {plain(down)} and {plain(across)}{f', within {plain(by)}' * bool(by)}.",
        extra("matrix-transposed", TRANSPOSED, lambda value: value.swapaxes(-2, -1)),
        exact=True,
        table=_rows(data, rows),
    )


def fitted_values(model: Any, data: str | None = None, rows: str | None = None) -> Quantity:
    """Each row's prediction.

    key.fitted_values("fit")
    """
    model = model_values.model_of(model)

    def labels(model: Any, table: pd.DataFrame | None = None) -> Any:
        index = (model.table if table is None else table).index
        return [list(index), model.categories] if model.categories else index

    return define(
        lambda model, table=None: model.predict(table),
        "Put each row's values into the fitted model, as `predict` does.",
        slip(
            "linear-predictor-for-fitted",
            "These are values of η: a logit's `fittedvalues` are log-odds. Use `predict`.",
            lambda model, table=None: (
                None if model.link is IDENTITY or model.categories else model.eta(table)
            ),
        ),
        labels=labels,
        shortcuts=PREDICTION,
        model=model,
        **rows_to_score(model, data, rows),
    )
