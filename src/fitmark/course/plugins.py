"""Makes nbgrader's own commands run fitmark's code.

Each class is named as the exporter of one nbgrader converter, and takes over that converter's
work. Left to itself, a converter deletes its destination before it starts and again if it fails.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import NbGraderException

from fitmark.assignments.exposure import refuse_if_exposed
from fitmark.assignments.folder import Course, folder_name
from fitmark.assignments.lock import locked
from fitmark.course import exchange
from fitmark.course.grading.grade import Graded, grade
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from fitmark.errors import FitmarkError
from fitmark.runner import Unconfined


def generate(course: Course, name: str, use_gradebook: bool = True) -> Iterator[str]:
    """This and the next two yield what the instructor should hear."""
    if exchange.has_exchange(course):
        refuse_if_exposed(course, name)
    with Runner(course, trusted=True) as runner:
        found = release(course, name, runner, use_gradebook=use_gradebook)
    yield from found.problems + found.remarks
    if not found.ok:
        raise FitmarkError(f"{name} does not verify, so its release is as it was. Put that right.")
    yield f"Wrote {', '.join(found.released)}."


def autograde(course: Course, name: str, students: list[str], force: bool) -> Iterator[str]:
    graded = _graded(course, name, students, force)
    yield from _changes(graded)
    results = [result for result in graded.results if result.student in students]
    yield from (f"{result.student}: {note.text}" for result in results for note in result.notes)
    if failed := [result.student for result in results if result.status == "failed"]:
        raise FitmarkError(f"The work of {', '.join(failed)} could not be marked.")


def write_feedback(course: Course, name: str, students: list[str]) -> Iterator[str]:
    """Grading does only what an edit has made necessary, and ends by writing the pages."""
    return _changes(_graded(course, name, students, force=False))


def _graded(course: Course, name: str, students: list[str], force: bool) -> Graded:
    try:
        with Runner(course) as runner:
            return grade(course, name, runner, force, only=students)
    except Unconfined as error:
        raise FitmarkError(str(error)) from error


def _changes(graded: Graded) -> Iterator[str]:
    yield from graded.news
    for move in graded.moves:
        yield f"{move.student}: {move.before} is now {move.after} ({', '.join(move.causes)})."


def already_graded(course: Course, name: str) -> list[str]:
    return course.students_in(course.directory.autograded_directory, name)


class _Bridge(Exporter):
    parent: Any  # nbgrader's converter

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.parent.convert_notebooks = self._convert_all

    def convert(self, course: Course, name: str) -> Iterator[str]:
        raise NotImplementedError

    def _convert_all(self) -> None:
        course, errors = Course(self.parent.coursedir, self.parent.config), []
        for name in course.assignments():
            if not _is_meant(name, course.directory.assignment_id):
                continue
            try:
                with locked(course):
                    self.parent.run_pre_convert_hook()
                    for text in self.convert(course, name):
                        self.parent.log.warning("%s", text)
                    self.parent.run_post_convert_hook()
            except FitmarkError as error:
                self.parent.log.error("%s", error)
                errors.append(str(error))
        if errors:
            raise NbGraderException(" ".join(errors))

    def _meant(self, students: Iterable[str]) -> list[str]:
        pattern = self.parent.coursedir.student_id
        return [each for each in students if _is_meant(folder_name(each), pattern)]


def _is_meant(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


class ReleaseExporter(_Bridge):
    def convert(self, course: Course, name: str) -> Iterator[str]:
        if course.release(name).exists() and not self.parent.force:
            return iter([f"{name} has a release already. To write it again, add --force."])
        return generate(course, name, use_gradebook=not self.parent.no_database)


class AutogradeExporter(_Bridge):
    def convert(self, course: Course, name: str) -> Iterator[str]:
        if students := self._meant(course.students_with_work(name)):
            with _new_pages_only_for(course, name, []):
                yield from autograde(course, name, students, self.parent.force)


class FeedbackExporter(_Bridge):
    def convert(self, course: Course, name: str) -> Iterator[str]:
        if students := self._meant(already_graded(course, name)):
            with _new_pages_only_for(course, name, students):
                yield from write_feedback(course, name, students)


@contextmanager
def _new_pages_only_for(course: Course, name: str, students: list[str]) -> Iterator[None]:
    """Grading writes everybody's page, and `nbgrader release_feedback` sends all that it finds."""
    step = course.directory.feedback_directory
    wanted = {*course.students_in(step, name), *students}
    try:
        yield
    finally:
        for student in set(course.students_in(step, name)) - wanted:
            shutil.rmtree(course.feedback(student, name))
