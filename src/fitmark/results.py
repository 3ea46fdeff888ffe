"""A student's marks as the commands, pages and exports see them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fitmark.verdicts import Outcome, Part

Status = Literal["graded", "review", "failed", "missing"]


@dataclass(frozen=True)
class Note:
    """Plain text, which may quote the student's own file names."""

    text: str
    review: bool = False
    """A person should look at this submission."""
    private: bool = False
    """For the instructor only: never shown in feedback."""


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
    """Markdown for the student, on a question that has no parts."""
    comment: str = ""
    """The marker's comment, in Markdown."""
    hand_marked: bool = False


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

    @property
    def waiting(self) -> tuple[QuestionResult, ...]:
        return tuple(question for question in self.questions if question.score is None)

    @property
    def final(self) -> bool:
        return self.score is not None and not self.waiting
