"""The lines of a student's code behind each answer. Nothing is run.

A slip that is made in a variable or a function of their own turns up wherever they use it.
"""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.marking.by_hand import SHOWN
from fitmark.marking.code_lines import Line, read_lines, words_read
from fitmark.marking.fits.own_tables import CHANGED
from fitmark.marking.response import CodeCell
from fitmark.results import Part

_MOST_NUMBERS = 16
# How far a number moves when it is copied to four digits.
_COPIED = 6e-4
# What is taken whole from a fit or a table, with no room for a slip.
_AS_IT_IS = {"params", "cov_params", "copy", "values", "to_numpy", "exp"}
_FILTER = re.compile(r"\w+ = (\w+)(?:\.query\((.+)\)|(?:\.loc)?\[(.+)\])")


@dataclass
class _Answer:
    expectation: Expectation
    held_as: str
    after: int
    """How many questions' cells had run."""
    part: Part | None = None
    numbers: list[float] | None = None
    """Once they have been looked for."""


@dataclass
class Working:
    _cells: list[Sequence[CodeCell]] = field(default_factory=list)
    _scopes: list[dict[str, Line]] = field(default_factory=lambda: [{}])
    _answers: list[_Answer] = field(default_factory=list)

    def ran(self, cells: Sequence[CodeCell]) -> None:
        self._cells.append(cells)

    def begin(self, expectation: Expectation, held_as: str) -> None:
        """The other methods are about this answer, until the next begins."""
        self._answers.append(_Answer(expectation, held_as, len(self._cells)))

    def end(self, part: Part) -> None:
        self._answers[-1].part = part

    def numbers(self) -> list[float]:
        """Those that were typed into its lines, or that their variables hold."""
        if not self._answers:
            return []
        answer = self._answers[-1]
        if answer.numbers is None:
            answer.numbers = self._numbers_behind(answer)
        return answer.numbers

    def _numbers_behind(self, answer: _Answer) -> list[float]:
        numbers: list[float] = []
        for line in self._behind(answer):
            numbers += [] if math.isnan(line.number) else [line.number]
            for node in ast.walk(line.code):
                with suppress(ValueError, OverflowError):
                    if isinstance(node, (ast.Constant, ast.UnaryOp)):
                        typed = ast.literal_eval(node)
                        numbers += [float(typed)] if isinstance(typed, (int, float)) else []
        return [x for x in dict.fromkeys(numbers) if abs(x) not in (0, 1)][:_MOST_NUMBERS]

    def shares_a_slip(self, part: Part) -> str | None:
        """An earlier answer that lost marks, with which it shares a line that may be the cause."""
        *earlier, answer = self._answers
        lost = [each for each in earlier if _may_explain(each, answer.expectation)]
        if not lost or part.outcome == "unanswered":
            return None
        # A count or a choice can come out right from working that is not.
        telling = (
            each
            for each in earlier
            if not each.expectation.answer.exact and not isinstance(each.expectation.answer, Choice)
        )
        right = (each for each in telling if each.part and each.part.outcome == "correct")
        sound = {line for each in right for line in self._behind(each)}
        for each in lost:
            is_sound = _holds_a_step(answer.expectation, each.expectation)
            lines = self._behind(answer, is_sound)
            shared = (lines.keys() - sound) & self._behind(each).keys()
            if each.part and part.mistake not in (None, each.part.mistake):
                # One faulty function can show itself under two names. A faulty number cannot.
                shared = {line for line in shared if line.is_a_function}
            mentioned = {word for line in lines for word in words_read(line.code)}
            if any(
                (line.column is None or line.column in mentioned or answer.expectation.answer.model)
                and not _only_renames(line, _followed(answer.expectation))
                and not _keeps_the_right_rows(line, answer.expectation, each.expectation)
                for line in shared
            ):
                return each.expectation.variable
        return None

    def _behind(
        self, answer: _Answer, is_sound: Callable[[Line], bool] = lambda _: False
    ) -> dict[Line, None]:
        """The nearest first. They end at the answers that the key follows for itself."""
        followed = _followed(answer.expectation)
        first = self._scope(answer.after).get(answer.held_as)
        queue = [first] if first else []
        lines: dict[Line, None] = {}
        for line in queue:
            if line not in lines and (line is first or not is_sound(line)):
                lines[line] = None
                queue += [each for name, each in line.uses.items() if name not in followed]
        # What a cell shows may hold several answers.
        return {line: None for line in lines if line is not first or answer.held_as != SHOWN}

    def _scope(self, after: int) -> dict[str, Line]:
        for cells in self._cells[len(self._scopes) - 1 : after]:
            scope = {name: line for name, line in self._scopes[-1].items() if name != SHOWN}
            for cell in cells:
                with suppress(RecursionError, MemoryError, ValueError):
                    read_lines(cell, scope)
            self._scopes.append(scope)
        return self._scopes[after]


def _followed(asked: Expectation) -> set[str]:
    fits = [each for each in asked.neighbours if each.answer.model and asked.answer.model]
    return {each.variable for each in (*asked.earlier, *fits)}


def _only_renames(line: Line, followed: set[str]) -> bool:
    """As `b = fit.params` does, for the fit that is asked about, or `df = loans.copy()`."""
    while isinstance(line.code, ast.Assign) and isinstance(line.code.targets[0], ast.Name):
        node = line.code.value
        while not isinstance(node, ast.Name):
            match node:
                case ast.Call(func=ast.Attribute() as inner, args=[], keywords=[]):
                    node = inner
                case ast.Attribute(value=whole, attr=name) if name in _AS_IT_IS:
                    node = whole
                case _:
                    return False
        if node.id in followed:
            return True
        if node.id not in line.uses or line.uses[node.id].column:
            # It was handed out, and a worked example's fit is the wrong one.
            return "params" not in words_read(line.code)
        line = line.uses[node.id]
    return False


def _keeps_the_right_rows(line: Line, *expectations: Expectation) -> bool:
    """It filters a table by the very condition that the key has in `rows=`."""

    def terms(condition: str) -> list[str]:
        return re.findall(r"[\w.]+|[-<>=!~|*/+]+", re.sub(r"\band\b", "", condition))

    with suppress(RecursionError, ValueError):
        if found := _FILTER.fullmatch(ast.unparse(line.code).removesuffix(".copy()")):
            theirs = terms(re.sub(rf"\b{found[1]}\b\.?", "", found[2] or found[3]))
            reads = (step.reads for each in expectations for step in each.answer.tree)
            return any(x and x[0] == found[1] and terms(x[1] or "") == theirs for x in reads)
    return False


def _may_explain(earlier: _Answer, expectation: Expectation) -> bool:
    if not earlier.part or earlier.part.credit == 1:
        return False
    # What comes of a changed table or of a wrong fit is worked out again, so needs no guessing.
    is_a_fit = earlier.expectation.answer.model and not expectation.answer.model
    return not (is_a_fit or earlier.part.mistake == CHANGED)


def _holds_a_step(*expectations: Expectation) -> Callable[[Line], bool]:
    """Whether a line's variable holds a number that the right working has too."""
    right: list[float] = []
    for step in (step for each in expectations for step in each.answer.tree if not step.opaque):
        with suppress(Exception):
            point = np.ravel(Evaluation().value(step).point).astype(float)
            right += [step.for_units, *point] if point.size <= LONGEST_COPIED else []
    return lambda line: any(math.isclose(line.number, x, rel_tol=_COPIED) for x in right)
