"""An assignment as it stands in source/."""

import importlib.util
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.utils import find_all_files

from fitmark.assignments import variants
from fitmark.assignments.folder import Course
from fitmark.assignments.questions import Question, find_questions, headings
from fitmark.assignments.source import Cell, Forms, nbgrader_of, read_forms, split_region
from fitmark.digests import digest
from fitmark.own_code import code_digest
from fitmark.runner.job import Limits


@dataclass(frozen=True)
class Notebook:
    name: str
    forms: Forms
    questions: list[Question]

    @property
    def cells(self) -> list[Cell]:
        return self.forms.released["cells"]

    @cached_property
    def title(self) -> str:
        return next((found[1] for cell in self.cells for found in headings(cell)), self.name)

    @cached_property
    def question_at(self) -> dict[int, Question]:
        """The question that each released cell belongs to."""
        return {index: question for question in self.questions for index in question.cells}

    def is_answer(self, index: int) -> bool:
        return bool(nbgrader_of(self.cells[index]).get("solution"))

    def is_read_only(self, index: int) -> bool:
        meta = nbgrader_of(self.cells[index])
        fixed = meta.get("locked") or meta.get("grade") or meta.get("task")
        return bool(fixed) and not meta.get("solution")

    def graded_at(self, index: int | None) -> Question | None:
        """The question whose points this cell carries."""
        question = None if index is None else self.question_at.get(index)
        return question if question and question.index == index else None

    def model_answer(self, question: Question) -> list[Cell]:
        return [self.solution_at(index) for index in question.cells if self.is_answer(index)]

    def solution_at(self, index: int) -> Cell:
        """As a student would have written it: no markers, and no marking scheme."""
        cell, marks = self.forms.solved[index], self.forms.delimiters
        lines = split_region(cell["source"], marks.scheme)[1].split("\n")
        kept = [line for line in lines if not any(mark in line for mark in marks.solution)]
        return cell | {"source": "\n".join(kept).strip()}


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    all_notebooks: list[Notebook]
    side_files: dict[str, bytes]
    declaration: variants.Declaration | None
    pool: variants.Pool | None
    limits: Limits

    @cached_property
    def notebooks(self) -> list[Notebook]:
        """Those with something to mark."""
        return [notebook for notebook in self.all_notebooks if notebook.questions]

    @cached_property
    def questions(self) -> list[Question]:
        return [question for notebook in self.notebooks for question in notebook.questions]

    @property
    def title(self) -> str:
        return self.notebooks[0].title if len(self.notebooks) == 1 else self.name

    @cached_property
    def working_files(self) -> dict[str, bytes]:
        """What lies beside a student's notebook."""
        files = dict(self.side_files)
        cells = [cell for notebook in self.all_notebooks for cell in notebook.cells]
        if any("coursetools" in cell["source"] for cell in cells):
            spec = importlib.util.find_spec("coursetools")
            assert spec and spec.origin
            files.setdefault("coursetools.py", Path(spec.origin).read_bytes())
        if self.pool:
            files[variants.POOL] = self.pool.as_file()
        return files

    def release_files(self) -> dict[str, bytes]:
        return self.working_files | {
            f"{notebook.name}.ipynb": notebook_text(notebook.forms.released).encode()
            for notebook in self.all_notebooks
        }

    @cached_property
    def inputs(self) -> dict[str, str]:
        """Fingerprints of all that a mark depends on, by the name used to say what changed."""
        cells = [cell for notebook in self.notebooks for cell in notebook.cells]
        schemes = [
            nb.forms.solved[q.index]["source"] for nb in self.notebooks for q in nb.questions
        ]
        return {
            "questions": digest([(cell["id"], cell["source"]) for cell in cells]),
            "key": digest([(q.notebook, q.id, q.kind) for q in self.questions], schemes),
            "points": digest([question.points for question in self.questions]),
            "data": digest(self.side_files, self.pool),
            "limits": digest(self.limits),
            "fitmark": code_digest(),
        }


def notebook_text(notebook: dict[str, Any]) -> str:
    """Laid out as Jupyter saves it, so that it reads well in a diff."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return text + "\n"


def load_assignment(course: Course, name: str) -> Assignment:
    folder = course.source(name)
    notebooks = []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        forms = read_forms(course, path)
        notebooks.append(Notebook(path.stem, forms, find_questions(path.stem, forms)))
    ignored = [*course.directory.ignore, "*.ipynb", variants.DECLARATION, variants.POOL]
    paths = sorted(map(Path, find_all_files(str(folder), [*ignored, ".DS_Store"])))
    return Assignment(
        name=name,
        folder=folder,
        all_notebooks=notebooks,
        side_files={path.relative_to(folder).as_posix(): path.read_bytes() for path in paths},
        declaration=variants.read_declaration(folder),
        pool=variants.read_pool(folder),
        limits=course.settings.of(name).limits,
    )
