"""What a student did for one question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class CodeCell:
    source: str
    """The student's code as typed. It may hold magics."""
    failure: str | None = None
    """A sentence, when the cell failed."""
    line: int | None = None
    """Where it failed, counting from 1."""
    stored: Mapping[str, Any] = field(default_factory=dict)
    """The variables that it set, and under "_" the value that it ended on: untrusted JSON."""
    printed: str = ""
    own: bool = True
    """The student wrote it for this question. A worked example is not their own."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """The variables that it set to one plain number."""

    @property
    def has_syntax_error(self) -> bool:
        """Then only the lines above `line` ran."""
        return (self.failure or "").startswith(("SyntaxError", "IndentationError", "TabError"))


@dataclass(frozen=True)
class Response:
    question: str
    answers: Mapping[str, Any]
    """Captured answers: untrusted JSON. A variable that was not defined is absent."""
    cells: tuple[CodeCell, ...] = ()
    """The code cells run since the previous response, less untouched stubs."""
    figures: tuple[Any, ...] = ()
    """For a plot: what each picture in the question's own cells shows, as untrusted JSON."""
    prompt: str = ""
    """The question's Markdown, which has the words of its options."""
