"""Cells that were given to the student get the release's text. What was typed into them is kept."""

import re

from fitmark.submissions.cells import squeeze
from fitmark.submissions.code import is_check, names_in, statements
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.matching import is_alike
from fitmark.submissions.repairs import Mending
from fitmark.submissions.stubs import STOCK_STUBS, as_code, is_unchanged
from fitmark.submissions.wording import adds_little, has_other_terms, is_rewritten, typed_text

_EDITORS_LINK = re.compile(r"colab-badge|deepnote\.com")
_SAY = "my.say("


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
        layout.record(Mending.STRIPPED)
    if is_unchanged(piece.source, cell) or squeeze(piece.source) in {"", *STOCK_STUBS}:
        layout.reset(piece)
        return [piece]
    if piece.origin.as_issued and not _may_be_relied_on(layout, piece, index):
        if cell.role != "answer" and _asks_otherwise(layout, piece, index):
            layout.record(Mending.REWORDED, index)
        layout.reset(piece)
        return [piece]
    if cell.role == "answer":
        return [piece]
    if cell.role == "plain" and cell.cell_type == "code":
        if code := piece.cell_type != "code" and as_code(piece.source):
            piece.cell_type, piece.source = "code", code
        return [piece]

    if cell.cell_type != "code":
        may_be_answer = _lacks_written_answer(layout, index)
        before, after = "", typed_text(piece.source, piece.origin, cell.source, may_be_answer)
        if _asks_otherwise(layout, piece, index):
            layout.record(Mending.REWORDED, index)
    elif cell.role == "test":
        before, after = _new_code(piece, cell.source), ""
        if _asks_otherwise(layout, piece, index):
            layout.record(Mending.REWORDED, index)
    else:
        before, after = "", _code_to_run_again(layout, piece, index)
        if not after and _asks_otherwise(layout, piece, index):
            layout.record(Mending.REWORDED, index)
    if before or after or cell.grade_id:
        layout.record(Mending.EDITED if before or after else Mending.OVERWRITTEN, index)
    pieces = [piece.part(before), piece, piece.part(after)]
    if cell.cell_type != "code" and not piece.origin.issued:
        pieces[-1].echoes_prompt = adds_little(after, cell.source)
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
            piece.source = _new_code(piece, cell.source)
        elif cell.cell_type != "code":
            piece.source = typed_text(piece.source, piece.origin, cell.source)
    elif piece.origin.grade_id and piece.origin.grade_id not in release.by_grade_id:
        if piece.origin.as_issued:
            return []
        layout.record(Mending.EARLIER)
        piece.obsolete = True
        if piece.origin.role == "test":
            piece.source = _new_code(piece, "")
    elif piece.origin.issued and piece.cell_type != "code":
        piece.source = typed_text(piece.source, piece.origin, "")
    elif piece.names.checked - release.all_wanted and all(map(is_check, statements(piece.source))):
        return []
    return [piece] if piece.source else []


def _may_be_relied_on(layout: Layout, piece: Piece, index: int) -> bool:
    """Whether an earlier worked example sets a variable that the present one does not."""
    return (
        layout.role(piece) == "plain" and not piece.names.sets <= layout.release.names[index].sets
    )


def _lacks_written_answer(layout: Layout, index: int) -> bool:
    release = layout.release
    question = release.section[index]
    if question is None or release.is_code(question):
        return False
    answer, stub = layout.found().get(question), release.cells[question]
    if answer is None or stub.role == "task" or answer.origin.as_issued:
        return True
    return squeeze(answer.source) in {"", stub.squeezed, *STOCK_STUBS}


def _asks_otherwise(layout: Layout, piece: Piece, index: int) -> bool:
    """Whether the student's version of a given cell may have set them another task."""
    release, origin = layout.release, piece.origin
    question, cell = release.section[index], release.cells[index]
    if cell.role == "test":
        theirs = piece.names.checked
        return bool(theirs and release.names[index].checked - theirs)
    if origin.issued and origin.issued == cell.issued:
        return False
    if cell.cell_type == "code":
        return cell.role != "plain" and has_other_terms(piece.source, cell.source)
    if question is None:
        return False
    known = bool(origin.issued) or origin.as_issued
    if (known or is_alike(piece.source, release, index)) and has_other_terms(
        piece.source, cell.source
    ):
        return True
    is_prompt = all(map(release.is_code, range(index + 1, question)))
    # Otherwise the text is kept, and whoever marks a written answer sees both versions.
    unseen = known or (release.is_code(question) and piece.source[:1] == cell.source[:1] == "#")
    return is_prompt and unseen and is_rewritten(piece.source, cell.source)


def _new_statements(typed: str, released: str) -> list[str]:
    ours = set(map(squeeze, statements(released)))
    return [statement for statement in statements(typed) if squeeze(statement) not in ours]


def _typed_statements(piece: Piece, released: str) -> list[str]:
    new = _new_statements(piece.source, released)
    if piece.origin.issued:
        return [statement for statement in new if not piece.origin.was_issued(statement)]
    # With no record to go by, a statement that only shows part of the prompt is the instructor's.
    return [s for s in new if not (s.startswith(_SAY) and _SAY in released)]


def _new_code(piece: Piece, released: str) -> str:
    """What was typed into a test cell, apart from tests."""
    return "\n".join(s for s in _typed_statements(piece, released) if not is_check(s))


def _code_to_run_again(layout: Layout, piece: Piece, index: int) -> str:
    """What to run after a read-only cell, to reach the state that the student worked from."""
    cell, names = layout.release.cells[index], layout.release.names[index]
    new = _typed_statements(piece, cell.source)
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
        layout.record(Mending.GIVEN_CHANGED, index)
    return piece.source if repeatable else "\n".join(new)
