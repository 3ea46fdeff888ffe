"""Misreading a sound fit's output, which a student may then go on doing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.model_steps import model_behind
from fitmark.calculation.quantity import Quantity, Value
from fitmark.marking.diagnosis import Diagnosis, fits_safely
from fitmark.marking.follow_through import History
from fitmark.marking.general_slips import (
    MOST_TERMS,
    with_a_coefficient_replaced,
    with_step_size,
    with_terms_exchanged,
)
from fitmark.marking.own_answers import Basis, Misreading, Own
from fitmark.marking.parsing import Parsed
from fitmark.models import Fit

WRONG_COLUMN, _ALPHABETICAL = "wrong-column", "order-alphabetical"
_SENTENCES = {
    WRONG_COLUMN: (
        "You have read another category's equation. statsmodels numbers the columns from 0, "
        "skipping the baseline."
    ),
    _ALPHABETICAL: (
        "Here you have put the categories in alphabetical order. List them from lowest to highest."
    ),
}
_OF_A_NUMBER = {
    "wrong-scale",
    "another-term",
    "another-value",
    "inverted-ratio",
    "sign-of-coefficient",
    "wrong-sign",
}
_MOST_EQUATIONS = 6


def diagnose(
    given: Parsed, expectation: Expectation, bases: list[Basis], history: History
) -> Diagnosis | None:
    """If the answer is right for a misreading of the fit, later ones may have the same one."""
    model = model_behind(expectation.answer)
    if model is None or not model.model.family.categorical:
        return None
    for basis in bases:
        if any(each.expectation.as_input is not model for each in basis.own):
            continue
        for name, fit in _misreadings(basis.evaluation.value(model).point):
            if fits_safely(given, expectation, Evaluation({model: Value(fit)})):
                if earlier := model.earlier:
                    history.record(Own(earlier, Value(fit), False, blamed=expectation.variable))
                return Diagnosis(name, TITLES[name], _SENTENCES[name], basis)
    return None


def _misreadings(fit: Fit) -> Iterator[tuple[str, Fit]]:
    if fit.family.has_equations:
        for pair in combinations(range(min(len(fit.equations), _MOST_EQUATIONS)), 2):
            yield WRONG_COLUMN, fit.with_equations_swapped(*pair)
    elif (alphabetical := tuple(sorted(fit.categories))) != fit.categories:
        yield _ALPHABETICAL, replace(fit, categories=alphabetical)


def remember(given: Parsed, expectation: Expectation, found: Diagnosis, history: History) -> None:
    """A coefficient or a step size that was read wrongly may be kept in a variable, and reused."""
    answer, start = expectation.answer, found.basis.evaluation
    if found.name not in _OF_A_NUMBER:
        return
    model = model_behind(answer)
    theirs: Any = model and start.value(model).point
    ways = [_as_fit(model, fit) for fit in _with_rows_misread(theirs)] if model else []
    asked = [step.for_units for step in with_step_size(answer, start, 1)][:1]
    for number in history.working.numbers():
        kept = [_as_size(size, number) for size in asked]
        if model:
            kept += [_as_fit(model, x) for _, x in with_a_coefficient_replaced(theirs, [number])]
        ways += [_where_used(way, number, history) for way in kept]
    own = Own(expectation, Value(given.numbers), False)
    history.misread += [(way, own) for way in ways if _agrees(given, expectation, way, start)]


def _where_used(way: Misreading, number: float, history: History) -> Misreading:
    """Without the number in its code, an answer that it happens to explain has a new slip."""
    return lambda answer, start: way(answer, start) if number in history.working.numbers() else {}


def _as_fit(model: Quantity, fit: Fit) -> Misreading:
    value = Value(fit)
    return lambda answer, _: {model: value} if model in answer.tree else {}


def _as_size(asked: float, size: float) -> Misreading:
    return lambda answer, start: {
        step: Value(point, start.value(step).labels)
        for step, point in with_step_size(answer, start, size).items()
        if step.for_units == asked
    }


def _agrees(given: Parsed, expectation: Expectation, way: Misreading, start: Evaluation) -> bool:
    values = {**start.own, **way(expectation.answer, start)}
    return fits_safely(given, expectation, Evaluation(values, start.changes))


def _with_rows_misread(fit: Fit) -> Iterator[Fit]:
    for asked, used in permutations(range(min(len(fit.terms), MOST_TERMS)), 2):
        copied = fit.coefficients.copy()
        copied[:, asked] = copied[:, used]
        yield replace(fit, coefficients=copied)
        if asked < used:
            yield with_terms_exchanged(fit, asked, used)


def put_right(given: Parsed, expectation: Expectation, history: History) -> None:
    """Once the output has been read rightly, an earlier misreading explains no later answer."""
    # `predict()` numbers its columns in another way, so it shows nothing about `.params`.
    if expectation.answer.scale == "probability":
        return
    history.misread = [
        x for x in history.misread if _agrees(given, expectation, x[0], Evaluation())
    ]
    for own in list(history.answers()):
        is_swap = own.blamed and own.value.point.family.has_equations
        swapped = Evaluation({own.expectation.as_input: own.value})
        if is_swap and not fits_safely(given, expectation, swapped):
            history.forget(own)
