"""Everything that a person decided about marks: what, for which answer, by whom and when.

It is only added to. Marks are worked out from it afresh, so undoing an action undoes its effect.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal, TypeVar

import msgspec
import sqlalchemy as sql
from nbgrader.api import Gradebook

from fitmark.gradebook.records import TABLES

LEDGER = sql.Table(
    "fitmark_ledger",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("assignment", sql.String(128), nullable=False),
    sql.Column("action", sql.Integer, nullable=False),
    sql.Column("student", sql.String(128), nullable=False),
    sql.Column("token", sql.String(32)),
    sql.Column("entry", sql.Text, nullable=False),
    sql.Index("fitmark_ledger_action", "assignment", "action"),
    sql.Index("fitmark_ledger_student", "assignment", "student"),
    sql.Index("fitmark_ledger_token", "assignment", "token"),
)

FORMGRADER = "formgrader"
"""Stands for the marker where nbgrader does not say who it was."""
SOURCE = "source notebook"


class _Tagged(msgspec.Struct, frozen=True, omit_defaults=True, tag=True):
    """The names of these classes are stored."""


class Mark(_Tagged, frozen=True):
    """With neither ticks nor points, the automatic mark stands."""

    ticks: tuple[str, ...] | None = None
    points: float | None = None
    extra: float | None = None
    out_of: float = 0.0
    offered: tuple[str, ...] = ()
    """The scheme's items when the ticks were given."""
    reason: str = ""
    waits: bool = False
    """fitmark 1 had queued this answer again."""


class Remark(_Tagged, frozen=True):
    """A comment to the student."""

    text: str


class WholeMark(_Tagged, frozen=True):
    """The total for work that could not be graded."""

    points: float
    out_of: float
    comment: str = ""


class Reviewed(_Tagged, frozen=True):
    notes: tuple[str, ...]


class Flagged(_Tagged, frozen=True):
    pass


class Repair(_Tagged, frozen=True):
    kind: Literal["mistake", "answer", "everybody", "drop"]
    match: str = ""
    """A mistake's name; or an answer's text, number or fingerprint."""
    credit: float = 1.0
    """The share of its marks that such an answer earns at least."""
    reason: str = ""


class ItemChange(_Tagged, frozen=True):
    item: str
    points: float | None = None
    text: str | None = None
    added: bool = False


class RubricItem(msgspec.Struct, frozen=True):
    id: str
    points: float
    text: str
    in_scheme: bool = True


class Asked(msgspec.Struct, frozen=True):
    """A question as the source had it."""

    identity: str
    """Stays the same when its id or its notebook's name changes."""
    key: str
    cell: str
    wording: str
    points: float
    scheme: tuple[RubricItem, ...]


class Questions(_Tagged, frozen=True):
    asked: tuple[Asked, ...]


class Joined(_Tagged, frozen=True):
    """These students worked together."""

    students: tuple[str, ...]


class Undo(_Tagged, frozen=True):
    action: int


What = (
    Mark | Remark | WholeMark | Reviewed | Flagged | Repair | ItemChange | Questions | Joined | Undo
)
W = TypeVar("W", bound=What)


class Entry(msgspec.Struct, omit_defaults=True):
    what: What
    student: str = ""
    """Empty when it is about the whole class."""
    question: str = ""
    """The question's identity."""
    answer: str = ""
    """The fingerprint of the answer, or else of the submission. Empty if it was not graded yet."""
    attempt: str = ""
    action: int = 0
    """Shared by the entries that were made together, and are undone together."""
    marker: str = ""
    at: datetime = datetime.min.replace(tzinfo=UTC)
    undone: bool = False


_DECODER = msgspec.json.Decoder(Entry)


class Ledger:
    """One assignment's entries, for the class and for some or all of its students."""

    def __init__(
        self, gradebook: Gradebook, assignment: str, students: Iterable[str] | None = None
    ) -> None:
        self._db, self._assignment = gradebook.db, assignment
        query = sql.select(LEDGER.c.entry).where(LEDGER.c.assignment == assignment)
        if students is not None:
            query = query.where(LEDGER.c.student.in_(["", *students]))
        rows = self._db.execute(query.add_columns(LEDGER.c.id)).all()
        self.entries = [_DECODER.decode(row.entry) for row in sorted(rows, key=lambda row: row.id)]
        self._sort()

    def find(self, kind: type[W], student: str = "") -> Iterator[tuple[Entry, W]]:
        """Those in force, oldest first."""
        for entry in self._in_force.get(student, ()):
            if isinstance(entry.what, kind):
                yield entry, entry.what

    def of(self, student: str) -> list[Entry]:
        return self._in_force.get(student, [])

    def add(
        self, entries: list[Entry], marker: str, at: datetime | None = None, token: str = ""
    ) -> int:
        """Records one action. The caller holds the assignment's lock, and commits."""
        action, at = self.last_action() + 1, at or datetime.now(UTC)
        for entry in entries:
            entry.action, entry.marker, entry.at = action, marker, at
        self.copy(entries, token)
        return action

    def add_each(self, actions: list[list[Entry]], marker: str) -> None:
        now, first = datetime.now(UTC), self.last_action() + 1 if actions else 0
        for action, entries in enumerate(actions, start=first):
            for entry in entries:
                entry.action, entry.marker, entry.at = action, marker, now
        self.copy([entry for entries in actions for entry in entries])

    def copy(self, entries: list[Entry], token: str = "") -> None:
        """Files entries under the action, marker and time that they have."""
        if not entries:
            return
        shared = {"assignment": self._assignment, "token": token or None}
        rows = [
            shared
            | {"action": each.action, "student": each.student}
            | {"entry": msgspec.json.encode(msgspec.structs.replace(each, undone=False)).decode()}
            for each in entries
        ]
        self._db.execute(LEDGER.insert(), rows)
        self.entries += entries
        self._sort()

    def last_action(self, token: str | None = None) -> int:
        query = sql.select(sql.func.max(LEDGER.c.action))
        query = query.where(LEDGER.c.assignment == self._assignment)
        if token is not None:
            query = query.where(LEDGER.c.token == token)
        return self._db.execute(query).scalar() or 0

    def students_in(self, action: int) -> set[str]:
        ours = LEDGER.c.assignment == self._assignment, LEDGER.c.action == action
        return set(self._db.execute(sql.select(LEDGER.c.student).where(*ours)).scalars())

    def _sort(self) -> None:
        self.entries.sort(key=lambda entry: entry.action)
        undone = set()
        for entry in reversed(self.entries):
            entry.undone = entry.action in undone
            if isinstance(entry.what, Undo) and not entry.undone:
                undone.add(entry.what.action)
        self._in_force: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if not entry.undone:
                self._in_force[entry.student].append(entry)
