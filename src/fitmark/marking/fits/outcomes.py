"""Works out what a student's outcome is, however its categories were labelled."""

from collections.abc import Sequence

import numpy as np

from fitmark.answers import Fitted
from fitmark.answers.moments import MEAN, SD
from fitmark.marking.fits.columns import ColumnMatch
from fitmark.marking.fits.explanations import Finding
from fitmark.marking.fits.view import View, close

Places = list[int]
"""For each of the student's categories, or for their one outcome, the key's outcome column."""


def place_outcome(
    view: View, fitted: Fitted, options: Sequence[Sequence[ColumnMatch]], same_span: bool
) -> Places | None:
    """None when the outcome is something else."""
    ours, theirs = view.moments, fitted.moments
    if len(fitted.categories) != len(view.setup.categories):
        return None
    sure = [(i, found[0]) for i, found in enumerate(options) if found and found[0].sure]

    def moves_alike(student: int, key: int) -> bool:
        return all(
            close(
                theirs.cross[i, student],
                match.cross[key],
                theirs.columns[i, SD] * ours.outcomes[key, SD],
            )
            for i, match in sure
        )

    def could_be(student: int, key: int) -> bool:
        size = ours.outcomes[key, SD]
        if not close(theirs.outcomes[student, MEAN], ours.outcomes[key, MEAN], size):
            return False
        if not same_span:
            return moves_alike(student, key)
        scales = np.array([size**2 / 100, size])
        return close(theirs.outcome_span[student], ours.outcome_span[key], scales)

    places: Places = []
    students = range(len(fitted.categories)) if fitted.categories else [len(theirs.outcomes) - 1]
    for student in students:
        free = [k for k in range(len(ours.outcomes)) if k not in places and could_be(student, k)]
        if not free:
            return None
        usual = _usual_place(view, fitted, student)
        places.append(min(free, key=lambda key: (not moves_alike(student, key), key != usual)))
    return places


def _usual_place(view: View, fitted: Fitted, student: int) -> int:
    if not fitted.categories:
        return len(view.outcomes) - 1
    label = fitted.categories[student]
    return view.setup.coded.index(label) if label in view.setup.coded else student


def guess_places(view: View, fitted: Fitted) -> Places | None:
    """On other rows: by label, or else by how common each category is."""
    coded = view.setup.coded
    if len(fitted.categories) != len(coded):
        return None
    if not coded:
        return [len(view.outcomes) - 1]
    if sorted(fitted.categories) == sorted(coded):
        return [coded.index(label) for label in fitted.categories]
    ours, theirs = view.moments.outcomes[:, MEAN], fitted.moments.outcomes[:, MEAN]
    if np.abs(ours - theirs).max() < 0.08:
        return list(range(len(coded)))
    places = np.argsort(ours)[np.argsort(np.argsort(theirs))]
    return places.tolist() if np.abs(ours[places] - theirs).max() < 0.08 else None


def outcome_findings(view: View, fitted: Fitted, places: Places | None) -> list[Finding]:
    setup = view.setup
    if places is None:
        theirs, ours = fitted.moments.outcomes[-1], view.moments.outcomes[-1]
        is_share = setup.family == "linear" and 0 < ours[MEAN] < 1
        in_percent = is_share and close(theirs, ours * [100, 100, 1, 1])
        return [Finding("percent-for-proportion" if in_percent else "other-outcome")]
    if not setup.categories:
        return [] if places == [len(view.outcomes) - 1] else [Finding("outcome-reversed")]
    order = tuple(setup.coded[place] for place in places)
    if setup.family != "ordinal" or fitted.family != "ordinal" or order == setup.categories:
        return []
    if order == setup.categories[::-1]:
        return [Finding("order-reversed")]
    alphabetical = order in (tuple(sorted(order)), tuple(sorted(order, key=str.casefold)))
    return [Finding("order-alphabetical" if alphabetical else "order-wrong")]
