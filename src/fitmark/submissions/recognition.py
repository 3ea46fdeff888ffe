"""Whether a notebook is this assignment's."""

from dataclasses import dataclass
from typing import Literal

from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.matching import is_alike
from fitmark.submissions.structure import Structure

Kind = Literal["released", "unfamiliar", "fresh", "another", "unrelated"]


@dataclass(frozen=True)
class Resemblance:
    kind: Kind
    text: float
    """The share of the release's prompts, checks and given code that it holds."""


def resemblance(layout: Layout) -> Resemblance:
    """Judge a notebook whose cells have been matched.

    Labels prove little, since courses reuse "q1" and "setup". The text of cells is what counts.
    """
    release = layout.release
    familiar, foreign, labelled = set(), 0, False
    for piece in layout.pieces:
        index, cell = piece.released, piece.origin
        if layout.role(piece) == "answer":
            labelled = labelled or cell.role == "answer"
        elif index is not None and _is_familiar(piece, release, index):
            familiar.add(index)
        elif piece.copy_of is None and cell.role != "answer":
            checks_others = "check." in piece.source and piece.names.checked - release.all_wanted
            foreign += bool(cell.role in ("test", "locked") or checks_others)
    given = len(release.cells) - len(release.answers)
    text = len(familiar) / given if given else float(labelled)
    if text >= 0.8:
        return Resemblance("released", text)

    sets = frozenset[str]().union(*(piece.names.sets for piece in layout.pieces))
    names = len(sets & release.all_wanted) / max(1, len(release.all_wanted))
    # What comes before the first question is much the same in every assignment.
    first = min(release.answers, default=0)
    particular = [index for index in familiar if index >= first - 1]
    kind: Kind
    if foreign > sum(release.cells[index].role != "plain" for index in particular):
        possible = names > 0.5 if release.all_wanted else text >= 0.4
        kind = "unfamiliar" if possible else "another"
    elif text >= 0.4 and particular:
        kind = "released"
    elif labelled or familiar & set(release.tests):
        kind = "released" if names > 0.5 else "unfamiliar"
    else:
        kind = "fresh" if names else "unrelated"
    return Resemblance(kind, text)


def _is_familiar(piece: Piece, release: Structure, index: int) -> bool:
    if piece.source == release.cells[index].source:
        return True
    # Tests all look alike. What tells them apart is the variables that they name.
    named = all(name in piece.source for name in release.wanted[index])
    return named and is_alike(piece.source, release, index)
