"""The course's own settings, in fitmark.toml."""

import re
import tomllib
from datetime import UTC, date, datetime, time, tzinfo
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from dateutil import parser

from fitmark.errors import FitmarkError
from fitmark.runner.job import Limits

ON_TIME = "on time"

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Days = Annotated[int, msgspec.Meta(ge=0, le=366)]


class LateRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None leaves a value to the course-wide rule, and then to the default."""

    grace_minutes: Annotated[int, msgspec.Meta(ge=0, le=366 * 24 * 60)] | None = None
    percent_per_day: Percent | None = None
    max_percent: Percent | None = None


class AssignmentSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    limits: Limits = Limits()
    due: str | None = None
    closes: str | None = None
    late: LateRule = LateRule()
    extensions: dict[str, str | Days] = {}
    """By student: a new deadline, or a number of days."""
    handed_in: dict[str, str] = {}
    """By student: a time, or "on time", that overrules what came with the work."""

    def __post_init__(self) -> None:
        for when in (self.due, self.closes, *self.extensions.values()):
            if isinstance(when, str):
                read_time(when)
        for when in self.handed_in.values():
            if when.casefold() != ON_TIME:
                read_time(when, needs_clock=True)
        if self.due is None and self.extensions:
            raise ValueError("there are extensions but no deadline. Set `due`")
        if self.due and self.closes:
            due, closes = (read_time(each).replace(tzinfo=None) for each in (self.due, self.closes))
            if closes < due:
                raise ValueError("`closes` is before `due`. Move it to the deadline or later")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    term: str = ""
    trust_submissions: bool = False
    time_zone: str = ""
    late: LateRule = LateRule()
    assignments: dict[str, AssignmentSettings] = {}

    def __post_init__(self) -> None:
        if self.time_zone:
            _find_zone(self.time_zone)
        elif any(each.due or each.closes for each in self.assignments.values()):
            raise ValueError(
                'deadlines need a time zone. Put a line such as time_zone = "America/New_York" '
                "at the top of the file"
            )

    def of(self, assignment: str) -> AssignmentSettings:
        return self.assignments.get(assignment, AssignmentSettings())

    @property
    def zone(self) -> tzinfo:
        return _find_zone(self.time_zone) if self.time_zone else UTC


@cache
def _find_zone(name: str) -> ZoneInfo:
    # "EST" is a valid zone, but has no summer time, so half the year's deadlines would be wrong.
    if "/" in name or name.upper() in ("UTC", "GMT"):
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            for known in available_timezones():
                if known.casefold() == name.strip().replace(" ", "_").casefold():
                    return ZoneInfo(known)
    raise ValueError(
        f'time_zone "{name}" is not a region and city. '
        'Use a name such as "America/New_York" or "Europe/London"'
    )


@cache
def read_time(text: str, needs_clock: bool = False) -> datetime:
    """A time as the instructor typed it. A bare date means 23:59. Naive unless it has an offset."""
    advice = 'Write it as "2026-03-06 23:59"'
    order = re.search(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d", text)
    if order and int(order[1]) != int(order[2]) and max(int(order[1]), int(order[2])) <= 12:
        raise ValueError(f'"{text}" could have the day or the month first. {advice}')

    def offset(name: str | None, seconds: int | None) -> int | None:
        # dateutil reads "UTC+2" as two hours behind, and "EST" only on a machine set to it.
        if (name and seconds is None) or re.search(r"[A-Z]{3}\s*[+-]\d+(:\d+)?$", text):
            raise ValueError("zone by name")
        return seconds

    try:
        # What the text leaves out comes from the default, so two defaults show what is missing.
        one, other = (
            parser.parse(text, default=default, tzinfos=offset)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f'"{text}" is not a date and time. {advice}, with no zone') from error
    if one.date() != other.date() or not 2000 <= one.year < 2200 or str(one.year) not in text:
        raise ValueError(f'"{text}" needs a day, a month and a four-digit year. {advice}')
    if one.hour == other.hour:
        return one
    if needs_clock:
        raise ValueError(f'"{text}" needs a time of day. {advice}')
    return one.replace(hour=23, minute=59)


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    where = ""
    try:
        table = _times_as_text(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        if isinstance(table.get("term"), int):
            table["term"] = str(table["term"])
        assignments = msgspec.convert(table.pop("assignments", {}), dict[str, Any])
        for name, entry in assignments.items():
            # One at a time, because msgspec's messages do not say which.
            where = f", under [assignments.{name}]"
            assignments[name] = _read_assignment(entry)
        where = ""
        return msgspec.convert({**table, "assignments": assignments}, Settings, strict=False)
    except UnicodeDecodeError as error:
        raise FitmarkError(f"Fix {path.name}: save it with the UTF-8 encoding.") from error
    except tomllib.TOMLDecodeError as error:
        raise FitmarkError(
            f"Fix {path.name}: {error}. Times, and ids that hold anything but letters and digits, "
            "go in single quotes, and each [heading] may appear once."
        ) from error
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown")
        if problem.startswith("unknown"):
            problem += ". Check its spelling and the [heading] above it"
        raise FitmarkError(f"Fix {path.name}{where}: {problem}.") from error


def _read_assignment(entry: Any) -> AssignmentSettings:
    for name in ("extensions", "handed_in"):
        if isinstance(entry, dict) and isinstance(entry.get(name), dict):
            entry[name] = _undotted(entry[name])
    return msgspec.convert(entry, AssignmentSettings, strict=False)


def _times_as_text(value: Any) -> Any:
    """TOML has dates of its own, which mean the same as those in quotes."""
    if isinstance(value, dict):
        return {key: _times_as_text(item) for key, item in value.items()}
    return value.isoformat() if isinstance(value, date | time) else value


def _undotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads the unquoted id mara.quill as a table inside a table."""
    flat = {}
    for key, value in table.items():
        name = prefix + key
        flat.update(_undotted(value, f"{name}.") if isinstance(value, dict) else {name: value})
    return flat
