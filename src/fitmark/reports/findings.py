"""What a class got wrong, and whether a named mistake explains it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fitmark.calculation.mistakes import GENERAL
from fitmark.reports.class_statistics import Answer, Item
from fitmark.results import Part, QuestionResult, StudentResult

RETEACH_SHARE = 0.1
HARD_BELOW = 0.6
UNEXPLAINED_SHARE = 0.25
CLUSTER_SHARE = 0.05
SMALL_CLASS = 20

LOSSES = {
    "full": "had full marks",
    "named": "made a named mistake",
    "other": "lost marks otherwise",
    "blank": "left it blank or had an error",
    "wait": "not marked yet",
}


@dataclass(frozen=True)
class MistakeCount:
    title: str
    examples: list[Answer]
    """One for each student who made it."""
    items: list[Item]
    message: str
    """What the first of them was told."""


@dataclass(frozen=True)
class Cluster:
    item: Item
    variable: str
    given: str
    examples: list[Answer]
    variants: int


@dataclass(frozen=True)
class Unexplained:
    item: Item
    examples: list[Answer]


def _lost_marks(question: QuestionResult) -> bool:
    return question.score is not None and question.score < question.max_score - 1e-9


def _faults(item: Item) -> Iterator[tuple[StudentResult, QuestionResult, Part]]:
    """Parts that were not right, unless a marker has since given full marks."""
    for student, question in item.answers:
        if question.hand_marked and not _lost_marks(question):
            continue
        for part in question.parts:
            if part.mistake or part.outcome in ("wrong", "partial"):
                yield student, question, part


def named_mistakes(items: Sequence[Item]) -> list[MistakeCount]:
    """Commonest first. A student who repeats a mistake counts once."""
    found: dict[tuple[str, str, int | None], list[tuple[Item, Answer, Part]]] = {}
    for item in items:
        for student, question, part in _faults(item):
            if part.mistake:
                title = part.mistake_title or part.mistake.replace("-", " ").capitalize()
                apart = item.number if part.mistake in GENERAL else None
                found.setdefault((part.mistake, title, apart), []).append(
                    (item, (student, question), part)
                )
    mistakes = []
    for (_, title, _), cases in found.items():
        examples: dict[str, Answer] = {}
        for _, answer, _ in cases:
            examples.setdefault(answer[0].student, answer)
        where = list({item.number: item for item, _, _ in cases}.values())
        mistakes.append(MistakeCount(title, list(examples.values()), where, cases[0][2].message))
    return sorted(mistakes, key=lambda mistake: -len(mistake.examples))


def worth_reteaching(mistakes: Sequence[MistakeCount], class_size: int) -> list[MistakeCount]:
    least = max(2, RETEACH_SHARE * class_size)
    return [mistake for mistake in mistakes if len(mistake.examples) >= least][:5]


def hard_questions(items: Sequence[Item]) -> list[Item]:
    """Hardest first."""
    hard = [
        (average, item.number, item)
        for item in items
        if (average := item.average) is not None and average < HARD_BELOW and len(item.scores) >= 2
    ]
    return [item for _, _, item in sorted(hard)[:5]]


def _sameness(part: Part) -> tuple[object, ...]:
    if part.number is None or not math.isfinite(part.number):
        # Different fits can share one description, but are then told different things.
        return part.variable, " ".join(part.given.casefold().split()), part.message
    # Three figures, so that rounding does not split a group. AICs differ only in the fourth.
    return part.variable, float(
        f"{part.number:.3g}" if abs(part.number) < 100 else round(part.number)
    )


def clusters(items: Sequence[Item], students: Sequence[StudentResult]) -> list[Cluster]:
    """The same wrong answer from several students, with no named mistake. Largest first."""
    least = 2 if len(students) < SMALL_CLASS else 3
    sitting = Counter(student.variant for student in students)
    found = []
    for item in items:
        groups: dict[tuple[object, ...], list[tuple[Answer, Part]]] = {}
        for student, question, part in _faults(item):
            if not part.mistake and (part.given or part.number is not None):
                groups.setdefault(_sameness(part), []).append(((student, question), part))
        for group in groups.values():
            variants = {student.variant for (student, _), _ in group}
            if len(group) >= max(least, CLUSTER_SHARE * sum(sitting[v] for v in variants)):
                spellings = Counter(part.given or f"{part.number:g}" for _, part in group)
                given, variable = spellings.most_common(1)[0][0], group[0][1].variable
                examples = [answer for answer, _ in group]
                found.append(Cluster(item, variable, given, examples, len(variants)))
    return sorted(found, key=lambda cluster: -len(cluster.examples))


def unexplained(items: Sequence[Item]) -> list[Unexplained]:
    """Questions that many got wrong with no named mistake: on variants, their numbers differ."""
    found = []
    for item in items:
        wrong = {s.student: (s, q) for s, q, part in _faults(item) if not part.mistake}
        if len(wrong) >= max(3, UNEXPLAINED_SHARE * len(item.answers)):
            found.append(Unexplained(item, list(wrong.values())))
    return sorted(found, key=lambda entry: -len(entry.examples))


def breakdown(item: Item) -> dict[str, int]:
    """How many students fall under each key of `LOSSES`, leaving out those with none."""
    counts = Counter(_loss(question) for _, question in item.answers)
    return {kind: counts[kind] for kind in LOSSES if counts[kind]}


def _loss(question: QuestionResult) -> str:
    if question.score is None:
        return "wait"
    if not _lost_marks(question):
        return "full"
    if question.mistake or any(part.mistake for part in question.parts):
        return "named"
    return "blank" if question.outcome in ("unanswered", "error") else "other"
