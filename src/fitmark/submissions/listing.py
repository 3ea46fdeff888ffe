"""The files in a submission's folder, found without following links or blocking."""

import hashlib
import io
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from fitmark.submissions.archives import Member
from fitmark.submissions.limits import FILE_LIMITS, FOLDER_DEPTH, MB, Refused
from fitmark.submissions.paths import is_clutter, printable, quoted

_BOOKKEEPING = {"timestamp.txt", "submission_secret.txt"}
_SAFELY = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY"))
_TOO_MANY = f"The submission holds more than {FILE_LIMITS.files:,} files and folders."


def folder_members(folder: Path) -> list[Member]:
    """The student's files, in order of name. Raises Refused past a limit."""
    return [member for member, _ in _listing(folder)]


def fingerprint(folder: Path) -> str:
    """A hash of the names and content of the files that `read_submission` would read."""
    digest = hashlib.sha256()
    try:
        for member, path in _listing(folder):
            try:
                with _open(path, member.path) as file:
                    content = hashlib.sha256()
                    for _ in range(member.size // MB + 1):
                        content.update(file.read(MB))
                state = content.hexdigest()
            except (Refused, OSError) as refusal:
                state = str(refusal)
            digest.update(f"{member.path}\0{state}\0".encode())
    except Refused as refusal:
        digest.update(str(refusal).encode())
    return digest.hexdigest()


def copy_submission(folder: Path, copy: Path, *also: str) -> None:
    """Copies the files that can be read, with nbgrader's receipt and any that are named."""
    copy.mkdir(parents=True)
    paths = [folder / name for name in (*_BOOKKEEPING, *also)]
    with suppress(Refused):
        paths += [path for _, path in _listing(folder)]
    for path in paths:
        try:
            file = _open(path, path.name)
        except (Refused, OSError):
            continue
        place = copy / path.relative_to(folder)
        place.parent.mkdir(parents=True, exist_ok=True)
        with file, place.open("wb") as written:
            shutil.copyfileobj(file, written)


def check_totals(members: list[Member]) -> None:
    if len(members) > FILE_LIMITS.files:
        raise Refused(_TOO_MANY)
    # A file past its own limit is never read, so it costs nothing.
    if sum(m.size for m in members if m.size <= FILE_LIMITS.file_bytes) > FILE_LIMITS.total_bytes:
        raise Refused(f"The submission is larger than {FILE_LIMITS.total_bytes // MB:,} MB.")


def _listing(folder: Path) -> list[tuple[Member, Path]]:
    try:
        if folder.is_symlink():
            raise Refused("The submission's folder is a link, and links are not followed.")
        entries = list(islice(_walk(folder, ""), FILE_LIMITS.files + 1))
        if len(entries) > FILE_LIMITS.files:
            raise Refused(_TOO_MANY)
    except OSError as error:
        raise Refused(f"The submission's folder could not be read: {error.strerror}.") from None
    files = sorted(
        ((member, path) for member, path in entries if member),
        key=lambda file: (file[0].path, file[1]),
    )
    check_totals([member for member, _ in files])
    return files


def _walk(folder: Path, prefix: str) -> Iterator[tuple[Member | None, Path]]:
    """Folders are yielded too, without a Member, so that they count towards the limit."""
    if prefix.count("/") > FOLDER_DEPTH:
        raise Refused(f"The submission has folders more than {FOLDER_DEPTH} deep.")
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_clutter(entry.name) or prefix + entry.name in _BOOKKEEPING:
                continue
            path, name = Path(entry.path), prefix + printable(entry.name).replace("\\", "/")
            if entry.is_dir(follow_symlinks=False):
                yield None, path
                yield from _walk(path, name + "/")
            else:
                size = entry.stat(follow_symlinks=False).st_size
                member = Member(name, size, partial(_read, path, name, size))
                plain = entry.is_file(follow_symlinks=False)
                yield member if plain else replace(member, size=0), path


def _read(path: Path, name: str, size: int) -> bytes:
    try:
        with _open(path, name) as file:
            return file.read(size)
    except OSError as error:
        raise Refused(f"{quoted(name)} could not be read: {error.strerror}.") from None


def _open(path: Path, name: str) -> io.BufferedReader:
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        raise Refused(f"{quoted(name)} is a link, and links are not followed.")
    if not stat.S_ISREG(status.st_mode):
        raise Refused(f"{quoted(name)} is not an ordinary file.")
    if status.st_size > FILE_LIMITS.file_bytes:
        raise Refused(f"{quoted(name)} is larger than {FILE_LIMITS.file_bytes // MB:,} MB.")
    # The flags hold even if the file is swapped after the checks above.
    return open(path, "rb", opener=lambda file, flags: os.open(file, flags | _SAFELY))
