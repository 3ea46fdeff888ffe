"""Marks that may have been lost only because the student's Python is not the grader's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from fitmark.assignments.questions import Question
from fitmark.calculation.answer_key import AnswerKey
from fitmark.calculation.worked_solution import plain
from fitmark.course.grading.work import Work
from fitmark.results import Note, QuestionResult
from fitmark.runner.job import Failure
from fitmark.submissions import AlignedCell
from fitmark.submissions.code import Names, names_in
from fitmark.submissions.paths import listed

_NEEDS_ENVIRONMENT = Note(
    "To mark a notebook on the libraries that it was saved with, run `fitmark environment colab` "
    "or `fitmark environment requirements.txt`, and grade again.",
    private=True,
)


def hold_back(
    work: Work, key: AnswerKey, results: Sequence[QuestionResult]
) -> tuple[list[QuestionResult], list[Note]]:
    """A question waits if it lost marks and rests on a cell that failed only here."""
    lost = list(filter(lost_marks, results))
    causes = _causes(work, key) if lost else {}
    held = {each.id: each for each in lost if each.id in causes}
    notes = []
    if _in_another_language(work):
        text = f"This notebook is in {work.saved.language}, and is marked by running it as Python."
        notes.append(Note(text, review=True))
    elif held:
        titles = listed(each.title for each in held.values())
        said = f"A person will mark {titles}."
        notes.append(Note(" ".join([said, *_differences(work), causes[next(iter(held))]])))
    unexplained = any(each.outcome != "unanswered" and each.id not in held for each in lost)
    if unexplained and (differences := _differences(work)):
        text = " ".join([*differences, "That may have changed an answer that lost marks."])
        notes.append(Note(text, review=True, private=True))
    unrecorded = not work.saved.libraries.keys() - {"python"} and not _in_another_language(work)
    if (held and unrecorded) or ((held or unexplained) and _differences(work)):
        notes.append(_NEEDS_ENVIRONMENT)
    return [waiting(each, causes[each.id]) if each.id in held else each for each in results], notes


def other_versions(saved: Mapping[str, str], here: Mapping[str, str]) -> list[str]:
    """The libraries whose major version differs. Below 1.0, the second number is the major one."""

    def major(version: str) -> list[str]:
        return version.split(".")[: 2 if version.startswith("0.") else 1]

    return [name for name in saved if name in here and major(saved[name]) != major(here[name])]


def fails_only_here(work: Work) -> Iterator[tuple[int, Failure]]:
    foreign = _in_another_language(work)
    for at, cell, result in work.ran():
        if not (failure := result.failure) or failure.kind == "not_run":
            continue
        if foreign or (cell.ran and _could_have_run(work, cell, failure)):
            yield at, failure


def _could_have_run(work: Work, cell: AlignedCell, failure: Failure) -> bool:
    if work.is_test(cell):
        return failure.line not in (None, *work.hidden_lines(cell))
    if failure.exception in ("SyntaxError", "IndentationError"):
        # On the same Python, it was edited after it ran.
        theirs, ours = (each.get("python", "") for each in (work.saved.libraries, work.libraries))
        return theirs.split(".")[:2] != ours.split(".")[:2]
    return not (cell.untouched and failure.exception == "NotImplementedError")


def _in_another_language(work: Work) -> bool:
    own = (result for _, cell, result in work.ran() if work.is_own(cell))
    return bool(work.saved.language) and any(result.failure for result in own)


def _causes(work: Work, key: AnswerKey) -> dict[str, str]:
    """By question. Doubt passes along the variables that cells use, and those that keys do."""
    failed = dict(fails_only_here(work))
    doubted: dict[str, str] = {}
    causes: dict[str, str] = {}
    for at, cell, _ in work.ran() if failed else ():
        question, names = work.owners[at], names_in(cell.source)
        uses = names.uses | names.inside | names.checked
        if asked := work.notebook.graded_at(cell.released):
            uses |= _rests_on(key, asked)
        cause = next((doubted[name] for name in doubted if name in uses or name == "*"), None)
        if at in failed and not cause:
            cause = _cause(work, cell, failed[at])
        # A question that was left blank is no less blank for resting on one in doubt.
        if cause and question and (work.own_cells(question) or names.checked & doubted.keys()):
            causes.setdefault(question.id, cause)
        if cause:
            doubted |= dict.fromkeys(names.sets | _may_set(cell.source, names), cause)
        elif not asked:
            doubted = {name: why for name, why in doubted.items() if name not in names.sets}
        if cause and asked and asked.kind == "key":
            doubted |= dict.fromkeys(key.variables(asked.id), cause)
    return causes


def _may_set(source: str, names: Names) -> set[str]:
    """What cannot be read from a cell that runs a file, or is not Python here. "*" is anything."""
    if "%run" in source:
        return {"*"}
    return set() if names.parses else set(re.findall(r"\w+", source)[:10_000])


def _rests_on(key: AnswerKey, question: Question) -> set[str]:
    stated = key.questions[question.id].expectations if question.kind == "key" else []
    return {each.variable for one in stated for each in (one, *one.earlier)}


def _cause(work: Work, cell: AlignedCell, failure: Failure) -> str:
    if _in_another_language(work):
        return f"The notebook is in {work.saved.language}, which the grader cannot run."
    # What a test raised may quote the expected value.
    said = (failure.exception or "") if work.is_test(cell) else failure.message
    return f"A cell that ran when the notebook was saved fails when it is marked. {said}"


def _differences(work: Work) -> list[str]:
    saved, here = work.saved.libraries, work.libraries
    if not (names := other_versions(saved, here)):
        return []
    theirs, ours = (", ".join(f"{name} {each[name]}" for name in names) for each in (saved, here))
    return [f"The notebook was saved with {theirs}, and marked with {ours}."]


def lost_marks(result: QuestionResult) -> bool:
    return result.score is not None and result.score < result.max_score


def waiting(result: QuestionResult, cause: str) -> QuestionResult:
    message = plain(cause)
    return replace(result, outcome="manual", score=None, mistake=None, parts=(), message=message)
