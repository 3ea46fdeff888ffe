"""Slips at one step of the working: an input changed, or two inputs put together in another way.

They are so many that only an unrounded answer can single one out.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity
from fitmark.marking.follow_through import History
from fitmark.marking.general_slips import (
    Landing,
    Slip,
    landed,
    models_used,
    steps_taken,
    unlike,
    values_of,
    with_a_coefficient_replaced,
    with_step_size,
)

# By a step's scale, or else by the name under which a formula takes it.
_NOUNS = {
    "coefficient": "the coefficient",
    "log-odds": "the log-odds",
    "odds": "the odds",
    "probability": "the probability",
    "ratio": "the ratio",
    "log-likelihood": "the log-likelihood",
    "deviance": "the deviance",
    "chi2": "the statistic",
    "statistic": "the statistic",
    "eta": "η",
    "se": "the standard error",
    "margin": "the margin of error",
    "cuts": "the cutpoints",
    "df": "the degrees of freedom",
    "k": "the number of parameters",
    "n": "the number of rows",
    "alpha": "α",
    "phi": "the dispersion",
    "mean": "the mean",
    "rate": "the rate",
}
# The name, what the student has in place of the input, and the formula.
_CHANGES: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("wrong-sign", "minus {}", lambda x: -x),
    ("term-left-out", "0", lambda x: 0 * x),
    ("term-left-out", "1", lambda x: x**0),
    ("wrong-scale", "twice {}", lambda x: 2 * x),
    ("wrong-scale", "half of {}", lambda x: x / 2),
    ("wrong-scale", "100 times {}", lambda x: 100 * x),
    ("wrong-scale", "a hundredth of {}", lambda x: x / 100),
    ("wrong-scale", "the square of {}", np.square),
    ("wrong-scale", "the square root of {}", np.sqrt),
    ("wrong-scale", "the log of {}", np.log),
    ("wrong-scale", "the exponential of {}", np.exp),
    ("inverted-ratio", "1 over {}", lambda x: 1 / x),
    ("complement", "1 minus {}", lambda x: 1 - x),
]
_MISCOUNTS: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("another-value", "1 more than {}", lambda x: x + 1),
    ("another-value", "1 less than {}", lambda x: x - 1),
]
_OPERATIONS: list[tuple[str, Callable[[Any, Any], Any]]] = [
    ("added {} and {}", np.add),
    ("multiplied {} by {}", np.multiply),
    ("taken {1} from {0}", np.subtract),
    ("taken {} from {}", lambda a, b: b - a),
    ("divided {} by {}", np.divide),
    ("divided {1} by {0}", lambda a, b: b / a),
]


class _Input(NamedTuple):
    step: Quantity
    called: str
    point: Any


def landings(expectation: Expectation, start: Evaluation, history: History) -> Iterator[Landing]:
    answer = expectation.answer
    inputs = {step: list(_inputs(step, start)) for step in steps_taken(answer, start)}
    every = list({each.step: each for some in inputs.values() for each in some}.values())

    def in_the_working() -> list[Landing]:
        slips = (_exchanged(every), _changed(every), _combined(inputs))
        return [landing for each in slips for landing in landed(answer, start, each)]

    yield from landed(answer, start, _other_answers(expectation, every, history))
    yield from start.remember(answer, (expectation, "step slips"), in_the_working)
    yield from landed(answer, start, _own_numbers(answer, start, every, history.working.numbers()))


def _inputs(step: Quantity, start: Evaluation) -> Iterator[_Input]:
    """Those that a student would handle, and would know by a name."""
    for name, each in () if step.earlier else start.used(step).items():
        point = start.value(each).point
        if not isinstance(point, (float, np.ndarray)) or np.size(point) > LONGEST_COPIED:
            continue
        if each.earlier:
            yield _Input(each, f"`{each.earlier.variable}`", point)
        elif not each.inputs and isinstance(point, float):
            # A long number was worked out by the key, so the student must not be shown it.
            is_given = float(f"{point:g}") == point
            yield _Input(each, f"{point:g}" if is_given else "one of the inputs", point)
        elif name not in step.inherits and (noun := _NOUNS.get(each.scale or "", _NOUNS.get(name))):
            yield _Input(each, noun + " for the whole step" * (each.for_units != 1), point)


def _changed(inputs: list[_Input]) -> Iterator[Slip]:
    for step, called, point in inputs:
        for name, instead, formula in _CHANGES + _MISCOUNTS * step.exact:
            sentence = f"This is what you get with {instead.format(called)} in place of {called}."
            yield name, sentence, {step: formula(point)}


def _other_answers(asked: Expectation, inputs: list[_Input], history: History) -> Iterator[Slip]:
    for other in reversed(asked.neighbours[: asked.neighbours.index(asked)]):
        for value in () if other.answer.opaque else values_of(other, history):
            for step, called, point in inputs:
                if step.earlier is not other and np.shape(value.point) == np.shape(point):
                    sentence = f"You have worked from `{other.variable}`. This needs {called}."
                    yield "another-value", sentence, {step: value.point}


def _own_numbers(
    answer: Quantity, start: Evaluation, inputs: list[_Input], numbers: list[float]
) -> Iterator[Slip]:
    """A number from the student's code, where another belongs."""
    for size in numbers:
        if scaled := with_step_size(answer, start, size):
            asked = next(iter(scaled)).for_units
            sentence = f"This is for a step of {size:g}. The question asks about {asked:g}."
            yield "another-value", sentence, scaled
    for model in models_used(answer):
        for sentence, fit in with_a_coefficient_replaced(start.value(model).point, numbers):
            yield "another-value", sentence, {model: fit}
    for step, called, point in inputs:
        is_read_off = all(each.opaque for each in step.inputs.values()) or step.earlier
        for number in unlike(point, numbers) if is_read_off and isinstance(point, float) else ():
            yield (
                "another-value",
                f"You have used {number:g} for {called}.",
                {step: np.float64(number)},
            )


def _exchanged(inputs: list[_Input]) -> Iterator[Slip]:
    for a, b in combinations(inputs, 2):
        is_apart = a.step not in b.step.tree and b.step not in a.step.tree
        if is_apart and a.called != b.called and np.shape(a.point) == np.shape(b.point):
            sentence = f"You have {a.called} and {b.called} in each other's places."
            yield "another-value", sentence, {a.step: b.point, b.step: a.point}


def _combined(inputs: dict[Quantity, list[_Input]]) -> Iterator[Slip]:
    for step, own in inputs.items():
        for a, b in combinations(own, 2):
            names = (a.called, b.called) if a.called != b.called else (a.called, "the other one")
            for done, formula in _OPERATIONS if np.size(a.point) == np.size(b.point) == 1 else ():
                sentence = f"You have {done.format(*names)}. Check the formula for this step."
                yield "wrong-operation", sentence, {step: formula(a.point, b.point)}
