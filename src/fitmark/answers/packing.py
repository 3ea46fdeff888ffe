"""Arrays of numbers inside JSON: exact, compact, and able to hold NaN.

Each `unpack` raises ValueError or TypeError unless the data holds an array of that size.
"""

import base64
import zlib
from typing import Any

import numpy as np
import pandas as pd


def pack(numbers: Any) -> str:
    return base64.b64encode(np.asarray(numbers, "<f8").tobytes()).decode()


def unpack(text: str, *shape: int) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text, validate=True), "<f8").reshape(shape).copy()


def pack_column(numbers: np.ndarray) -> list[str]:
    """Its distinct values and each row's code. Real data repeats itself, so this is small."""
    codes, values = pd.factorize(np.ascontiguousarray(numbers, float), use_na_sentinel=False)
    return [pack(values), pack_codes(codes, len(values))]


def unpack_column(data: Any, count: int) -> np.ndarray:
    values, codes = data
    values = unpack(values, -1)
    return values[unpack_codes(codes, len(values), count)]


def pack_codes(codes: np.ndarray, levels: int) -> str:
    if levels == 1:
        return ""
    return base64.b64encode(zlib.compress(codes.astype(_width(levels)).tobytes(), 1)).decode()


def unpack_codes(text: str, levels: int, count: int) -> np.ndarray:
    if levels == 1:
        return np.zeros(count, int)
    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text, validate=True), 4 * count + 1)
    except zlib.error:
        raise ValueError from None
    return np.frombuffer(raw, _width(levels)).reshape(count)


def pack_labels(labels: np.ndarray | None) -> list[str] | None:
    # Labels that count up have few distinct steps.
    return None if labels is None else pack_column(np.diff(labels, prepend=0))


def unpack_labels(data: Any, count: int) -> np.ndarray | None:
    if data is None:
        return None
    steps = unpack_column(data, count)
    return steps.astype(np.int64).cumsum() if (np.abs(steps) < 2**53).all() else None


def _width(levels: int) -> str:
    return "<u1" if levels <= 2**8 else "<u2" if levels <= 2**16 else "<u4"
