"""Tells which submissions need grading."""

from collections.abc import Iterable, Mapping
from importlib.machinery import PathFinder

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.records import Record


def inputs_of(course: Course, assignment: Assignment, student: str) -> dict[str, str]:
    options = Attempts(course, assignment.name, student).by_preference()
    if not options:
        return assignment.inputs | {"submission": ""}
    first = options[0]
    inputs = {"submission": first.attempt.fingerprint, "time": digest(first.receipt)}
    if len(options) > 1:
        shares = sorted(each.lateness.share for each in options)
        costs = [(shares.index(e.lateness.share), bool(e.lateness.doubt)) for e in options]
        inputs["attempts"] = digest([(e.attempt.key, e.too_late) for e in options], costs)
    return assignment.inputs | inputs


def outdated(
    course: Course, assignment: Assignment, records: Mapping[str, Record], students: Iterable[str]
) -> list[str]:
    """The students whose marks do not come from today's submission and source."""
    return [
        student
        for student in students
        if not is_current(records.get(student), inputs_of(course, assignment, student))
    ]


def is_current(record: Record | None, inputs: dict[str, str]) -> bool:
    # Marks from another version of fitmark still stand, until the instructor grades again.
    either = {"fitmark": ""}
    return record is not None and record.inputs | either == inputs | either


def to_grade(
    course: Course, assignment: Assignment, records: Mapping[str, Record], force: bool
) -> dict[str, dict[str, str]]:
    """The students for whom grading could change anything, with today's inputs."""
    found = {}
    for student in course.students_with_work(assignment.name):
        inputs, record = inputs_of(course, assignment, student), records.get(student)
        folder = course.autograded(student, assignment.name)
        shown = all((folder / f"{each.name}.ipynb").exists() for each in assignment.notebooks)
        same = record and record.inputs == inputs and not has_gained_a_package(record)
        if force or not (record and same and (shown or record.failed)):
            found[student] = inputs
    return found


def has_gained_a_package(record: Record) -> bool:
    names = [name for name in record.missing_modules if name.isidentifier()]
    return any(map(PathFinder.find_spec, names))
