"""The data as a student has it, when they have filtered it, changed it or split it themselves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from fitmark.answers import restore_table
from fitmark.answers.own_tables import MOST_TABLES
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.errors import ModelError
from fitmark.models import Model, Reference, select_rows

CHANGED = "changed-data"
_ENOUGH_ROWS = 30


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

    def select(self, rows: str | None) -> pd.DataFrame:
        chosen = select_rows(self.whole, rows)
        if self.split is None:
            return chosen
        query, fitted, held_out = self.split
        if rows == query:
            return fitted
        return chosen if chosen.index.isin(select_rows(self.whole, query).index).any() else held_out

    def solve(self, model: Model) -> Reference:
        return Reference(model, self.whole, model.set_up(self.select(model.rows)))

    def values(self, answer: Quantity) -> dict[Quantity, Value]:
        """The answer's steps that read this table, where it gives them something else."""
        steps = [step for step in table_steps(answer) if _reads(step)[0] == self.data]
        for step in steps:
            if step not in self._values:
                self._values[step] = None
                with suppress(ModelError, TypeError):
                    self._values[step] = self._value(step)
        return {step: value for step in steps if (value := self._values[step])}

    def only_reorders(self, steps: Iterable[Quantity]) -> bool:
        return all(is_reordering(self.select(_reads(step)[1]), _key_rows(step)) for step in steps)

    def _value(self, step: Quantity) -> Value | None:
        theirs, ours = self.select(_reads(step)[1]), _key_rows(step)
        if _is_part_of(theirs, ours) or not is_enough(len(theirs), len(ours)):
            return None
        if step.reads:
            return Value(theirs)
        fit = self.solve(step.model).fit
        return Value(fit) if fit.converged else None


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


def _is_part_of(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    """The same rows with the same values, in the columns that both have."""
    return len(theirs) == len(ours) and all(
        ((theirs[name].to_numpy() == ours[name].to_numpy()) | _gaps(theirs[name], ours[name])).all()
        for name in ours.columns.intersection(theirs.columns)
    )


def is_reordering(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    shared = ours.columns.intersection(theirs.columns)
    return len(theirs) == len(ours) and _digest(theirs[shared]) == _digest(ours[shared])


def _digest(table: pd.DataFrame) -> int:
    """The same for the same rows in any order."""
    return int(pd.util.hash_pandas_object(table, index=False).sum())


def _gaps(theirs: pd.Series, ours: pd.Series) -> Any:
    return theirs.isna().to_numpy() & ours.isna().to_numpy()


class OwnTables:
    """One student's tables. None is unpacked until an answer is wrong by the key's."""

    def __init__(self) -> None:
        self._captured: dict[str, Any] = {}
        self._frames: dict[str, pd.DataFrame | None] = {}
        self._changed: dict[tuple[str, str], OwnTable] = {}
        self._fitted: list[OwnTable] = []

    def see(self, captured: Any) -> None:
        """What a `TableWatch` gave at this question, if anything."""
        if not isinstance(captured, Mapping):
            return
        now = dict(list(captured.items())[:MOST_TABLES])
        kept = [name for name in now if now[name] is True and name in self._captured]
        self._captured = now | {name: self._captured[name] for name in kept}
        self._frames = {name: self._frames[name] for name in kept if name in self._frames}
        self._changed = {key: table for key, table in self._changed.items() if key[0] in kept}

    def frames(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for name, data in self._captured.items():
            if name not in self._frames:
                self._frames[name] = restore_table(data)
            if (frame := self._frames[name]) is not None:
                yield name, frame

    def versions(self, data: str, ours: pd.DataFrame) -> list[OwnTable]:
        """The student's versions of the key's table, of which `ours` is some rows."""
        found = [table for table in self._fitted if table.data == data]
        for name, frame in self.frames():
            # Without the columns that they add, which would make it another slip each time.
            shared = frame[ours.columns.intersection(frame.columns)]
            if shared.empty or _is_part_of(shared, ours):
                continue
            if (name, data) not in self._changed:
                self._changed[name, data] = OwnTable(data, f"{CHANGED} {_digest(shared)}", shared)
            found.append(self._changed[name, data])
        return found

    def behind(self, answer: Quantity) -> list[OwnTable]:
        steps = {_reads(step)[0]: step for step in table_steps(answer)}
        return [each for name in steps for each in self.versions(name, _key_rows(steps[name]))]

    def add_fitted(self, reference: Reference, fitted: pd.DataFrame, slip: str) -> None:
        """A fit's rows stand for those that it was asked to use, and others for the rest."""
        model, whole = reference.model, reference.whole_table
        if model.rows is None:
            self._fitted.append(OwnTable(model.data, slip, fitted))
            return
        rest = whole.index.difference(fitted.index)
        # A table of theirs says which of the rest they held out, and in what order.
        choices = [frame.index for _, frame in self.frames() if frame.index.isin(rest).all()]
        for labels in dict.fromkeys(map(tuple, [*choices, rest])):
            split = model.rows, fitted, whole.loc[list(labels)]
            self._fitted.append(OwnTable(model.data, slip, whole, split))
