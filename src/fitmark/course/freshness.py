"""Tells which submissions need grading."""

import importlib.util
from collections.abc import Iterable, Mapping

from fitmark.course.assignment import Assignment
from fitmark.course.deadlines import read_receipt
from fitmark.course.digests import digest
from fitmark.course.folder import Course
from fitmark.course.records import Record
from fitmark.submissions import fingerprint


def inputs_of(course: Course, assignment: Assignment, student: str) -> dict[str, str]:
    folder = course.submitted(student, assignment.name)
    receipt = read_receipt(folder, course.settings)
    return assignment.inputs | {"submission": fingerprint(folder), "time": digest(receipt)}


def outdated(
    course: Course, assignment: Assignment, records: Mapping[str, Record], students: Iterable[str]
) -> dict[str, dict[str, str]]:
    """The students whose marks do not come from today's inputs, with those inputs."""
    found = {}
    for student in students:
        inputs, record = inputs_of(course, assignment, student), records.get(student)
        if record is None or record.inputs != inputs or has_gained_a_package(record):
            found[student] = inputs
        elif not record.failed:
            folder = course.autograded(student, assignment.name)
            if not all((folder / f"{each.name}.ipynb").exists() for each in assignment.notebooks):
                found[student] = inputs
    return found


def has_gained_a_package(record: Record) -> bool:
    names = [name for name in record.missing_modules if name.isidentifier()]
    return any(map(importlib.util.find_spec, names))
