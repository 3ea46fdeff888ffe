"""An assignment's keys, evaluated for each variant outside any student's process."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec
import pandas as pd

import coursetools
from fitmark import marking
from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.calculation.answer_key import AnswerKey
from fitmark.digests import digest
from fitmark.files import write_atomically
from fitmark.key.loading import load_key
from fitmark.own_code import code_digest

Ranges = Mapping[str, tuple[float, float]]
"""Accepted range by `answer_name`."""


def answer_name(notebook: str, question: str, variable: str) -> str:
    return f"{notebook}/{question}/{variable}"


@dataclass
class Keys:
    assignment: Assignment
    cache: Path
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    _keys: dict[tuple[str, int | None], AnswerKey] = field(default_factory=dict)

    def of(self, notebook: Notebook, variant: int | None) -> AnswerKey:
        if (notebook.name, variant) not in self._keys:
            self._keys[notebook.name, variant] = self.load(notebook, variant)
        return self._keys[notebook.name, variant]

    def load(self, notebook: Notebook, variant: int | None) -> AnswerKey:
        regions = {
            q.id: q.plot_key or q.hidden
            for q in notebook.questions
            if q.kind == "key" or q.plot_key
        }
        declared = self.assignment.pool or self.assignment.declaration
        if declared is None or variant is None:
            return load_key(regions, self._table)
        my = coursetools.Variant(msgspec.structs.asdict(declared), variant, self.assignment.folder)
        return load_key(regions, lambda name: my.rows_of(name, self._table(name)), {"my": my})

    @cached_property
    def pool_ranges(self) -> dict[int, Ranges]:
        assert self.assignment.pool
        return {variant: self.ranges(variant) for variant in self.assignment.pool.draws}

    def ranges(self, variant: int) -> Ranges:
        """Kept on disk, so that looking for copied numbers need not evaluate every variant."""
        path = self.cache / "ranges" / f"{self.digest}-{variant}.json"
        with contextlib.suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=dict[str, tuple[float, float]])
        ranges = {
            answer_name(notebook.name, question, variable): limits
            for notebook in self.assignment.notebooks
            for question, answers in marking.ranges(self.of(notebook, variant)).items()
            for variable, limits in answers.items()
        }
        write_atomically(path, msgspec.json.encode(ranges, enc_hook=float))
        return ranges

    @cached_property
    def digest(self) -> str:
        """Of everything that the keys' values depend on."""
        assignment = self.assignment
        declared = assignment.pool or assignment.declaration
        return digest(
            [(question.id, question.hidden) for question in assignment.questions],
            assignment.side_files,
            declared and (declared.rows, declared.values),
            code_digest(),
        )

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            path = self.assignment.folder / "data" / f"{name}.csv"
            self._tables[name] = coursetools.read_table(path)
        return self._tables[name]
