"""Puts the instructor's names and levels into code and Markdown, where they stay text."""

import json
import keyword
import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np

from fitmark.answers.values import label

# Formulas, statsmodels' tables and `my` have their own use for these.
_RESERVED = {"C", "I", "Q", "np", "Treatment", "alpha", "data", "say", "rows_of", "step", "percent"}
_INTERCEPTS = {"intercept", "const", "constant"}


class Code(str):
    """Python that stands for a value, such as `my.step`."""


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str):
        plain = value.isprintable() and '"' not in value
        return json.dumps(value, ensure_ascii=False) if plain else repr(str(value))
    return label(value.item() if isinstance(value, np.generic) else value)


def span(value: Any) -> str:
    """Markdown's code span, in which nothing is markup or maths."""
    text = " ".join(label(value).split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def identifier(text: str, taken: Collection[str] = ()) -> str:
    """A name that a formula and a query read as it stands: act.comp becomes act_comp."""
    name = unicodedata.normalize("NFKC", text)
    if not name.isidentifier():
        name = "".join(each if f"x{each}".isidentifier() else " " for each in name)
        name = "_".join(name.split()) or "x"
    name = name if name.isidentifier() and name[0] != "_" else f"x{name}"
    while keyword.iskeyword(name) or name in {*taken, *_RESERVED} or name.lower() in _INTERCEPTS:
        name += "_"
    return name
