"""What a key can ask of a plot: things that are drawn, and the words that go with them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fitmark.answers.figures import Panel, PlotAxis, Shape
from fitmark.calculation.quantity import Quantity
from fitmark.marking.plots import geometry

Words = str | Sequence[str]
"""Starts of words, with | between those of which any will do. Each entry of a list is needed."""

_NEAR = 0.08
_MOST_CAPTIONS = 12
_PERCENT = re.compile(r"(?<!\d)%|per ?cent", re.I)
# A label with one of these is about another scale or the opposite event, unless the key has it too.
_ANOTHER_MEANING = re.compile(r"\b(odds|logit|log|cumulative|not|no|non|raw|deviance)\b", re.I)


@dataclass(frozen=True)
class Sighting:
    """One thing that was asked for, and the shapes that draw it."""

    shapes: Sequence[Shape]
    name: Words | None = None


Finder = Callable[..., Sequence[Sighting]]
"""Takes a panel and the inputs by name. The thing is there when every sighting has shapes."""


@dataclass(frozen=True, eq=False)
class Drawing:
    what: str
    """For a sentence, such as "the curve of `fit`"."""
    inputs: Quantity
    """Its value is a dict of the finder's arguments."""
    find: Finder
    slips: Sequence[tuple[str, str, Finder]] = ()
    """A mistake's name, what the plot then shows, and how to find that."""


Condition = Callable[[Panel, Sequence[Sighting] | None], bool]
"""Takes the panel, and what was found in it; None when something that was asked for was not."""


def says(text: str, words: Words) -> bool:
    return all(_hits(text, group) for group in _groups(words))


def _groups(words: Words) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def _hits(text: str, group: str) -> int:
    def start(word: str) -> str:
        # 1 must not be found in 10, though "probab" is found in "probability".
        before, after = (r"(?<![^\W_])", r"(?!\.?\d)")
        return before * word[0].isalnum() + re.escape(word) + after * word[-1].isdigit()

    words = filter(None, map(str.strip, group.split("|")))
    return sum(bool(re.search(start(word), text, re.I)) for word in words)


def is_labelled(panel: Panel, x: Words, y: Words, never: Words | None) -> bool:
    def fits(axis: PlotAxis, own: Words, other: Words) -> bool:
        text = axis.label
        mine, theirs = (sum(_hits(text, group) for group in _groups(w)) for w in (own, other))
        unasked = {word.lower() for word in _ANOTHER_MEANING.findall(text)}
        unasked -= set(re.findall(r"\w+", " ".join(_groups(own)).lower()))
        is_column_name = re.fullmatch(r"\w+_\w+", text.strip())
        vetoed = unasked or is_column_name or (never and says(text, never))
        return says(text, own) and mine >= theirs and not vetoed and _has_its_unit(axis)

    return fits(panel.x, x, y) and fits(panel.y, y, x)


def _has_its_unit(axis: PlotAxis) -> bool:
    in_percent = axis.percent_ticks or bool(_PERCENT.search(axis.label))
    return in_percent if axis.divided else not (in_percent and axis.span < 1.5)


def are_named(panel: Panel, found: Sequence[Sighting] | None) -> bool:
    """Each thing that has a name bears it, and bears no other thing's more plainly."""
    if found is None:
        return False
    named = [(each.shapes, each.name) for each in found if each.name]
    texts = [{text for shape in shapes for text in shape.names} for shapes, _ in named]
    for caption in panel.captions if named else ():
        far = [min(geometry.distance(panel, s, caption.at) for s in shapes) for shapes, _ in named]
        if min(far) <= _NEAR and not any(s.names for s in named[np.argmin(far)][0]):
            texts[np.argmin(far)].add(caption.text)

    def best(text: str) -> set[str]:
        # "very likely" also holds "likely", and "2 SDs from the mean" holds "mean".
        fitting = {str(n): _longest(text, n) for _, n in named if says(text, n)}
        return {name for name, length in fitting.items() if length == max(fitting.values())}

    # Of several lines with one name, such as those either side of a mean, one may bear it for all.
    meant = [[names for text in own if (names := best(text))] for own in texts]
    borne = {str(name) for (_, name), own in zip(named, meant, strict=True) if own}
    return all(
        str(name) in borne and all(names == {str(name)} for names in own)
        for (_, name), own in zip(named, meant, strict=True)
    )


def _longest(text: str, words: Words) -> tuple[int, int]:
    options = [word for group in _groups(words) for word in group.split("|")]
    return len(_groups(words)), max(len(word) for word in options if _hits(text, word))


def bears_text(panel: Panel, at: np.ndarray, text: str) -> bool:
    """A caption beside the place, or a legend's entry for a marker on it, has these words."""
    if any(says(name, text) for shape in geometry.spot(panel, at) for name in shape.names):
        return True
    near = (c for c in panel.captions if np.linalg.norm((c.at - at) / panel.spans) <= _NEAR)
    few = len(panel.captions) <= _MOST_CAPTIONS
    return bool(few and panel.in_view(at) and any(says(caption.text, text) for caption in near))
