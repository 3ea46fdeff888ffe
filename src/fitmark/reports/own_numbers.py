"""A student's own answers and fits as plain numbers, against which their prose is checked.

They are recorded at grading, in the metadata of the autograded notebook.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from fitmark.answers import Fitted
    from fitmark.calculation.answer_key import AnswerKey

MAX_ENTRIES = 40
"""Of a list, a table or a fit. Among more, any number would match by chance."""


class OwnNumber(msgspec.Struct, frozen=True, array_like=True):
    question: str
    variable: str
    value: float
    scale: str = ""
    """Such as "ratio" or "probability"."""
    entry: str = ""
    """Its place in a list or a table."""


class OwnFit(msgspec.Struct, frozen=True, array_like=True):
    question: str
    variable: str
    family: str
    link: str
    terms: list[str]
    coefficients: list[float]
    errors: list[float]
    """Empty when the fit has no standard errors."""


class OwnNumbers(msgspec.Struct, frozen=True):
    answers: list[OwnNumber] = []
    fits: list[OwnFit] = []


def own_numbers(key: AnswerKey, taken: Iterable[tuple[str, Mapping[str, Any]]]) -> OwnNumbers:
    """`taken` has each keyed question's id, with the answers captured at its test cell."""
    from fitmark.answers import Fitted, restore

    found = OwnNumbers([], [])
    for question, answers in taken:
        for expectation in key.questions[question].expectations:
            variable, scale = expectation.variable, expectation.answer.scale or ""
            data = answers.get(variable)
            # A fit's rows are slow to unpack, and no use here.
            value = restore(data | {"sample": None} if isinstance(data, dict) else data)
            if isinstance(value, Fitted) and (asked := expectation.answer.model):
                found.fits.extend(_fit(question, variable, value, asked))
            else:
                found.answers.extend(
                    OwnNumber(question, variable, number, scale, entry)
                    for entry, number in _entries(value)
                )
    return found


def _entries(value: object) -> Iterator[tuple[str, float]]:
    import numpy as np
    import pandas as pd

    pairs: list[tuple[object, object]] = [("", value)]
    if isinstance(value, pd.DataFrame) and value.size <= MAX_ENTRIES:
        pairs = [(f"{at}, {name}", x) for name, row in value.items() for at, x in row.items()]
    elif isinstance(value, pd.Series | dict):
        pairs = list(value.items())
    elif isinstance(value, list | tuple | np.ndarray):
        items = value.ravel().tolist() if isinstance(value, np.ndarray) else value
        pairs = [(f"entry {at}" * (len(items) > 1), x) for at, x in enumerate(items, start=1)]
    for entry, number in pairs if len(pairs) <= MAX_ENTRIES else ():
        is_number = isinstance(number, int | float) and not isinstance(number, bool)
        if is_number and math.isfinite(number):  # type: ignore[arg-type]
            yield str(entry)[:60], float(number)  # type: ignore[arg-type]


def _fit(question: str, variable: str, fit: Fitted, asked: Any) -> Iterator[OwnFit]:
    import numpy as np

    from fitmark.marking.fits.kinds import kind_of

    terms = list(fit.names)
    if len(fit.coefficients) > 1:
        terms = [f"{name} ({category})" for category in fit.categories[1:] for name in fit.names]
    estimates = fit.coefficients.ravel()
    covariance = fit.covariance if fit.robust is None else fit.robust
    variances = np.array([]) if covariance is None else np.diag(covariance)[: len(estimates)]
    errors = np.sqrt(variances) if (np.isfinite(variances) & (variances > 0)).all() else []
    if len(terms) == len(estimates) <= MAX_ENTRIES and np.isfinite(estimates).all():
        numbers = estimates.tolist(), [float(error) for error in errors]
        kind = kind_of(fit, asked)
        yield OwnFit(question, variable, str(kind.family), str(kind.link), terms, *numbers)
