"""One assignment on the desk: its questions, its students and their marks as last read."""

import shlex
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Notebook, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.questions import Question
from fitmark.course.handback.pages import Pages
from fitmark.desk.anonymity import Anonymiser, ClassList
from fitmark.desk.claims import Claims
from fitmark.desk.graded_notebook import Gist, GradedNotebook, read_graded
from fitmark.digests import digest
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook.hand_marks import Answer
from fitmark.gradebook.markbook import MarkBook
from fitmark.gradebook.records import question_key, read_records
from fitmark.gradebook.standing import read_results
from fitmark.gradebook.student_ids import own_ids
from fitmark.results import QuestionResult, StudentResult


@dataclass(frozen=True)
class Topic:
    """A question, with the notebook that asks it."""

    key: str
    notebook: Notebook
    question: Question


class MarkingDesk:
    """Only the order of answers and the counts rest on what was last read.

    An answer is read again before it is shown, and checked again as it is saved.
    """

    def __init__(self, course: Course, gradebook: Gradebook, name: str) -> None:
        self.course, self.gradebook, self.name = course, gradebook, name
        self.book = MarkBook(course, gradebook, name)
        self.claims = Claims(gradebook, name)
        self._gists: dict[tuple[str, str], tuple[int, Gist]] = {}
        self._read = lru_cache(maxsize=8)(lambda path, _time: read_graded(path))
        self._read_class()
        self._is_new = True

    def refresh(self) -> None:
        """Reads the class again, unless the desk has only just been opened."""
        just_opened = self._is_new and time.monotonic() < self._read_at + 5
        if not just_opened or self._version != self.book.version():
            self._read_class()
        self._is_new = False

    def _read_class(self) -> None:
        self.course = course = Course(self.course.directory)  # fitmark.toml may have changed
        self.assignment = load_assignment(course, self.name)
        self.pages = Pages(course, self.assignment)
        self.topics = {
            (key := question_key(notebook.name, question.id)): Topic(key, notebook, question)
            for notebook in self.assignment.notebooks
            for question in notebook.questions
        }
        self.records = read_records(self.gradebook, self.name)
        results = read_results(course, self.gradebook, self.name, self.records)
        self.results = {result.student: result for result in results}
        self.marks: dict[str, dict[str, QuestionResult]] = defaultdict(dict)
        """By question, then by student."""
        for result in results:
            for each in result.questions:
                self.marks[question_key(each.notebook, each.id)][result.student] = each
        self._students = {self.handle(student): student for student in self.results}
        self._ids = own_ids(course, self.gradebook)
        self._class_list = ClassList(
            ids=[each for student in self.results for each in self._ids.get(student, {student})],
            names=[result.name for result in results],
            assignment=" ".join(
                cell["source"] for each in self.assignment.notebooks for cell in each.forms.solved
            ),
        )
        self._read_at, self._version = time.monotonic(), self.book.version()

    def handle(self, student: str) -> str:
        """What the page calls a student, so that it needs no name."""
        return digest(self.name, student)[:16]

    def student(self, handle: str) -> str:
        if handle not in self._students:
            raise WrongCall("There is no such student. Go back to the overview.")
        return self._students[handle]

    def full_name(self, student: str) -> str:
        name = self.results[student].name
        return f"{name} ({student})" if name else student

    def label(self, student: str, named: bool = False) -> str:
        return self.full_name(student) if named else self.handle(student)[:6].upper()

    def anonymiser(self, students: list[str], named: bool = False) -> Anonymiser | None:
        if named:
            return None
        ids = [each for student in students for each in self._ids.get(student, {student})]
        names = [self.results[student].name for student in students if student in self.results]
        return Anonymiser(ids, names, self._class_list)

    def topic(self, key: str) -> Topic:
        if key not in self.topics:
            raise WrongCall("There is no such question. Go back to the overview.")
        return self.topics[key]

    def waiting(self, key: str) -> list[str]:
        return [s for s, mark in self.marks[key].items() if mark.score is None and mark.max_score]

    def slips_before(self, topic: Topic, student: str) -> list[QuestionResult]:
        """The earlier keyed answers that are not right, on which this one may rest."""
        own = (q for q in self.results[student].questions if q.notebook == topic.notebook.name)
        earlier = takewhile(lambda each: each.id != topic.question.id, own)
        return [q for q in earlier if q.kind == "key" and any(x.credit != 1 for x in q.parts)]

    def comments(self, key: str) -> list[str]:
        used = Counter(mark.comment for mark in self.marks[key].values() if mark.comment)
        return [text for text, _ in used.most_common(200)]

    def answers(self, key: str, students: list[str]) -> list[Answer]:
        """As they stand now, in the order given, less any that are gone."""
        students = [student for student in students if student in self.results]
        if len(students) > 30:
            found = {answer.student: answer for answer in self.book.answers(key)}
        else:
            found = {s: answer for s in students for answer in self.book.answers(key, s)}
        for student in students:
            if student in found:
                self.marks[key][student] = found[student].result
            else:
                self.marks[key].pop(student, None)
        return [found[student] for student in students if student in found]

    def result(self, student: str) -> StudentResult:
        records = read_records(self.gradebook, self.name, student)
        return read_results(self.course, self.gradebook, self.name, records, student)[0]

    def notebook(self, topic: Topic, student: str) -> GradedNotebook:
        path = self._path(topic, student)
        if (notebook := self._read(path, _changed_at(path))) is None:
            raise FitmarkError(
                "An autograded notebook is missing or damaged. "
                f"Run `fitmark grade {shlex.quote(self.name)} --force` to make it again."
            )
        return notebook

    def gist(self, topic: Topic, student: str) -> Gist:
        path = self._path(topic, student)
        changed, known = _changed_at(path), self._gists.get((topic.key, student))
        if known is None or known[0] != changed:
            notebook = read_graded(path) or GradedNotebook()
            # One reading of a notebook serves for every question that a person marks.
            for other in self.topics.values():
                by_hand = other.notebook is topic.notebook and other.question.kind == "manual"
                if by_hand or other.key == topic.key:
                    self._gists[other.key, student] = changed, notebook.gist(other.question.id)
        return self._gists[topic.key, student][1]

    def _path(self, topic: Topic, student: str) -> Path:
        return self.course.autograded(student, self.name) / f"{topic.notebook.name}.ipynb"


def _changed_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0
