"""What the module for one LMS provides. Shared code knows an LMS only through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from fitmark.lms.archive import Archive
from fitmark.lms.common import Grade, GradeColumn, Report, Roster, Student, Table, Upload


@dataclass(frozen=True)
class Adapter:
    name: str
    upload_grades: str
    upload_feedback: str
    read_roster: Callable[[Table], Roster | None]
    """None unless this LMS wrote the table."""
    named_here: Callable[[str], bool]
    """Whether this LMS could have given a zip entry that name."""
    attempts: Callable[[Archive, Roster, tzinfo], list[Upload]]
    senders: Callable[[Upload, Roster, Report], list[Student] | None]
    """Whose it is, by the LMS's own key. None where the roster lacks such keys."""
    columns: Callable[[Roster], list[GradeColumn]]
    """The assignments in this LMS's own export."""
    fill: Callable[[Roster, GradeColumn, Sequence[Grade], Report], str]
    """The file to upload, made from this LMS's own export."""
    build: Callable[[str, float, Sequence[Grade], Report], str]
    """The same from a title and a maximum, where there is no export or it has no assignments."""
    complete: Callable[[Upload, Student, Roster, Report], None] = lambda *_: None
    """Adds what the roster knows to a student's copy of an attempt."""
    excused: Callable[[Roster], dict[str, set[str]]] = lambda _: {}
    """By heading, the students whom this LMS's own export shows as excused."""
    drafts: Callable[[Roster], set[str]] = lambda _: set()
    """The `own_key` of each student whom this LMS's own export shows not to have submitted."""
    has_worksheet: bool = False
    """Its export is of one assignment, and holds the times and the groups."""
    caps_grades: bool = False
    why_untimed: str = "No time could be read"
