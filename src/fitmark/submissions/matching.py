"""Which of the student's cells is which released cell: by label, by id, then by text."""

from collections import Counter, defaultdict

from fitmark.submissions.cells import Cell, squeeze
from fitmark.submissions.code import parse
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.repairs import Mending
from fitmark.submissions.structure import Structure, words

_ALIKE = 0.6
_MOST_LINES_SEARCHED = 2_000


def match(layout: Layout) -> None:
    """Set `released` on one piece for each released cell that is there, and `copy_of` on copies."""
    _match_labels(layout)
    _match_text(layout)
    _separate_merged(layout)
    _match_similar_text(layout)


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    """From 0 to 1, the share of words that two texts have in common."""
    return len(ours & theirs) / max(1, len(ours), len(theirs))


def is_alike(source: str, release: Structure, index: int) -> bool:
    same = source == release.cells[index].source
    return same or overlap(words(source), release.words[index]) >= _ALIKE


def gaps(layout: Layout) -> list[range]:
    """For each piece, the released cells that lie between the matched cells around it."""
    starts, last = [], -1
    for piece in layout.pieces:
        starts.append(last + 1)
        last = last if piece.released is None else piece.released
    spans, following = [], len(layout.release.cells)
    for piece, start in zip(reversed(layout.pieces), reversed(starts), strict=True):
        spans.append(range(start, following))
        following = following if piece.released is None else piece.released
    return spans[::-1]


def _labels(layout: Layout) -> dict[str, int]:
    """The released cell that each label stands for, even if the questions have been renumbered."""
    release, moved = layout.release, {}
    prompt: frozenset[str] = frozenset()

    def fit(index: int | None) -> float:
        above = (at for at in reversed(range(index or 0)) if _is_prose(release.cells[at]))
        return next((overlap(prompt, release.words[at]) for at in above), 0)

    for cell in (piece.origin for piece in layout.pieces):
        if _is_prose(cell):
            prompt = words(cell.source)
        index = next((release.by_id[key] for key in cell.ids if key in release.by_id), None)
        if cell.grade_id and index is not None and release.cells[index].role == cell.role:
            labelled = release.by_grade_id.get(cell.grade_id)
            # The prompt decides, since some editors' ids only count cells.
            if labelled != index and _ALIKE <= fit(index) > fit(labelled):
                moved[cell.grade_id] = index
    return {k: at for k, at in release.by_grade_id.items() if at not in moved.values()} | moved


def _is_prose(cell: Cell) -> bool:
    return cell.cell_type == "markdown" and cell.role != "answer"


def _match_labels(layout: Layout) -> None:
    release, labels = layout.release, _labels(layout)
    claims: dict[int, list[Piece]] = defaultdict(list)
    for piece in layout.pieces:
        cell = piece.origin
        index = labels.get(cell.grade_id or "")
        if index is None:
            index = next((release.by_id[key] for key in cell.ids if key in release.by_id), None)
            if index is not None and not _may_be(piece, release, index):
                index = None
        if index is not None:
            claims[index].append(piece)
    for index, rivals in claims.items():
        if len(rivals) == 1:
            rivals[0].released = index
    if all(len(rivals) == 1 for rivals in claims.values()):
        return

    gap_of = dict(zip(layout.pieces, gaps(layout), strict=True))
    for index, rivals in claims.items():
        cell = release.cells[index]
        original = max(
            rivals,
            key=lambda rival: (
                index in gap_of[rival],
                rival.cell_type == cell.cell_type,
                cell.role != "answer" and rival.origin.squeezed == cell.squeezed,
                bool(set(rival.origin.ids) & set(cell.ids)),
            ),
        )
        for rival in rivals:
            rival.copy_of = index
        original.released, original.copy_of = index, None


def _may_be(piece: Piece, release: Structure, index: int) -> bool:
    """Guards against ids that only count cells, and so pass to other cells in a new release."""
    cell = release.cells[index]
    if piece.origin.grade_id and piece.origin.role != cell.role:
        return is_alike(piece.source, release, index)
    twins = release.by_text.get(piece.origin.squeezed, [index])
    return cell.role == "answer" or index in twins


def _loose(layout: Layout) -> list[Piece]:
    return [p for p in layout.pieces if p.released is None and p.copy_of is None]


def _match_text(layout: Layout) -> None:
    release = layout.release
    twins = {piece: release.by_text.get(squeeze(piece.source), []) for piece in _loose(layout)}
    twins = {piece: indexes for piece, indexes in twins.items() if indexes and piece.source.strip()}
    if not twins:
        return
    taken = set(layout.found())
    seen: dict[int, int] = defaultdict(int)
    for indexes in twins.values():
        seen[indexes[0]] += 1
    # Text that occurs once on each side gives bearings for the rest.
    for piece, (first, *others) in twins.items():
        unique = not others and seen[first] == 1 and release.cells[first].role != "answer"
        if unique and first not in taken:
            piece.released = first
            taken.add(first)
    for piece, gap in zip(layout.pieces, gaps(layout), strict=True):
        if piece in twins and piece.released is None:
            piece.released = next((i for i in twins[piece] if i in gap and i not in taken), None)
            taken.add(-1 if piece.released is None else piece.released)
    for piece, indexes in twins.items():
        if piece.released is None and release.cells[indexes[0]].role != "answer":
            if len(indexes) == 1 and indexes[0] not in taken:
                piece.released = indexes[0]
                taken.add(indexes[0])
            elif release.cells[indexes[0]].role != "plain" or piece.cell_type != "code":
                piece.copy_of = indexes[0]


def _separate_merged(layout: Layout) -> None:
    """Cut the text of released cells out of cells that hold more besides."""
    release = layout.release
    found = layout.found()
    sought = {
        index: _lines(cell.source)
        for index, cell in enumerate(release.cells)
        if cell.role != "answer" and cell.squeezed
        if index not in found or found[index].origin.squeezed != cell.squeezed
        # Code that is free to edit is the student's own.
        if index not in found or cell.role != "plain" or cell.cell_type != "code"
    }
    if not sought:
        return
    distinctive = {
        index
        for index in sought
        if len(release.by_text[release.cells[index].squeezed]) == 1
        if release.cells[index].role != "plain" or not release.is_code(index)
    }
    pieces = []
    for piece, gap in zip(layout.pieces, gaps(layout), strict=True):
        own = piece.released
        near = [
            index
            for index, block in sought.items()
            if index == own or (index not in found and (index in gap or index in distinctive))
            if block[0] in piece.source
        ]
        issued = piece.origin.as_issued or piece.origin.squeezed in release.by_text
        parts = _cut(piece, {i: sought[i] for i in near}) if near and not issued else []
        held = [part.released for part in parts if part.released is not None]
        if not held:
            pieces.append(piece)
            continue
        for index in held:
            del sought[index]
        if held == [own]:
            layout.record(Mending.EDITED, held[0])
        else:
            layout.record(Mending.MERGED, held[0])
        for part in parts:
            if part.released is None and part.names.sets and not part.names.parses:
                layout.record(Mending.UNCLEAR, held[0])
        pieces += parts
    layout.pieces = pieces
    _match_text(layout)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _cut(piece: Piece, sought: dict[int, list[str]]) -> list[Piece]:
    lines = piece.source.split("\n")
    if len(lines) > _MOST_LINES_SEARCHED:
        return []
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    text = _lines(piece.source)
    whole = piece.cell_type == "code" and parse(piece.source) is not None
    blocks: dict[int, int] = {}
    used: set[int] = set()
    for index, block in sought.items():
        for first in (row for row, line in enumerate(text) if line == block[0]):
            rows = range(first, first + len(block))
            if text[first : rows.stop] == block and used.isdisjoint(rows):
                blocks[first] = index
                used.update(rows)
                break
    parts, start = [], 0
    for first, index in sorted(blocks.items()):
        parts.append(piece.part("\n".join(lines[start : numbers[first]]).strip("\n")))
        parts.append(piece.part("\n".join(sought[index])))
        parts[-1].released = index
        start = numbers[first + len(sought[index]) - 1] + 1
    parts.append(piece.part("\n".join(lines[start:]).strip("\n")))
    parts = [part for part in parts if part.source.strip()]
    if whole and any(parse(p.source) is None for p in parts if p.released is None):
        return []
    return parts


def _match_similar_text(layout: Layout) -> None:
    release = layout.release
    taken = set(layout.found())
    loose = set(_loose(layout))
    missing = [i for i, c in enumerate(release.cells) if i not in taken and c.role != "answer"]
    if not missing or not loose:
        return
    pairs = []
    headings = Counter(_heading(cell.source) for cell in release.cells if _is_prose(cell))
    for position, (piece, gap) in enumerate(zip(layout.pieces, gaps(layout), strict=True)):
        if piece not in loose or piece.origin.role == "answer":
            continue
        theirs = words(piece.source)
        for index in missing:
            cell, heading = release.cells[index], _heading(piece.source)
            # A heading that only one prompt has shows which it is, wherever it now stands.
            named = heading and heading == _heading(cell.source) and headings[heading] == 1
            if (index in gap or (named and _is_prose(cell))) and piece.cell_type == cell.cell_type:
                score = _similarity(piece, theirs, release, index)
                if score >= _ALIKE:
                    pairs.append((-score, index, position))
    for _, index, position in sorted(pairs):
        piece = layout.pieces[position]
        if index not in taken and piece.released is None:
            piece.released = index
            taken.add(index)


def _heading(source: str) -> str:
    return source.partition("\n")[0] if source.startswith("#") else ""


def _similarity(piece: Piece, theirs: frozenset[str], release: Structure, index: int) -> float:
    score = overlap(theirs, release.words[index])
    if piece.cell_type != "code":
        heading = _heading(release.cells[index].source)
        same_heading = heading and _heading(piece.source) == heading
        # Either shows that this is an earlier wording, however unlike the rest is.
        return score + _ALIKE if same_heading or piece.origin.as_issued else score
    ours, names = release.names[index], piece.names
    if release.cells[index].role == "test":
        same = ours.checked & names.checked if ours.checked else "assert" in piece.source
        return score if same else 0.0
    if ours.blanks & names.sets and not names.sets & release.all_wanted:
        return max(score, _ALIKE)
    # An answer is often the worked example with other numbers.
    return 0.0 if (names.sets - ours.sets) & release.all_wanted else score
