"""The desk's addresses in a Jupyter server, behind its token and XSRF check.

    fitmark/                              the assignments of every course that the server knows
    fitmark/COURSE/ASSIGNMENT/            the desk, with api/, report and feedback/ under it

Every Jupyter server in the environment loads this, so it imports little until it is used.
"""

import asyncio
import getpass
import os
import re
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from jupyter_core.paths import jupyter_data_dir
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

    from fitmark.desk.class_calls import ClassCalls
    from fitmark.desk.open_desk import OpenDesk

RESOURCE = "fitmark"


def course_id(root: Path) -> str:
    return digest(os.fsencode(root.resolve()))[:8]


def desk_path(root: Path, assignment: str) -> str:
    return f"fitmark/{course_id(root)}/{quote(assignment)}/"


def make_known(root: Path) -> None:
    """Lets this user's own Jupyter servers open a course, wherever they were started.

    An address never names a folder, because opening a course runs its nbgrader_config.py.
    """
    write_atomically(_known_folder() / course_id(root), os.fsencode(root))


def _known_folder() -> Path:
    return Path(jupyter_data_dir()) / "fitmark" / "courses"


class Desks:
    def __init__(self, roots: list[Path], others: bool) -> None:
        self._roots, self._others = roots, others
        self._open: dict[tuple[str, str], OpenDesk] = {}
        self.marker = ""

    def courses(self) -> dict[str, Path]:
        known = sorted(_known_folder().glob("[!.]*")) if self._others else []
        roots = [*self._roots, *(Path(os.fsdecode(path.read_bytes())) for path in known)]
        return {course_id(root): root for root in roots if (root / "nbgrader_config.py").is_file()}

    def desk(self, course: str, assignment: str) -> "OpenDesk":
        from fitmark.desk.open_desk import OpenDesk

        if (course, assignment) not in self._open:
            if not (root := self.courses().get(course)):
                raise web.HTTPError(404, "This server does not know that course.")
            self._open[course, assignment] = OpenDesk(root, assignment)
        return self._open[course, assignment]


class _DeskHandler(JupyterHandler):
    auth_resource = RESOURCE

    @property
    def desks(self) -> Desks:
        return self.settings[RESOURCE]

    def send(self, page: str) -> None:
        self.set_header("Cache-Control", "no-store")
        self.finish(page)

    async def send_drawn(self, desk: "OpenDesk", draw: Callable[["ClassCalls"], str]) -> None:
        try:
            self.send(await asyncio.wrap_future(desk.page(draw)))
        except FitmarkError as error:
            self.set_status(404)
            self.send(_plain_page("Not found", f"<p>{escape(str(error))}</p>"))


class _Index(_DeskHandler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        from fitmark.assignments.folder import Course

        body = ""
        for root in self.desks.courses().values():
            body += f"<h2>{escape(root.name)}</h2><ul>"
            for name in Course.open(root).assignments():
                address = url_path_join(self.base_url, desk_path(root, name))
                body += f'<li><a href="{escape(address)}">{escape(name)}</a></li>'
            body += "</ul>"
        advice = "<p>Start JupyterLab in your course folder, or run fitmark mark there.</p>"
        self.send(_plain_page("Marking desk", body or advice))


class _DeskPage(_DeskHandler):
    @web.authenticated
    @authorized
    def get(self, course: str, assignment: str) -> None:
        from fitmark.desk.desk_page import desk_page

        self.desks.desk(course, assignment)
        # Away from a hub, Jupyter makes up a name for whoever has the token.
        on_hub = "JUPYTERHUB_SERVICE_PREFIX" in os.environ
        marker = self.desks.marker or (self.current_user.username if on_hub else getpass.getuser())
        start = {"id": f"{course} {assignment}", "title": assignment, "marker": marker}
        self.send(desk_page(start | {"xsrf": self.xsrf_token.decode()}, served=True))


class _ReportPage(_DeskHandler):
    @web.authenticated
    @authorized
    async def get(self, course: str, assignment: str) -> None:
        await self.send_drawn(self.desks.desk(course, assignment), lambda c: c.report_page())


class _FeedbackPage(_DeskHandler):
    @web.authenticated
    @authorized
    async def get(self, course: str, assignment: str, student: str, notebook: str) -> None:
        desk = self.desks.desk(course, assignment)
        await self.send_drawn(desk, lambda calls: calls.feedback_page(student, notebook))


class _Call(APIHandler):
    auth_resource = RESOURCE

    @web.authenticated
    @authorized
    async def post(self, course: str, assignment: str, name: str) -> None:
        desk = self.settings[RESOURCE].desk(course, assignment)
        status, reply = await asyncio.wrap_future(desk.call(name, self.request.body))
        self.set_status(status)
        self.finish(reply)


def add_desk(server: "ServerApp", desks: Desks | None = None) -> None:
    settings = server.web_app.settings
    settings[RESOURCE] = desks or Desks([Path(server.root_dir), Path.cwd()], others=True)
    desk = "/([0-9a-f]+)/([^/]+)/"
    routes = {
        "/?": _Index,
        desk: _DeskPage,
        desk + "report": _ReportPage,
        desk + "feedback/([0-9a-f]+)/([^/]+)": _FeedbackPage,
        desk + "api/([a-z_]+)": _Call,
    }
    prefix = re.escape(url_path_join(server.base_url, RESOURCE))
    server.web_app.add_handlers(".*$", [(prefix + path, each) for path, each in routes.items()])


def _plain_page(title: str, body: str) -> str:
    style = "body { max-width: 40rem; margin: 3rem auto; font: 1rem/1.8 system-ui }"
    head = f'<meta charset="utf-8"><title>{title}</title><style>{style}</style>'
    return f'<!DOCTYPE html><html lang="en-GB">{head}<main><h1>{title}</h1>{body}</main></html>'
