"""Turns what a matplotlib figure shows into bounded JSON. Runs in the student's process."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import collections, container, ticker
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from fitmark.answers.figures import MOST_POINTS, MOST_SHAPES, MOST_TEXT
from fitmark.answers.packing import pack

_MOST_IN_A_FIGURE = 3 * MOST_POINTS
_Shape = tuple[str, str, np.ndarray, Any]
"""Its kind, its style, its points as rows, and their sizes or widths."""


def capture_figure(figure: Any) -> dict[str, Any]:
    """Empty when it is too much to describe, so that a person looks at it."""
    try:
        panels = [_panel(a) for a in figure.axes if a.get_visible() and not _is_colour_bar(a)]
    except Exception:
        return {}
    shapes = [shape for panel in panels for shape in panel["shapes"]]
    points = sum(min(shape["count"], MOST_POINTS) for shape in shapes)
    return {"panels": panels} if len(shapes) <= MOST_SHAPES and points <= _MOST_IN_A_FIGURE else {}


def _is_colour_bar(axes: Any) -> bool:
    return axes.get_label() == "<colorbar>"


def _panel(axes: Any) -> dict[str, Any]:
    figure = axes.figure
    # Asking for the limits settles them, which the artists' transforms rely on.
    x = _axis(axes.xaxis, axes.get_xlim(), axes.get_xlabel() or figure.get_supxlabel())
    y = _axis(axes.yaxis, axes.get_ylim(), axes.get_ylabel() or figure.get_supylabel())
    merged: dict[object, list[_Shape]] = {}
    for at, shape in enumerate(_shapes(axes)):
        # Points, spikes and bars are often drawn one at a time, in a loop.
        alone = len(shape[2]) == 1 and shape[0] in ("points", "bars")
        merged.setdefault(shape[:2] if alone else at, []).append(shape)
    legends = filter(None, [axes.get_legend(), *figure.legends])
    entries = [
        {"style": _style(handle), "text": text.get_text()[:MOST_TEXT]}
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if handle is not None and legend.get_visible()
    ]
    return {
        "x": x,
        "y": y,
        "shapes": [_packed(each) for each in merged.values()],
        "legend": entries[:MOST_SHAPES],
        "texts": [_text(axes, each) for each in axes.texts[:MOST_SHAPES] if each.get_visible()],
    }


def _axis(axis: Any, limits: tuple[float, float], label: str) -> dict[str, Any]:
    ticks = []
    # Bar charts by pandas and seaborn stand at 0, 1, 2 and so on, whatever their ticks say.
    plain = (ticker.ScalarFormatter, ticker.LogFormatter)
    if not isinstance(formatter := axis.get_major_formatter(), plain):
        places = axis.get_majorticklocs()[:MOST_SHAPES]
        texts = formatter.format_ticks(places)
        ticks = [(float(at), str(text)[:MOST_TEXT]) for at, text in zip(places, texts, strict=True)]
    shown = axis.axes.axison and axis.get_visible()
    return {
        "label": label[:MOST_TEXT] if shown else "",
        "limits": [float(limit) for limit in limits],
        "linear": axis.get_scale() == "linear",
        "ticks": ticks,
    }


def _shapes(axes: Any) -> Iterator[_Shape]:
    for line in filter(_can_be_seen, axes.lines):
        if line.get_linestyle() != "None" and line.get_linewidth():
            yield "line", _style(line), _in_data(axes, line, line.get_path().vertices), None
        if _marker(line) and line.get_markersize():
            yield "points", _style(line), _in_data(axes, line, line.get_xydata()), None
    for each in filter(_can_be_seen, axes.collections):
        if isinstance(each, collections.PathCollection):
            points: np.ndarray = np.ma.filled(np.ma.asarray(each.get_offsets(), float), np.nan)
            yield "points", _style(each), points, each.get_sizes()
        elif isinstance(each, collections.LineCollection):
            for part in each.get_segments()[: MOST_SHAPES + 1]:
                yield "line", _style(each), _in_data(axes, each, part), None
        elif isinstance(each, collections.PolyCollection):
            for path in each.get_paths()[: MOST_SHAPES + 1]:
                yield "band", _style(each), _in_data(axes, each, path.vertices), None
        else:
            yield "other", "", np.zeros((1, 2)), None
    for bars in axes.containers:
        if isinstance(bars, container.BarContainer) and any(map(_can_be_seen, bars)):
            yield _bars(bars)
    for _ in axes.images:
        yield "other", "", np.zeros((1, 2)), None


def _bars(bars: Any) -> _Shape:
    x, y, width, height = np.array([bar.get_bbox().bounds for bar in bars]).T
    if bars.orientation == "horizontal":
        return "bars", _style(bars[0]), np.column_stack([width, y + height / 2]), height
    return "bars", _style(bars[0]), np.column_stack([x + width / 2, height]), width


def _in_data(axes: Any, artist: Any, points: Any) -> np.ndarray:
    """`axvline` and its like give one coordinate as a share of the axes."""
    points, transform = np.asarray(points, float).reshape(-1, 2), artist.get_transform()
    if transform is axes.transData or not len(points):
        return points
    return axes.transData.inverted().transform(transform.transform(points))


def _packed(parts: list[_Shape]) -> dict[str, Any]:
    kind, style = parts[0][:2]
    points = np.concatenate([part[2] for part in parts])
    sizes = np.concatenate([np.resize(1.0 if s is None else s, len(p)) for _, _, p, s in parts])
    kept = np.isfinite(points).all(axis=1)
    if kind == "line":
        kept[1:] &= np.any(points[1:] != points[:-1], axis=1)
    rows = np.flatnonzero(kept)
    count = len(rows)
    if count > MOST_POINTS:
        rows = rows[np.linspace(0, count - 1, MOST_POINTS).round().astype(int)]
    sized = count and (kind == "bars" or np.ptp(sizes[rows]) > 0)
    return {
        "kind": kind,
        "style": style,
        "count": count,
        "points": pack(points[rows]),
        "sizes": pack(sizes[rows] if sized else []),
    }


def _text(axes: Any, text: Any) -> dict[str, Any]:
    arrow = isinstance(text, Annotation) and text.arrow_patch is not None
    if not isinstance(text, Annotation):
        at = _in_data(axes, text, text.get_unitless_position())[0]
    elif text.xycoords != "data":
        at = None
    else:
        x, y = text.xyann if text.anncoords == "data" and not arrow else text.xy
        at = np.asarray(axes.convert_xunits(x)).item(), np.asarray(axes.convert_yunits(y)).item()
    known = at is not None and np.isfinite(at).all()
    place = [float(at[0]), float(at[1])] if at is not None and known else None
    return {"text": text.get_text()[:MOST_TEXT], "at": place, "arrow": arrow}


def _colours(artist: Any) -> np.ndarray:
    if isinstance(artist, Line2D | collections.LineCollection):
        return to_rgba_array(artist.get_color(), artist.get_alpha())
    face = to_rgba_array(artist.get_facecolor())
    return face if face[:, 3].any() else to_rgba_array(artist.get_edgecolor())


def _can_be_seen(artist: Any) -> bool:
    colours = _colours(artist)
    like_the_page = np.all(colours[:, :3] == to_rgba_array(artist.axes.get_facecolor())[:, :3], 1)
    return bool(artist.get_visible() and np.any((colours[:, 3] > 0.005) & ~like_the_page))


def _marker(line: Any) -> str:
    return "" if str(marker := line.get_marker()).strip() in ("None", "none") else str(marker)


def _style(artist: Any) -> str:
    """What ties a shape to its entry in the legend. The colour comes first."""
    colours = _colours(artist)
    colour = to_hex(colours[0]) if len(colours) else "none"
    if isinstance(artist, Line2D):
        return f"{colour} {artist.get_linestyle()} {_marker(artist)}"[:MOST_TEXT]
    if isinstance(artist, collections.LineCollection):
        dashes: Any = artist.get_linestyle()[0]
        return f"{colour} {'-' if dashes[1] is None else '--'} "
    return f"{colour} {'dots' if isinstance(artist, collections.PathCollection) else 'fill'}"
