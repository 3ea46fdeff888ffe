"""A step whose value is an option, not a number."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fitmark.calculation.quantity import Quantity


@dataclass(frozen=True)
class Reason:
    sentence: str
    name: str | None = None
    title: str | None = None


@dataclass(eq=False, repr=False)
class Choice(Quantity):
    form: Literal["letter", "letters", "label"] = "letter"
    reasons: Mapping[str, Reason] = field(default_factory=dict)
    varies: bool = False
    """The right option is worked out, so each reason is for when its option is wrong."""
