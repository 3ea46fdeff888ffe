"""What imports remember for later imports and for export, under .fitmark/lms."""

from pathlib import Path
from typing import TypeVar

import msgspec

from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.lms.common import Student, Table

FORMAT = 1


class ClassRecord(msgspec.Struct):
    format: int = FORMAT
    students: dict[str, Student] = {}
    senders: dict[str, list[str]] = {}
    """What `--assign` settled about one person, which holds for every assignment."""


class Origin(msgspec.Struct, frozen=True):
    """Where the work now in submitted/ came from."""

    lms: str
    sender: str
    own_key: str
    """The student's own id in the download. Empty for a group's work."""
    reply_to: str


class AssignmentRecord(msgspec.Struct):
    format: int = FORMAT
    rosters: dict[str, Table] = {}
    """The latest that each LMS wrote."""
    origins: dict[str, Origin] = {}
    senders: dict[str, list[str]] = {}
    """What `--assign` settled about groups, stray files and files to leave out."""
    declined: dict[str, list[str]] = {}
    """By student, the attempts that `--take` passed over."""
    withdrawn: set[str] = set()
    """Students who were given somebody else's work, until `--assign` took it away."""
    activity: str = ""
    columns: dict[str, str] = {}
    """By LMS, the heading that grades were last exported under."""


Record = TypeVar("Record", ClassRecord, AssignmentRecord)


def class_path(state: Path) -> Path:
    return state / "lms" / "class.json"


def assignment_path(state: Path, assignment: str) -> Path:
    return state / "lms" / "assignments" / f"{assignment}.json"


def load(path: Path, kind: type[Record]) -> Record:
    if not path.exists():
        return kind()
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if content.get("format") != FORMAT:
            raise FitmarkError(f"Another version of fitmark wrote {path}. Use that version.")
        return msgspec.convert(content, kind)
    except msgspec.DecodeError as error:
        raise FitmarkError(
            f"{path} is damaged. Restore it from a backup, or remove it and import again."
        ) from error


def save(path: Path, record: ClassRecord | AssignmentRecord) -> None:
    content = msgspec.json.encode(record)
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)
