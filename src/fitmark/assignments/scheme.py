"""Reads a marking scheme's "1 point: ..." lines."""

import re
from dataclasses import dataclass

_ITEM = re.compile(
    r"(?:[-*+]\s+|\d+[.)]\s+)?[*_(\[]*(?P<points>[-+−]?\d*[.,]?\d+|[½¼¾])\s*(?:points?|marks?|pts?)\b"
    r"[*_)\]]*\s*[:–—-][*_]*\s*(?P<text>.*)",
    re.I,
)
_FRACTIONS = {"½": "0.5", "¼": "0.25", "¾": "0.75"}


@dataclass(frozen=True)
class SchemeItem:
    points: float
    text: str
    """Markdown."""
    key: str = ""
    """The code under it, which says what a plot must show to earn it."""


def read_scheme(text: str) -> list[SchemeItem]:
    """Empty for a scheme in free text. In a code cell, the words are comments."""
    items: list[tuple[float, list[str], list[str]]] = []
    running_on = False
    for line, is_code in _lines(text):
        if is_code:
            running_on = False
            if items:
                items[-1][2].append(line)
        elif found := _ITEM.fullmatch(line.strip()):
            number = _FRACTIONS.get(found["points"], found["points"])
            items.append((float(number.replace(",", ".").replace("−", "-")), [found["text"]], []))
            running_on = True
        elif running_on := running_on and bool(line.strip()):
            items[-1][1].append(line.strip())
    return [SchemeItem(p, " ".join(words).strip(), "\n".join(code)) for p, words, code in items]


def scheme_in_words(text: str) -> str:
    """The whole scheme as Markdown, without its keys."""
    return "\n".join(line for line, is_code in _lines(text) if not is_code).strip()


def _lines(text: str) -> list[tuple[str, bool]]:
    """Each line, less any comment sign, and whether it is code."""
    lines = text.strip().split("\n")
    keyed = any(line.lstrip().startswith("key.") for line in lines)
    if not keyed and not all(line.lstrip().startswith("#") for line in lines if line.strip()):
        return [(line, False) for line in lines]
    return [
        (re.sub(r"^\s*#+ ?", "", line), bool(line.strip()) and not line.lstrip().startswith("#"))
        for line in lines
    ]
