"""The desk's one page, with its style and script inside it."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

_SCREENS = ("marking", "screens", "app")


def desk_page(start: dict[str, Any], served: bool) -> str:
    """`start` is what the script begins with. Unless `served`, the page can reach nothing."""
    style, script, policy = _parts(served)
    data = msgspec.json.encode(start).decode().replace("<", "\\u003c")
    page = Template(_text("desk", "page/desk.html"))
    return page.substitute(policy=policy, style=style, script=script, start=data)


@cache
def _parts(served: bool) -> tuple[str, str, str]:
    style = _text("reports", "templates/base.css") + _text("desk", "page/desk.css")
    names = ("common", "served" if served else "offline", *_SCREENS)
    script = '"use strict";\n' + "\n".join(_text("desk", f"page/{name}.js") for name in names)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return style, script, policy + "; connect-src 'self'" * served


def _text(package: str, name: str) -> str:
    return files(f"fitmark.{package}").joinpath(name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
