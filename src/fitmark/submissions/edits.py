"""Cells that were given to the student get the release's text. What was typed into them is kept."""

import re

from fitmark.submissions.cells import Cell, squeeze
from fitmark.submissions.code import is_check, names_in, statements
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.matching import is_alike, overlap
from fitmark.submissions.release import words
from fitmark.submissions.repairs import Repair
from fitmark.submissions.stubs import STOCK_STUBS, as_code, is_unchanged

_EDITORS_LINK = re.compile(r"colab-badge|deepnote\.com")
_NUMBER_OR_NAME = re.compile(r"\d+(?:\.\d+)?|(?<=`)[\w.]+(?=`)")
_NUMBERING = re.compile(
    r"(?im)^#+ .*|^[ *]{0,4}\d+[.)] |\b(question|exercise|part|q) ?[\d.]+|[\d.]{1,4} (mark|point)"
)


def undo_edits(layout: Layout) -> None:
    pieces = []
    for piece in layout.pieces:
        if piece.released is not None:
            pieces += _released(layout, piece, piece.released)
        else:
            pieces += _added(layout, piece)
    layout.pieces = pieces


def _released(layout: Layout, piece: Piece, index: int) -> list[Piece]:
    cell = layout.release.cells[index]
    if cell.grade_id and not piece.origin.grade_id:
        layout.record(Repair.STRIPPED)
    if is_unchanged(piece.source, cell) or squeeze(piece.source) in {"", *STOCK_STUBS}:
        layout.reset(piece)
        return [piece]
    if piece.origin.as_issued:
        layout.record(Repair.EARLIER)
        if cell.role != "answer" and _asks_otherwise(piece, cell):
            layout.record(Repair.REWORDED, index)
        layout.reset(piece)
        return [piece]
    if cell.role == "answer":
        return [piece]
    if cell.role == "plain" and cell.cell_type == "code":
        if code := piece.cell_type != "code" and as_code(piece.source):
            piece.cell_type, piece.source = "code", code
        return [piece]

    if cell.cell_type != "code":
        before, after = "", _new_text(piece.source, cell.source)
        if _is_another_prompt(layout, piece, index):
            layout.record(Repair.REWORDED, index)
    elif cell.role == "test":
        before, after = _new_code(piece.source, cell.source), ""
        if _asks_otherwise(piece, cell):
            layout.record(Repair.REWORDED, index)
    else:
        before, after = "", _code_to_run_again(layout, piece, index)
    if before or after or cell.grade_id:
        layout.record(Repair.EDITED if before or after else Repair.OVERWRITTEN, index)
    pieces = [piece.part(before), piece, piece.part(after)]
    layout.reset(piece)
    return [part for part in pieces if part is piece or part.source]


def _added(layout: Layout, piece: Piece) -> list[Piece]:
    """Drop what holds nothing of the student's: empty cells, stubs, checks, editors' badges."""
    release, text = layout.release, squeeze(piece.source)
    twins = [release.cells[index] for index in release.by_text.get(text, [])]
    if not text or text in STOCK_STUBS or any(twin.role == "answer" for twin in twins):
        return []
    if text.startswith("<a") and text.endswith("</a>") and _EDITORS_LINK.search(text):
        return []
    if piece.copy_of is not None:
        cell = release.cells[piece.copy_of]
        if cell.role == "answer":
            return [piece]
        piece.copy_of = None
        if cell.role == "test":
            piece.source = _new_code(piece.source, cell.source)
        elif cell.cell_type != "code":
            piece.source = _new_text(piece.source, cell.source)
    elif piece.origin.grade_id and piece.origin.grade_id not in release.by_grade_id:
        layout.record(Repair.EARLIER)
        if piece.origin.as_issued:
            return []
        piece.obsolete = True
        if piece.origin.role == "test":
            piece.source = _new_code(piece.source, "")
    elif piece.names.checked - release.all_wanted and all(map(is_check, statements(piece.source))):
        return []
    return [piece] if piece.source else []


def _asks_otherwise(piece: Piece, cell: Cell) -> bool:
    """Whether the released cell names variables or numbers that the student's version lacks."""
    if cell.role == "test":
        theirs = piece.names.checked
        return bool(theirs and names_in(cell.source).checked - theirs)
    ours, theirs = (
        frozenset(_NUMBER_OR_NAME.findall(_NUMBERING.sub("", text[:20_000])))
        for text in (cell.source, piece.source)
    )
    return bool(ours - theirs and theirs - ours)


def _is_another_prompt(layout: Layout, piece: Piece, index: int) -> bool:
    release = layout.release
    question, cell = release.section[index], release.cells[index]
    if question is None:
        return False
    if is_alike(piece.source, release, index):
        return _asks_otherwise(piece, cell)
    # Whoever marks a written answer sees both texts. Nobody reads the prompt of a tested one.
    both_headed = piece.source.startswith("#") and cell.source.startswith("#")
    rewritten = squeeze(piece.source) not in cell.squeezed and index == question - 1
    return release.is_code(question) and both_headed and rewritten


def _new_text(typed: str, released: str) -> str:
    """The lines that are neither the release's nor an earlier wording of one of its lines."""
    ours, theirs = squeeze(released), squeeze(typed)
    reworded = [
        words(line)
        for line in released.split("\n")
        if "__" not in line and squeeze(line) not in theirs
    ]

    def is_new(line: str) -> bool:
        if squeeze(line) in ours:
            return not line.strip()
        return not any(overlap(words(line), old) >= 0.75 for old in reworded)

    return "\n".join(filter(is_new, typed.split("\n"))).strip()


def _new_statements(typed: str, released: str) -> list[str]:
    ours = set(map(squeeze, statements(released)))
    return [statement for statement in statements(typed) if squeeze(statement) not in ours]


def _new_code(typed: str, released: str) -> str:
    """What was typed into a test cell, apart from tests."""
    return "\n".join(s for s in _new_statements(typed, released) if not is_check(s))


def _code_to_run_again(layout: Layout, piece: Piece, index: int) -> str:
    """What to run after a read-only cell, to reach the state that the student worked from."""
    cell, names = layout.release.cells[index], layout.release.names[index]
    new = _new_statements(piece.source, cell.source)
    if not new:
        return ""
    # Typing an id in place of STUDENT_ID is filling in a blank, not changing what was given.
    blanks = frozenset[str]().union(*(earlier.blanks for earlier in layout.release.names[:index]))
    lost = [names_in(statement) for statement in _new_statements(cell.source, piece.source)]
    replaced = {name for old in lost if not old.uses & blanks for name in old.sets}
    changed = any(
        names_in(statement).sets & replaced and not statement.startswith(("import ", "from "))
        for statement in new
    )
    # A cell that changes what it uses would give another result if it ran twice.
    repeatable = not names.sets & names.uses
    if changed or (not repeatable and names_in("\n".join(new)).sets & (names.sets | names.uses)):
        layout.record(Repair.GIVEN_CHANGED, index)
    return piece.source if repeatable else "\n".join(new)
