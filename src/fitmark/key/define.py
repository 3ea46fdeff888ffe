"""The short forms in which the built-in quantities are written."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from fitmark.key.kernel import current
from fitmark.key.models import Model
from fitmark.key.step import BadKey, Formula, Mistake, Quantity
from fitmark.key.titles import TITLES

_OPTIONS = {each.name for each in fields(Quantity)} - {"model"}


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
            from fitmark.key.custom import vector

            return vector(source)
    numeric = isinstance(source, (int, float, np.number, list, tuple, dict, np.ndarray, pd.Series))
    return Quantity(lambda: source, opaque=not numeric, exact=isinstance(source, (int, np.integer)))


def _model(model: Model) -> Quantity:
    sheet = current()
    if model not in sheet.models:
        has_other = getattr(model, "family", "") == "negative_binomial"
        has_other = has_other or len(getattr(model, "dispersions", ())) > 1
        sheet.models[model] = Quantity(
            lambda solved: solved.fit,
            {"solved": Quantity(lambda: model.solve(sheet.table, sheet.cache), opaque=True)},
            opaque=True,
            also=[lambda solved: next(iter(solved.alternatives), None)] if has_other else [],
            model=model,
        )
    return sheet.models[model]
