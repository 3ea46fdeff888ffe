"""Lining up one notebook with its release."""

from fitmark.submissions.attribution import assign_questions, remove_placeholders, settle_answers
from fitmark.submissions.cells import squeeze, valid_images
from fitmark.submissions.checks import place_tests
from fitmark.submissions.code import BUILTINS
from fitmark.submissions.edits import undo_edits
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.limits import IMAGES_BYTES
from fitmark.submissions.ordering import (
    fill_in_blanks,
    lift_given_code,
    note_order,
    restore_missing,
)
from fitmark.submissions.repairs import Mending
from fitmark.submissions.submission import AlignedCell

_SEE_ELSEWHERE = "(The answer was not in its place. Look for it in the rest of this notebook.)"
_SHORTEST_WRITTEN_ANSWER = 8


def align(layout: Layout) -> None:
    """Finish a layout of the released notebook, whose cells have been matched."""
    undo_edits(layout)
    assign_questions(layout)
    settle_answers(layout)
    remove_placeholders(layout)
    restore_missing(layout)
    lift_given_code(layout)
    fill_in_blanks(layout)
    place_tests(layout)
    note_order(layout)
    _note_restored(layout)
    _keep_stray_work_in_view(layout, everything=False)


def align_fresh(layout: Layout) -> None:
    """The given code, then the student's cells, then the questions, so tests see final values."""
    release = layout.release
    own = []
    for piece in layout.pieces:
        if piece.source.strip():
            own.append(piece.part(piece.source))
            asked = [i for i in release.answers if release.wanted[i] & piece.names.sets]
            own[-1].question = asked[0] if asked else None
    layout.repairs.clear()
    layout.record(Mending.FRESH)

    first: list[Piece] = []
    last: list[Piece] = []
    known = set(BUILTINS)
    opening = min(release.answers, default=0) - 1
    for index, names in enumerate(release.names):
        piece = layout.as_released(index)
        given = release.is_code(index) and layout.role(piece) in ("plain", "locked")
        if (given and names.uses <= known and names.sets | names.blanks) or index < opening:
            first.append(piece)
            known |= names.sets | names.blanks
        else:
            last.append(piece)
    layout.pieces = [*first, *own, *last]
    remove_placeholders(layout)
    fill_in_blanks(layout)
    _keep_stray_work_in_view(layout, everything=True)


def aligned_cells(layout: Layout) -> list[AlignedCell]:
    cells = []
    room = IMAGES_BYTES
    for piece in layout.pieces:
        attachments = piece.attachments if piece.cell_type == "markdown" else {}
        if piece.untouched and piece.released is not None:
            attachments = layout.release.cells[piece.released].attachments
        elif attachments:
            shown = attachments if "attachment:" in piece.source else {}
            attachments, room = valid_images(shown, room)
            for name in shown.keys() - attachments.keys():
                layout.record(Mending.IMAGE_LOST, name)
        question = piece.question if piece.released is None else None
        cells.append(
            AlignedCell(
                piece.cell_type,
                piece.source,
                piece.released,
                piece.untouched,
                attachments,
                question,
                _ran(layout, piece),
            )
        )
    return cells


def _ran(layout: Layout, piece: Piece) -> bool:
    """Given code that the instructor has since changed is not what the student ran."""
    given = layout.role(piece) in ("test", "locked") or piece.untouched
    return piece.origin.ran and not (given and piece.origin.squeezed != squeeze(piece.source))


def _note_restored(layout: Layout) -> None:
    found = layout.found()
    worked_on = {piece.question for piece in layout.pieces if layout.is_work(piece)}
    known = frozenset[str]().union(*(p.names.sets for p in layout.pieces if layout.is_work(p)))
    absent = {
        index
        for index, piece in found.items()
        if piece.restored and layout.role(piece) in ("answer", "task") and index not in worked_on
        if not _answered_elsewhere(layout, index, known)
    }
    for index, piece in sorted(found.items()):
        if index in absent:
            layout.record(Mending.ABSENT, index)
        elif not piece.restored or piece.question in absent:
            continue
        elif piece.question in worked_on and piece.names.checked - known:
            layout.record(Mending.NEVER_SET, index)
        elif piece.origin.grade_id or piece.cell_type == "code":
            layout.record(Mending.RESTORED, index)


def _answered_elsewhere(layout: Layout, index: int, known: frozenset[str]) -> bool:
    """Whether the student set a variable that no other question asks for."""
    release = layout.release
    others = (release.wanted[other] for other in release.answers if other != index)
    return bool((release.wanted[index] & known).difference(*others))


def _keep_stray_work_in_view(layout: Layout, everything: bool) -> None:
    """A blank answer is not shown to the marker, so say where one may not really be blank."""
    release = layout.release
    added = [piece for piece in layout.pieces if piece.released is None and not piece.obsolete]
    if not added:
        return
    found = layout.found()
    hand_marked = {i for i in release.answers if release.cells[i].graded}
    tasks = {i for i, cell in enumerate(release.cells) if cell.role == "task"}
    done = (
        at for at, p in enumerate(layout.pieces) if p.released in hand_marked and not p.untouched
    )
    last = max(done, default=0)
    after_last_answer = set(layout.pieces[last:])
    stray = [
        p
        for p in added
        if p.question not in tasks and (p.question not in hand_marked or p in after_last_answer)
    ]
    prose = any(
        piece.cell_type != "code"
        and not piece.echoes_prompt
        and (piece.attachments or len(piece.source[:2000].split()) >= _SHORTEST_WRITTEN_ANSWER)
        for piece in stray
    )
    plots = any(
        piece.cell_type == "code"
        and (everything or "plt." in piece.source or "plot(" in piece.source)
        for piece in stray
    )
    for index in sorted(hand_marked):
        answer, code = found[index], release.is_code(index)
        if answer.untouched and (plots if code else prose):
            answer.source = f"# {_SEE_ELSEWHERE}" if code else _SEE_ELSEWHERE
            answer.untouched = False
            if not everything:
                layout.record(Mending.STRAY_TEXT, index)
