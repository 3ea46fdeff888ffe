"""Turns what a matplotlib figure shows into bounded JSON. Runs in the student's process."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import collections, container, patches, ticker
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from fitmark.answers.figures import MOST_POINTS, MOST_SHAPES, MOST_TEXT, OPAQUE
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
    legends = [each for each in axes.get_children() if isinstance(each, Legend)] + figure.legends
    titles = [figure.get_suptitle(), *map(axes.get_title, ("left", "center", "right"))]
    entries = [
        {"style": _style(handle), "text": text.get_text()[:MOST_TEXT]}
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if handle is not None and legend.get_visible()
    ]
    return {
        "x": x,
        "y": y,
        "title": " ".join(titles)[:MOST_TEXT],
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
        "log": _is_log(axis, *limits),
        "ticks": ticks,
    }


def _is_log(axis: Any, low: float, high: float) -> bool:
    """Judged by what the scale does, since seaborn names its own. Any third kind raises."""
    for log, spaced in ((False, np.linspace), (True, np.geomspace)):
        steps = np.diff(axis.get_transform().transform(spaced(low, high, 5)))
        if np.allclose(steps, steps[0], atol=0):
            return log
    raise ValueError("a scale that only a person can read")


def _shapes(axes: Any) -> Iterator[_Shape]:
    with_errors = (
        each for each in axes.containers if isinstance(each, container.ErrorbarContainer)
    )
    whiskers = {part for each in with_errors for parts in each.lines[1:] for part in parts}
    for line in filter(_can_be_seen, axes.lines):
        if line in whiskers:
            continue
        if line.get_linestyle().strip() not in ("None", "") and line.get_linewidth():
            centred = line.get_drawstyle() == "steps-mid"
            corners = line.get_xydata() if centred else line.get_path().vertices
            yield "line", _style(line), _in_data(axes, line, corners), None
        if _marker(line) and line.get_markersize():
            yield "points", _style(line), _in_data(axes, line, _marked(line)), None
    for each in filter(_can_be_seen, axes.collections):
        if each in whiskers or _is_rug(axes, each):
            continue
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
    yield from _bars(axes)
    for each in filter(_can_be_seen, axes.patches):
        if isinstance(each, patches.StepPatch):
            tops, edges, _ = each.get_data()
            middles = (edges[1:] + edges[:-1]) / 2
            yield "bars", _style(each), np.column_stack([middles, tops]), np.diff(edges)
        elif isinstance(each, patches.Polygon) and len(each.get_xy()) > 8:  # More than an arrow.
            yield "band", _style(each), _in_data(axes, each, each.get_xy()), None
    for _ in axes.images:
        yield "other", "", np.zeros((1, 2)), None


def _marked(line: Any) -> np.ndarray:
    every = line.get_markevery()
    if isinstance(every, float | tuple):
        raise ValueError("markers that are spaced along the page")
    return line.get_xydata()[
        slice(None, None, every) if np.isscalar(every) or every is None else every
    ]


def _is_rug(axes: Any, lines: Any) -> bool:
    if not isinstance(lines, collections.LineCollection) or lines.get_transform() is axes.transData:
        return False
    ends = lines.get_transform().transform(np.concatenate(lines.get_segments()))
    return bool(np.any(np.ptp(ends, axis=0) < 0.1 * axes.bbox.size)) and len(ends) > 40


def _bars(axes: Any) -> Iterator[_Shape]:
    """Each reaches as far as it does on the page, and is left out if a later one hides it."""
    sets = [each for each in axes.containers if isinstance(each, container.BarContainer)]
    sets = sorted((s for s in sets if any(map(_can_be_seen, s))), key=lambda s: s[0].get_zorder())
    covers = np.empty((0, 4))
    for bars in reversed(sets):
        boxes = np.array([bar.get_bbox().extents for bar in bars])
        low, high = np.sort(boxes.reshape(-1, 2, 2), axis=1).transpose(1, 0, 2)
        inside = (covers[:, :2] <= low[:, None] + 1e-9) & (high[:, None] <= covers[:, 2:] + 1e-9)
        left, base, right, top = boxes[~inside.all(axis=2).any(axis=1)].T
        if bars[0].get_facecolor()[3] == 1:
            covers = np.vstack([covers, np.hstack([low, high])])
        if bars.orientation == "horizontal":
            yield "bars", _style(bars[0]), np.column_stack([right, (base + top) / 2]), top - base
        else:
            yield "bars", _style(bars[0]), np.column_stack([(left + right) / 2, top]), right - left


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
    if isinstance(artist, collections.PathCollection):
        return f"{colour} dots"
    return f"{colour} {OPAQUE if np.all(colours[:, 3] == 1) else 'fill'}"
