"""Hands assignments and feedback to nbgrader's exchange, where a course has one."""

import difflib
import logging
import os
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeReleaseAssignment, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash, temp_attrs
from traitlets import TraitError

from fitmark.assignments.exposure import refuse_if_exposed
from fitmark.assignments.folder import Course, folder_name, read_config
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically

_RECEIPT = ("timestamp.txt", "submission_secret.txt")


class CheckedRelease(ExchangeReleaseAssignment):
    """For `nbgrader release_assignment`: checks the solutions, then uses the machine's exchange."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._options = options

    def start(self) -> None:
        course, name = Course(self.coursedir, self.config), self.coursedir.assignment_id
        try:
            if name in course.assignments():
                refuse_if_exposed(course, name)
        except FitmarkError as error:
            self.fail(str(error))
        make = ExchangeFactory(config=read_config()).release_assignment
        action = ExchangeReleaseAssignment if make is CheckedRelease else make
        action(**self._options).start()


def has_exchange(course: Course) -> bool:
    ours = f"{__name__}.{CheckedRelease.__name__}"
    configs = course.config, read_config()
    elsewhere = any(c.ExchangeFactory.get("release_assignment", ours) != ours for c in configs)
    return bool(course.directory.course_id) and (elsewhere or course.exchange_root.is_dir())


def copy_receipt(source: Path, destination: Path) -> None:
    """The exchange addresses feedback by these two files."""
    for name in _RECEIPT:
        path = source / name
        if path.is_file() and not path.is_symlink() and path.stat().st_size < 4096:
            write_atomically(destination / name, path.read_bytes())
        else:
            (destination / name).unlink(missing_ok=True)
    _link_own_names(source, destination)


def publish_assignment(course: Course, assignment: str) -> None:
    with _action(course, "ReleaseAssignment", assignment, "*", force=True) as action:
        action.start()


def publish_feedback(course: Course, assignment: str, student: str) -> bool:
    """False for work that did not come through the exchange."""
    folder = course.feedback(student, assignment)
    if not all((folder / name).exists() for name in _RECEIPT):
        return False
    _link_own_names(course.submitted(student, assignment), folder)
    with _action(course, "ReleaseFeedback", assignment, folder_name(student)) as action:
        if isinstance(action, ExchangeReleaseFeedback):
            action.init_dest()
            # nbgrader's own copying takes the folder's path for a pattern.
            secret = (folder / "submission_secret.txt").read_text()
            for page in folder.glob("*.html"):
                address = notebook_hash(secret=secret, notebook_id=page.stem)
                write_atomically(
                    sent := Path(action.dest_path, f"{address}.html"), page.read_bytes()
                )
                sent.chmod(0o644)
        else:
            action.start()
    return True


def _link_own_names(submitted: Path, feedback: Path) -> None:
    """A student fetches a page by the name of their own notebook, which they may have changed."""
    for link in [path for path in feedback.glob("*.html") if path.is_symlink()]:
        link.unlink()
    pages = [path.stem for path in feedback.glob("*.html")]
    if os.name == "posix" and (feedback / "submission_secret.txt").exists():
        for name in {path.stem for path in submitted.glob("*.ipynb")}.difference(pages):
            for page in difflib.get_close_matches(name, pages, n=1, cutoff=0):
                with suppress(FileExistsError):  # Where letter case makes no difference.
                    (feedback / f"{name}.html").symlink_to(f"{page}.html")


@contextmanager
def _action(course: Course, name: str, assignment: str, student: str, **options: Any) -> Any:
    make = getattr(ExchangeFactory(config=course.config), name)
    log = logging.getLogger(__name__)
    try:
        with temp_attrs(course.directory, assignment_id=assignment, student_id=student):
            yield make(coursedir=course.directory, config=course.config, log=log, **options)
    except (ExchangeError, TraitError) as error:
        raise FitmarkError(f"The exchange at {course.exchange_root} refused: {error}") from error
