"""Arguments that several commands share."""

import os
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fitmark.assignments.folder import Course

assignment_argument = click.argument("assignment")
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many notebooks to run at once. [default: one per core]",
)


def open_assignment(name: str) -> tuple["Course", str]:
    course = open_course()
    return course, course.find_assignment(name)


def open_course() -> "Course":
    """Even a command that only reads follows a renamed folder, and records what is out."""
    from fitmark.assignments.folder import Course
    from fitmark.assignments.lock import locked
    from fitmark.assignments.upkeep import is_behind

    course = Course.open()
    if course.directory.groupshared:
        # Reports, exports and caches are written outside the lock, which shares the rest.
        os.umask(os.umask(0o077) & ~0o070)
    if is_behind(course):
        with locked(course):
            pass
    return course
