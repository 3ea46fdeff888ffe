"""2 × 2 tables within strata."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import Quantity
from fitmark.key.quantities.contingency import (
    around,
    corrected,
    counts_in,
    cross_ratio,
    independent,
    other_correction,
    pearson_of,
)
from fitmark.key.step import define, extra, slip

_STRATIFIED = frozenset({"StratifiedTable"})
_POOLED = "You have added the strata into one table. Compare the groups within each stratum."


def mantel_haenszel(tables: Any, correction: bool | None = None) -> Quantity:
    """The Cochran-Mantel-Haenszel χ² of 2 × 2 tables, one for each stratum.

    key.mantel_haenszel(key.crosstab("loans", "long_term", "default", by="split"))
    """

    def formula(tables: Any, half: float) -> float:
        expected, n = independent(tables), tables.sum(axis=(1, 2))
        gap = abs((tables - expected)[:, 0, 0].sum())
        variance = (expected[:, 0, 0] * expected[:, 1, 1] / (n - 1)).sum()
        return (gap - half * (gap >= half)) ** 2 / variance

    def pooled(tables: Any, half: float) -> float:
        return pearson_of(tables.sum(axis=0), independent(tables.sum(axis=0)), half)

    return define(
        formula,
        "Add the first cell's observed less expected over the strata, square that, and divide by "
        "the sum of its variances: {value}.",
        extra("strata-ignored", _POOLED, pooled),
        other_correction(correction, lambda tables, half: formula(tables, 0.5 - half)),
        scale="chi2",
        shortcuts=_STRATIFIED,
        noise=lambda value: 2e-3 * value,
        tables=counts_in(tables, True, True),
        half=corrected(correction),
    )


def _diagonals(tables: Any) -> tuple[Any, Any]:
    n = tables.sum(axis=(1, 2))
    return tables[:, 0, 0] * tables[:, 1, 1] / n, tables[:, 0, 1] * tables[:, 1, 0] / n


def _common(tables: Any) -> float:
    return np.divide(*np.sum(_diagonals(tables), axis=1))


def mantel_haenszel_odds_ratio(tables: Any) -> Quantity:
    """The strata's common odds ratio.

    key.mantel_haenszel_odds_ratio([[[12, 8], [5, 15]], [[30, 10], [20, 20]]])
    """
    return define(
        _common,
        r"The common odds ratio is $\sum (ad / n) \big/ \sum (bc / n) = {value}$.",
        slip(
            "inverted-ratio",
            "You have compared the groups the other way round.",
            lambda value: 1 / value,
        ),
        extra("strata-ignored", _POOLED, lambda tables: cross_ratio(tables.sum(axis=0))),
        scale="ratio",
        shortcuts=_STRATIFIED,
        noise=lambda value: 1e-3 * value,
        tables=counts_in(tables, True, True),
    )


def mantel_haenszel_interval(tables: Any, level: float = 0.95) -> Quantity:
    """The Robins-Breslow-Greenland interval.

    key.mantel_haenszel_interval([[[12, 8], [5, 15]], [[30, 10], [20, 20]]])
    """

    def error(tables: Any) -> float:
        r, s = _diagonals(tables)
        p = (tables[:, 0, 0] + tables[:, 1, 1]) / tables.sum(axis=(1, 2))
        shares = r / r.sum() + s / s.sum()
        return np.sqrt(shares @ (p / r.sum() + (1 - p) / s.sum()) / 2)

    estimate = mantel_haenszel_odds_ratio(tables)
    steps = "The standard error of its log is {value}."
    return around(estimate, define(error, steps, tables=estimate.inputs["tables"]), level)


def breslow_day(tables: Any) -> Quantity:
    """The χ² for equal odds ratios, with or without Tarone's adjustment.

    key.breslow_day([[[12, 8], [5, 15]], [[30, 10], [20, 20]]])
    """

    def formula(tables: Any, tarone: bool = False) -> float:
        ratio = _common(tables)
        tables = tables[independent(tables).min(axis=(1, 2)) > 0]
        row, column, n = tables[:, 0].sum(1), tables[:, :, 0].sum(1), tables.sum(axis=(1, 2))
        # The first cell that gives the common odds ratio with these margins: a quadratic's root.
        b, c = n + (ratio - 1) * (row + column), ratio * row * column
        a = 2 * c / (b + np.sqrt(b**2 - 4 * (ratio - 1) * c))
        variance = 1 / (1 / np.array([a, row - a, column - a, n - row - column + a])).sum(axis=0)
        gaps = tables[:, 0, 0] - a
        return (gaps**2 / variance).sum() - tarone * gaps.sum() ** 2 / variance.sum()

    return define(
        lambda tables: formula(tables),
        "Find the first cell that each stratum would have at the common odds ratio. The squared "
        "gaps over their variances add up to {value}.",
        also=[lambda tables: formula(tables, True)],
        scale="chi2",
        shortcuts=_STRATIFIED,
        noise=lambda value: 2e-3 * value,
        tables=counts_in(tables, True, True),
    )
