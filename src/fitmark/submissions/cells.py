"""One cell of a notebook, whatever editor or format version it came from."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from fitmark.stamps import without_stamp
from fitmark.submissions.issued import ISSUED_KEY, line_digest, line_digests, read_record
from fitmark.submissions.submission import CellType

Role = Literal["answer", "test", "task", "locked", "plain"]

_SLICE = 100_000
_UNSTORABLE = re.compile("[\ud800-\udfff]")
# SVG is left out because it can hold script.
_IMAGE_STARTS = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8\xff",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
}


@dataclass(frozen=True)
class Cell:
    cell_type: CellType
    source: str
    role: Role = "plain"
    grade_id: str | None = None
    ids: tuple[str, ...] = ()
    graded: bool = False
    checksum: str = ""
    points: float = 0.0
    run: int = 0
    """Its execution count, or 0."""
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)
    issued: tuple[str, ...] = ()
    """A digest of each line that it was released with, if the record has survived."""
    ran: bool = False
    """Without an error, when the notebook was saved."""

    @cached_property
    def squeezed(self) -> str:
        return squeeze(self.source)

    @cached_property
    def _issued_lines(self) -> frozenset[str]:
        return frozenset(self.issued)

    def was_issued(self, text: str) -> bool:
        """Whether each line of `text` is one that this cell was released with."""
        lines = (line for line in text.split("\n") if line.strip())
        return bool(self.issued) and all(line_digest(line) in self._issued_lines for line in lines)

    @cached_property
    def as_issued(self) -> bool:
        """Whether our record or nbgrader's checksum shows that the text was left alone."""
        if self.issued and self.issued == line_digests(self.source):
            return True
        answer = self.role == "answer"
        facts = [self.source, self.cell_type, self.graded, answer, not answer, self.grade_id]
        text = "".join(map(str, [*facts, self.points] if self.graded else facts))
        return self.checksum == hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def squeeze(text: str) -> str:
    """The text without whitespace. Long text is taken in slices, to bound the list of words."""
    if len(text) <= _SLICE:
        return "".join(text.split())
    return "".join(squeeze(text[at : at + _SLICE]) for at in range(0, len(text), _SLICE))


def read_cell(raw: Mapping[str, Any], ran: bool = False) -> Cell:
    """A field of the wrong type is taken as absent."""
    metadata = _table(raw.get("metadata"))
    tags = _table(metadata.get("nbgrader"))
    grade_id = tags.get("grade_id")
    grade_id = _clean(grade_id) if grade_id and isinstance(grade_id, str) else None
    kind, text = raw.get("cell_type"), raw.get("source", raw.get("input"))
    source = without_stamp(_clean(_text(text)))
    cell_type: CellType = "markdown" if kind in ("markdown", "heading") else "raw"
    if kind == "code":
        cell_type = "code"
    elif kind == "heading":
        level = raw.get("level")
        source = f"{'#' * (level if type(level) is int and level < 7 else 1)} {source}"
    points, run = tags.get("points"), raw.get("execution_count")
    return Cell(
        cell_type,
        source,
        _role(tags) if grade_id else "plain",
        grade_id,
        tuple(key for key in (raw.get("id"), metadata.get("id")) if isinstance(key, str)),
        graded=bool(tags.get("grade")),
        checksum=_text(tags.get("checksum")),
        points=float(points) if isinstance(points, (int, float)) and abs(points) < 1e9 else 0.0,
        run=run if isinstance(run, int) else 0,
        attachments=_table(raw.get("attachments")),
        issued=read_record(metadata.get(ISSUED_KEY)),
        ran=ran and cell_type == "code",
    )


def valid_images(attachments: Mapping[str, Any], room: int) -> tuple[dict[str, Any], int]:
    """The attachments that are real images and fit in `room` bytes, and the room left."""
    images = {}
    for name, bundle in attachments.items():
        for text in map(_text, _table(bundle).values()):
            try:
                image = base64.b64decode(text)
            except ValueError:
                continue
            kinds = [kind for kind, start in _IMAGE_STARTS.items() if image.startswith(start)]
            if kinds and len(image) <= room and len(name) <= 255:
                images[_clean(name)] = {kinds[0]: base64.b64encode(image).decode()}
                room -= len(image)
                break
    return images, room


def _role(tags: Mapping[str, Any]) -> Role:
    if tags.get("solution"):
        return "answer"
    if tags.get("task"):
        return "task"
    return "test" if tags.get("grade") else "locked"


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(line for line in value if isinstance(line, str))
    return value if isinstance(value, str) else ""


def _clean(text: str) -> str:
    """Text that Python can compile and a database can store."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _UNSTORABLE.sub("\ufffd", text)
