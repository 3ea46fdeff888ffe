"""One simulated student's copy of a notebook, and the ways in which they can change it."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from fitmark.assignments.assignment import Notebook, notebook_text
from fitmark.assignments.handout import stamped
from fitmark.marking import ExpectedValues
from fitmark.stamps import Stamp


@dataclass(frozen=True)
class TypedAnswer:
    cell: int
    landing: ExpectedValues


@dataclass
class Sitting:
    """Starts as the model answer."""

    notebook: Notebook
    typed_id: str
    landings: dict[str, list[ExpectedValues]]
    sources: dict[int, str] = field(init=False)

    def __post_init__(self) -> None:
        indices = filter(self.notebook.is_answer, range(len(self.notebook.cells)))
        self.sources = {index: self.notebook.solution_at(index)["source"] for index in indices}

    def answers(self, *kinds: str) -> Iterator[TypedAnswer]:
        for question in self.notebook.questions:
            cells = [index for index in question.cells if index in self.sources]
            for landing in self.landings.get(question.id, []) if cells else []:
                if landing.kind in kinds:
                    yield TypedAnswer(cells[-1], landing)

    @property
    def code(self) -> str:
        return "\n".join(self.sources[index] for index in self._code_cells())

    def is_used_later(self, answer: TypedAnswer) -> bool:
        later = [self.sources[index] for index in self._code_cells() if index > answer.cell]
        return bool(re.search(rf"\b{answer.landing.variable}\b", "\n".join(later)))

    def rewrite(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
        for index in self._code_cells():
            self.sources[index] = re.sub(pattern, replacement, self.sources[index])

    def assign(self, answer: TypedAnswer, expression: str) -> None:
        """Puts `expression` in place of the working, in which {} stands for that working."""
        source, variable = self.sources[answer.cell], answer.landing.variable
        lines = source.split("\n")
        for statement in reversed(ast.parse(source).body):
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if name == variable:
                    line = f"{variable} = {expression.replace('{}', ast.unparse(value))}"
                    lines[statement.lineno - 1 : statement.end_lineno] = [line]
                    break
        else:
            lines.append(f"{variable} = {expression.replace('{}', variable)}")
        self.sources[answer.cell] = "\n".join(lines)

    def text(self, stamp: Stamp) -> str:
        """Like a real student's copy, it names the release that it is from."""
        cells = []
        for index, cell in enumerate(self.notebook.cells):
            source = self.sources.get(index, str(cell["source"]))
            source = source.replace('STUDENT_ID = ""', f'STUDENT_ID = "{self.typed_id}"')
            cells.append(cell | {"source": source})
        return notebook_text(stamped(self.notebook.forms.released | {"cells": cells}, stamp))

    def _code_cells(self) -> list[int]:
        return [
            index for index in self.sources if self.notebook.cells[index]["cell_type"] == "code"
        ]
