"""Stores a student's automatic marks, and lets their hand marks follow their answers."""

from collections.abc import Iterator, Mapping
from datetime import UTC

from msgspec.structs import replace
from nbgrader.api import Gradebook

from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.gradebook import scores
from fitmark.gradebook.database import back_up
from fitmark.gradebook.in_step import Columns, changing
from fitmark.gradebook.ledger import Entry, Ledger
from fitmark.gradebook.records import Record, write_record
from fitmark.gradebook.rubric import asked_today
from fitmark.gradebook.student_ids import groups
from fitmark.results import Note

_BLANK = digest([], [])
_LEFT_BEHIND = Note(
    "A key or its points have changed, and this work is no longer in submitted/ to be marked "
    "again. Put it back; .fitmark/attempts/ may have a copy.",
    review=True,
    private=True,
)


class ScoreWriter:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: str) -> None:
        self._course, self._gradebook, self._assignment = course, gradebook, assignment
        self._groups = groups(course, assignment)
        self._backed_up = False

    def write(self, student: str, record: Record) -> tuple[Record, list[str]]:
        stored, news = self.write_all({student: record})
        return stored[student], news

    def write_all(self, marked: Mapping[str, Record]) -> tuple[dict[str, Record], list[str]]:
        """One transaction. Returns what was stored, and news of hand marks queued again."""
        gradebook, name = self._gradebook, self._assignment
        with changing(gradebook, name, self._groups, marked) as columns:
            before = {student: columns.records.get(student) for student in marked}
            unknown = [columns.grades[each] for each in marked if not before[each]]
            by_nbgrader = any(row.auto_score for rows in unknown for row in rows.values())
            stored = {}
            for student, previous in before.items():
                stored[student] = record = _completed(marked[student], previous, columns.ledger)
                write_record(gradebook, name, student, record)
                columns.ledger.copy(list(_following(columns.ledger, student, record, previous)))
            self._write_submissions(columns, {s: r for s, r in stored.items() if not r.failed})
            columns.put(stored)
            news = [text for each in stored for text in _news(columns, each, before[each])]
            if (news or by_nbgrader) and not self._backed_up:
                self._backed_up = bool(back_up(self._course, gradebook))
            return stored, news

    def hold_those_gone(
        self, records: Mapping[str, Record], today: Mapping[str, str]
    ) -> dict[str, Record]:
        """Work whose folder was deleted is not marked again, so a new key leaves it behind."""
        changed = {}
        for student in records.keys() - self._course.students_with_work(self._assignment):
            record = records[student]
            behind = any(record.inputs.get(each) != today[each] for each in ("key", "points"))
            if not record.failed and behind != (_LEFT_BEHIND in record.notes):
                notes = [each for each in record.notes if each != _LEFT_BEHIND]
                changed[student] = replace(record, notes=(*notes, *[_LEFT_BEHIND] * behind))
        if changed:
            with changing(self._gradebook, self._assignment, self._groups, changed) as columns:
                for student, record in changed.items():
                    write_record(self._gradebook, self._assignment, student, record)
                columns.put(changed)
        return changed

    def _write_submissions(self, columns: Columns, records: Mapping[str, Record]) -> None:
        if new := [student for student in records if not columns.notebooks[student]]:
            scores.add_submissions(self._gradebook, self._assignment, new)
            columns.read_rows()
        changes = []
        for student, record in records.items():
            row = next(iter(columns.notebooks[student].values()))
            time = record.handed_in and record.handed_in.astimezone(UTC).replace(tzinfo=None)
            if time != row.timestamp:
                changes.append({"row": row.assignment_id, "timestamp": time})
        scores.update_rows(self._gradebook, scores.SUBMISSION, changes)


def _completed(record: Record, previous: Record | None, ledger: Ledger) -> Record:
    if not record.failed:
        renamed = {each.key: each.identity for each in asked_today(ledger)}
        return replace(record, identities={k: v for k, v in renamed.items() if k != v})
    # The formgrader still shows the work that was last read, and marks there are for that.
    kept = ("questions", "answers", "answer_cells", "attempt", "identities")
    return (
        replace(record, **{name: getattr(previous, name) for name in kept}) if previous else record
    )


def _following(
    ledger: Ledger, student: str, record: Record, previous: Record | None
) -> Iterator[Entry]:
    """Copies of the entries whose answer is still there, under a new question or fingerprint."""
    entries = [each for each in ledger.entries if each.student == student and each.question]
    if record.failed or not entries:
        return
    now, before = record.by_identity(), previous.by_identity() if previous else {}
    come = {answer: key for key, answer in now.items() if key not in before and answer != _BLANK}
    filed = {(each.action, type(each.what), each.question, each.answer) for each in entries}
    placed = {(each.action, each.question) for each in entries if each.answer}
    for entry in entries:
        question, was_current = entry.question, before.get(entry.question) == entry.answer
        same_work = bool(record.attempt) and record.attempt in (
            entry.attempt,
            was_current and previous and previous.attempt,
        )
        # Two questions may have had the same answer all along, such as "I don't know".
        moved = entry.answer != _BLANK and any(
            answer == entry.answer and not (was_current and before.get(other) == answer)
            for other, answer in now.items()
        )
        if question not in now:
            # Renamed and rewritten at once, so that only the answer shows which it is.
            question = come.get(entry.answer, "") if was_current else ""
        elif not entry.answer:
            question = "" if (entry.action, question) in placed else question
        # An edit of the instructor's can regroup a student's cells, but cannot change an answer.
        elif not same_work or moved:
            continue
        if (
            question
            and (place := (entry.action, type(entry.what), question, now[question])) not in filed
        ):
            filed.add(place)
            yield replace(entry, question=question, answer=now[question], attempt=record.attempt)


def _news(columns: Columns, student: str, previous: Record | None) -> Iterator[str]:
    record = columns.records[student]
    if not previous or previous.answers == record.answers:
        return
    before = previous.by_identity()
    for answer in columns.overlay().answers(student):
        changed = before.get(record.identity(answer.question)) != answer.fingerprint
        if changed and answer.result.score is None and (mark := answer.earlier):
            points = "" if mark.points is None else f" ({mark.points:g})"
            yield (
                f"{student} changed the answer to {answer.result.id}. "
                f"Its hand mark{points} is queued again."
            )
