"""What reading a submission yields: plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fitmark.results import Note

CellType = Literal["code", "markdown", "raw"]


@dataclass(frozen=True)
class AlignedCell:
    cell_type: CellType
    source: str
    released: int | None = None
    """Index of the released cell that this is. None for a cell the student added or pasted."""
    untouched: bool = False
    """The same as the release, ignoring whitespace."""
    attachments: dict[str, Any] = field(default_factory=dict)
    """Images pasted into Markdown, in nbformat's layout, validated and bounded."""
    question: int | None = None
    """For an added cell: index of the released answer or task cell that it is work on."""


@dataclass(frozen=True)
class Submission:
    notebooks: dict[str, list[AlignedCell]] = field(default_factory=dict)
    """Every released notebook by name, with its cells in the order in which to run them."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The student's side files, by POSIX path relative to their notebook."""
    notes: tuple[Note, ...] = ()
    failure: str | None = None
    """Why nothing can be marked. `notebooks` is then empty."""
