"""The accepted range of an answer, and which of a student's entries fall in it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Value
from fitmark.calculation.rounding import Span
from fitmark.marking.parsing import Parsed, arrangements

_SAME = 1e-9
# Sound optimisers stop within this of the maximum.
_CONVERGED = 1e-5
# 1 - cdf can only be a multiple of this, so it gives 0 for a smaller p-value.
_GRAIN = 2.0**-53


def accepted_range(expectation: Expectation, evaluation: Evaluation) -> Span:
    answer = expectation.answer

    def work_out() -> Span:
        point = evaluation.value(answer).point
        if expectation.within is not None:
            distance = expectation.within[0] + (expectation.within[1] + _SAME) * np.abs(point)
            return point - distance, point + distance
        if answer.exact:
            return point - _SAME, point + _SAME
        low, high = expectation.rule.in_answer(evaluation.span(answer, expectation.rule))
        dust = 0 if answer.scale == "p-value" else 1e-13 * (np.abs(point) < 1e-13)
        # The cap keeps two decimals meaningful in a log-likelihood of thousands.
        slack = 0 if expectation.rule.is_strict else np.minimum(_CONVERGED * np.abs(point), 1e-3)
        low, high = np.minimum(low, point - slack - dust), np.maximum(high, point + slack + dust)
        return low - 1e-12 * np.abs(low), high + 1e-12 * np.abs(high)

    return evaluation.remember(answer, expectation, work_out)


@dataclass(frozen=True)
class Match:
    """A student's numbers, set against one evaluation of the answer."""

    value: Value
    """Their numbers, in the evaluation's order and with its labels."""
    hits: Any

    @property
    def share(self) -> float:
        return int(np.count_nonzero(self.hits)) / self.hits.size


def match(given: Parsed, expectation: Expectation, evaluation: Evaluation) -> Match | None:
    """None when the answer does not have the shape that this working gives."""
    answer = expectation.answer
    wanted = evaluation.value(answer)
    best = None
    for each in arrangements(given, wanted, answer):
        numbers = each.numbers
        # An unrounded answer needs no range.
        hits = np.abs(numbers - wanted.point) <= _SAME * np.abs(wanted.point)
        if not hits.all():
            span = accepted_range(expectation, evaluation)
            if answer.any_order and not each.by_label and numbers.size <= LONGEST_COPIED:
                numbers = _best_order(numbers, span)
            hits = (span[0] <= numbers) & (numbers <= span[1])
            if answer.printed and expectation.within is None:
                copy = expectation.rule.as_printed(wanted.point, answer.printed)
                hits = hits | (np.abs(numbers - copy) <= _SAME * np.abs(copy))
            if answer.scale == "p-value":
                entries = zip(*(np.ravel(x).tolist() for x in (numbers, *span)), strict=True)
                coarse = [_as_p_value(p, low, high, expectation) for p, low, high in entries]
                hits = hits | np.reshape(coarse, numbers.shape)
        found = Match(Value(numbers[()], wanted.labels), hits)
        if best is None or found.share > best.share:
            best = found
    return best


def _as_p_value(p: float, low: float, high: float, expectation: Expectation) -> bool:
    """The coarser ways in which a p-value may rightly be given."""
    if not 0 <= p <= 1:
        return False
    if low - 2 * _GRAIN <= p <= high + 2 * _GRAIN:
        return math.isclose(p / _GRAIN, round(p / _GRAIN), rel_tol=5e-3)
    rule = expectation.rule
    if rule.digits or rule.decimals is not None or expectation.within is not None:
        return False
    for places in (3, 4, 5, 6):
        # A four-figure table of the cdf can be out by 1 in the last place, once doubled.
        slack = 1e-12 + 1e-4 * (places == 4 and low > 1e-3)
        near = round(low, places) - slack <= p <= round(high, places) + slack
        if near and math.isclose(p, round(p, places)):
            return True
    return False


def _best_order(numbers: np.ndarray, span: Span) -> np.ndarray:
    """Deal the rows of an unlabelled answer to the ranges that they fit."""
    rows, low, high = (np.reshape(x, (len(numbers), -1)) for x in (numbers, *span))
    spare = list(np.argsort(rows[:, 0]))
    order: dict[int, int] = {}
    for place in np.argsort(high[:, 0]):
        fitting = [i for i in spare if ((low[place] <= rows[i]) & (rows[i] <= high[place])).all()]
        if fitting:
            order[place] = fitting[0]
            spare.remove(fitting[0])
    spare.sort()
    return numbers[[order[i] if i in order else spare.pop(0) for i in range(len(numbers))]]
