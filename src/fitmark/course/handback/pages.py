"""Builds a student's feedback pages from their result and autograded notebook."""

import mimetypes
import re
import shlex
from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.folder import Course
from fitmark.assignments.questions import Question
from fitmark.assignments.source import Cell
from fitmark.course.exchange import copy_receipt
from fitmark.course.handback.seals import as_the_student_sees_it, seal
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.reports.feedback_page import Section, feedback_page
from fitmark.results import StudentResult

if TYPE_CHECKING:
    from fitmark.assignments.keys import Keys

_PICTURE_LINK = re.compile(r"(?<=\]\()[^)\s]+\.(png|jpe?g|gif|svg)\b", re.I)


@dataclass
class Pages:
    course: Course
    assignment: Assignment
    solutions: bool = False
    _keys_of: dict[str, "Keys"] = field(default_factory=dict)

    def write(self, result: StudentResult) -> None:
        folder = self.course.feedback(result.student, self.assignment.name)
        for notebook in self.assignment.notebooks:
            write_atomically(folder / f"{notebook.name}.html", self.render(result, notebook))
        if (work := self.course.submitted(result.student, self.assignment.name)).is_dir():
            copy_receipt(work, folder)

    def render(self, result: StudentResult, notebook: Notebook) -> str:
        sections = self._sections(result, notebook) if result.questions else []
        page = feedback_page(notebook.title, as_the_student_sees_it(result), sections)
        return page + seal(result, self.solutions)

    def _sections(self, result: StudentResult, notebook: Notebook) -> list[Section]:
        cells = self._autograded_cells(result.student, notebook)
        by_id = {each.id: each for each in result.questions if each.notebook == notebook.name}
        sections = []
        # Work whose folder is gone has not been marked on questions that came later.
        for question in (each for each in notebook.questions if each.id in by_id):
            given = [
                out for cell in cells.get(("given", question.id), []) for out in cell["outputs"]
            ]
            prompt = self.prompt(notebook, question)
            section = Section(
                by_id[question.id], prompt, given, cells.get(("work", question.id), [])
            )
            if self.solutions:
                section = replace(section, model_answer=notebook.model_answer(question))
            if self.solutions and question.kind == "key":
                section = replace(section, worked=self.worked(result, notebook, question))
            sections.append(section)
        return sections

    def worked(self, result: StudentResult, notebook: Notebook, question: Question) -> list[str]:
        """The key's steps, on this student's release and variant."""
        return self._keys(result.release).of(notebook, result.variant).worked(question.id)

    def prompt(self, notebook: Notebook, question: Question) -> str:
        """The prompt, with its pictures inside it, since the page travels alone."""

        def embedded(link: re.Match[str]) -> str:
            name = unquote(link[0])
            if content := self.assignment.side_files.get(name.removeprefix("./")):
                return f"data:{mimetypes.guess_type(name)[0]};base64,{b64encode(content).decode()}"
            for index in question.shown:
                attached = notebook.cells[index].get("attachments", {})
                for kind, text in attached.get(name.removeprefix("attachment:"), {}).items():
                    return f"data:{kind};base64,{''.join(text.split())}"
            return link[0]

        return _PICTURE_LINK.sub(embedded, question.prompt)

    def _autograded_cells(self, student: str, notebook: Notebook) -> dict[tuple, list[Cell]]:
        path: Path = self.course.autograded(student, self.assignment.name)
        try:
            cells = msgspec.json.decode((path / f"{notebook.name}.ipynb").read_bytes())["cells"]
        except (FileNotFoundError, msgspec.DecodeError) as error:
            if not self.course.submitted(student, self.assignment.name).is_dir():
                return {}
            raise FitmarkError(
                f"The autograded notebook of {student} is missing or damaged. "
                f"Run `fitmark grade {shlex.quote(self.assignment.name)} --force` to make it again."
            ) from error
        found: dict[tuple, list[Cell]] = {}
        for cell in cells:
            cell["source"] = "".join(cell["source"])
            for role in cell["metadata"].get("fitmark", {}).items():
                found.setdefault(role, []).append(cell)
        return found

    def _keys(self, release: str) -> "Keys":
        # Only worked solutions need the scientific libraries.
        from fitmark.assignments.keys import Keys

        if release not in self._keys_of:
            self._keys_of[release] = Keys(self.assignment.on(release), self.course.state / "cache")
        return self._keys_of[release]
