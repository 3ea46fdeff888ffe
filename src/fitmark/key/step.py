"""What a step of a key is written with: its inputs, its formula and its mistakes."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import (
    BadKey,
    Formula,
    Mistake,
    Possibilities,
    Quantity,
    check_name,
)
from fitmark.key.current import current
from fitmark.models import Model

_OPTIONS = {each.name for each in fields(Quantity)} - {"model"}


class Several(Possibilities):
    """What a mistake's formula returns when the mistake can land in more than one place.

    lambda value: Several([value - 1, value + 1])
    """


def mistake(name: str, title: str, sentence: str, formula: Formula, extra: bool = False) -> Mistake:
    """A usual way to get a quantity wrong.

    key.mistake("doubled", "Doubled", "{given} is twice too large.", lambda value: 2 * value)
    """
    check_name(name)
    return Mistake(name, title, sentence, formula, extra)


def define(
    formula: Formula, steps: str | Formula | None, /, *mistakes: Mistake | None, **named: Any
) -> Quantity:
    """A formula, its worked step and its mistakes; then `Quantity`'s options, and the inputs."""
    options = {"unshown": 1} | {name: named[name] for name in named if name in _OPTIONS}
    inputs = {name: as_step(named[name]) for name in named if name not in _OPTIONS}
    return Quantity(formula, inputs, steps, tuple(filter(None, mistakes)), **options)  # type: ignore[arg-type]


def slip(name: str, sentence: str, formula: Formula) -> Mistake:
    return Mistake(name, TITLES[name], sentence, formula)


def extra(name: str, sentence: str, formula: Formula) -> Mistake:
    return Mistake(name, TITLES[name], sentence, formula, extra=True)


def percent(make: Any = slip) -> Mistake:
    return make(
        "percent-for-proportion",
        "{given} is a percentage. Divide by 100: the question asks for a number from 0 to 1.",
        lambda value: 100 * value,
    )


def as_step(source: Any) -> Quantity:
    """Whatever an author may give as an input."""
    if isinstance(source, Quantity):
        return source
    if isinstance(source, str):
        step = current().earlier(source)
        if step.earlier and step.earlier.answer.broken:
            step.earlier.answer.broken()
        return step
    if isinstance(source, Model):
        return _model(source)
    if source is None:
        raise BadKey("An input is missing. See docs/quantities.md for what this quantity takes.")
    if isinstance(source, (Mapping, list, tuple)):
        entries = source.values() if isinstance(source, Mapping) else source
        if any(isinstance(each, (str, Quantity)) for each in entries):
            return vector(source)
    numeric = isinstance(source, (int, float, np.number, list, tuple, dict, np.ndarray, pd.Series))
    return Quantity(lambda: source, opaque=not numeric, exact=isinstance(source, (int, np.integer)))


def vector(entries: Mapping[Any, Any] | Sequence[Any]) -> Quantity:
    """Several quantities as one answer.

    key.vector({"AIC": key.aic("fit"), "BIC": key.bic("fit")})
    """
    named = isinstance(entries, Mapping)
    values = entries.values() if isinstance(entries, Mapping) else entries
    inputs = {f"entry{i}": as_step(each) for i, each in enumerate(values)}
    scales = {each.scale for each in inputs.values()}
    return Quantity(
        lambda **x: [x[name] for name in inputs],
        inputs,
        labels=list(entries) if named else None,
        inherits=tuple(inputs),
        scale=scales.pop() if len(scales) == 1 else None,
        exact=all(each.exact for each in inputs.values()),
        shortcuts=frozenset().union(*(each.shortcuts for each in inputs.values())),
    )


def _model(model: Model) -> Quantity:
    answer_key = current()
    if model not in answer_key.models:
        answer_key.models[model] = Quantity(
            lambda solved: solved.fit,
            {"solved": Quantity(lambda: model.solve(answer_key.table), opaque=True)},
            opaque=True,
            also=[_alternative(i) for i in range(len(model.conventions) - 1)],
            model=model,
        )
    return answer_key.models[model]


def _alternative(place: int) -> Formula:
    return lambda solved: next(iter(solved.alternatives[place:]), None)
