"""Reading a zip without trusting it. Nothing is written to disk."""

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from fitmark.submissions.limits import ARCHIVE_INDEX_BYTES, FILE_LIMITS, MB, FileLimits, Refused
from fitmark.submissions.paths import is_clutter, printable, quoted

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


@dataclass(frozen=True)
class Member:
    path: str
    """Relative and POSIX, with no "..", so it is safe to join to a folder."""
    size: int
    read: Callable[[], bytes]
    """At most `size` bytes. Raises Refused for a link, or a damaged, locked or oversized file."""
    modified: tuple[int, ...] = ()
    """Year, month, day, hour, minute and second, in an unknown time zone."""


def zip_members(file: BinaryIO, name: str, limits: FileLimits = FILE_LIMITS) -> list[Member]:
    """List the files in a zip, without clutter such as __MACOSX. Keep `file` open to read them.

    Raises Refused, quoting `name`, if the zip is damaged or past a limit.
    """
    guarded: Any = _IndexGuard(file, name)
    try:
        archive = zipfile.ZipFile(guarded)
    except _DAMAGE:
        raise Refused(f"{quoted(name)} is damaged or is not a zip file.") from None
    guarded.listing = False

    members = []
    for entry in archive.infolist():
        written = entry.filename.replace("\\", "/")
        parts = [part for part in written.split("/") if part.strip(". ")]
        if parts and not written.endswith("/") and not any(map(is_clutter, parts)):
            # A colon would name a drive on Windows.
            path = printable("/".join(parts)).replace(":", "_")
            read = partial(_read, archive, entry, f"{quoted(path)} in {quoted(name)}", limits)
            members.append(Member(path, entry.file_size, read, entry.date_time))
    if len(members) > limits.files:
        raise Refused(f"{quoted(name)} holds more than {limits.files:,} files.")
    if sum(m.size for m in members if m.size <= limits.file_bytes) > limits.total_bytes:
        raise Refused(f"{quoted(name)} unpacks to more than {limits.total_bytes // MB:,} MB.")
    return members


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, limits: FileLimits) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Refused(f"{name} is a link, and links are not followed.")
    if entry.file_size > limits.file_bytes:
        raise Refused(f"{name} is larger than {limits.file_bytes // MB:,} MB.")
    if entry.flag_bits & 1:
        raise Refused(f"{name} is locked with a password.")
    # zipfile puts no bound on what a block of bzip2 or LZMA expands to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused(f"{name} is compressed in an unusual way. Make an ordinary zip.")
    try:
        with archive.open(entry) as packed:
            content = io.BytesIO()
            while block := packed.read(MB):
                content.write(block)
            return content.getvalue()
    except _DAMAGE:
        raise Refused(f"{name} is damaged.") from None


class _IndexGuard:
    """Stops zipfile from loading an index of millions of entries, which it reads in one call."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file = file
        self._name = name
        self.listing = True

    def read(self, size: int = -1) -> bytes:
        if self.listing and size > ARCHIVE_INDEX_BYTES:
            raise Refused(f"{quoted(self._name)} holds too many files to list.")
        return self._file.read(size)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._file, attribute)
