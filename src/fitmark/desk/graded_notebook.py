"""Reads a student's autograded notebook, whose cells are already inert."""

import re
import zlib
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Any

import msgspec

from fitmark.reports.own_numbers import OwnNumbers

_MATHS = re.compile(r"<math\b.*?</math>", re.DOTALL)
_TEX = re.compile(r"<annotation\b[^>]*>(.*?)</annotation>", re.DOTALL)
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|span|code|mark)>")
_TAG = re.compile(r"<[^>]*>")


class _Roles(msgspec.Struct, gc=False):
    work: str = ""
    given: str = ""


class _Flags(msgspec.Struct, gc=False):
    grade: bool = False
    solution: bool = False


class _CellMetadata(msgspec.Struct, gc=False):
    fitmark: _Roles | None = None
    nbgrader: _Flags | None = None


class GradedCell(msgspec.Struct, gc=False):
    cell_type: str
    metadata: _CellMetadata
    source: str | list[str]
    id: str = ""
    outputs: msgspec.Raw = msgspec.Raw(b"[]")
    """Left unread until it is shown, since plots make up most of a notebook."""

    @property
    def roles(self) -> _Roles:
        return self.metadata.fitmark or _Roles()

    @property
    def is_test(self) -> bool:
        flags = self.metadata.nbgrader
        return bool(flags and flags.grade and not flags.solution)

    @property
    def words(self) -> str:
        text = "".join(self.source)
        return text if self.cell_type == "code" else words_in(text)

    def as_dict(self) -> dict[str, Any]:
        outputs = msgspec.json.decode(self.outputs)
        return {"cell_type": self.cell_type, "source": "".join(self.source), "outputs": outputs}

    def printed(self) -> str:
        texts = [
            output.get("text")
            or output.get("data", {}).get("text/html")
            or output.get("data", {}).get("text/plain", "")
            for output in msgspec.json.decode(self.outputs)
        ]
        return words_in(" ".join("".join(text)[:20_000] for text in texts))


class _NotebookMetadata(msgspec.Struct):
    fitmark_numbers: msgspec.Raw = msgspec.Raw(b"{}")


@dataclass(frozen=True)
class Gist:
    """Enough of an answer to tell which others are like it."""

    words: str
    checksum: int
    """Of the cells with their outputs, and of the values in the prompt."""


class GradedNotebook(msgspec.Struct):
    cells: list[GradedCell] = []
    metadata: _NotebookMetadata = msgspec.field(default_factory=_NotebookMetadata)

    @property
    def numbers(self) -> OwnNumbers:
        return msgspec.json.decode(self.metadata.fitmark_numbers, type=OwnNumbers)

    def work(self, question: str) -> list[GradedCell]:
        return [c for c in self.cells if c.metadata.fitmark and c.roles.work == question]

    def given(self, question: str) -> list[GradedCell]:
        return [c for c in self.cells if c.metadata.fitmark and c.roles.given == question]

    def gist(self, question: str) -> Gist:
        checksum, work = 0, self.work(question)
        for cell in [*self.given(question), *work]:
            source = " ".join("".join(cell.source).split())
            checksum = zlib.crc32(cell.outputs, zlib.crc32(source.encode(), checksum))
        return Gist("\n".join(cell.words for cell in work).strip(), checksum)


_DECODER = msgspec.json.Decoder(GradedNotebook)


def read_graded(path: Path) -> GradedNotebook | None:
    try:
        return _DECODER.decode(path.read_bytes())
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def words_in(markup: str) -> str:
    """The text of sanitised HTML, with each formula as its TeX."""
    if "<math" in markup:
        markup = _MATHS.sub(lambda found: " ".join(_TEX.findall(found[0])) or found[0], markup)
    return " ".join(unescape(_TAG.sub(" ", _INLINE_TAG.sub("", markup))).split())
