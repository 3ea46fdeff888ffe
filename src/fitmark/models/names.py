"""Friendly names for terms, and the many ways in which libraries spell the same one."""

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache

INTERCEPT = "Intercept"


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def split_level(part: str) -> tuple[str, str | None]:
    """ "ses[T.low]" is the level "low" of "ses"."""
    found = re.fullmatch(r"(.+?)\[(?:T\.)?([^\[\]]*)\]", part.strip())
    return (found[1], found[2]) if found else (part.strip(), None)


def friendly(code: str) -> str:
    """A factor without its wrapping: "C(ses, Treatment('low'))" is "ses"."""
    code = re.sub(r"""\bQ\((['"])(.*?)\1\)""", r"\2", code)
    code = re.sub(r"\b(?:np|numpy)\.", "", code)
    while found := re.fullmatch(r"[CI]\((.*)\)", code):
        code = split_outside_brackets(found[1], ",")[0].strip()
    return code


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """One spelling for a term, whoever wrote it."""
    if name.lower() in ("intercept", "(intercept)", "const", "constant"):
        return INTERCEPT
    parts = []
    for part in split_outside_brackets(name, ":"):
        code, level = split_level(part)
        suffix = "" if level in (None, "True") else f"[{level}]".replace(".0]", "]")
        parts.append(friendly(code).replace(" ", "") + suffix)
    return ":".join(sorted(parts))


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """Looser still, so that get_dummies' "ses_low" meets "ses[low]"."""
    return re.sub(r"[\W_]", "", plain(name).casefold())


def listed(names: Iterable[object]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def is_misspelling(given: str, level: str) -> bool:
    """But "male" and "female", "group A" and "group B", or "p25" and "p95", are two levels."""
    a, b = (
        re.findall(r"[^\W\d_]+|\d+|[+<>]|-(?![^\W\d])", text.casefold()) for text in (given, level)
    )
    if len(a) != len(b):
        return "".join(a) == "".join(b)
    return all(
        x == y
        or (
            x.isalpha()
            and min(len(x), len(y)) > 2
            and abs(len(x) - len(y)) < 2
            and difflib.SequenceMatcher(None, x, y).ratio() >= 0.75
        )
        for x, y in zip(a, b, strict=True)
    )
