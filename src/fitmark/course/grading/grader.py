"""Takes submissions through intake, the runner and marking, to the autograded notebook."""

import traceback
import zlib
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.deadlines import read_receipt
from fitmark.assignments.folder import Course, folder_name
from fitmark.assignments.keys import Keys
from fitmark.assignments.source import nbgrader_of
from fitmark.course.exchange import copy_receipt
from fitmark.course.grading import runs
from fitmark.course.grading.autograded import autograded_notebook
from fitmark.course.grading.counted import Counted, counted
from fitmark.course.grading.submission_marker import SubmissionMarker
from fitmark.course.grading.work import Work
from fitmark.course.running import Runner
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.freshness import has_gained_a_package
from fitmark.gradebook.records import Record, question_key
from fitmark.results import Note
from fitmark.runner.job import Job, Run
from fitmark.submissions import read_submission

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


@dataclass
class _Task:
    student: str
    inputs: dict[str, str]
    previous: Record | None
    counted: Counted | None = None
    notes: list[Note] = field(default_factory=list)
    failure: str | None = None
    try_again: bool = False
    works: list[Work] = field(default_factory=list)
    running: list[tuple[Work, str, Future[Run]]] = field(default_factory=list)


@dataclass
class Grader:
    course: Course
    assignment: Assignment
    runner: Runner
    rerun: bool = False
    ran: int = 0
    """How many students' code was run."""

    def __post_init__(self) -> None:
        self._keys = Keys(self.assignment, self.course.state / "cache")
        self._marker = SubmissionMarker(
            self._keys, self.course.students_with_work(self.assignment.name)
        )
        self._files_digest = digest(self.assignment.working_files)
        self._answer_cells = {
            question_key(notebook.name, nbgrader_of(cell)["grade_id"]): question_key(
                notebook.name, notebook.question_at.get(index, notebook.questions[-1]).id
            )
            for notebook in self.assignment.notebooks
            for index, cell in enumerate(notebook.cells)
            if notebook.is_answer(index) and not notebook.graded_at(index)
        }

    def grade(
        self, inputs: Mapping[str, dict[str, str]], previous: Mapping[str, Record]
    ) -> Iterator[tuple[str, Record]]:
        tasks = (
            self._start(_Task(name, each, previous.get(name))) for name, each in inputs.items()
        )
        with_futures = ((task, [future for *_, future in task.running]) for task in tasks)
        for task in self.runner.as_finished(with_futures):
            with _contained(task):
                self._collect(task)
                if task.failure is None:
                    record = self._mark(task)
            yield task.student, record if task.failure is None else self._failed(task)

    def _start(self, task: _Task) -> _Task:
        with _contained(task):
            released = {each.name: each.forms.released for each in self.assignment.notebooks}
            attempts = Attempts(self.course, self.assignment.name, task.student)
            attempts.keep()
            read = partial(read_submission, released=released)
            task.counted = counted(attempts, read, self.assignment.working_files)
            submission = task.counted.submission
            task.notes, task.failure = list(submission.notes), submission.failure
            for notebook in self.assignment.notebooks if task.failure is None else ():
                student_id = task.student if self.assignment.pool else None
                task.works.append(Work(notebook, submission.notebooks[notebook.name], student_id))
                self._run(task, task.works[-1], submission.files)
            self.ran += bool(task.running)
        return task

    def _run(self, task: _Task, work: Work, own_files: dict[str, bytes]) -> None:
        assignment = self.assignment
        editable = self.course.config.Autograde.get("exclude_overwriting", {})
        own_files = {
            name: content
            for name, content in own_files.items()
            if name not in assignment.working_files or name in editable.get(assignment.name, ())
        }
        key = self._keys.of(work.notebook, assignment.pool.draws[0] if assignment.pool else None)
        job = Job(
            steps=work.steps(key.variables),
            files=assignment.working_files | own_files,
            seed=zlib.crc32(task.student.encode(errors="replace")),
            limits=assignment.limits,
        )
        name = runs.job_digest(job, digest(self._files_digest, own_files))
        if not (self.rerun or (task.previous and has_gained_a_package(task.previous))):
            work.run = runs.stored_run(self._run_path(task, work), name)
        if work.run is None:
            task.running.append((work, name, self.runner.submit(job)))

    def _collect(self, task: _Task) -> None:
        for work, name, future in task.running:
            work.run = future.result()
            if work.run.error:
                task.failure = f"The grader could not run this notebook: {work.run.error}"
                task.try_again = True
            else:
                runs.store_run(self._run_path(task, work), name, work.run)

    def _mark(self, task: _Task) -> Record:
        in_doubt = any(note.review for note in task.notes)
        marks = self._marker.mark(task.student, task.works, in_doubt)
        notes = tuple(dict.fromkeys(task.notes + marks.notes))
        folder = self.course.autograded(task.student, self.assignment.name)
        for work in task.works:
            results = [each for each in marks.questions if each.notebook == work.notebook.name]
            key = self._keys.of(work.notebook, marks.variant)
            content = msgspec.json.encode(autograded_notebook(work, results, notes, key))
            write_atomically(folder / f"{work.notebook.name}.ipynb", content)
        for name, content in self.assignment.side_files.items():
            if name.lower().endswith(_PICTURES):
                write_atomically(folder / name, content)
        copy_receipt(self._folder(task), folder)
        failures = [result.failure for work in task.works for *_, result in work.ran()]
        assert task.counted
        receipt = task.counted.first.receipt
        return Record(
            inputs=task.inputs,
            questions=tuple(marks.questions),
            answers={
                question_key(question.notebook, question.id): work.answer_digest(question)
                for work in task.works
                for question in work.notebook.questions
            },
            answer_cells=self._answer_cells,
            notes=notes,
            variant=marks.variant,
            handed_in=receipt.handed_in,
            flagged_late=receipt.flagged_late,
            earlier_attempt=task.counted.first.earlier,
            missing_modules=tuple({f.missing_module for f in failures if f and f.missing_module}),
        )

    def _failed(self, task: _Task) -> Record:
        assert task.failure
        return Record(
            inputs={} if task.try_again else task.inputs,
            # Hand marks stay in the gradebook, and are judged against the next readable work.
            answers=task.previous.answers if task.previous else {},
            notes=(Note(task.failure), *task.notes),
            failed=True,
            handed_in=read_receipt(self._folder(task), self.course.settings).handed_in,
        )

    def _folder(self, task: _Task) -> Path:
        return self.course.submitted(task.student, self.assignment.name)

    def _run_path(self, task: _Task, work: Work) -> Path:
        folder = self.course.state / "runs" / self.assignment.name / folder_name(task.student)
        return folder / f"{work.notebook.name}.json"


@contextmanager
def _contained(task: _Task) -> Iterator[None]:
    """A fault of ours on one submission fails that one. A fault of the machine stops the batch."""
    try:
        yield
    except (FitmarkError, OSError):
        raise
    except Exception as error:
        task.failure = "The grader met a fault of its own on this submission."
        task.notes.append(Note("".join(traceback.format_exception(error, limit=-3)), private=True))
        task.try_again = True
