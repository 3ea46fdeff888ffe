"""From a notebook file's bytes to its cells, and what it shows of how they ran."""

import codecs
import json
import re
from itertools import count
from typing import Any

import msgspec

from fitmark.submissions.cells import Cell, read_cell
from fitmark.submissions.limits import (
    CELLS,
    CODE_CHARACTERS,
    JSON_VALUES,
    LINES,
    MB,
    NOTEBOOK_BYTES,
    Refused,
)
from fitmark.submissions.saved import Saved, in_brief, ran_without_error, read_saved

_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_NOTEBOOK_START = re.compile(rb'\W*\{.*"(cells|nbformat|worksheets|kernelspec)"', re.DOTALL)
_HALF_CHARACTER = re.compile(
    rb"\\ud(?<!\\\\ud)(?:[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..\\ud)[c-f]..)"
)
_CONFLICT_MARKER = re.compile(rb"\n(<{7}|={7}|>{7}|\|{7})[^\n]*")
_TOO_MANY_CELLS = f"has more than {CELLS:,} cells"


def named_as_notebook(name: str) -> bool:
    return bool(_NOTEBOOK_NAME.search(name))


def looks_like_notebook(data: bytes) -> bool:
    return bool(_NOTEBOOK_START.match(data[:512].replace(b"\0", b"")))


def conflict_sides(data: bytes) -> list[bytes]:
    """Both versions of a file that holds Git's conflict markers, or else the file itself."""
    if len(data) > NOTEBOOK_BYTES or b"\n<<<<<<<" not in data:
        return [data]
    first, *rest = _CONFLICT_MARKER.split(data, maxsplit=100_000)
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    return [
        first + b"".join(text for marker, text in parts if marker[:1] in (side, b">"))
        for side in (b"<", b"=")
    ]


def read_notebook(data: bytes) -> tuple[list[Cell], Saved]:
    """Raises Refused with the rest of a sentence that starts with the file's name."""
    try:
        if len(data) > MB:
            data = _without_outputs(data)
        if len(data) > NOTEBOOK_BYTES:
            raise Refused(f"is damaged, or is over {NOTEBOOK_BYTES // MB} MB without its outputs")
        # Each value costs far more in memory than in the file, so they are counted first.
        if len(data) > JSON_VALUES and sum(map(data.count, (b",", b"[", b"{"))) > JSON_VALUES:
            raise Refused(f"is damaged, or holds over {JSON_VALUES:,} values without its outputs")
        notebook = json.loads(data, strict=False)
    except RecursionError:
        raise Refused("is nested too deeply to be a notebook") from None
    except ValueError as error:
        raise Refused(_damage(data, error)) from None

    listed = _cell_list(notebook)
    if len(listed) > CELLS:
        raise Refused(_TOO_MANY_CELLS)
    raw = [each for each in listed if isinstance(each, dict)]
    cells = list(map(read_cell, raw, ran_without_error(raw)))
    if sum(len(cell.source) for cell in cells if cell.cell_type == "code") > CODE_CHARACTERS:
        raise Refused(f"has more than {CODE_CHARACTERS:,} characters of code")
    if sum(cell.source.count("\n") for cell in cells) > LINES:
        raise Refused(f"has more than {LINES:,} lines")
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    return cells, read_saved(notebook.get("metadata"), raw, code)


def _cell_list(notebook: Any) -> list[Any]:
    sheets = notebook.get("worksheets", [notebook]) if isinstance(notebook, dict) else []
    lists = [s.get("cells") for s in sheets if isinstance(s, dict)] if type(sheets) is list else []
    if not lists or not all(isinstance(cells, list) for cells in lists):
        raise Refused("is not a notebook: it has no list of cells")
    return [cell for cells in lists for cell in cells or []]


def _without_outputs(data: bytes) -> bytes:
    """Cut a large notebook down to the fields that are read, without building the rest."""
    seen = count(1)
    absent = msgspec.Raw(b"null")

    class Kept(msgspec.Struct):
        cell_type: msgspec.Raw = absent
        source: msgspec.Raw = absent
        id: msgspec.Raw = absent
        metadata: msgspec.Raw = absent
        attachments: msgspec.Raw = absent
        execution_count: msgspec.Raw = absent
        outputs: msgspec.Raw = absent

        def __post_init__(self) -> None:
            if next(seen) > CELLS:
                raise Refused(_TOO_MANY_CELLS)
            self.outputs = msgspec.Raw(msgspec.json.encode(in_brief(memoryview(self.outputs))))

    class About(msgspec.Struct):
        kernelspec: msgspec.Raw = absent
        language_info: msgspec.Raw = absent

    # An editor that cuts long output short can split an emoji, which msgspec would reject.
    whole = _HALF_CHARACTER.sub(rb"\\ufffd", data.removeprefix(codecs.BOM_UTF8), count=10_000)
    about = About | list[msgspec.Raw] | str | float | None
    try:
        shape = msgspec.defstruct("Notebook", [("cells", list[Kept]), ("metadata", about, None)])
        return msgspec.json.encode(msgspec.json.decode(whole, type=shape))
    except ValueError:
        return data


def _damage(data: bytes, error: ValueError) -> str:
    start = data[:512].removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").lstrip()
    if not start:
        return "is empty"
    if start.startswith(b"%PDF"):
        return "is a PDF, not a notebook"
    if start.startswith(b"<"):
        return "is a web page, not a notebook"
    if b"{" not in start[:4]:
        return "is not a notebook, though it is named like one"
    if isinstance(error, UnicodeDecodeError) and error.end < len(data):
        return "was saved by a text editor in an encoding other than UTF-8"
    if isinstance(error, json.JSONDecodeError):
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        if not cut and "\n" in error.doc[error.pos :]:
            return f"is damaged at line {error.lineno}"
    return "is cut short or damaged"
