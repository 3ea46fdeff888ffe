"""Makes a student's cell safe to put in the autograded notebook.

The formgrader shows that notebook unsanitised, in the instructor's origin. Markdown parsers
disagree on where code, maths and HTML begin, so no edit of Markdown is safe under all of them.
Instead it is rendered here, sanitised, and stored as one line of HTML that they all pass through.
"""

import re
from collections.abc import Iterable
from typing import Any

from fitmark.reports.images import RASTER, SVG, clean_base64, clean_svg, data_uri
from fitmark.reports.prose import student_prose
from fitmark.reports.safe_html import as_text, safe_html

# The classes keep MathJax 2 and 3 out, so TeX that is left as text is never run.
_OPEN = '<div class="tex2jax_ignore mathjax_ignore" style="overflow:auto">'
_CLOSE = "</div>"
# A blank line would end the HTML block. The rest are searched for, even inside HTML, by
# JupyterLab's maths finder and by nbconvert's rewriting of "files/" addresses.
_ENTITIES = str.maketrans({mark: f"&#{ord(mark)};" for mark in "\n$\\[`"})

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]{0,40}[@-~]|[\x00\x1b]")
_UNSEEN = re.compile(r"<style\b.*?(?:</style>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
_SCRIPT = re.compile(r"<script\b.*?(?:</script>|\Z)", re.DOTALL | re.IGNORECASE)
_MAX_PIXELS = 4000


def inert_cell(cell: dict[str, Any]) -> dict[str, Any]:
    """A new, valid cell in which nothing can run, load or reach outside the cell.

    `id` and `metadata` are kept as given, so they must not be the student's own.
    A raw cell becomes a Markdown cell that shows its text.
    """
    kept = {"id": cell["id"]} if "id" in cell else {}
    kept["metadata"] = cell.get("metadata", {})
    source = _text(cell.get("source"))
    if cell.get("cell_type") == "code":
        return {
            "cell_type": "code",
            **kept,
            "source": source,
            "execution_count": _count(cell.get("execution_count")),
            "outputs": inert_outputs(_items(cell.get("outputs"))),
        }
    if not source.strip():
        source = ""
    elif cell.get("cell_type") != "markdown":
        source = _wrap(as_text(source))
    elif (markup := unwrap(source)) is not None:
        source = _wrap(safe_html(markup) or as_text(source))
    else:
        source = _wrap(student_prose(source, _pictures(cell.get("attachments"))))
    return {"cell_type": "markdown", **kept, "source": source}


def inert_outputs(outputs: Iterable[Any]) -> list[dict[str, Any]]:
    return [_output(output) for output in outputs if isinstance(output, dict)]


def unwrap(source: str) -> str | None:
    """The markup inside what `inert_cell` wrote. A student can type the wrapper too."""
    if source.startswith(_OPEN) and source.endswith(_CLOSE):
        return source[len(_OPEN) : -len(_CLOSE)]
    return None


def _wrap(markup: str) -> str:
    markup = markup.replace("\r\n", "\n").replace("\r", "\n")
    return _OPEN + markup.translate(_ENTITIES).replace("files/", "files&#47;") + _CLOSE


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _fields(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else "".join(map(str, _items(value)))
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def _printed(value: Any) -> str:
    return _TERMINAL_CODES.sub("", _text(value))


def _count(value: Any) -> int | None:
    return value if type(value) is int and value >= 0 else None


def _pictures(attachments: Any) -> dict[str, str]:
    return {
        name: uri
        for name, bundle in _fields(attachments).items()
        for mime, data in _fields(bundle).items()
        if (uri := data_uri(mime, _text(data)))
    }


def _output(output: dict[str, Any]) -> dict[str, Any]:
    kind = output.get("output_type")
    if kind == "stream":
        name = "stderr" if output.get("name") == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": _printed(output.get("text"))}
    if kind == "error":
        name, value = _printed(output.get("ename")), _printed(output.get("evalue"))
        # The formgrader shows only the traceback.
        lines = [_printed(line) for line in _items(output.get("traceback"))] or [f"{name}: {value}"]
        return {"output_type": kind, "ename": name, "evalue": value, "traceback": lines}
    data = _bundle(_fields(output.get("data")))
    sizes = {mime: _size(_fields(output.get("metadata")).get(mime)) for mime in data}
    shown = {"data": data, "metadata": {mime: size for mime, size in sizes.items() if size}}
    if kind == "execute_result":
        count = _count(output.get("execution_count"))
        return {"output_type": kind, "execution_count": count, **shown}
    return {"output_type": "display_data", **shown}


def _size(metadata: Any) -> dict[str, int]:
    return {
        side: pixels
        for side in ("width", "height")
        if (pixels := _count(_fields(metadata).get(side))) and pixels <= _MAX_PIXELS
    }


def _bundle(data: dict[str, Any]) -> dict[str, str]:
    """The plain text, and the best other form that can be made safe."""
    plain = _printed(data.get("text/plain"))
    # scikit-learn's diagram of an estimator is unreadable without its style sheet.
    if plain and "sk-top-container" in _text(data.get("text/html")):
        return {"text/plain": plain}
    for mime in (*RASTER, SVG, "text/html", "text/markdown", "text/latex"):
        if mime in data and (rich := _rich(mime, _text(data[mime]))):
            return rich | ({"text/plain": plain} if plain else {})
    if left_out := ", ".join(_printed(mime)[:80] for mime in data if mime != "text/plain"):
        plain = f"{plain}\n[Not shown: {left_out}]".lstrip("\n")
    return {"text/plain": plain}


def _rich(mime: str, content: str) -> dict[str, str] | None:
    if mime in ("image/png", "image/jpeg", SVG):
        picture = clean_svg(content) if mime == SVG else clean_base64(content)
        return {mime: picture} if picture else None
    markup: str | None
    if mime in RASTER:  # nbconvert has no template for these
        markup = (uri := data_uri(mime, content)) and f'<img src="{uri}" alt="Picture">'
    elif mime != "text/html":
        markup = student_prose(content)
    else:
        visible = _SCRIPT.sub(
            "<em>[Script not run]</em>", _UNSEEN.sub("", unwrap(content) or content)
        )
        markup = safe_html(visible) or (visible.strip() and as_text(visible))
    return {"text/html": _wrap(markup)} if markup else None
