"""What the feedback page and the class report share: templates, styles and wording."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from fitmark.reports.prose import staff_prose, verdict_prose

if TYPE_CHECKING:
    from jinja2 import Environment


def anchor(question_id: str) -> str:
    """The id of a question on the feedback page. It needs no quoting in an address."""
    return "q-" + re.sub(r"[^A-Za-z0-9_-]", lambda match: f".{ord(match[0]):x}.", question_id)


def marks(value: float) -> str:
    return f"{round(value, 2) + 0.0:,.2f}".rstrip("0").rstrip(".").replace("-", "−")


def counted(number: float, noun: str) -> str:
    return f"{marks(number)} {noun}" + ("" if marks(number) == "1" else "s")


def render(page: str, **context: Any) -> str:
    css, digest = _style(page)
    template = _environment().get_template(f"{page}.html")
    html = template.render(css=css, css_digest=digest, **context)
    return _encodable(html)


@cache
def _style(page: str) -> tuple[Markup, str]:
    folder = files("fitmark.reports") / "templates"
    css = "".join((folder / f"{name}.css").read_text("utf-8") for name in ("base", page))
    return Markup(css), base64.b64encode(hashlib.sha256(css.encode()).digest()).decode()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # a file name can hold half a surrogate pair


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import

    environment = Environment(
        loader=PackageLoader("fitmark.reports"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        anchor=anchor,
        marks=marks,
        counted=counted,
        percent=lambda share: f"{share:.0%}",
        signed=lambda value: f"{round(value, 2) + 0.0:.2f}".replace("-", "−"),
        staff_prose=lambda text: Markup(staff_prose(_encodable(text))),
        verdict_prose=lambda text: Markup(verdict_prose(_encodable(text))),
    )
    return environment
