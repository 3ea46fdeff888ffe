"""What is done with one submission before its code runs, and after."""

import pickle
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import msgspec

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.deadlines import Receipt, read_receipt
from fitmark.assignments.folder import Course
from fitmark.assignments.source import nbgrader_of
from fitmark.calculation.answer_key import AnswerKey
from fitmark.course.exchange import copy_receipt
from fitmark.course.grading import repricing, runs
from fitmark.course.grading.autograded import autograded_notebook
from fitmark.course.grading.counted import counted
from fitmark.course.grading.elsewhere import lost_marks, waiting
from fitmark.course.grading.handed import Handed, environments_for
from fitmark.course.grading.submission_marker import Marks
from fitmark.course.grading.task import JobKey, Task
from fitmark.course.grading.work import Work
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.freshness import libraries_by_environment
from fitmark.gradebook.records import Record, question_key
from fitmark.lms.drafts import draft_notes
from fitmark.reports.own_numbers import OwnNumbers, own_numbers
from fitmark.results import Note
from fitmark.runner.job import Run
from fitmark.submissions import Submission, read_submission

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


@dataclass
class _Intake:
    submission: Submission
    attempt: str
    receipt: Receipt
    earlier_attempt: bool
    releases: list[str]
    """Those that it may have been worked on. Empty if it names one of which there is no record."""
    environments: Sequence[str]
    jobs: dict[JobKey, str] = field(default_factory=dict)
    """The digest of each."""
    stored: dict[JobKey, Run] = field(default_factory=dict)


class Stages:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self._on = cache(lambda release: Handed(course, assignment.on(release)))
        self._libraries = libraries_by_environment(course)
        self._drafts = draft_notes(course, assignment.name)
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
            read = partial(read_submission, released=released, is_other=assignment.is_other)
            submission, chosen, first = counted(attempts, read, assignment.working_files)
            if submission.failure:
                return self._fail(task, [Note(submission.failure), *submission.notes])
            releases = [each.release_id for each in assignment.handed(submission.text)]
            lean = replace(submission, files={}, notebook_files={}, text="")
            attempt = chosen.attempt.fingerprint
            places = environments_for(submission, self._libraries)
            intake = _Intake(lean, attempt, first.receipt, first.earlier, releases, places)
            for handed, works in self._ways(task, intake):
                for key, work in works.items():
                    job, intake.jobs[key] = handed.job(task.student, work, submission)
                    path = self._run_path(task, key)
                    if not task.rerun and (run := runs.stored_run(path, intake.jobs[key])):
                        intake.stored[key] = run
                    else:
                        task.jobs[key] = job
                task.lane = handed.lane(task.student)
            task.intake = pickle.dumps(intake)
        return task

    def mark(self, task: Task) -> Task:
        """Gives the task its record, and writes the autograded notebooks."""
        intake, ran = pickle.loads(task.intake), task.runs
        task, notes = replace(task, intake=b"", runs={}), intake.submission.notes
        with self._contained(task):
            for key, run in ran.items():
                if run.error:
                    cause = Note(f"The grader could not run this notebook: {run.error}")
                    return self._fail(task, [cause, *notes], try_again=True)
                runs.store_run(self._run_path(task, key), intake.jobs[key], run)
            tried = []
            for handed, works in self._ways(task, intake):
                for key, work in works.items():
                    work.run = intake.stored.get(key) or ran[key]
                in_doubt = any(note.review for note in notes)
                marks = handed.marker.mark(task.student, task.ids, [*works.values()], in_doubt)
                tried.append((marks, handed, works))
            # Numbers that are right on one release or set of libraries show that it is the one.
            marks, handed, best = max(tried, key=lambda each: (each[0].total, each[0].settled))
            if len(tried) > 1:
                marks.credits[:] = [None] * len(marks.credits)
            if not intake.releases:
                _hold_for_want_of_a_release(marks)
            if draft := self._drafts.get(task.student):
                marks.notes.append(draft)
            task.record = self._record(task, intake, handed, best, marks)
        return task

    def _ways(self, task: Task, intake: _Intake) -> Iterator[tuple[Handed, dict[JobKey, Work]]]:
        """Each release and environment that the work may have been done on: usually one."""
        for handed in map(self._on, intake.releases or [""]):
            for name in intake.environments:
                yield (
                    handed,
                    handed.works(task.student, intake.submission, name, self._libraries[name]),
                )

    def _record(
        self, task: Task, intake: _Intake, handed: Handed, keyed: dict[JobKey, Work], marks: Marks
    ) -> Record:
        course, name, submission = self.course, self.assignment.name, intake.submission
        works = list(keyed.values())
        notes = tuple(dict.fromkeys([*submission.notes, *marks.notes]))
        repricing.forget_verdicts(course, name, task.student)
        folder = course.autograded(task.student, name)
        for work in works:
            results = [each for each in marks.questions if each.notebook == work.notebook.name]
            numbers = _numbers(work, handed.keys.of(work.notebook, marks.variant))
            content = msgspec.json.encode(autograded_notebook(work, results, notes, numbers))
            write_atomically(folder / f"{work.notebook.name}.ipynb", content)
        for file, content in handed.assignment.side_files.items():
            if file.lower().endswith(_PICTURES):
                write_atomically(folder / file, content)
        copy_receipt(course.submitted(task.student, name), folder)
        # Only a package installed here later is a reason to run the code again.
        here = [work for key, work in keyed.items() if not key.environment]
        failures = [result.failure for work in here for *_, result in work.ran()]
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
            release=handed.assignment.release_id,
            environment=next(key.environment for key in keyed),
            saved_with=submission.libraries,
            missing_modules=tuple({f.missing_module for f in failures if f and f.missing_module}),
        )
        repricing.keep_verdicts(course, name, task.student, record, marks.credits)
        # As it will be read back, with 1.0 for 1, or the page's seal would not match later.
        return msgspec.json.decode(msgspec.json.encode(record), type=Record)

    def _fail(self, task: Task, notes: list[Note], try_again: bool = False) -> Task:
        folder = self.course.submitted(task.student, self.assignment.name)
        task.jobs = {}
        task.record = Record(
            inputs=task.inputs | {"fault": "try again"} if try_again else task.inputs,
            notes=tuple(notes),
            failed=True,
            handed_in=read_receipt(folder, self.course.settings).handed_in,
        )
        return task

    def _run_path(self, task: Task, key: JobKey) -> Path:
        folder = runs.runs_folder(self.course, self.assignment.name, task.student)
        return folder / f"{'.'.join(filter(None, key))}.json"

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


def _hold_for_want_of_a_release(marks: Marks) -> None:
    cause = "The notebook is from a release of which the course has no record."
    lost = [each for each in marks.questions if lost_marks(each) and each.outcome != "unanswered"]
    marks.questions[:] = [
        waiting(each, cause) if each in lost else each for each in marks.questions
    ]
    text = f"{cause} It was run on the latest release's data. Was .fitmark/releases lost?"
    marks.notes.append(Note(text, review=bool(lost), private=True))


def _numbers(work: Work, key: AnswerKey) -> OwnNumbers:
    taken = [
        (question.id, result.answers)
        for _, cell, result in work.ran()
        if (question := work.notebook.graded_at(cell.released)) and question.kind == "key"
    ]
    for_a_person = any(question.kind == "manual" for question in work.notebook.questions)
    return own_numbers(key, taken if for_a_person else ())
