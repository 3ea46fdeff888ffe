"""Classical item statistics. A mark that is still waiting is left out, never counted as 0."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, ndtri

from fitmark.results import QuestionResult, StudentResult

MIN_FOR_DISTRIBUTION = 5
MIN_FOR_CORRELATION = 20
MIN_QUESTIONS = 3
SETTLED = 0.9
"""The share of students for whom a question must be marked before it counts in totals."""

_NUMBERED = re.compile(r"(\d{1,3}(?:\.\d{1,2})?[a-z]?)[.)] +(.+)")

Answer = tuple[StudentResult, QuestionResult]


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass
class Item:
    """One question, across the class."""

    number: int
    title: str
    max_score: float
    answers: list[Answer]
    label: str = ""
    """Its number in the notebook, or else its position."""
    short_title: str = ""
    """Without that number."""
    discrimination: Estimate | None = None

    @property
    def scores(self) -> list[float]:
        return [question.score for _, question in self.answers if question.score is not None]

    @property
    def average(self) -> float | None:
        """As a share of the marks on offer. None until half are marked: blanks are marked first."""
        scores = self.scores
        if not self.max_score or len(scores) < len(self.answers) / 2:
            return None
        return sum(scores) / len(scores) / self.max_score


@dataclass(frozen=True)
class ClassStatistics:
    students: list[StudentResult]
    """Those with a score."""
    items: list[Item]
    counted: list[Item]
    """The questions that make up `totals`."""
    totals: list[float]
    """Before penalties, for each student who has a mark on every counted question."""
    attempts: list[float]
    """The totals that are not of blank submissions, on which α and discrimination rest."""
    alpha: Estimate | None

    @property
    def out_of(self) -> float:
        return sum(item.max_score for item in self.counted)

    @property
    def mean(self) -> float:
        return float(np.mean(self.totals))

    @property
    def sd(self) -> float:
        return float(np.std(self.totals, ddof=1))

    @property
    def quartiles(self) -> list[float]:
        return np.quantile(self.totals, [0.25, 0.5, 0.75]).tolist()

    @property
    def chance(self) -> float:
        """How far from 0 the correlation of unrelated marks can be, 95% of the time."""
        return math.tanh(ndtri(0.975) / math.sqrt(len(self.attempts) - 3))

    @property
    def measurement_error(self) -> float | None:
        if self.alpha is None or self.alpha.value <= 0:
            return None
        return float(np.std(self.attempts, ddof=1)) * math.sqrt(max(1 - self.alpha.value, 0))


def class_statistics(results: Sequence[StudentResult]) -> ClassStatistics:
    students = [result for result in results if result.score is not None]
    items = _items(students)
    # Work that was marked as a whole has no questions, and none will ever come.
    enough = SETTLED * sum(bool(student.questions) for student in students)
    counted = [item for item in items if item.max_score and len(item.scores) >= enough]
    columns = [{s.student: q.score for s, q in item.answers} for item in counted]
    complete = [
        student
        for student in students
        if counted and all(column.get(student.student) is not None for column in columns)
    ]
    rows = [[column[student.student] for column in columns] for student in complete]
    scores = np.array(rows, dtype=float).reshape(len(complete), len(counted))
    totals = scores.sum(axis=1)
    # One row of zeros would make every question seem to agree with every other.
    scores = scores[np.array([not is_blank(student) for student in complete], dtype=bool)]
    attempts = scores.sum(axis=1)
    alpha = None
    if len(attempts) >= MIN_FOR_CORRELATION and len(counted) >= MIN_QUESTIONS:
        alpha = _alpha(scores)
        for item, column in zip(counted, scores.T, strict=True):
            item.discrimination = _correlation(column, attempts - column)
    return ClassStatistics(students, items, counted, totals.tolist(), attempts.tolist(), alpha)


def is_blank(student: StudentResult) -> bool:
    return bool(student.questions) and all(
        question.outcome == "unanswered" and not question.score for question in student.questions
    )


def _items(students: Sequence[StudentResult]) -> list[Item]:
    answers: dict[tuple[str, str], list[Answer]] = {}
    for student in students:
        for question in student.questions:
            answers.setdefault((question.notebook, question.id), []).append((student, question))
    several = len({notebook for notebook, _ in answers}) > 1
    items = []
    for number, given in enumerate(answers.values(), start=1):
        question = given[0][1]
        title = (question.title or question.id) + (f" ({question.notebook})" if several else "")
        items.append(Item(number, title, question.max_score, given, str(number), title))
    numbered = [match for item in items if (match := _NUMBERED.fullmatch(item.title))]
    if len({match[1] for match in numbered}) == len(items):
        for item, match in zip(items, numbered, strict=True):
            item.label, item.short_title = match.groups()
    return items


def _varies(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > 1e-9)


def _correlation(first: np.ndarray, second: np.ndarray) -> Estimate | None:
    """Pearson's, with Fisher's interval."""
    if not (_varies(first) and _varies(second)):
        return None
    r = float(np.corrcoef(first, second)[0, 1])
    centre = math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))
    margin = ndtri(0.975) / math.sqrt(len(first) - 3)
    return Estimate(r, math.tanh(centre - margin), math.tanh(centre + margin))


def _alpha(scores: np.ndarray) -> Estimate | None:
    """Cronbach's, with Feldt's interval."""
    students, questions = scores.shape
    totals = scores.sum(axis=1)
    if not _varies(totals):
        return None
    alpha = questions / (questions - 1) * (1 - scores.var(axis=0).sum() / totals.var())
    ratios = fdtri(students - 1, (students - 1) * (questions - 1), [0.975, 0.025])
    low, high = 1 - (1 - alpha) * ratios
    return Estimate(float(alpha), float(low), float(high))
