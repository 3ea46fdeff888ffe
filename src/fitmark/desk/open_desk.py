"""A desk that stays open in a server, and works in a thread of its own."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

import msgspec
import sqlalchemy as sql

from fitmark.assignments.folder import Course
from fitmark.desk.class_calls import ClassCalls
from fitmark.desk.marking_calls import DeskRequest, MarkingCalls
from fitmark.desk.marking_desk import MarkingDesk
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.markbook import AnswerChanged, Conflict

T = TypeVar("T")

_MARKING = {"next", "open", "save", "undo", "question", "add_item", "change_item", "notebook"}
_MARKING |= {"answers", "stay", "leave"}
_CLASS = {"overview", "clear_review", "mark_whole", "faults", "repair", "students", "student"}
_CLASS |= {"markers", "recall", "join"}


class OpenDesk:
    def __init__(self, root: Path, assignment: str) -> None:
        self._root, self._assignment = root, assignment
        # One thread: a gradebook's connection belongs to it, and JupyterLab is never kept waiting.
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._stack = ExitStack()
        self._calls: tuple[MarkingCalls, ClassCalls] | None = None

    def call(self, name: str, body: bytes) -> Future[tuple[int, bytes]]:
        """The status and the JSON of the reply."""
        reply = self._thread.submit(self._reply, name, body)
        if name == "overview":
            # While the marker reads the overview.
            self._thread.submit(self._using, lambda calls, _: calls.get_ready())
        return reply

    def page(self, draw: Callable[[ClassCalls], str]) -> Future[str]:
        return self._thread.submit(self._using, lambda _, calls: draw(calls))

    def prepare(self) -> Future[None]:
        """Reads the class while the browser starts."""
        return self._thread.submit(self._using, lambda *_: None)

    def close(self) -> None:
        self._thread.submit(self._stack.close)
        self._thread.shutdown()

    def _reply(self, name: str, body: bytes) -> tuple[int, bytes]:
        try:
            request = msgspec.json.decode(body, type=DeskRequest)
            if name not in _MARKING | _CLASS or not 0 < len(request.marker.strip()) <= 100:
                raise WrongCall("The desk needs a known call, and the marker's name.")
            reply = self._using(lambda m, c: getattr(m if name in _MARKING else c, name)(request))
            return 200, msgspec.json.encode(reply)
        except (FitmarkError, msgspec.DecodeError) as error:
            conflict, changed = isinstance(error, Conflict), isinstance(error, AnswerChanged)
            reply = {"message": str(error), "conflict": conflict, "changed": changed}
            return 409 if conflict or changed else 400, msgspec.json.encode(reply)

    def _using(self, work: Callable[[MarkingCalls, ClassCalls], T]) -> T:
        try:
            if self._calls is None:
                self._stack.close()
                course = Course.open(self._root)
                name = course.find_assignment(self._assignment)
                desk = MarkingDesk(course, self._stack.enter_context(open_gradebook(course)), name)
                self._calls = MarkingCalls(desk), ClassCalls(desk)
            gradebook = self._calls[0].desk.gradebook
            try:
                return work(*self._calls)
            finally:
                gradebook.db.rollback()
        except (sql.exc.DBAPIError, OSError) as error:
            # Opened afresh next time, in case the file was replaced or the connection lost.
            self._calls = None
            cause = getattr(error, "orig", error)
            raise FitmarkError(f"The gradebook could not be used: {cause}.") from error
