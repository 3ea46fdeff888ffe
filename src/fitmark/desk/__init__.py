"""The marking desk: hand marking in the browser. This package is a Jupyter server extension."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    from fitmark.desk.handlers import add_desk

    add_desk(server)
