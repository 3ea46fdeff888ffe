"""What reading a submission yields: plain data."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

from fitmark.digests import digest
from fitmark.results import Note
from fitmark.submissions.saved import Saved

CellType = Literal["code", "markdown", "raw"]
_NEVER_READ = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".html", ".docx", ".ipynb")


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
    ran: bool = False
    """The saved notebook shows that it ran for the student without an error."""


@dataclass(frozen=True)
class Submission:
    notebooks: dict[str, list[AlignedCell]] = field(default_factory=dict)
    """Every released notebook that has questions, with its cells in the order to run them in."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The student's side files, by POSIX path relative to their notebook."""
    notes: tuple[Note, ...] = ()
    failure: str | None = None
    """Why nothing can be marked. `notebooks` is then empty."""
    has_work: bool = False
    saved: dict[str, Saved] = field(default_factory=dict)
    """By the same names as `notebooks`."""
    text: str = ""
    """Of the notebooks' files, in which they name their release."""
    notebook_files: dict[str, bytes] = field(default_factory=dict)
    """The notebooks as the student saved them, under their released file names."""

    @property
    def libraries(self) -> dict[str, str]:
        return {name: v for each in self.saved.values() for name, v in each.libraries.items()}

    def work(self, given: Collection[str] = ()) -> str:
        """A digest of what the student wrote, which saving again or renaming does not change.

        It covers the files that their code can read, other than those `given` to them.
        """
        own = [
            (name, cell.released, _lines(cell.source), cell.attachments)
            for name, cells in self.notebooks.items()
            for cell in cells
            if not cell.untouched and (cell.source.strip() or cell.attachments)
        ]
        files = {name: data for name, data in self.files.items() if name not in given}
        scripts = [data.decode(errors="replace") for n, data in files.items() if n.endswith(".py")]
        code = "\n".join([*scripts, *(line for _, _, lines, _ in own for line in lines)])
        used = {
            name: data
            for name, data in files.items()
            if PurePosixPath(name).stem in code and not name.lower().endswith(_NEVER_READ)
        }
        return digest(own, used)


def _lines(source: str) -> list[str]:
    return [line.rstrip() for line in source.split("\n") if line.strip()]
