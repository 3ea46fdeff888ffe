"""Every attempt that a student handed in, however it came. None is ever removed.

nbgrader and instructors overwrite submitted/, so each attempt is also kept under .fitmark/attempts.
Reading changes nothing: what is not yet kept is listed from where it lies.
"""

import os
import shutil
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from fitmark.assignments import deadlines
from fitmark.assignments.deadlines import ImportStamp, Receipt
from fitmark.assignments.folder import Course, folder_name
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.submissions.listing import copy_submission, fingerprint

FORMAT = 2
_SECRET = "submission_secret.txt"

Source = Literal["import", "exchange", "hand", "replaced"]
"""The last is work that fitmark 1 set aside, which it did to withdrawn work too."""
Outcome = Literal["new", "same", "newer", "older", "unknown"]


@dataclass(frozen=True)
class Attempt:
    key: str
    fingerprint: str
    source: Source
    stamp: ImportStamp | None
    sender: str = ""
    """Whom the LMS filed it under."""
    withdrawn: bool = False


class _Record(msgspec.Struct):
    format: int = FORMAT
    attempts: list[Attempt] = []
    """Oldest first."""
    shown: list[str] = []
    """What submitted/ held when last seen. Two while one replaces the other."""
    taken: str | None = None


@dataclass(frozen=True)
class Timed:
    """An attempt, and what its time costs under today's settings."""

    attempt: Attempt
    folder: Path
    receipt: Receipt
    earlier: bool
    """It came before the last, which is the one whose time fitmark.toml can state."""
    lateness: deadlines.Lateness
    too_late: bool
    """It can earn nothing, or it is late by an unknown time and the assignment closes."""


class Attempts:
    """One student's attempts at one assignment. To change them, hold the course's lock."""

    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self.course, self.assignment, self.student = course, assignment, student
        self.submitted = course.submitted(student, assignment)
        self.store = course.state / "attempts" / assignment / folder_name(student)
        self._places: dict[str, Path] = {}
        self._record = self._load()
        self._former_names = course.former_names(assignment)
        self._notice_submitted()
        for folder in (course.submitted(student, old) for old in self._former_names):
            if folder.is_dir() and self._put_by_time(folder):
                self._notice_uncollected(folder)

    @property
    def all(self) -> list[Attempt]:
        """Oldest first, without those that were withdrawn."""
        return [each for each in self._record.attempts if not each.withdrawn]

    @property
    def withdrawn(self) -> bool:
        """Whether all that the student had was somebody else's."""
        return bool(self._record.attempts) and not self.all

    def folder(self, attempt: Attempt) -> Path:
        return self._places.get(attempt.key, self.store / attempt.key)

    def receipt(self, attempt: Attempt) -> Receipt:
        return deadlines.read_receipt(self.folder(attempt), self.course.settings)

    def by_preference(self) -> list[Timed]:
        """The first of these that can be read counts: the last, unless it is too late."""
        attempts, timed = [each for each in self.all[::-1] if not self._timed_again(each)], []
        uploads = [(self.receipt(each), each.stamp and each.stamp.order) for each in attempts]
        closes = self.course.settings.of(self.assignment).closes
        for attempt, upload in zip(attempts, uploads, strict=True):
            earlier = upload != uploads[0]
            late = lateness(self.course, self.assignment, self.student, upload[0], earlier)
            too_late = late.share >= 1 or bool(late.doubt and closes)
            timed.append(Timed(attempt, self.folder(attempt), upload[0], earlier, late, too_late))
        if timed and timed[0].attempt.key == self._record.taken:
            timed[0] = replace(timed[0], too_late=False)
        return sorted(timed, key=lambda each: each.too_late)

    def keep(self) -> None:
        """Makes safe whatever has come by the exchange or by hand."""
        self._finish_showing()
        for key, place in self._places.items():
            if not (self.store / key).is_dir():
                shutil.rmtree(self.store / "partial", ignore_errors=True)
                copy_submission(place, self.store / "partial", deadlines.IMPORT_FILE)
                (self.store / "partial").rename(self.store / key)
        path, content = self.store / "attempts.json", msgspec.json.encode(self._record)
        if self._record.attempts and (not path.exists() or path.read_bytes() != content):
            write_atomically(path, content)

    def staging(self) -> Path:
        """An empty folder in which to put an attempt together, for `add`."""
        self.keep()
        folder = self.store / "arriving"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def add(self, staged: Path, sender: str) -> tuple[Attempt, Outcome]:
        """Keeps an imported attempt, and says how it stands to the last. Call `show` after."""
        new, before = replace(_found_in(staged, "import"), sender=sender), self.all
        if same := next((each for each in before if each.key == new.key), None):
            shutil.rmtree(staged)
            return same, "same"
        self._places.pop(new.key, None)
        shutil.rmtree(self.store / new.key, ignore_errors=True)
        staged.rename(self.store / new.key)
        outcomes = [self._compare(new, old) for old in before]
        later = [old for old, outcome in zip(before, outcomes, strict=True) if outcome != "newer"]
        outcome = outcomes[-1] if before else "new"
        self._put(new, None if outcome in ("new", "newer") else later[0])
        self.keep()
        return new, outcome

    def take(self, attempt: Attempt) -> None:
        """Makes this one count until another comes. Call `show` after."""
        self._put(attempt)
        self._record.taken = attempt.key
        self.keep()

    def withdraw(self, sender: str) -> None:
        """What came from this sender was not the student's. Call `show` after."""
        self._record.attempts = [
            # fitmark 1 kept no sender with an attempt.
            replace(each, withdrawn=True) if each.stamp and each.sender in (sender, "") else each
            for each in self._record.attempts
        ]
        self.keep()

    def show(self) -> None:
        """Puts the preferred attempt in submitted/, whole. If interrupted, call it again."""
        self.keep()
        wanted = [each.attempt.key for each in self.by_preference()[:1]]
        if wanted == [key for key, place in self._places.items() if place == self.submitted]:
            return
        self._record.shown += wanted
        self.keep()
        self._places.clear()
        if wanted:
            shutil.copytree(self.store / wanted[0], self._beside("partial"), symlinks=True)
        if self.submitted.exists():
            self.submitted.rename(self._beside("replaced"))
        if wanted:
            self._beside("partial").rename(self.submitted)
            self._places[wanted[0]] = self.submitted
        self._record.shown = wanted
        self.keep()

    def _timed_again(self, attempt: Attempt) -> bool:
        """Whether another entry is this very upload, with a better time."""
        attempts, stamp = self.all, attempt.stamp
        at = attempts.index(attempt)
        twins = {
            index: each
            for index, each in enumerate(attempts)
            if index != at and each.fingerprint == attempt.fingerprint
        }
        if not twins or attempt.key == self._record.taken:
            return False
        receipt = self.receipt(attempt)
        if receipt.handed_in is None:
            return any(
                (each.stamp and each.stamp.order) == (stamp and stamp.order)
                and (index > at or self.receipt(each).handed_in)
                for index, each in twins.items()
            )
        # Imported with an out-of-date worksheet, which gave it the time of other work.
        others = [each for each in attempts[:at] if each.stamp and each not in twins.values()]
        return bool(stamp) and max(twins) > at and receipt in map(self.receipt, others)

    def _finish_showing(self) -> None:
        shutil.rmtree(self._beside("partial"), ignore_errors=True)
        if (replaced := self._beside("replaced")).exists():
            # The folder itself holds what a copy leaves out, such as a file past the limits.
            place = self.store / _found_in(replaced, "hand").key
            shutil.rmtree(place, ignore_errors=True)
            shutil.move(replaced, place)

    def _beside(self, step: str) -> Path:
        return self.submitted.with_name(f".{self.submitted.name}.{step}")

    def _load(self) -> _Record:
        path = self.store / "attempts.json"
        if not path.exists():
            return self._from_version_1()
        try:
            record = msgspec.json.decode(path.read_bytes(), type=_Record)
        except msgspec.DecodeError as error:
            raise FitmarkError(f"{path} is damaged. Restore it from a backup.") from error
        if record.format > FORMAT:
            raise FitmarkError(f"A newer fitmark wrote {path}. Upgrade fitmark to use it.")
        return record

    def _from_version_1(self) -> _Record:
        lms = self.course.state / "lms"
        attic = lms / "replaced" / self.assignment / folder_name(self.student)
        folders = [each for each in attic.glob("*") if each.name.isdecimal()]
        memory = lms / "assignments" / f"{self.assignment}.json"
        gone = bool(folders) and not self.submitted.exists() and self.student in _withdrawn(memory)
        found = {}
        for folder in sorted(folders, key=lambda each: int(each.name)):
            attempt = replace(_found_in(folder, "replaced"), withdrawn=gone)
            found[attempt.key], self._places[attempt.key] = attempt, folder
        return _Record(attempts=list(found.values()))

    def _notice_submitted(self) -> None:
        if not self.submitted.is_dir():
            return
        by_exchange = (self.submitted / _SECRET).is_file()
        new = _found_in(self.submitted, "exchange" if by_exchange else "hand")
        self._places[new.key] = self.submitted
        if new.key in self._record.shown:
            return
        if by_exchange:
            self._notice_uncollected(self.submitted)
        # An instructor's repair of imported work is still that sender's.
        origin = [each for each in self.all if new.stamp and each.stamp == new.stamp]
        self._put(replace(new, sender=origin[-1].sender) if origin else new)
        self._record.shown = [new.key]

    def _notice_uncollected(self, collected: Path) -> None:
        """`nbgrader collect` takes only the last attempt. The exchange still has the others."""
        last = deadlines.read_receipt(collected, self.course.settings).handed_in
        inbound = self.course.exchange_root / self.course.directory.course_id / "inbound"
        try:
            folders = [
                inbound / name
                for assignment in (*self._former_names, self.assignment)
                for names in [_inbound(inbound, assignment, inbound.stat().st_mtime_ns)]
                for name in names.get(folder_name(self.student), [])
            ]
            owners = {folder: folder.lstat().st_uid for folder in folders}
        except OSError:
            return
        times = {f: deadlines.read_receipt(f, self.course.settings).handed_in for f in folders}
        # Anybody can write to the exchange under a classmate's name.
        accounts = {owners[folder] for folder in folders if times[folder] == last}
        for folder, time in times.items():
            if time and last and time < last and owners[folder] in accounts:
                self._put_by_time(folder)

    def _put_by_time(self, folder: Path) -> bool:
        """Whether this work from the exchange was new."""
        time = deadlines.read_receipt(folder, self.course.settings).handed_in
        known = [(each, self.receipt(each).handed_in) for each in self.all]
        if not time or time in (at for _, at in known):
            return False
        attempt = _found_in(folder, "exchange")
        self._places[attempt.key] = folder
        self._put(attempt, next((each for each, at in known if at and at > time), None))
        return True

    def _put(self, attempt: Attempt, before: Attempt | None = None) -> None:
        attempts = [each for each in self._record.attempts if each.key != attempt.key]
        keys = [each.key for each in attempts]
        attempts.insert(keys.index(before.key) if before else len(attempts), attempt)
        self._record.attempts = attempts

    def _compare(self, new: Attempt, old: Attempt) -> Outcome:
        ours, theirs = new.stamp, old.stamp
        now, then = self.receipt(new).handed_in, self.receipt(old).handed_in
        both = ours and theirs and ours.lms == theirs.lms
        if both and ours and theirs and ours.order and theirs.order and ours.order != theirs.order:
            return "newer" if ours.order > theirs.order else "older"
        if now and then and now < then:
            return "older"
        if ours and theirs and ours.digest != theirs.digest:
            return "newer" if ours.made >= theirs.made else "older"
        if now and then and now > then:
            return "newer"
        if old.fingerprint != new.fingerprint:
            return "older" if theirs else "unknown"
        # The same files, with a time at last, or with a late flag that the LMS has changed.
        fresher = ours and theirs and ours.made >= theirs.made
        return "newer" if not then and (now or fresher) else "older"


def lateness(
    course: Course, assignment: str, student: str, receipt: Receipt, earlier: bool
) -> deadlines.Lateness:
    """A time stated in fitmark.toml is the last attempt's. An earlier one came no later."""
    settings, time = course.settings, (receipt.handed_in, receipt.flagged_late)
    stated = deadlines.lateness(settings, assignment, student, *time)
    if not (earlier and deadlines.stated_time(settings, assignment, student)):
        return stated
    unstated = {assignment: msgspec.structs.replace(settings.of(assignment), handed_in={})}
    settings = msgspec.structs.replace(settings, assignments=unstated)
    own = deadlines.lateness(settings, assignment, student, *time)
    return own if own.share < stated.share and not (own.doubt and stated.share < 1) else stated


def _found_in(folder: Path, source: Source) -> Attempt:
    files, stamp = fingerprint(folder), deadlines.read_import_stamp(folder)
    # Without the course's settings, so that a change of zone makes no new attempt.
    time = deadlines.read_receipt(folder)
    key = digest(files, str(time.handed_in), time.flagged_late, stamp and stamp.order)[:16]
    return Attempt(key, files, source, stamp)


@lru_cache(maxsize=4)
def _inbound(folder: Path, assignment: str, changed: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        found[name.rpartition(f"+{assignment}+")[0]].append(name)
    return found


def _withdrawn(memory: Path) -> list[str]:
    try:
        return msgspec.json.decode(memory.read_bytes(), type=dict).get("withdrawn", [])
    except (OSError, msgspec.DecodeError):
        return []
