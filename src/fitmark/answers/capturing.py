"""Turns whatever a variable holds into bounded JSON. Runs in the student's process."""

import json
import math
import numbers
import types
import warnings
from collections import abc
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.from_sklearn import read_sklearn
from fitmark.answers.from_statsmodels import read_statsmodels
from fitmark.answers.packing import pack, pack_column, pack_labels
from fitmark.answers.values import Fitted, NotFitted, Other, Sample

MAX_BYTES = 1_000_000
MAX_SAMPLE_BYTES = 6_000_000
"""For the rows behind an answer's fits, on top of MAX_BYTES."""
MAX_CELLS = 50_000
MAX_TEXT = 10_000
MAX_DEPTH = 6
KINDS = {Fitted: "fitted", NotFitted: "not_fitted", Other: "other"}


class _TooLarge(Exception):
    pass


def capture(value: object) -> Any:
    """`value` as JSON data. It never raises or prints, and leaves `value` as it was.

    Only contents are read, so an object's own idea of equality never reaches the marker. A value
    past MAX_CELLS, MAX_TEXT, MAX_DEPTH or MAX_BYTES is recorded as too large.
    """
    walk = _Walk()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            data = walk.take(value, 0)
        if len(json.dumps(data, allow_nan=False)) > MAX_BYTES + walk.sample_bytes:
            raise _TooLarge
    except _TooLarge:
        return walk.record(Other(_type_name(value), "too_large"))
    except (Exception, SystemExit):
        return walk.record(Other(_type_name(value)))
    return data


class _Walk:
    def __init__(self) -> None:
        self.cells = 0
        self.sample_bytes = 0

    def spend(self, cells: int) -> None:
        self.cells += cells
        if self.cells > MAX_CELLS:
            raise _TooLarge

    def take(self, value: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise _TooLarge
        # Not isinstance, which believes an object's own __class__.
        kind = type(value)
        if value is None:
            return None
        if value is ...:
            return {"kind": "ellipsis"}
        if issubclass(kind, (bool, np.bool_)):
            return bool(value)
        if issubclass(kind, str):
            self.spend(str.__len__(value) // 20)
            if str.__len__(value) > MAX_TEXT:
                raise _TooLarge
            return _text(value)
        if value is pd.NA or issubclass(kind, (numbers.Real, Decimal)):
            return _number(value)
        if issubclass(kind, pd.DataFrame):
            self.spend(value.size)
            return {
                "kind": "frame",
                "values": self.array(value.to_numpy(), depth, paid=True),
                "index": self.labels(value.index),
                "columns": self.labels(value.columns),
            }
        if issubclass(kind, pd.Series):
            return {
                "kind": "series",
                "values": self.array(value.to_numpy(), depth),
                "index": self.labels(value.index),
                "name": self.label(value.name),
            }
        if issubclass(kind, (np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)):
            return self.array(value, depth)
        if issubclass(kind, abc.Mapping):
            self.spend(len(value))
            keys = [self.label(key) for key in value]
            return {"kind": "dict", "keys": keys, "items": self.each(value.values(), depth)}
        if issubclass(kind, (set, frozenset)):
            self.spend(len(value))
            # Sorted, because a set's own order changes from run to run.
            return {"kind": "set", "items": sorted(map(self.label, value), key=repr)}
        if issubclass(kind, (list, tuple, range, abc.MappingView)):
            self.spend(len(value))
            name = "tuple" if issubclass(kind, tuple) else "list"
            return {"kind": name, "items": self.each(value, depth)}
        model = _model(value)
        if isinstance(model, Fitted):
            self.spend(MAX_CELLS // 50)
        return self.record(model or Other(_type_name(value)))

    def each(self, items: abc.Iterable[Any], depth: int) -> list[Any]:
        return [self.take(item, depth + 1) for item in items]

    def array(self, value: Any, depth: int, paid: bool = False) -> dict[str, Any]:
        self.spend(0 if paid else value.size)
        array = np.asarray(value)
        if isinstance(value, np.ma.MaskedArray):
            array = np.where(np.ma.getmaskarray(value), np.nan, array)
        data = {"kind": "array", "shape": list(array.shape)}
        if array.dtype.kind in "biuf":
            dtype = "bool" if array.dtype.kind == "b" else "float"
            return data | {"dtype": dtype, "cells": pack(array)}
        return data | {"dtype": "object", "cells": self.each(array.flat, depth)}

    def labels(self, index: pd.Index) -> list[Any] | None:
        if len(index) > MAX_CELLS:
            raise _TooLarge
        if isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1:
            return None
        return [self.label(item) for item in index.tolist()]

    def label(self, value: Any, depth: int = 0) -> Any:
        if issubclass(type(value), tuple) and depth == 0:
            return {"kind": "tuple", "items": [self.label(item, 1) for item in value[:MAX_DEPTH]]}
        if value is None or issubclass(type(value), (str, numbers.Real, Decimal, np.bool_)):
            return self.take(value, 0)
        return str(value) if type(value) in (pd.Interval, pd.Timestamp) else _type_name(value)

    def record(self, value: Any) -> Any:
        if isinstance(value, Sample):
            return self.sample(value)
        if is_dataclass(value):
            parts = {field.name: self.record(getattr(value, field.name)) for field in fields(value)}
            return {"kind": KINDS[type(value)]} | parts
        if isinstance(value, np.ndarray):
            return pack(value)
        if isinstance(value, tuple):
            return [self.record(item) for item in value]
        if isinstance(value, float):
            return _number(value)
        return _text(value[:200]) if isinstance(value, str) else value

    def sample(self, sample: Sample) -> dict[str, Any] | None:
        columns = (*sample.x.T, sample.y, sample.weights, sample.offset)
        data = {
            "rows": len(sample.y),
            "columns": [pack_column(column) for column in columns],
            "labels": pack_labels(sample.labels),
            "groups": None if sample.groups is None else pack_column(sample.groups),
        }
        size = len(json.dumps(data))
        if self.sample_bytes + size > MAX_SAMPLE_BYTES:
            return None
        self.sample_bytes += size
        return data


def _number(value: Any) -> Any:
    try:
        number = math.nan if value is pd.NA else float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        return {"kind": "number", "text": str(number)}
    exact = issubclass(type(value), numbers.Integral) and abs(number) < 2**53
    return int(number) if exact else number


def _model(value: Any) -> Fitted | NotFitted | Other | None:
    if type(value) in (types.MethodType, types.BuiltinMethodType):
        return NotFitted("method", str(value.__name__)[:100])
    libraries = {str(kind.__module__).partition(".")[0] for kind in type(value).__mro__}
    if "statsmodels" in libraries:
        return read_statsmodels(value)
    return read_sklearn(value) if "sklearn" in libraries else None


def _text(value: str) -> str:
    # A lone surrogate is legal in Python and not in UTF-8.
    return str.encode(value, errors="replace").decode()


def _type_name(value: object) -> str:
    return _text(vars(type)["__name__"].__get__(type(value))[:100])
