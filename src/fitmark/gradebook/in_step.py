"""Keeps the ledger and nbgrader's columns in step, both ways.

What the columns last held is written down. So any difference from that was made in the
formgrader, and goes into the ledger before anything else is changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
import sqlalchemy as sql
from nbgrader.api import Gradebook

from fitmark.gradebook import scores
from fitmark.gradebook.hand_marks import Answer, Overlay
from fitmark.gradebook.ledger import (
    FORMGRADER,
    Entry,
    Flagged,
    Ledger,
    Mark,
    Remark,
    Reviewed,
    WholeMark,
)
from fitmark.gradebook.partners import Groups, with_joined
from fitmark.gradebook.records import TABLES, Record, read_records
from fitmark.gradebook.rubric import asked_today

SHOWN = sql.Table(
    "fitmark_shown",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("shown", sql.Text, nullable=False),
)

_ByHand = tuple[float | None, float | None, bool]
"""A grade's manual score and extra credit, and whether it waits in spite of an automatic one."""
_UNTOUCHED: _ByHand = (None, None, False)


class _Shown(msgspec.Struct):
    """By the id of nbgrader's row, leaving out those that hold nothing of a person's."""

    grades: dict[str, _ByHand] = {}
    comments: dict[str, str] = {}
    flagged: bool = False


def current(
    gradebook: Gradebook,
    assignment: str,
    groups: Groups,
    student: str | None = None,
    records: Mapping[str, Record] | None = None,
) -> Overlay:
    """The marks as they stand. It writes only if the formgrader has been used since last time."""
    students = None if student is None else [student]
    found = Columns(gradebook, assignment, groups, students, records, marked_only=True)
    if not found.edited():
        return found.overlay()
    with changing(gradebook, assignment, groups, students) as found:
        return found.overlay()


@contextmanager
def changing(
    gradebook: Gradebook, assignment: str, groups: Groups, students: Iterable[str] | None = None
) -> Iterator["Columns"]:
    """One transaction, in which nobody else changes this assignment's marks."""
    try:
        scores.lock(gradebook, assignment)
        columns = Columns(gradebook, assignment, groups, students)
        columns.take_in()
        yield columns
        columns.show()
        gradebook.db.commit()
    except BaseException:
        gradebook.db.rollback()
        raise


class Columns:
    """nbgrader's rows for some or all of a class and their partners, with records and ledger."""

    def __init__(
        self,
        gradebook: Gradebook,
        assignment: str,
        groups: Groups,
        students: Iterable[str] | None,
        records: Mapping[str, Record] | None = None,
        marked_only: bool = False,
    ) -> None:
        if students is not None:
            together = with_joined(groups, Ledger(gradebook, assignment, []))
            students = sorted(
                {member for each in students for member in together.get(each, {each})}
            )
        self.gradebook, self.assignment = gradebook, assignment
        self._groups, self._students, self._marked_only = groups, students, marked_only
        # A caller's records for one student leave out their partners'.
        if records is None or len(students or ()) > 1:
            records = read_records(gradebook, assignment, students)
        self.records = dict(records)
        self.ledger = Ledger(gradebook, assignment, students)
        query = SHOWN.select().where(SHOWN.c.assignment == assignment)
        if students is not None:
            query = query.where(SHOWN.c.student.in_(students))
            self.records = {each: records[each] for each in students if each in records}
        self._stored = {
            row.student: msgspec.json.decode(row.shown, type=_Shown)
            for row in gradebook.db.execute(query)
        }
        self._known = dict(self._stored)
        self.read_rows()

    def read_rows(self) -> None:
        which = self.gradebook, self.assignment, self._students
        self.grades = scores.read_grades(*which, self._marked_only)
        self.comments = scores.read_comments(*which, self._marked_only)
        self.notebooks = scores.read_notebooks(*which)
        self._identities = {asked.key: asked.identity for asked in asked_today(self.ledger)}
        self._points: dict[str, float] | None = None

    @property
    def points(self) -> dict[str, float]:
        if self._points is None:
            self._points = scores.read_points(self.gradebook, self.assignment)
        return self._points

    def overlay(self) -> Overlay:
        return Overlay(self.ledger, self.records, self._groups)

    def edited(self) -> list[str]:
        return [each for each in self.records if self._held(each) != self._known.get(each)]

    def put(self, records: Mapping[str, Record]) -> None:
        """Takes new records. Marks made before there was any, by nbgrader alone, are kept."""
        self.records |= records
        for student in records:
            self._known.setdefault(student, _Shown())
        self.take_in()

    def take_in(self) -> None:
        if not (edited := self.edited()):
            return
        overlay = self.overlay()
        # One action each, so that one student's can be undone alone.
        edits = [list(self._edits(student, overlay)) for student in edited]
        self.ledger.add_each([each for each in edits if each], FORMGRADER)
        overlay = self.overlay()
        flags = [[entry] for student in edited if (entry := self._flag_edit(student, overlay))]
        self.ledger.add_each(flags, FORMGRADER)
        self._known |= {student: self._held(student) for student in edited}

    def show(self) -> None:
        overlay = self.overlay()
        changes: dict[sql.Table, list[dict]] = defaultdict(list)
        for student, record in self.records.items():
            answers = overlay.answers(student)
            by_identity = {record.identity(answer.question): answer for answer in answers}
            by_key = {key: by_identity.get(self._identity(key)) for key in self.grades[student]}
            shown = _Shown()
            for row, values in self._wanted_grades(student, overlay, by_key):
                if any(getattr(row, name) != value for name, value in values.items()):
                    changes[scores.GRADE].append({"row": row.id, **values})
                if (by_hand := _by_hand(**values)) != _UNTOUCHED:
                    shown.grades[row.id] = by_hand
            for row, text in self._wanted_comments(student, by_identity):
                if (row.manual_comment or "") != text:
                    changes[scores.COMMENT].append({"row": row.id, "manual_comment": text or None})
                shown.comments[row.id] = text
            comments = shown.comments | self._not_placed(student)
            shown.comments = {row: text for row, text in comments.items() if text}
            rows = self.notebooks[student].values()
            shown.flagged = bool(rows and self.doubts(student, overlay, answers))
            if shown.flagged != any(row.flagged for row in rows):
                changes[scores.SUBMITTED] += [{"row": r.id, "flagged": shown.flagged} for r in rows]
            self._remember(student, shown)
        for table, values_list in changes.items():
            scores.update_rows(self.gradebook, table, values_list)

    def _identity(self, key: str) -> str:
        return self._identities.get(key, key)

    def _held(self, student: str) -> _Shown:
        grades = {
            row.id: _by_hand(
                row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade
            )
            for row in self.grades[student].values()
        }
        comments = {row.id: row.manual_comment for row in self.comments[student].values()}
        return _Shown(
            {row: values for row, values in grades.items() if values != _UNTOUCHED},
            {row: text for row, text in (comments | self._not_placed(student)).items() if text},
            any(row.flagged for row in self.notebooks[student].values()),
        )

    def _not_placed(self, student: str) -> dict[str, str]:
        """Edits to these comments are taken in once grading has found which answer they are on."""
        known, placed = self._known.get(student, _Shown()), self.records[student].by_identity()
        return {
            row.id: known.comments.get(row.id, "")
            for identity, rows in self._comment_rows(student).items()
            if identity not in placed
            for row in rows
        }

    def _edits(self, student: str, overlay: Overlay) -> Iterator[Entry]:
        record, known = self.records[student], self._known.get(student, _Shown())
        held, fingerprints = self._held(student), record.by_identity()
        answers = {record.identity(each.question): each for each in overlay.answers(student)}
        comment_rows = self._comment_rows(student)
        whole = overlay.whole_mark(student) if record.failed else None
        if whole and held.grades != known.grades:
            total = sum((score or 0) + (extra or 0) for score, extra, _ in held.grades.values())
            mark = WholeMark(total, sum(self.points.values()), whole[1].comment)
            yield Entry(mark, student, answer=record.submission)
        for key, row in self.grades[student].items():
            identity = self._identity(key)
            place = student, identity, fingerprints.get(identity, ""), record.attempt
            answer, rows = answers.get(identity), comment_rows[identity]
            now, was = held.grades.get(row.id, _UNTOUCHED), known.grades.get(row.id, _UNTOUCHED)
            if marked := now != was and not whole:
                yield Entry(self._mark_edit(record, key, answer, now, was), *place)
            text = _joined(rows)
            written = any(held.comments.get(r.id) != known.comments.get(r.id) for r in rows)
            # The comment on an earlier answer is left to revise, and counts once this is marked.
            if written or (marked and answer and text != answer.result.comment):
                yield Entry(Remark(text), *place)

    def _mark_edit(
        self, record: Record, key: str, answer: Answer | None, now: _ByHand, was: _ByHand
    ) -> Mark:
        score, extra, waits = now
        if answer and score is not None and score == was[0]:
            return msgspec.structs.replace(answer.given or Mark(), extra=extra, waits=False)
        given, out_of = record.repriced.get(key, (None, 0.0))
        if given is None or given != score:
            out_of = answer.result.max_score if answer else self.points[key]
        return Mark(points=score, extra=extra, out_of=out_of, waits=waits)

    def _flag_edit(self, student: str, overlay: Overlay) -> Entry | None:
        doubts = self.doubts(student, overlay, overlay.answers(student))
        # fitmark 1 wrote nothing down, and raised the flag for any doubt.
        was = self._known[student].flagged if student in self._known else bool(doubts)
        if self._held(student).flagged == was or not self.notebooks[student]:
            return None
        what = Reviewed(tuple(doubts)) if was else Flagged()
        return Entry(what, student, answer=self.records[student].submission)

    def doubts(self, student: str, overlay: Overlay, answers: list[Answer]) -> list[str]:
        most = sum(self.points.values()) if self.records[student].failed else 0
        return [note.text for note in overlay.notes(student, answers, most) if note.review]

    def _wanted_grades(
        self, student: str, overlay: Overlay, answers: dict[str, Answer | None]
    ) -> Iterator[tuple[Any, dict[str, Any]]]:
        record = self.records[student]
        whole = overlay.whole_mark(student) if record.failed else None
        left = whole[1].points if whole else 0.0
        for number, (key, row) in enumerate(sorted(self.grades[student].items()), start=1):
            auto, score, extra = row.auto_score, row.manual_score, row.extra_credit
            waits = row.needs_manual_grade
            if whole:
                # nbgrader has no place for a total, so the questions are filled in turn.
                score = left if number == len(answers) else min(left, self.points[key])
                extra, waits, left = None, False, round(left - score, 6)
            elif answer := answers[key]:
                result, mark = answer.result, answer.given or Mark()
                extra = None if overlay.is_dropped(record.identity(answer.question)) else mark.extra
                auto, waits = answer.automatic, result.score is None and result.max_score > 0
                score = None if result.score is None else round(result.score - (extra or 0), 6)
                if score == auto and mark.points is None and mark.ticks is None:
                    score = None
            elif record.failed and not any(self.ledger.find(Mark, student)):
                score, waits = None, auto is None
            values = {"auto_score": auto, "manual_score": score, "extra_credit": extra}
            yield row, values | {"needs_manual_grade": waits}

    def _wanted_comments(
        self, student: str, answers: dict[str, Answer]
    ) -> Iterator[tuple[Any, str]]:
        for identity, rows in self._comment_rows(student).items():
            text = _joined(rows)
            if answer := answers.get(identity):
                earlier = answer.earlier if answer.result.score is None else None
                text = earlier.comment if earlier and not answer.entries else answer.result.comment
            if text == _joined(rows):
                yield from ((row, row.manual_comment or "") for row in rows)
            else:
                yield from ((row, text if row is rows[-1] else "") for row in rows)

    def _comment_rows(self, student: str) -> dict[str, list[Any]]:
        """By question's identity. nbgrader keeps a comment on each answer cell, none on a test."""
        record, found = self.records[student], defaultdict(list)
        for cell, row in sorted(self.comments[student].items()):
            key = record.answer_cells.get(cell)
            found[record.identity(key) if key else self._identity(cell)].append(row)
        return found

    def _remember(self, student: str, shown: _Shown) -> None:
        if shown != self._stored.get(student):
            keys = {"assignment": self.assignment, "student": student}
            text = msgspec.json.encode(shown).decode()
            if student in self._stored:
                self.gradebook.db.execute(SHOWN.update().filter_by(**keys), {"shown": text})
            else:
                self.gradebook.db.execute(SHOWN.insert(), keys | {"shown": text})
        self._stored[student] = self._known[student] = shown


def _by_hand(
    auto_score: float | None,
    manual_score: float | None,
    extra_credit: float | None,
    needs_manual_grade: bool,
) -> _ByHand:
    queued = bool(needs_manual_grade) and auto_score is not None and manual_score is None
    return manual_score, extra_credit or None, queued


def _joined(rows: list[Any]) -> str:
    return "\n\n".join(row.manual_comment for row in rows if row.manual_comment)
