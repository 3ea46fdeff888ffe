"""Finding an assignment's column among the many in an LMS's gradebook."""

import re
from collections.abc import Collection, Sequence

from fitmark.errors import WrongCall
from fitmark.lms.common import GradeColumn, squash


def asked_for(columns: Sequence[GradeColumn], header: Sequence[str], text: str) -> GradeColumn:
    wanted = squash(text)
    exact = [each for each in columns if wanted in (squash(each.title), squash(header[each.index]))]
    found = exact or [each for each in columns if wanted and wanted in squash(header[each.index])]
    if len(found) != 1:
        raise WrongCall(f'--column: "{text}" is not one assignment. {_listing(columns, header)}')
    return found[0]


def recognised(
    columns: Sequence[GradeColumn],
    header: Sequence[str],
    assignment: str,
    titles: Sequence[str],
    used_by_others: Collection[str],
    unconfirmed: str,
) -> GradeColumn:
    """`titles` are what the LMS is known to call the assignment, the surest first."""
    for title in filter(None, map(squash, titles)):
        found = [c for c in columns if title in (squash(c.title), squash(header[c.index]))]
        if len(found) == 1:
            return found[0]
    free = [each for each in columns if header[each.index] not in used_by_others]
    alike = [each for each in free if _alike(assignment, each.title)]
    if len(alike) == 1:
        return alike[0]
    last = f'They last went under "{unconfirmed}", which may be wrong. ' if unconfirmed else ""
    raise WrongCall(
        f"Say which column the grades of {assignment} go in, with --column. {last}"
        f"{_listing(columns, header)} If it is not there, give a newer export with --roster."
    )


def _alike(assignment: str, title: str) -> bool:
    """ "02-binary-logit" is like "HW 2: Binary logit", but not "Binary logit 3"."""
    words, title_words = (set(re.findall(r"[^\W\d_]+", t.casefold())) for t in (assignment, title))
    ours, theirs = ({int(n) for n in re.findall(r"\d{1,9}", t)} for t in (assignment, title))
    return bool(words) and words <= title_words and (not theirs or ours == theirs)


def _listing(columns: Sequence[GradeColumn], header: Sequence[str]) -> str:
    listed = ", ".join(f'"{header[each.index]}"' for each in columns)
    return f"The roster has: {listed or 'no assignments'}."
