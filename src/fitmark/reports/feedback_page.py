"""One student's feedback, as a page that needs no script and no network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from fitmark.reports.blocks import given_blocks, solution_blocks, work_blocks
from fitmark.reports.rendering import anchor, render
from fitmark.results import Outcome, Part, QuestionResult, StudentResult

__all__ = ["Section", "anchor", "feedback_page"]

Tone = Literal["full", "part", "none", "wait"]

_VERDICTS: dict[Outcome, tuple[Tone, str]] = {
    "correct": ("full", "Correct"),
    "follow_through": ("full", "Right method"),
    "partial": ("part", "Partly right"),
    "mistake": ("none", "Not right"),
    "wrong": ("none", "Not right"),
    "unanswered": ("none", "Not answered"),
    "error": ("none", "Your code stopped"),
    "manual": ("wait", "Waiting for your marker"),
    "key_error": ("wait", "Our problem, not yours"),
}
_UNREADABLE = "Could not be read"
_HEADING = re.compile(r"\A\s*#{1,6} +(.*)")


@dataclass(frozen=True)
class Section:
    question: QuestionResult
    prompt: str
    """The instructor's Markdown."""
    given: Sequence[dict[str, Any]] = ()
    """Outputs that show this student's own values, as part of the prompt."""
    work: Sequence[dict[str, Any]] = ()
    """The student's cells, as `inert_cell` returned them."""
    worked: Sequence[str] = ()
    """Worked steps in Markdown. Leave out unless solutions are being handed back."""
    model_answer: Sequence[dict[str, Any]] = ()
    """The solution cells. Leave out unless solutions are being handed back."""


def feedback_page(title: str, result: StudentResult, sections: Sequence[Section]) -> str:
    """The total is the whole assignment's, even when `sections` are those of one notebook."""
    questions = [_question(section) for section in sections]
    return render(
        "feedback",
        title=title,
        result=result,
        # Never the status: a private note can be the only reason for "review".
        notes=[note for note in result.notes if not note.private],
        for_marker=sum(q.max_score for q in result.waiting if q.outcome != "key_error"),
        for_key=sum(q.max_score for q in result.waiting if q.outcome == "key_error"),
        questions=questions,
        strip=list(_strip(questions)),
        part_verdict=_part_verdict,
    )


def _part_verdict(part: Part) -> tuple[Tone, str]:
    if part.outcome == "unanswered" and part.mistake:
        return "none", _UNREADABLE
    return _VERDICTS[part.outcome]


def _is_held(question: QuestionResult) -> bool:
    return question.score is None and question.kind != "manual" and question.outcome != "key_error"


def _verdict(question: QuestionResult) -> tuple[Tone, str]:
    if _is_held(question):
        return "wait", "Held for a person to check"
    if question.score is None:
        return _VERDICTS["key_error" if question.outcome == "key_error" else "manual"]
    tone: Tone = "part" if question.score > 0 else "none"
    if question.score >= question.max_score - 1e-9:
        tone = "full"
    if question.hand_marked and not question.max_score:
        return tone, "Does not count"
    if question.ticks and not question.hand_marked:
        return tone, "Every point met" if tone == "full" else _VERDICTS["partial"][1]
    if question.hand_marked or _VERDICTS[question.outcome][0] == "wait":
        return tone, "Marked by hand"
    if not question.max_score:
        return _VERDICTS[question.outcome]
    if tone == "part":
        return _VERDICTS["partial"]
    if question.outcome == "unanswered" and any(part.mistake for part in question.parts):
        return tone, _UNREADABLE
    return tone, _VERDICTS[question.outcome][1]


def _question(section: Section) -> dict[str, Any]:
    question = section.question
    tone, label = _verdict(question)
    named = dict.fromkeys(part.mistake_title for part in question.parts if part.mistake_title)
    return {
        "result": question,
        "anchor": anchor(question.id),
        "title": question.title or question.id,
        "tone": tone,
        "label": label,
        "held": _is_held(question),
        "was_held": any(part.credit is None for part in question.parts),
        "reason": "; ".join(named) if named and not question.hand_marked else label,
        "prompt": _without_title(section.prompt, question.title),
        "given": given_blocks(section.given),
        "work": work_blocks(section.work),
        "worked": section.worked,
        "model_answer": solution_blocks(section.model_answer),
    }


def _without_title(prompt: str, title: str) -> str:
    heading = _HEADING.match(prompt)
    return prompt[heading.end() :].strip() if heading and title and title in heading[1] else prompt


def _strip(questions: Sequence[dict[str, Any]]) -> Iterator[tuple[str, str, str, Tone]]:
    """Each question's start, width and earned width, as percentages of one bar."""
    scored = [(q["result"], q["tone"]) for q in questions if q["result"].max_score > 0]
    total = sum(question.max_score for question, _ in scored)
    start = 0.0
    for question, tone in scored:
        room = 100 * question.max_score / total
        width = room - min(0.6, room / 4)
        earned = width * min(max((question.score or 0) / question.max_score, 0), 1)
        yield f"{start:.2f}", f"{width:.2f}", f"{earned:.2f}", tone
        start += room
