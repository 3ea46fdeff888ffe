"""What is done with one submission before its code runs, and after."""

import pickle
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.deadlines import Receipt, read_receipt
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.assignments.source import nbgrader_of
from fitmark.calculation.answer_key import AnswerKey
from fitmark.course.exchange import copy_receipt
from fitmark.course.grading import repricing, runs
from fitmark.course.grading.autograded import autograded_notebook
from fitmark.course.grading.counted import counted
from fitmark.course.grading.submission_marker import SubmissionMarker
from fitmark.course.grading.task import Task
from fitmark.course.grading.work import Work
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.freshness import installed_versions
from fitmark.gradebook.records import Record, question_key
from fitmark.reports.own_numbers import OwnNumbers, own_numbers
from fitmark.results import Note
from fitmark.runner.job import Job, Run
from fitmark.submissions import Submission, read_submission

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


@dataclass
class _Intake:
    submission: Submission
    attempt: str
    receipt: Receipt
    earlier_attempt: bool
    jobs: dict[str, str]
    """The digest of each notebook's job."""
    stored: dict[str, Run]


class Stages:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self._keys = Keys(assignment, course.state / "cache")
        self._marker = SubmissionMarker(self._keys, course.students_with_work(assignment.name))
        self._files_digest = digest(assignment.working_files)
        self._answer_cells = {
            question_key(notebook.name, nbgrader_of(cell)["grade_id"]): question_key(
                notebook.name, notebook.question_at.get(index, notebook.questions[-1]).id
            )
            for notebook in assignment.notebooks
            for index, cell in enumerate(notebook.cells)
            if notebook.is_answer(index) and not notebook.graded_at(index)
        }

    def read(self, task: Task) -> Task:
        """Gives the task its jobs, or its record if nothing can be marked."""
        assignment = self.assignment
        with self._contained(task):
            attempts = Attempts(self.course, assignment.name, task.student)
            attempts.keep()
            released = {each.name: each.forms.released for each in assignment.all_notebooks}
            read = partial(read_submission, released=released)
            submission, chosen, first = counted(attempts, read, assignment.working_files)
            if submission.failure:
                return self._fail(task, [Note(submission.failure), *submission.notes])
            lean = replace(submission, files={}, notebook_files={})
            intake = _Intake(lean, chosen.attempt.fingerprint, first.receipt, first.earlier, {}, {})
            for work in self._works(task, submission):
                name, job = work.notebook.name, self._job(task, work, submission)
                intake.jobs[name] = runs.job_digest(job, self._files_digest, work.libraries)
                path = self._run_path(task, work.notebook)
                if not task.rerun and (run := runs.stored_run(path, intake.jobs[name])):
                    intake.stored[name] = run
                else:
                    task.jobs[name] = job
            task.intake = pickle.dumps(intake)
            pool = assignment.pool
            task.lane = pool.number_for(task.student) if pool else _seed(task.student)
        return task

    def mark(self, task: Task) -> Task:
        """Gives the task its record, and writes the autograded notebooks."""
        intake, ran = pickle.loads(task.intake), task.runs
        task = replace(task, intake=b"", runs={})
        with self._contained(task):
            works = self._works(task, intake.submission)
            for work in works:
                name = work.notebook.name
                work.run = run = intake.stored.get(name) or ran[name]
                if run.error:
                    cause = Note(f"The grader could not run this notebook: {run.error}")
                    return self._fail(task, [cause, *intake.submission.notes], try_again=True)
                if name in ran:
                    runs.store_run(self._run_path(task, work.notebook), intake.jobs[name], run)
            task.record = self._record(task, intake, works)
        return task

    def _works(self, task: Task, submission: Submission) -> list[Work]:
        return [
            Work(
                notebook,
                submission.notebooks[notebook.name],
                task.student if self.assignment.pool else None,
                saved=submission.saved[notebook.name],
                libraries=installed_versions(),
            )
            for notebook in self.assignment.notebooks
        ]

    def _job(self, task: Task, work: Work, submission: Submission) -> Job:
        assignment = self.assignment
        editable = self.course.config.Autograde.get("exclude_overwriting", {})
        files = {
            name: content
            for name, content in submission.files.items()
            if name not in assignment.working_files or name in editable.get(assignment.name, ())
        }
        key = self._keys.of(work.notebook, assignment.pool.draws[0] if assignment.pool else None)
        steps = work.steps(key.variables)
        scripts = (c for name, c in (assignment.side_files | files).items() if name.endswith(".py"))
        # Only on demand, since saving a notebook again would otherwise run it again.
        if any("ipynb" in step.source or "%run" in step.source for step in steps) or any(
            b"ipynb" in script for script in scripts
        ):
            files |= submission.notebook_files
        return Job(steps, files, seed=_seed(task.student), limits=assignment.limits)

    def _record(self, task: Task, intake: _Intake, works: list[Work]) -> Record:
        course, name, submission = self.course, self.assignment.name, intake.submission
        in_doubt = any(note.review for note in submission.notes)
        marks = self._marker.mark(task.student, task.ids, works, in_doubt)
        notes = tuple(dict.fromkeys([*submission.notes, *marks.notes]))
        repricing.forget_verdicts(course, name, task.student)
        folder = course.autograded(task.student, name)
        for work in works:
            results = [each for each in marks.questions if each.notebook == work.notebook.name]
            numbers = _numbers(work, self._keys.of(work.notebook, marks.variant))
            content = msgspec.json.encode(autograded_notebook(work, results, notes, numbers))
            write_atomically(folder / f"{work.notebook.name}.ipynb", content)
        for file, content in self.assignment.side_files.items():
            if file.lower().endswith(_PICTURES):
                write_atomically(folder / file, content)
        copy_receipt(course.submitted(task.student, name), folder)
        failures = [result.failure for work in works for *_, result in work.ran()]
        record = Record(
            inputs=task.inputs,
            questions=tuple(marks.questions),
            answers={
                question_key(question.notebook, question.id): work.answer_digest(question)
                for work in works
                for question in work.notebook.questions
            },
            attempt=intake.attempt,
            answer_cells=self._answer_cells,
            notes=notes,
            variant=marks.variant,
            handed_in=intake.receipt.handed_in,
            flagged_late=intake.receipt.flagged_late,
            earlier_attempt=intake.earlier_attempt,
            saved_with={k: v for work in works for k, v in work.saved.libraries.items()},
            missing_modules=tuple({f.missing_module for f in failures if f and f.missing_module}),
        )
        repricing.keep_verdicts(course, name, task.student, record, marks.credits)
        return record

    def _fail(self, task: Task, notes: list[Note], try_again: bool = False) -> Task:
        folder = self.course.submitted(task.student, self.assignment.name)
        task.jobs = {}
        task.record = Record(
            inputs={"submission": task.inputs["submission"]} if try_again else task.inputs,
            notes=tuple(notes),
            failed=True,
            handed_in=read_receipt(folder, self.course.settings).handed_in,
        )
        return task

    def _run_path(self, task: Task, notebook: Notebook) -> Path:
        folder = runs.runs_folder(self.course, self.assignment.name, task.student)
        return folder / f"{notebook.name}.json"

    @contextmanager
    def _contained(self, task: Task) -> Iterator[None]:
        """A fault of ours on one submission fails that one. The machine's stops the batch."""
        try:
            yield
        except (FitmarkError, OSError):
            raise
        except Exception as error:
            cause = Note("The grader met a fault of its own on this submission.")
            detail = Note("".join(traceback.format_exception(error, limit=-3)), private=True)
            self._fail(task, [cause, detail], try_again=True)


def _numbers(work: Work, key: AnswerKey) -> OwnNumbers:
    taken = [
        (question.id, result.answers)
        for _, cell, result in work.ran()
        if (question := work.notebook.graded_at(cell.released)) and question.kind == "key"
    ]
    for_a_person = any(question.kind == "manual" for question in work.notebook.questions)
    return own_numbers(key, taken if for_a_person else ())


def _seed(student: str) -> int:
    return zlib.crc32(student.encode(errors="replace"))
