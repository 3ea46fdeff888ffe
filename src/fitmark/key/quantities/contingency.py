"""Tables of counts. `table` is a list of rows, an earlier answer or a `key.crosstab`."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation.quantity import BadKey, Labels, Quantity
from fitmark.key.custom import place_of
from fitmark.key.quantities.intervals import interval, ratio_interval
from fitmark.key.quantities.likelihood_ratio import chi2_p
from fitmark.key.step import define, extra, slip

_LIBRARY = frozenset({"chi2_contingency", "test_nominal_association", "expected_freq"})


def counts_in(table: Any, strata: bool = False, two_by_two: bool = False) -> Quantity:
    def checked(table: Any) -> Any:
        shape = np.shape(table)
        if len(shape) != 2 + strata or min(shape[-2:]) < 2 or (two_by_two and shape[-2:] != (2, 2)):
            wanted = "a 2 × 2 table" if two_by_two else "a table with two or more rows and columns"
            each = " for each stratum, as key.crosstab gives with by=" * strata
            raise BadKey(f"This needs {wanted}{each}. The shape given is {shape}.")
        whole = table.sum(axis=0) if strata else table
        if table.min() < 0 or not (whole.sum(axis=0).all() and whole.sum(axis=1).all()):
            raise BadKey("A table needs counts from 0, and something in every row and column.")
        return table[table.sum(axis=(1, 2)) > 1] if strata else table

    return define(checked, None, exact=True, labels="table", table=table)


def independent(table: Any) -> Any:
    total = table.sum(axis=(-2, -1), keepdims=True)
    return table.sum(axis=-1, keepdims=True) * table.sum(axis=-2, keepdims=True) / total


def corrected(correction: bool | None) -> Quantity:
    """Half a count, or none. Libraries differ, so both pass unless the author says."""
    return define(
        lambda: 0.5 * bool(correction), None, also=[lambda: 0.5] * (correction is None), exact=True
    )


def other_correction(correction: bool | None, formula: Any) -> Any:
    if correction is None:
        return None
    return extra(
        "continuity-correction",
        f"The question asks for the statistic with{'out' * (not correction)} the continuity "
        "correction. Check what your library does by default.",
        formula,
    )


def expected_frequencies(table: Any) -> Quantity:
    """The counts expected under independence.

    key.expected_frequencies([[30, 70], [15, 85]])
    """
    return define(
        lambda table: independent(table),
        "Each cell expects its row total times its column total, over the grand total: {value}.",
        extra(
            "equal-cells-expected",
            "Independence does not make the cells equal. Use the row and column totals.",
            lambda table: np.full(table.shape, table.mean()),
        ),
        labels="table",
        shortcuts=_LIBRARY,
        table=counts_in(table),
    )


def pearson_of(table: Any, expected: Any, half: float) -> float:
    gaps = np.maximum(np.abs(table - expected) - half * (table.shape == (2, 2)), 0)
    return (gaps**2 / expected).sum()


def _g2(table: Any, expected: Any) -> float:
    return 2 * special.xlogy(table, table / expected).sum()


def chi_square(table: Any, correction: bool | None = None) -> Quantity:
    """Pearson's χ² for independence. Yates's correction is optional unless `correction` says.

    key.chi_square(key.crosstab("hsb", "ses", "prog"))
    """
    return define(
        pearson_of,
        lambda half, table: (
            rf"Add {'$(|O - E| - 0.5)^2 / E$' if half and table.size == 4 else '$(O - E)^2 / E$'} "
            r"over the cells: $\chi^2 = {value}$."
        ),
        extra(
            "divided-by-observed",
            "You have divided by the observed counts. Divide by the expected ones.",
            lambda table, expected: ((table - expected) ** 2 / table).sum(),
        ),
        extra(
            "deviance-for-pearson",
            "{given} is the likelihood-ratio statistic. Pearson's adds up (O − E)² / E.",
            _g2,
        ),
        other_correction(
            correction, lambda table, expected, half: pearson_of(table, expected, 0.5 - half)
        ),
        scale="chi2",
        shortcuts=_LIBRARY,
        table=counts_in(table),
        expected=expected_frequencies(table),
        half=corrected(correction),
    )


def g_square(table: Any) -> Quantity:
    """The likelihood-ratio statistic for independence.

    key.g_square([[30, 70], [15, 85]])
    """
    return define(
        _g2,
        r"$G^2 = 2 \sum O \ln(O / E) = {value}$.",
        slip("missing-factor-2", "The sum is doubled.", lambda value: value / 2),
        extra("base-10-log", "Use the natural log, `np.log`.", lambda value: value / np.log(10)),
        scale="chi2",
        shortcuts=_LIBRARY,
        table=counts_in(table),
        expected=expected_frequencies(table),
    )


def chi_square_df(table: Any) -> Quantity:
    """(Rows − 1) × (columns − 1).

    key.chi_square_df(key.crosstab("hsb", "ses", "prog"))
    """
    return define(
        lambda table: (table.shape[0] - 1) * (table.shape[1] - 1),
        lambda table: rf"There are $({len(table)} - 1)({table.shape[1]} - 1) = {{value}}$ df.",
        slip(
            "wrong-df",
            "The totals of the rows and the columns are fixed, so take 1 from each and multiply.",
            lambda table: table.size - 1,
        ),
        exact=True,
        table=counts_in(table),
    )


def chi_square_p(table: Any, correction: bool | None = None) -> Quantity:
    """The p-value of Pearson's χ².

    key.chi_square_p([[30, 70], [15, 85]], correction=False)
    """
    return chi2_p(chi_square(table, correction), chi_square_df(table))


def cell_residuals(table: Any) -> Quantity:
    """Standardised residuals under independence.

    key.cell_residuals([[30, 70], [15, 85]])
    """

    def formula(table: Any, expected: Any) -> Any:
        down, across = (1 - table.sum(axis=axis) / table.sum() for axis in (1, 0))
        return (table - expected) / np.sqrt(expected * np.outer(down, across))

    return define(
        formula,
        r"Divide each $O - E$ by $\sqrt{E (1 - p_{i+}) (1 - p_{+j})}$: {value}.",
        slip(
            "not-standardised",
            "These are Pearson residuals. Standardised ones also allow for the margins' shares.",
            lambda table, expected: (table - expected) / np.sqrt(expected),
        ),
        labels="table",
        shortcuts=frozenset({"standardized_resids"}),
        table=counts_in(table),
        expected=expected_frequencies(table),
    )


def fisher_p(table: Any, alternative: str = "two-sided") -> Quantity:
    """Fisher's exact test; `alternative` may be "greater" or "less".

    key.fisher_p([[3, 1], [1, 3]], alternative="greater")
    """
    sides = ("two-sided", "greater", "less")
    if alternative not in sides:
        raise BadKey(f'alternative= is "two-sided", "greater" or "less", not {alternative!r}.')

    def tails(table: Any) -> list[float]:
        seen, row, column = table[0, 0], table[0].sum(), table[:, 0].sum()
        first = np.arange(max(0, column - table[1].sum()), min(row, column) + 1)
        cells = np.array([first, row - first, column - first, table[1, 1] - seen + first])
        p = special.softmax(-special.gammaln(cells + 1).sum(axis=0))
        as_rare = p <= p[first == seen] * (1 + 1e-7)
        return [p[as_rare].sum(), p[first >= seen].sum(), p[first <= seen].sum()]

    return define(
        lambda table: tails(table)[sides.index(alternative)],
        "With the margins fixed, add the hypergeometric chances of this table and of those more "
        "extreme: {value}.",
        extra(
            "one-sided-p",
            "{given} counts one tail. The test is two-sided.",
            lambda table: min(tails(table)[1:]) if alternative == sides[0] else None,
        ),
        scale="p-value",
        shortcuts=frozenset({"fisher_exact"}),
        table=counts_in(table, two_by_two=True),
    )


def mcnemar(table: Any, correction: bool | None = None) -> Quantity:
    """McNemar's χ² for matched pairs.

    key.mcnemar([[40, 25], [10, 45]])
    """

    def formula(table: Any, half: float) -> float:
        b, c = table[0, 1], table[1, 0]
        return max(abs(b - c) - 2 * half, 0) ** 2 / (b + c)

    return define(
        formula,
        lambda table: (
            f"Only the discordant pairs count, {table[0, 1]:g} and {table[1, 0]:g}. Their squared "
            "difference over their sum gives {value}."
        ),
        extra(
            "pairs-ignored",
            "{given} tests independence. For matched pairs, compare the two discordant cells.",
            lambda table, half: pearson_of(table, independent(table), half),
        ),
        other_correction(correction, lambda table, half: formula(table, 0.5 - half)),
        scale="chi2",
        table=counts_in(table, two_by_two=True),
        half=corrected(correction),
    )


def _oriented(table: Any, group: Any, event: Any) -> Quantity:
    """With the group in the first row and the event in the first column."""

    def first(labels: Labels | None, axis: int, wanted: Any) -> int:
        if wanted is not None:
            return place_of(labels and (labels[axis],), wanted)[0]
        return int(bool(labels and labels[axis] in (("0", "1"), ("False", "True"))))

    def formula(table: Any, labels: Labels | None) -> Any:
        return np.roll(table, (first(labels, 0, group), first(labels, 1, event)), (0, 1))

    counts = counts_in(table, two_by_two=True)
    return define(formula, None, exact=True, reads_labels="table", table=counts)


def _risks(table: Any) -> Any:
    return table[:, 0] / table.sum(axis=1)


def cross_ratio(table: Any) -> Any:
    return table[0, 0] * table[1, 1] / (table[0, 1] * table[1, 0])


_MEASURES = {
    "odds ratio": (cross_ratio, lambda t: (1 / t).sum()),
    "risk ratio": (lambda t: np.divide(*_risks(t)), lambda t: ((1 - _risks(t)) / t[:, 0]).sum()),
    "risk difference": (
        lambda t: np.subtract(*_risks(t)),
        lambda t: (_risks(t) * (1 - _risks(t)) / t.sum(axis=1)).sum(),
    ),
}
"""Each one's estimate, and its variance: on the log scale, for a ratio."""


def association(
    table: Any, measure: str = "odds ratio", *, group: Any = None, event: Any = None
) -> Quantity:
    """A 2 × 2 table's "odds ratio", "risk ratio" or "risk difference". `group` (a row) and `event`
    (a column) default to 1 where coded 0/1, and otherwise to the first.

    key.association(key.crosstab("loans", "long_term", "default"), "risk ratio")
    """
    if measure not in _MEASURES:
        raise BadKey(f"measure= is one of {', '.join(_MEASURES)}, not {measure!r}.")
    estimate, is_ratio = _MEASURES[measure][0], measure.endswith("ratio")
    other = "risk ratio" if measure == "odds ratio" else "odds ratio"
    return define(
        lambda table: estimate(table),
        lambda table: (
            f"The event has {table[0, 0]:g} of {table[0].sum():g} in the group, and "
            f"{table[1, 0]:g} of {table[1].sum():g} in the other. So the {measure} is {{value}}."
        ),
        slip(
            "inverted-ratio" if is_ratio else "difference-reversed",
            "You have compared the groups the other way round.",
            lambda table: estimate(table[::-1]),
        ),
        extra(
            f"{other} for {measure}".replace(" ", "-"),
            f"{{given}} is the {other}, not the {measure}.",
            lambda table: _MEASURES[other][0](table),
        )
        if is_ratio
        else None,
        scale="ratio" if is_ratio else None,
        noise=0 if is_ratio else 1e-4,
        unshown=2,
        table=_oriented(table, group, event),
    )


def around(estimate: Quantity, se: Quantity, level: float) -> Quantity:
    if estimate.scale != "ratio":
        return interval(estimate, se, level)
    steps = r"Work on the log scale: $\ln {ratio} = {value}$."
    log = define(lambda ratio: np.log(ratio), steps, unshown=0, ratio=estimate)
    return ratio_interval(interval(log, se, level))


def association_interval(
    table: Any,
    measure: str = "odds ratio",
    level: float = 0.95,
    *,
    group: Any = None,
    event: Any = None,
) -> Quantity:
    """The Wald interval for `association`.

    key.association_interval([[30, 70], [15, 85]], "risk difference")
    """
    estimate = association(table, measure, group=group, event=event)
    se = define(
        lambda table: np.sqrt(_MEASURES[measure][1](table)),
        f"The standard error of the {'log ' * (estimate.scale == 'ratio')}{measure} is {{value}}.",
        table=estimate.inputs["table"],
    )
    return around(estimate, se, level)
