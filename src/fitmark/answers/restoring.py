"""Checks captured data, which a student's process wrote, and gives it types."""

import math
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fitmark.answers.capturing import MAX_CELLS, MAX_DEPTH, MAX_TEXT
from fitmark.answers.fit_statistics import Statistics
from fitmark.answers.moments import Moments
from fitmark.answers.packing import unpack
from fitmark.answers.values import MAX_PARAMETERS, Estimator, Fitted, NotFitted, Other, Value

T = TypeVar("T")


def restore(data: Any) -> Value:
    """The value that `capture` saw. Data of any other shape gives `Other(why="damaged")`."""
    try:
        return _value(data, 0)
    except (ValueError, TypeError, LookupError, OverflowError):
        return Other("unknown", "damaged")


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _as(kind: type[T], data: Any) -> T:
    _require(type(data) is kind)
    return data


def _value(data: Any, depth: int) -> Any:
    _require(depth <= MAX_DEPTH + 2)
    if data is None or type(data) in (bool, float):
        return data
    if type(data) is int:
        return data if abs(data) < 2**53 else float(data)
    if type(data) is str:
        _require(len(data) <= MAX_TEXT)
        return data
    match _as(dict, data)["kind"]:
        case "ellipsis":
            return ...
        case "number":
            return {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}[data["text"]]
        case "list":
            return _values(data["items"], depth)
        case "tuple":
            return tuple(_values(data["items"], depth))
        case "set":
            return set(_labels(data["items"]))
        case "dict":
            return dict(zip(_labels(data["keys"]), _values(data["items"], depth), strict=True))
        case "array":
            return _array(data, depth)
        case "series":
            values = _array(data["values"], depth)
            _require(values.ndim == 1)
            name = _labels([data["name"]])[0]
            return pd.Series(values, _index(data["index"]), values.dtype, name)
        case "frame":
            values = _array(data["values"], depth)
            _require(values.ndim == 2)
            return pd.DataFrame(
                values, _index(data["index"]), _index(data["columns"]), values.dtype
            )
        case "fitted":
            return _fitted(data)
        case "estimator":
            return _estimator(data)
        case "not_fitted" if data["what"] in ("model", "method", "summary"):
            return NotFitted(data["what"], _name(data["type"]))
        case "other" if data["why"] in ("unknown", "too_large"):
            return Other(_name(data["type"]), data["why"])
    raise ValueError


def _values(items: Any, depth: int) -> list[Any]:
    _require(len(_as(list, items)) <= MAX_CELLS)
    return [_value(item, depth + 1) for item in items]


def _labels(items: Any) -> list[Any]:
    labels = _values(items, MAX_DEPTH)
    for label in labels:
        for part in label if type(label) is tuple else [label]:
            _require(part is None or type(part) in (bool, int, float, str))
    return labels


def _index(items: Any) -> pd.Index | None:
    if items is None:
        return None
    labels = _labels(items)
    lengths = {len(label) if type(label) is tuple else 0 for label in labels}
    return pd.Index(labels, tupleize_cols=len(lengths) == 1 and 0 not in lengths)


def _array(data: Any, depth: int) -> np.ndarray:
    shape = [_as(int, size) for size in _as(list, _as(dict, data)["shape"])]
    _require(len(shape) <= MAX_DEPTH and all(size >= 0 for size in shape))
    _require(math.prod(max(size, 1) for size in shape) <= MAX_CELLS)
    if data["dtype"] == "object":
        return np.fromiter(_values(data["cells"], depth), object).reshape(shape)
    return unpack(data["cells"], *shape).astype({"float": float, "bool": bool}[data["dtype"]])


def _name(data: Any) -> str:
    return _as(str, data)[:200]


def _names(data: Any) -> tuple[str, ...]:
    _require(len(_as(list, data)) <= MAX_PARAMETERS)
    return tuple(map(_name, data))


def _number(data: Any) -> float:
    number = _value(data, 0)
    _require(type(number) in (int, float))
    return float(number)


def _fitted(data: dict[str, Any]) -> Fitted:
    family, names, categories = data["family"], _names(data["names"]), _names(data["categories"])
    _require(len(categories) > 2 if family in ("ordinal", "multinomial") else not categories)
    equations = len(categories) - 1 if family == "multinomial" else 1
    cutpoints = len(categories) - 1 if family == "ordinal" else 0
    size = equations * len(names) + cutpoints
    _require(size <= MAX_PARAMETERS)
    outcomes = len(categories) or (2 if family == "binomial" else 1)
    return Fitted(
        type=_name(data["type"]),
        family=_name(family),
        link=_name(data["link"]),
        names=names,
        categories=categories,
        coefficients=unpack(data["coefficients"], equations, len(names)),
        cutpoints=unpack(data["cutpoints"], cutpoints),
        covariance=None if data["covariance"] is None else unpack(data["covariance"], size, size),
        moments=_moments(_as(dict, data["moments"]), len(names), outcomes),
        statistics=Statistics(*unpack(data["statistics"], len(Statistics._fields)).tolist()),
        df_residual=_number(data["df_residual"]),
        scale=_number(data["scale"]),
        alpha=None if data["alpha"] is None else _number(data["alpha"]),
        alpha_estimated=_as(bool, data["alpha_estimated"]),
        penalised=_as(bool, data["penalised"]),
    )


def _moderate(numbers: np.ndarray) -> np.ndarray:
    """Marking rebuilds columns from these, so they must not overflow."""
    _require((np.abs(numbers) < 1e100).all())
    return numbers


def _moments(data: dict[str, Any], columns: int, outcomes: int) -> Moments:
    _require(len(_as(list, data["levels"])) == columns)
    _require(0 < _as(int, data["rows"]) < 2**53 and 0 <= _as(int, data["rank"]) <= columns)
    return Moments(
        rows=data["rows"],
        weight=_number(data["weight"]),
        columns=_moderate(unpack(data["columns"], columns, 4)),
        levels=tuple(_moderate(unpack(levels, 2, -1)) for levels in data["levels"]),
        outcomes=unpack(data["outcomes"], outcomes, 4),
        cross=unpack(data["cross"], columns, outcomes),
        offset=unpack(data["offset"], 4),
        has_constant=_as(bool, data["has_constant"]),
        rank=data["rank"],
        span=unpack(data["span"], 2),
        outcome_span=unpack(data["outcome_span"], outcomes, 2),
    )


def _estimator(data: dict[str, Any]) -> Estimator:
    names, categories = _names(data["names"]), _names(data["categories"])
    _require(len(categories) > 2 if data["family"] == "multinomial" else len(categories) <= 2)
    equations = max(len(categories) - 1, 1)
    coefficients = unpack(data["coefficients"], equations, len(names) or -1)
    _require(0 < coefficients.size <= MAX_PARAMETERS)
    return Estimator(
        type=_name(data["type"]),
        family=_name(data["family"]),
        link=_name(data["link"]),
        names=names,
        categories=categories,
        coefficients=coefficients,
        intercepts=unpack(data["intercepts"], equations),
        has_intercept=_as(bool, data["has_intercept"]),
        penalised=_as(bool, data["penalised"]),
        reweighted=_as(bool, data["reweighted"]),
        stopped=_as(bool, data["stopped"]),
    )
