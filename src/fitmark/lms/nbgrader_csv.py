"""The stock `nbgrader export`, with quoting, and with blanks where there is no final mark."""

from pathlib import Path

from nbgrader import plugins
from nbgrader.api import Gradebook

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.gradebook.standing import class_results, needing_grading
from fitmark.lms.plain_csv import for_a_spreadsheet
from fitmark.lms.sheets import inert_csv
from fitmark.results import StudentResult

_COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class ExportPlugin(plugins.ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.parent.config)
        students = [each for each in gradebook.students if _wanted(each.id, self.student)]
        rows: list[list[object]] = [[*_COLUMNS]]
        for assignment in gradebook.assignments:
            if not _wanted(assignment.name, self.assignment):
                continue
            try:
                finals = self._final_results(course, assignment.name)
            except FitmarkError as error:
                self.parent.fail("%s", error)
            times = {each.student_id: each.timestamp for each in assignment.submissions}
            for student in students:
                when = [assignment.name, assignment.duedate, times.get(student.id)]
                who = [student.id, student.last_name, student.first_name, student.email]
                rows.append([*when, *who, *_marks(finals.get(student.id)), assignment.max_score])
        path = Path(self.to or "grades.csv")
        text = inert_csv([["" if cell is None else str(cell) for cell in row] for row in rows])
        write_atomically(path, for_a_spreadsheet(text))
        self.log.info("Exported grades to %s", path)

    def _final_results(self, course: Course, assignment: str) -> dict[str, StudentResult]:
        behind = needing_grading(course, assignment) if assignment in course.assignments() else []
        if behind:
            self.log.warning(
                "%s: left blank until they are graded again: %s", assignment, ", ".join(behind)
            )
        results = class_results(course, assignment)
        return {each.student: each for each in results if each.final and each.student not in behind}


def _marks(result: StudentResult | None) -> list[float | None]:
    if result is None or result.score is None:
        return [None, None, None]
    return [round(result.score + result.penalty, 6), float(result.penalty), float(result.score)]


def _wanted(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)
