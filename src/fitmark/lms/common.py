"""What passes between the modules for each LMS and the parts that they share."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from zipfile import ZipInfo

import msgspec

Rows = list[list[str]]


def squash(text: str) -> str:
    """Only the letters and digits, without case or accents, as file names keep them."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


class Table(msgspec.Struct, frozen=True):
    """Every row is as long as the header."""

    header: list[str]
    rows: Rows

    def find(self, *titles: str) -> int | None:
        """The column of the first of these titles that is there, however it is written."""
        squashed = [squash(cell) for cell in self.header]
        return next((squashed.index(t) for t in map(squash, titles) if t in squashed), None)


class Student(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    first: str = ""
    last: str = ""
    email: str = ""
    login: str = ""
    number: str = ""
    """The institution's student number."""
    canvas_id: str = ""
    participant: str = ""
    """Moodle's number, which holds for one assignment only."""
    row: int | None = None
    """In the roster's table."""

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    def is_called(self, name: str) -> bool:
        """Some sites put a username or a student number before the name."""
        return not self.spellings().isdisjoint(map(squash, (name, name.partition(" ")[2])))

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    def spellings(self) -> set[str]:
        """The squashed name, starting from each of its words: sites differ on which is first."""
        words = [word for word in map(squash, self.name.split()) if word]
        return {"".join(words[start:] + words[:start]) for start in range(len(words))}


@dataclass(frozen=True, eq=False)
class Roster:
    lms: str
    """The LMS that wrote it, or "plain"."""
    table: Table
    students: list[Student]
    skipped: list[str] = field(default_factory=list)
    """Names on rows that have no id."""

    def with_key(self, key: str, *fields: str) -> list[Student]:
        """Those who have `key`, in any letter case, in the first of the fields where anyone has."""
        found = (self._by_key.get((name, key.casefold())) for name in fields)
        return next(filter(None, found), [])

    def named(self, name: str) -> list[Student]:
        found = (self._by_key.get(("name", squash(n))) for n in (name, name.partition(" - ")[2]))
        return next(filter(None, found), [])

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], list[Student]]:
        index: dict[tuple[str, str], list[Student]] = {}
        for student in self.students:
            keys = [(f, v) for f, v in msgspec.structs.asdict(student).items() if f != "row"]
            keys += [("name", spelling) for spelling in student.spellings()]
            keys.append(("mailbox", student.email.partition("@")[0]))
            for name, value in keys:
                if value:
                    index.setdefault((name, value.casefold()), []).append(student)
        return index


@dataclass
class Upload:
    """The files that one sender handed in together."""

    key: str
    """The sender as the download knows them, and as `--assign` names them."""
    name: str = ""
    files: list[tuple[str, ZipInfo]] = field(default_factory=list)
    """Each with the sender's own name for it, which is untrusted."""
    receipts: list[ZipInfo] = field(default_factory=list)
    """Entries that the LMS wrote about the attempt."""
    handed_in: datetime | None = None
    """Naive where the LMS gives no zone."""
    late: bool = False
    """Late, or possibly so, at a time that is not known."""
    order: int | None = None
    """Larger for a later attempt, where the download itself tells."""
    reply_to: str = ""
    """How an entry of the feedback zip must start to reach the sender."""
    own_key: str = ""
    """Once matched: the student's own id in the download, unless the work is a group's."""
    to_group: bool = False
    """Once matched: `reply_to` reaches everybody who was given the work."""
    activity: str = ""
    """The LMS's title for the assignment."""
    anonymous: bool = False
    loose: bool = False
    """A file that is not named as the LMS names them."""

    @property
    def has_notebook(self) -> bool:
        return any(may_be_notebook(name) for name, _ in self.files)


def may_be_notebook(name: str) -> bool:
    return bool(re.search(r"\.ipynb|\.(zip|json|tar|t?gz)$", name, re.IGNORECASE))


@dataclass(frozen=True)
class GradeColumn:
    """Where an LMS keeps the grades of one of its assignments."""

    index: int
    title: str
    maximum: float | None


@dataclass(frozen=True)
class Grade:
    student: Student
    points: str
    own_key: str = ""
    """The student's id in this LMS's download, which no spreadsheet has touched."""
    penalised: bool = False


@dataclass
class Report:
    """What to tell the instructor, as plain text that may quote users' own."""

    summary: str = ""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """These need the instructor."""


def order_of(moment: datetime) -> int:
    return int(f"{moment:%Y%m%d%H%M%S}")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
