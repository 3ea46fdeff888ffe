"""The verdict on a plot: full marks, or a wait with the points that were recognised."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from fitmark.answers.figures import Panel, Shape, restore_figures
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.worked_solution import in_words
from fitmark.marking.follow_through import History
from fitmark.marking.plots import geometry
from fitmark.marking.plots.features import Condition, Drawing, Finder, Sighting
from fitmark.results import Part, Verdict

AXES_SWAPPED = "axes-swapped"
_MOST_PANELS = 8
_MOST_EXTRA_LINES = 4
_MOST_EXTRA_POINTS = 4

PlotKey = Sequence[Sequence[Drawing | Condition]]
"""For each point of the scheme, what earns it. A point with nothing is a person's to give."""


@dataclass(frozen=True)
class _Reading:
    panel: Panel
    found: dict[Drawing, Sequence[Sighting]]
    met: tuple[int, ...]
    has_extras: bool

    @property
    def merit(self) -> tuple[int, int, bool]:
        return len(self.found), len(self.met), not self.has_extras


def mark_plot(key: PlotKey, figures: Sequence[Any], history: History) -> Verdict:
    """Raises only when the key is at fault."""
    drawings = list(dict.fromkeys(e for point in key for e in point if isinstance(e, Drawing)))
    for each in drawings:
        Evaluation().value(each.inputs)
    panels = restore_figures(figures) or []
    if not 0 < len(panels) <= _MOST_PANELS:
        return Verdict("manual", None)
    readings = [
        max((_read(key, drawings, each, history) for each in _scales(panel)), key=lambda r: r.merit)
        for panel in panels
    ]
    best = max(readings, key=lambda reading: reading.merit)
    # Beside a second plot that differs, the right one may have been a guess.
    same = all(len(each.found) == len(drawings) and not each.has_extras for each in readings)
    if len(best.met) == len(key) and same:
        return Verdict("correct", 1.0, recognised=best.met)
    missing = [each for each in drawings if each not in best.found]
    # A point may be for having things on the same axes, so a plot in pieces is left unticked.
    in_pieces = any(each in reading.found for reading in readings for each in missing)
    part = Part("plot", "manual", None)
    if slip := next(_slips(missing, best.panel, history), None):
        name, title, sentence = slip
        part = replace(part, message=sentence, mistake=name, mistake_title=title)
    elif missing:
        said = in_words(list(dict.fromkeys(each.what for each in missing)))
        part = replace(part, message=f"A marker will look at this plot for {said}.")
    elif not same:
        part = replace(
            part, message="A marker will look at this plot, which shows more than was asked."
        )
    parts, met = (part,) if part.message else (), () if in_pieces else best.met
    return Verdict("manual", None, part.mistake, parts, recognised=met)


def _scales(panel: Panel) -> Iterator[Panel]:
    """As it stands, then with per cent read as proportions on each axis that could hold them."""
    limits = panel.x.limits, panel.y.limits
    options = [(1, 100) if min(e) > -60 and 1.5 < max(e) < 160 else (1,) for e in limits]
    for factors in product(*options):
        scaled = panel.moved(lambda rows, factors=factors: rows / factors)  # type: ignore[misc]
        x, y = replace(scaled.x, divided=factors[0] > 1), replace(scaled.y, divided=factors[1] > 1)
        yield replace(scaled, x=x, y=y)


def _read(key: PlotKey, drawings: list[Drawing], panel: Panel, history: History) -> _Reading:
    found = {}
    for each in drawings:
        evaluations = (basis.evaluation for basis in history.bases(each.inputs))
        sightings = (_sighted(each.find, each, panel, evaluation) for evaluation in evaluations)
        if seen := next(filter(None, sightings), None):
            found[each] = seen
    everything = [sighting for each in found.values() for sighting in each]
    whole = everything if len(found) == len(drawings) else None
    met = tuple(
        at
        for at, point in enumerate(key)
        if point and all(e in found if isinstance(e, Drawing) else e(panel, whole) for e in point)
    )
    claimed = [shape for sighting in everything for shape in sighting.shapes]
    return _Reading(panel, found, met, _has_extras(panel, claimed))


def _sighted(
    find: Finder, drawing: Drawing, panel: Panel, evaluation: Evaluation
) -> Sequence[Sighting]:
    # A student's own numbers, and their shapes, need not make sense.
    with suppress(Exception):
        seen = find(panel, **evaluation.value(drawing.inputs).point)
        if all(each.shapes for each in seen):
            return seen
    return ()


def _has_extras(panel: Panel, claimed: list[Shape]) -> bool:
    """Anything unasked that could mislead. Guide lines, shading and the raw 0s and 1s cannot."""
    lines = [shape for shape in claimed if shape.kind == "line"]
    curves = [s for s in lines if not any(geometry.is_rule(panel, s, axis) for axis in (0, 1))]
    # A log scale changes the shape of a curve, and the lengths of bars.
    if panel.y.log or (panel.x.log and curves):
        return True
    if any(axis.limits[0] > axis.limits[1] for axis in (panel.x, panel.y)):
        return True
    # Beside a band that was asked for, another may be a guess.
    shaded = [] if any(shape.kind == "band" for shape in claimed) else lines
    guides = marks = 0
    for shape in panel.shapes:
        if shape in claimed:
            continue
        if geometry.is_rule(panel, shape, 0) or geometry.is_rule(panel, shape, 1):
            guides += not np.all(np.isin(shape.y, (0, 1))) or geometry.is_rule(panel, shape, 0)
        elif shape.kind == "points" and np.all(np.isin(shape.y, (0, 1))) and shape.count > 20:
            continue
        elif shape.kind == "points":
            marks += shape.count
        elif shape.kind != "band" or not any(
            geometry.surrounds(shape, line, 1e-3 * panel.y.span) for line in shaded
        ):
            return True
    return guides > _MOST_EXTRA_LINES or marks > _MOST_EXTRA_POINTS


def _slips(
    missing: list[Drawing], panel: Panel, history: History
) -> Iterator[tuple[str, str, str]]:
    swapped = panel.moved(lambda rows: rows[:, ::-1])
    for each in missing:
        evaluations = [basis.evaluation for basis in history.bases(each.inputs)][:4]
        for evaluation, shown in product(evaluations, _scales(swapped)):
            seen = _sighted(each.find, each, shown, evaluation)
            if any(shape.count > 2 for sighting in seen for shape in sighting.shapes):
                yield AXES_SWAPPED, TITLES[AXES_SWAPPED], "The two axes are the wrong way round."
        for evaluation, shown in product(evaluations, _scales(panel)):
            for name, instead, find in each.slips:
                if _sighted(find, each, shown, evaluation):
                    yield name, TITLES[name], f"In place of {each.what}, the plot shows {instead}."
            for step in each.inputs.inputs.values():
                for mistake in step.mistakes:
                    if _sighted(each.find, each, shown, evaluation.with_slip(step, mistake)):
                        sentence = mistake.sentence.replace("{given}", "What is drawn")
                        yield mistake.name, mistake.title, sentence
