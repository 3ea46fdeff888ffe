"""From a student's answers and a key to verdicts. docs/marking.md explains the rules."""

from fitmark.marking.expected_values import ExpectedValues, all_expected, ranges
from fitmark.marking.marker import Marker, mark
from fitmark.marking.proofs import Audit, KeyFault, audit
from fitmark.marking.response import CodeCell, Response

__all__ = [
    "Audit",
    "CodeCell",
    "ExpectedValues",
    "KeyFault",
    "Marker",
    "Response",
    "all_expected",
    "audit",
    "mark",
    "ranges",
]
