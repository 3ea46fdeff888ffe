"""Carries out a calculation: as the key has it, from a student's own answers, or with a slip."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.values import label
from fitmark.calculation.quantity import (
    Formula,
    Labels,
    Mistake,
    Possibilities,
    Quantity,
    Value,
    Words,
    call,
)
from fitmark.calculation.rounding import Rule, Span, round_to

# Nobody copies a column of the data by hand, so longer arrays are not rounded along the way.
LONGEST_COPIED = 64
# Effects are added one input at a time; this covers their products.
_SECOND_ORDER = 1.05
_MOST_ROUTES = 16


class DoesNotApply(Exception):
    """A formula returned None, or something that is not finite."""


@dataclass(frozen=True)
class Change:
    """How one step departs from its definition."""

    formula: Formula
    mistake: Mistake | None = None
    place: int = 0
    """Which of the mistake's several landing places."""

    def __call__(self, inputs: dict[str, Any]) -> Any:
        result = call(self.formula, inputs)
        if self.mistake is None or result is None:
            return result
        result = call(self.mistake.formula, inputs | {"value": _as_input(_entries(result))})
        places = result if isinstance(result, Possibilities) else [result]
        return places[self.place] if self.place < len(places) else None


@dataclass(frozen=True)
class Evaluation:
    own: Mapping[Quantity, Value] = field(default_factory=dict)
    """Earlier answers, as the student gave them."""
    changes: Mapping[Quantity, Change] = field(default_factory=dict)
    memo: dict[Any, Any] = field(default_factory=dict)
    """For results that rest on this student's answers. The others stay with their quantity."""
    _known: dict[Quantity, dict[Any, Any]] = field(default_factory=dict, init=False, compare=False)
    """Each step's place in those, so that it is looked up once."""

    def with_slip(self, step: Quantity, mistake: Mistake, place: int = 0) -> Evaluation:
        change = Change(self._change(step).formula, mistake, place)
        return Evaluation(self.own, {**self.changes, step: change}, self.memo)

    def routes(self, answer: Quantity) -> Iterator[Evaluation]:
        """This evaluation, then the same by each of the other right routes."""
        forks = [step for step in self.steps(answer) if step.also]
        # Steps that share their other routes share a convention, and switch together.
        conventions = list(dict.fromkeys(tuple(step.also) for step in forks))
        ways = itertools.product(*([None, *others] for others in conventions))
        for way in itertools.islice(ways, _MOST_ROUTES):
            chosen = dict(zip(conventions, way, strict=True))
            taken = {step: Change(other) for step in forks if (other := chosen[tuple(step.also)])}
            yield replace(self, changes=taken) if taken else self

    def steps(self, answer: Quantity) -> dict[Quantity, None]:
        """The steps that this evaluation carries out itself."""
        if answer in self.own:
            return {}
        if not any(each in answer.tree for each in self.own):
            return answer.tree
        steps: dict[Quantity, None] = {}
        for each in answer.inputs.values():
            steps |= self.steps(each)
        return steps | {answer: None}

    def inputs(self, step: Quantity) -> dict[str, Any]:
        inputs = {name: _as_input(self.value(x).point) for name, x in self._needed(step).items()}
        return inputs | self._labels_read(step)

    def value(self, step: Quantity) -> Value:
        if step in self.own:
            return self.own[step]
        return self.remember(step, "value", lambda: self._value(step))

    def supposing(self, answer: Quantity, points: Mapping[Quantity, Any]) -> Any:
        """The answer if these steps had other values. Hundreds are tried, so none is remembered."""
        known = dict(points)

        def point(step: Quantity) -> Any:
            if step in known:
                return known[step]
            if step in self.own or not any(each in step.tree for each in points):
                return self.value(step).point
            inputs = {name: _as_input(point(x)) for name, x in self.used(step).items()}
            result = self._change(step)(inputs | self._labels_read(step))
            known[step] = result if step.opaque else _entries(result)
            return known[step]

        return point(answer)

    def used(self, step: Quantity) -> Mapping[str, Quantity]:
        """Its inputs, less the options that this route does not take."""
        if not step.picked_by:
            return step.inputs
        name = step.picked_by[self._change(step).formula]
        return {name: step.inputs[name]}

    def span(self, step: Quantity, rule: Rule) -> Span:
        """Where the step can land when it, and all that leads to it, is rounded as allowed."""
        return self.remember(step, ("span", rule), lambda: self._span(step, rule))

    def rounded(self, step: Quantity, unit: Callable[[Any], Any], only_read: bool = False) -> Any:
        """What a student gets who rounds at every step, or only the numbers that they read off."""
        point = self.value(step).point
        if not self._is_copied(step):
            return _as_input(point)

        def work_out() -> Any:
            if step in self.own or all(each.opaque for each in step.inputs.values()):
                return round_to(point, unit(point))
            inputs, needed = self.inputs(step), self._needed(step).items()
            inputs |= {name: self.rounded(x, unit, only_read) for name, x in needed}
            result = _numbers(self._change(step)(inputs))
            return result if only_read else round_to(result, unit(result))

        return self.remember(step, ("rounded", unit, only_read), work_out)

    def remember(self, step: Quantity, what: Any, work_out: Callable[[], Any]) -> Any:
        known = self._known.get(step)
        if known is None:
            tree = step.tree
            own = frozenset([item for item in self.own.items() if item[0] in tree])
            changes = frozenset([item for item in self.changes.items() if item[0] in tree])
            memo, name = (self.memo, (step, own, changes)) if own else (step.memo, changes)
            known = self._known[step] = memo.setdefault(name, {})
        if what not in known:
            try:
                known[what] = work_out()
            except Exception as error:
                known[what] = error
        result = known[what]
        if isinstance(result, Exception):
            raise result.with_traceback(None)
        return result

    def _change(self, step: Quantity) -> Change:
        return self.changes.get(step) or Change(step.formula)

    def _needed(self, step: Quantity) -> Mapping[str, Quantity]:
        """Every option must work for the key, but only the one taken for a student's answers."""
        return self.used(step) if self.own else step.inputs

    def _labels_read(self, step: Quantity) -> dict[str, Any]:
        name = step.reads_labels
        return {"labels": self.value(step.inputs[name]).labels} if name else {}

    def _value(self, step: Quantity) -> Value:
        inputs = self.inputs(step)
        change = self._change(step)
        result = change(inputs)
        if step.opaque and result is not None:
            return Value(result)
        point = _entries(result)
        if not np.ndim(point):
            return Value(point)
        labels = _labels_on(result)
        if isinstance(step.labels, str):
            labels = self.value(step.inputs[step.labels]).labels
        elif step.labels is not None:
            labels = _axes(call(step.labels, inputs) if callable(step.labels) else step.labels)
        elif labels is None and change.mistake:
            labels = _labels_on(call(change.formula, inputs))
        fits = labels is not None and tuple(map(len, labels)) == np.shape(point)
        return Value(point, labels if fits else None)

    def _is_copied(self, step: Quantity) -> bool:
        if step.opaque or step.exact:
            return False
        point = self.value(step).point
        return not isinstance(point, Words) and bool(np.size(point) <= LONGEST_COPIED)

    def _span(self, step: Quantity, rule: Rule) -> Span:
        point = self.value(step).point
        if step.exact:
            return point, point
        if step in self.own:
            return rule.in_working((point, point))
        if step.earlier:
            return self.span(step.inputs["answer"], rule)
        inputs, change = self.inputs(step), self._change(step)
        if step.picked_by and not change.mistake:
            return self._span_as_input(step.inputs[step.picked_by[change.formula]], rule)
        down, up = [], []
        for name, each in self._needed(step).items():
            if not self._is_copied(each):
                continue
            for moves in _one_entry_moved(inputs[name], self._span_as_input(each, rule)):
                effects = [_effect(change, inputs | {name: moved}, point) for moved in moves]
                down.append(np.minimum(np.minimum.reduce(effects), 0))
                up.append(np.maximum(np.maximum.reduce(effects), 0))
        margin = _SECOND_ORDER if len(down) > 1 else 1
        noise = call(step.noise, inputs | {"value": point}) if callable(step.noise) else step.noise
        if not all(each.opaque for each in step.inputs.values()):
            noise = noise + step.unshown * rule.unshown_step(point)
        low, high = point + margin * sum(down) - noise, point + margin * sum(up) + noise
        if step.scale in ("p-value", "probability") and len(down) > 1 and np.all(point > 0):
            # Near 0 effects multiply, and their sum could pass below it.
            shrunk = point * np.prod([np.maximum(1 + each / point, 0) for each in down], axis=0)
            low = np.where(low < point / 2, shrunk, low)
        return rule.in_working((low, high))

    def _span_as_input(self, step: Quantity, rule: Rule) -> Span:
        low, high = self.span(step, rule)
        if step.printed is None:
            return low, high
        copied = [rule.as_printed(end, step.printed) for end in (low, high)]
        return np.minimum(low, copied[0]), np.maximum(high, copied[1])


def _one_entry_moved(point: Any, span: Span) -> Iterator[list[Any]]:
    for index in np.ndindex(np.shape(point)):
        moves = []
        for end in span:
            if abs(end[index] - point[index]) > 1e-13 * abs(point[index]):
                moved = np.array(point)
                moved[index] = end[index]
                moves.append(moved[()])
        if moves:
            yield moves


def _effect(change: Change, inputs: dict[str, Any], point: Any) -> Any:
    try:
        moved = _numbers(change(inputs))
    except (DoesNotApply, ArithmeticError, ValueError):
        return np.zeros_like(point)
    return moved - point if np.shape(moved) == np.shape(point) else np.zeros_like(point)


def _entries(result: Any) -> Any:
    try:
        return _numbers(result)
    except (ValueError, TypeError):
        if isinstance(result, str):
            raise DoesNotApply("the formula gives a word. Use key.label for that") from None
        if np.ndim(result) != 1:
            raise
        return Words.of(result)


def _as_input(point: Any) -> Any:
    return np.array(point) if isinstance(point, Words) else point


def _numbers(result: Any) -> Any:
    if result is None:
        raise DoesNotApply("the formula gives no value")
    numbers = np.asarray(list(result.values()) if isinstance(result, dict) else result, float)
    if not np.isfinite(numbers).all():
        raise DoesNotApply(
            "the formula gives NaN or infinity. Look for a log of 0, or leave out rows with "
            "missing values by rows="
        )
    return numbers[()]


def _labels_on(result: Any) -> Labels | None:
    if isinstance(result, (pd.Series, pd.DataFrame)):
        return tuple(tuple(map(label, axis)) for axis in result.axes)
    return _axes(result) if isinstance(result, dict) else None


def _axes(labels: Any) -> Labels:
    if isinstance(labels, pd.Index) and labels.dtype.kind == "i":
        # Shared, since every variant has a label for each row of the data.
        return (tuple(sys.intern(str(each)) for each in labels.tolist()),)
    labels = list(labels)
    nested = bool(labels) and isinstance(labels[0], (list, tuple))
    return tuple(tuple(map(label, axis)) for axis in (labels if nested else [labels]))
