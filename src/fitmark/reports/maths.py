"""TeX to MathML, which browsers typeset with no script and no network."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_TEX = 2000

# Macros can expand without bound, and each nested \sideset doubles the formula.
_EXPANDS = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator|sideset)")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray)\*?\}")
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")
_LAID_OUT = re.compile("<m(frac|sub|sup|sqrt|root|over|under|table)")
_OPERATORS = set("±∓×·⋅÷∗")
_BEFORE_A_SIGN = set("=≈<>≤≥≠([{,;×·⋅÷/+−±→⇒")
_BREAK_AFTER = set("=≈<>≤≥+−,")
_UNBROKEN = 24
"""Characters of an inline formula that fit across a phone."""
_THIN_SPACE = '<mspace width="0.167em"></mspace>'


@lru_cache(maxsize=1024)
def _typeset(tex: str, display: bool) -> str | None:
    from latex2mathml.converter import convert_to_element  # slow to import

    mode = "block" if display else "inline"
    plain = _EQUATION.sub("", _ALIGNED.sub(r"\\\1{align*}", tex))
    try:
        root = convert_to_element(plain, display=mode)
        bodies = [_children(part) for part in ([root] if display else _breakable(root))]
    except Exception:  # latex2mathml has no common base for its errors
        return None
    # Browsers hide the annotation. JupyterLab strips MathML to its text, where a fraction is lost.
    if any(map(_LAID_OUT.search, bodies)):
        note = f"<annotation> [TeX: {escape(tex)}]</annotation>"
        bodies[-1] = f"<semantics>{bodies[-1]}{note}</semantics>"
    return "".join(f'<math display="{mode}">{body}</math>' for body in bodies)


def _breakable(root: Element) -> list[Element]:
    """A long formula, cut after each sign. Chromium never breaks a line inside one <math>."""
    if len(root) != 1 or root[0].tag != "mrow" or _length(root) <= _UNBROKEN:
        return [root]
    rows: list[list[Element]] = [[]]
    for child in root[0]:
        row = rows[-1]
        row.append(child)
        between_terms = len(row) > 1 and _text(row[-2]) not in _BEFORE_A_SIGN
        if child.tag == "mo" and _text(child) in _BREAK_AFTER and between_terms:
            child.set("form", "infix")  # or it loses its spacing, being last
            rows.append([])
    parts = []
    for row in filter(None, rows):
        parts.append(root.makeelement("math", {}))
        parts[-1].append(root.makeelement("mrow", {}))
        parts[-1][0].extend(row)
        if _text(row[0]) in ("−", "+"):
            row[0].set("form", "prefix")
    return parts


def _length(element: Element) -> int:
    return sum(len(_text(each)) for each in element.iter())


def mathml(tex: str, display: bool = False) -> str:
    """The formula, or its TeX as code when it cannot be typeset. Not yet sanitised."""
    tex = tex.strip()
    typeset = len(tex) <= MAX_TEX and not _EXPANDS.search(tex) and _typeset(tex, display)
    return typeset or f"<code>{escape(tex)}</code>"


def _text(element: Element) -> str:
    # The converter leaves character references, and the student's own "<", in the text.
    return unescape(element.text or "")


def _is_word(element: Element) -> bool:
    return element.tag in ("mi", "mo") and len(text := _text(element)) > 1 and text.isalpha()


def _children(parent: Element) -> str:
    """Also gives TeX's spacing to signs and function names, which the converter does not."""
    pieces = []
    previous = None
    for child in parent:
        if child.tag == "mi" and _text(child) in _OPERATORS:
            child.tag = "mo"
        if child.tag == "mover" and len(child) == 2 and child[1].tag == "mo":
            child.set("accent", "true")
        if parent.tag in ("mrow", "mtd") and previous is not None:
            if _text(child) in ("−", "+") and _text(previous) in _BEFORE_A_SIGN:
                child.set("form", "prefix")
            elif "mo" not in (previous.tag, child.tag) and (_is_word(previous) or _is_word(child)):
                pieces.append(_THIN_SPACE)
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in child.items())
        # A space at either end of <mtext> would be trimmed.
        text = escape(_text(child)).replace(" ", "\xa0")
        pieces.append(f"<{child.tag}{attributes}>{text}{_children(child)}</{child.tag}>")
        previous = child
    return "".join(pieces)
