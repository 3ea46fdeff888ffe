"""Writes a folder in which students practise a closed assignment, with marking built in."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from fitmark.assignments.assignment import Notebook
from fitmark.assignments.deadlines import closes, is_open
from fitmark.assignments.folder import Course
from fitmark.assignments.handout import notebook_text
from fitmark.assignments.source import Cell
from fitmark.assignments.tables import clean_csv
from fitmark.course.grading.grade import load_for_grading
from fitmark.errors import FitmarkError
from fitmark.files import write_folder
from fitmark.own_code import needed_by
from fitmark.practice import KEYS_FILE

_INTRODUCTION = """\
**This is a practice copy: nothing is handed in.** Run the cell under each answer to have it marked
at once. For the worked solution, remove the `#` from that cell's last line."""
_CHOICE = "PRACTICE_SET = 1  # For fresh numbers, change this and run all the cells again."
_SENTENCE = re.compile(r"\S.*?(?:[.!?]\**(?: +|$)|$)", re.M)
_FOR_THE_ASSIGNMENT = re.compile(
    r"\b(your (student )?id|the id gives|(?<!by )hand(ed|ing)? (it |them )?in|(you|to) submit)\b",
    re.I,
)


def write_practice(course: Course, name: str) -> Path:
    if is_open(course.settings, name, datetime.now(UTC)):
        advice = "Wait until it closes for everybody."
        if closes(course.settings, name) is None:
            advice = f'In fitmark.toml, say when it `closes`, under [assignments."{name}"].'
        raise FitmarkError(f"{name} is still open, and a practice folder holds its keys. {advice}")
    assignment = load_for_grading(course, name)
    files = needed_by("fitmark.practice") | assignment.handed_files
    for stem, path in assignment.contents.tables.items():
        if f"{stem}.csv" not in assignment.contents.cleaned:
            files[f"{stem}.clean.csv"] = clean_csv(path)
    keys = {}
    for notebook in assignment.notebooks:
        files[f"{notebook.name}-practice.ipynb"] = _practice_notebook(notebook).encode()
        keys[notebook.name] = {
            "keys": {each.id: each.hidden for each in notebook.questions if each.kind == "key"},
            "answers": {
                each.id: "\n\n".join(map(_as_markdown, notebook.model_answer(each)))
                for each in notebook.questions
            },
        }
    files[KEYS_FILE] = json.dumps(keys).encode()
    folder = course.root / "practice" / name
    write_folder(folder, files)
    return folder


def _practice_notebook(notebook: Notebook) -> str:
    introduction = {"id": "practice", "cell_type": "markdown", "metadata": {}}
    cells = [introduction | {"source": _INTRODUCTION}]
    cells.append(_code("practice-import", "from fitmark import practice"))
    # Questions are left whole. The opening and the text between them may speak of handing in.
    asked = {at for question in notebook.questions for at in question.shown} - {0}
    for index, cell in enumerate(notebook.cells):
        # Without nbgrader's ids and locks, it is not mistaken for the assignment.
        cell = cell | {"metadata": {}, "id": f"practice-{index}"}
        if cell["cell_type"] == "code":
            chosen = re.sub(r"(?m)^STUDENT_ID\s*=.*$", _CHOICE, cell["source"])
            cell["source"] = re.sub(r"\bSTUDENT_ID\b", "PRACTICE_SET", chosen)
        elif index not in asked:
            cell["source"] = _SENTENCE.sub(_if_it_applies, cell["source"]).strip()
            if not cell["source"]:
                continue
        question = notebook.graded_at(index)
        if question is None or question.kind != "key":
            cells.append(cell)
        if question:
            names = f"{json.dumps(notebook.name)}, {json.dumps(question.id)}"
            lines = [f"practice.mark({names})"] if question.kind == "key" else []
            lines.append(f"#practice.solution({names})")
            cells.append(_code(f"practice-mark-{index}", "\n".join(lines)))
    return notebook_text(notebook.forms.released | {"cells": cells})


def _if_it_applies(sentence: re.Match[str]) -> str:
    return "" if _FOR_THE_ASSIGNMENT.search(sentence[0]) else sentence[0]


def _code(name: str, source: str) -> Cell:
    empty: Cell = {"metadata": {}, "outputs": [], "execution_count": None}
    return empty | {"id": name, "cell_type": "code", "source": source}


def _as_markdown(cell: Cell) -> str:
    return f"```python\n{cell['source']}\n```" if cell["cell_type"] == "code" else cell["source"]
