"""A student's notebook while it is being lined up with the release."""

from dataclasses import dataclass, field
from typing import Any

from fitmark.results import Note
from fitmark.submissions.cells import Cell
from fitmark.submissions.code import Names, names_in
from fitmark.submissions.repairs import Mending
from fitmark.submissions.structure import Structure
from fitmark.submissions.submission import CellType

_NO_NAMES = Names()


@dataclass(eq=False)
class Piece:
    """A cell, or part of one."""

    cell_type: CellType
    source: str
    origin: Cell
    """The cell that it came from."""
    released: int | None = None
    copy_of: int | None = None
    question: int | None = None
    untouched: bool = False
    restored: bool = False
    """The student's notebook did not have it here."""
    obsolete: bool = False
    """Work on a question that is no longer in the release."""
    echoes_prompt: bool = False
    """Kept from a prompt, though it may only be an earlier wording."""
    attachments: dict[str, Any] = field(default_factory=dict)
    _analysed: tuple[str, Names] = ("", _NO_NAMES)

    @property
    def names(self) -> Names:
        if self.cell_type != "code":
            return _NO_NAMES
        if self._analysed[0] is not self.source:
            self._analysed = self.source, names_in(self.source)
        return self._analysed[1]

    def part(self, source: str) -> "Piece":
        """An added cell for some of this one's text."""
        return Piece(
            self.cell_type,
            source,
            self.origin,
            question=self.question,
            attachments=self.attachments,
        )


class Layout:
    def __init__(self, cells: list[Cell], release: Structure) -> None:
        self.release = release
        self.pieces = [Piece(c.cell_type, c.source, c, attachments=c.attachments) for c in cells]
        self.repairs: dict[Mending, list[str]] = {}

    def record(self, repair: Mending, subject: int | str = "") -> None:
        """`subject` is a released cell's index, which stands for its question, or a name."""
        name = self.release.title(subject) if isinstance(subject, int) else subject
        self.repairs.setdefault(repair, []).append(name)

    def notes(self) -> list[Note]:
        return [repair.note(subjects) for repair, subjects in self.repairs.items()]

    def found(self) -> dict[int, Piece]:
        return {piece.released: piece for piece in self.pieces if piece.released is not None}

    def role(self, piece: Piece) -> str:
        return "added" if piece.released is None else self.release.cells[piece.released].role

    def is_work(self, piece: Piece) -> bool:
        return not piece.untouched and self.role(piece) in ("added", "answer", "plain")

    def as_released(self, index: int) -> Piece:
        cell = self.release.cells[index]
        question = self.release.section[index]
        return Piece(
            cell.cell_type, cell.source, cell, index, None, question, untouched=True, restored=True
        )

    def reset(self, piece: Piece) -> None:
        """Give a matched piece the release's text."""
        assert piece.released is not None
        cell = self.release.cells[piece.released]
        piece.cell_type, piece.source, piece.untouched = cell.cell_type, cell.source, True
