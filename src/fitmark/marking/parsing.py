"""Reads a student's answer as numbers, and lines it up with the entries that were asked for."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursetools import numbers_in
from fitmark.answers import Fitted, NotFitted, Other
from fitmark.answers.values import label
from fitmark.calculation.evaluation import LONGEST_COPIED
from fitmark.calculation.quantity import Quantity, Value
from fitmark.models.names import squashed

Axis = tuple[str, ...] | None
Order = list[int | None]
"""For each entry asked for, its place in the student's answer."""

_MOST_SHOWN = 12
_CELLS = ("tn", "fp", "fn", "tp")
_TOTALS = ("all", "total", "totals")
_NO = re.compile(r"(?<![a-z\d.])(0|false|no|not|non\w*|neg|negative|un\w{4,})(?![a-z\d.])")
_MOST_REORDERED = 4


class Unreadable(Exception):
    """The message completes "it ...", and may hold the student's text."""


class InOwnWords(Unreadable):
    """Words that may well be an answer, but only a person can say which."""


@dataclass(frozen=True)
class Parsed:
    numbers: np.ndarray
    labels: tuple[Axis, ...]

    @cached_property
    def number(self) -> float | None:
        return float(self.numbers.item()) if self.numbers.size == 1 else None

    @cached_property
    def text(self) -> str:
        if self.number is not None:
            return short(self.number)
        if self.numbers.size > _MOST_SHOWN * 2:
            return f"{self.numbers.size:,} numbers"
        flat = self.squeezed()
        if flat.numbers.ndim == 1 and flat.labels[0]:
            pairs = zip(flat.labels[0], flat.numbers, strict=True)
            return ", ".join(f"{name[:30]}: {short(x)}" for name, x in pairs)
        return _nested(flat.numbers)

    def squeezed(self) -> "Parsed":
        axes = zip(self.labels, self.numbers.shape, strict=True)
        return Parsed(self.numbers.squeeze(), tuple(names for names, size in axes if size != 1))


def short(x: float, digits: int = 6) -> str:
    text = f"{x:.2f}".rstrip("0").rstrip(".") if 1e3 <= abs(x) < 1e12 else f"{x:.{digits}g}"
    return "0" if text == "-0" else text


def _nested(numbers: Any) -> str:
    return f"[{', '.join(map(_nested, numbers))}]" if np.ndim(numbers) else short(numbers)


def typed_unit(numbers: Any) -> Any:
    """The last place in which each number was typed, as far as its digits show."""
    places = [Decimal(f"{x:.8g}").normalize().as_tuple().exponent for x in np.ravel(numbers)]
    return np.clip(10.0 ** np.reshape(places, np.shape(numbers)), math.ulp(0), 1)


def is_blank(value: Any) -> bool:
    return value is None or value is ... or (isinstance(value, str) and not value.strip())


def describe(value: Any) -> str:
    """Any answer as short plain text."""
    if isinstance(value, (Fitted, NotFitted, Other)):
        return value.type[:60]
    text = " ".join((repr(value) if isinstance(value, str) else str(value)).split())
    return text if len(text) <= 80 else text[:79] + "…"


def read(value: Any, scale: str | None = None) -> Parsed:
    """`scale` matters for "16.9%", which is 16.9 only where a percentage was asked for."""
    if isinstance(value, dict) and value and all(isinstance(x, dict) for x in value.values()):
        value = pd.DataFrame({name: pd.Series(x, dtype=object) for name, x in value.items()})
    labels: tuple[Axis, ...] = ()
    if isinstance(value, (pd.Series, pd.DataFrame)):
        labels = tuple(axis_labels(axis) for axis in value.axes)
    elif isinstance(value, dict):
        labels = (tuple(map(label, value)),)
    try:
        numbers = np.array(_numbers(value, scale), float)
    except ValueError:
        raise Unreadable("holds lists of different lengths") from None
    if numbers.size == 0:
        raise Unreadable("is empty")
    if not np.isfinite(numbers).any():
        raise Unreadable("is NaN or infinite. Look for a log of 0, or a missing value")
    return Parsed(numbers, labels + (None,) * (numbers.ndim - len(labels)))


def axis_labels(axis: pd.Index) -> Axis:
    return None if isinstance(axis, pd.RangeIndex) and axis.start == 0 else tuple(map(label, axis))


def _numbers(value: Any, scale: str | None) -> Any:
    if isinstance(value, (pd.Series, pd.DataFrame)):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        # A column of True and False is a column of 1 and 0.
        kinds = "fiub" if value.size > 1 else "fiu"
        return value if value.dtype.kind in kinds else _numbers(value.tolist(), scale)
    if isinstance(value, (bool, np.bool_)):
        raise Unreadable("holds True or False, not a number")
    if isinstance(value, (int, float)):
        return float(value) if abs(value) < 1e308 else np.nan
    if isinstance(value, str):
        return _from_text(value, scale)
    if isinstance(value, (list, tuple, dict)):
        items = [_numbers(x, scale) for x in (value.values() if isinstance(value, dict) else value)]
        # A number may sit beside a one-element array.
        alone = all(isinstance(x, float) or np.array(x, float).size == 1 for x in items)
        return [np.array(x, float).item() for x in items] if alone else items
    if isinstance(value, set):
        raise Unreadable("is a set, which has no order. Use a list")
    if isinstance(value, Fitted):
        raise Unreadable("is a fitted model, not a number")
    if isinstance(value, NotFitted) and value.what == "method":
        raise Unreadable("is a method that has not been called. Add the brackets")
    if isinstance(value, Other) and value.why == "too_large":
        raise Unreadable("is far larger than the answer could be")
    if isinstance(value, Other) and value.why == "unknown":
        raise Unreadable(f"is a {describe(value)}, not a number")
    raise Unreadable("holds something other than numbers")


def _from_text(text: str, scale: str | None) -> float | list[float]:
    if scale == "odds":
        # Odds of "1 in 5" may be 1/5 or 1/4.
        if re.search(r"\d (in|out of) \d", text):
            raise InOwnWords("gives odds as a chance")
        text = text.replace(" to ", ":")
    try:
        numbers = numbers_in(text, in_per_cent=scale == "percent")
    except ValueError:
        guesses = re.split(r"\b(?:or|maybe)\b", text)
        is_one_answer = sum(bool(re.search(r"\d", each)) for each in guesses) == 1
        unclear = InOwnWords if is_one_answer else Unreadable
        raise unclear("is text that does not spell a number") from None
    return numbers if len(numbers) > 1 else numbers[0]


@dataclass(frozen=True)
class Arrangement:
    numbers: np.ndarray
    """In the shape that was asked for, with NaN for an entry that is missing."""
    by_label: bool = False


def arrangements(given: Parsed, wanted: Value, answer: Quantity) -> Iterator[Arrangement]:
    """Each fair way to set the answer against the entries of `wanted`. None if it cannot be."""
    shape = np.shape(wanted.point)
    if math.prod(shape) == 1 and given.number is not None:
        yield Arrangement(given.numbers.reshape(shape))
        return
    if given.numbers.ndim != len(shape):
        given = given.squeezed()
    if len(shape) == 2 and given.numbers.shape == (math.prod(shape),):
        names = _CELLS if answer.scale == "matrix" else None
        for order, _ in _orders(given.labels[0], given.numbers.size, names, given.numbers.size):
            yield Arrangement(_take(given.numbers, [order], np.nan).reshape(shape))
    if given.numbers.ndim != len(shape) or not shape:
        return
    if answer.last_may_be is not None and given.numbers.shape == (shape[0] + 1,):
        rest = np.flatnonzero(~np.isclose(given.numbers, answer.last_may_be, atol=2e-4))
        rest = rest if len(rest) == shape[0] else np.arange(shape[0] + 1)
        names_given = given.labels[0] and tuple(given.labels[0][i] for i in rest)
        given = Parsed(given.numbers[rest], (names_given,))

    found = list(_arranged(given, wanted, answer))
    if len(shape) == 2 and not any(each.by_label for each in found):
        # On its side, a table is clear if its labels or its shape show which way it lies.
        turned = _arranged(Parsed(given.numbers.T, given.labels[::-1]), wanted, answer)
        found = [each for each in turned if each.by_label or not found] or found
    yield from found


def _arranged(given: Parsed, wanted: Value, answer: Quantity) -> Iterator[Arrangement]:
    shape = np.shape(wanted.point)
    names = wanted.labels or (None,) * len(shape)
    axes = zip(given.labels, given.numbers.shape, names, shape, strict=True)
    # A cross-table leaves out a row or column in which nothing falls.
    counts = answer.exact and len(shape) == 2
    missing = 0 if counts else np.nan
    ways = ((counts and _own_labels(*axis)) or _orders(*axis) for axis in axes)
    for orders in itertools.product(*ways):
        numbers = _take(given.numbers, [order for order, _ in orders], missing)
        yield Arrangement(numbers, all(by_label for _, by_label in orders))


def _take(numbers: np.ndarray, orders: list[Order], missing: float) -> np.ndarray:
    if all(order == list(range(size)) for order, size in zip(orders, numbers.shape, strict=True)):
        return numbers
    padded = np.pad(numbers, (0, 1), constant_values=missing)
    return padded[np.ix_(*([-1 if i is None else i for i in order] for order in orders))]


def _orders(given: Axis, size: int, wanted: Axis, count: int) -> list[tuple[Order, bool]]:
    in_place: list[tuple[Order, bool]] = [(list(range(size)), False)] if size == count else []
    if given is None:
        return in_place
    order: Order = _by_label(given, wanted) if wanted else [None] * count
    if None not in order:
        # Codes from 0 may happen to look like the categories' own names.
        coded = given == tuple(map(str, range(size))) and size == count
        return [(order, True), *(in_place if coded else [])]
    if size == count and all(name.isdecimal() and len(name) < 10 for name in given):
        codes = sorted(range(size), key=lambda i: int(given[i]))
        return [(list(codes), False), *in_place]
    if any(place is not None for place in order):
        if size != count:
            return [(order, True)] if size < count else []
        spare = iter(sorted(set(range(size)) - set(order)))
        return [([next(spare) if place is None else place for place in order], False)]
    return in_place


def _own_labels(given: Axis, size: int, wanted: Axis, count: int) -> list[tuple[Order, bool]]:
    """A cross-table in the student's own words, which pandas puts in alphabetical order."""
    if not given or not wanted or count > _MOST_REORDERED:
        return []
    places = [at for at, name in enumerate(given) if _loose(name) not in _TOTALS]
    names = [given[at] for at in places]
    known = None not in _by_label(wanted, tuple(names))
    if known or len(places) > count or all(name.isdecimal() for name in names):
        return []
    negative = [at for at in places if _NO.search(given[at].casefold())]
    if tuple(map(_loose, wanted)) == ("0", "1") and len(negative) == 1:
        return [([negative[0], next((at for at in places if at not in negative), None)], False)]
    if names != sorted(names):
        return [(list(places), False)] if len(places) == count else []
    spare = [None] * (count - len(places))
    return [(list(order), False) for order in itertools.permutations([*places, *spare])]


def _by_label(given: tuple[str, ...], wanted: tuple[str, ...]) -> Order:
    order: Order = [None] * len(wanted)
    spellings = (str, _loose, squashed) if len(given) <= LONGEST_COPIED else (str,)
    for spelling in spellings:
        taken = set(order)
        places: dict[str, int | None] = {}
        for place, name in enumerate(given):
            if place not in taken:
                places[spelling(name)] = None if spelling(name) in places else place
        order = [
            places.pop(spelling(name), None) if place is None else place
            for name, place in zip(wanted, order, strict=True)
        ]
        if None not in order:
            break
    return order


def _loose(name: str) -> str:
    name = "".join(name.casefold().split())
    return {"true": "1", "false": "0"}.get(name, name)
