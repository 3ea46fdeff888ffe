"""Arguments that several commands share."""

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
    from fitmark.assignments.folder import Course

    course = Course.open()
    return course, course.find_assignment(name)
