"""Tells which submissions need grading."""

import platform
from collections.abc import Collection, Iterable, Iterator, Mapping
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
from fitmark.runner.packages import SCIENTIFIC

_LIBRARIES = ("python", *SCIENTIFIC)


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
    # So does a fault, or one that came back every time would hold up the whole class.
    either = {"fitmark": "", "libraries": "", "ids": "", "draft": "", "fault": ""}
    return record is not None and record.inputs | either == inputs | either


def to_grade(
    course: Course,
    assignment: Assignment,
    records: Mapping[str, Record],
    ids: Mapping[str, frozenset[str]],
    force: bool,
    only: Collection[str] | None = None,
    drafts: Collection[str] = (),
) -> Iterator[tuple[str, dict[str, str], bool]]:
    """Each student for whom grading could change anything, today's inputs, and whether their code
    must run even if a run of it is stored."""
    for student in course.students_with_work(assignment.name):
        if only is not None and student not in only:
            continue
        inputs, record = inputs_of(course, assignment, student), records.get(student)
        if student in ids:
            inputs["ids"] = digest(sorted(ids[student]))
        if student in drafts:
            inputs["draft"] = "yes"
        folder = course.autograded(student, assignment.name)
        shown = all((folder / f"{each.name}.ipynb").exists() for each in assignment.notebooks)
        rerun = force or bool(record and _has_gained_a_package(record))
        if rerun or not (record and record.inputs == inputs and (shown or record.failed)):
            yield student, inputs, rerun


def _has_gained_a_package(record: Record) -> bool:
    names = [name for name in record.missing_modules if name.isidentifier()]
    return any(map(PathFinder.find_spec, names))
