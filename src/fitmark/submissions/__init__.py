"""Reads what a student handed in and lines it up with the released notebooks."""

from fitmark.submissions.archives import Member, zip_members
from fitmark.submissions.limits import FILE_LIMITS, FileLimits, Refused
from fitmark.submissions.listing import fingerprint
from fitmark.submissions.reading import read_submission
from fitmark.submissions.submission import AlignedCell, Submission

__all__ = [
    "FILE_LIMITS",
    "AlignedCell",
    "FileLimits",
    "Member",
    "Refused",
    "Submission",
    "fingerprint",
    "read_submission",
    "zip_members",
]
