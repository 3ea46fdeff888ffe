"""Finds the questions in a source notebook."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fitmark.assignments.scheme import read_scheme
from fitmark.assignments.source import Cell, Forms, nbgrader_of, split_region
from fitmark.digests import digest

_FENCE_OR_HEADING = re.compile(r"^```.*?^```|^ {0,3}#{1,6} +([^\n]+?)[ #]*$", re.M | re.S)
_USES_KEY = re.compile(r"^\s*(from|import) fitmark\b|\bkey\.expect\s*\(", re.M)


@dataclass(frozen=True)
class Question:
    id: str
    notebook: str
    kind: Literal["key", "plain", "manual"]
    points: float
    title: str
    prompt: str
    cells: range
    """Everything since the previous question. The last is the cell that carries the points."""
    shown: range
    """The part of `cells` from the question's own heading on."""
    hidden: str
    scheme: str = ""
    """The marking scheme, as the author wrote it."""

    @cached_property
    def plot_key(self) -> tuple[str, ...]:
        """The code under each point of the scheme, when it says what a plot must show."""
        keys = tuple(item.key for item in read_scheme(self.scheme))
        return keys if self.kind == "manual" and any("key.plot." in each for each in keys) else ()

    @property
    def index(self) -> int:
        return self.cells[-1]


def headings(cell: Cell) -> list[re.Match[str]]:
    if cell["cell_type"] != "markdown" or nbgrader_of(cell).get("solution"):
        return []
    return [found for found in _FENCE_OR_HEADING.finditer(cell["source"]) if found[1]]


def spans(cells: Sequence[Cell]) -> Iterator[tuple[range, range]]:
    """Each question's `cells` and `shown`."""
    start = 0
    for index, cell in enumerate(cells):
        if nbgrader_of(cell).get("grade") or nbgrader_of(cell).get("task"):
            own = range(start, index + 1)
            yield (
                own,
                range(max((at for at in own if headings(cells[at])), default=start), own.stop),
            )
            start = own.stop


def key_digest(question: Question) -> str:
    return digest(question.hidden.split())


def find_questions(notebook: str, forms: Forms) -> list[Question]:
    cells = forms.released["cells"]
    hidden = [split_region(cell["source"], forms.delimiters.hidden)[0] for cell in forms.tested]
    # A course with plain tests may have a function of its own called `expect`.
    has_keys = any(map(_USES_KEY.search, hidden))
    questions = []
    for own, shown in spans(cells):
        index = own[-1]
        cell, meta = cells[index], nbgrader_of(cells[index])
        kind: Literal["key", "plain", "manual"] = "plain"
        if meta.get("solution") or meta.get("task") or cell["cell_type"] != "code":
            kind = "manual"
        elif _USES_KEY.search(hidden[index]) or (has_keys and "expect(" in hidden[index]):
            kind = "key"
        title, prompt = _title_and_prompt(cells[shown.start : shown.stop])
        scheme = split_region(forms.solved[index]["source"], forms.delimiters.scheme)[0]
        questions.append(
            Question(
                id=meta["grade_id"],
                notebook=notebook,
                kind=kind,
                points=float(meta["points"]),
                title=title or meta["grade_id"],
                prompt=prompt,
                cells=own,
                shown=shown,
                hidden=textwrap.dedent(hidden[index]),
                scheme=textwrap.dedent(scheme).strip(),
            )
        )
    return questions


def _title_and_prompt(cells: list[Cell]) -> tuple[str, str]:
    texts = [
        cell["source"]
        for cell in cells
        if cell["cell_type"] == "markdown" and not nbgrader_of(cell).get("solution")
    ]
    title = ""
    if found := headings(cells[0]):
        title, texts[0] = found[-1][1], texts[0][found[-1].end() :]
    return title, "\n\n".join(texts).strip()
