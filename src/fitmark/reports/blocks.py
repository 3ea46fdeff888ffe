"""Notebook cells and outputs, as blocks for the feedback page to lay out."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from markupsafe import Markup

from fitmark.reports.images import SVG, data_uri
from fitmark.reports.inert import inert_cell, inert_outputs, unwrap
from fitmark.reports.prose import staff_prose
from fitmark.reports.safe_html import scrub

if TYPE_CHECKING:
    from pygments.lexer import Lexer

FOLD_OUTPUT = 12
FOLD_CODE = 40
"""Lines, or rows of a table, past which a block is folded."""

_LINE_WIDTH = 100
_MAX_HIGHLIGHTED = 10_000
_MAX_CACHED_LINE = 300
_MAX_CACHED_GIVEN = 5000
_COLOURS = {"Keyword": "k", "Literal.String": "s", "Literal.Number": "n", "Comment": "c"}


@dataclass(frozen=True)
class Block:
    kind: Literal["code", "printed", "error", "table", "picture", "prose"]
    html: Markup
    fold: str = ""
    """When set, the block is folded under this label."""


def work_blocks(cells: Iterable[dict[str, Any]]) -> list[Block]:
    blocks = []
    for cell in cells:
        source = "".join(cell.get("source", ""))
        if cell.get("cell_type") == "code":
            blocks += _code(source) + _output_blocks(cell.get("outputs", ()))
        elif source.strip():
            markup = unwrap(source) or unwrap(inert_cell(cell)["source"]) or ""
            fold = "Long text" if markup.count(" ") > 1500 else ""
            blocks.append(Block("prose", Markup(scrub(markup)), fold))
    return blocks


def solution_blocks(cells: Iterable[dict[str, Any]]) -> list[Block]:
    blocks = []
    for cell in cells:
        source = "".join(cell.get("source", ""))
        if cell.get("cell_type") == "code":
            blocks += _code(source)
        elif source.strip():
            blocks.append(Block("prose", Markup(staff_prose(source))))
    return blocks


def _output_blocks(outputs: Iterable[dict[str, Any]]) -> list[Block]:
    blocks = list(_outputs(outputs))
    # A loop can make many outputs that are each short.
    if len(rest := [block for block in blocks[5:] if block.kind != "error"]) > 1:
        html = Markup("").join(block.html for block in rest)
        errors = [block for block in blocks[5:] if block.kind == "error"]
        return [*blocks[:5], Block("table", html, f"{len(rest)} more outputs"), *errors]
    return blocks


def given_blocks(outputs: Sequence[dict[str, Any]]) -> list[Block]:
    """Part of the prompt: never folded, and the same for everyone on a variant."""
    if not outputs:
        return []
    text = json.dumps(list(outputs))
    return _given(text) if len(text) <= _MAX_CACHED_GIVEN else _given.__wrapped__(text)


@lru_cache(maxsize=2048)
def _given(outputs: str) -> list[Block]:
    return [Block(block.kind, block.html) for block in _outputs(json.loads(outputs))]


def _outputs(outputs: Iterable[dict[str, Any]]) -> Iterator[Block]:
    for stream, run in groupby(outputs, key=lambda output: output.get("name")):
        if stream:
            text = "".join(output.get("text", "") for output in inert_outputs(run))
            yield from _printed(text, "Warnings" if stream == "stderr" else "Output")
            continue
        for output in run:
            # What is already inert needs only nh3, which is much quicker.
            if markup := unwrap("".join(output.get("data", {}).get("text/html", ""))):
                yield _table(scrub(markup))
            else:
                yield from _output(inert_outputs([output])[0])


def _output(output: dict[str, Any]) -> Iterator[Block]:
    if output["output_type"] == "error":
        headline = ": ".join(filter(None, (output["ename"], output["evalue"])))
        traceback = "\n".join(output["traceback"]).strip()
        yield Block("error", _pre(headline[:500]))
        if traceback not in headline[:500] + ": ":
            yield Block("error", _pre(traceback), "Traceback")
        return
    data = output["data"]
    for mime in ("image/png", "image/jpeg", SVG):
        if mime in data:
            uri = data_uri(mime, data[mime]) if mime == SVG else f"data:{mime};base64,{data[mime]}"
            width = output["metadata"].get(mime, {}).get("width")
            size = f' width="{width}"' if width else ""
            yield Block("picture", Markup(f'<img src="{uri}"{size} alt="Plot made by this code">'))
            return
    if "text/html" in data:
        yield _table(unwrap(data["text/html"]) or "")
    else:
        yield from _printed(data["text/plain"], "Output")


def _table(markup: str) -> Block:
    rows = markup.count("<tr")
    if rows > FOLD_OUTPUT:
        return Block("table", Markup(markup), f"Table, {rows:,} rows")
    long = sum(map(markup.count, ("<p>", "<br>", "<li>", "<div>"))) > FOLD_OUTPUT
    long = long or (len(markup) > 5000 and not rows and "<img" not in markup)
    return Block("table", Markup(markup), "Long output" if long else "")


def _pre(text: str) -> Markup:
    return Markup(f"<pre>{escape(text, quote=False)}</pre>")


def _fold(text: str, label: str, limit: int) -> str:
    lines = text.count("\n") + text.count("\r") + 1
    if lines <= limit and len(text) <= limit * _LINE_WIDTH:
        return ""
    return f"{label}, {lines:,} lines" if lines > limit else f"{label}, {len(text):,} characters"


def _printed(text: str, label: str) -> Iterator[Block]:
    if text.strip():
        text = text.replace("\r\n", "\n").strip("\n")
        yield Block("printed", _pre(text), _fold(text, label, FOLD_OUTPUT))


def _code(source: str) -> list[Block]:
    source = source.strip("\n").rstrip()
    if not source:
        return []
    lines = source.split("\n")
    if len(source) > _MAX_HIGHLIGHTED:
        html = escape(source)
    elif '"""' in source or "'''" in source or max(map(len, lines)) > _MAX_CACHED_LINE:
        html = _highlight(source)
    else:  # Few cells repeat across a class, but many lines do.
        html = "\n".join(map(_highlight_line, lines))
    return [Block("code", Markup(f"<pre>{html}</pre>"), _fold(source, "Code", FOLD_CODE))]


@cache
def _lexer() -> "Lexer":
    from pygments.lexers.python import PythonLexer

    return PythonLexer()


@cache
def _colour(token: object) -> str:
    kind = str(token).removeprefix("Token.")
    return next((colour for name, colour in _COLOURS.items() if kind.startswith(name)), "")


def _highlight(source: str) -> str:
    pieces = []
    tokens = _lexer().get_tokens_unprocessed(source)
    for colour, run in groupby(tokens, key=lambda token: _colour(token[1])):
        text = escape("".join(token[2] for token in run), quote=False)
        pieces.append(f'<span class="{colour}">{text}</span>' if colour else text)
    return "".join(pieces)


_highlight_line = lru_cache(maxsize=8192)(_highlight)
