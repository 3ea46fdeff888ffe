"""Tells which submissions need grading."""

import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.partners import all_groups
from fitmark.gradebook.records import Record
from fitmark.gradebook.student_ids import own_ids
from fitmark.runner.environments import environments

_LIBRARIES = (
    "python",
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "patsy",
    "scikit-learn",
    "matplotlib",
)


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
    versions = {
        name: ", ".join(f"{library} {each[library]}" for library in _LIBRARIES if library in each)
        for name, each in libraries_by_environment(course).items()
    }
    inputs["libraries"] = versions.pop("")
    if versions:
        inputs["environments"] = "; ".join(f"{name}: {each}" for name, each in versions.items())
        inputs["environments"] += f" ({digest(environments(course.state))})"
    return assignment.inputs | inputs


def libraries_by_environment(course: Course) -> dict[str, dict[str, str]]:
    """The grader's own come first, under no name."""
    others = {each.name: each.versions for each in environments(course.state)}
    return {"": installed_versions()} | others


@cache
def installed_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES[1:]:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def ids_allowed(
    course: Course, gradebook: Gradebook, assignment: Assignment
) -> dict[str, frozenset[str]]:
    """By student, the ids that they may type: their own, and their group's."""
    if not assignment.declaration:
        return {}
    own, together = own_ids(course, gradebook), all_groups(course, gradebook, assignment.name)
    return {
        student: frozenset(
            each
            for member in together.get(student, [student])
            for each in own.get(member, {member, member.partition("@")[0] or member})
        )
        for student in course.students_with_work(assignment.name)
    }


def with_ids(inputs: dict[str, str], ids: frozenset[str] | None) -> dict[str, str]:
    return inputs | {"ids": digest(sorted(ids))} if ids else inputs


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
    # Marks from other versions, or an earlier roster, stand until the instructor grades again.
    either = {"fitmark": "", "libraries": "", "ids": ""}
    return record is not None and record.inputs | either == inputs | either


def to_grade(
    course: Course,
    assignment: Assignment,
    records: Mapping[str, Record],
    ids: Mapping[str, frozenset[str]],
    force: bool,
) -> dict[str, dict[str, str]]:
    """The students for whom grading could change anything, with today's inputs."""
    found = {}
    for student in course.students_with_work(assignment.name):
        inputs, record = inputs_of(course, assignment, student), records.get(student)
        folder = course.autograded(student, assignment.name)
        shown = all((folder / f"{each.name}.ipynb").exists() for each in assignment.notebooks)
        same = record and record.inputs == with_ids(inputs, ids.get(student))
        if (
            force
            or not (record and same and (shown or record.failed))
            or has_gained_a_package(record)
        ):
            found[student] = inputs
    return found


def has_gained_a_package(record: Record) -> bool:
    names = [name for name in record.missing_modules if name.isidentifier()]
    return any(map(PathFinder.find_spec, names))
