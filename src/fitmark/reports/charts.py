"""The class report's charts, as inline SVG that is the same on every run.

Only numbers are drawn, so no user's text reaches matplotlib, which would read "$" as maths.
"""

import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fitmark.reports.class_statistics import Item
from fitmark.reports.rendering import marks

_INK, _MUTED, _RULE, _BLUE, _RED = "#20262c", "#59636d", "#dfe1df", "#4f81ab", "#a63a26"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "fitmark",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": _MUTED,
    "axes.labelcolor": _MUTED,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": _RULE,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "ytick.left": False,
}


def histogram(totals: Sequence[float], out_of: float) -> Markup:
    most_bins = 10 if len(totals) < 60 else 20
    top, bottom = max(out_of, *totals), min(0, *totals)
    step = math.ceil((top - bottom) / most_bins) if top > 3 else (top - bottom) / 5
    # Edges fall between whole marks, so that each bar covers as many of them as the next.
    end = top + min(step, 1) / 2
    edges = end - step * np.arange(math.ceil((end - bottom) / step), -1, -1)
    median = float(np.median(totals))
    with _axes() as axes:
        axes.hist(totals, edges.tolist(), color=_BLUE, edgecolor="white")
        axes.axvline(median, color=_INK, linewidth=1, linestyle="--")
        axes.annotate(
            f"median {marks(median)}",
            (median, 1.02),
            xycoords=("data", "axes fraction"),
            ha="right" if median > 0.85 * top else "center",
            color=_INK,
        )
        axes.set(xlabel=f"Marks out of {marks(out_of)}", ylabel="Students")
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        return _svg(axes, "totals", f"Histogram of {len(totals)} totals, median {marks(median)}")


def question_map(items: Sequence[Item]) -> Markup | None:
    points = [
        (item.average or 0.0, item.discrimination.value, item.label)
        for item in items
        if item.discrimination
    ]
    if not points:
        return None
    across, up, _ = zip(*points, strict=True)
    left, low, high = max(min(across) - 0.04, -0.04), min(0, *up) - 0.06, max(0.5, *up) + 0.06
    right = max(1, *across) + 0.04
    with _axes() as axes:
        axes.axhline(0, color=_MUTED, linewidth=0.8)
        axes.scatter(across, up, s=16, color=[_RED if r < 0 else _BLUE for r in up], zorder=3)
        labelled: list[tuple[float, float]] = []
        for x, y, label in sorted(points):  # in a crowd, the hardest keep their labels
            if all(
                abs(x - a) > 0.05 * (right - left) or abs(y - b) > 0.045 * (high - low)
                for a, b in labelled
            ):
                labelled.append((x, y))
                axes.annotate(label, (x, y), (3.5, -3), textcoords="offset points", size=8)
        axes.set(xlim=(left, right), ylim=(low, high))
        axes.set(xlabel="Average mark", ylabel="Discrimination")
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return _svg(axes, "questions", "Discrimination against average mark, as in the table below")


@contextmanager
def _axes() -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(4.4, 3))
        yield figure.add_axes((0.15, 0.17, 0.83, 0.75))


def _svg(axes: Axes, name: str, description: str) -> Markup:
    figure = axes.get_figure(root=True)
    assert figure is not None
    file = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(file, format="svg", transparent=True, metadata=unsigned)
    svg = file.getvalue()
    svg = svg[svg.index("<svg ") :]
    # Both charts share one page, and each numbers its ids from 1.
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", svg)
    return Markup(svg.replace("<svg ", f'<svg role="img" aria-label="{escape(description)}" ', 1))
