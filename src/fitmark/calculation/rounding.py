"""What the rounding that a prompt allows can do to a number."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

Span = tuple[Any, Any]
"""The lowest and highest value, entry by entry."""

WORKING_DIGITS, WORKING_DECIMALS = 4, 2
ANSWER_DIGITS, ANSWER_DECIMALS = 3, 1
SUMMARY_DECIMALS, SUMMARY_DIGITS = 4, 3
_TIE = 1e-7


@dataclass(frozen=True)
class Rule:
    digits: int | None = None
    decimals: int | None = None
    from_summary: bool = True

    @property
    def is_strict(self) -> bool:
        """Asks for more than the usual working could give, so it binds the working too."""
        return (self.digits or 0) > WORKING_DIGITS or (self.decimals or 0) > SUMMARY_DECIMALS

    def _stated_unit(self, x: Any) -> Any:
        units = [digit(x, self.digits)] if self.digits else []
        units += [] if self.decimals is None else [np.full_like(x, 10.0**-self.decimals)]
        return np.minimum.reduce(units) if units else None

    def working_unit(self, x: Any) -> Any:
        usual = np.minimum(digit(x, WORKING_DIGITS), 10.0**-WORKING_DECIMALS)
        return np.minimum(usual, self._stated_unit(x)) if self.is_strict else usual

    def copied_unit(self, x: Any) -> Any:
        """The coarsest working allowed: four decimals, where that leaves enough digits."""
        unit, printed = self.working_unit(x), 10.0**-SUMMARY_DECIMALS
        allowed = self.from_summary and not self.is_strict
        return np.where(
            allowed & (printed <= digit(x, SUMMARY_DIGITS) * 1.001), np.maximum(unit, printed), unit
        )

    def typed(self, x: Any) -> Any:
        """A result, rounded as the prompt says."""
        stated = self._stated_unit(x)
        return round_to(x, self.working_unit(x) if stated is None else stated)

    def unshown_step(self, x: Any) -> Any:
        """The most that rounding one factor of x can move it."""
        relative = 5 * 10.0**-WORKING_DIGITS * np.abs(x)
        return np.minimum(np.minimum(relative, 5 * self.working_unit(x)), 10.0**-WORKING_DECIMALS)

    def answer_unit(self, x: Any) -> Any:
        stated = self._stated_unit(x)
        if stated is not None:
            return stated
        return np.minimum(digit(x, ANSWER_DIGITS), 10.0**-ANSWER_DECIMALS)

    def in_working(self, span: Span) -> Span:
        """Widen a step's span by every way of rounding or cutting it."""
        ends = np.array(span, float)
        unit = self.working_unit(ends)
        cut = np.trunc(ends / unit + np.sign(ends) * _TIE) * unit
        low, high = _hull(ends, [unit, unit / 10, self.copied_unit(ends)])
        return np.minimum(low, cut[0]), np.maximum(high, cut[1])

    def as_printed(self, x: Any, printed: str | None) -> Any:
        """What a student may copy from `summary()`, which shows x in that format."""
        if printed is None or not self.from_summary or self.is_strict:
            return x
        places = int(printed[1:-1])
        unit = np.full_like(x, 10.0**-places) if printed.endswith("f") else digit(x, places)
        return np.where(unit <= digit(x, SUMMARY_DIGITS) * 1.001, round_to(x, unit), x)[()]

    def in_answer(self, span: Span) -> Span:
        ends = np.array(span, float)
        unit = self.answer_unit(ends)
        return _hull(ends, [unit, unit / 10])


def digit(x: Any, place: int) -> Any:
    """The size of a unit in that significant digit."""
    return 10.0 ** (np.floor(np.log10(np.maximum(np.abs(x), 1e-300))) - place + 1)


def _hull(ends: Any, units: list[Any]) -> Span:
    # Python rounds a half to even and people round it up, so a tie may go either way.
    unit = np.array(units)
    low = np.floor(ends[0] / unit[:, 0] + 0.5 - _TIE) * unit[:, 0]
    high = np.floor(ends[1] / unit[:, 1] + 0.5 + _TIE) * unit[:, 1]
    return np.minimum(ends[0], low.min(axis=0)), np.maximum(ends[1], high.max(axis=0))


def round_to(x: Any, unit: Any) -> Any:
    """Round as a student would type it, with no binary dust."""
    if isinstance(x, float) and 0 < unit < math.inf:
        return np.float64(round(float(x), -round(math.log10(unit))))
    places = np.broadcast_to(-np.round(np.log10(unit)), np.shape(x))
    pairs = zip(np.ravel(x).tolist(), places.ravel().tolist(), strict=True)
    return np.reshape([round(value, int(n)) for value, n in pairs], np.shape(x))[()]
