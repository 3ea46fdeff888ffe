"""A Jupyter server on loopback that serves the desk, and no kernel, terminal or file."""

import logging
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_server.auth import Authorizer
from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from fitmark.desk.handlers import RESOURCE, Desks, add_desk, course_id, desk_path

PORT = 8642
"""Always the same one first, so that a page that is open finds a server that was restarted."""


class _DeskOnly(Authorizer):
    def is_authorized(self, handler: Any, user: Any, action: str, resource: str) -> bool:
        return resource in (RESOURCE, "csp")


class _DeskServer(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]

    def load_config_file(self, *args: Any, **options: Any) -> None:
        """Settings meant for JupyterLab could open the desk to the network, or drop its token."""

    def init_signal(self) -> None:
        """Ctrl-C stops it at once. Each mark is saved as it is given."""

    def write_server_info_file(self) -> None:
        """Editors must not take this for a server that runs notebooks."""


def serve(
    root: Path,
    assignment: str,
    marker: str,
    port: int | None,
    browser: bool,
    announce: Callable[[str], None],
) -> None:
    desks = Desks([root], others=False)
    desks.marker = marker
    desks.desk(course_id(root), assignment).prepare()
    token, path = secrets.token_hex(24), "/" + desk_path(root, assignment)
    server = _DeskServer(
        ip="127.0.0.1",
        port=PORT if port is None else port,
        port_retries=50 if port is None else 0,
        root_dir=str(root),
        default_url=path,
        open_browser=browser,
        no_browser_open_file=not browser,
        allow_root=True,
        allow_unauthenticated_access=False,
        authorizer_class=_DeskOnly,
        log_level=logging.ERROR,
        config=Config(IdentityProvider={"token": token}),
    )
    server.initialize(argv=[], find_extensions=False)
    add_desk(server, desks)

    def ready() -> None:
        announce(f"http://127.0.0.1:{server.port}{path}?token={token}")

    server.io_loop.add_callback(ready)
    try:
        server.start()
    finally:
        server.remove_browser_open_files()
