"""Data files as people have them, and the clean CSV that students get."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitmark.assignments.grids import grids, too_big
from fitmark.errors import FitmarkError

if TYPE_CHECKING:
    import pandas as pd

DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".dta", ".sav")
MAX_DATA_BYTES = 500 * 2**20

Rows = list[list[str]]

# pandas' own list, but for "None", which is often a level.
_MISSING = {
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
}
_MISSING_NUMBER = {"None", "."}
_NUMBER = {
    point: re.compile(
        rf"[-+−]?(?=[{point}]?\d)(?:[1-9]\d{{0,2}}(?:[{group}'’\u00a0\u202f]\d{{3}})+|\d*)"
        rf"(?:[{point}]\d*)?(?:[eE][-+]?\d+)?|[-+]?[iI]nf",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
_SPREADSHEET_NUMBER = re.compile(r"#[A-Z/0]+[!?]|\(\d[\d.,]*\)|\d[\d.,]*-|[－０-９．，]+")


def read_data(path: Path) -> "pd.DataFrame":
    """A data file as students get it from its clean CSV."""
    import pandas as pd

    return pd.read_csv(io.BytesIO(clean_csv(path)), keep_default_na=False, na_values=[""])


def clean_csv(path: Path) -> bytes:
    """UTF-8 with a header row, commas and decimal points. Only an empty cell is missing."""
    if path.suffix.lower() in (".dta", ".sav"):
        separator, (header, *rows) = "", _labelled(path)
    else:
        separator, rows = _only_table(path)
        header, rows = _under_header(path, rows)
    if not rows:
        raise FitmarkError(f"{path.name} has no rows of data under its headings.")
    columns = _named(list(zip_longest(header, *rows, fillvalue="")))
    _refuse_strays(path, columns)
    marks = _decimal_marks(path, columns, separator)
    tidy = [_tidied(column, mark) for column, mark in zip(columns, marks, strict=True)]
    table = [list(row) for row in zip(*tidy, strict=True)]
    original = path.read_bytes()
    if separator == "," and not re.search(rb"^\xef\xbb\xbf|\r(?!\n)", original):
        plain = csv.reader(io.StringIO(original.decode(errors="replace"), newline=""))
        if list(plain) == table:
            return original
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table)
    return text.getvalue().encode()


def _labelled(path: Path) -> Rows:
    """A Stata or SPSS file. A column shows its labels if every value in it has one."""
    import pandas as pd

    if path.stat().st_size > MAX_DATA_BYTES:
        raise too_big(path, MAX_DATA_BYTES)
    stata = path.suffix.lower() == ".dta"
    read: Any = pd.read_stata if stata else pd.read_spss
    try:
        table, labels = (read(path, convert_categoricals=each) for each in (False, True))
    except Exception as error:  # the readers pass on whatever their parsers raise
        raise FitmarkError(
            f"{path.name} cannot be read as {'a Stata' if stata else 'an SPSS'} file: "
            f"{str(error).strip().partition(chr(10))[0]} Save it again, or as CSV."
        ) from error
    for name in table:
        if all(isinstance(label, str) for label in labels[name].dropna().unique()):
            table[name] = labels[name]
        elif table[name].dtype.kind == "f" and table[name].map(float.is_integer).all():
            table[name] = table[name].map(int)
    text = io.StringIO(table.to_csv(index=False), newline="")
    return [[cell.strip() for cell in row] for row in csv.reader(text)]


def _only_table(path: Path) -> tuple[str, Rows]:
    found = grids(path, MAX_DATA_BYTES)
    if found and found[0].separator:
        return found[0].separator, list(found[0].rows)
    sheets = {grid.sheet: list(grid.rows) for grid in found}
    tables = {n: rows for n, rows in sheets.items() if sum(_filled(r) > 1 for r in rows) > 1}
    if len(tables) > 1:
        raise FitmarkError(
            f"{path.name} has a table on each of the sheets {', '.join(tables)}. Hide all but the "
            "one with the data, or save that one alone."
        )
    rows = max((tables or sheets).values(), key=len, default=[])
    width = max(map(len, rows), default=0)
    return "", [row + [""] * (width - len(row)) for row in rows]


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def _under_header(path: Path, rows: Rows) -> tuple[list[str], Rows]:
    if not rows:
        raise FitmarkError(f"{path.name} is empty.")
    top = rows[:200]
    width = Counter(map(_filled, top)).most_common(1)[0][0]
    # R and pandas leave the heading of their row names blank.
    named_rows = any(row[0] for row in top[len(top) // 2 :])
    at = next(n for n, row in enumerate(top) if _filled(row) + (named_rows and not row[0]) >= width)
    below = {cell for row in top[at + 1 :] if row != top[at] for cell in enumerate(row) if cell[1]}
    recurs = not below.isdisjoint(enumerate(top[at]))
    numbers = any(_is_number(c) and not re.fullmatch(r"(19|20)\d\d", c) for c in top[at])
    if at and (recurs or numbers) and 2 * _filled(top[at - 1]) >= width:
        at -= 1
    elif recurs and numbers:
        raise FitmarkError(f"{path.name} has no header row. Put a heading above each column.")
    header = rows[at]
    rows = [row for row in rows[at + 1 :] if row != header or width == 1]
    for row in rows:
        if any(row[len(header) :]):
            raise FitmarkError(
                f'In {path.name}, the row that starts "{row[0][:40]}" has more cells than there '
                "are headings. Give each column a heading, and put quotation marks round any "
                "value that holds the separator."
            )
    _refuse_footer(path, header, rows)
    return header, rows


def _refuse_footer(path: Path, header: list[str], rows: Rows) -> None:
    if len(rows) < 2:
        return
    last, above = rows[-1], {row[0] for row in rows[:-1]} - _MISSING
    total = re.compile(r"\W*(grand )?totals?[ :]*", re.IGNORECASE)
    if total.fullmatch(next(filter(None, last))) and len(last) > 1:
        if not any(total.fullmatch(next(filter(None, row))) for row in rows[:-1]):
            raise FitmarkError(f"{path.name} ends with a row of totals. Delete that row.")
    elif _filled(last) == 1 < _filled(header) and last[0] not in above | _MISSING:
        note = len(last) == 1 or ":" in last[0] or all(map(_is_number, above))
        if note and not _is_number(last[0]):
            raise FitmarkError(f'{path.name} ends with a note, "{last[0][:40]}". Delete that row.')


def _named(columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Each starts with its heading. Those that are empty, or only count the rows, are left out."""
    named = []
    for at, column in enumerate(columns):
        heading, cells = column[0], column[1:]
        if not heading:
            counts = (tuple(map(str, range(start, start + len(cells)))) for start in (0, 1))
            if not any(cells) or (not at and cells in counts):
                continue
            heading = f"Unnamed: {at}" if at else "rownames"
        named.append((heading, *cells))
    return named


def _refuse_strays(path: Path, columns: list[tuple[str, ...]]) -> None:
    """They would turn a column of numbers into a factor. A level such as "3+" is no stray."""
    under_headings = 0
    for heading, *cells in columns:
        distinct = set(cells) - _MISSING - _MISSING_NUMBER
        words = {cell for cell in distinct if not _is_number(cell)}
        if not words or words == distinct:
            continue
        if all(map(_SPREADSHEET_NUMBER.fullmatch, words)):
            raise FitmarkError(
                f'In {path.name}, column "{heading}" has {min(words)} among its numbers. Write it '
                "as a plain number, or leave the cell empty."
            )
        under_headings += cells[0] in words and words.isdisjoint(cells[2:])
    if under_headings > 1 and not any(_is_number(column[1]) for column in columns):
        raise FitmarkError(f"{path.name} has units or labels under its headings. Delete that row.")


def _decimal_marks(path: Path, columns: list[tuple[str, ...]], separator: str) -> list[str]:
    """For each column "." or ",", or "" if it holds text."""
    values = [sorted(set(column[1:]) - _MISSING - _MISSING_NUMBER) for column in columns]
    fits = ["".join(m for m in ".," if all(map(_NUMBER[m].fullmatch, v))) for v in values]
    plain = {mark for mark in fits if len(mark) == 1}
    marks = []
    for column, cells, mark in zip(columns, values, fits, strict=True):
        where = f'In {path.name}, column "{column[0]}"'
        cure = "Save the numbers with a decimal point and no thousands separator."
        if not mark and all(map(_is_number, cells)):
            one, other = (next(c for c in cells if not _NUMBER[m].fullmatch(c)) for m in ".,")
            raise FitmarkError(f"{where} has both {one} and {other}. {cure}")
        if mark == "," and separator == "," and "." in plain:
            # Beside decimal points, "1,2" lists two answers.
            mark = ""
        elif len(mark) == 2 and not (mark := _likelier_mark(cells, separator, plain)):
            example = next(cell for cell in cells if "," in cell or "." in cell)
            raise FitmarkError(
                f"{where}: the {'comma' if ',' in example else 'point'} in {example} may mark "
                f"thousands or decimals. {cure[:-1]}, as CSV with commas or as .xlsx."
            )
        marks.append(mark if cells else "")
    return marks


def _likelier_mark(cells: list[str], separator: str, plain: set[str]) -> str:
    """Where each number reads both ways, as 1.250 does. `plain` has the other columns' marks."""
    points, commas = (any(mark in cell for cell in cells) for mark in ".,")
    beside_hundreds = any(re.fullmatch(r"-?\d{3}", cell) for cell in cells)
    if not commas and (not points or not separator):
        return "."
    if len(plain) == 1:
        return min(plain)
    if separator == ",":
        return "." if not commas or (beside_hundreds and not points) else ""
    return "" if commas or separator == ";" or beside_hundreds else "."


def _tidied(column: tuple[str, ...], mark: str) -> list[str]:
    cells = set(column[1:])
    truths = {cell.lower() for cell in cells - _MISSING - _MISSING_NUMBER} == {"true", "false"}
    spelt = dict.fromkeys(_MISSING | _MISSING_NUMBER if mark or truths else _MISSING, "")
    if mark:
        signs = str.maketrans(f"−{mark}", "-.", ".,'’\u00a0\u202f".replace(mark, ""))
        spelt = {cell: cell.translate(signs) for cell in cells} | spelt
    return [column[0], *(spelt.get(cell, cell) for cell in column[1:])]
