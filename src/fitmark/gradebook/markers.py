"""Figures for comparing the people who marked a question."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, stdev

from fitmark.gradebook.markbook import MarkBook


@dataclass(frozen=True)
class MarkerFigures:
    question: str
    marker: str
    count: int
    mean: float
    sd: float | None
    others_mean: float | None
    """Of the marks that everybody else gave on this question."""


def compare_markers(book: MarkBook) -> list[MarkerFigures]:
    """From the marks in force. A group's answer counts once."""
    given: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for answer in book.answers():
        mark, score = answer.mark, answer.result.score
        first = all(answer.student < partner for partner in answer.partners)
        if mark and first and score is not None and (mark.ticks, mark.points) != (None, None):
            given[answer.question][mark.marker].append(score)
    figures = []
    for question, by_marker in given.items():
        for marker, marks in sorted(by_marker.items()):
            others = [each for who, theirs in by_marker.items() if who != marker for each in theirs]
            sd = stdev(marks) if len(marks) > 1 else None
            rest = fmean(others) if others else None
            figures.append(MarkerFigures(question, marker, len(marks), fmean(marks), sd, rest))
    return figures
