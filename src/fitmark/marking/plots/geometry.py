"""Finds what a key asks for among a panel's shapes.

Each function returns the shapes that draw it, or none. Distances are a thousandth of what is drawn,
which is far more than rounding moves a point and far less than another model does.
"""

from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.figures import OPAQUE, Panel, Shape

_CLOSE = 1e-3
_SMOOTH = 0.015
"""How far the straight pieces of a curve may stray from it, as a share of its rise."""
_SHORT = 0.05
"""How much of the range a curve may lack at each end."""
_MOST_CUTS = 200
_LARGEST_MARKER = 100**2
"""In square points: a third of the height of a plot."""


def curve(panel: Panel, x: np.ndarray, y: np.ndarray, whole: bool = False) -> list[Shape]:
    """`x` is a fine grid. `whole` says that the axes' limits may cut none of it off."""
    seen = panel.in_view(np.column_stack([x, y]), 0 if whole else 0.005)
    if not (seen[len(x) // 50 : -len(x) // 50].all() if whole else seen.mean() >= 0.9):
        return []
    rise = max(np.ptp(y), 1e-2 * np.abs(y).max())
    if rise < 0.02 * panel.y.span and np.abs(y).max() < 0.05 * panel.y.span:
        return []
    lines = [s for s in panel.of_kind("line") if _follows(s.points, x, y, rise, panel.y.span)]
    lines = [line for line in lines if not _is_lost_in_a_band(panel, line)]
    return lines + _markers_on(panel, lines)


def _is_lost_in_a_band(panel: Panel, line: Shape) -> bool:
    alike = (s for s in panel.of_kind("band") if s.style == f"{line.style.split()[0]} {OPAQUE}")
    return any(surrounds(each, line, -1e-9) for each in alike)


def surrounds(band: Shape, line: Shape, slack: float) -> bool:
    """The line runs inside the band or, given some slack, along its edge."""
    at, bottom, top = _edges(band)
    order = np.lexsort((line.y, line.x))
    x, y = line.points[order].T
    # Where a line goes straight up, any of its heights will do.
    least, most = -np.interp(-at, -x[::-1], -y[::-1]), np.interp(at, x, y)
    within = (at >= x[0]) & (at <= x[-1])
    inside = (most >= bottom - slack) & (least <= top + slack)
    return bool(within.mean() > 0.9 and inside[within].all())


def _edges(band: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    at, group = np.unique(band.x, return_inverse=True)
    bottom, top = np.full(len(at), np.inf), np.full(len(at), -np.inf)
    np.minimum.at(bottom, group, band.y)
    np.maximum.at(top, group, band.y)
    return at, bottom, top


def _follows(points: np.ndarray, x: np.ndarray, y: np.ndarray, rise: float, height: float) -> bool:
    points = points if points[0, 0] <= points[-1, 0] else points[::-1]
    own_x, own_y = points.T
    slack = _SHORT * np.ptp(x)
    if own_x[0] > x[0] + slack or own_x[-1] < x[-1] - slack or np.any(np.diff(own_x) < 0):
        return False
    corners, covered = (own_x >= x[0]) & (own_x <= x[-1]), (x >= own_x[0]) & (x <= own_x[-1])
    off = np.abs(own_y[corners] - np.interp(own_x[corners], x, y))
    between = np.abs(np.interp(x[covered], own_x, own_y) - y[covered])
    # A flat curve on tall axes looks smooth with fewer corners.
    scale = max(rise, height / 2) if corners.sum() > 5 else rise
    allowed = _SMOOTH * scale if corners.sum() > 2 else _CLOSE * rise
    return bool(np.all(off <= _CLOSE * rise) and np.all(between <= allowed))


def _markers_on(panel: Panel, lines: list[Shape]) -> list[Shape]:
    def is_dotted(line: Shape, dots: Shape) -> bool:
        corners, marked = (np.unique(each.points, axis=0) for each in (line, dots))
        return line.style == dots.style or np.array_equal(corners, marked)

    return [dots for dots in panel.of_kind("points") if any(is_dotted(s, dots) for s in lines)]


def band(panel: Panel, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[Shape]:
    found = []
    for shape in panel.of_kind("band"):
        at, bottom, top = _edges(shape)
        # Wide enough for a simulated band, and too narrow for 90% in place of 95%.
        width = 0.05 * np.interp(at, x, high - low) + 1e-5
        inside = (at >= x[0]) & (at <= x[-1])
        edges = np.abs([bottom - np.interp(at, x, low), top - np.interp(at, x, high)]) <= width
        covers = at[0] <= x[0] + _SHORT * np.ptp(x) and at[-1] >= x[-1] - _SHORT * np.ptp(x)
        if covers and inside.sum() > 5 and edges[:, inside].all():
            found.append(shape)
    if not found or panel.in_view(np.column_stack([x, (low + high) / 2])).mean() < 0.75:
        return []
    return found + curve(panel, x, low) + curve(panel, x, high)


def points(panel: Panel, wanted: np.ndarray, sizes: np.ndarray | None = None) -> list[Shape]:
    """Every row of `wanted`, in one colour or several, and larger where `sizes` is."""
    scale = np.maximum(np.ptp(wanted, axis=0), 1e-12) * _CLOSE
    tree = _nearest_of(wanted / scale)
    found = [s for s in panel.of_kind("points") if tree.query(s.points / scale)[0].max() <= 1]
    if sum(shape.count for shape in found) < len(wanted) or panel.in_view(wanted).mean() < 0.98:
        return []
    drawn = np.concatenate([shape.points for shape in found]) / scale
    is_sample = any(shape.count > len(shape.points) for shape in found)
    if not is_sample and _nearest_of(drawn).query(wanted / scale)[0].max() > 1:
        return []
    return found if sizes is None or _grow_with(found, wanted, sizes, scale) else []


def _grow_with(
    shapes: list[Shape], wanted: np.ndarray, sizes: np.ndarray, scale: np.ndarray
) -> bool:
    shape = max(shapes, key=lambda each: len(each.sizes))
    if 2 * shape.count < len(wanted) or not len(shape.sizes):
        return False
    if not 1.5 * shape.sizes.min() < shape.sizes.max() < _LARGEST_MARKER:
        return False
    # Points that coincide cannot say which row they are.
    distances, rows = _nearest_of(wanted / scale).query(shape.points / scale, k=2)
    clear = distances[:, 1] > 1
    ranks = pd.DataFrame({"drawn": shape.sizes[clear], "wanted": sizes[rows[clear, 0]]}).rank()
    return bool(clear.sum() > 2 and ranks["drawn"].corr(ranks["wanted"]) > 0.95)


def _nearest_of(rows: np.ndarray) -> Any:
    from scipy.spatial import KDTree  # Slow to import, and most commands never look at a plot.

    return KDTree(rows)


def band_means(panel: Panel, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> list[Shape]:
    """Points, bars or a line at the means of `y` in some bands of `x`, whichever they are."""
    values, group = np.unique(x, return_inverse=True)
    totals = np.cumsum([0, *np.bincount(group, y * weights)])
    counts = np.cumsum([0, *np.bincount(group, weights)])
    return [
        shape
        for shape in panel.of_kind("points", "bars", "line")
        if 4 <= shape.count <= 100
        and panel.in_view(shape.points).mean() >= 0.8
        and _are_band_means(shape.points[np.argsort(shape.x)], values, totals, counts)
    ]


def _are_band_means(
    drawn: np.ndarray, values: np.ndarray, totals: np.ndarray, counts: np.ndarray
) -> bool:
    rounding = next(
        (
            0.51 * 10.0**-n
            for n in (3, 4)
            if np.allclose(drawn[:, 1].round(n), drawn[:, 1], 0, 1e-12)
        ),
        1e-7,
    )
    # A band's point may stand at its mean, its middle or either edge.
    reach = 0.15 * np.ptp(values)
    before, after = np.append(values[0] - reach, values), np.append(values, values[-1] + reach)
    starts = np.flatnonzero(counts <= 0.05 * counts[-1])[:_MOST_CUTS]
    for at, mean in drawn:
        starts = starts[before[starts] <= at]
        if not len(starts):
            return False
        rows = counts - counts[starts, None]
        fits = (rows > 0) & (np.abs(totals - totals[starts, None] - mean * rows) <= rounding * rows)
        starts = np.flatnonzero(fits.any(axis=0) & (after >= at))[:_MOST_CUTS]
    return bool(np.any(counts[starts] >= 0.95 * counts[-1]))


def heights(panel: Panel, x: np.ndarray, y: np.ndarray, separate: bool) -> list[Shape]:
    """A height at each `x`. `separate` asks for bars or spikes, not points or a line."""
    spikes: dict[str, list[Shape]] = {}
    for line in panel.of_kind("line"):
        if np.ptp(line.x) == 0 and line.y.min() == 0:
            spikes.setdefault(line.style, []).append(line)
    options = [([shape], shape.points) for shape in panel.of_kind("bars")]
    options += [(each, np.array([s.points.max(axis=0) for s in each])) for each in spikes.values()]
    joined = [([shape], shape.points) for shape in panel.of_kind("points", "line")]
    found, also = (
        [shape for shapes, tops in each if _stand_at(panel, tops, x, y) for shape in shapes]
        for each in (options, joined)
    )
    return found + also if found or not separate else []


def _stand_at(panel: Panel, tops: np.ndarray, x: np.ndarray, y: np.ndarray) -> bool:
    step, tall = np.diff(x).min(), np.abs(y).max()
    # Bars that share a value stand side by side around it.
    nearest = np.abs(tops[:, :1] - x).argmin(axis=1)
    offsets = tops[:, 0] - x[nearest]
    placed = np.abs(offsets) < 0.45 * step
    beyond = (tops[:, 0] < x[0]) | (tops[:, 0] > x[-1])
    if not placed.any() or not np.all(placed | beyond) or np.ptp(offsets[placed]) > 0.01 * step:
        return False
    needed = np.flatnonzero(np.abs(y) > 0.015 * tall)
    shown = set(nearest[placed & panel.in_view(tops)])
    right = np.abs(tops[placed, 1] - y[nearest[placed]]) <= 3 * _CLOSE * tall
    return bool(shown.issuperset(needed) and right.all() and tall > 0.05 * panel.y.span)


def rule(panel: Panel, axis: int, value: float) -> list[Shape]:
    """A line across the panel on which x (axis 0) or y (axis 1) is `value`."""
    span, length = panel.spans[axis], panel.spans[1 - axis]
    low, high = sorted((panel.x, panel.y)[axis].limits)
    close = min(_CLOSE * max(span, abs(value)), 0.01 * span)
    return [
        line
        for line in panel.of_kind("line")
        if np.all(np.abs(line.points[:, axis] - value) <= close)
        and np.ptp(line.points[:, 1 - axis]) >= 0.3 * length
        and low <= value <= high
    ]


def is_rule(panel: Panel, shape: Shape, axis: int) -> bool:
    return shape.kind == "line" and np.ptp(shape.points[:, axis]) <= 1e-9 * panel.spans[axis]


def roc(panel: Panel, corners: np.ndarray, longest: float) -> list[Shape]:
    """A path along the ROC curve's own corners, from end to end, in short enough pieces."""
    tree, found = _nearest_of(corners), []
    for line in panel.of_kind("line"):
        path = line.points if line.points[0].sum() <= line.points[-1].sum() else line.points[::-1]
        moves, on = np.diff(path, axis=0), tree.query(path)[0] <= _CLOSE
        # Stairs turn once between two thresholds, away from the curve.
        stairs = not moves.prod(axis=1).any() and np.all(on[1:] | on[:-1])
        if on.sum() < 3 or np.any(moves < 0) or not (on.all() or stairs):
            continue
        path = path[on]
        moves = np.diff(path, axis=0)
        ends = np.abs([path[0], 1 - path[-1]]).max() <= 0.01
        if ends and moves.prod(axis=1).max() <= longest and panel.in_view(path).mean() > 0.95:
            found.append(line)
    return found + _markers_on(panel, found)


def spot(panel: Panel, at: np.ndarray) -> list[Shape]:
    """A marker that stands out at one place, or an arrow that points there."""
    if not panel.in_view(at):
        return []
    close = 2 * _CLOSE * panel.spans
    found = [
        shape
        for shape in panel.of_kind("points")
        if shape.count <= 2 and np.any(np.all(np.abs(shape.points - at) <= close, axis=1))
    ]
    arrows = [c for c in panel.captions if c.arrow and np.all(np.abs(c.at - at) <= close)]
    return found or [Shape("points", at[None], np.empty(0), 1, "", (c.text,)) for c in arrows]


def distance(panel: Panel, shape: Shape, at: tuple[float, float]) -> float:
    """From a place to a shape, as a share of the panel."""
    own, place = panel.shares(shape.points), panel.shares(at)
    if shape.kind != "line" or len(own) < 2:
        return float(np.linalg.norm(own - place, axis=1).min())
    start, move = own[:-1], np.diff(own, axis=0)
    along = ((place - start) * move).sum(axis=1) / np.maximum((move**2).sum(axis=1), 1e-24)
    return float(np.linalg.norm(start + along.clip(0, 1)[:, None] * move - place, axis=1).min())
