"""A Jupyter server extension that keeps nbgrader's formgrader true to a fitmark course.

Jupyter loads extensions by name, so these handlers come before nbgrader's own. Every Jupyter server
in the environment imports this module, so fitmark's workflows are imported only when they are used.
"""

import html
import json
import shlex
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from jupyter_server.utils import url_path_join
from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.server_extensions.formgrader.base import (
    BaseApiHandler,
    BaseHandler,
    check_notebook_dir,
    check_xsrf,
)
from nbgrader.utils import parse_utc
from tornado import web

from fitmark.assignments.folder import Course, student_of
from fitmark.assignments.settings import write_due
from fitmark.errors import FitmarkError

_STYLE = "<style>pre { white-space: pre-wrap !important; word-break: normal !important }</style>"
# nbgrader's page would go on saying "Saving...", with the refused deadline in its table.
_ON_REFUSAL = """<script>$(document).ajaxError(function (_, answer) {
  if (answer.status === 409) { alert(answer.responseText); location.reload(); }
});</script>"""


class _InCourse(BaseHandler):
    @cached_property
    def course(self) -> Course:
        return Course(self.coursedir, self.settings["nbgrader_formgrader"].load_config())

    def runs_fitmark(self) -> bool:
        """Whether the course has named fitmark's plug-ins. Other courses are left to nbgrader."""
        return "fitmark" in str(self.course.config.Autograde.get("exporter_class", ""))


class _Button(_InCourse, BaseApiHandler):
    @web.authenticated
    @check_xsrf
    @check_notebook_dir
    def post(self, name: str, student: str | None, action: str) -> None:
        if not self.runs_fitmark():
            stock = getattr(self.api, _STOCK_NAMES.get(action, action))
            self.write(json.dumps(stock(name, *filter(None, [student]))))
            return
        said, success = [], True
        try:
            for text in _press(self.course, name, student and student_of(student), action):
                said.append(text)
        except (FitmarkError, OSError) as error:
            said, success = [*said, str(error)], False
        self.write(json.dumps({"success": success, "log": "\n".join(said)}))


_STOCK_NAMES = {"assign": "generate_assignment", "release": "release_assignment"}


def _press(course: Course, name: str, student: str | None, action: str) -> Iterator[str]:
    from fitmark.assignments.exposure import refuse_if_exposed
    from fitmark.course import exchange, plugins

    if name not in course.assignments():
        raise FitmarkError(f"{name} has no notebook in the course's source folder yet.")
    students = [student] if student else plugins.already_graded(course, name)
    if action == "assign":
        yield from plugins.generate(course, name)
    elif action == "release":
        refuse_if_exposed(course, name)
        exchange.publish_assignment(course, name)
    elif not students:
        raise FitmarkError(
            f"Nobody's {name} is graded yet. Run `fitmark grade {shlex.quote(name)}`."
        )
    elif action == "release_feedback":
        yield from _hand_back(course, name, students)
    elif action == "autograde":
        yield from plugins.autograde(course, name, students, force=True)
    else:
        yield from plugins.write_feedback(course, name, students)


def _hand_back(course: Course, name: str, students: list[str]) -> Iterator[str]:
    from fitmark.course import exchange
    from fitmark.course.handback.feedback import refresh_feedback

    for result in refresh_feedback(course, name):
        if result.student not in students:
            continue
        if result.status == "review":
            yield f"{result.student}'s page is kept back until the review is cleared."
        elif not exchange.publish_feedback(course, name, result.student):
            yield f"{result.student} did not hand in through the exchange. Send that page yourself."


class _Deadline(_InCourse, apihandlers.AssignmentHandler):
    @web.authenticated
    @check_xsrf
    @check_notebook_dir
    def put(self, assignment_id: str) -> None:
        data = self.get_json_body()
        when, zone = data.get("duedate_notimezone"), data.get("duedate_timezone") or ""
        try:
            moment = parse_utc(f"{when} {zone}".strip()) if when else None
            write_due(self.course.root / "fitmark.toml", assignment_id.strip(), moment)
        except (FitmarkError, ValueError) as error:
            self.set_status(409)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(str(error))
        else:
            super().put(assignment_id)


class _Page(_InCourse):
    warning = ""

    def write(self, chunk: Any) -> None:
        if isinstance(chunk, str) and self.course.state.is_dir():
            chunk = chunk.replace("</head>", f"{_STYLE}{_ON_REFUSAL}</head>", 1)
            if self.warning:
                place = '<div class="panel panel-default">'
                banner = f'<div class="alert alert-danger">{html.escape(self.warning)}</div>'
                chunk = chunk.replace(place, banner + place, 1)
        super().write(chunk)


class _Assignments(_Page, handlers.ManageAssignmentsHandler):
    pass


class _GradedCopy(_Page, handlers.SubmissionHandler):
    @web.authenticated
    @check_xsrf
    @check_notebook_dir
    def get(self, submission_id: str) -> None:
        if self.course.state.is_dir():
            try:
                row = self.gradebook.find_submission_notebook_by_id(submission_id)
                self.warning = _not_current(self.course, row.assignment.name, row.student.id)
            except (FitmarkError, MissingEntry) as error:
                self.warning = str(error)
        super().get(submission_id)

    def render(self, name: str, **_: Any) -> str:
        """Called only where there is no copy to show. nbgrader's page for that fails to load."""
        return html.escape(self.warning or "There is no graded copy to show. Grade it again.")


def _not_current(course: Course, name: str, student: str) -> str:
    from fitmark.assignments.assignment import load_assignment
    from fitmark.gradebook.database import open_gradebook
    from fitmark.gradebook.freshness import inputs_of, is_current
    from fitmark.gradebook.records import read_records

    with open_gradebook(course) as gradebook:
        record = read_records(gradebook, name, student).get(student)
    if record is None:
        return ""
    if record.failed:
        causes = " ".join(note.text for note in record.notes[:1])
        return f"This student's latest work could not be marked, and is not shown here. {causes}"
    if not course.submitted(student, name).is_dir():
        return "This work is no longer in submitted/."
    inputs = inputs_of(course, load_assignment(course, name), student)
    if is_current(record, inputs):
        return ""
    newer = inputs["submission"] != record.inputs.get("submission")
    cause = "Other work has been handed in" if newer else "The assignment or a time has changed"
    return f"{cause} since this copy was graded. Run `fitmark grade {shlex.quote(name)}` first."


def _load_jupyter_server_extension(server: Any) -> None:
    name, student = "([^/]+)", "(?:/([^/]+))?"
    actions = "assign|release|autograde|generate_feedback|release_feedback"
    routes = {
        f"api/(?:assignment|submission)/{name}{student}/({actions})": _Button,
        f"api/assignment/{name}": _Deadline,
        "manage_assignments/?": _Assignments,
        f"submissions/{name}/?": _GradedCopy,
    }
    base = url_path_join(server.web_app.settings["base_url"], "formgrader")
    server.web_app.add_handlers(".*$", [(f"{base}/{at}", each) for at, each in routes.items()])
