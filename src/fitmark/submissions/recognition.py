"""Whether a notebook is this assignment's."""

from dataclasses import dataclass
from typing import Literal

from fitmark.submissions.layout import Layout
from fitmark.submissions.matching import is_alike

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
        elif index is not None and is_alike(piece.source, release, index):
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
    particular = sum(index >= first - 1 for index in familiar)
    kind: Kind
    if foreign > particular:
        kind = "unfamiliar" if names > 0.5 else "another"
    elif text >= 0.4 and particular:
        kind = "released"
    elif labelled or familiar & set(release.tests):
        kind = "released" if names > 0.5 else "unfamiliar"
    else:
        kind = "fresh" if names else "unrelated"
    return Resemblance(kind, text)
