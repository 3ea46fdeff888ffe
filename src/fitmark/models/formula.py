"""Turns a patsy formula into columns. Patsy parses and chooses the contrasts; it sees no rows."""

import itertools
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import patsy
import patsy.builtins

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models.design import Column, Factor
from fitmark.models.names import friendly, listed, split_level
from fitmark.models.rows import Categorical, Rows

Terms = tuple[tuple[str, ...], ...]
MAX_LEVELS = 100
_MOST_NUMBERED_LEVELS = 10
_AMOUNT = re.compile(r"[-+−]?[$£€]? ?[-+−]?\d*[.,]?\d[\d.,]* ?[%€]?")


@lru_cache(maxsize=256)
def parse(formula: str) -> tuple[tuple[str, ...], Terms]:
    """The outcome's expressions, and each predictor term's. The intercept is the empty term."""
    try:
        description = patsy.ModelDesc.from_formula(formula)
    except patsy.PatsyError as error:
        raise ModelError(f'The formula "{formula}" cannot be read: {error.message}.') from None
    outcomes = tuple(f.code for term in description.lhs_termlist for f in term.factors)
    if not outcomes:
        raise ModelError(f'The formula "{formula}" needs an outcome, as in "y ~ x".')
    return outcomes, tuple(tuple(f.code for f in t.factors) for t in description.rhs_termlist)


def _factors_in(terms: Terms, rows: Rows) -> dict[str, str]:
    codes = dict.fromkeys(code for term in terms for code in term)
    return {friendly(code): code for code in codes if rows.is_categorical(code)}


def check_reference(terms: Terms, rows: Rows, reference: Mapping[str, Any]) -> None:
    if unknown := reference.keys() - _factors_in(terms, rows).keys():
        raise ModelError(
            f"reference= names {listed(sorted(unknown))}, which is not a factor in the formula. "
            "Wrap a numeric column in C() to make it one."
        )


def columns_of(terms: Terms, rows: Rows, reference: Mapping[str, Any]) -> tuple[Column, ...]:
    factors = _factors_in(terms, rows)
    codings = [(code, *_coding(code, rows, reference.get(name))) for name, code in factors.items()]
    columns: list[Column] = []
    for column in _columns(terms, tuple(codings)):
        choices = [_basis(factor, rows) for factor in column.factors]
        columns += map(Column, itertools.product(*choices))
    return tuple(columns)


def _basis(factor: Factor, rows: Rows) -> list[Factor]:
    """A spline is several columns."""
    if factor.coding or np.ndim(value := rows.value(factor.code)) < 2:
        return [factor]
    return [Factor(factor.code, suffix=str(i), basis=i) for i in range(np.shape(value)[1])]


def _coding(code: str, rows: Rows, reference: Any) -> tuple[tuple[str, ...], Any]:
    levels, contrast = rows.levels(code)[1], None
    name = friendly(code)
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise ModelError(
            f'"{name}" has {len(levels)} levels in these rows; a factor needs 2 to {MAX_LEVELS}. '
            "If it should be a number, look for text in that column."
        )
    if not isinstance(value := rows.value(code), Categorical):
        _refuse_numbers_as_text(name, levels)
    else:
        contrast = value.contrast
        if value.levels is not None:
            given = tuple(map(label, value.levels))
            if set(given) != set(levels):
                raise ModelError(f'The levels of "{name}" in these rows are {listed(levels)}.')
            levels = given
    if isinstance(contrast, patsy.Treatment):
        chosen, contrast = contrast.reference, None
        by_position = isinstance(chosen, int) and label(chosen) not in levels
        if reference is None:
            reference = levels[chosen] if by_position and abs(chosen) < len(levels) else chosen
    if reference is not None:
        if label(reference) not in levels:
            raise ModelError(f'"{name}" has no level "{reference}". Its levels: {listed(levels)}.')
        levels = (label(reference), *(level for level in levels if level != label(reference)))
    return levels, contrast


def _refuse_numbers_as_text(name: str, levels: tuple[str, ...]) -> None:
    """One "?" or a % sign makes text of a column, and so a factor of what was meant as a slope."""
    words = [level for level in levels if not _AMOUNT.fullmatch(level)]
    if len(levels) - len(words) > max(_MOST_NUMBERED_LEVELS, 2 * len(words)):
        example = (words or [max(levels, key=len)])[0]
        raise ModelError(
            f'"{name}" holds numbers, but is text because of values such as "{example}". Write '
            "plain numbers in the data file, with an empty cell for a missing one. If it is a "
            "factor, wrap it in C()."
        )


@lru_cache(maxsize=256)
def _columns(
    terms: Terms, codings: tuple[tuple[str, tuple[str, ...], Any], ...]
) -> tuple[Column, ...]:
    if not terms:
        return ()
    sample: dict[str, Any] = {code: np.zeros(1) for term in terms for code in term}
    for code, levels, contrast in codings:
        sample[code] = patsy.builtins.C([levels[0]], contrast, levels=list(levels))
    wanted = [patsy.Term([patsy.LookupFactor(code) for code in term]) for term in terms]
    (info,) = patsy.design_matrix_builders(
        [wanted], lambda: iter([sample]), patsy.EvalEnvironment([])
    )
    columns = []
    for term in sorted(wanted, key=lambda term: len(term.factors)):
        for part in info.term_codings[term]:
            choices = [_factors(factor, part, info) for factor in part.factors]
            columns += [Column(factors) for factors in itertools.product(*choices)]
    return tuple(columns)


def _factors(factor: Any, part: Any, info: Any) -> list[Factor]:
    if factor not in part.contrast_matrices:
        return [Factor(factor.name())]
    contrast, levels = part.contrast_matrices[factor], info.factor_infos[factor].categories
    return [
        Factor(
            factor.name(),
            tuple(sorted(zip(levels, values.tolist(), strict=True))),
            split_level("x" + suffix)[1] or suffix.lstrip("."),
        )
        for values, suffix in zip(contrast.matrix.T, contrast.column_suffixes, strict=True)
    ]
