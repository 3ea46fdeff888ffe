"""Markdown with $maths$ to safe HTML."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from fitmark.reports.images import DATA_URI
from fitmark.reports.maths import mathml
from fitmark.reports.safe_html import as_text, safe_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_MARKDOWN = 30_000
"""Characters, not counting pictures. Anything longer is shown whole, as plain text."""
MAX_BRACKETS = 500
MAX_COLUMNS = 100
MAX_PICTURE_USES = 3
"""On average, so that repeating a picture cannot multiply the size of a notebook."""

_PICTURE = re.compile(r"""(?<=src=["'])attachment:([^"'<>]{1,500})""")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MAX_ADDRESS = 500
_MAX_CACHED = 500


def student_prose(source: str, pictures: Mapping[str, str] | None = None) -> str:
    """`pictures` has the data URI of each attachment."""
    if pictures or len(source) > _MAX_CACHED:
        return _render(source, dict(pictures or {}), html=True, links=False)
    return _short_prose(source)


@lru_cache(maxsize=1024)
def _short_prose(source: str) -> str:
    """Most is what the notebook itself says to everybody on a variant."""
    return _render(source, {}, html=True, links=False)


@lru_cache(maxsize=1024)
def staff_prose(source: str) -> str:
    """A prompt, a worked step or a marker's comment, whose links work."""
    return _render(_COMMENT.sub("", source), {}, html=True, links=True)


@lru_cache(maxsize=4096)
def verdict_prose(source: str) -> str:
    """A verdict may quote the student, or a repr such as <class 'str'>, so tags are text."""
    return _render(source, {}, html=False, links=False)


def _render(source: str, pictures: dict[str, str], html: bool, links: bool) -> str:
    def set_aside(match: re.Match[str]) -> str:
        name = f"embedded-{len(pictures)}"
        pictures[name] = match[0]
        return f"attachment:{name}"

    text = DATA_URI.sub(set_aside, source)
    room = MAX_PICTURE_USES * sum(map(len, pictures.values()))

    def put_back(match: re.Match[str]) -> str:
        nonlocal room
        uri = pictures.get(match[1]) or pictures.get(unquote(match[1]), "")
        room -= len(uri)
        return escape(uri) if uri and room >= 0 else match[0]

    if _quick_to_parse(text):
        markup = safe_html(_PICTURE.sub(put_back, _parser(html).render(text)), links)
        if markup is not None:
            return markup.strip()
    return as_text(source)


def _quick_to_parse(text: str) -> bool:
    return (
        len(text) <= MAX_MARKDOWN
        and text.count("[") <= MAX_BRACKETS
        and all(line.count("|") <= MAX_COLUMNS for line in text.splitlines())
    )


@cache
def _parser(html: bool) -> MarkdownIt:
    # Slow to import, and a run with nothing to do renders nothing.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    # Without digits, "$5 and $10" is money.
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
    parser.use(amsmath_plugin)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _maths)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    return parser


def _maths(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return mathml(tokens[index].content, display=tokens[index].type != "math_inline")


def _address(token: Token, name: str) -> str:
    # Cut, because a reference can repeat one long address thousands of times.
    return escape(str(token.attrs[name])[:_MAX_ADDRESS])


def _link(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f'<a href="{_address(tokens[index], "href")}">'


def _image(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f'<img src="{_address(tokens[index], "src")}" alt="{escape(tokens[index].content)}">'
