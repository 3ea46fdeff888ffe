"""Puts like answers next to each other, by the words that they share."""

import re
from collections.abc import Iterable, Iterator, Mapping

_WORD = re.compile(r"[^\W\d_]{3,}")
_COMMON = frozenset(
    {"the", "and", "that", "for", "this", "are", "with", "was", "have", "has", "from", "which"}
)
_MAX_TEXT = 5000


class Likeness:
    """Each answer's words are the bits of one integer, so that a class is compared at once."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        bits: dict[str, int] = {}
        self._words = {}
        for name, text in texts.items():
            words = {word[:6] for word in _WORD.findall(text[:_MAX_TEXT].lower())} - _COMMON
            self._words[name] = sum(1 << bits.setdefault(word, len(bits)) for word in words)

    def nearest_first(self, to: str, others: Iterable[str]) -> list[str]:
        own = self._words.get(to, 0)

        def distance(other: str) -> float:
            theirs = self._words.get(other, 0)
            return (own ^ theirs).bit_count() / ((own | theirs).bit_count() or 1)

        return sorted(others, key=distance)

    def chain(self, names: Iterable[str]) -> Iterator[str]:
        """All of them, each followed by the most similar of those that are left."""
        left = list(names)
        while left:
            yield left[0]
            left = self.nearest_first(left[0], left[1:])
