"""What a key can ask of a plot: things that are drawn, and the words that go with them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fitmark.answers.figures import Panel, PlotAxis, Shape
from fitmark.calculation.quantity import Quantity
from fitmark.marking.plots import geometry, wording
from fitmark.marking.plots.wording import Words, says

_NEAR = 0.08
_MOST_CAPTIONS = 12
_PERCENT = re.compile(r"(?<!\d)%|per ?cent|\bpct\b", re.I)


@dataclass(frozen=True)
class Sighting:
    """One thing that was asked for, and the shapes that draw it."""

    shapes: Sequence[Shape]
    name: Words | None = None
    variable: str | None = None
    """What the student's code calls it, which will do for a name."""
    side: int = 0
    """-1 for the lower of a pair of lines, and 1 for the upper."""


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


def is_labelled(panel: Panel, x: Words, y: Words, of: Words | None, never: Words | None) -> bool:
    def fits(axis: PlotAxis, words: Words) -> bool:
        text = re.sub(r"(?i)\blog\w*.(scale|axis)", "", axis.label) if axis.log else axis.label
        is_column_name = re.fullmatch(r"\w+_\w+", text.strip())
        vetoed = is_column_name or wording.means_another(text, words, scales=True)
        return says(text, words) and not vetoed and _has_its_unit(axis)

    event = wording.event_in(panel.y.label)
    if of and event and not says(event, of):
        return False
    if never and any(says(text, never) for text in (panel.x.label, panel.y.label, panel.title)):
        return False
    # "Share with that many visits" is a label for y, and "Visits (%)" is not.
    return fits(panel.x, x) and fits(panel.y, y) and not wording.comes_first(panel.y.label, x, y)


def _has_its_unit(axis: PlotAxis) -> bool:
    in_percent = axis.percent_ticks or bool(_PERCENT.search(axis.label))
    return in_percent if axis.divided else not (in_percent and axis.span < 1.5)


def are_named(panel: Panel, found: Sequence[Sighting] | None) -> bool:
    """Each thing that has a name bears it, and bears no other thing's more plainly."""
    if found is None:
        return False
    named = [(each, each.name) for each in found if each.name]
    texts = [{text for shape in each.shapes for text in shape.names} for each, _ in named]
    unlisted = [not own for own in texts]
    for caption in panel.captions if named else ():
        far = [min(geometry.distance(panel, s, caption.at) for s in e.shapes) for e, _ in named]
        if min(far) <= _NEAR and unlisted[np.argmin(far)]:
            texts[np.argmin(far)].add(caption.text)

    def meant(text: str) -> set[str]:
        by_variable = {at for at, (each, _) in enumerate(named) if each.variable == text.strip()}
        places = by_variable or wording.meant_by(text, [name for _, name in named])
        names = [named[at][1] for at in places]
        return {"" if wording.means_another(text, name) else str(name) for name in names}

    borne = set()
    for (each, name), own in zip(named, texts, strict=True):
        naming = [text for text in own if meant(text)]
        if any(meant(text) != {str(name)} for text in naming):
            return False
        # Of the lines either side of a mean, one may bear the name for both.
        if naming:
            borne.add(str(name))
            styles = [other.shapes[0].style for other, _ in named]
            alike = styles.count(each.shapes[0].style) > 1 and each.shapes[0].names
            if not alike and all(wording.side(text) * each.side < 0 for text in naming):
                return False
    return borne == {str(name) for _, name in named}


def places_of(axis: PlotAxis, names: Sequence[str]) -> np.ndarray | None:
    """Where the ticks with these names are, if they come in this order."""
    meant = [(at, wording.meant_by(text, names)) for at, text in axis.ticks]
    in_order = [each for _, each in meant] == [{at} for at in range(len(names))]
    return np.array([at for at, _ in meant]) if in_order else None


def bears_text(panel: Panel, at: np.ndarray, text: str) -> bool:
    """A caption beside the place, or a legend's entry for a marker on it, has these words."""
    if any(says(name, text) for shape in geometry.spot(panel, at) for name in shape.names):
        return True
    near = (c for c in panel.captions if np.hypot(*panel.shares(c.at) - panel.shares(at)) <= _NEAR)
    few = len(panel.captions) <= _MOST_CAPTIONS
    return bool(few and panel.in_view(at) and any(says(caption.text, text) for caption in near))
