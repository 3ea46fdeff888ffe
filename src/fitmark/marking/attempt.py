"""What a student did for one question."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Cell:
    source: str
    """The student's code as typed. It may hold magics."""
    failure: str | None = None
    """A sentence, when the cell failed."""
    line: int | None = None
    """Where it failed, counting from 1."""


@dataclass(frozen=True)
class Attempt:
    question: str
    answers: Mapping[str, Any]
    """Captured answers: untrusted JSON. A variable that was not defined is absent."""
    cells: tuple[Cell, ...] = ()
    """The code cells run since the previous attempt, less untouched stubs."""
