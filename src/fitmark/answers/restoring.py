"""Checks captured data, which a student's process wrote, and gives it types."""

import math
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fitmark.answers.capturing import MAX_CELLS, MAX_DEPTH, MAX_TEXT
from fitmark.answers.packing import unpack, unpack_column, unpack_labels
from fitmark.answers.values import (
    MAX_PARAMETERS,
    MAX_RECORDED,
    Fitted,
    NotFitted,
    Other,
    Sample,
    Value,
)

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
        case "not_fitted" if data["what"] in ("model", "method", "summary"):
            return NotFitted(data["what"], _name(data["type"]))
        case "other" if data["why"] in ("unknown", "other_model", "too_large"):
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


def _fitted(data: dict[str, Any], is_part: bool = False) -> Fitted:
    names, categories = _names(data["names"]), _names(data["categories"])
    cutpoints = unpack(data["cutpoints"], -1)
    _require(len(categories) != 1 and len(set(categories)) == len(categories))
    _require(len(cutpoints) in (0, len(categories) - 1))
    equations = len(categories) - 1 if categories and not len(cutpoints) else 1
    zero = None if is_part or data["zero"] is None else _fitted(_as(dict, data["zero"]), True)
    size = equations * len(names) + len(cutpoints) + (zero.coefficients.size if zero else 0)
    _require(0 < size <= MAX_PARAMETERS)

    def maybe(name: str, read: Any, *sizes: int) -> Any:
        return None if data[name] is None else read(data[name], *sizes)

    flags = ("alpha_estimated", "penalised", "stopped", "scikit_learn")
    return Fitted(
        _name(data["type"]),
        _name(data["link"]),
        names,
        unpack(data["coefficients"], equations, len(names)),
        maybe("sample", _sample, len(names), len(categories)),
        categories,
        cutpoints,
        zero,
        maybe("covariance", unpack, size, size),
        maybe("robust", unpack, size, size),
        _name(data["cov_type"]),
        maybe("n", lambda n: min(abs(_as(int, n)), 2**53)),
        maybe("df_residual", _number),
        maybe("log_likelihood", _number),
        _number(data["scale"]),
        maybe("alpha", _number),
        *(_as(bool, data[name]) for name in flags),
    )


def _sample(data: Any, width: int, categories: int) -> Sample:
    count = _as(int, _as(dict, data)["rows"])
    _require(count > 0 and count * max(width - 1, 1) <= MAX_RECORDED)
    _require(len(_as(list, data["columns"])) == width + 3)
    *x, y, weights, offset = (unpack_column(column, count) for column in data["columns"])
    # No library fits to anything else. An offset can be the logarithm of 0.
    _require(all((np.abs(column) < 1e100).all() for column in (*x, y, weights)))
    _require(not categories or np.isin(y, range(categories)).all())
    groups = None if data["groups"] is None else unpack_column(data["groups"], count)
    labels = unpack_labels(data["labels"], count)
    return Sample(np.array(x).reshape(width, count).T, y, weights, offset, labels, groups)
