"""Putting back released cells that are missing, and noticing when the order of cells matters."""

import re
from collections import Counter, defaultdict

from fitmark.submissions.attribution import landmarks
from fitmark.submissions.cells import squeeze
from fitmark.submissions.code import BUILTINS, compounds, statements
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.repairs import Mending

_FILLED_IN = re.compile(r"""(\w+) *= *("[^"\n]+"|'[^'\n]+'|\d+) *(#.*)?$""")


def restore_missing(layout: Layout) -> None:
    """Insert each missing cell after the one that it follows in the release."""
    release, pieces = layout.release, layout.pieces
    found = layout.found()
    if len(found) == len(release.cells):
        return
    marks = landmarks(layout)
    previous = None
    for index in range(len(release.cells)):
        if index in found:
            previous = found[index] if found[index] in marks else previous
            continue
        piece = layout.as_released(index)
        start = pieces.index(previous) + 1 if previous else 0
        pieces.insert(_slot(layout, piece, start), piece)
        previous = piece


def _slot(layout: Layout, piece: Piece, start: int) -> int:
    """Where a restored cell goes among the added cells from `start` on."""
    assert piece.released is not None
    given_code = piece.cell_type == "code" and layout.role(piece) in ("plain", "locked")
    slot = start
    for at in range(start, len(layout.pieces)):
        other = layout.pieces[at]
        if other.released is not None:
            break
        if given_code:
            # As early as it can run, so that it never overwrites what the student set.
            if other.names.sets & piece.names.uses and not other.names.uses & piece.names.sets:
                slot = at + 1
        elif other.question is not None and other.question < piece.released:
            slot = at + 1
    return slot


def lift_given_code(layout: Layout) -> None:
    """Move a cell that was provided above the first cell that would fail without it."""
    pieces = layout.pieces
    given = [p for p in pieces if p.cell_type == "code" and layout.role(p) in ("plain", "locked")]
    for piece in sorted(given, key=lambda piece: -(piece.released or 0)):
        assert piece.released is not None
        at = pieces.index(piece)
        if not any((other.released or 0) > piece.released for other in pieces[:at]):
            continue
        unset = set(piece.names.sets | piece.names.blanks) - piece.names.uses
        for above, other in enumerate(pieces[:at]):
            if other.names.uses & unset:
                pieces.insert(above, pieces.pop(at))
                layout.record(Mending.SET_UP_MOVED, piece.released)
                break
            unset -= other.names.sets


def fill_in_blanks(layout: Layout) -> None:
    """Carry a line such as STUDENT_ID = "ab12" up to the read-only cell that needs it.

    The student will have run that cell again after typing the line, wherever they typed it.
    """
    pieces = layout.pieces
    for name in sorted(layout.release.blanks):
        needs = next(
            (p for p in pieces if layout.role(p) == "locked" and name in p.names.uses), None
        )
        if needs is None:
            continue
        at = pieces.index(needs)
        above = [p for p in pieces[:at] if name in p.names.sets or name in p.names.blanks]
        if above and name in above[-1].names.sets:
            continue
        lines = [
            (piece, statement)
            for piece in pieces
            if name in piece.names.sets
            for statement in statements(piece.source)
            if (filled := _FILLED_IN.match(statement)) and filled[1] == name
        ]
        if lines:
            piece, statement = lines[-1]
            pieces.insert(at, Piece("code", statement, piece.origin))
            layout.record(Mending.FILLED_IN, name)


def note_order(layout: Layout) -> None:
    """Ask for review where running in the student's order could cost marks."""
    code = [
        piece
        for piece in layout.pieces
        if piece.cell_type == "code" and layout.role(piece) != "test"
        if not (piece.untouched and layout.role(piece) == "answer")
    ]
    _note_swaps(layout, code)
    _note_distant_copies(layout, code)
    _note_second_runs(layout, code)
    _note_early_use(layout, code)


def _note_swaps(layout: Layout, code: list[Piece]) -> None:
    """Two cells in the other order than in the release matter only if they share a name."""
    latest_setter: dict[str, int] = defaultdict(int)
    latest_user: dict[str, int] = defaultdict(int)
    latest_answer = 0
    texts = Counter(squeeze(piece.source) for piece in code)
    for piece in code:
        names, rank = piece.names, piece.released
        if rank is None:
            rank = piece.question
            if rank is None or not names.sets & layout.release.wanted[rank]:
                continue
            if texts[squeeze(piece.source)] > 1:
                continue
        swapped = {name for name in names.sets | names.uses if latest_setter[name] > rank}
        swapped |= {name for name in names.sets if latest_user[name] > rank}
        for name in sorted(swapped):
            layout.record(Mending.ORDER_MATTERS, name)
        for name in names.sets:
            latest_setter[name] = max(latest_setter[name], rank)
        for name in names.uses:
            latest_user[name] = max(latest_user[name], rank)
        if layout.role(piece) == "answer":
            if rank < latest_answer:
                layout.record(Mending.REORDERED)
            latest_answer = rank


def _note_distant_copies(layout: Layout, code: list[Piece]) -> None:
    """A pasted answer can undo what another question's cell has set since the original ran."""
    originals = {squeeze(p.source): p for p in code if layout.role(p) == "answer"}
    setter: dict[str, Piece] = {}
    overwritten: set[str] = set()
    for piece in code:
        names = piece.names
        for name in sorted(names.uses & overwritten):
            layout.record(Mending.ORDER_MATTERS, name)
        overwritten -= names.sets
        if piece.released is None:
            original = originals.get(squeeze(piece.source))
            question = original.question if original else piece.copy_of
            if question is not None:
                overwritten |= {n for n in names.sets if setter.get(n, piece).question != question}
                overwritten &= setter.keys()
        setter.update(dict.fromkeys(names.sets, piece))


def _note_second_runs(layout: Layout, code: list[Piece]) -> None:
    """A pasted cell keeps its execution count, so two different counts show that both were run."""
    first_with: dict[str, Piece] = {}
    for piece in code:
        if piece.names.sets & piece.names.uses:
            first = first_with.setdefault(piece.source.strip(), piece)
            both_run = len({0, first.origin.run, piece.origin.run}) == 3
            if piece is not first and None in (piece.released, first.released) and not both_run:
                for name in sorted(compounds(piece.source)):
                    layout.record(Mending.RUN_TWICE, name)


def _note_early_use(layout: Layout, code: list[Piece]) -> None:
    release = layout.release
    known = set(BUILTINS)
    needed: dict[str, Piece] = {}
    for piece in code:
        names = piece.names
        if layout.is_work(piece) and names.sets:
            for name in names.uses - known:
                needed.setdefault(name, piece)
        for name in sorted((names.sets - names.uses) & needed.keys()):
            # An earlier question that was left blank explains the use; this is another variable.
            first = next((i for i in release.answers if name in release.wanted[i]), None)
            if first is None or layout.role(piece) != "answer" or first == piece.question:
                layout.record(Mending.USED_EARLY, name)
            del needed[name]
        known |= (names.sets - names.uses) | names.blanks
