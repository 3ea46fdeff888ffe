"""The whole class in one table, with a column for each question."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from fitmark.lms.sheets import inert_csv
from fitmark.results import StudentResult

_COLUMNS = ["student", "name", "status", "score", "max_score", "late_penalty", "handed_in"]


def status_of(result: StudentResult) -> str:
    return "waiting" if result.score is not None and result.waiting else result.status


def class_csv(results: Sequence[StudentResult], zone: tzinfo) -> str:
    questions = dict.fromkeys((q.notebook, q.id) for result in results for q in result.questions)
    uses = Counter([*_COLUMNS, "notes", *(question for _, question in questions)])
    titles = [name if uses[name] == 1 else f"{notebook}/{name}" for notebook, name in questions]
    rows = [[*_COLUMNS, *titles, "notes"]]
    for result in results:
        scores = {(q.notebook, q.id): q.score for q in result.questions}
        handed_in = result.handed_in and result.handed_in.astimezone(zone)
        rows.append(
            [
                result.student,
                result.name,
                status_of(result),
                _number(result.score if result.final else None),
                _number(result.max_score),
                _number(result.penalty if result.final else None),
                handed_in.isoformat(" ", "seconds") if handed_in else "",
                *(_number(scores.get(question)) for question in questions),
                " ".join(note.text for note in result.notes),
            ]
        )
    return for_a_spreadsheet(inert_csv(rows))


def for_a_spreadsheet(text: str) -> str:
    # Excel misreads accents without the mark, and scripts trip on it, so it is there if needed.
    return text if text.isascii() else f"\ufeff{text}"


def _number(value: float | None) -> str:
    return "" if value is None else f"{value + 0.0:.6f}".rstrip("0").rstrip(".")
