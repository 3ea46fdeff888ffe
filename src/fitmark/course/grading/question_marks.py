"""Turns a run into a result for each question: keys, plain tests and hand-marked answers."""

import ast
import re
from collections.abc import Iterator

from fitmark import marking
from fitmark.answers.figures import FIGURE_TYPE
from fitmark.assignments.questions import Question
from fitmark.assignments.source import split_region
from fitmark.calculation.answer_key import AnswerKey
from fitmark.course.grading.elsewhere import hold_back
from fitmark.course.grading.work import Work
from fitmark.results import Note, Outcome, QuestionResult, Verdict
from fitmark.runner.job import StepResult

_WARNING = re.compile(r"^(?:.*: \w*Warning: |WARNING\b).*(?:\n  .*)?", re.MULTILINE)
_UNITTEST = re.compile(r"^Ran \d+ tests? in ", re.MULTILINE)
_FAILURE = re.compile(
    r"(?<!\b0 )(?<!\bno )\b(?:fail(?:s|ed|ure)?|wrong|incorrect|AssertionError)\b(?![:=] ?0\b)",
    re.IGNORECASE,
)
_ERROR = re.compile(r"^(?:Traceback \(|\w*Error\b|error:)|\b(?:ERROR|CRITICAL)\b", re.MULTILINE)


def mark_questions(
    work: Work, key: AnswerKey, in_doubt: bool = False, shares: list[float | None] | None = None
) -> tuple[list[QuestionResult], list[Note]]:
    """`in_doubt` says that intake was unsure where things are, so a blank may not be one.

    To `shares` is added each question's share of its points, where that does not depend on them.
    """
    verdicts = marking.mark(key, list(_responses(work)))
    tests = {cell.released: result for _, cell, result in work.ran() if work.is_test(cell)}
    results, notes = [], []
    shares = [] if shares is None else shares
    for question in work.notebook.questions:
        test = tests.get(question.index)
        message = ""
        if test is None:
            verdict, message = _for_a_person(work, question, in_doubt)
            if verdict.credit is None:
                verdict = verdicts.get(question.id, verdict)
        elif test.failure and test.failure.kind == "not_run":
            verdict, message = Verdict("manual", None), "The time ran out before this question."
        elif question.kind == "key":
            verdict = verdicts[question.id]
        else:
            verdict, message = _plain_test(work, question, test)
        if verdict.key_error:
            text = f"The key of {question.id} failed: {verdict.key_error}"
            notes.append(Note(text, review=True, private=True))
        results.append(_result(question, verdict, message))
        ends_on_a_mark = test is not None and not isinstance(test.value, bool | None)
        shares.append(None if ends_on_a_mark else verdict.credit or 0.0)
    results, held = hold_back(work, key, results)
    return results, notes + held


def _result(question: Question, verdict: Verdict, message: str) -> QuestionResult:
    return QuestionResult(
        id=question.id,
        notebook=question.notebook,
        title=question.title,
        outcome=verdict.outcome,
        score=None if verdict.credit is None else round(verdict.credit * question.points, 6),
        max_score=question.points,
        kind=question.kind,
        mistake=verdict.mistake,
        parts=verdict.parts,
        message=message,
        recognised=verdict.recognised,
    )


def _responses(work: Work) -> Iterator[marking.Response]:
    responses = {}
    cells: list[marking.CodeCell] = []
    for at, cell, result in work.ran():
        question = work.notebook.graded_at(cell.released)
        if question and question.kind == "key":
            responses[question.index] = marking.Response(
                question.id, result.answers, tuple(cells), prompt=question.prompt
            )
            cells = []
        elif not work.is_test(cell):
            failure = result.failure
            blank = cell.untouched and cell.released is not None
            if not (blank and failure and failure.exception == "NotImplementedError"):
                said, line = (failure.message, failure.line) if failure else (None, None)
                printed = (each["text"] for each in result.outputs if each.get("name") == "stdout")
                # A plot's cell may run between two answers, and is part of neither.
                owner = work.owners[at]
                own = work.is_own(cell) and owner is not None and owner.kind == "key"
                cells.append(
                    marking.CodeCell(
                        cell.source,
                        said,
                        line,
                        result.stored,
                        "".join(printed),
                        own,
                        result.numbers,
                    )
                )
    yield from responses.values()
    # Last, so that a plot may rest on any answer above it, wherever its cell was moved to.
    for question in filter(lambda each: each.plot_key, work.notebook.questions):
        results = filter(None, map(work.result_at, work.own_cells(question)))
        shown = [output.get("data", {}) for result in results for output in result.outputs]
        figures = tuple(data[FIGURE_TYPE] for data in shown if FIGURE_TYPE in data)
        yield marking.Response(question.id, {}, figures=figures)


def _for_a_person(work: Work, question: Question, in_doubt: bool) -> tuple[Verdict, str]:
    is_task = not work.notebook.is_answer(question.index)
    if is_task or in_doubt or work.own_cells(question) or _followed_by_work(work, question):
        return Verdict("manual", None), ""
    return Verdict("unanswered", 0.0), "You left this one blank."


def _followed_by_work(work: Work, question: Question) -> bool:
    at = next(at for at, cell in enumerate(work.cells) if cell.released == question.index)
    return any(cell.released is None and work.is_own(cell) for cell in work.cells[at + 1 : at + 2])


def _plain_test(work: Work, question: Question, test: StepResult) -> tuple[Verdict, str]:
    source = work.notebook.forms.tested[question.index]["source"]
    if test.failure is None and not _reports_failure(test, source):
        value = question.points * (test.value is not False)
        if not isinstance(test.value, bool | None):
            value = test.value
        if not 0 <= value <= question.points:
            why = f"the test ended on {value:g}, which is not a mark from 0 to {question.points:g}"
            return Verdict("key_error", None, key_error=why), ""
        if value == question.points and test.value is not False:
            return Verdict("correct", 1.0), "Your answer passed the tests."
        if value:
            return Verdict("partial", value / question.points), "Your answer passed some tests."
    outcome, message = _why_it_failed(work, question, test)
    return Verdict(outcome, 0.0), message


def _reports_failure(test: StepResult, source: str) -> bool:
    """unittest, and tests written for nbgrader, can fail by writing to stderr alone."""
    text = "".join(each["text"] for each in test.outputs if each.get("name") == "stderr")
    if _UNITTEST.search(text):
        return bool(re.search(r"\bFAILED\b", _WARNING.sub("", text)))
    if not (text := _WARNING.sub("", text).strip()):
        return False
    if _FAILURE.search(text) or _ERROR.search(text):
        return True
    return any(words in text for words in _complaints(source))


def _complaints(source: str) -> set[str]:
    """What a test writes to stderr only under some condition, in whatever language."""
    try:
        tree = ast.parse(re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source))
    except SyntaxError:
        return set()
    branches = (node for node in ast.walk(tree) if isinstance(node, ast.If | ast.ExceptHandler))
    calls = (node for branch in branches for node in ast.walk(branch) if isinstance(node, ast.Call))
    parts = (node for call in calls if "stderr" in ast.unparse(call) for node in ast.walk(call))
    texts = (node.value for node in parts if isinstance(node, ast.Constant))
    return {text.strip() for text in texts if isinstance(text, str) and len(text.strip()) > 3}


def _why_it_failed(work: Work, question: Question, test: StepResult) -> tuple[Outcome, str]:
    # Several tests may follow one answer cell.
    asked = next(
        (
            earlier
            for earlier in reversed(work.notebook.questions)
            if earlier.index <= question.index and any(map(work.notebook.is_answer, earlier.cells))
        ),
        question,
    )
    own = work.own_cells(asked)
    if not own:
        return "unanswered", "You left this one blank."
    if any((result := work.result_at(at)) and result.failure for at in own):
        return "error", "Your cell stopped with an error, so the tests could not pass."
    # What a test raised may quote the expected value, so only its released text is repeated.
    forms = work.notebook.forms
    lines = forms.tested[question.index]["source"].split("\n")
    at = test.failure.line if test.failure else None
    if at and at <= len(lines) and "`" not in (line := lines[at - 1].strip()):
        visible = split_region("\n".join(lines), forms.delimiters.hidden)[1]
        if line in map(str.strip, visible.split("\n")):
            return "wrong", f"Your answer did not pass this test: `{line}`"
    if test.failure and test.failure.kind != "exception":
        return "wrong", test.failure.message
    return "wrong", "Your answer did not pass one of the tests."


def run_notes(work: Work) -> Iterator[Note]:
    """What went wrong in the run that may not be the student's fault."""
    assert work.run is not None
    yield from map(Note, work.run.notes)
    for _, cell, result in work.ran():
        if not (failure := result.failure):
            continue
        hidden = work.is_test(cell)
        if failure.missing_module:
            text = f"The notebook imports {failure.missing_module}, which the grader does not have."
            yield Note(text, review=True, private=hidden)
        elif failure.missing_file:
            text = f"The notebook reads {failure.missing_file}, which the grader does not have."
            yield Note(text, review=True, private=hidden)
        elif failure.kind == "not_run":
            yield Note("The notebook ran out of time before its end.", review=True)
        elif failure.kind in ("time", "memory", "disk", "crash"):
            yield Note(f"One cell was stopped. {failure.message}")
        elif not hidden and cell.released is not None and _is_set_up(work, cell.released):
            yield Note(f"A set-up cell failed. {failure.message}", review=True)


def _is_set_up(work: Work, index: int) -> bool:
    notebook = work.notebook
    return notebook.is_read_only(index) and not any(map(notebook.is_answer, range(index)))
