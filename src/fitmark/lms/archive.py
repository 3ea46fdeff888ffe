"""Reading a download within limits, and giving its files names that are safe to write."""

import hashlib
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipInfo

from fitmark.assignments.deadlines import IMPORT_FILE, TIMESTAMP_FILE
from fitmark.errors import FitmarkError
from fitmark.lms.common import Upload, may_be_notebook

MAX_ENTRIES = 200_000
MAX_TOTAL_BYTES = 20 * 2**30
MAX_ATTEMPT_BYTES = 512 * 2**20
MAX_ATTEMPT_FILES = 1_000
MAX_DEPTH = 8

RESERVED = {TIMESTAMP_FILE, IMPORT_FILE, "submission_secret.txt"}
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|Thumbs\.db$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


class UnreadableEntry(Exception):
    pass


@dataclass
class Archive:
    zip: zipfile.ZipFile
    entries: list[tuple[str, ZipInfo]]
    saved_at: int
    """When the zip reached this disk, in nanoseconds."""

    def start_of(self, entry: ZipInfo, size: int) -> bytes:
        with self._open(entry) as source:
            return source.read(size)

    def extract(self, entry: ZipInfo, path: Path) -> None:
        """Always writes an ordinary file, no longer than the entry says it is."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._open(entry) as source, path.open("xb") as target:
            shutil.copyfileobj(source, target)

    @contextmanager
    def _open(self, entry: ZipInfo) -> Iterator[IO[bytes]]:
        # zipfile does not bound the memory that the other methods use.
        known = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not known or entry.header_offset < 0:
            raise UnreadableEntry(_name(entry))
        try:
            with self.zip.open(entry) as source:
                yield source
        except _DAMAGE as error:
            raise UnreadableEntry(_name(entry)) from error


@contextmanager
def open_archive(path: Path, recognised: Callable[[str], bool]) -> Iterator[Archive]:
    """`path` is a zip, or the folder that one was unpacked into."""
    with ExitStack() as stack:
        source: Path | IO[bytes] = path
        if path.is_dir():
            source = stack.enter_context(tempfile.TemporaryFile())
            _zip_again(path, source, recognised)
        try:
            opened = stack.enter_context(zipfile.ZipFile(source))
        except (*_DAMAGE, OSError) as error:
            raise FitmarkError(
                f"{path.name} is not a whole zip file. Download it again."
            ) from error
        if len(opened.infolist()) > MAX_ENTRIES:
            raise FitmarkError(
                f"{path.name} has more than {MAX_ENTRIES:,} entries. Download the class in parts."
            )
        named = ((_name(entry), entry) for entry in opened.infolist())
        entries = [(n, e) for n, e in named if n and n[-1] != "/" and not _LITTER.search(n)]
        # A download that was unpacked and zipped again gains a folder around everything.
        while len({name.partition("/")[0] for name, _ in entries}) == 1:
            if any("/" not in name or recognised(name) for name, _ in entries):
                break
            entries = [(name.partition("/")[2], entry) for name, entry in entries]
        yield Archive(opened, entries, path.stat().st_mtime_ns)


def _zip_again(folder: Path, target: IO[bytes], recognised: Callable[[str], bool]) -> None:
    folder = folder.resolve()
    found = (Path(inner, name) for inner, _, names in os.walk(folder) for name in names)
    files = list(islice((f for f in found if f.is_file() and not f.is_symlink()), MAX_ENTRIES + 1))
    if len(files) > MAX_ENTRIES or sum(file.stat().st_size for file in files) > MAX_TOTAL_BYTES:
        raise FitmarkError(
            f"{folder.name} holds more than {MAX_ENTRIES:,} files or {MAX_TOTAL_BYTES >> 30} GB. "
            "Give the download's own folder, or download the class in parts."
        )
    # A zip with one student's folder in it unpacks to that folder alone.
    alone = not any(recognised(file.relative_to(folder).as_posix()) for file in files)
    top = folder.parent if alone and recognised(f"{folder.name}/hw") else folder
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as zipped:
        for file in sorted(files):
            zipped.write(file, os.fsencode(file.relative_to(top)).decode(errors="replace"))


def _name(entry: ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & 0x800:
        # Many servers write UTF-8 without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name[:1000])


def files_to_write(attempt: Upload) -> tuple[dict[str, ZipInfo], list[str]]:
    """The files by a safe relative path, and the names of those that the limits leave out."""
    kept: dict[str, ZipInfo] = {}
    left_out = []
    room = MAX_ATTEMPT_BYTES
    files: set[str] = set()
    folders: set[str] = set()
    for name, entry in sorted(
        attempt.files, key=lambda file: (not may_be_notebook(file[0]), file[1].file_size, file[0])
    ):
        if entry.file_size > room or len(kept) == MAX_ATTEMPT_FILES:
            left_out.append(name)
            continue
        room -= entry.file_size
        path = _safe_path(name)
        if any(str(parent).casefold() in files for parent in path.parents):
            path = PurePosixPath(f"uploaded-{path.name}")
        unique, copy = path, 1
        while str(unique).casefold() in files or str(unique).casefold() in folders:
            copy += 1
            unique = path.with_name(f"{path.stem} ({copy}){path.suffix}")
        files.add(str(unique).casefold())
        folders.update(str(parent).casefold() for parent in unique.parents)
        kept[str(unique)] = entry
    return kept, left_out


def _safe_path(name: str) -> PurePosixPath:
    parts = [safe_name(part) for part in re.split(r"[/\\]", name) if part.strip(". ")]
    parts = parts[-MAX_DEPTH:] or ["file"]
    if unicodedata.normalize("NFKC", parts[0]).casefold() in RESERVED:
        parts[0] = f"uploaded-{parts[0]}"
    return PurePosixPath(*parts)


def safe_name(name: str) -> str:
    """One file name that every system accepts, and reads as nothing else."""
    name = "".join(c if c.isprintable() and c not in '/\\:*?"<>|~' else "_" for c in name)
    if len(name.encode()) > 120:
        name = name.encode()[:60].decode(errors="ignore") + "_" + name[-14:]
    name = name.strip().rstrip(". ") or "_"
    return f"_{name}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name) else name


def digest(files: Iterable[tuple[str, int, int]]) -> str:
    """Of each file's path, size and CRC, which a zip gives without being unpacked."""
    return hashlib.sha256(repr(sorted(files)).encode(errors="replace")).hexdigest()[:32]
