"""The course's own settings, in fitmark.toml."""

import re
import tomllib
from datetime import UTC, date, datetime, time, tzinfo
from pathlib import Path
from typing import Annotated, Any

import msgspec

from fitmark.assignments.times import ADVICE, find_zone, read_time
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.runner.job import Limits

ON_TIME = "on time"

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Weight = Annotated[float, msgspec.Meta(ge=0, le=10**6)]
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
    files: list[str] = []
    """Patterns of files that go out although no notebook names them."""
    weight: Weight | None = None
    droppable: bool = True
    excused: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for when in (self.due, self.closes, *self.extensions.values()):
            if isinstance(when, str):
                _check_time(when)
        for when in self.handed_in.values():
            if when.casefold() != ON_TIME:
                _check_time(when, needs_clock=True)
        if self.due is None and self.extensions:
            raise ValueError("there are extensions but no deadline. Set `due`")
        if self.due and self.closes:
            due, closes = (read_time(each).replace(tzinfo=None) for each in (self.due, self.closes))
            if closes < due:
                raise ValueError("`closes` is before `due`. Move it to the deadline or later")


class TotalsRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    drop_lowest: Annotated[int, msgspec.Meta(ge=0)] = 0


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    term: str = ""
    trust_submissions: bool = False
    shared_folders: list[str] = []
    """Student code may read these. A relative path starts in the course folder."""
    time_zone: str = ""
    late: LateRule = LateRule()
    totals: TotalsRule = TotalsRule()
    assignments: dict[str, AssignmentSettings] = {}
    exchange_zone: str = ""
    """nbgrader's own setting, in which its exchange stamps work."""

    def __post_init__(self) -> None:
        if self.time_zone:
            _check_zone(self.time_zone)
        elif any(each.due or each.closes for each in self.assignments.values()):
            raise ValueError(
                'deadlines need a time zone. Put a line such as time_zone = "America/New_York" '
                "at the top of the file"
            )

    def of(self, assignment: str) -> AssignmentSettings:
        return self.assignments.get(assignment, AssignmentSettings())

    @property
    def zone(self) -> tzinfo:
        return (self.time_zone and find_zone(self.time_zone)) or UTC

    @property
    def stamp_zones(self) -> tuple[tzinfo, ...]:
        """Those whose abbreviations a timestamp is likeliest to mean."""
        names = filter(None, (self.exchange_zone, self.time_zone))
        return tuple(filter(None, map(find_zone, names)))


def _check_zone(name: str) -> None:
    # "EST" is a valid zone, but has no summer time, so half the year's deadlines would be wrong.
    if not (("/" in name or name.upper() in ("UTC", "GMT")) and find_zone(name)):
        raise ValueError(
            f'time_zone "{name}" is not a region and city. '
            'Use a name such as "America/New_York" or "Europe/London"'
        )


def _check_time(text: str, needs_clock: bool = False) -> None:
    # People write "EST" in summer too, and mean either of two things by "UTC+2".
    named = re.search(r"\b(?!UTC$|GMT$)[A-Z]{3,4}\s*([+-][\d:]+)?$", text)
    if named and ":" in text[: named.start()]:
        raise ValueError(f'"{text}" names a zone. {ADVICE}, with no zone')
    if str(read_time(text, needs_clock).year) not in text:
        raise ValueError(f'"{text}" needs a day, a month and a four-digit year. {ADVICE}')


def read_settings(path: Path, exchange_zone: str = "") -> Settings:
    where = ""
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        table = _times_as_text(tomllib.loads(text)) | {"exchange_zone": exchange_zone}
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


def write_due(path: Path, assignment: str, moment: datetime | None) -> None:
    """Moves a deadline that the file sets, and nothing else in it. A naive time is in UTC."""
    import tomlkit

    settings = read_settings(path)
    own = settings.of(assignment)
    if own.due is None:
        return
    local = moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(settings.zone)
    due = local and f"{local:%Y-%m-%d %H:%M}"
    if due == f"{read_time(own.due):%Y-%m-%d %H:%M}":
        return
    try:
        msgspec.convert(msgspec.structs.asdict(own) | {"due": due}, AssignmentSettings)
    except msgspec.ValidationError as error:
        raise FitmarkError(f"The deadline was not changed, as in {path.name} {error}.") from error
    document: Any = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    if due:
        document["assignments"][assignment]["due"] = due
    else:
        del document["assignments"][assignment]["due"]
    write_atomically(path, tomlkit.dumps(document))


def _read_assignment(entry: Any) -> AssignmentSettings:
    for name in ("extensions", "handed_in"):
        if isinstance(entry, dict) and isinstance(entry.get(name), dict):
            entry[name] = _undotted(entry[name])
    if isinstance(entry, dict) and isinstance(entry.get("excused"), list):
        entry["excused"] = [*map(str, entry["excused"])]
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
