"""The LMSs that fitmark knows, and what each one's module provides."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Protocol

from fitmark.lms import blackboard, brightspace, canvas, moodle
from fitmark.lms.archive import Archive
from fitmark.lms.common import Attempt, Grade, GradeColumn, Report, Roster, Student, Table


class System(Protocol):
    NAME: str
    UPLOAD_GRADES: str
    UPLOAD_FEEDBACK: str

    def read_roster(self, table: Table) -> Roster | None:
        """None unless this LMS wrote the table."""

    def named_here(self, entry: str) -> bool:
        """Whether this LMS could have given a zip entry that name."""

    def attempts(self, archive: Archive, roster: Roster, zone: tzinfo) -> list[Attempt]: ...

    def senders(self, attempt: Attempt, roster: Roster, report: Report) -> list[Student] | None:
        """Whose it is, by the LMS's own key. None where the roster lacks such keys."""

    def columns(self, roster: Roster) -> list[GradeColumn]:
        """The assignments in this LMS's own export."""

    def fill(
        self, roster: Roster, column: GradeColumn, grades: Sequence[Grade], report: Report
    ) -> str:
        """The file to upload, made from this LMS's own export."""

    def build(self, title: str, maximum: float, grades: Sequence[Grade], report: Report) -> str:
        """The file to upload, where there is no such export or it has no assignments."""


# Canvas comes last because its file names are the easiest to resemble by chance.
SYSTEMS: dict[str, System] = {
    "blackboard": blackboard,
    "moodle": moodle,
    "brightspace": brightspace,
    "canvas": canvas,
}
