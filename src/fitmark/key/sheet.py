"""The key of one notebook on one variant: what its hidden regions state."""

from __future__ import annotations

import re
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from fitmark.key.expectation import Expectation
from fitmark.key.models import Model, ModelError
from fitmark.key.step import BadKey, Quantity
from fitmark.key.worked import final_answer, steps_to
from fitmark.key.working import DoesNotApply, Working

_REGION = "<hidden region>"
_EXPECT = re.compile(r"""\bexpect\(\s*(?:variable\s*=\s*)?["'](\w+)["']""")


@dataclass
class Question:
    expectations: list[Expectation] = field(default_factory=list)
    conditions: list[tuple[Quantity, str]] = field(default_factory=list)
    """What a variant must meet, each with the words for when it does not."""
    error: str | None = None
    """Why the region did not run to its end."""


class AnswerKey:
    def __init__(self, table: Callable[[str], pd.DataFrame], cache: Path | None = None) -> None:
        self.questions: dict[str, Question] = {}
        self.table = lru_cache(table)
        self.cache = cache
        self.writing = Question()
        """The question whose region is running."""
        self.models: dict[Model, Quantity] = {}
        self._latest: dict[str, Expectation] = {}

    def variables(self, question: str) -> tuple[str, ...]:
        """What to capture at that test cell."""
        stated = self.questions[question].expectations
        return tuple(dict.fromkeys(each.variable for each in stated))

    def worked(self, question: str) -> list[str]:
        """The worked solution, in Markdown with $maths$. Empty where the key is faulty."""
        shown: set[Quantity] = set()
        lines: list[str] = []
        try:
            with quietly():
                for each in self.questions[question].expectations:
                    if each.answer.model is not None:
                        lines += Working().value(solution_of(each.answer)).point.worked()
                    else:
                        lines += [*steps_to(each.answer, shown), *final_answer(each)]
        except Exception:
            return []
        return lines

    def add(self, expectation: Expectation) -> None:
        self.writing.expectations.append(expectation)
        self._latest[expectation.variable] = expectation

    def earlier(self, variable: str) -> Quantity:
        if variable not in self._latest:
            raise BadKey(
                f'No earlier expect has the variable "{variable}". A string input names an '
                "earlier answer; in a notebook, run the test cells above first."
            )
        return self._latest[variable].as_input

    def read(self, question: str, region: str, namespace: dict[str, Any]) -> None:
        self.writing = self.questions[question] = Question()
        try:
            exec(_compiled(region), namespace)
            if not self.writing.expectations:
                raise BadKey("The hidden region ran without reaching key.expect.")
        except (Exception, SystemExit) as error:
            self.writing.error = explain(error)
            # Capture the answers all the same, and let what is built on them fail too.
            stated = self.variables(question)
            for variable in dict.fromkeys(_EXPECT.findall(region)):
                if variable not in stated:
                    self.add(Expectation(variable, _broken(question, self.writing.error)))


def _broken(question: str, why: str) -> Quantity:
    def fail() -> None:
        raise BadKey(f'It is built on question "{question}", whose key fails: {why}')

    return Quantity(fail, broken=fail)


@lru_cache(maxsize=1024)
def _compiled(region: str) -> CodeType:
    return compile(region, _REGION, "exec")


def solution_of(model: Quantity) -> Quantity:
    """The step that holds a model step's `Solved`."""
    while model.earlier:
        model = model.earlier.answer
    return model.inputs["solved"]


def explain(error: BaseException) -> str:
    """An author's bug in one line."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _REGION]
    if isinstance(error, DoesNotApply):
        return f"The right answer cannot be worked out: {error}."
    kind = "" if isinstance(error, (BadKey, ModelError)) else f"{type(error).__name__}: "
    return f"{kind}{error}" + (f" (line {lines[-1]} of the hidden region)" if lines else "")


@contextmanager
def quietly() -> Iterator[None]:
    """Slips overflow and divide by zero. That is seen in their results, not on stderr."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


loading: ContextVar[AnswerKey | None] = ContextVar("loading", default=None)


def load_key(
    regions: Mapping[str, str],
    table: Callable[[str], pd.DataFrame],
    names: Mapping[str, object] = {},
    cache: Path | None = None,
) -> AnswerKey:
    """Run the hidden regions, in order. It reads no data, and an author's bug never raises."""
    from fitmark import key

    sheet = AnswerKey(table, cache)
    namespace = {"__name__": "__key__", "key": key, "np": np, "pd": pd, **names}
    token = loading.set(sheet)
    try:
        with quietly():
            for question, region in regions.items():
                sheet.read(question, region, namespace)
    finally:
        loading.reset(token)
    return sheet
