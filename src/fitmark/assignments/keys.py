"""An assignment's keys, evaluated for each variant outside any student's process."""

import contextlib
import io
import runpy
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec
import pandas as pd

import coursetools
from fitmark import marking
from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.contents import data_file
from fitmark.assignments.releases import TOOLS
from fitmark.assignments.tables import clean_csv, read_data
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
            assignment.unrecorded_data,
            assignment.release and assignment.release.manifest.stamped,
            declared and (declared.rows, declared.values),
            code_digest(),
        )

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = table_given(self.assignment, name)
        return self._tables[name]


def table_given(assignment: Assignment, name: str) -> pd.DataFrame:
    """data/<name>, exactly as those who were handed this release read it."""
    release, contents, stem = assignment.release, assignment.contents, f"data/{name}"
    cleaned = release.manifest.cleaned if release else contents.cleaned
    for file in (f"{stem}.clean.csv", f"{stem}.csv"):
        if file in cleaned:
            return coursetools.read_clean(io.BytesIO(assignment.side_files[file]))
    paths = release.paths if release else contents.copied
    if raw := data_file(paths, stem):
        if release is None or release.manifest.stamped:
            return read_data(paths[raw])
        if TOOLS in paths and raw.endswith(".csv"):
            # That coursetools read the raw file in its own way.
            return runpy.run_path(str(paths[TOOLS]))["read_table"](paths[raw])
        return pd.read_csv(io.BytesIO(clean_csv(paths[raw])))
    in_source = (assignment.folder / "data").glob("*")
    paths = {f"data/{path.name}": path for path in in_source}
    raw = data_file(paths, stem)
    if raw and (not release or raw in contents.for_keys or {raw, "data"} & assignment.links.keys()):
        return read_data(paths[raw])
    where = "the release that this student was handed" if raw else "the assignment's folder"
    raise FileNotFoundError(f"There is no {stem}.csv in {where}.")
