"""Runs a job's steps so that a bad cell costs only that cell.

When a cell has to be stopped, a new child replays the cells that finished. That costs nothing
until it is needed, and leaves no half-done work whose extent would depend on timing.
"""

import re
from typing import Any

import msgspec

from fitmark.runner import protocol
from fitmark.runner.job import Failure, Job, Run, Step, StepResult
from fitmark.runner.outputs import CellOutputs, room_for_output
from fitmark.runner.process import Stopped
from fitmark.runner.session import Session, Workplace

_MAX_ANSWERS_BYTES = 64 << 20
_MAX_STORED_BYTES = 16 << 20
_MOST_RECENT = 20
_LAST_VALUE = re.compile(r"_\d+")
_BLANK = (None, "", {"kind": "ellipsis"})
# As `fitmark.answers` spells it. Leaving the answer out would say that it was never defined.
_UNREADABLE = {"kind": "other", "type": "object", "why": "unknown"}
_DIFFERED = "After a cell was stopped, an earlier cell was run again and behaved differently."


class _OutOfTime(Exception):
    pass


def run_job(job: Job, place: Workplace) -> Run:
    notebook = _Notebook(job, place)
    try:
        return Run([notebook.run(step) for step in job.steps], notebook.notes)
    finally:
        notebook.drop_session()


class _Notebook:
    def __init__(self, job: Job, place: Workplace) -> None:
        self.notes: list[str] = []
        self._job = job
        self._limits = job.limits
        self._place = place
        self._session: Session | None = None
        self._finished: list[tuple[Step, Failure | None]] = []
        self._cells_left = sum(bool(step.source.strip()) for step in job.steps)
        self._seconds_left = job.limits.notebook_seconds
        self._replay_seconds_left = 2 * job.limits.notebook_seconds
        self._hung_seconds = 0.0
        self._shown_bytes = 0
        self._answer_bytes = 0
        self._stored_bytes = 0
        self._recent: list[tuple[StepResult, list[str]]] = []
        """The cells since answers were last taken, each with the names that it set."""

    def run(self, step: Step) -> StepResult:
        result = StepResult()
        try:
            if self._seconds_left <= 0:
                raise _OutOfTime
            if step.source.strip():
                result = self._run_cell(step)
                self._cells_left -= 1
            for name in step.take:
                self._take(name, result.answers)
            if step.take:
                self._take_strays(step.take, result.answers)
        except _OutOfTime:
            self._seconds_left = 0
            limit = f"{self._limits.notebook_seconds:g} seconds"
            failure = Failure("not_run", f"Not run, because the notebook had used up its {limit}.")
            return msgspec.structs.replace(result, failure=result.failure or failure)
        return result

    def drop_session(self) -> None:
        if self._session:
            self._session.close()
            self._session = None
        # A new child numbers its cells afresh.
        for _, names in self._recent:
            names[:] = [name for name in names if not _LAST_VALUE.fullmatch(name)]

    def _allowance(self) -> float:
        cell = self._limits.cell_seconds
        if self._hung_seconds < self._limits.notebook_seconds / 2:
            return cell
        # One endless function called by many cells must leave time for the cells after them.
        return min(cell, max(1, self._seconds_left / max(1, self._cells_left)))

    def _run_cell(self, step: Step) -> StepResult:
        session = self._ready_session()
        outputs = CellOutputs(*room_for_output(self._limits, self._shown_bytes))
        try:
            done = session.run(step, self._allowance(), outputs)
            failure, value, stored = done.failure, done.value if step.test else None, done.stored
            numbers = {} if step.test else done.numbers
            self._finished.append((step, failure))
        except Stopped as stopped:
            failure, value, stored, numbers = stopped.failure, None, [], {}
            outputs.add(protocol.Traceback("CellStopped", failure.message, [failure.message]))
            self._after_stop(session, failure)
        self._seconds_left -= session.seconds
        self._shown_bytes += outputs.size
        result = StepResult(outputs.finish(), failure, value=value, numbers=numbers)
        self._recent.append((result, stored))
        return result

    def _take_strays(self, wanted: tuple[str, ...], answers: dict[str, Any]) -> None:
        """Where an answer was not stored under its name, take all that may be that answer."""
        recent, self._recent = self._recent[-_MOST_RECENT:], []
        stored = {name for _, names in recent for name in names}
        variables = [name for name in wanted if name.isidentifier() and name[0] != "_"]
        if all(name in stored and answers.get(name) not in _BLANK for name in variables):
            return
        for result, names in recent:
            for name in names:
                session = self._ready_session()
                try:
                    answer = session.take(name, self._allowance()).answer
                    self._stored_bytes += len(answer)
                    if self._stored_bytes > _MAX_STORED_BYTES:
                        raise protocol.Garbled
                    if len(answer):
                        name = "_" if _LAST_VALUE.fullmatch(name) else name
                        result.stored[name] = protocol.read_answer(answer)
                except (Stopped, protocol.Garbled) as error:
                    if isinstance(error, Stopped):
                        self._after_stop(session, error.failure)
                    # Some candidates without the rest could pass for the only ones.
                    for each, _ in recent:
                        each.stored.clear()
                    return
                finally:
                    self._seconds_left -= session.seconds

    def _take(self, name: str, answers: dict[str, Any]) -> None:
        session = self._ready_session()
        try:
            done = session.take(name, self._allowance())
            if done.failure or self._answer_bytes + len(done.answer) > _MAX_ANSWERS_BYTES:
                raise protocol.Garbled
            if len(done.answer):
                answers[name] = protocol.read_answer(done.answer)
                self._answer_bytes += len(done.answer)
        except (Stopped, protocol.Garbled) as error:
            answers[name] = dict(_UNREADABLE)
            self.notes.append(f"The value of {name} could not be read.")
            if isinstance(error, Stopped):
                self._after_stop(session, error.failure)
        self._seconds_left -= session.seconds

    def _after_stop(self, session: Session, failure: Failure) -> None:
        if failure.kind == "time":
            self._hung_seconds += session.seconds
        self.drop_session()

    def _ready_session(self) -> Session:
        while self._session is None:
            self._session = Session(self._job, self._place, self.notes)
            self._replay(self._session)
        return self._session

    def _replay(self, session: Session) -> None:
        for position, (step, failure) in enumerate(self._finished):
            if self._replay_seconds_left <= 0:
                self.drop_session()
                raise _OutOfTime
            try:
                # A cell that only just finished in time must not fail now.
                done = session.run(step, 2 * self._limits.cell_seconds, CellOutputs())
                repeated = bool(done.failure) == bool(failure)
            except Stopped:
                repeated = False
                del self._finished[position]
                self.drop_session()
            self._replay_seconds_left -= session.seconds
            if not repeated and _DIFFERED not in self.notes:
                self.notes.append(_DIFFERED)
            if self._session is None:
                return
