"""A released notebook's structure: which cells make up each question, and what it asks for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from fitmark.submissions.cells import Cell, read_cell
from fitmark.submissions.code import BUILTINS, Names, names_in

_HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
_WORD = re.compile(r"\w+")


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text[:5000].lower()))


class Structure:
    """Questions are known by the index of their answer cell or task cell."""

    def __init__(self, cells: tuple[Cell, ...]) -> None:
        self.cells = cells
        self.names = [names_in(c.source) if c.cell_type == "code" else Names() for c in cells]
        self.words = [words(cell.source) for cell in cells]
        self.by_grade_id = {cell.grade_id: i for i, cell in enumerate(cells) if cell.grade_id}
        self.by_id = {key: i for i, cell in enumerate(cells) for key in cell.ids}
        self.by_text: dict[str, list[int]] = {}
        for index, cell in enumerate(cells):
            self.by_text.setdefault(cell.squeezed, []).append(index)
        self.answers = [i for i, cell in enumerate(cells) if cell.role == "answer"]
        plain = [names for c, names in zip(cells, self.names, strict=True) if c.role == "plain"]
        self.blanks = frozenset(name for names in plain for name in names.blanks)
        """Variables to fill in that are not questions, such as STUDENT_ID."""
        self.tests = [i for i, cell in enumerate(cells) if cell.role == "test"]

        self.tested: dict[int, list[int]] = {}
        """For each test, the answers that it may be a test of."""
        self.wanted: dict[int, frozenset[str]] = defaultdict(frozenset)
        """For each test and answer, the variables that the student is to set."""
        self.section: list[int | None] = [None] * len(cells)
        """For each cell, the question that it is part of."""
        self._pair_tests_with_answers()
        self._divide_into_sections()
        self.all_wanted = frozenset(name for names in self.wanted.values() for name in names)

    @property
    def is_for_reading(self) -> bool:
        return not any(cell.graded or cell.role == "task" for cell in self.cells)

    def is_code(self, index: int) -> bool:
        return self.cells[index].cell_type == "code"

    def title(self, index: int) -> str:
        """What a student would call the question that this cell is part of."""
        question = self.section[index]
        if question is None:
            return self.cells[index].grade_id or f"cell {index + 1}"
        for above in range(question, -1, -1):
            if self.section[above] != question:
                break
            if not self.is_code(above) and (found := _HEADING.findall(self.cells[above].source)):
                return found[-1].strip()
        return self.cells[question].grade_id or ""

    def _pair_tests_with_answers(self) -> None:
        given: set[str] = set(BUILTINS)
        waiting: list[int] = []
        answers: list[int] = []
        for index, (cell, names) in enumerate(zip(self.cells, self.names, strict=True)):
            if cell.role == "answer" and cell.cell_type == "code":
                waiting.append(index)
                self.wanted[index] = names.sets | names.blanks
                given -= self.wanted[index]
            elif cell.role == "test":
                if waiting:
                    # A plot that is marked by hand may stand between an answer and its test.
                    answers = [i for i in waiting if not self.cells[i].graded] or waiting[-1:]
                    waiting = []
                self.tested[index] = answers
                self.wanted[index] = names.checked or (names.uses | names.inside) - given
                in_stubs = [self.names[i].sets | self.names[i].blanks for i in answers]
                for answer, in_stub in zip(answers, in_stubs, strict=True):
                    if answer == answers[-1] or not in_stub:
                        self.wanted[answer] |= self.wanted[index].difference(*in_stubs)
                given |= names.sets
            else:
                given |= names.sets | names.blanks

    def _divide_into_sections(self) -> None:
        question = None
        for index in reversed(range(len(self.cells))):
            role = self.cells[index].role
            if role in ("answer", "task"):
                question = index
            elif role == "test" and self.tested[index]:
                question = self.tested[index][-1]
            self.section[index] = question


def read_release(notebook: Mapping[str, Any]) -> Structure:
    return _release(tuple(map(read_cell, notebook["cells"])))


_release = lru_cache(maxsize=32)(Structure)
