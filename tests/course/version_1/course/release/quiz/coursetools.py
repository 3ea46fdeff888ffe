"""Gives you your own numbers, and checks the form of your answers.

Keep this file beside the notebook. It holds no answers, so a check that passes says only that an
answer is there and can be read.
"""

from __future__ import annotations

import csv
import hashlib
import io
import json
import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

variant_in_use: int | None = None
id_in_use: str | None = None


def read_table(path: str | Path) -> pd.DataFrame:
    """A CSV file, also as spreadsheets save it: other separators, a title, empty rows."""
    path = Path(path)
    try:
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except UnicodeDecodeError:
        raise ValueError(f'{path.name} is not UTF-8. Save it as "CSV UTF-8".') from None
    last = next((line for line in reversed(lines) if line.strip(',;| \t\n"')), None)
    if last is None:
        raise ValueError(f"{path.name} is empty.")
    totals = re.compile(r'\W*(grand )?totals?[ ":]*[,;\t|]', re.I)
    if list(filter(totals.match, lines[1:])) == [last]:
        raise ValueError(f"{path.name} ends with a row of totals. Delete that row.")
    layouts = [_layout(lines[:200], separator) for separator in ",;\t|"]
    _, header, separator = max(layouts, key=lambda layout: layout[0])
    text = "".join(lines[header:])
    commas = re.findall(r"(\d+),(\d+)", text) if separator != "," else []
    if commas and all(len(after) == 3 and before != "0" for before, after in commas):
        raise ValueError(
            f"In {path.name}, the comma in {','.join(commas[0])} may mark thousands or decimals. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    decimal = "," if commas and not re.search(r"\d\.\d", text) else "."
    empty_row = re.compile(rf'^[ "{re.escape(separator)}]*$', re.M)
    table = pd.read_csv(
        io.StringIO(empty_row.sub("", text)), sep=separator, decimal=decimal, skipinitialspace=True
    )
    for name in table.columns:
        if name.startswith("Unnamed: ") and table[name].isna().all():
            del table[name]
        elif pd.api.types.is_string_dtype(table[name]):
            table[name] = table[name].str.strip()
    return table.rename(columns=str.strip)


def _layout(lines: list[str], separator: str) -> tuple[int, int, str]:
    """How well the separator splits the lines into a table, and the line of its header."""
    widths = [sum(bool(cell.strip()) for cell in next(csv.reader([line], delimiter=separator), []))
              for line in lines]  # fmt: skip
    width, rows = max(Counter(filter(None, widths)).most_common(1), default=(0, 0))
    header = next((at for at, found in enumerate(widths) if found >= width), 0)
    return (rows + width if width > 1 else 0), header, separator


def tidy_id(student_id: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def _pick(count: int, *words: object) -> int:
    # A hash, because random number generators change between library versions.
    digest = hashlib.sha256("\n".join(map(str, words)).encode()).digest()
    return int.from_bytes(digest, "big") % count


def variant_number(pool: Mapping[str, Any], student_id: object) -> int:
    draws = pool["draws"]
    return draws[_pick(len(draws), pool["term"], pool["assignment"], tidy_id(student_id))]


class Variant:
    """One student's rows of the data, and their values as attributes."""

    def __init__(self, pool: Mapping[str, Any], number: int, folder: Path = Path()) -> None:
        self._number = number
        self._folder = folder.resolve()
        self._row_counts = pool.get("rows", {})
        self._values = {}
        for name, options in pool.get("values", {}).items():
            chosen = options[_pick(len(options), number, name)]
            # A table of values keeps together numbers that belong together.
            self._values.update(chosen if isinstance(chosen, dict) else {name: chosen})
        vars(self).update(self._values)

    def data(self, name: str) -> pd.DataFrame:
        """Your rows of data/<name>.csv."""
        return self.rows_of(name, read_table(self._folder / "data" / f"{name}.csv"))

    def rows_of(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        if name not in self._row_counts:
            return table
        lots = hashlib.shake_256(f"{self._number}\n{name}".encode()).digest(4 * len(table))
        drawn = np.argsort(np.frombuffer(lots, ">u4"), kind="stable")[: self._row_counts[name]]
        return table.iloc[np.sort(drawn)].reset_index(drop=True)

    def say(self, text: str) -> None:
        """Show Markdown with your values in place of {name} or {name:format}."""
        from IPython.display import Markdown, display

        def fill(field: re.Match[str]) -> str:
            # Other braces belong to the maths.
            known = field[1] in self._values
            return format(self._values[field[1]], field[2] or "") if known else field[0]

        display(Markdown(re.sub(r"\{(\w+)(?::([^{}]*))?\}", fill, text)))

    def __repr__(self) -> str:
        return "Your values: " + ", ".join(f"{k} = {v!r}" for k, v in self._values.items())


def my_variant(student_id: object) -> Variant:
    """The rows and values that go with this id."""
    global variant_in_use, id_in_use
    id_in_use = tidy_id(student_id)
    if Path("variants.json").exists():
        pool = json.loads(Path("variants.json").read_text(encoding="utf-8"))
        variant_in_use = variant_number(pool, student_id)
    elif Path("variants.toml").exists():
        # The author's folder before the first release.
        import tomllib

        pool = tomllib.loads(Path("variants.toml").read_text(encoding="utf-8"))
        variant_in_use = 0
    else:
        raise FileNotFoundError(
            "variants.json is not beside this notebook. Keep the whole assignment folder together."
        )
    if not id_in_use:
        print("Type your student id in the first cell and run it again to get your own numbers.")
    return Variant(pool, variant_in_use)


class NotReady(AssertionError):
    """An answer is missing or has the wrong form."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not ready: {self}"]


def _numbers_in(answer: Any) -> list[float]:
    if isinstance(answer, (bool, np.bool_)):
        raise ValueError
    if isinstance(answer, str):
        text = answer.strip().replace("−", "-")
        return [float(text[:-1]) / 100 if text.endswith("%") else float(text)]
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    elif hasattr(answer, "__array__"):
        answer = np.asarray(answer).tolist()
    if isinstance(answer, (list, tuple)):
        return [number for item in answer for number in _numbers_in(item)]
    return [float(answer)]


class _Check:
    """Each method takes the name of a variable, in quotes."""

    def number(self, *names: str) -> None:
        for name in names:
            self._count(name, 1, "one number")

    def numbers(self, name: str, count: int) -> None:
        self._count(name, count, f"{count} numbers")

    def table(self, name: str, rows: int, columns: int) -> None:
        self._count(name, rows * columns, f"a table of {rows} rows and {columns} columns")

    def model(self, *names: str) -> None:
        for name in names:
            answer = self._find(name)
            fitted = hasattr(answer, "params") or hasattr(answer, "coef_")
            self._report(name, fitted, "a fitted model, as .fit() returns it")

    def choice(self, name: str, letters: str) -> None:
        chosen = self._letters(name)
        form = f"one of the letters {', '.join(letters)} in quotes"
        self._report(name, len(chosen) == 1 and chosen <= set(letters.lower()), form)

    def choices(self, name: str, letters: str) -> None:
        chosen = self._letters(name)
        form = f"a list of letters in quotes, taken from {', '.join(letters)}"
        self._report(name, bool(chosen) and chosen <= set(letters.lower()), form)

    def _letters(self, name: str) -> set[str]:
        answer = self._find(name)
        items = answer if isinstance(answer, (list, tuple, set)) else [answer]
        return set(re.findall(r"\w", re.sub(r"\band\b", "", " ".join(map(str, items)).lower())))

    def _count(self, name: str, count: int, form: str) -> None:
        answer = self._find(name)
        try:
            numbers = _numbers_in(answer)
        except (TypeError, ValueError):
            numbers = []
        if not all(map(math.isfinite, numbers)):
            raise NotReady(f"{name} holds NaN or infinity. Look for a log of 0 or a missing value.")
        self._report(name, len(numbers) == count, form)

    @staticmethod
    def _find(name: str) -> Any:
        frame = sys._getframe()
        while frame.f_back and frame.f_globals is globals():
            frame = frame.f_back
        answer = frame.f_globals.get(name)
        if answer is None or answer is ...:
            raise NotReady(f"{name} has no value yet. Set it in the cell above and run that cell.")
        return answer

    @staticmethod
    def _report(name: str, ready: bool, form: str) -> None:
        if not ready:
            raise NotReady(f"{name} should be {form}.")
        print(f"✓ {name} has the right form. Its value is marked after you hand in.")


check = _Check()
