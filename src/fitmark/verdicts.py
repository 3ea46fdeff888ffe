"""What marking says about an answer, as plain data."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal[
    "correct",
    "follow_through",
    "partial",
    "mistake",
    "wrong",
    "unanswered",
    "error",
    "manual",
    "key_error",
]


@dataclass(frozen=True)
class Part:
    """The verdict on one `expect`. The student reads it, so it holds no expected value."""

    variable: str
    outcome: Outcome
    credit: float | None
    """From 0 to 1, or None when the key failed."""
    given: str = ""
    """The student's answer as short plain text. Untrusted."""
    message: str = ""
    """Markdown with $maths$."""
    mistake: str | None = None
    """A stable name, such as "odds-for-probability"."""
    mistake_title: str | None = None
    number: float | None = None
    """The answer, when it was read as one number."""


@dataclass(frozen=True)
class Verdict:
    """The verdict on one test cell, whose parts share its points."""

    outcome: Outcome
    credit: float | None
    mistake: str | None = None
    parts: tuple[Part, ...] = ()
    key_error: str | None = None
    """Why the key failed. For the instructor only."""
