"""Takes names and ids out of what a student wrote."""

import re
from collections.abc import Iterable
from typing import Any

HIDDEN = "▒▒▒"

_TYPED_ID = r"""(?<=STUDENT_ID)(?P<kept>\s*=\s*)(?:"[^"\n]*"|'[^'\n]*'|\d+)"""
_PICTURE = re.compile(r"(data:image/[\w+]+;base64,[\w+/=]+)")
_WORD = re.compile(r"(?<![\w<&])(?<!</)\w+(?:[.@]\w+)*")
_LONGEST_NAME = 4


class ClassList:
    """Every id and full name in the class, since a student may mention a classmate."""

    def __init__(self, ids: Iterable[str], names: Iterable[str], assignment: str) -> None:
        # The assignment's own words are kept, so that a Ms Poisson can still name the distribution.
        self.vocabulary = frozenset(re.findall(r"\w+", assignment.lower()))
        self._known = {each.lower() for each in self.telling(ids, names)}

    def telling(self, ids: Iterable[str], names: Iterable[str]) -> list[str]:
        """An id such as 17 could as well be a number in the answer."""
        whole = [each for each in ids if len(each) >= (5 if each.isdigit() else 3)]
        whole += [name for name in names if len(name.split()) > 1]
        return [each for each in whole if each.lower() not in self.vocabulary]

    def hide(self, text: str) -> str:
        words, kept, position = list(_WORD.finditer(text)), [], 0
        for at, first in enumerate(words):
            for last in reversed(words[at : at + _LONGEST_NAME]):
                start, end = first.start(), last.end()
                if start >= position and text[start:end].lower() in self._known:
                    kept.append(text[position:start] + HIDDEN)
                    position = end
        return "".join(kept) + text[position:]


class Anonymiser:
    """Hides the class, and also each part of the names of those whose work it is."""

    def __init__(self, ids: list[str], names: list[str], others: ClassList) -> None:
        whole = sorted(others.telling(ids, names), key=len, reverse=True)
        own = [f"(?i:{re.escape(text)})" for text in whole] + [
            re.escape(spelt)
            for name in names
            for word in re.findall(r"[^\W\d_]{2,}", name)
            if word.lower() not in others.vocabulary
            for spelt in (word.capitalize(), word[0].upper() + word[1:], word.upper())
        ]
        named = rf"|(?<![^\W_])(?<![<&])(?<!</)(?<!\d\.)(?:{'|'.join(own)})(?![^\W_])" * bool(own)
        self._pattern, self._others = re.compile(_TYPED_ID + named), others

    def text(self, text: str) -> str:
        pieces = _PICTURE.split(text)
        pieces[::2] = [self._others.hide(self._pattern.sub(_hidden, each)) for each in pieces[::2]]
        return "".join(pieces)

    def cell(self, cell: dict[str, Any]) -> dict[str, Any]:
        return cell | {name: self._within(cell[name]) for name in {"source", "outputs"} & set(cell)}

    def _within(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._within(item) for item in value]
        if isinstance(value, dict):
            return {
                name: item if name.startswith(("image/", "output_type")) else self._within(item)
                for name, item in value.items()
            }
        return self.text(value) if isinstance(value, str) else value


def _hidden(found: re.Match[str]) -> str:
    return f'{found["kept"]}"{HIDDEN}"' if found["kept"] else HIDDEN
