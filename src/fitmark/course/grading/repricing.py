"""Marks after a change of points alone, from verdicts that it cannot have changed."""

from dataclasses import replace
from pathlib import Path

import msgspec

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.course.grading.autograded import reprice_notebook
from fitmark.course.grading.runs import runs_folder
from fitmark.course.grading.task import Task
from fitmark.files import write_atomically
from fitmark.gradebook.records import Record


class _Kept(msgspec.Struct):
    record: Record
    credits: list[float | None]
    """For each question, the share of its points that it earns whatever they are, if known."""


def keep_verdicts(
    course: Course, name: str, student: str, record: Record, credits: list[float | None]
) -> None:
    write_atomically(_path(course, name, student), msgspec.json.encode(_Kept(record, credits)))


def forget_verdicts(course: Course, name: str, student: str) -> None:
    """Before the autograded notebooks that go with them are replaced."""
    _path(course, name, student).unlink(missing_ok=True)


def repriced(course: Course, assignment: Assignment, task: Task) -> Record | None:
    """None when the submission must be marked again. Brings the autograded notebooks in step."""
    try:
        content = _path(course, assignment.name, task.student).read_bytes()
        kept = msgspec.json.decode(content, type=_Kept)
    except (OSError, msgspec.DecodeError):
        return None
    if kept.record.inputs | {"points": ""} != task.inputs | {"points": ""}:
        return None
    results = []
    for old, credit, asked in zip(
        kept.record.questions, kept.credits, assignment.questions, strict=True
    ):
        if old.max_score == asked.points:
            results.append(old)
        # At 0 points no marks are lost, on which notes and waiting depend.
        elif old.max_score and asked.points and credit is not None:
            score = None if old.score is None else round(credit * asked.points, 6)
            results.append(replace(old, score=score, max_score=asked.points))
        else:
            return None
    for notebook in assignment.notebooks:
        path = course.autograded(task.student, assignment.name) / f"{notebook.name}.ipynb"
        try:
            shown = msgspec.json.decode(path.read_bytes())
        except (OSError, msgspec.DecodeError):
            return None
        reprice_notebook(shown, notebook, [r for r in results if r.notebook == notebook.name])
        write_atomically(path, msgspec.json.encode(shown))
    return msgspec.structs.replace(kept.record, inputs=task.inputs, questions=tuple(results))


def _path(course: Course, name: str, student: str) -> Path:
    return runs_folder(course, name, student) / "verdicts"
