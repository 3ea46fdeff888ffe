"""Tables as an LMS writes and takes them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fitmark.assignments.grids import grids
from fitmark.errors import FitmarkError
from fitmark.lms.common import Rows, Table

MAX_BYTES = 50 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
HEADER_WITHIN = 20


def readings(path: Path) -> Iterator[Table]:
    """Each way to see the file as a table: by sheet or separator, and by header row."""
    for each in grids(path, MAX_BYTES):
        grid = list(islice(filter(any, (row[:MAX_COLUMNS] for row in each.rows)), MAX_ROWS + 1))
        for start, header in enumerate(grid[:HEADER_WITHIN]):
            width = max(index for index, cell in enumerate(header) if cell) + 1
            if len(grid) > MAX_ROWS or width * len(grid) > MAX_CELLS:
                raise FitmarkError(
                    f"{path.name} is past the limit for a roster: {MAX_ROWS:,} rows or "
                    f"{MAX_CELLS:,} cells. Check that it is the right file."
                )
            rows = [(row + [""] * width)[:width] for row in grid[start + 1 :] if row != header]
            yield Table(header[:width], rows)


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


def inert_csv(rows: Rows, quote_all: bool = False) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()
