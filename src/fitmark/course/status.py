"""Where each assignment stands, and what to do next."""

import shlex
from dataclasses import dataclass

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.deadlines import due, spell, unknown_names
from fitmark.assignments.folder import Course
from fitmark.course.exchange import has_exchange
from fitmark.course.handback.feedback import pages_behind
from fitmark.errors import FitmarkError
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.freshness import outdated
from fitmark.gradebook.records import read_records, read_reported
from fitmark.gradebook.scores import read_names
from fitmark.gradebook.standing import read_results


@dataclass(frozen=True)
class Stage:
    assignment: str
    state: str
    next: str


def course_status(course: Course) -> list[Stage]:
    stages = []
    for name in course.assignments():
        try:
            stages.append(Stage(name, *_stage(course, name)))
        except FitmarkError as error:
            stages.append(Stage(name, str(error), f"fitmark verify {shlex.quote(name)}"))
    return stages


def settings_that_match_nothing(course: Course) -> list[str]:
    if not course.settings.assignments:
        return []
    with open_gradebook(course) as gradebook:
        return unknown_names(course.settings, course.assignments(), read_names(gradebook))


def _stage(course: Course, name: str) -> tuple[str, str]:
    students = course.students_with_work(name)
    if students:
        return _marking_stage(course, name, students)
    folder = course.release(name)
    if not folder.is_dir():
        return "not released", f"fitmark release {shlex.quote(name)}"
    assignment = load_assignment(course, name)
    new_term = assignment.pool and assignment.pool.term != course.settings.term
    if new_term or any(
        not (folder / file).is_file() or (folder / file).read_bytes() != content
        for file, content in assignment.release_files().items()
    ):
        return "changed since its release", f"fitmark release {shlex.quote(name)}"
    deadline = due(course.settings, name)
    when = f", due {spell(course.settings, deadline)}" if deadline else ""
    if has_exchange(course):
        return f"released{when}", f"nbgrader collect {shlex.quote(name)}"
    return f"released{when}", f"fitmark import {shlex.quote(name)} ZIP --roster FILE"


def _marking_stage(course: Course, name: str, students: list[str]) -> tuple[str, str]:
    with open_gradebook(course) as gradebook:
        records = read_records(gradebook, name)
        assignment = load_assignment(course, name)
        if behind := outdated(course, assignment, records, students):
            return (
                f"{len(behind)} of {len(students)} to grade",
                f"fitmark grade {shlex.quote(name)}",
            )
        results = read_results(course, gradebook, name, records)
        stale_pages = pages_behind(
            course, assignment, records, results, read_reported(gradebook, name)
        )
    state = f"{len(students)} graded"
    if doubtful := sum(result.status in ("review", "failed") for result in results):
        state += f", {doubtful} to look at"
    if waiting := sum(len(result.waiting) for result in results):
        state += f", {waiting} answer{'s' * (waiting > 1)} to mark by hand"
    if doubtful or waiting:
        return state, f"fitmark mark {shlex.quote(name)}"
    if stale_pages:
        return state + ", feedback is behind", f"fitmark feedback {shlex.quote(name)}"
    if has_exchange(course):
        return state, f"fitmark feedback {shlex.quote(name)} --release"
    return state, f"fitmark export {shlex.quote(name)} --to LMS --out FILE"
