"""From a student's answers and a key to verdicts. docs/marking.md explains the rules."""

from fitmark.marking.attempt import Attempt, Cell
from fitmark.marking.landing import Landing, landings, ranges
from fitmark.marking.marker import Marker, mark
from fitmark.marking.proofs import Audit, Problem, audit

__all__ = [
    "Attempt",
    "Audit",
    "Cell",
    "Landing",
    "Marker",
    "Problem",
    "audit",
    "landings",
    "mark",
    "ranges",
]
