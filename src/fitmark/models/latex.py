"""A fitted equation, as worked solutions write it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from fitmark.models.names import friendly

if TYPE_CHECKING:
    from fitmark.models.design import Design


def right_side(design: Design, coefficients: np.ndarray) -> str:
    parts = [
        figure(value) + (rf" \times {text(column.name)}" if column.factors else "")
        for value, column in zip(coefficients, design.columns, strict=True)
    ]
    later = [f"- {part[1:]}" if part[0] == "-" else f"+ {part}" for part in parts[1:]]
    if design.offset:
        later.append(f"+ {text(friendly(design.offset.name))}")
    return breakable([*parts[:1], *later]) or "0"


def breakable(pieces: list[str]) -> str:
    """One formula as several, each but the first led by an operator, so that it can wrap."""
    return "$ ${}".join(pieces)


def figure(value: float) -> str:
    return np.format_float_positional(value, precision=6, fractional=False, trim="-")


def text(name: str) -> str:
    # Renderers disagree on escapes inside \text, so awkward characters become spaces.
    return r"\text{" + re.sub(r"[_\\{}$&#^~%]", " ", name) + "}"
