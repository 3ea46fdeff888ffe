"""Makes nbgrader's own commands and the formgrader's buttons run fitmark's code.

Each class stands in for the exporter of one nbgrader converter. An exporter is handed a file name,
so it takes over before nbgrader can reject a notebook that fitmark is able to repair.
"""

import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter

from fitmark.assignments.folder import Course, student_of
from fitmark.assignments.lock import locked
from fitmark.course.grading.grade import load_for_grading, record_all
from fitmark.course.grading.grader import Grader
from fitmark.course.handback.feedback import store_penalty
from fitmark.course.handback.pages import Pages
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from fitmark.errors import FitmarkError
from fitmark.gradebook import scores
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import inputs_of, is_current
from fitmark.gradebook.records import read_records
from fitmark.gradebook.register import register
from fitmark.gradebook.standing import read_results


class _Bridge(Exporter):
    extension = ".ipynb"
    parent: Any  # nbgrader's converter

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file_extension = self.extension
        self._done: set[tuple[str, str]] = set()

    @cached_property
    def course(self) -> Course:
        return Course(self.parent.coursedir)

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        names = resources["nbgrader"]
        text = self.convert(names["assignment"], student_of(names["student"]), names["notebook"])
        return text, resources | {"output_extension": self.extension}

    def convert(self, assignment: str, student: str, notebook: str) -> str:
        raise NotImplementedError

    def first_time(self, assignment: str, student: str) -> bool:
        """nbgrader calls once or twice for each notebook, and fitmark does a folder at once."""
        new = (assignment, student) not in self._done
        self._done.add((assignment, student))
        return new


class ReleaseExporter(_Bridge):
    def convert(self, assignment: str, student: str, notebook: str) -> str:
        if self.first_time(assignment, student):
            with Runner(self.course, trusted=True) as runner:
                found = release(
                    self.course, assignment, runner, use_gradebook=not self.parent.no_database
                )
            if not found.ok:
                raise FitmarkError("\n".join([f"{assignment} does not verify:", *found.problems]))
        return (self.course.release(assignment) / f"{notebook}.ipynb").read_text(encoding="utf-8")


class AutogradeExporter(_Bridge):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._graders: dict[str, Grader] = {}

    @cached_property
    def _runner(self) -> Runner:
        runner = Runner(self.course)
        weakref.finalize(self, runner.close)
        return runner

    def convert(self, assignment: str, student: str, notebook: str) -> str:
        folder = self.course.autograded(student, assignment)
        if self.first_time(assignment, student):
            _remove_students_files(folder)
            self._grade(assignment, student)
            if Path(max(self.parent.assignments)) == self.course.submitted(student, assignment):
                self._runner.close()
        return (folder / f"{notebook}.ipynb").read_text(encoding="utf-8")

    def _grade(self, name: str, student: str) -> None:
        course = self.course
        with locked(course), open_gradebook(course) as gradebook:
            if name not in self._graders:
                assignment = load_for_grading(course, name)
                for text in register(course, gradebook, assignment):
                    self.log.warning("%s", text)
                self._graders[name] = Grader(course, assignment, self._runner, self.parent.force)
            grader, records = self._graders[name], read_records(gradebook, name, student)
            inputs = {student: inputs_of(course, grader.assignment, student)}
            for news in record_all(course, gradebook, name, grader.grade, inputs, records):
                for text in news:
                    self.log.warning("%s", text)
            (result,) = read_results(course, gradebook, name, records, only=student)
            store_penalty(gradebook, result, scores.read_notebooks(gradebook, name)[student])
            gradebook.db.commit()
        if result.status == "failed":
            raise FitmarkError(" ".join(note.text for note in result.notes))
        for note in result.notes:
            self.log.warning("%s: %s", student, note.text)


class FeedbackExporter(_Bridge):
    extension = ".html"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._pages: dict[str, Pages] = {}

    def convert(self, assignment: str, student: str, notebook: str) -> str:
        course = self.course
        if assignment not in self._pages:
            self._pages[assignment] = Pages(course, load_for_grading(course, assignment))
        pages = self._pages[assignment]
        with open_gradebook(course) as gradebook:
            records = read_records(gradebook, assignment, student)
            (result,) = read_results(course, gradebook, assignment, records, only=student)
        inputs = inputs_of(course, pages.assignment, student)
        if not is_current(records.get(student), inputs):
            raise FitmarkError(f"Grade {student}'s {assignment} again first: something changed.")
        by_name = {each.name: each for each in pages.assignment.notebooks}
        return pages.render(result, by_name[notebook])


def _remove_students_files(folder: Path) -> None:
    """nbgrader has copied them here, where the formgrader would serve a page of theirs."""
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".ipynb":
            path.unlink()
