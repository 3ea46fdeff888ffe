"""Sorting what was handed in into notebooks and side files, looking inside zips."""

import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from fitmark.stamps import Stamp, stamp_in
from fitmark.submissions.archives import Member, zip_members
from fitmark.submissions.cells import Cell
from fitmark.submissions.limits import ARCHIVE_DEPTH, MB, NOTEBOOKS, SIDE_FILES_BYTES, Refused
from fitmark.submissions.listing import check_totals, folder_members
from fitmark.submissions.notebook_file import (
    conflict_sides,
    looks_like_notebook,
    named_as_notebook,
    read_notebook,
)
from fitmark.submissions.paths import CHECKPOINTS, quoted
from fitmark.submissions.saved import Saved

_OPENING = 8 * MB
_LONGEST_NAME = 255
_LONGEST_PATH = 1_000


@dataclass(frozen=True)
class NotebookFile:
    path: str
    """A zip counts as a folder: work.zip/hw.ipynb."""
    cells: list[Cell]
    saved: Saved
    opening: bytes
    """The file, or the first few megabytes of a large one."""
    conflicted: bool = False

    @property
    def is_whole(self) -> bool:
        return len(self.opening) < _OPENING

    @property
    def text(self) -> str:
        """Good for finding plain words in, whatever the file's encoding."""
        return self.opening.replace(b"\0", b"").decode("ascii", "replace")

    @cached_property
    def stamp(self) -> Stamp | None:
        return stamp_in(self.text)

    @property
    def is_checkpoint(self) -> bool:
        return CHECKPOINTS in self.path.split("/")


@dataclass
class Unpacked:
    notebooks: list[NotebookFile] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    """A sentence on each file that could not be read and may have held the work."""
    left_out: list[str] = field(default_factory=list)
    """A sentence on each side file that could not be kept."""
    for_others: dict[str, str] = field(default_factory=dict)
    """Notebooks that were released for another assignment, with its name."""
    members: list[Member] = field(default_factory=list)
    room: int = SIDE_FILES_BYTES


def unpack(folder: Path) -> Unpacked:
    """Raises Refused if the submission as a whole is past a limit."""
    contents = Unpacked()
    _add_all(contents, folder_members(folder), depth=0)
    return contents


def _add_all(contents: Unpacked, members: list[Member], depth: int) -> None:
    contents.members += members
    check_totals(contents.members)
    for member in members:
        may_be_work = named_as_notebook(member.path) or member.path.lower().endswith(".zip")
        checkpoint = CHECKPOINTS in member.path.split("/")
        if checkpoint and not may_be_work:
            continue
        try:
            if not may_be_work and member.size > contents.room:
                raise Refused(_no_room(member))
            data = member.read()
            if (may_be_work and data.startswith(b"PK")) or member.path.lower().endswith(".zip"):
                inner = _open_zip(member, data, depth)
            else:
                inner = None
                _add_file(contents, member, data)
        except Refused as refusal:
            if not checkpoint:
                (contents.unreadable if may_be_work else contents.left_out).append(str(refusal))
            continue
        if inner is not None:
            _add_zip(contents, member, data, inner, depth)
        if len(contents.notebooks) > NOTEBOOKS:
            raise Refused(f"The submission holds more than {NOTEBOOKS} notebooks.")


def _open_zip(member: Member, data: bytes, depth: int) -> list[Member]:
    if depth >= ARCHIVE_DEPTH:
        raise Refused(f"{quoted(member.path)} lies inside {ARCHIVE_DEPTH} other zips.")
    members = zip_members(io.BytesIO(data), member.path)
    return [replace(inner, path=f"{member.path}/{inner.path}") for inner in members]


def _add_zip(
    contents: Unpacked, member: Member, data: bytes, inner: list[Member], depth: int
) -> None:
    notebooks, files, room = len(contents.notebooks), dict(contents.files), contents.room
    _add_all(contents, inner, depth + 1)
    if len(contents.notebooks) == notebooks and len(data) <= room:
        # It is data, which pandas reads as it is.
        contents.files, contents.room = files | {member.path: data}, room - len(data)


def _add_file(contents: Unpacked, member: Member, data: bytes) -> None:
    named = named_as_notebook(member.path)
    if named or looks_like_notebook(data):
        try:
            sides = conflict_sides(data)
            contents.notebooks += [
                NotebookFile(member.path, *read_notebook(side), side[:_OPENING], len(sides) > 1)
                for side in sides
            ]
        except Refused as refusal:
            sentence = f"{quoted(member.path)} {refusal}."
            if named:
                raise Refused(sentence) from None
            contents.unreadable.append(sentence)
    if len(data) <= min(contents.room, MB if named else SIDE_FILES_BYTES):
        contents.files[member.path] = data
        contents.room -= len(data)


def _no_room(member: Member) -> str:
    limit = SIDE_FILES_BYTES // MB
    return f"{quoted(member.path)} takes the files beside the notebook past {limit} MB."


def files_beside(notebooks: list[str], files: dict[str, bytes]) -> dict[str, bytes]:
    """Files by their path from the notebooks' folders. One in a folder above counts as beside."""
    folders = {parent for path in notebooks for parent in PurePosixPath(path).parents}
    prefixes = sorted((f"{f}/" if f.name else "" for f in folders), key=lambda p: (-len(p), p))
    beside: dict[str, bytes] = {}
    taken: set[str] = set()
    waiting = {path for path in files if CHECKPOINTS not in path.split("/")}
    for prefix in prefixes:
        for path in sorted(path for path in waiting if path.startswith(prefix)):
            waiting.remove(path)
            name = path.removeprefix(prefix)
            parts = name.split("/")
            if len(name) > _LONGEST_PATH or any(len(p.encode()) > _LONGEST_NAME for p in parts):
                continue
            parents = {"/".join(parts[:end]) for end in range(1, len(parts))}
            # A zip can name one path as both a file and a folder, which no disk can hold.
            if name not in beside and name not in taken and not parents & beside.keys():
                beside[name] = files[path]
                taken |= parents
    return beside
