"""A CSV or xlsx file as cells of text, for data files, rosters and worksheets alike."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from fitmark.errors import FitmarkError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Any bytes pass for Windows-1252. These spellings are likelier to be another encoding's.
_GARBLED = re.compile(
    r"[¡-ÿ]{3}|[£¥¯ª][a-zà-ÿ]{3}|[a-zà-ÿ]Ž|[A-Za-zà-ÿ][Ÿ³¹¿¾¼][a-zà-ÿ]|[a-z]{3}[³¹¿]|ø[áí]|iæ\b"
    r"|È[aeo]|[ƒˆ˜]|õ(?!e)|ì[a-z]|ñ[cdkst]|zû|iœ"
)
# Put after the last line: an open quotation mark swallows it, along with the rows before it.
_END = "the end of the table"


@dataclass(frozen=True)
class Grid:
    """The cells of one sheet, or of a text file as one separator splits it."""

    rows: Iterable[list[str]]
    """Read on demand, and once. Cells are stripped and empty rows left out."""
    separator: str = ""
    sheet: str = ""


def grids(path: Path, max_bytes: int) -> list[Grid]:
    """A workbook's visible sheets, or a text file by each separator, the likeliest first."""
    with path.open("rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise too_big(path, max_bytes)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FitmarkError(f"{path.name} is an old or locked Excel file. Save it as .xlsx or CSV.")
    if data.startswith(b"PK\3\4"):
        return _sheets(path, data, max_bytes)
    text = _decoded(path, data)
    csv.field_size_limit(max(max_bytes, csv.field_size_limit()))
    first, *others = sorted(",\t;|", key=lambda each: _fit(text[:200_000], each), reverse=True)
    likeliest = Grid(_closed(path, _split(f"{text}\n{_END}", first)), first)
    return [likeliest, *(Grid(_split(text, each), each) for each in others)]


def _decoded(path: Path, data: bytes) -> str:
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1000, preemptive_behaviour=False)
    text = min(found, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    garbled = text and text.encoding == "cp1252" and _GARBLED.search(str(text))
    if text is None or garbled:
        near = str(text)[max(0, garbled.start() - 9) : garbled.end() + 9] if garbled else ""
        sign = f', and as Western European text it reads "{" ".join(near.split())}"' * bool(near)
        raise FitmarkError(
            f'{path.name} does not say which encoding it is in{sign}. Save it as "CSV UTF-8" or '
            "as .xlsx."
        )
    return unicodedata.normalize("NFC", str(text).lstrip("\ufeff"))


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if any(cells := [cell.strip() for cell in row]):
            yield cells


def _fit(text: str, separator: str) -> tuple[int, ...]:
    """The real separator splits the header and every row, and to one width."""
    widths = [len(row) for row in islice(_split(text, separator), 200)]
    usual, agreeing = max(Counter(widths).most_common(1), default=(0, 0))
    runs = [len(list(run)) for split, run in groupby(width > 1 for width in widths) if split]
    # Commas also stand inside names and numbers, so they lose a tie.
    return (max(runs), agreeing, separator != ",") if usual > 1 else ()


def _closed(path: Path, rows: Iterator[list[str]]) -> Iterator[list[str]]:
    last = next(rows)
    for row in rows:
        yield last
        last = row
    if last != [_END]:
        raise FitmarkError(
            f"{path.name} has a quotation mark that is never closed, on the row that starts "
            f'"{last[0].partition(chr(10))[0][:40]}". Remove it or close it.'
        )


def _sheets(path: Path, data: bytes, max_bytes: int) -> list[Grid]:
    import openpyxl

    try:
        if sum(e.file_size for e in zipfile.ZipFile(io.BytesIO(data)).infolist()) > max_bytes:
            raise too_big(path, max_bytes)
        found = []
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()
                rows = filter(any, ([*map(_shown, row)] for row in sheet.rows))
                found.append(Grid(list(rows), sheet=sheet.title))
        return found
    except FitmarkError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise FitmarkError(
            f"{path.name} is not a workbook that can be read. Save it as .xlsx or CSV."
        ) from error


def _shown(cell: Any) -> str:
    """The cell's value, with the zeros that its format adds to an id."""
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())


def too_big(path: Path, max_bytes: int) -> FitmarkError:
    return FitmarkError(
        f"{path.name} is past the limit of {max_bytes >> 20} MB. Check that it is the right file."
    )
