"""Sets a student's linear predictor against the key's: its terms and its offset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitmark.marking.fits.columns import Traced, trace, usable
from fitmark.marking.fits.explanations import Findings, quoted
from fitmark.marking.fits.spans import Spans, allowance
from fitmark.models.design import Column, Design, Factor
from fitmark.models.names import friendly, split_level
from fitmark.models.rows import Rows, variables_in

TERMS = ("missing-term", "extra-term", "wrong-term", "factor-as-number", "number-as-factor")
RECORDED = "_recorded_"
"""Starts the name of a column that is known only by its values in the fit."""


@dataclass(frozen=True, eq=False)
class Terms:
    written: tuple[Column, ...]
    """The student's columns."""
    basis: tuple[Column, ...]
    """Columns that span the same model, the key's where possible."""
    change: np.ndarray
    """Carries coefficients from `written` to `basis`."""
    constant: np.ndarray
    """The row of `change` for an intercept, in a family that estimates none."""
    missing: list[Column]
    extra: list[Column]
    has_constant: bool
    wants_constant: bool
    rank: int


def compare_terms(
    x: np.ndarray, traced: Traced, wanted: Sequence[Column], rows: Rows, has_intercept: bool
) -> Terms:
    """`x` is the student's columns on `rows`. All of them must have been traced."""
    written = tuple(filter(None, traced.columns))
    implied = [Column()] * (not has_intercept)
    unscaled = [column.unscaled for column in written]
    every = [*implied, *wanted]
    if not traced.parts and Column() in every and Counter(unscaled) == Counter(wanted):
        # The usual answer needs no linear algebra: the key's own columns, in any order and units.
        change = np.zeros((len(every), len(written)))
        for i, column in enumerate(written):
            change[every.index(unscaled[i]), i] += column.scale
            change[every.index(Column()), i] += column.shift
        if all(column.scale for column in written):
            slopes, constant = change[len(implied) :], change[0] * len(implied)
            return Terms(written, tuple(wanted), slopes, constant, [], [], True, True, len(wanted))
    values = usable([*implied, *wanted, Column(), *unscaled, *traced.parts, *written], rows)
    pool = list(values)
    spans = Spans(np.column_stack([*values.values(), x]))
    one, theirs = pool.index(Column()), list(range(len(pool), len(pool) + len(written)))
    ours, given = [pool.index(c) for c in wanted if c in values], [one] * len(implied)

    foreign = spans.outside(range(len(pool)), [*theirs, *given])
    chosen: list[int] = []
    # A mixture whose parts are not each in the model needs them all the same.
    for index in sorted(range(len(pool)), key=foreign.__contains__):
        if index in foreign and not spans.outside(theirs, chosen):
            break
        if spans.outside([index], chosen):
            chosen.append(index)
    change = spans.weights(theirs, chosen)
    return Terms(
        written,
        tuple(pool[i] for i in chosen[len(implied) :]),
        change[len(implied) :],
        change[0] if implied else np.zeros(len(written)),
        [pool[i] for i in spans.outside(ours, [*theirs, one])]
        + [column for column in wanted if column not in values],
        [unscaled[i - len(pool)] for i in spans.outside(theirs, [*ours, one])],
        one not in foreign,
        not spans.outside([one], [*ours, *given]),
        spans.rank([*theirs, *given]) - len(given),
    )


def term_name(column: Column) -> str:
    return ":".join(friendly(factor.code) for factor in column.factors)


def variables_of(columns: Sequence[Column]) -> set[str]:
    return {name for c in columns for factor in c.factors for name in variables_in(factor.code)}


def term_findings(terms: Terms, wanted: Sequence[Column], names: Sequence[str]) -> Findings:
    findings = _slope_findings(terms, wanted, names)
    if terms.wants_constant and not terms.has_constant:
        return findings | {"no-intercept": ""}
    if terms.has_constant and not terms.wants_constant:
        return {"extra-term": "an intercept"} | findings
    return findings


def _slope_findings(terms: Terms, wanted: Sequence[Column], names: Sequence[str]) -> Findings:
    missing, extra = terms.missing, terms.extra
    lacking, added = list(map(term_name, missing)), list(map(term_name, extra))
    is_factor = {friendly(f.code): bool(f.coding) for column in wanted for f in column.factors}
    for factor in (f for column in terms.written for f in column.factors):
        name = friendly(factor.code)
        as_numbers = len({value for _, value in factor.coding}) != 2 and not factor.suffix
        if is_factor.get(name) and as_numbers and name in lacking:
            return {"factor-as-number": quoted([name])}
        if is_factor.get(name) is False and factor.suffix and name in added:
            return {"number-as-factor": quoted([name])}
    for code, level in map(split_level, names if extra else ()):
        if level and is_factor.get(friendly(code)) is False:
            return {"number-as-factor": quoted([friendly(code)])}
    if missing and extra:
        return {"wrong-term": quoted(lacking)}
    if missing:
        used = set(map(term_name, terms.written))
        absent = [c.name if term_name(c) in used else term_name(c) for c in missing]
        return {"missing-term": quoted(absent)}
    known = [name for name in added if RECORDED not in name]
    return {"extra-term": quoted(known) or "another predictor"} if extra else {}


def reference_findings(terms: Terms, wanted: Sequence[Column]) -> Findings:
    """For a prompt that fixes the reference levels."""
    used = {column.unscaled for column in terms.written if column.scale > 0}
    factors = [
        term_name(column)
        for column in used ^ set(wanted)
        if len(column.factors) == 1 and column.factors[0].coding
        if term_name(column) in map(term_name, wanted)
    ]
    return {"wrong-reference": quoted(sorted(factors))} if factors else {}


def read_offset(values: np.ndarray, design: Design, rows: Rows) -> tuple[Findings, Column | None]:
    """What is wrong with the student's offset, and that offset: None if it cannot be traced."""
    wanted = design.offset

    def as_multiple(column: Column, any_scale: bool = False) -> Column | None:
        # An exposure in other units, such as thousands, only moves the intercept.
        for ours in usable([column], rows).values():
            scale = float(values.std() / ours.std()) if any_scale else 1.0
            shift = float(np.mean(values - scale * ours))
            if np.linalg.norm(values - scale * ours - shift) <= allowance(values):
                return replace(column, scale=scale, shift=shift * (abs(shift) > 1e-6))
        return None

    if not np.isfinite(values).all():
        return {"exposure-logged-twice" if wanted else "wrong-offset": ""}, None
    if wanted and (right := as_multiple(wanted)):
        return {}, right
    if not np.ptp(values):
        return {"no-offset": ""} if wanted else {}, Column(scale=float(values[0]))
    if wanted:
        code = wanted.factors[0].code
        if twice := as_multiple(Column((Factor(f"np.log({code})"),))):
            return {"exposure-logged-twice": ""}, twice
        # A raw exposure overflows, so students divide it by a thousand.
        if raw := as_multiple(Column((Factor(f"np.exp({code})"),)), any_scale=True):
            return {"offset-not-logged": ""}, raw
    traced = trace(values[:, None], [""], design, rows)
    found = traced.columns[0]
    is_exact = found and np.linalg.norm(found.values(rows) - values) <= 10 * allowance(values)
    return {"wrong-offset": ""}, found if is_exact else None
