"""Slips in which one number goes into the calculation in place of another.

They are so many that only an unrounded answer can single one out.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.calculation.rounding import digit, round_to
from fitmark.calculation.worked_solution import plain
from fitmark.marking import sentences
from fitmark.marking.general_slips import Landing, Slip, landed, models_used, profile_steps

_NAME, _NEIGHBOUR = "another-value", "neighbouring-quantity"
_MOST_NUMBERS = 60
_MOST_ROUNDED = 3
_CELLS = ("true negatives", "false positives", "false negatives", "true positives")


def landings(expectation: Expectation, start: Evaluation) -> list[Landing]:
    answer = expectation.answer

    def work_out() -> list[Landing]:
        numbers = _stated_numbers(expectation)
        found = [
            landing
            for slips in (_replaced, _in_the_profile, _in_a_table, _rounded)
            for landing in landed(answer, start, slips(answer, start, numbers))
        ]
        right = start.value(answer).point
        for x in numbers if answer.scale == "log-count" else ():
            sentence = f"You have added the offset, the log of {x:g}. It comes in at the next step."
            found.append((_NEIGHBOUR, sentence, Value(right + np.log(x))))
        return found

    return start.remember(answer, (expectation, "misplaced numbers"), work_out)


def _stated(answer: Quantity) -> dict[Quantity, float]:
    """The single numbers that the question gives."""
    steps = (step for step in answer.tree if not step.inputs and not step.opaque)
    points = ((step, Evaluation().value(step).point) for step in steps)
    return {step: point for step, point in points if isinstance(point, float) and point != 1}


def _stated_numbers(expectation: Expectation) -> list[float]:
    """Those of the whole notebook, the nearest questions' first."""
    place = expectation.neighbours.index
    numbers: list[Any] = []
    for other in sorted(expectation.neighbours, key=lambda x: abs(place(x) - place(expectation))):
        with suppress(Exception):
            numbers += _stated(other.answer).values()
            numbers += [step.for_units for step in other.answer.tree]
            for step in profile_steps(other.answer):
                numbers += Evaluation().value(step).point.at.values()
    return [x for x in dict.fromkeys(numbers) if isinstance(x, (int, float))][:_MOST_NUMBERS]


def _replaced(answer: Quantity, start: Evaluation, numbers: list[float]) -> Iterator[Slip]:
    for step, x in _stated(answer).items():
        sentence = f"The part with {x:g} in it is missing from your calculation."
        yield "term-left-out", sentence, {step: np.float64(0)}
        for other in dict.fromkeys([*numbers, 0.5, 1, 1 - x, -x, x - 1, x + 1, x / 100, 100 * x]):
            sentence = f"This is what you get with {other:g} in place of {x:g}."
            yield _NAME, sentence, {step: np.float64(other)}


def _in_the_profile(answer: Quantity, start: Evaluation, numbers: list[float]) -> Iterator[Slip]:
    for step in profile_steps(answer):
        profile = start.value(step).point
        given = {name: x for name, x in profile.at.items() if isinstance(x, (int, float))}
        shares = {name: x / 100 for name, x in given.items()}
        changes = [("You have divided the values by 100. Put them in as they are given.", shares)]
        changes += [
            (f"This is for {plain(name)} = {x:g}, which is not the value given.", {name: x})
            for name in given
            for x in numbers
        ]
        if profile.means:
            with suppress(Exception):
                medians = Evaluation().value(profile.stated).point.table.median(numeric_only=True)
                rest = {name: x for name, x in medians.items() if name not in profile.at}
                changes.append(
                    ("You have used the other predictors' medians, not their means.", rest)
                )
        for sentence, at in changes:
            yield _NAME, sentence, {step: replace(profile, at=profile.at | at)}


def _rounded(answer: Quantity, start: Evaluation, _: list[float]) -> Iterator[Slip]:
    """Each coefficient cut short in its own way, as 6.72 and −0.012 are."""
    name, _title, sentence = sentences.ROUNDED_TOO_EARLY
    for step in models_used(answer):
        fit = start.value(step).point
        if fit.coefficients.size <= _MOST_ROUNDED:
            ways = ({b, *(round_to(b, digit(b, n)) for n in (2, 3))} for b in fit.coefficients.flat)
            for each in product(*ways):
                typed = replace(fit, coefficients=np.reshape(each, fit.coefficients.shape))
                yield name, sentence, {step: typed}


def _in_a_table(answer: Quantity, start: Evaluation, _: list[float]) -> Iterator[Slip]:
    for step in answer.tree:
        if step.scale == "matrix" and step is not answer:
            counts = start.value(step).point
            for asked, used in permutations(range(len(_CELLS)), 2):
                changed = counts.copy()
                changed.flat[asked] = changed.flat[used]
                sentence = f"You have used the {_CELLS[used]} for the {_CELLS[asked]}."
                yield _NAME, sentence, {step: changed}
            for cell, count in zip(_CELLS, counts.flat, strict=True):
                sentence = f"{{given}} is the {cell} as a share of all the rows."
                yield _NEIGHBOUR, sentence, {answer: count / counts.sum()}
            for side, totals in (("actual", counts.sum(1)), ("predicted", counts.sum(0))):
                sentence = f"{{given}} is one {side} class as a share of all the rows."
                yield from ((_NEIGHBOUR, sentence, {answer: x / counts.sum()}) for x in totals)
            for top, other in permutations(range(len(_CELLS)), 2):
                a, b = counts.flat[top], counts.flat[other]
                said = f"You have divided the {_CELLS[top]} by"
                yield _NEIGHBOUR, f"{said} the {_CELLS[other]}.", {answer: a / b}
                sentence = f"{said} themselves and the {_CELLS[other]} together."
                yield _NEIGHBOUR, sentence, {answer: a / (a + b)}
