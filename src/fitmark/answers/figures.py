"""What a student's figure shows, read back from the untrusted JSON that their process wrote."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fitmark.answers.packing import unpack

FIGURE_TYPE = "application/vnd.fitmark.figure+json"
"""The entry of a cell's output that describes the picture beside it."""
MOST_POINTS = 2500
MOST_SHAPES = 300
MOST_TEXT = 200
OPAQUE = "opaque"
"""In the style of a filled shape, after its colour."""

_NUMBER = re.compile(r"[$£€]?(-?\d+\.?\d*) ?(%?)")
_Entries = list[tuple[str, str]]
"""Of a legend: a style, and its text."""


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str
    """line, points, bars, band or other."""
    points: np.ndarray
    """Rows of x and y: a line's corners, the tops of bars, or a band's outline."""
    sizes: np.ndarray
    """Of markers, or the widths of bars. Empty when markers are all alike."""
    count: int
    """More than `len(points)` when only an even sample was kept."""
    style: str
    names: tuple[str, ...]
    """What the legend calls a shape of this style."""

    @property
    def x(self) -> np.ndarray:
        return self.points[:, 0]

    @property
    def y(self) -> np.ndarray:
        return self.points[:, 1]


@dataclass(frozen=True)
class Caption:
    """Text that is written inside the axes."""

    text: str
    at: tuple[float, float]
    arrow: bool


@dataclass(frozen=True)
class PlotAxis:
    label: str
    limits: tuple[float, float]
    log: bool
    percent_ticks: bool = False
    divided: bool = False
    """It was drawn in per cent, and is read here in proportions."""
    ticks: tuple[tuple[float, str], ...] = ()
    """Their places and texts, when they are names."""

    @property
    def span(self) -> float:
        return abs(self.limits[1] - self.limits[0])

    def share(self, values: np.ndarray) -> np.ndarray:
        low, high = self.limits
        if self.log:
            return np.log(np.maximum(values, 1e-300) / low) / np.log(high / low)
        return (values - low) / (high - low)


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes, in the numbers that its ticks show."""

    x: PlotAxis
    y: PlotAxis
    shapes: tuple[Shape, ...]
    captions: tuple[Caption, ...]
    title: str

    @property
    def spans(self) -> np.ndarray:
        return np.array([self.x.span, self.y.span])

    def of_kind(self, *kinds: str) -> list[Shape]:
        return [shape for shape in self.shapes if shape.kind in kinds]

    def shares(self, points: Any) -> np.ndarray:
        """Where points are on the page, from 0 to 1 along each axis."""
        x, y = np.asarray(points, float).T
        return np.stack([self.x.share(x), self.y.share(y)], axis=-1)

    def in_view(self, points: np.ndarray, slack: float = 0.005) -> np.ndarray:
        return np.all(np.abs(self.shares(points) - 0.5) <= 0.5 + slack, axis=-1)

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Panel":
        """The same picture with each row of x and y put through `move`."""
        limits = move(np.array([self.x.limits, self.y.limits]).T).T
        return Panel(
            replace(self.x, limits=tuple(limits[0])),
            replace(self.y, limits=tuple(limits[1])),
            tuple(replace(shape, points=move(shape.points)) for shape in self.shapes),
            tuple(replace(c, at=tuple(move(np.array([c.at]))[0])) for c in self.captions),
            self.title,
        )


def restore_figures(captured: Iterable[Any]) -> list[Panel] | None:
    """The panels that have something in them. None if a figure cannot be made out."""
    try:
        panels = [_panel(panel) for figure in captured for panel in figure["panels"][:MOST_SHAPES]]
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError):
        return None
    return [panel for panel in panels if panel.shapes]


def _panel(data: dict[str, Any]) -> Panel:
    legend = [(str(entry["style"]), str(entry["text"])) for entry in data["legend"][:MOST_SHAPES]]
    drawn = [each for each in data["shapes"][:MOST_SHAPES] if each["count"]]
    # seaborn's legends stand in for a shape with another kind of artist.
    loose = [entry for entry in legend if all(entry[0] != each["style"] for each in drawn)]
    shapes = [_shape(each, legend, loose) for each in drawn]
    captions = [
        Caption(str(each["text"]), _pair(each["at"]), bool(each["arrow"]))
        for each in data["texts"][:MOST_SHAPES]
        if each["at"]
    ]
    (x, show_x), (y, show_y) = _axis(data["x"]), _axis(data["y"])
    panel = Panel(x, y, tuple(shapes), tuple(captions), str(data["title"]))
    panel = panel.moved(lambda rows: np.column_stack([show_x(rows[:, 0]), show_y(rows[:, 1])]))
    if not np.all(panel.spans > 0):
        raise ValueError("an axis has no length")
    if any(axis.log and min(axis.limits) <= 0 for axis in (panel.x, panel.y)):
        raise ValueError("not a log scale")
    return panel


def _pair(numbers: Any) -> tuple[float, float]:
    first, second = np.asarray_chkfinite(numbers, float).tolist()
    return float(first), float(second)


def _shape(data: dict[str, Any], legend: _Entries, loose: _Entries) -> Shape:
    points = np.asarray_chkfinite(unpack(data["points"], -1, 2))
    sizes, style = unpack(data["sizes"], -1), str(data["style"])
    if not 0 < len(points) <= MOST_POINTS or len(sizes) not in (0, len(points)):
        raise ValueError("not a shape")
    names = [text for other, text in legend if other == style]
    names = names or [text for other, text in loose if other.split()[:1] == style.split()[:1]]
    return Shape(str(data["kind"]), points, sizes, int(data["count"]), style, tuple(names))


def _axis(data: dict[str, Any]) -> tuple[PlotAxis, Callable[[np.ndarray], np.ndarray]]:
    """The axis, and the way from a position on it to the number that its ticks give there."""
    axis = PlotAxis(str(data["label"]), _pair(data["limits"]), bool(data["log"]))
    ticks = sorted((float(at), str(text)) for at, text in data["ticks"][:MOST_SHAPES] if text)
    read = [_NUMBER.fullmatch(text.replace("−", "-").replace(",", "")) for _, text in ticks]
    numbers = [found for found in read if found]
    if len(ticks) < 2 or len(numbers) < len(ticks):
        return replace(axis, ticks=tuple(ticks)), lambda values: values
    at, shown = np.array([at for at, _ in ticks]), np.array([float(found[1]) for found in numbers])
    axis = replace(axis, percent_ticks=all(found[2] for found in numbers))
    # Ticks are rounded, which does not move what is drawn.
    decimals = max(len(found[1].partition(".")[2]) for found in numbers)
    for factor in (1, 100):
        off = at * factor - shown
        # Ticks that are all moved alike stand under the middles of groups of bars.
        moved = np.ptp(off) < 1e-9 < abs(off[0])
        if not moved and np.all(np.abs(off) <= 0.501 * 10.0**-decimals):
            return axis, partial(np.multiply, factor)
    first, last = np.diff(shown)[[0, -1]] / np.diff(at)[[0, -1]]

    def show(values: np.ndarray) -> np.ndarray:
        beyond = first * np.minimum(values - at[0], 0) + last * np.maximum(values - at[-1], 0)
        return np.interp(values, at, shown) + beyond

    return axis, show
