"""Verifies an assignment, fixes its pool of variants, and writes the students' folder."""

from dataclasses import replace

from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.lock import locked
from fitmark.assignments.variants import POOL, Pool
from fitmark.course.preparing.verify import Verification, verify
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically, write_folder
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.register import register


def release(
    course: Course,
    name: str,
    runner: Runner,
    progress: Progress = no_progress,
    redraw: bool = False,
    use_gradebook: bool = True,
) -> Verification:
    """Changes nothing unless the verification is ok."""
    with locked(course):
        assignment = load_assignment(course, name)
        new_term = assignment.pool and assignment.pool.term != course.settings.term
        if assignment.pool and (redraw or new_term):
            _refuse_if_begun(course, name)
            assignment = replace(assignment, pool=None)
        verification = verify(course, assignment, runner, progress)
        if not verification.ok:
            return verification
        if assignment.pool is None:
            assignment = _with_pool(assignment, course.settings.term, verification.draws)
        if use_gradebook:
            with open_gradebook(course) as gradebook:
                verification.remarks += register(course, gradebook, assignment)
        write_folder(course.release(name), assignment.release_files())
        return verification


def _refuse_if_begun(course: Course, name: str) -> None:
    if course.students_with_work(name):
        raise FitmarkError(
            f"Work on {name} has been handed in, and a new `term` or --redraw would give those "
            "students other numbers. Start a new term in a copy of the course without submitted/, "
            "autograded/, feedback/, .fitmark/ and gradebook.db."
        )


def _with_pool(assignment: Assignment, term: str, draws: list[int]) -> Assignment:
    declared, path = assignment.declaration, assignment.folder / POOL
    if declared is None:
        path.unlink(missing_ok=True)
        return assignment
    pool = Pool(assignment.name, term, draws, declared.rows, declared.values)
    write_atomically(path, pool.as_file())
    return replace(assignment, pool=pool)
