"""Finds an earlier answer among the steps of a later one, where the key does not name it.

An interval for an odds ratio is built round the log of that odds ratio, so a student may start
from the one that they have already given.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value


def shared_steps(
    answer: Quantity, earlier: Expectation, given: Value, evaluation: Evaluation
) -> list[tuple[Quantity, Value]]:
    """Each step that is the earlier answer, its log or its exponential, with their value."""
    found = []
    if not (earlier.answer.exact or earlier.answer.opaque or earlier.as_input in answer.tree):
        with suppress(Exception):
            right = evaluation.value(earlier.answer).point
            is_a_slip = not np.allclose(given.point, right, rtol=1e-3, atol=0)
            for step in _inner_steps(answer, evaluation) if is_a_slip else ():
                point = evaluation.value(step).point
                for scale in (
                    (np.positive, np.log, np.exp) if np.shape(point) == np.shape(right) else ()
                ):
                    if np.all(abs(scale(right) - point) < 1e-9 * abs(point)):
                        found.append((step, Value(scale(given.point), given.labels)))
    return [(step, value) for step, value in found if np.isfinite(value.point).all()]


def _inner_steps(step: Quantity, evaluation: Evaluation) -> Iterator[Quantity]:
    """Not the answer itself, nor a number that the question gives, which may be equal by chance."""
    for name, each in evaluation.used(step).items():
        if each.inputs and not (each.opaque or each.earlier):
            if not (step.picked_by or name in step.inherits):
                yield each
            yield from _inner_steps(each, evaluation)
