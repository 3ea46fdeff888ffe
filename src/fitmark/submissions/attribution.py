"""Which question each of the student's cells is work on, and which cell is its answer."""

from collections import Counter, defaultdict
from itertools import pairwise

from fitmark.submissions.cells import squeeze
from fitmark.submissions.code import names_in
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.repairs import Mending
from fitmark.submissions.stubs import as_code, as_prose, without_placeholders


def assign_questions(layout: Layout) -> None:
    release = layout.release
    found = layout.found()
    for piece in layout.pieces:
        if piece.released is not None:
            piece.question = release.section[piece.released]
        elif piece.copy_of not in found:
            piece.copy_of = None
    marks = landmarks(layout)
    between: list[Piece] = []
    above = -1
    for piece in layout.pieces:
        if piece in marks:
            assert piece.released is not None
            _assign_between(layout, between, above, piece.released, found, marks)
            between, above = [], piece.released
        else:
            between.append(piece)
    _assign_between(layout, between, above, len(release.cells), found, marks)


def landmarks(layout: Layout) -> set[Piece]:
    """The released cells that say where in the notebook we are: not those moved on their own."""
    matched = [piece for piece in layout.pieces if piece.released is not None]
    order = [-1, *(piece.released or 0 for piece in matched), len(layout.release.cells)]
    sections = [-1, *(piece.question for piece in matched), -1]
    found = layout.found()
    # A prompt did not move on its own if unlabelled work stands under it and nowhere else.
    answered_below = {
        piece
        for piece, following in pairwise(layout.pieces)
        if following.released is None and piece.released is not None
        if piece.question == piece.released + 1 and piece.question not in found
    }
    return {
        piece
        for at, piece in enumerate(matched, 1)
        if order[at - 1] < order[at] < order[at + 1]
        or piece in answered_below
        or sections[at] in (sections[at - 1], sections[at + 1])
    }


def _assign_between(
    layout: Layout,
    pieces: list[Piece],
    above: int,
    below: int,
    found: dict[int, Piece],
    marks: set[Piece],
) -> None:
    """Assign the pieces that lie between two landmarks, which are given by released index."""
    if not pieces:
        return
    release = layout.release
    current = release.section[above] if above >= 0 else None
    if above >= 0 and current is None:
        current = max((answer for answer in release.answers if answer < above), default=None)
    # The questions may be in another order now, and an answer goes with its own prompt.
    missing = [
        i
        for i in release.answers
        if i not in found
        and (i == above + 1 or (above < i < below and found.get(i - 1) not in marks))
    ]
    nearby = [*missing, *(q for q in release.section[below : below + 1] if (q or 0) <= below)]
    nearby += [piece.question for piece in pieces if layout.role(piece) == "answer"]
    options = [question for question in dict.fromkeys(nearby) if question is not None]
    answered: set[int | None] = set()
    if current not in missing and (current not in found or not found[current].untouched):
        answered.add(current)

    for piece in pieces:
        if layout.role(piece) == "answer" and not piece.untouched:
            _check_moved_answer(layout, piece, current, found)
        if piece.obsolete and current is not None and current not in answered:
            # A cell pasted from an old notebook to answer this question keeps its old label.
            fit = piece.names.sets & release.wanted[current]
            piece.obsolete = not fit if release.is_code(current) else piece.cell_type == "code"
        if piece.released is not None or piece.obsolete:
            continue
        if piece.cell_type == "code" and as_prose(piece.source) is None:
            sets = piece.names.sets
            fits = [q for q in [current, *options] if q is not None and sets & release.wanted[q]]
            if piece.copy_of is not None and _stays_with_original(layout, piece, fits, found):
                piece.question = piece.copy_of
                continue
            open_fits = [q for q in fits if q not in answered and (q == current or q in missing)]
            if len(set(fits)) > 1 and set(fits[1:]) - {fits[0]} & set(missing):
                layout.record(Mending.UNCLEAR, fits[-1])
            if open_fits:
                current = open_fits[0]
                answered.add(current)
            piece.question = current if open_fits or not fits else fits[0]
        else:
            written = [q for q in missing if not release.is_code(q) and q not in answered]
            if len(written) > 1:
                layout.record(Mending.UNCLEAR, written[0])
            piece.question = written[0] if written else current
        if piece.copy_of is not None and piece.copy_of != piece.question:
            if piece.question is not None:
                layout.record(Mending.REUSED, piece.question)
            piece.copy_of = None


def _stays_with_original(
    layout: Layout, copy: Piece, fits: list[int], found: dict[int, Piece]
) -> bool:
    """Whether a pasted answer cell is still about its own question."""
    assert copy.copy_of is not None
    if fits and copy.copy_of not in fits[:1]:
        same = squeeze(copy.source) == squeeze(found[copy.copy_of].source)
        return same and fits[0] in found and not found[fits[0]].untouched
    return bool(copy.names.sets & layout.release.wanted[copy.copy_of])


def _check_moved_answer(
    layout: Layout, piece: Piece, here: int | None, found: dict[int, Piece]
) -> None:
    """A labelled answer that stands in an unanswered question may be a copy used for that one."""
    assert piece.released is not None
    release = layout.release
    if here in (None, piece.released) or (here in found and not found[here].untouched):
        return
    assert here is not None
    sets = piece.names.sets
    if piece.cell_type != "code" and not release.is_code(here):
        layout.record(Mending.UNCLEAR, here)
    elif sets & release.wanted[here]:
        if sets & release.wanted[piece.released]:
            layout.record(Mending.UNCLEAR, here)
        else:
            piece.released = None
            layout.record(Mending.REUSED, here)


def settle_answers(layout: Layout) -> None:
    """Give each question's work the right cell type, and fill answer cells that are missing."""
    found = layout.found()
    added: dict[int | None, list[Piece]] = defaultdict(list)
    _adopt_code_in_text(layout)
    for piece in layout.pieces:
        if piece.released is None:
            added[piece.question].append(piece)
            if piece.copy_of is not None:
                layout.record(Mending.COPIED, piece.copy_of)
    for index in layout.release.answers:
        settle = _settle_code if layout.release.is_code(index) else _settle_written
        settle(layout, index, found.get(index), added[index])


def _adopt_code_in_text(layout: Layout) -> None:
    """An added text cell may be the only one to set a variable that is asked for."""
    release = layout.release
    text = [p for p in layout.pieces if p.released is None and p.cell_type != "code"]
    if not text:
        return
    asked = Counter([*release.blanks, *(n for i in release.answers for n in release.wanted[i])])
    unset = set(asked - Counter(name for piece in layout.pieces for name in piece.names.sets))
    for piece in text:
        code = as_code(piece.source)
        if sets := names_in(code or piece.source).sets & unset:
            asker = next((i for i in release.answers if sets & release.wanted[i]), min(sets))
            layout.record(Mending.RETYPED if code else Mending.NOT_CODE, asker)
            if code:
                piece.cell_type, piece.source = "code", code


def remove_placeholders(layout: Layout) -> None:
    for piece in layout.pieces:
        if piece.cell_type == "code" and layout.is_work(piece):
            question = piece.question
            stub = "" if question is None else layout.release.cells[question].source
            tidied = without_placeholders(piece.source, stub)
            if tidied != piece.source:
                piece.source = tidied
                if question is not None and (piece.names.sets or piece.names.uses):
                    layout.record(Mending.PLACEHOLDER, question)


def _settle_code(layout: Layout, index: int, answer: Piece | None, added: list[Piece]) -> None:
    wanted, hand_marked = layout.release.wanted[index], layout.release.cells[index].graded
    work = [answer, *added] if answer and not answer.untouched else added
    if answer and work == [answer] and answer.cell_type == "code":
        return
    code = [piece for piece in work if piece.cell_type == "code"]
    answered = frozenset[str]().union(*(piece.names.sets for piece in code))
    texts = {squeeze(piece.source) for piece in code}
    needed = wanted.union(*(piece.names.uses for piece in code))
    for piece in work:
        if piece.cell_type != "code" and (text := as_code(piece.source)):
            sets = names_in(text).sets
            # Beside a working answer, this is an attempt that the student switched off.
            if not code or sets & (needed - answered):
                piece.cell_type, piece.source = "code", text
                layout.record(Mending.RETYPED, index)
            elif piece is work[-1] and sets & wanted and squeeze(text) not in texts:
                layout.record(Mending.UNCLEAR, index)
    code = [piece for piece in work if piece.cell_type == "code"]
    if not code and any(p is answer or names_in(p.source).sets & wanted for p in work):
        layout.record(Mending.NOT_CODE, index)
    if answer and answer.cell_type != "code":
        answer.released = None
        answer = None
    if code and (answer is None or (answer.untouched and hand_marked)):
        chosen = next((piece for piece in code if piece.names.sets & wanted), code[0])
        _make_answer(layout, index, chosen, answer)


def _settle_written(layout: Layout, index: int, answer: Piece | None, added: list[Piece]) -> None:
    cell_type = layout.release.cells[index].cell_type
    if answer and not answer.untouched:
        if answer.cell_type != cell_type:
            layout.record(Mending.RETYPED, index)
            if answer.names.sets and answer.names.parses:
                # Later cells may rely on it.
                layout.pieces.insert(layout.pieces.index(answer), answer.part(answer.source))
            if answer.cell_type == "code":
                answer.source = _as_text(answer.source)
            answer.cell_type = cell_type
        return
    text = [p for p in added if p.cell_type != "code" or as_prose(p.source) is not None]
    if text:
        first, *rest = text
        if answer is None and index - 1 not in layout.found() and (rest or first.source[0] == "#"):
            # These may be the prompt and answer of a question that this one has replaced.
            layout.record(Mending.UNCLEAR, index)
        first.source = "\n\n".join(
            _as_text(p.source) if p.cell_type == "code" else p.source for p in text
        )
        first.attachments = {name: image for p in text for name, image in p.attachments.items()}
        first.cell_type = cell_type
        layout.pieces = [piece for piece in layout.pieces if piece not in rest]
        _make_answer(layout, index, first, answer)
    elif printed := [piece for piece in added if "print(" in piece.source]:
        shown = printed[-1].part("\n\n".join(_as_text(piece.source) for piece in printed))
        shown.cell_type = cell_type
        layout.pieces.insert(layout.pieces.index(printed[-1]) + 1, shown)
        _make_answer(layout, index, shown, answer)


def _as_text(code: str) -> str:
    return as_prose(code) or f"```python\n{code}\n```"


def _make_answer(layout: Layout, index: int, piece: Piece, stub: Piece | None) -> None:
    piece.released, piece.copy_of = index, None
    if stub:
        layout.pieces.remove(stub)
