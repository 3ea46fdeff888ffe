"""The notebook that the formgrader shows, and from which feedback is built."""

from collections.abc import Sequence

from fitmark.assignments.assignment import Notebook
from fitmark.assignments.questions import Question
from fitmark.assignments.source import Cell, split_region
from fitmark.course.grading.work import Work
from fitmark.reports.inert import inert_cell
from fitmark.results import Note, QuestionResult


def autograded_notebook(
    work: Work, results: Sequence[QuestionResult], notes: Sequence[Note], numbers: object
) -> dict:
    """`numbers` are what the desk checks those in a written answer against."""
    by_id = {result.id: result for result in results}
    cells = [_for_marker("notes", "Notes", "\n".join(note.text for note in notes))] if notes else []
    for at, aligned in enumerate(work.cells):
        question = work.notebook.graded_at(aligned.released)
        cell = _cell(work, at)
        if question and question.kind == "key":
            cell["outputs"] = [_verdict_output(by_id[question.id])]
        cells.append(cell)
        if question and (scheme := _scheme(work, question)):
            cells.append(_for_marker(f"scheme-{at}", "Marking scheme", scheme))
    released = work.notebook.forms.released
    metadata = released["metadata"] | {"fitmark_numbers": numbers}
    return released | {"cells": cells, "metadata": metadata}


def reprice_notebook(shown: dict, notebook: Notebook, results: Sequence[QuestionResult]) -> None:
    """Gives an autograded notebook today's points."""
    cells, by_id = {cell["id"]: cell for cell in shown["cells"]}, {r.id: r for r in results}
    for question in notebook.questions:
        released = notebook.cells[question.index]
        cell = cells[released["id"]]
        cell["metadata"]["nbgrader"] = released["metadata"]["nbgrader"]
        if question.kind == "key":
            cell["outputs"] = [_verdict_output(by_id[question.id])]


def _cell(work: Work, at: int) -> Cell:
    aligned, owner, index = work.cells[at], work.owners[at], work.cells[at].released
    if index is None:
        cell: Cell = {"id": f"fitmark-added-{at}", "metadata": {}, "source": ""}
    else:
        tested = work.notebook.forms.tested[index]["source"]
        cell = work.notebook.cells[index] | {"source": tested}
    own = work.is_own(aligned)
    if own or index is None:
        cell = {"id": cell["id"], "metadata": cell["metadata"]}
        cell |= {"cell_type": aligned.cell_type, "source": aligned.source}
        if aligned.attachments and aligned.cell_type != "code":
            cell["attachments"] = aligned.attachments
    result = work.result_at(at)
    if cell["cell_type"] == "code":
        cell |= {"execution_count": None, "outputs": result.outputs if result else []}
    if owner and not work.is_test(aligned):
        # A cell above the question's heading, such as the id cell, matters only if it failed.
        beside = index is None or index in owner.shown or work.notebook.is_answer(index)
        if own and (beside or (result and result.failure)):
            cell["metadata"] = cell["metadata"] | {"fitmark": {"work": owner.id}}
        elif index is not None and beside and work.notebook.is_read_only(index) and result:
            cell["metadata"] = cell["metadata"] | {"fitmark": {"given": owner.id}}
    # Student code can shape the output of any cell, even one that it did not write.
    return inert_cell(cell) if own or index is None or cell.get("outputs") else cell


def _verdict_output(result: QuestionResult) -> dict:
    score = "?" if result.score is None else f"{result.score:g}"
    lines = [f"{result.outcome}: {score} / {result.max_score:g}"]
    lines += [result.message] if result.message else []
    for part in result.parts:
        given = f"{part.variable} = {part.given}" if part.given else ""
        lines.append(": ".join(filter(None, [given, part.message])))
    return {"output_type": "stream", "name": "stdout", "text": "\n".join(lines)}


def _scheme(work: Work, question: Question) -> str:
    forms = work.notebook.forms
    return split_region(forms.solved[question.index]["source"], forms.delimiters.scheme)[0].strip()


def _for_marker(name: str, heading: str, text: str) -> Cell:
    """Shown as output, which needs no escaping. It is for the marker, and feedback omits it."""
    return {
        "id": f"fitmark-{name}",
        "cell_type": "code",
        "metadata": {},
        "source": f"# {heading}, for the marker",
        "execution_count": None,
        "outputs": [{"output_type": "stream", "name": "stdout", "text": text}],
    }
