"""Reasons to doubt marks that the answers alone do not show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.rewording import reworded
from fitmark.calculation.worked_solution import plain
from fitmark.course.grading.elsewhere import lost_marks
from fitmark.course.grading.work import Work
from fitmark.results import Note, QuestionResult
from fitmark.submissions.paths import quoted
from fitmark.submissions.tampering import tampering


class Doubts:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._reworded = cache(self._reworded_since)

    def about(self, work: Work, results: list[QuestionResult]) -> list[Note]:
        """A waiting answer's result is also changed, to tell its marker of another wording."""
        changes, notes = self._reworded(work.saved.release), []
        for at, result in enumerate(results):
            if not (change := changes.get((result.notebook, result.id))):
                continue
            said = f"This notebook has an earlier wording of {quoted(result.title)}"
            if result.outcome == "manual":
                message = f"{result.message} {plain(f'{said}. {change}')}".strip()
                results[at] = replace(result, message=message)
            elif lost_marks(result) and result.outcome != "unanswered":
                notes.append(Note(f"{said}, which lost marks. {change}", review=True, private=True))
        return [*notes, *_faked_tests(work, results)]

    def _reworded_since(self, named: str) -> dict[tuple[str, str], str]:
        release = self._assignment.on(named or self._assignment.release_id).release
        return reworded(self._assignment, release) if release else {}


def _faked_tests(work: Work, results: Sequence[QuestionResult]) -> Iterator[Note]:
    if not any(result.kind == "plain" and result.score for result in results):
        return
    notebook = work.notebook
    own = (cell.source for cell in work.cells if cell.cell_type == "code" and work.is_own(cell))
    asked = (question for question in notebook.questions if question.kind == "plain")
    tests = tuple(notebook.forms.tested[question.index]["source"] for question in asked)
    given = tuple(
        cell["source"]
        for at, cell in enumerate(notebook.forms.solved)
        if cell["cell_type"] == "code" and (notebook.is_answer(at) or not notebook.graded_at(at))
    )
    if signs := tampering(own, tests, given):
        text = f"The code {' and '.join(signs[:3])}, which can make a plain test pass wrongly."
        yield Note(text, review=True, private=True)
