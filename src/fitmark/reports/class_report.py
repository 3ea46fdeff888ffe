"""One page that tells the instructor what to reteach, and who needs a look."""

from collections.abc import Callable, Sequence
from typing import Any

from fitmark.reports import charts, findings
from fitmark.reports import class_statistics as statistics
from fitmark.reports.class_statistics import Answer, Item
from fitmark.reports.rendering import anchor, render
from fitmark.results import QuestionResult, StudentResult


def class_report(
    title: str,
    results: Sequence[StudentResult],
    link: Callable[[str, QuestionResult | None], str],
    served: bool = False,
) -> str:
    """`link(student, question)` is the URL-quoted relative address of a feedback page."""

    def address(student: StudentResult, question: QuestionResult | None = None) -> str:
        return link(student.student, question) + (f"#{anchor(question.id)}" if question else "")

    results = sorted(results, key=lambda result: result.student)
    stats = statistics.class_statistics(results)
    size = len(stats.students)
    mistakes = findings.named_mistakes(stats.items)
    enough = len(stats.totals) >= statistics.MIN_FOR_DISTRIBUTION
    return render(
        "report",
        title=title,
        served=served,
        results=results,
        address=address,
        stats=stats,
        size=size,
        needs=statistics,
        mistakes=mistakes,
        reteach=findings.worth_reteaching(mistakes, size),
        hard=findings.hard_questions(stats.items),
        clusters=findings.clusters(stats.items, stats.students),
        unexplained=findings.unexplained(stats.items),
        backwards=[i for i in stats.items if i.discrimination and i.discrimination.high < 0],
        breakdown=findings.breakdown,
        losses=findings.LOSSES,
        histogram=charts.histogram(stats.totals, stats.out_of) if enough else None,
        question_map=charts.question_map(stats.items),
        **_attention(results, stats.items),
    )


def _attention(results: Sequence[StudentResult], items: Sequence[Item]) -> dict[str, Any]:
    return {
        "failed": [result for result in results if result.status == "failed"],
        "missing": [result for result in results if result.status == "missing"],
        "blank": [result for result in results if statistics.is_blank(result)],
        "review": [result for result in results if result.status == "review"],
        "key_errors": _waiting(items, on_key=True),
        "hand_marks": _waiting(items, on_key=False),
    }


def _waiting(items: Sequence[Item], on_key: bool) -> list[tuple[Item, list[Answer]]]:
    waiting = []
    for item in items:
        answers = [
            (student, question)
            for student, question in item.answers
            if question.score is None and (question.outcome == "key_error") == on_key
        ]
        if answers:
            waiting.append((item, answers))
    return waiting
