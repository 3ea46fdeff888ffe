"""Arrays of numbers inside JSON: exact, compact, and able to hold NaN."""

import base64
from typing import Any

import numpy as np


def pack(numbers: Any) -> str:
    return base64.b64encode(np.asarray(numbers, "<f8").tobytes()).decode()


def unpack(text: str, *shape: int) -> np.ndarray:
    """Raises ValueError or TypeError unless `text` holds an array of that shape."""
    return np.frombuffer(base64.b64decode(text, validate=True), "<f8").reshape(shape).copy()
