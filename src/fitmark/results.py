"""Marks as plain data, from one answer up to a whole submission."""

from dataclasses import dataclass
from datetime import datetime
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
Status = Literal["graded", "review", "failed", "missing"]


@dataclass(frozen=True)
class Part:
    """The verdict on one `expect`. The student reads it, so it holds no expected value."""

    variable: str
    outcome: Outcome
    credit: float | None
    """From 0 to 1, or None when it waits for a person or a repaired key."""
    given: str = ""
    """The student's answer as short plain text. Untrusted."""
    message: str = ""
    """Markdown with $maths$."""
    mistake: str | None = None
    """A stable name, such as "odds-for-probability"."""
    mistake_title: str | None = None
    number: float | None = None
    """The answer, when it was read as one number."""
    weight: float = 1.0
    """Its share of the question, against the weights of the other parts."""


@dataclass(frozen=True)
class Verdict:
    """The verdict on one test cell, whose parts share its points."""

    outcome: Outcome
    credit: float | None
    mistake: str | None = None
    parts: tuple[Part, ...] = ()
    key_error: str | None = None
    """Why the key failed. For the instructor only."""
    recognised: tuple[int, ...] = ()
    """For a plot, the positions of the scheme's items that it was found to meet."""


@dataclass(frozen=True)
class Note:
    """Plain text, which may quote the student's own file names."""

    text: str
    review: bool = False
    """A person should look at this submission."""
    private: bool = False
    """For the instructor only: never shown in feedback."""


@dataclass(frozen=True)
class Tick:
    """One point of a marking scheme, as a marker left it for one answer."""

    text: str
    points: float
    earned: bool


@dataclass(frozen=True)
class QuestionResult:
    id: str
    notebook: str
    title: str
    outcome: Outcome
    score: float | None
    """None while it waits for a hand mark or a repaired key."""
    max_score: float
    kind: Literal["key", "plain", "manual"] = "key"
    mistake: str | None = None
    parts: tuple[Part, ...] = ()
    message: str = ""
    """Markdown for the student: a verdict with no parts, or why it waits or was overruled."""
    comment: str = ""
    """The marker's comment, in Markdown."""
    hand_marked: bool = False
    recognised: tuple[int, ...] = ()
    """The positions in the scheme of the points that a plot was found to meet."""
    ticks: tuple[Tick, ...] = ()
    """The points earned and missed, when it was marked by its scheme."""


@dataclass(frozen=True)
class StudentResult:
    student: str
    status: Status
    score: float | None
    """Marks so far, after any penalty. None when failed or missing."""
    max_score: float
    name: str = ""
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    penalty: float = 0.0
    penalty_reason: str = ""
    handed_in: datetime | None = None
    variant: int | None = None
    release: str = ""
    """The release that the work was marked on."""

    @property
    def waiting(self) -> tuple[QuestionResult, ...]:
        """A question that is worth nothing holds nobody up."""
        return tuple(each for each in self.questions if each.score is None and each.max_score)

    @property
    def final(self) -> bool:
        return self.status == "graded" and not self.waiting
