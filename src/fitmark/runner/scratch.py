"""Scratch folders: making, measuring and removing them, whatever a student left inside."""

import errno
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fitmark.runner.faults import MachineFault

_PREFIX = "fitmark-run-"
_MAX_NEW_FILES = 10_000
_STALE_AFTER_SECONDS = 10


class ScratchRoot:
    """Holds every scratch folder of one runner. Its lock shows that the runner is alive."""

    def __init__(self) -> None:
        from filelock import FileLock

        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        self._lock = FileLock(self.path / "lock", thread_local=False)
        self._lock.acquire()
        owner = self.path.stat().st_uid
        for other in self.path.parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):  # Includes the lock's Timeout.
                status = other.lstat()
                # A new folder may not have been locked yet.
                old = time.time() - status.st_mtime > _STALE_AFTER_SECONDS
                if old and status.st_uid == owner and not other.is_symlink():
                    with FileLock(other / "lock", timeout=0):
                        pass
                    remove(other)
        if is_full(self.path):
            self.close()
            raise OSError(f"the disk that holds {self.path.parent} is full")

    def close(self) -> None:
        with suppress(OSError):
            self._lock.release()
        remove(self.path)


class Scratch:
    """One child's folder: `work` holds the job's files, and `home` is also its temporary folder."""

    def __init__(self, parent: Path, files: Mapping[str, bytes], links: Mapping[str, str]) -> None:
        self.path = Path(tempfile.mkdtemp(dir=parent, prefix=""))
        try:
            (self.path / "home").mkdir()
            (self.path / "work").mkdir()
            for name, content in files.items():
                target = self._place_for(name)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
            # Last, so that no file is written through one.
            for name, shared in links.items():
                self._link(name, Path(shared))
            self._given_bytes, self._given_files = _measure(self.path, float("inf"))
        except BaseException:
            remove(self.path)
            raise

    def _link(self, name: str, shared: Path) -> None:
        """The assignment's link takes the place of whatever a student handed in there."""
        if not shared.exists():
            raise MachineFault(f"{name} is a link to {shared}, which is not on this machine")
        link = self._place_for(name)
        for each in reversed([link, *link.parents[: len(PurePosixPath(name).parts) - 1]]):
            if each.is_symlink():
                raise MachineFault(f"the link {name} is inside another")
            if each.is_file():
                each.unlink()
        remove(link)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(shared, shared.is_dir())

    def _place_for(self, name: str) -> Path:
        work = self.path / "work"
        target = work.joinpath(*PurePosixPath(name).parts)
        if ".." in target.parts or work not in target.parents or "\0" in name:
            raise MachineFault(f"the file name {name!r} leads outside the working folder")
        return target

    def exceeds(self, room: int) -> bool:
        """Whether the child has added more than `room` bytes, or more than can be counted."""
        most_files = self._given_files + _MAX_NEW_FILES
        try:
            size, files = _measure(self.path, most_files)
        except OSError as error:
            # A folder that is unreadable or nested too deeply could hide anything.
            if error.errno in (errno.EACCES, errno.ENAMETOOLONG):
                return True
            raise
        return files > most_files or size - self._given_bytes > room


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < 1 << 20


def _measure(root: Path, most_files: float) -> tuple[int, int]:
    size = files = 0
    folders = [str(root)]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                files += 1
                if files > most_files:
                    return size, files
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                    continue
                try:
                    size += entry.stat(follow_symlinks=False).st_size
                except FileNotFoundError:
                    continue
    return size, files


def remove(root: Path) -> None:
    """Remove what can be removed. Unlike `shutil.rmtree`, copes with any depth and any mode."""
    folders = [root]
    emptied = []
    while folders:
        emptied.append(folder := folders.pop())
        with suppress(OSError):
            for entry in list(os.scandir(folder)):
                path = Path(entry.path)
                with suppress(OSError):
                    if not entry.is_dir(follow_symlinks=False):
                        path.unlink()
                        continue
                    path.chmod(0o700)
                    if len(entry.path) > len(str(root)) + 100:
                        path = path.rename(root / uuid.uuid4().hex)
                    folders.append(path)
    for folder in reversed(emptied):
        with suppress(OSError):
            folder.rmdir()
