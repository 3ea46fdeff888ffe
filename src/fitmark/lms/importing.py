"""`fitmark import`: an LMS's download into submitted/."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from fitmark.assignments import deadlines
from fitmark.assignments.folder import Course, folder_name
from fitmark.errors import FitmarkError
from fitmark.lms import memory, store
from fitmark.lms.archive import (
    MAX_ATTEMPT_BYTES,
    MAX_ATTEMPT_FILES,
    MAX_TOTAL_BYTES,
    Archive,
    UnreadableEntry,
    open_archive,
)
from fitmark.lms.common import Report, Roster, Student, count
from fitmark.lms.counted_attempt import Chooser
from fitmark.lms.download import check_assignment, read_download, recognised
from fitmark.lms.identity import is_anonymous, to_remember, with_known_ids
from fitmark.lms.roster import read_roster
from fitmark.lms.senders import Matches, find_student, match, read_assignments, sender_of
from fitmark.lms.store import Arrival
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
    class_path = memory.class_path(course.state)
    record_path = memory.assignment_path(course.state, assignment)
    people = memory.load(class_path, memory.ClassRecord)
    record = memory.load(record_path, memory.AssignmentRecord)
    known = {student.id: student for student in enrolled} | people.students
    roster = with_known_ids(read_roster(roster_path), known, report)

    with open_archive(zip_path, recognised) as archive:
        lms, attempts = read_download(archive, zip_path.name, roster, course.settings.zone)
        if not any_names:
            check_assignment(course, assignment, attempts)
        loose = {sender_of(lms, attempt) for attempt in attempts if attempt.loose}
        assigned = read_assignments(assign, lms, attempts, roster)
        for sender, ids in assigned.items():
            record.senders.pop(sender, None)
            (people if len(ids) == 1 and sender not in loose else record).senders[sender] = ids
        matches = match(lms, attempts, roster, people.senders | record.senders, report)
        taken = {find_student(roster, text, "--take").id: number for text, number in take}
        job = _Import(course, assignment, lms, archive, record, report)
        chosen = job.choose(roster, matches, taken)

        # Nothing was written above. Ids are saved before any folder is named after them.
        students = [s for s in roster.students if s.id not in matches.near or s.id in known]
        people.students |= to_remember(students)
        memory.save(class_path, people)
        if roster.lms != "plain":
            record.rosters[roster.lms] = roster.table
        record.activity = next((a.activity for a in attempts if a.activity), record.activity)
        memory.save(record_path, record)
        try:
            for student_id in people.students:
                store.finish(job.folder(student_id), job.attic(student_id))
            job.withdraw(assigned)
            for student, candidate in chosen:
                job.place(student, candidate, forced=student.id in taken)
        finally:
            memory.save(record_path, record)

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

    @property
    def chooser(self) -> Chooser:
        return Chooser(self.course, self.assignment, self.record, self.report)

    @property
    def attics(self) -> Path:
        return self.course.state / "lms" / "replaced" / self.assignment

    def attic(self, student: str) -> Path:
        return self.attics / folder_name(student)

    def folder(self, student: str) -> Path:
        return self.course.submitted(student, self.assignment)

    def choose(
        self, roster: Roster, matches: Matches, taken: Mapping[str, int | None]
    ) -> list[tuple[Student, Arrival]]:
        chosen, zone = [], self.course.settings.zone
        for student in roster.students:
            attempts = matches.attempts.get(student.id, [])
            own = [Arrival.of(attempt, self.lms, self.archive, zone) for attempt in attempts]
            if student.id in taken:
                chosen.append((student, self.chooser.taken(student, own, taken[student.id])))
            elif best := self.chooser.usual(student, own):
                chosen.append((student, best))
        if sum(e.file_size for _, each in chosen for e in each.files.values()) > MAX_TOTAL_BYTES:
            raise FitmarkError(
                f"The download unpacks to more than {MAX_TOTAL_BYTES >> 30} GB, so nothing was "
                "imported. Download the class in parts."
            )
        return chosen

    def withdraw(self, assigned: Mapping[str, list[str]]) -> None:
        """Take work away from whoever had it before `--assign` gave it to another."""
        for student, origin in list(self.record.origins.items()):
            if student not in assigned.get(origin.sender, [student]):
                store.withdraw(self.folder(student), self.attic(student))
                del self.record.origins[student]
                self.record.withdrawn.add(student)
                self.report.notes.append(f"{student} no longer has the work that you reassigned.")

    def place(self, student: Student, new: Arrival, forced: bool) -> None:
        settings, problems = self.course.settings, self.report.problems
        outcome = store.compare(new, self.folder(student.id), settings)
        before = deadlines.read_receipt(self.folder(student.id), settings).handed_in
        if forced and outcome in ("older", "unknown"):
            outcome = "newer"
        elif not forced and self._keeps_what_is_there(student, new, outcome, before):
            return
        if new.left_out:
            problems.append(
                f"{student.label}: left out {count(len(new.left_out), 'file')}, such as "
                f"{new.left_out[0]}, past the limit of {MAX_ATTEMPT_BYTES >> 20} MB and "
                f"{MAX_ATTEMPT_FILES:,} files a student. If marking needs one, ask for it smaller."
            )
        if outcome != "same":
            try:
                store.install(new, self.archive, self.folder(student.id), self.attic(student.id))
            except UnreadableEntry as entry:
                problems.append(
                    f"Not imported: the work of {student.label}, because {entry} is damaged or "
                    "locked in the zip. Download it again."
                )
                return
        self.outcomes[outcome] += 1
        attempt = new.attempt
        self.record.withdrawn.discard(student.id)
        self.record.origins[student.id] = memory.Origin(
            self.lms, sender_of(self.lms, attempt), attempt.own_key, attempt.reply_to
        )
        if not attempt.has_notebook:
            names = ", ".join(name for name, _ in attempt.files[:3])
            earlier = f", or see {self.attic(student.id)}" if outcome == "newer" else ""
            problems.append(f"{student.label} sent no notebook, only {names}. Ask for it{earlier}.")
        if outcome == "newer" and self.lms == "moodle" and before and before == new.handed_in:
            problems.append(
                f"{student.label} has new work, but the worksheet has their earlier time. "
                "Download the worksheet again and import once more."
            )
        if outcome == "newer" and deadlines.stated_time(settings, self.assignment, student.id):
            problems.append(
                f"{student.label} has new work, but fitmark.toml still states when they handed "
                "in. Correct or remove that line."
            )

    def _keeps_what_is_there(
        self, student: Student, new: Arrival, outcome: str, before: datetime | None
    ) -> bool:
        cost_before, cost_now = (self.chooser.cost(student, at) for at in (before, new.handed_in))
        if outcome == "older":
            listed, why = self.report.notes, "it is newer than this download's"
        elif outcome == "unknown":
            listed, why = self.report.problems, "it was not imported, and either may be the newer"
        elif outcome == "newer" and cost_before < cost_now == 1:
            listed, why = self.report.notes, "this download's came too late to earn marks"
        else:
            return False
        self.outcomes["kept"] += 1
        listed.append(
            f"{student.label}: kept the work already in submitted/, because {why}. "
            f"To replace it, add --take {shlex.quote(student.id)}"
        )
        return True

    def report_class(self, roster: Roster, matches: Matches) -> None:
        report = self.report
        tally = [f"{n} {word}" for key, word in _OUTCOMES.items() if (n := self.outcomes[key])]
        report.summary = (
            f"{SYSTEMS[self.lms].NAME} download for {self.assignment}: "
            f"{', '.join(tally) or 'nothing imported'}. "
            f"The roster has {count(len(roster.students), 'student')}."
        )
        if self.outcomes["newer"]:
            report.notes.append(f"Replaced work is kept in {self.attics}.")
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
        why = "Canvas says late, but not when" if self.lms == "canvas" else "No time could be read"
        if untimed and matters:
            self.report.problems.append(
                f"{why}, for: {untimed}. Give each one's time in fitmark.toml, under "
                f"[assignments.{assignment}.handed_in], as 'ID' = \"YYYY-MM-DD HH:MM\" or "
                "'ID' = \"on time\"."
            )
        elif untimed:
            self.report.notes.append(f"{why}, for: {untimed}. fitmark.toml sets no penalty.")
        if matters and self.lms == "moodle" and roster.lms != "moodle":
            self.report.problems.append(
                "Moodle's zip has no times, so lateness is not known. Import again with the "
                "assignment's grading worksheet as --roster."
            )
