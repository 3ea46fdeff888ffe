"""Adding a download's attempts to those that the course has kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from zipfile import ZipInfo

import msgspec

from fitmark.assignments.deadlines import IMPORT_FILE, TIMESTAMP_FILE, ImportStamp
from fitmark.gradebook.attempts import Attempt, Attempts
from fitmark.lms.archive import Archive, digest, files_to_write
from fitmark.lms.common import Upload

_STAMP_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Arrival:
    """An upload as it would be stored."""

    upload: Upload
    files: Mapping[str, ZipInfo]
    left_out: list[str]
    stamp: ImportStamp

    @classmethod
    def of(cls, upload: Upload, lms: str, archive: Archive, zone: tzinfo) -> "Arrival":
        files, left_out = files_to_write(upload)
        moment = upload.handed_in
        local = moment and (moment if moment.tzinfo else moment.replace(tzinfo=zone))
        written = max(entry.date_time for _, entry in upload.files)
        stamp = ImportStamp(
            _STAMP_FORMAT,
            # nbgrader would read an offset that stands apart, as in "21:14 -0500", as seconds.
            timestamp=local.isoformat(" ") if local else "",
            late=upload.late,
            wall_clock=bool(moment and not moment.tzinfo),
            lms=lms,
            order=upload.order,
            digest=digest((name, entry.file_size, entry.CRC) for name, entry in files.items()),
            made=(*written, archive.saved_at),
        )
        return cls(upload, files, left_out, stamp)

    @property
    def place(self) -> tuple[bool, int, tuple[int, ...]]:
        # A stray file counts only because the instructor assigned it, so it comes last.
        return self.upload.loose, self.stamp.order or 0, self.stamp.made

    def kept_as(self, attempts: Attempts) -> Attempt | None:
        """The attempt that this is, or the instructor's latest repair of it."""
        ours = _identity(self.stamp)
        same = [each for each in attempts.all if each.stamp and _identity(each.stamp) == ours]
        return same[-1] if same else None

    def add_to(self, attempts: Attempts, archive: Archive, sender: str) -> Attempt:
        folder = attempts.staging()
        for name, entry in self.files.items():
            archive.extract(entry, folder / name)
        if self.stamp.timestamp:
            (folder / TIMESTAMP_FILE).write_text(self.stamp.timestamp, encoding="utf-8")
        (folder / IMPORT_FILE).write_bytes(msgspec.json.encode(self.stamp))
        return attempts.add(folder, sender)[0]


def _identity(stamp: ImportStamp) -> tuple[object, ...]:
    # Without the offset, which follows the course's zone.
    time = stamp.timestamp[:19] if stamp.wall_clock else stamp.timestamp
    return stamp.digest, stamp.order, time, stamp.late
