"""The line by which a released notebook names its course, assignment and release."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote, unquote

_NAME = r"([\w.~%-]{0,800})"
_STAMP = re.compile(rf"handed-out:{_NAME}:{_NAME}:([a-p]{{12}}):([a-p]{{12}})", re.ASCII)
_LINE = re.compile(rf"\n{{0,2}}(?:<!-- |# ){_STAMP.pattern}(?: -->)?", re.ASCII)
_FILE = re.compile(r"file-([a-p]{8})\b")
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


class Stamp(NamedTuple):
    course: str
    assignment: str
    """Its name when it was released. Names are for messages: `identity` is what to compare."""
    identity: str
    release: str

    def __str__(self) -> str:
        return ":".join(["handed-out", *(quote(part, safe="", errors="replace") for part in self)])

    def added_to(self, source: str, cell_type: str) -> str:
        return f"{source}\n\n# {self}" if cell_type == "code" else f"{source}\n\n<!-- {self} -->"


def as_letters(hexadecimal: str, length: int = 12) -> str:
    """So that no code in a notebook can be taken for a number from a key."""
    return hexadecimal[:length].translate(_LETTERS)


def stamp_in(notebook: str) -> Stamp | None:
    """From the text of a notebook's file. The commonest wins, as a cell may have been pasted in."""
    found = Counter(_STAMP.findall(notebook)).most_common(1)
    return Stamp(*map(unquote, found[0][0])) if found else None


def without_stamp(source: str) -> str:
    """A cell's text as the author wrote it."""
    return _LINE.sub("", source) if "handed-out:" in source else source


def files_in(notebook: str) -> set[str]:
    """The marks that coursetools left in the saved output for the data and pool that it found."""
    return set(_FILE.findall(notebook))
