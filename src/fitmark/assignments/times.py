"""The one reader of times: in settings, in timestamp.txt, and as an LMS writes them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

ADVICE = 'Write it as "2026-03-06 23:59"'

_ZONE = re.compile(
    r"\d:\d\d[\d:.]*+\s*+(?i:[ap]\.?m\b\.?|o'clock)?+(?P<whole>[\s(\[]*+"
    r"(?:(?:UTC|GMT)? ?(?P<offset>[+-]\d[\d:]*)|(?P<name>[A-Za-z][\w/+-]*))[)\]]?(?: \(.*\))?)"
    r"(?: \d{4})?$"
)
# IST and CST stand for several zones each, so they are read only in a zone that uses them.
_HOURS_AHEAD = {
    **{"Z": 0, "BST": 1, "WEST": 1, "WAT": 1, "CEST": 2, "CAT": 2, "SAST": 2, "EEST": 3, "EAT": 3},
    **{"MSK": 3, "PKT": 5, "WIB": 7, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9},
    **{"ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"NST": -3.5, "NDT": -2.5, "AST": -4, "ADT": -3, "EDT": -4, "CDT": -5, "MDT": -6},
    **{"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
}
_EVERYDAY = {"ET": "US/Eastern", "CT": "US/Central", "MT": "US/Mountain", "PT": "US/Pacific"}


@lru_cache(maxsize=4096)
def read_time(text: str, needs_clock: bool = False, zones: tuple[tzinfo, ...] = ()) -> datetime:
    """Naive unless the text gives a zone. A bare date means 23:59. ValueError names the cause.

    An abbreviation such as "CST" is first looked for among the names of `zones`.
    """
    text = " ".join(text[:200].split())
    order = re.search(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d", text)
    if order and int(order[1]) != int(order[2]) and max(int(order[1]), int(order[2])) <= 12:
        raise ValueError(f'"{text}" could have the day or the month first. {ADVICE}')
    found = _ZONE.search(text)
    name = (found and found["name"]) or ""
    # Some languages put a word such as "Uhr" after the time.
    word = name.isalpha() and not name.isupper() and not _named(name, datetime(2000, 1, 1), zones)
    if not found or word:
        return _on_the_wall(text, needs_clock)
    wall = _on_the_wall(text[: found.start("whole")] + text[found.end("whole") :], needs_clock)
    zone = _offset(found["offset"]) if found["offset"] else _named(name, wall, zones)
    if zone is None:
        raise ValueError(f'"{text}" ends in no known zone, or in one of several. {ADVICE}')
    return wall.replace(tzinfo=zone)


def time_if_any(text: str, zones: tuple[tzinfo, ...] = ()) -> datetime | None:
    """None when the text is not a whole date and time, or could be either of two."""
    try:
        return read_time(text, True, zones)
    except ValueError:
        return None


@cache
def find_zone(name: str) -> ZoneInfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    wanted = name.strip().replace(" ", "_").casefold()
    return next((ZoneInfo(key) for key in available_timezones() if key.casefold() == wanted), None)


def _on_the_wall(text: str, needs_clock: bool) -> datetime:
    def no_zone(name: str | None, seconds: int | None) -> None:
        # dateutil reads "UTC+2" as two hours behind, and "EST" only on a machine set to it.
        if name or seconds is not None:
            raise ValueError(name)

    try:
        # What the text leaves out comes from the default, so two defaults show what is missing.
        one, other = (
            parser.parse(text, default=default, tzinfos=no_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except (ValueError, ArithmeticError):
        one = other = _in_any_language(text)
    if one.date() != other.date() or not 2000 <= one.year < 2200:
        raise ValueError(f'"{text}" needs a day, a month and a four-digit year. {ADVICE}')
    if one.hour == other.hour:
        return one
    if needs_clock:
        raise ValueError(f'"{text}" needs a time of day. {ADVICE}')
    return one.replace(hour=23, minute=59)


def _in_any_language(text: str) -> datetime:
    if len(text) <= 80 and re.search(r"\d[:.h]\d\d(:\d\d)?\D{0,8}$", text):
        import dateparser

        # The weekday in brackets of a Japanese date.
        plain = re.sub(r"\(\w+\)", " ", text)
        options = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        with suppress(ValueError, ArithmeticError):
            moment = dateparser.parse(plain, settings=options)
            if moment and not moment.tzinfo:
                return moment
    raise ValueError(f'"{text}" is not a date and time. {ADVICE}')


def _offset(text: str) -> tzinfo | None:
    clock = re.fullmatch(r"([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", text)
    if clock:
        seconds = int(f"{clock[1]}1") * (3600 * int(clock[2]) + 60 * int(clock[3] or 0))
    elif re.fullmatch(r"[+-]\d{4,5}", text):
        # nbgrader takes a number of seconds.
        seconds = int(text)
    else:
        return None
    return timezone(timedelta(seconds=seconds)) if abs(seconds) <= 14 * 3600 else None


def _named(name: str, wall: datetime, zones: Sequence[tzinfo]) -> tzinfo | None:
    short = name.upper()
    for local in (wall.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1)):
        if local.tzname() == short:
            return timezone(local.utcoffset() or timedelta())
    american = any(str(zone).startswith(("America/", "US/", "Canada/")) for zone in zones)
    if (hours := -6 if short == "CST" and american else _HOURS_AHEAD.get(short)) is not None:
        return timezone(timedelta(hours=hours))
    return find_zone(_EVERYDAY.get(short, name))
