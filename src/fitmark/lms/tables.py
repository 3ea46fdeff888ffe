"""Reading and writing the tables that spreadsheets open."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from fitmark.errors import FitmarkError
from fitmark.lms.common import Rows, Table

MAX_BYTES = 50 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
HEADER_WITHIN = 20
# Put after the last line: an open quotation mark swallows it, along with the rows before it.
_END = "end of the roster"


def readings(path: Path) -> Iterator[Table]:
    """Each way to see the file as a table: by sheet or separator, and by header row."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise _too_big(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FitmarkError(f"{path.name} is an old or locked Excel file. Save it as .xlsx or CSV.")
    for grid in _sheets(path, data) if data.startswith(b"PK\3\4") else _separated(path, data):
        for start, header in enumerate(grid[:HEADER_WITHIN]):
            width = max(index for index, cell in enumerate(header) if cell) + 1
            if width * len(grid) > MAX_CELLS:
                raise _too_big(path)
            rows = [(row + [""] * width)[:width] for row in grid[start + 1 :] if row != header]
            yield Table(header[:width], rows)


def _separated(path: Path, data: bytes) -> list[Rows]:
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise FitmarkError(f"{path.name} is not text. Save it as CSV UTF-8 or as .xlsx.")
    csv.field_size_limit(MAX_BYTES)
    grids = []
    for separator in ",;\t|":
        lines = io.StringIO(str(text).lstrip("\ufeff") + f"\n{_END}", newline="")
        grids.append(_tidy(path, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    # The real separator splits every row, where another splits only a name or a heading.
    grids.sort(key=lambda grid: -sum(len(row) > 1 for row in grid))
    if grids[0][-1] != [_END]:
        raise FitmarkError(
            f"{path.name} has a quotation mark that is never closed, on the row that starts "
            f'"{grids[0][-1][0].partition(chr(10))[0][:40]}". Remove it or close it.'
        )
    return [grid[:-1] for grid in grids]


def _sheets(path: Path, data: bytes) -> list[Rows]:
    import openpyxl

    try:
        if sum(e.file_size for e in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise _too_big(path)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()
            return [_tidy(path, ([*map(_shown, row)] for row in each.rows)) for each in sheets]
    except FitmarkError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise FitmarkError(
            f"{path.name} is not a workbook that can be read. Save the roster as .xlsx or CSV."
        ) from error


def _shown(cell: Any) -> str:
    """The cell as the spreadsheet shows it, with the zeros that its format adds to an id."""
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _tidy(path: Path, rows: Iterable[list[str]]) -> Rows:
    stripped = ([cell.strip() for cell in row[:MAX_COLUMNS]] for row in rows)
    grid = list(islice(filter(any, stripped), MAX_ROWS + 1))
    if len(grid) > MAX_ROWS:
        raise _too_big(path)
    return grid


def _too_big(path: Path) -> FitmarkError:
    return FitmarkError(
        f"{path.name} is past the limit for a roster: {MAX_BYTES >> 20} MB, {MAX_ROWS:,} rows "
        f"or {MAX_CELLS:,} cells. Check that it is the right file."
    )


def read_number(text: str) -> float | None:
    """A number of points. The last comma or dot is the decimal mark, as in "1.000,00"."""
    found = re.fullmatch(r"([0-9][0-9., ]*?)(?:[.,]([0-9]+))?", text.strip()[:30])
    return float(f"{re.sub('[., ]', '', found[1])}.{found[2] or 0}") if found else None


def points(value: float) -> str:
    return f"{value + 0.0:.2f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    risky = re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", text)
    return f"'{text}" if risky and not re.fullmatch(r"-[0-9.]*", text) else text


def csv_text(rows: Iterable[Iterable[str]], quote_all: bool = False) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return text.getvalue()


def rows_under_header(text: str) -> int:
    return sum(1 for _ in csv.reader(io.StringIO(text, newline=""))) - 1


def inert_csv(rows: Rows, quote_all: bool = False) -> str:
    return csv_text((map(inert, row) for row in rows), quote_all)
