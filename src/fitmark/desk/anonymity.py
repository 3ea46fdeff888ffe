"""Takes a student's name and id out of what they wrote."""

import re
from typing import Any

from fitmark.assignments.assignment import Assignment

HIDDEN = "▒▒▒"

_TYPED_ID = r"""(?<=STUDENT_ID)(?P<kept>\s*=\s*)(?:"[^"\n]*"|'[^'\n]*'|\d+)"""
_PICTURE = r"(?P<picture>data:image/[\w+]+;base64,[\w+/=]+)"


def vocabulary_of(assignment: Assignment) -> frozenset[str]:
    """The assignment's own words, so that a Ms Poisson can still name the distribution."""
    sources = [cell["source"] for each in assignment.notebooks for cell in each.forms.solved]
    return frozenset(re.findall(r"\w+", " ".join(sources).lower()))


class Anonymiser:
    def __init__(self, ids: list[str], names: list[str], vocabulary: frozenset[str]) -> None:
        # An id such as 17 could as well be a number in the answer.
        whole = [each for each in ids if len(each) >= (5 if each.isdigit() else 3)]
        whole += [name for name in names if len(name.split()) > 1]
        words = [word for name in names for word in re.findall(r"[^\W\d_]{2,}", name)]
        own = [
            f"(?i:{re.escape(text)})"
            for text in sorted(whole, key=len, reverse=True)
            if text.lower() not in vocabulary
        ]
        own += [
            re.escape(spelt)
            for word in words
            if word.lower() not in vocabulary
            for spelt in (word.capitalize(), word[0].upper() + word[1:], word.upper())
        ]
        named = rf"|(?<![^\W_])(?<![<&])(?<!</)(?<!\d\.)(?:{'|'.join(own)})(?![^\W_])" * bool(own)
        self._pattern = re.compile(f"{_PICTURE}|{_TYPED_ID}{named}")

    def text(self, text: str) -> str:
        return self._pattern.sub(_replacement, text)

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


def _replacement(found: re.Match[str]) -> str:
    return found["picture"] or (f'{found["kept"]}"{HIDDEN}"' if found["kept"] else HIDDEN)
