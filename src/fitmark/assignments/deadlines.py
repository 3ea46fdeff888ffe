"""When work is due, when it came in, and what lateness costs."""

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

import msgspec

from fitmark.assignments.settings import ON_TIME, Settings
from fitmark.assignments.times import read_time, time_if_any

TIMESTAMP_FILE = "timestamp.txt"
IMPORT_FILE = ".fitmark-import.json"

_AS_NBGRADER_STORES = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?")

T = TypeVar("T")


@dataclass(frozen=True)
class Lateness:
    share: float = 0.0
    """Of the maximum mark, from 0 to 1."""
    reason: str = ""
    """For the student. Empty when the work is on time."""
    doubt: str | None = None
    """For the instructor, when a person must decide."""


@dataclass(frozen=True)
class Receipt:
    handed_in: datetime | None = None
    flagged_late: bool = False
    """The work is or may be late, and has no time that can be read."""


class ImportStamp(msgspec.Struct, frozen=True):
    """What `fitmark import` leaves in a submission, beside nbgrader's timestamp."""

    format: int
    timestamp: str
    """The text of timestamp.txt, or "". The stamp counts only while the two agree, so a copy that
    a student sends through the exchange, which times work to the microsecond, does nothing."""
    late: bool = False
    wall_clock: bool = False
    """The LMS gave no zone, so the time follows the course's, even if that is set later."""
    lms: str = ""
    order: int | None = None
    """Larger for a later attempt in the same LMS."""
    digest: str = ""
    made: tuple[int, ...] = ()
    """When its zip entries were written and the zip was saved, for where `order` cannot tell."""


@dataclass(frozen=True)
class _Rule:
    grace: timedelta
    percent_per_day: float
    max_percent: float


def due(settings: Settings, assignment: str, student: str | None = None) -> datetime | None:
    """The last instant that is on time, before any grace, in the course's zone."""
    wall = _due_on_the_wall(settings, assignment, student)
    return wall and _end_of_minute(settings, wall).astimezone(settings.zone)


def closes(settings: Settings, assignment: str, student: str | None = None) -> datetime | None:
    """The last instant at which work can earn marks, or None if it always can."""
    rule = _rule(settings, assignment)
    wall = _due_on_the_wall(settings, assignment, student)
    ends = []
    if stated := settings.of(assignment).closes:
        ends.append(_end_of_minute(settings, _on_the_wall(settings, stated)))
    if wall and rule.max_percent == 100 and rule.percent_per_day >= 0.1:
        days_with_marks = math.ceil(100 / rule.percent_per_day) - 1
        ends.append(_end_of_minute(settings, wall + timedelta(days=days_with_marks)))
    if not ends:
        return None
    end = max(min(ends), _end_of_minute(settings, wall) + rule.grace) if wall else min(ends)
    return end.astimezone(settings.zone)


def is_open(settings: Settings, assignment: str, now: datetime) -> bool:
    """Whether anybody's work can still earn marks."""
    ends = [closes(settings, assignment, s) for s in (None, *settings.of(assignment).extensions)]
    return any(end is None or _utc(now) <= _utc(end) for end in ends)


def lateness(
    settings: Settings,
    assignment: str,
    student: str,
    handed_in: datetime | None,
    flagged_late: bool,
) -> Lateness:
    if stated := stated_time(settings, assignment, student):
        if stated.casefold() == ON_TIME:
            return Lateness()
        handed_in = _end_of_minute(settings, _on_the_wall(settings, stated))
    if handed_in is None:
        if flagged_late and lateness_matters(settings, assignment):
            return Lateness(doubt=how_to_settle(assignment, student))
        return Lateness()

    handed_in = _utc(handed_in)
    opening = f"Handed in on {spell(settings, handed_in)}"
    end = closes(settings, assignment, student)
    if end and settings.of(assignment).closes and handed_in > _utc(end):
        closed = f"after the assignment closed on {spell(settings, end)}"
        return Lateness(1.0, f"{opening}, {closed}, so it earns no marks.")

    rule = _rule(settings, assignment)
    wall = _due_on_the_wall(settings, assignment, student)
    if wall is None or handed_in <= _end_of_minute(settings, wall) + rule.grace:
        return Lateness()
    # Days are counted on the wall clock, so the day of a clock change has 23 or 25 hours.
    days = max(1, (handed_in - _end_of_minute(settings, wall)).days - 1)
    while handed_in > _end_of_minute(settings, wall + timedelta(days=days)):
        days += 1
    percent = min(days * rule.percent_per_day, rule.max_percent)
    extended = wall != _due_on_the_wall(settings, assignment, None)
    reason = (
        f"{opening}, after {'your extended' if extended else 'the'} deadline of "
        f"{spell(settings, _end_of_minute(settings, wall))}. "
        f"That counts as {days} day{'s' * (days > 1)} late"
    )
    if not percent:
        return Lateness(0.0, f"{reason}, with no penalty.")
    reason += f", at {rule.percent_per_day:g}% of the maximum mark a day"
    if percent < days * rule.percent_per_day:
        reason += f", capped at {percent:g}%"
    return Lateness(percent / 100, f"{reason}.")


def seconds_after(
    deadline: datetime, settings: Settings, assignment: str, student: str, receipt: Receipt
) -> float | None:
    """How late work is for a deadline that was set in nbgrader. None when that is not known."""
    handed_in = receipt.handed_in
    if stated := stated_time(settings, assignment, student):
        if stated.casefold() == ON_TIME:
            return 0
        handed_in = _on_the_wall(settings, stated).replace(tzinfo=settings.zone)
    if handed_in is None:
        return None if receipt.flagged_late else 0
    return max(0, (_utc(handed_in) - _utc(deadline)).total_seconds())


def lateness_matters(settings: Settings, assignment: str) -> bool:
    """Whether the time at which work came in can change its mark."""
    own, rule = settings.of(assignment), _rule(settings, assignment)
    return bool(own.closes or (own.due and rule.percent_per_day and rule.max_percent))


def stated_time(settings: Settings, assignment: str, student: str) -> str | None:
    """What the instructor wrote for this student under `handed_in`."""
    return _entry_for(settings.of(assignment).handed_in, student)


def unknown_names(
    settings: Settings, assignments: Collection[str], students: Collection[str]
) -> list[str]:
    """One sentence for each assignment or student in the settings that the course lacks."""
    found = []
    known = {student.casefold() for student in students}
    for name, own in settings.assignments.items():
        if name not in assignments:
            found.append(
                f"fitmark.toml has [assignments.{name}], but the course has no such assignment, "
                f"so those settings do nothing.{_suggestion(name, assignments)}"
            )
        for table in ("extensions", "handed_in", "excused"):
            found += [
                f'fitmark.toml names "{student}" under [assignments.{name}.{table}], but no '
                f"student has that id, so the line does nothing.{_suggestion(student, students)}"
                for student in getattr(own, table)
                if student.strip().casefold() not in known
            ]
    return found


def read_receipt(folder: Path, settings: Settings | None = None) -> Receipt:
    """When the work in a submitted folder came in. Never raises.

    `settings` gives the zone of a time that came without one, or with a name such as "EDT".
    """
    text = _short_text(folder / TIMESTAMP_FILE)
    stamp = read_import_stamp(folder)
    if not text:
        return Receipt(None, bool(stamp and stamp.late))
    moment = time_if_any(text, settings.stamp_zones if settings else ())
    if moment is None:
        return Receipt(None, flagged_late=True)
    typed = not moment.tzinfo and not _AS_NBGRADER_STORES.fullmatch(text)
    if settings and (typed or (stamp and stamp.wall_clock)):
        moment = moment.replace(tzinfo=settings.zone)
    return Receipt(_utc(moment))


def read_import_stamp(folder: Path) -> ImportStamp | None:
    try:
        stamp = msgspec.json.decode(_short_text(folder / IMPORT_FILE), type=ImportStamp)
    except (msgspec.DecodeError, RecursionError):
        return None
    return stamp if stamp.timestamp == _short_text(folder / TIMESTAMP_FILE) else None


def spell(settings: Settings, moment: datetime) -> str:
    local = moment.astimezone(settings.zone)
    return f"{local:%A} {local.day} {local:%B %Y at %H:%M %Z}"


def _short_text(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(4096).strip()
    except OSError:
        return "unreadable"


def _rule(settings: Settings, assignment: str) -> _Rule:
    def value(name: str, default: float) -> float:
        stated = (getattr(rule, name) for rule in (settings.of(assignment).late, settings.late))
        return next((each for each in stated if each is not None), default)

    grace = timedelta(minutes=value("grace_minutes", 0))
    return _Rule(grace, value("percent_per_day", 0), value("max_percent", 100))


def _due_on_the_wall(settings: Settings, assignment: str, student: str | None) -> datetime | None:
    own = settings.of(assignment)
    if own.due is None:
        return None
    wall = _on_the_wall(settings, own.due)
    extension = _entry_for(own.extensions, student) if student is not None else None
    if isinstance(extension, str):
        # The whole class may since have been given longer.
        return max(wall, _on_the_wall(settings, extension))
    return wall + timedelta(days=extension or 0)


def _on_the_wall(settings: Settings, text: str) -> datetime:
    moment = read_time(text)
    return moment.astimezone(settings.zone).replace(tzinfo=None) if moment.tzinfo else moment


def _end_of_minute(settings: Settings, wall: datetime) -> datetime:
    """In UTC. Where a clock change skips or repeats the minute, the later reading."""
    local = wall.replace(second=59, microsecond=999_999, tzinfo=settings.zone)
    return max(_utc(local.replace(fold=fold)) for fold in (0, 1))


def _utc(moment: datetime) -> datetime:
    # nbgrader's times are UTC without saying so.
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _entry_for(entries: Mapping[str, T], student: str) -> T | None:
    if student in entries:
        return entries[student]
    return next((v for k, v in entries.items() if k.strip().casefold() == student.casefold()), None)


def _suggestion(name: str, known: Collection[str]) -> str:
    near = [each for each in known if each.startswith(name) or each.lstrip("0") == name]
    near = near or get_close_matches(name, list(known), n=1)
    return f' Did you mean "{near[0]}"?' if near else ""


def how_to_settle(assignment: str, student: str) -> str:
    def key(name: str) -> str:
        return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name)

    return (
        "This work is flagged as late or has a timestamp that cannot be read, so its time is "
        "unknown and no penalty was applied. Look the time up, then in fitmark.toml, under "
        f'[assignments.{key(assignment)}.handed_in], add {key(student)} = "YYYY-MM-DD HH:MM" '
        f'or {key(student)} = "{ON_TIME}".'
    )
