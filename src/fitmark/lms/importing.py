"""`fitmark import`: an LMS's download into submitted/."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from fitmark.assignments import deadlines
from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook.attempts import Attempt, Attempts, Timed
from fitmark.gradebook.student_ids import assignment_path, class_path
from fitmark.lms import memory
from fitmark.lms.archive import (
    MAX_ATTEMPT_BYTES,
    MAX_ATTEMPT_FILES,
    MAX_TOTAL_BYTES,
    Archive,
    UnreadableEntry,
    open_archive,
)
from fitmark.lms.arrivals import Arrival
from fitmark.lms.common import Report, Roster, Student, count
from fitmark.lms.download import read_download, recognised
from fitmark.lms.right_assignment import check_assignment
from fitmark.lms.roster import read_roster
from fitmark.lms.senders import Matches, find_student, match, read_assignments, sender_of
from fitmark.lms.student_ids import is_anonymous, to_remember, with_known_ids
from fitmark.lms.systems import SYSTEMS

_OUTCOMES = {"new": "new", "newer": "replaced", "same": "unchanged", "kept": "not replaced"}


@dataclass(frozen=True)
class Imported:
    report: Report
    students: list[Student]
    """For the gradebook to enrol."""


def import_download(
    course: Course,
    assignment: str,
    zip_path: Path,
    roster_path: Path,
    *,
    enrolled: Iterable[Student] = (),
    assign: Sequence[tuple[str, str]] = (),
    take: Sequence[tuple[str, int | None]] = (),
    any_names: bool = False,
) -> Imported:
    """`assign` pairs a sender with a student; `take` pairs a student with an attempt, from 1."""
    report = Report()
    people = memory.load_class(course)
    record = memory.load_assignment_record(course, assignment)
    known = {student.id: student for student in enrolled} | people.students
    roster = with_known_ids(read_roster(roster_path), known, report)

    with open_archive(zip_path, recognised) as archive:
        lms, attempts = read_download(archive, zip_path.name, roster, course.settings.zone)
        if not any_names:
            check_assignment(course, assignment, archive, attempts)
        loose = {sender_of(lms, attempt) for attempt in attempts if attempt.loose}
        assigned = read_assignments(assign, lms, attempts, roster)
        for sender, ids in assigned.items():
            record.senders.pop(sender, None)
            (people if len(ids) == 1 and sender not in loose else record).senders[sender] = ids
        matches = match(lms, attempts, roster, people.senders | record.senders, report)
        taken = {find_student(roster, text, "--take").id: number for text, number in take}
        job = _Import(course, assignment, lms, archive, record, report)
        arrivals = job.arrivals(roster, matches, taken)

        # Nothing was written above. Ids are saved before any folder is named after them.
        students = [s for s in roster.students if s.id not in matches.near or s.id in known]
        people.students |= to_remember(students)
        if roster.lms in SYSTEMS:
            record.rosters[roster.lms] = roster.table
            people.excuse(SYSTEMS[roster.lms].excused(roster))
        memory.save(class_path(course), people)
        record.activity = next((a.activity for a in attempts if a.activity), record.activity)
        try:
            job.withdraw(assigned, people.students)
            for student, own in arrivals:
                job.add(student, own, taken)
        finally:
            memory.save(assignment_path(course, assignment), record)

    job.report_class(roster, matches)
    job.report_times(roster)
    everyone = {*known, *people.students}
    report.problems += deadlines.unknown_names(course.settings, course.assignments(), everyone)
    return Imported(report, [student for student in students if not is_anonymous(student)])


@dataclass
class _Import:
    course: Course
    assignment: str
    lms: str
    archive: Archive
    record: memory.AssignmentRecord
    report: Report
    outcomes: Counter[str] = field(default_factory=Counter)

    def folder(self, student: str) -> Path:
        return self.course.submitted(student, self.assignment)

    def arrivals(
        self, roster: Roster, matches: Matches, taken: Mapping[str, int | None]
    ) -> list[tuple[Student, list[Arrival]]]:
        """Each student's, oldest first."""
        found, zone = [], self.course.settings.zone
        for student in roster.students:
            attempts = matches.attempts.get(student.id, [])
            own = [Arrival.of(attempt, self.lms, self.archive, zone) for attempt in attempts]
            if student.id in taken and (taken[student.id] or 1) > len(own):
                number = count(len(own), "attempt")
                raise WrongCall(f"--take: this download has {number} by {student.label}.")
            if own:
                found.append((student, sorted(own, key=lambda each: each.place)))
        entries = (entry for _, own in found for each in own for entry in each.files.values())
        if sum(entry.file_size for entry in entries) > MAX_TOTAL_BYTES:
            raise FitmarkError(
                f"The download unpacks to more than {MAX_TOTAL_BYTES >> 30} GB, so nothing was "
                "imported. Download the class in parts."
            )
        return found

    def withdraw(self, assigned: Mapping[str, list[str]], students: Iterable[str]) -> None:
        """Take work away from whoever had it before `--assign` gave it to another."""
        for student in students if assigned else ():
            attempts = Attempts(self.course, self.assignment, student)
            origin = self.record.origins.get(student)
            senders = {each.sender for each in attempts.all} | {origin.sender if origin else ""}
            lost = [sender for sender in senders if student not in assigned.get(sender, [student])]
            if not lost:
                continue
            for sender in lost:
                attempts.withdraw(sender)
            attempts.show()
            if origin and origin.sender in lost:
                del self.record.origins[student]
            self.report.notes.append(f"{student} no longer has the work that you reassigned.")

    def add(self, student: Student, own: list[Arrival], taken: Mapping[str, int | None]) -> None:
        attempts = Attempts(self.course, self.assignment, student.id)
        before = next(iter(attempts.by_preference()), None)
        declined = [] if student.id in taken else self.record.declined.get(student.id, [])
        kept: dict[Arrival, Attempt] = {}
        for new in own:
            if f"{new.stamp.digest}:{new.stamp.order}" in declined:
                continue
            try:
                sender = sender_of(self.lms, new.upload)
                kept[new] = new.kept_as(attempts) or new.add_to(attempts, self.archive, sender)
            except UnreadableEntry as entry:
                self.report.problems.append(
                    f"Not imported: the work of {student.label}, because {entry} is damaged or "
                    "locked in the zip. Download it again."
                )
        if student.id in taken and (wanted := kept.get(own[(taken[student.id] or 0) - 1])):
            attempts.take(wanted)
        attempts.show()
        if not kept:
            return
        now = attempts.by_preference()[0]
        shown = next((new for new in reversed(kept) if kept[new].key == now.attempt.key), None)
        self._address(student, attempts, kept, shown)
        if shown is None:
            self.outcomes["kept"] += 1
            self._say_why_not(student, attempts, kept[next(reversed(kept))])
            return
        same = before and before.attempt.key == now.attempt.key
        self.outcomes["same" if same else "newer" if before else "new"] += 1
        if len(kept) > 1:
            self._say_which(student, own, shown)
        self._check(student, shown, earlier=len(attempts.all) > 1)
        if before and not same:
            self._check_time(student, before, now)

    def _address(
        self,
        student: Student,
        attempts: Attempts,
        kept: dict[Arrival, Attempt],
        shown: Arrival | None,
    ) -> None:
        """An LMS takes feedback on its own latest attempt, whichever is marked."""
        sender = sender_of(self.lms, (shown or next(reversed(kept))).upload)
        last = [each for each in kept if sender_of(self.lms, each.upload) == sender][-1]
        old = self.record.origins.get(student.id)
        orders = [each.stamp.order or 0 for each in attempts.all if each.stamp]
        overtaken = max(orders, default=0) > (last.stamp.order or 0) > 0
        if old is None or (not overtaken if old.sender == sender else shown):
            sent = last.upload
            origin = memory.Origin(self.lms, sender, sent.own_key, sent.reply_to, sent.to_group)
            self.record.origins[student.id] = origin

    def _say_why_not(self, student: Student, attempts: Attempts, last: Attempt) -> None:
        timed = {each.attempt.key: each for each in attempts.by_preference()}
        now, ours = next(iter(timed.values())), timed.get(last.key)
        listed, why = self.report.notes, "it is newer than this download's, or --take chose it"
        if ours is None:
            why = "an earlier import gave this download's work a better time"
        elif ours.too_late and ours.lateness.doubt and not now.too_late:
            listed, why = self.report.problems, "this download's is late and may earn no marks"
            why += ". If it came before the close, state its time in fitmark.toml"
        elif ours.too_late and not now.too_late:
            why = "this download's came too late to earn marks"
        elif not now.attempt.stamp and not (now.receipt.handed_in and ours.receipt.handed_in):
            listed, why = self.report.problems, "it was not imported, and either may be the newer"
        listed.append(
            f"{student.label}: kept the work already in submitted/, because {why}. "
            f"To replace it, add --take {shlex.quote(student.id)}"
        )

    def _say_which(self, student: Student, own: list[Arrival], shown: Arrival) -> None:
        said = f"{student.label}: took attempt {own.index(shown) + 1} of {len(own)}"
        listed = self.report.notes
        if any(each.stamp.order is None for each in own) and not shown.upload.loose:
            said += ", but their times cannot be read, so it may not be the last"
            listed = self.report.problems
        elif shown is not own[-1]:
            said += ", because the last came too late to earn marks or --take passed it over"
        elif len(shown.files) < max(len(each.files) for each in own):
            said += ", which has fewer files than an earlier one"
        listed.append(f"{said}. For another, add --take {shlex.quote(f'{student.id}=NUMBER')}")

    def _check(self, student: Student, shown: Arrival, earlier: bool) -> None:
        if shown.left_out:
            self.report.problems.append(
                f"{student.label}: left out {count(len(shown.left_out), 'file')}, such as "
                f"{shown.left_out[0]}, past the limit of {MAX_ATTEMPT_BYTES >> 20} MB and "
                f"{MAX_ATTEMPT_FILES:,} files a student. If marking needs one, ask for it smaller."
            )
        if not shown.upload.has_notebook:
            names = ", ".join(name for name, _ in shown.upload.files[:3])
            then = "Any notebook that they sent earlier is marked" if earlier else "Ask for it"
            self.report.problems.append(f"{student.label} sent no notebook, only {names}. {then}.")

    def _check_time(self, student: Student, before: Timed, now: Timed) -> None:
        time = now.receipt.handed_in
        if SYSTEMS[self.lms].has_worksheet and time and time == before.receipt.handed_in:
            self.report.problems.append(
                f"{student.label} has new work, but the worksheet has their earlier time. "
                "Download the worksheet again and import once more."
            )
        if deadlines.stated_time(self.course.settings, self.assignment, student.id):
            self.report.problems.append(
                f"{student.label} has new work, but fitmark.toml still states when they handed "
                "in. Correct or remove that line."
            )

    def report_class(self, roster: Roster, matches: Matches) -> None:
        report = self.report
        tally = [f"{n} {word}" for key, word in _OUTCOMES.items() if (n := self.outcomes[key])]
        report.summary = (
            f"{SYSTEMS[self.lms].name} download for {self.assignment}: "
            f"{', '.join(tally) or 'nothing imported'}. "
            f"The roster has {count(len(roster.students), 'student')}."
        )
        if self.outcomes["newer"]:
            report.notes.append(f"Earlier attempts are kept in {self.course.state / 'attempts'}.")
        accounted_for = matches.attempts.keys() | matches.in_doubt
        absent = [
            student.label
            for student in roster.students
            if student.id not in accounted_for and not self.folder(student.id).exists()
        ]
        if absent:
            report.notes.append(f"Nothing handed in by {len(absent)}: {', '.join(absent)}.")
        if roster.skipped:
            report.problems.append(f"Give these an id in the roster: {', '.join(roster.skipped)}.")
        if any(map(is_anonymous, roster.students)):
            report.notes.append("Students whom the worksheet does not identify are participant-N.")

    def report_times(self, roster: Roster) -> None:
        settings, assignment = self.course.settings, self.assignment
        matters = deadlines.lateness_matters(settings, assignment)
        untimed = ", ".join(
            student.label
            for student in roster.students
            if deadlines.read_receipt(self.folder(student.id), settings).flagged_late
            and not deadlines.stated_time(settings, assignment, student.id)
        )
        system = SYSTEMS[self.lms]
        why, toml_key = system.why_untimed, tomlkit.key(assignment).as_string()
        if system.has_worksheet and roster.lms != self.lms:
            if matters:
                self.report.problems.append(
                    f"{system.name}'s zip has no times, so lateness is not known. Import again "
                    "with the assignment's grading worksheet as --roster."
                )
        elif untimed and matters:
            self.report.problems.append(
                f"{why}, for: {untimed}. Give each one's time in fitmark.toml, under "
                f"[assignments.{toml_key}.handed_in], as 'ID' = \"YYYY-MM-DD HH:MM\" or "
                "'ID' = \"on time\"."
            )
        elif untimed:
            self.report.notes.append(f"{why}, for: {untimed}. fitmark.toml sets no penalty.")
