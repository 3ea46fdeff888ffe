"""Putting an attempt into submitted/, whole or not at all, without losing what was there."""

import shutil
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import count
from pathlib import Path
from typing import Literal
from zipfile import ZipInfo

import msgspec

from fitmark.assignments.deadlines import (
    IMPORT_FILE,
    TIMESTAMP_FILE,
    ImportStamp,
    read_import_stamp,
    read_receipt,
)
from fitmark.assignments.settings import Settings
from fitmark.lms.archive import RESERVED, Archive, digest, files_to_write
from fitmark.lms.common import Attempt
from fitmark.lms.memory import FORMAT

Comparison = Literal["new", "same", "newer", "older", "unknown"]


@dataclass(frozen=True)
class Arrival:
    """An attempt as it would be stored."""

    attempt: Attempt
    files: Mapping[str, ZipInfo]
    left_out: list[str]
    stamp: ImportStamp
    handed_in: datetime | None

    @classmethod
    def of(cls, attempt: Attempt, lms: str, archive: Archive, zone: tzinfo) -> "Arrival":
        files, left_out = files_to_write(attempt)
        moment = attempt.handed_in
        local = moment and (moment if moment.tzinfo else moment.replace(tzinfo=zone))
        written = max(entry.date_time for _, entry in attempt.files)
        stamp = ImportStamp(
            FORMAT,
            # nbgrader would read an offset that stands apart, as in "21:14 -0500", as seconds.
            timestamp=local.isoformat(" ") if local else "",
            late=attempt.late,
            wall_clock=bool(moment and not moment.tzinfo),
            lms=lms,
            order=attempt.order,
            digest=digest((name, entry.file_size, entry.CRC) for name, entry in files.items()),
            made=(*written, archive.saved_at),
        )
        return cls(attempt, files, left_out, stamp, local and local.astimezone(UTC))


def identity(stamp: ImportStamp) -> str:
    return f"{stamp.digest}:{stamp.order}"


def compare(new: Arrival, folder: Path, settings: Settings) -> Comparison:
    """How the candidate stands to the work in the folder."""
    if not folder.is_dir() or not any(folder.iterdir()):
        return "new"
    old, receipt = read_import_stamp(folder), read_receipt(folder, settings)
    timed = new.handed_in and receipt.handed_in
    later = bool(new.handed_in and receipt.handed_in and new.handed_in > receipt.handed_in)
    earlier = bool(timed and not later and new.handed_in != receipt.handed_in)
    if old is None:
        # It came through the exchange, or the instructor put it there or corrected its time.
        if _digest_of(folder) == new.stamp.digest:
            return "same"
        return "newer" if later else "older" if earlier else "unknown"

    if old.lms == new.stamp.lms and old.order and new.stamp.order and old.order != new.stamp.order:
        return "newer" if new.stamp.order > old.order else "older"
    fresher = new.stamp.made >= old.made
    if old.digest != new.stamp.digest:
        return "newer" if fresher and not earlier else "older"
    if receipt.handed_in:
        return "newer" if later else "same"
    # The same files, perhaps with a time at last, or with a late flag that the LMS has changed.
    return "newer" if new.handed_in or (fresher and new.stamp.late != old.late) else "same"


def _digest_of(folder: Path) -> str:
    files = []
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name not in RESERVED:
            crc = 0
            with path.open("rb") as file:
                while block := file.read(2**20):
                    crc = zlib.crc32(block, crc)
            files.append((name, path.stat().st_size, crc))
    return digest(files)


def install(new: Arrival, archive: Archive, folder: Path, attic: Path) -> None:
    """Only renames touch `folder`, and `finish` completes them if they are interrupted."""
    partial = _beside(folder, "partial")
    try:
        partial.mkdir(parents=True)
        for name, entry in new.files.items():
            archive.extract(entry, partial / name)
        if new.stamp.timestamp:
            (partial / TIMESTAMP_FILE).write_text(new.stamp.timestamp, encoding="utf-8")
        (partial / IMPORT_FILE).write_bytes(msgspec.json.encode(new.stamp))
        partial.rename(_beside(folder, "ready"))
    finally:
        finish(folder, attic)


def withdraw(folder: Path, attic: Path) -> None:
    if folder.exists():
        folder.rename(_beside(folder, "replaced"))
        finish(folder, attic)


def finish(folder: Path, attic: Path) -> None:
    ready, replaced = _beside(folder, "ready"), _beside(folder, "replaced")
    shutil.rmtree(_beside(folder, "partial"), ignore_errors=True)
    if ready.exists():
        if folder.exists():
            folder.rename(replaced)
        ready.rename(folder)
    if replaced.exists():
        attic.mkdir(parents=True, exist_ok=True)
        places = (attic / str(number) for number in count(1))
        shutil.move(replaced, next(place for place in places if not place.exists()))


def _beside(folder: Path, step: str) -> Path:
    return folder.with_name(f".{folder.name}.{step}")
