"""The data as a student has it, when they have filtered it, changed it or split it themselves."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import pandas as pd

from fitmark.answers import restore_table
from fitmark.answers.table_watch import MOST_TABLES
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.errors import ModelError
from fitmark.models import Model, Reference, select_rows

CHANGED = "changed-data"
_ENOUGH_ROWS = 30
_SUMMARY_ROWS = 10


def is_enough(count: int, asked: int, parameters: int = 0) -> bool:
    """So many rows that choosing them cannot have made a later question easy."""
    return count >= min(asked / 2, max(_ENOUGH_ROWS, 10 * parameters))


@dataclass(frozen=True, eq=False)
class OwnTable:
    data: str
    slip: str
    """Names this way of going wrong, so that it is charged once."""
    whole: pd.DataFrame
    split: tuple[str, pd.DataFrame, pd.DataFrame] | None = None
    """A fit's `rows=`, the rows that the student fitted instead, and those that they held out."""
    _values: dict[Quantity, Value | None] = field(default_factory=dict)
    _unfit: set[Quantity] = field(default_factory=set)

    def select(self, rows: str | None) -> pd.DataFrame:
        chosen = select_rows(self.whole, rows)
        if self.split is None:
            return chosen
        query, fitted, held_out = self.split
        if rows == query:
            return fitted
        return chosen if chosen.index.isin(select_rows(self.whole, query).index).any() else held_out

    def as_one(self) -> pd.DataFrame:
        """The whole table, in which the key's own query would pick the student's split."""
        if self.split is None:
            return self.whole
        query, *parts = self.split
        asked = select_rows(self.whole, query)
        marks = [name for name in self.whole if name in re.findall(r"\w+", query)]
        likes = asked, self.whole.drop(asked.index)
        pairs = [(part, like) for part, like in zip(parts, likes, strict=True) if len(like)]
        return pd.concat([part.assign(**like[marks].iloc[0]) for part, like in pairs])

    def solve(self, model: Model) -> Reference:
        return Reference(model, self.whole, model.set_up(self.select(model.rows)))

    def values(self, answer: Quantity, is_paid: bool) -> dict[Quantity, Value]:
        """The answer's steps that read this table, where it gives them something else.

        A few rows can explain a wrong answer, but nothing follows from them.
        """
        steps = [step for step in self._steps(answer) if not (is_paid and step in self._unfit)]
        return {step: value for step in steps if (value := self._values[step])}

    def can_follow(self, answer: Quantity) -> bool:
        """It has enough rows for each step that reads it, and each model can be fitted to them."""
        return self._unfit.isdisjoint(self._steps(answer))

    def _steps(self, answer: Quantity) -> list[Quantity]:
        steps = [step for step in table_steps(answer) if _reads(step)[0] == self.data]
        for step in steps:
            if step not in self._values:
                try:
                    self._values[step] = self._value(step)
                except (ModelError, TypeError):
                    self._values[step] = None
                    self._unfit.add(step)
        return steps

    def only_reorders(self, steps: Iterable[Quantity]) -> bool:
        return all(is_reordering(self.select(_reads(step)[1]), _key_rows(step)) for step in steps)

    def _value(self, step: Quantity) -> Value | None:
        theirs, ours = self.select(_reads(step)[1]), _key_rows(step)
        if _is_part_of(theirs, ours):
            return None
        if not is_enough(len(theirs), len(ours)):
            self._unfit.add(step)
        if step.reads:
            return Value(theirs)
        if not (fit := self.solve(step.model).fit).converged:
            raise ModelError("The model has no estimates on these rows.")
        return Value(fit)


def table_steps(answer: Quantity) -> list[Quantity]:
    """Those that read the data: `key.data`, and a model that the student does not hand in."""
    handed_in = {step.earlier.answer for step in answer.tree if step.earlier}
    return [step for step in answer.tree if step.reads or _is_fitted(step, handed_in)]


def _is_fitted(step: Quantity, handed_in: set[Quantity]) -> bool:
    return (
        isinstance(step.model, Model)
        and bool(step.model.data)
        and not (step.earlier or step in handed_in)
    )


def _reads(step: Quantity) -> tuple[str, str | None]:
    return step.reads or (step.model.data, step.model.rows)


def _key_rows(step: Quantity) -> pd.DataFrame:
    point = Evaluation().value(step).point
    return point if step.reads else point.table


def changed_columns(theirs: pd.DataFrame, ours: pd.DataFrame) -> list[str]:
    """Of two tables of one length, among the columns that both have."""

    def is_same(a: pd.Series, b: pd.Series) -> bool:
        gaps = a.isna().to_numpy() & b.isna().to_numpy()
        return bool(((a.to_numpy() == b.to_numpy()) | gaps).all())

    return [name for name in ours if name in theirs and not is_same(theirs[name], ours[name])]


def _is_part_of(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    return len(theirs) == len(ours) and not changed_columns(theirs, ours)


def is_reordering(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    shared = ours.columns.intersection(theirs.columns)
    return len(theirs) == len(ours) and _digest(theirs[shared]) == _digest(ours[shared])


def _digest(table: pd.DataFrame) -> int:
    """The same for the same rows in any order."""
    return int(pd.util.hash_pandas_object(table, index=False).sum())


def _version(data: str, ours: pd.DataFrame, *parts: pd.DataFrame) -> OwnTable | None:
    """None if these frames are just the key's table, or are not that table at all."""
    theirs = parts[0]
    if parts[1:]:
        theirs = pd.concat(parts, join="inner").sort_index()
        if not theirs.index.equals(ours.index):
            return None
    # Without the columns that they add, which would make it another slip each time.
    theirs = theirs[ours.columns.intersection(theirs.columns)]
    is_summary = len(theirs) < min(_SUMMARY_ROWS, len(ours) / 2) and theirs.shape[1] < ours.shape[1]
    if theirs.empty or is_summary or _is_part_of(theirs, ours):
        return None
    # A column that is changed in the training rows, and then in the rest, is one slip.
    how = changed_columns(theirs, ours) if parts[1:] else _digest(theirs)
    return OwnTable(data, f"{CHANGED} {data} {how}", theirs)


class OwnTables:
    """One student's tables. None is unpacked until an answer is wrong by the key's."""

    def __init__(self, table: Callable[[str], pd.DataFrame], charged: Mapping[str, str]) -> None:
        """`table` gives the key's by name, and `charged` the answer that paid for each slip."""
        self._table, self._charged = table, charged
        self._captured: dict[str, Any] = {}
        self._frames: dict[str, pd.DataFrame | None] = {}
        self._changed: dict[tuple[str, tuple[str, ...]], OwnTable | None] = {}
        self._fitted: list[OwnTable] = []

    def see(self, captured: Any) -> None:
        """What a `TableWatch` gave at this question, if anything."""
        if not isinstance(captured, Mapping):
            return
        now = dict(list(captured.items())[:MOST_TABLES])
        kept = [name for name in now if now[name] is True and name in self._captured]
        self._captured = now | {name: self._captured[name] for name in kept}
        self._frames = {name: self._frames[name] for name in kept if name in self._frames}
        self._changed = {at: t for at, t in self._changed.items() if set(at[1]) <= set(kept)}

    def frames(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for name, data in self._captured.items():
            if name not in self._frames:
                self._frames[name] = restore_table(data)
            if (frame := self._frames[name]) is not None:
                yield name, frame

    def versions(self, data: str) -> list[OwnTable]:
        """The student's versions of the key's table: each of theirs, or two halves together."""
        if not (self._captured or self._fitted):
            return []
        ours, frames = self._table(data), dict(self.frames())
        halves = [
            pair
            for pair in combinations(frames, 2)
            if sum(len(frames[name]) for name in pair) == len(ours)
        ]
        found = [table for table in self._fitted if table.data == data]
        for names in (*halves, *((name,) for name in frames)):
            if (data, names) not in self._changed:
                self._changed[data, names] = _version(data, ours, *map(frames.__getitem__, names))
            found += filter(None, [self._changed[data, names]])
        return found

    def unfollowed(self, answer: Quantity) -> str | None:
        """The answer that paid for a table from which this one cannot be worked out."""
        paid = [each for each in self.behind(answer) if each.slip in self._charged]
        if not paid or any(each.can_follow(answer) for each in paid):
            return None
        return self._charged[paid[0].slip]

    def behind(self, answer: Quantity) -> list[OwnTable]:
        names = dict.fromkeys(_reads(step)[0] for step in table_steps(answer))
        return [each for name in names for each in self.versions(name)]

    def add_fitted(self, reference: Reference, fitted: pd.DataFrame, slip: str) -> None:
        """A fit's rows stand for those that it was asked to use, and others for the rest."""
        model, whole = reference.model, reference.whole_table
        if model.rows is None:
            self._fitted.append(OwnTable(model.data, slip, fitted))
            return
        rest = whole.index.difference(fitted.index)
        if rest.empty:
            rest = whole.index.difference(select_rows(whole, model.rows).index)
        # A table of theirs says which of the rest they held out, and in what order.
        choices = [frame.index for _, frame in self.frames() if frame.index.isin(rest).all()]
        for labels in dict.fromkeys(map(tuple, [*choices, rest])):
            split = model.rows, fitted, whole.loc[list(labels)]
            self._fitted.append(OwnTable(model.data, slip, whole, split))
