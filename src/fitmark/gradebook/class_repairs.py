"""What a repair for the whole class does to one student's mark."""

import re
from dataclasses import replace

from fitmark.gradebook.ledger import Repair
from fitmark.results import Part, QuestionResult

_REASONS = {
    "everybody": "Everybody was given the marks for this question.",
    "drop": "This question does not count.",
}


def with_credit(question: QuestionResult, answer: str, repairs: list[Repair]) -> QuestionResult:
    """Credit for a mistake or an answer. It never lowers a mark."""
    credits = [repair for repair in repairs if repair.kind in ("mistake", "answer")]
    if question.score is None or not credits:
        return question
    score = question.score
    weights = sum(part.weight for part in question.parts)
    used = []
    for part in question.parts:
        best = max((r for r in credits if _fits(r, part)), key=lambda r: r.credit, default=None)
        if best and (gain := best.credit - (part.credit or 0)) > 0:
            score += gain * question.max_score * part.weight / weights
            used.append(best)
    for repair in credits:
        whole = repair.credit * question.max_score
        if repair.kind == "answer" and repair.match == answer and whole > score:
            score = whole
            used.append(repair)
    if not used:
        return question
    reasons = dict.fromkeys(repair.reason or "This answer was given credit." for repair in used)
    return rescored(question, min(score, question.max_score), " ".join(reasons))


def for_everybody(question: QuestionResult, repairs: list[Repair]) -> QuestionResult:
    """The later of giving a question's marks and dropping it, which goes over any hand mark."""
    repair = next((each for each in reversed(repairs) if each.kind in _REASONS), None)
    if repair is None:
        return question
    reason = repair.reason or _REASONS[repair.kind]
    if repair.kind == "drop":
        outcome = "unanswered" if question.score is None else question.outcome
        dropped = replace(question, outcome=outcome, score=0.0, max_score=0.0, ticks=())
        return replace(dropped, hand_marked=True, message=reason)
    if question.score is not None and question.score >= question.max_score:
        return question
    return replace(rescored(question, question.max_score, reason), ticks=())


def rescored(question: QuestionResult, score: float, reason: str) -> QuestionResult:
    score = round(score, 6)
    if score == question.score:
        return replace(question, hand_marked=True, message=reason or question.message)
    marked = replace(question, score=score, hand_marked=True, message=reason)
    if score >= question.max_score:
        return replace(marked, outcome="correct")
    return replace(marked, outcome="partial" if score else "wrong")


def _fits(repair: Repair, part: Part) -> bool:
    if repair.kind == "mistake":
        return part.mistake == repair.match
    if part.given and part.given.casefold().split() == repair.match.casefold().split():
        return True
    try:
        number = float(repair.match)
    except ValueError:
        return False
    # To the figures that were typed, but at least three: "1" must not take in 0.6.
    figures = max(3, len(re.sub(r"[eE].*|\D", "", repair.match).lstrip("0")))
    return part.number is not None and f"{part.number:.{figures}g}" == f"{number:.{figures}g}"
