"""The key of one notebook on one variant: what its hidden regions state."""

from __future__ import annotations

import difflib
import re
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers import TABLES
from fitmark.calculation.evaluation import DoesNotApply, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.calculation.worked_solution import final_answer, steps_to
from fitmark.errors import ModelError
from fitmark.models import Model

_REGION = "<hidden region>"
_EXPECT = re.compile(r"""\bexpect\(\s*(?:variable\s*=\s*)?["'](\w+)["']""")


@dataclass
class QuestionKey:
    expectations: list[Expectation] = field(default_factory=list)
    conditions: list[tuple[Quantity, str]] = field(default_factory=list)
    """What a variant must meet, each with the words for when it does not."""
    plot: list[list[Any]] = field(default_factory=list)
    """For each point of a plot's scheme, what the plot must show to earn it."""
    error: str | None = None
    """Why the region did not run to its end."""


class AnswerKey:
    def __init__(self, table: Callable[[str], pd.DataFrame]) -> None:
        self.questions: dict[str, QuestionKey] = {}
        self.table = lru_cache(table)
        self.writing = QuestionKey()
        """The question whose region is running."""
        self.read_directly: set[str] = set()
        """The tables that its code takes from `my.data`, of which no step keeps a record."""
        self.on_table: Callable[[str, pd.DataFrame], AnswerKey] | None = None
        """Runs its regions again, with other rows or values in one table."""
        self.models: dict[Model, Quantity] = {}
        self.expectations: list[Expectation] = []
        self._latest: dict[str, Expectation] = {}

    def variables(self, question: str) -> tuple[str, ...]:
        """What to capture at that test cell."""
        stated = self.questions[question].expectations
        reads = bool(self.read_directly) or any(_reads_data(each.answer) for each in stated)
        tables = [TABLES] * reads
        return (*dict.fromkeys(each.variable for each in stated), *tables)

    def worked(self, question: str) -> list[str]:
        """The worked solution, in Markdown with $maths$. Empty where the key is faulty."""
        shown: set[Quantity] = set()
        lines: list[str] = []
        try:
            with quietly():
                for each in self.questions[question].expectations:
                    if each.answer.model is not None:
                        lines += Evaluation().value(solution_of(each.answer)).point.worked()
                    else:
                        lines += [*steps_to(each.answer, shown), *final_answer(each)]
        except Exception:
            return []
        return lines

    def add(self, expectation: Expectation) -> None:
        self.writing.expectations.append(expectation)
        self.expectations.append(expectation)
        expectation.neighbours = self.expectations
        self._latest[expectation.variable] = expectation

    def earlier(self, variable: str) -> Quantity:
        if variable not in self._latest:
            raise BadKey(
                f'No earlier expect has the variable "{variable}".'
                f"{_nearest(variable, self._latest)} A string input names an earlier answer; in a "
                "notebook, run the test cells above first."
            )
        return self._latest[variable].as_input

    def read(self, question: str, region: str | tuple[str, ...], namespace: dict[str, Any]) -> None:
        """A tuple is the code under each point of a plot's scheme."""
        self.writing = self.questions[question] = QuestionKey()
        try:
            for code in (region,) if isinstance(region, str) else region:
                self.writing.plot += [] if isinstance(region, str) else [[]]
                exec(_compiled(code), namespace)
            if not (self.writing.expectations or self.writing.plot):
                raise BadKey("The hidden region ran without reaching key.expect.")
        except (Exception, SystemExit) as error:
            self.writing.error = explain(error)
            # Capture the answers all the same, and let what is built on them fail too.
            stated = self.variables(question)
            for variable in dict.fromkeys(_EXPECT.findall("".join(region))):
                if variable not in stated:
                    self.add(Expectation(variable, _broken(question, self.writing.error)))


def _reads_data(step: Quantity) -> bool:
    """Itself, and not through an earlier answer."""
    if step.earlier:
        return False
    is_data = step.reads or getattr(step.model, "data", None)
    return bool(is_data) or any(map(_reads_data, step.inputs.values()))


def _broken(question: str, why: str) -> Quantity:
    def fail() -> None:
        raise BadKey(f'It is built on question "{question}", whose key fails: {why}')

    return Quantity(fail, broken=fail)


@lru_cache(maxsize=1024)
def _compiled(region: str) -> CodeType:
    return compile(region, _REGION, "exec")


def explain(error: BaseException) -> str:
    """An author's bug in one line, with its cure where that is known."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _REGION]
    if isinstance(error, DoesNotApply):
        return f"The right answer cannot be worked out: {error}."
    kind = "" if isinstance(error, (BadKey, ModelError)) else f"{type(error).__name__}: "
    where = f" (line {lines[-1]} of the hidden region)" if lines else ""
    cure = _cure(error)
    return f"{kind}{error}{where}" + (cure and f".{cure}")


def _cure(error: BaseException) -> str:
    if isinstance(error, NameError) and error.name:
        return (
            " A key cannot see the notebook's variables or imports. Name an earlier answer in "
            f'quotes, as "{error.name}", or define it in a hidden region.'
        )
    if isinstance(error, AttributeError) and error.name:
        known = [name for name in dir(error.obj) if not name.startswith("_")]
        return _nearest(error.name, known)
    if isinstance(error, KeyError):
        return " Check that name against the columns of the data and the terms of the model."
    return ""


def _nearest(name: str, among: Iterable[str]) -> str:
    return "".join(f' Did you mean "{x}"?' for x in difflib.get_close_matches(name, list(among), 1))


@contextmanager
def quietly() -> Iterator[None]:
    """Slips overflow and divide by zero. That is seen in their results, not on stderr."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
