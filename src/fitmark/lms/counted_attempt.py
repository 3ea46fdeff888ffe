"""Which of a student's attempts counts."""

import shlex
from dataclasses import dataclass
from datetime import datetime

from fitmark.assignments import deadlines
from fitmark.assignments.folder import Course
from fitmark.errors import WrongCall
from fitmark.lms.common import Report, Student, count
from fitmark.lms.memory import AssignmentRecord
from fitmark.lms.store import Arrival, identity


@dataclass(frozen=True)
class Chooser:
    course: Course
    assignment: str
    record: AssignmentRecord
    report: Report

    def usual(self, student: Student, attempts: list[Arrival]) -> Arrival | None:
        attempts = _in_order(attempts)
        declined = self.record.declined.get(student.id, [])
        remaining = [each for each in attempts if identity(each.stamp) not in declined]
        if not remaining:
            if attempts:
                self.report.notes.append(f"{student.label}: kept the attempt that --take chose.")
            return None
        best = self._best(student, remaining)
        if len(remaining) > 1:
            self._explain(student, attempts, best)
        return best

    def taken(self, student: Student, attempts: list[Arrival], number: int | None) -> Arrival:
        """The one that `--take` asks for. The others are passed over from now on."""
        if not 1 <= (number or 1) <= len(attempts):
            found = count(len(attempts), "attempt")
            raise WrongCall(f"--take: this download has {found} by {student.label}.")
        attempts = _in_order(attempts)
        wanted = attempts[number - 1] if number else self._best(student, attempts)
        old = deadlines.read_import_stamp(self.course.submitted(student.id, self.assignment))
        declined = {identity(stamp) for stamp in (old, *(a.stamp for a in attempts)) if stamp}
        declined.update(self.record.declined.get(student.id, []))
        self.record.declined[student.id] = sorted(declined - {identity(wanted.stamp)})
        return wanted

    def cost(self, student: Student, handed_in: datetime | None) -> float:
        settings = self.course.settings
        return deadlines.lateness(settings, self.assignment, student.id, handed_in, False).share

    def _best(self, student: Student, attempts: list[Arrival]) -> Arrival:
        """The last that has a notebook and can earn marks, as far as any does."""
        return max(
            reversed(attempts),
            key=lambda each: (each.attempt.has_notebook, self.cost(student, each.handed_in) < 1),
        )

    def _explain(self, student: Student, attempts: list[Arrival], best: Arrival) -> None:
        said = f"{student.label}: took attempt {attempts.index(best) + 1} of {len(attempts)}"
        listed = self.report.notes
        if any(each.stamp.order is None for each in attempts) and not best.attempt.loose:
            said += ", but their times cannot be read, so it may not be the last"
            listed = self.report.problems
        elif best is not attempts[-1] and attempts[-1].attempt.has_notebook:
            said += ", because the last came too late to earn marks"
        elif best is not attempts[-1]:
            said += ", because the last has no notebook"
        elif self.cost(student, attempts[0].handed_in) < self.cost(student, best.handed_in):
            said += ", which costs more in lateness than the first"
        elif len(best.files) < max(len(each.files) for each in attempts):
            said += ", which has fewer files than an earlier one"
        listed.append(f"{said}. For another, add --take {shlex.quote(f'{student.id}=NUMBER')}")


def _in_order(attempts: list[Arrival]) -> list[Arrival]:
    # A stray file counts only because the instructor assigned it, so it comes last.
    return sorted(attempts, key=lambda a: (a.attempt.loose, a.stamp.order or 0, a.stamp.made))
