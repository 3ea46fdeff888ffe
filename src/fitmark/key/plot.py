"""What a plot must show. Each call stands under the point of a marking scheme that it earns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fitmark.answers.figures import Panel, Shape
from fitmark.answers.values import label
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.key.current import current
from fitmark.key.quantities.model_values import model_of
from fitmark.key.step import as_step
from fitmark.marking.plots import features, geometry
from fitmark.marking.plots.features import Condition, Drawing, Finder, Sighting
from fitmark.marking.plots.wording import Words
from fitmark.models import Fit

__all__ = [
    "band", "curve", "heights", "horizontal", "labels", "legend", "line", "observed", "point",
    "points", "roc", "together", "vertical",
]  # fmt: skip

_GRID = 301
_Range = tuple[float, float]
_Profile = Mapping[str, Any] | None


def curve(
    model: Any,
    x: str,
    over: _Range | None = None,
    *,
    at: _Profile = None,
    rest: str | None = None,
    name: Words | Mapping[Any, Words] | None = None,
    whole: bool = False,
) -> None:
    """The model's prediction against `x`, or one curve for each of its categories.

    `over` defaults to the range of the data. `whole` forbids limits that cut part of it off.
    Categories go by their own names, or by those in a dict given as `name`.

        key.plot.curve("fit", "int_rate", over=(5, 29), name="logit")
    """

    def work_out(model: Fit) -> dict[str, Any]:
        table = _grid(model, x, over, at, rest)
        names: list[Any] = [name]
        if model.categories:
            given = {label(k): v for k, v in name.items()} if isinstance(name, Mapping) else {}
            names = [given.get(each, each) for each in model.categories]
        ys = [fit.predict(table).reshape(_GRID, -1).T for fit in _as_copied(model)]
        return {"x": table[x].to_numpy(), "ys": ys, "names": names}

    variable = model if isinstance(model, str) and not isinstance(name, Mapping) and name else None

    def finder(change: Callable[[np.ndarray], np.ndarray]) -> Finder:
        def find(
            panel: Panel, x: np.ndarray, ys: list[np.ndarray], names: list[Any]
        ) -> list[Sighting]:
            tries = (
                [
                    Sighting(geometry.curve(panel, x, y, whole), n, variable)
                    for y, n in zip(change(each), names, strict=False)
                ]
                for each in ys
            )
            return next((seen for seen in tries if all(each.shapes for each in seen)), [])

        return find

    slips = [
        ("log-odds-for-probability", "the log-odds", finder(lambda p: np.log(p / (1 - p)))),
        ("odds-for-probability", "the odds", finder(lambda p: p / (1 - p))),
        ("complement", "the probability of the other outcome", finder(lambda p: 1 - p)),
        ("cumulative-for-category", "cumulative probabilities", finder(lambda p: p.cumsum(0)[:-1])),
        ("log-count-for-count", "its logarithm", finder(np.log)),
    ]
    _draw(
        f"the curve of {_called(model)}",
        finder(lambda y: y),
        work_out,
        slips,
        model=model_of(model),
    )


def band(
    model: Any,
    x: str,
    over: _Range | None = None,
    *,
    at: _Profile = None,
    rest: str | None = None,
    level: float = 0.95,
) -> None:
    """The shaded confidence band around a curve.

    It may be built on the scale of η, or by the delta method if that stays in range.

        key.plot.band("fit", "alcohol", over=(9, 14), rest="means")
    """

    def work_out(model: Fit) -> dict[str, Any]:
        if model.categories:
            raise BadKey("A band is for a model with one prediction, not one for each category.")
        table = _grid(model, x, over, at, rest)
        eta, z = model.eta(table), ndtri((1 + level) / 2)
        reach = z * np.sqrt([model.variance(row) for row in model.matrix(table)])
        mean, slope = model.mean(eta), (model.mean(eta + 1e-5) - model.mean(eta - 1e-5)) / 2e-5
        edges = [(model.mean(eta - reach), model.mean(eta + reach))]
        low, high = mean - slope * reach, mean + slope * reach
        least, most = model.mean(np.array([-700.0, 700.0]))
        if low.min() >= least and high.max() <= most:
            edges.append((low, high))
        return {"x": table[x].to_numpy(), "edges": edges}

    def find(panel: Panel, x: np.ndarray, edges: list[Any]) -> list[Sighting]:
        return [Sighting([shape for each in edges for shape in geometry.band(panel, x, *each)])]

    _draw(f"the band around {_called(model)}", find, work_out, model=model_of(model))


def observed(model: Any, x: str) -> None:
    """The mean outcome of the model's rows, in any bands of `x` (four or more).

    key.plot.observed("fit", "int_rate")
    """

    def work_out(model: Fit) -> dict[str, Any]:
        return {
            "x": model.table[x].to_numpy(float),
            "y": model.outcome(),
            "weights": model.trials(),
        }

    _draw("the observed rates", _one(geometry.band_means), work_out, model=model_of(model))


def points(x: Any, y: Any, *, size: Any = None) -> None:
    """One point for each row, with markers that grow with `size` if it is given.

    key.plot.points(key.fitted_values("fit"), key.pearson_residuals("fit"))
    """

    def work_out(x: Any, y: Any, size: Any = None) -> dict[str, Any]:
        return {"wanted": np.column_stack([x, y]), "sizes": size}

    sized = {} if size is None else {"size": size}
    what = "the points" if size is None else "the markers' sizes"
    _draw(what, _one(geometry.points), work_out, x=x, y=y, **sized)


def heights(x: Sequence[Any], y: Any, *, name: Words | None = None, bars: bool = False) -> None:
    """A height at each value of `x`, as bars, spikes, points or a line.

    `x` has numbers, or the names on the ticks. Tails near 0 may be left off.
    `bars` accepts only bars and spikes.

        key.plot.heights(range(3), [0.25, 0.5, 0.25], bars=True)
    """

    def work_out(y: Any) -> dict[str, Any]:
        if np.shape(y) != (len(x),) or len(x) < 2:
            raise BadKey(f"heights needs one y for each of its {len(x)} values of x, two or more.")
        return {"y": y}

    def find(panel: Panel, y: np.ndarray) -> list[Shape]:
        at = features.places_of(panel.x, x) if isinstance(x[0], str) else np.asarray(x, float)
        return [] if at is None else geometry.heights(panel, at, y, bars)

    _draw("the heights", _one(find, name), work_out, y=y)


def vertical(*values: Any, name: Words | None = None) -> None:
    """An upright line at each value of x.

    key.plot.vertical("mean_day", name="mean")
    """
    _rules(0, values, name)


def horizontal(*values: Any, name: Words | None = None) -> None:
    """A level line at each value of y.

    key.plot.horizontal(-2, 2)
    """
    _rules(1, values, name)


def line(start: _Range, end: _Range, *, name: Words | None = None) -> None:
    """A straight line between two points, from left to right.

    key.plot.line((0, 0), (1, 1))
    """
    if not start[0] < end[0]:
        raise BadKey("A line runs from left to right. For an upright one, use key.plot.vertical.")
    x, y = np.linspace(start, end, _GRID).T
    _draw("the straight line", _one(geometry.curve, name), lambda: {"x": x, "y": y})


def point(x: Any, y: Any, *, text: Any = None) -> None:
    """One place is marked or, with `text`, bears that number or word.

    key.plot.point("false_positive_rate", "recall")
    """

    def work_out(x: float, y: float, number: Any = None) -> dict[str, Any]:
        return {"at": np.array([x, y]), "words": text if number is None else label(number)}

    def find(panel: Panel, at: np.ndarray, words: str | None) -> list[Sighting]:
        shapes = geometry.spot(panel, at)
        if words is None:
            return [Sighting(shapes)]
        here = Shape("points", at[None], np.empty(0), 1, "", ())
        return [Sighting([*shapes, here] if features.bears_text(panel, at, words) else [])]

    number = {} if text is None or isinstance(text, str) else {"number": text}
    _draw("the marked point", find, work_out, x=x, y=y, **number)


def roc(scores: Any, actual: Any, *, step: float = 0.01, name: Words | None = None) -> None:
    """The ROC curve of these probabilities, on thresholds at most `step` apart.

    key.plot.roc("p_test", key.column("loans", "default", rows="split == 'test'"))
    """

    def work_out(scores: np.ndarray, actual: np.ndarray) -> dict[str, Any]:
        groups = [np.sort(scores[actual == outcome]) for outcome in (0, 1)]

        def path(cuts: np.ndarray) -> np.ndarray:
            return np.column_stack([1 - np.searchsorted(g, cuts) / len(g) for g in groups])

        cuts = np.append(np.unique(scores), np.inf)
        # The most area that one piece can cut off, wherever the student's thresholds begin.
        longest = (path(cuts) - path(cuts + 1.02 * step)).prod(axis=1).max()
        return {"corners": path(cuts), "longest": longest + 1e-9}

    _draw("the ROC curve", _one(geometry.roc, name), work_out, scores=scores, actual=actual)


def labels(x: Words, y: Words, *, of: Words | None = None, never: Words | None = None) -> None:
    """Both axes are labelled in words, which begin with any of those between the bars.

    In a list, each entry is needed. If y's label says what it is the probability of, that must be
    in `of`. `never` has words that make a label or the title wrong.

        key.plot.labels(x="alcohol", y="probability", of="good|quality", never="bad")
    """
    _ask(lambda panel, _: features.is_labelled(panel, x, y, of, never))


def legend() -> None:
    """Everything that has a `name` bears it, in a legend or in text beside it.

    key.plot.legend()
    """
    _ask(features.are_named)


def together() -> None:
    """Everything that the scheme asks for is on one pair of axes.

    key.plot.together()
    """
    _ask(lambda _, found: found is not None)


def _ask(feature: Drawing | Condition) -> None:
    # In an author's kernel there is no scheme to add to, and the call only checks its arguments.
    if points_so_far := current().writing.plot:
        points_so_far[-1].append(feature)


def _draw(
    what: str,
    find: Finder,
    work_out: Callable[..., dict[str, Any]],
    slips: Sequence[tuple[str, str, Finder]] = (),
    /,
    **inputs: Any,
) -> None:
    steps = {name: as_step(each) for name, each in inputs.items()}
    _ask(Drawing(what, Quantity(work_out, steps, opaque=True), find, slips))


def _one(find: Callable[..., list[Shape]], name: Words | None = None) -> Finder:
    return lambda panel, **inputs: [Sighting(find(panel, **inputs), name)]


def _rules(axis: int, values: Sequence[Any], name: Words | None) -> None:
    def find(panel: Panel, **values: Any) -> list[Sighting]:
        every = np.hstack(list(values.values()))
        sides = np.sign(every - every.mean()).astype(int) * (len(every) == 2)
        return [
            Sighting(geometry.rule(panel, axis, value), name, side=side)
            for value, side in zip(every, sides, strict=True)
        ]

    what = f"the {('vertical', 'horizontal')[axis]} lines"
    _draw(what, find, lambda **values: values, **{f"at{i}": v for i, v in enumerate(values)})


def _called(model: Any) -> str:
    return f"`{model}`" if isinstance(model, str) else "the model"


def _grid(model: Fit, x: str, over: _Range | None, at: _Profile, rest: str | None) -> pd.DataFrame:
    if rest not in (None, "means"):
        raise BadKey(f'rest= takes "means", not {rest!r}.')
    if x not in model.design.variables:
        raise BadKey(
            f'The model has no variable "{x}". It has: {", ".join(model.design.variables)}.'
        )
    profile = {**(model.table.mean(numeric_only=True) if rest else {}), **(at or {})}
    if absent := [name for name in model.design.variables if name != x and name not in profile]:
        raise BadKey(
            f'Give {", ".join(absent)} a value in at=, or a number its mean by rest="means".'
        )
    low, high = over or (model.table[x].min(), model.table[x].max())
    return pd.DataFrame(profile | {x: np.linspace(low, high, _GRID)})


def _as_copied(model: Fit) -> Iterator[Fit]:
    """The fit, then with its estimates as a student might copy them from `summary()`."""
    yield model
    copied = model.parameters.round(4)
    if np.all(np.abs(copied - model.parameters) <= 0.01 * np.abs(model.parameters)):
        yield model.with_parameters(copied)
    yield model.with_parameters(np.array([float(f"{each:.4g}") for each in model.parameters]))
