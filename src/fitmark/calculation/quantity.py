"""The one definition that a value, its tolerance, its mistakes and its worked steps come from."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from fitmark.answers.values import label
from fitmark.errors import FitmarkError

if TYPE_CHECKING:
    from fitmark.calculation.expectation import Expectation

Formula = Callable[..., Any]
Labels = tuple[tuple[str, ...], ...]
"""The names along each axis of a vector or table."""


class BadKey(FitmarkError):
    """The author's mistake. The message says what to change."""


class Possibilities(list[Any]):
    """More than one result of a step, as opposed to one result that is a list."""


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    title: str
    sentence: str
    """What the student reads. `{given}` stands for their answer."""
    formula: Formula
    """Takes any of its quantity's inputs, and `value`. Returns None where it does not apply."""
    extra: bool = False
    """Named when nothing else fits, but proved only if the author asks."""


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise BadKey(f"Name the mistake {name!r} in lower case with hyphens, like 'wrong-tail'.")


class Words(tuple[str, ...]):
    """A column of text."""

    @classmethod
    def of(cls, column: Any) -> Words:
        return cls("" if pd.isna(each) is True else label(each) for each in column)


@dataclass(frozen=True, eq=False)
class Value:
    point: Any
    """A float, an array or Words; for an opaque quantity, anything."""
    labels: Labels | None = None


@dataclass(eq=False, repr=False)
class Quantity:
    """One step of a calculation. Its inputs are the steps before it."""

    formula: Formula
    inputs: Mapping[str, Quantity] = field(default_factory=dict)
    steps: str | Formula | None = None
    """The worked step: a template, or a formula that returns one."""
    mistakes: Sequence[Mistake] = ()
    scale: str | None = None
    exact: bool = False
    opaque: bool = False
    """Not numbers: a model, a DataFrame, a letter."""
    labels: Sequence[Any] | Formula | str | None = None
    """Names of the entries, a formula for them, or the input that has them."""
    reads_labels: str | None = None
    """An input whose labels the formulas may take, as `labels`."""
    also: Sequence[Formula] = ()
    """Other right answers. Each returns None where it does not apply."""
    shortcuts: frozenset[str] = frozenset()
    """Library names that would hand a student this result."""
    printed: str | None = None
    """The format in which `summary()` prints it, if coarser than four decimals."""
    noise: float | Formula = 0.0
    """How far from the exact value a sound optimiser or library may land."""
    unshown: int = 0
    """How many intermediate results inside the formula a student might round."""
    lists: tuple[str, ...] = ()
    """Mistakes of earlier steps that are proved for this one."""
    any_order: bool = False
    """Entries that have no labels may come in any order."""
    last_may_be: float | None = None
    """A fixed last entry that students may add, such as a cumulative probability of 1."""
    inherits: tuple[str, ...] = ()
    """Inputs that it merely repackages, so that their mistakes are its own."""
    picked_by: Mapping[Formula, str] = field(default_factory=dict)
    """When each route only hands on one of the inputs: which one."""
    model: Any = None
    """The key's model, when this stands for one."""
    for_units: float = 1
    """The step size, when this only carries its one input from one unit to that many."""
    of_the_fit: bool = False
    """The fit's own figure, such as a standard error, so right in any accepted coding."""
    reads: tuple[str, str | None] | None = None
    """The data's name and its `rows=`, when this stands for a table."""
    output: str | None = None
    """The test that it is read from. A slip in running that spoils all its figures."""
    broken: Formula | None = None
    """Raises, when this stands in for an answer whose own key failed."""
    earlier: Expectation | None = None
    """Set when this stands for an earlier answer."""
    memo: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def tree(self) -> dict[Quantity, None]:
        """Every step that leads here, inputs first, as an ordered set."""
        steps: dict[Quantity, None] = {}
        for each in self.inputs.values():
            steps |= each.tree
        return steps | {self: None}

    def __repr__(self) -> str:
        return f"<fitmark quantity of {', '.join(self.inputs) or 'a given value'}>"


def parameters(formula: Formula) -> tuple[str, ...] | None:
    """The inputs that a formula asks for by name, or None if it takes them all."""
    code = getattr(formula, "__code__", None)
    if code is not None and not inspect.ismethod(formula):
        if code.co_flags & inspect.CO_VARKEYWORDS:
            return None
        return tuple(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    return tuple(inspect.signature(formula).parameters)


def call(formula: Formula, inputs: Mapping[str, Any]) -> Any:
    wanted = parameters(formula)
    if wanted is None:
        return formula(**inputs)
    return formula(**{name: inputs[name] for name in wanted if name in inputs})
