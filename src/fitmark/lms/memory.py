"""What imports remember for later imports and for export, under .fitmark/lms."""

from pathlib import Path

import msgspec

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.gradebook.student_ids import assignment_path, class_path, read_memory
from fitmark.lms.common import Student, Table

FORMAT = 2


class _Stored(msgspec.Struct):
    format: int = FORMAT


class ClassRecord(_Stored):
    students: dict[str, Student] = {}
    senders: dict[str, list[str]] = {}
    """What `--assign` settled about one person, which holds for every assignment."""
    excused: dict[str, list[str]] = {}
    """By the heading of an LMS's column, those whom a roster has shown as excused."""

    def excuse(self, found: dict[str, set[str]]) -> None:
        for heading, students in found.items():
            self.excused[heading] = sorted(students.union(self.excused.get(heading, [])))


class Origin(msgspec.Struct, frozen=True):
    """Where a student's imported work came from."""

    lms: str
    sender: str
    own_key: str
    """The student's own id in the download. Empty for a group's work."""
    reply_to: str
    to_group: bool = False
    """Whatever is sent there reaches everybody who has this sender."""


class AssignmentRecord(_Stored):
    rosters: dict[str, Table] = {}
    """The latest that each LMS wrote."""
    origins: dict[str, Origin] = {}
    senders: dict[str, list[str]] = {}
    """What `--assign` settled about groups, stray files and files to leave out."""
    activity: str = ""
    columns: dict[str, str] = {}
    """By LMS, the heading that grades were last exported under."""
    unconfirmed: dict[str, str] = {}
    """The same from version 1, which took any column that was the only one."""
    declined: dict[str, list[str]] = {}
    """By student, the attempts that version 1's `--take` passed over."""
    withdrawn: set[str] = set()
    """Those from whom version 1's `--assign` took work away. The record of attempts reads it."""


def load_class(course: Course) -> ClassRecord:
    _check_format(class_path(course))
    return read_memory(class_path(course), ClassRecord)


def load_assignment_record(course: Course, assignment: str) -> AssignmentRecord:
    _check_format(assignment_path(course, assignment))
    record = read_memory(assignment_path(course, assignment), AssignmentRecord)
    if record.format == 1:
        record.columns, record.unconfirmed = {}, record.columns
        record.origins = {name: _from_version_1(each) for name, each in record.origins.items()}
    return record


def save(path: Path, record: ClassRecord | AssignmentRecord) -> None:
    content = msgspec.json.encode(msgspec.structs.replace(record, format=FORMAT))
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def _check_format(path: Path) -> None:
    if read_memory(path, _Stored).format > FORMAT:
        raise FitmarkError(f"A newer fitmark wrote {path}. Upgrade fitmark to use it.")


def _from_version_1(origin: Origin) -> Origin:
    """It addressed shared work wrongly. Importing the download again finds those addresses."""
    own = origin.sender.startswith(f"{origin.lms}:{origin.own_key}:") and origin.own_key
    address = origin.reply_to.replace("_assignsubmission_file/", "_assignsubmission_file_/")
    return msgspec.structs.replace(origin, reply_to=address if own else "")
