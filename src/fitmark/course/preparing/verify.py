"""Proves that an assignment marks correctly, on every variant that a student can be given."""

import contextlib
import itertools
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field

import msgspec

from fitmark import marking
from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.handout import notebook_text
from fitmark.assignments.keys import Keys
from fitmark.assignments.leaks import find_leaks
from fitmark.assignments.questions import Question
from fitmark.assignments.variants import DECLARATION, POOL, Pool
from fitmark.course.grading.question_marks import mark_questions
from fitmark.course.grading.work import Work
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.results import QuestionResult
from fitmark.runner.job import Job, Run

_TRIES_PER_VARIANT = 4
_TRIES_FOR_THE_FIRST = 10


@dataclass
class Verification:
    assignment: str
    questions: int = 0
    keyed: int = 0
    mistakes: int = 0
    draws: list[int] = field(default_factory=list)
    plain_tests: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    released: list[str] = field(default_factory=list)
    """The files that went out."""

    @property
    def ok(self) -> bool:
        return not self.problems


class _Trial(msgspec.Struct):
    """What one variant showed."""

    mistakes: int = 0
    unfit: list[tuple[str, str]] = []
    """Why its numbers make a poor question, by question."""
    faults: list[tuple[str, str]] = []
    """Where the solutions or a blank get the wrong mark, by question."""
    doubts: list[tuple[str, str]] = []
    """Where something that no key depends on went wrong."""
    remarks: list[str] = []


def verify(
    course: Course,
    assignment: Assignment,
    runner: Runner,
    progress: Progress = no_progress,
) -> Verification:
    questions = assignment.questions
    found = Verification(
        assignment.name,
        questions=len(questions),
        keyed=sum(question.kind == "key" for question in questions),
        plain_tests=[question.id for question in questions if question.kind == "plain"],
        problems=list(find_leaks(assignment)),
    )
    found.remarks += [
        f'{name} has a level "None", which pd.read_csv takes for a missing value. Read it with '
        f'coursetools.read_table("{name}"), as the keys do.'
        for name in sorted(assignment.contents.read_plainly)
        if re.search(rb"(?m)(^|,)None(,|\r?$)", assignment.side_files[name])
    ]
    declared, pool = assignment.declaration, assignment.pool
    if pool and not (declared and pool.follows(declared)):
        found.problems.append(
            f"{DECLARATION} has changed since the release, and students keep the variants in "
            f"{POOL}. Undo the change, or run "
            f"`fitmark release {shlex.quote(assignment.name)} --redraw`."
        )
    draws: Iterable[int | None] = [None]
    wanted = 1
    if pool:
        draws, wanted = pool.draws, len(pool.draws)
    elif declared:
        wanted = declared.count
        draws = range(max(_TRIES_FOR_THE_FIRST, _TRIES_PER_VARIANT * wanted))

    trials: dict[int | None, _Trial] = {}
    tryer = _Tryer(course, assignment, runner)
    for draw, trial in tryer.try_all(draws, wanted):
        trials[draw] = trial
        progress(f"Verifying {assignment.name}", sum(not t.unfit for t in trials.values()), wanted)
    _conclude(found, dict(sorted(trials.items())), wanted, may_drop=bool(declared and not pool))
    return found


def _conclude(
    found: Verification, trials: dict[int | None, _Trial], wanted: int, may_drop: bool
) -> None:
    good = {draw: trial for draw, trial in trials.items() if not trial.unfit}
    found.draws = [draw for draw in good if draw is not None]
    found.mistakes = min((trial.mistakes for trial in good.values()), default=0)
    found.remarks += dict.fromkeys(text for trial in good.values() for text in trial.remarks)
    found.remarks += _grouped({draw: trial.doubts for draw, trial in good.items()})
    found.problems += _grouped({draw: trial.faults for draw, trial in trials.items()})
    if may_drop and len(good) == wanted:
        causes = Counter(name for trial in trials.values() for name in dict(trial.unfit))
        if causes:
            why = ", ".join(f"{name} ({count})" for name, count in causes.most_common())
            found.remarks.append(f"Dropped {len(trials) - wanted} of {len(trials)} draws: {why}.")
        return
    if may_drop and not found.problems:
        found.problems.append(f"Only {len(good)} of {len(trials)} draws make a sound variant.")
    found.problems += _grouped({draw: trial.unfit for draw, trial in trials.items()})


def _grouped(problems: dict[int | None, list[tuple[str, str]]]) -> Iterator[str]:
    """Each question's problems in the first variant that has any, and how many others do."""
    counts = Counter(name for each in problems.values() for name in dict(each))
    for name, count in counts.most_common():
        draw = next(draw for draw, each in problems.items() if name in dict(each))
        others = f" and {count - 1} more" if count > 1 else ""
        where = "" if draw is None else f" (variant {draw}{others})"
        yield from (f"{name}{where}: {text}" for each, text in problems[draw] if each == name)


@dataclass
class _Pending:
    draw: int | None
    trial: _Trial
    cached: bool = False
    runs: list[tuple[Work, bool, Future[Run]]] = field(default_factory=list)


@dataclass
class _Tryer:
    course: Course
    assignment: Assignment
    runner: Runner

    def __post_init__(self) -> None:
        self._keys = Keys(self.assignment, self.course.state / "cache")
        inputs = self.assignment.inputs
        solved = [[c["source"] for c in each.forms.solved] for each in self.assignment.notebooks]
        name = digest(
            solved, self._keys.digest, [inputs[n] for n in ("points", "limits", "fitmark")]
        )
        self._cache = self._keys.cache / "verified" / name
        self._hopeless = False

    def try_all(
        self, draws: Iterable[int | None], wanted: int
    ) -> Iterator[tuple[int | None, _Trial]]:
        for pending in self.runner.as_finished(self._started(draws, wanted)):
            for work, blank, future in pending.runs:
                self._judge(pending, work, blank, future.result())
            self._hopeless |= bool(pending.trial.faults)
            # A failure may come from the machine, so it is tried afresh each time.
            if not pending.cached and not pending.trial.faults + pending.trial.doubts:
                write_atomically(
                    self._cache / f"{pending.draw}", msgspec.json.encode(pending.trial)
                )
            yield pending.draw, pending.trial

    def _started(
        self, draws: Iterable[int | None], wanted: int
    ) -> Iterator[tuple[_Pending, list[Future[Run]]]]:
        good = 0
        for tried, draw in enumerate(draws):
            if good == wanted or self._hopeless or (not good and tried == _TRIES_FOR_THE_FIRST):
                return
            pending = self._cached(draw) or self._start(draw, with_blank=not good)
            good += not pending.trial.unfit
            yield pending, [future for *_, future in pending.runs]

    def _cached(self, draw: int | None) -> _Pending | None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            trial = msgspec.json.decode((self._cache / f"{draw}").read_bytes(), type=_Trial)
            return _Pending(draw, trial, cached=True)
        return None

    def _start(self, draw: int | None, with_blank: bool) -> _Pending:
        self.runner.warm_up()
        assignment, pending = self.assignment, _Pending(draw, _Trial())
        for notebook in assignment.notebooks:
            audit = marking.audit(self._keys.of(notebook, draw))
            pending.trial.mistakes += audit.mistakes
            pending.trial.unfit += [(each.question, each.text) for each in audit.problems]
        if pending.trial.unfit:
            return pending
        files, student = dict(assignment.working_files), None
        if draw is not None:
            self._keys.ranges(draw)
            declared = assignment.pool or assignment.declaration
            assert declared
            only = Pool(assignment.name, "", [draw], declared.rows, declared.values)
            files[POOL], student = only.as_file(), ""
        kinds = [False, True] if with_blank else [False]
        links = assignment.working_links
        for notebook, blank in itertools.product(assignment.notebooks, kinds):
            work = (Work.of_blank if blank else Work.of_solutions)(notebook, student)
            steps = work.steps(self._keys.of(notebook, draw).variables)
            job = Job(
                steps, files | _saved(assignment, blank), limits=assignment.limits, links=links
            )
            pending.runs.append((work, blank, self.runner.submit(job)))
        return pending

    def _judge(self, pending: _Pending, work: Work, blank: bool, run: Run) -> None:
        if run.error:
            raise FitmarkError(f"The solutions could not be run: {run.error}")
        work.run, trial = run, pending.trial
        results, notes = mark_questions(work, self._keys.of(work.notebook, pending.draw))
        if blank:
            for result in filter(lambda each: each.score, results):
                if result.kind == "key":
                    trial.faults.append((result.id, "A blank notebook earns marks here."))
                else:
                    trial.remarks.append(f"{result.id}: a blank notebook passes this plain test.")
            return
        keyed = {each.id for each in work.notebook.questions if each.kind == "key" or each.plot_key}
        short = [
            (result.id, f"The solution does not earn full marks. {_said(result)}")
            for result in results
            if result.kind != "manual" and result.outcome not in ("correct", "key_error")
        ]
        # An ordinary cell may fail on purpose, to show students an error.
        failed = [
            (work.notebook.place_of(at), f"It fails. {step.failure.message}")
            for _, cell, step in work.ran()
            if step.failure and (at := cell.released) is not None and not work.is_test(cell)
            if "nbgrader" in work.notebook.cells[at]["metadata"]
        ]
        errors = [(work.notebook.name, note.text) for note in notes]
        if any(each.outcome == "key_error" and each.id in keyed for each in results):
            trial.faults += errors
        elif spoilt := [each for each in short if each[0] in keyed]:
            trial.faults += failed[:1] + spoilt[: 1 if failed else None]
        else:
            # Only keys can be proved. The rest is nbgrader's, which asks for no model answers.
            trial.doubts += errors + failed + short
        trial.faults += [
            (result.id, f"The solution's plot does not meet its key. {_unmet(question, result)}")
            for question, result in zip(work.notebook.questions, results, strict=True)
            if result.outcome == "manual" and _unmet(question, result)
        ]


def _saved(assignment: Assignment, blank: bool) -> dict[str, bytes]:
    """The notebooks as a student would have saved them, since one may run or open another."""
    files = {}
    for each in assignment.all_notebooks:
        cells = [
            each.solution_at(at) if each.is_answer(at) and not blank else cell
            for at, cell in enumerate(each.cells)
        ]
        files[f"{each.name}.ipynb"] = notebook_text(each.forms.released | {"cells": cells}).encode()
    return files


def _unmet(question: Question, result: QuestionResult) -> str:
    keyed = [at for at, code in enumerate(question.plot_key) if code.strip()]
    if missed := [str(at + 1) for at in keyed if at not in result.recognised]:
        return f"It misses point {', '.join(missed)} of the scheme."
    is_whole = keyed and len(keyed) == len(question.plot_key)
    return "It shows something that the scheme does not ask for." if is_whole else ""


def _said(result: QuestionResult) -> str:
    parts = [part for part in result.parts if part.outcome != "correct"]
    return " ".join(f"{p.variable} = {p.given}: {p.message}" for p in parts) or result.message
