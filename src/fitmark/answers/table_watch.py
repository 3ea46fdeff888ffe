"""The student's DataFrames, so that an answer can be worked out again from a table they changed."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers import packing
from fitmark.answers.capturing import capture
from fitmark.answers.values import MAX_PARAMETERS, MAX_RECORDED, row_labels

TABLES = "fitmark:tables"
"""The name under which they are taken. No variable can have it."""
MOST_TABLES = 12
_FEWEST_ROWS = 3
_MOST_BYTES = 4_000_000


class TableWatch:
    """Captures each table once, and again only when it has changed."""

    def __init__(self) -> None:
        self._seen: dict[str, pd.DataFrame] = {}

    def capture(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """By variable. A table that is as it was last time is True."""
        tables = [
            (name, value)
            for name, value in list(variables.items())
            if type(value) is pd.DataFrame and not name.startswith("_") and _is_data(value)
        ]
        tables.sort(key=lambda item: -item[1].size)
        found: dict[str, Any] = {}
        seen, room = {}, _MOST_BYTES
        for name, table in tables[:MOST_TABLES]:
            with suppress(Exception):
                if name in self._seen and self._seen[name].equals(table):
                    seen[name], found[name] = self._seen[name], True
                elif (size := len(json.dumps(data := _packed(table)))) <= room:
                    seen[name], found[name] = table.copy(), data
                    room -= size
        self._seen = seen
        return found


def capture_named(names: Iterable[str], variables: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `names` that are defined, and the tables if `TABLES` is among them."""
    return {
        name: TableWatch().capture(variables) if name == TABLES else capture(variables[name])
        for name in names
        if name == TABLES or name in variables
    }


def _is_data(table: pd.DataFrame) -> bool:
    small = table.size <= MAX_RECORDED and table.shape[1] <= MAX_PARAMETERS
    return small and len(table) >= _FEWEST_ROWS


def _packed(table: pd.DataFrame) -> dict[str, Any]:
    columns = {}
    for name, column in table.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = pd.Series(np.asarray(column))
        if column.dtype.kind in "biuf":
            numbers = column.to_numpy(float, na_value=np.nan)
            columns[str(name)] = [column.dtype.kind, *packing.pack_column(numbers)]
        else:
            codes, levels = pd.factorize(column, use_na_sentinel=False)
            texts = [None if pd.isna(level) else _text(level) for level in levels]
            columns[str(name)] = ["text", texts, packing.pack_codes(codes, len(texts))]
    labels = packing.pack_labels(row_labels(table.index, len(table)))
    return {"rows": len(table), "labels": labels, "columns": columns}


def _text(level: object) -> str:
    # A lone surrogate is legal in Python and not in UTF-8.
    return str(level).encode(errors="replace").decode()


def restore_table(data: Any) -> pd.DataFrame | None:
    """None unless the data is what `TableWatch` makes of a table."""
    try:
        count, columns = data["rows"], data["columns"]
        if type(count) is not int or not 0 < count * len(columns) <= MAX_RECORDED:
            return None
        values = {name: _column(column, count) for name, column in columns.items()}
        return pd.DataFrame(values, packing.unpack_labels(data["labels"], count))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _column(data: Any, count: int) -> np.ndarray:
    kind, levels, codes = data
    if kind == "text":
        texts = np.array([None if text is None else str(text) for text in levels], object)
        return texts[packing.unpack_codes(codes, len(texts), count)]
    numbers = packing.unpack_column([levels, codes], count)
    if kind == "f" or not (np.abs(numbers) < 2**53).all():
        return numbers
    return numbers.astype(bool if kind == "b" else np.int64)
