"""File names as students' computers write them."""

import re
from collections.abc import Iterable

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
CHECKPOINTS = ".ipynb_checkpoints"


def is_clutter(name: str) -> bool:
    """Whether a file or folder is a tool's own, and so not the student's work."""
    if name.startswith("."):
        return name.startswith("._") or not (name == CHECKPOINTS or name.endswith(".ipynb"))
    return name.lower() in _CLUTTER or name.endswith(":Zone.Identifier")


def printable(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name)


def quoted(name: str) -> str:
    return f"“{printable(name if len(name) <= 80 else f'{name[:30]}…{name[-45:]}')}”"


def listed(names: Iterable[str], most: int = 4) -> str:
    """Names in quotes, as they would stand in a sentence."""
    distinct = list(dict.fromkeys(names))
    shown = [quoted(name) for name in distinct[:most]]
    if len(distinct) > most:
        shown.append(f"{len(distinct) - most} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
