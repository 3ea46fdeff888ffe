"""Hands assignments and feedback to nbgrader's exchange, where a course has one."""

import glob
import logging
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.utils import temp_attrs

from fitmark.assignments.folder import Course, folder_name
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically

_RECEIPT = ("timestamp.txt", "submission_secret.txt")


def has_exchange(course: Course) -> bool:
    elsewhere = "release_assignment" in course.config.ExchangeFactory
    return bool(course.directory.course_id) and (elsewhere or course.exchange_root.is_dir())


def copy_receipt(source: Path, destination: Path) -> None:
    """The exchange addresses feedback by these two files."""
    for name in _RECEIPT:
        path = source / name
        if path.is_file() and not path.is_symlink() and path.stat().st_size < 4096:
            write_atomically(destination / name, path.read_bytes())
        else:
            (destination / name).unlink(missing_ok=True)


def publish_assignment(course: Course, assignment: str) -> None:
    _start(course, "ReleaseAssignment", assignment, "*", force=True)


def publish_feedback(course: Course, assignment: str, student: str) -> bool:
    """False for work that did not come through the exchange."""
    if not all((course.feedback(student, assignment) / name).exists() for name in _RECEIPT):
        return False
    _start(course, "ReleaseFeedback", assignment, glob.escape(folder_name(student)))
    return True


def _start(course: Course, action: str, assignment: str, student: str, **options: Any) -> None:
    make = getattr(ExchangeFactory(config=course.config), action)
    log = logging.getLogger(__name__)
    try:
        with temp_attrs(course.directory, assignment_id=assignment, student_id=student):
            make(coursedir=course.directory, config=course.config, log=log, **options).start()
    except ExchangeError as error:
        raise FitmarkError(f"The exchange at {course.exchange_root} refused: {error}") from error
