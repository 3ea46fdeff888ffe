"""What a student did for one question."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class CodeCell:
    source: str
    """The student's code as typed. It may hold magics."""
    failure: str | None = None
    """A sentence, when the cell failed."""
    line: int | None = None
    """Where it failed, counting from 1."""


@dataclass(frozen=True)
class Response:
    question: str
    answers: Mapping[str, Any]
    """Captured answers: untrusted JSON. A variable that was not defined is absent."""
    cells: tuple[CodeCell, ...] = ()
    """The code cells run since the previous response, less untouched stubs."""
    figures: tuple[Any, ...] = ()
    """For a plot: what each picture in the question's own cells shows, as untrusted JSON."""
