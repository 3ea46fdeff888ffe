"""What a marker can see and do. Each call is one transaction, and needs no lock on the course."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime

from nbgrader.api import Gradebook

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook import scores
from fitmark.gradebook.attempts import Attempts
from fitmark.gradebook.hand_marks import Answer, HandMark, Overlay, Seen
from fitmark.gradebook.in_step import Columns, changing, current
from fitmark.gradebook.ledger import (
    SOURCE,
    Entry,
    ItemChange,
    Joined,
    Ledger,
    Mark,
    Remark,
    Repair,
    Reviewed,
    RubricItem,
    Undo,
    WholeMark,
)
from fitmark.gradebook.register import note_questions, show_points
from fitmark.gradebook.rubric import asked_today, rubrics
from fitmark.gradebook.student_ids import groups

LONGEST_TEXT = 20_000


class AnswerChanged(FitmarkError):
    def __init__(self, students: list[str]) -> None:
        super().__init__("That answer has changed since it was shown, so nothing was saved.")
        self.students = students


class Conflict(FitmarkError):
    def __init__(self, students: list[str], mark: HandMark) -> None:
        super().__init__(f"{mark.marker} has marked that meanwhile, so nothing was saved.")
        self.students, self.mark = students, mark


class MarkBook:
    """One assignment. A question is named as by `question_key`, and a change returns its action."""

    def __init__(self, course: Course, gradebook: Gradebook, assignment: str) -> None:
        self.course, self.gradebook, self.assignment = course, gradebook, assignment
        if not asked_today(self._ledger()) and scores.read_points(gradebook, assignment):
            with self._changing() as columns:
                note_questions(columns.ledger, load_assignment(course, assignment))

    def answers(self, question: str | None = None, student: str | None = None) -> list[Answer]:
        overlay = self._current(student)
        return [
            answer
            for each, record in sorted(overlay.records.items())
            if student in (None, each) and not record.failed and not self._is_withdrawn(each)
            for answer in overlay.answers(each, question)
        ]

    def save(
        self,
        question: str,
        seen: Mapping[str, Seen],
        marker: str,
        ticks: Sequence[str] | None = None,
        points: float | None = None,
        comment: str = "",
        reason: str = "",
        token: str = "",
        overwrite: bool = False,
        at: datetime | None = None,
    ) -> int:
        """`points` is the mark if given, else `ticks` are. With neither, only the comment changes.

        A `token` that has been used before does nothing, even if that action was undone.
        """
        comment, reason, token = _text(comment), _text(reason), token and digest(token)
        ticked = None if ticks is None or points is not None else tuple(sorted(set(ticks)))
        with self._changing(seen) as columns:
            if token and (done := columns.ledger.last_action(token)):
                return done
            overlay = columns.overlay()
            answers = _still_there(overlay, question, seen)
            first = answers[0]
            identity = columns.records[first.student].identity(question)
            mark = _checked(overlay, identity, first.result.max_score, ticked, points, reason)
            to_change = [each for each in answers if not _has(each, mark, comment)]
            taken = [
                (each.student, theirs)
                for each in to_change
                if (theirs := each.mark) and each.version != seen[each.student].version
            ]
            if taken and not overwrite:
                raise Conflict([student for student, _ in taken], taken[0][1])
            # Its token is recorded even so, or a second import could undo a later change.
            if not (to_change or token):
                return first.version
            entries = [
                Entry(what, a.student, identity, a.fingerprint, columns.records[a.student].attempt)
                for a in answers
                for what in (mark, Remark(comment))
                if what is not None
            ]
            return columns.ledger.add(entries, _text(marker), at, token)

    def undo(self, action: int, marker: str) -> int:
        students = self._ledger().students_in(action)
        with self._changing(None if "" in students else students) as columns:
            entry = next((e for e in columns.ledger.entries if e.action == action), None)
            if entry is None or entry.marker == SOURCE:
                raise WrongCall(f"There is no action {action} to undo.")
            if entry.undone:
                return next(e.action for e, u in columns.ledger.find(Undo) if u.action == action)
            done = columns.ledger.add([Entry(Undo(action))], _text(marker))
            if "" in students:
                show_points(columns)
            return done

    def last_action(self, marker: str) -> int | None:
        """The latest of theirs that is still in force, so that undoing again goes further back."""
        entries = reversed(Ledger(self.gradebook, self.assignment).entries)
        mine = (e for e in entries if e.marker == marker and not e.undone)
        return next((e.action for e in mine if not isinstance(e.what, Undo)), None)

    def version(self) -> int:
        """Rises with every action. One in the formgrader counts once its student has been read."""
        return self._ledger().last_action()

    def history(self, student: str | None = None) -> list[Entry]:
        entries = self._current(student).ledger.entries
        return [e for e in entries if e.marker != SOURCE and student in (None, e.student)]

    def rubric(self, question: str) -> list[RubricItem]:
        ledger = self._ledger()
        return rubrics(ledger).get(_identity(ledger, question), [])

    def add_item(self, question: str, marker: str, points: float, text: str) -> RubricItem:
        if not (text := _text(text)):
            raise WrongCall("An item needs some words.")
        with self._changing([]) as columns:
            ledger, points = columns.ledger, _number(points)
            identity = _identity(ledger, question)
            for item in rubrics(ledger).get(identity, []):
                if (item.points, item.text) == (points, text):
                    return item
            change = ItemChange(f"added-{ledger.last_action() + 1}", points, text, added=True)
            ledger.add([Entry(change, question=identity)], _text(marker))
            return RubricItem(change.item, points, text, in_scheme=False)

    def change_item(
        self,
        question: str,
        item: str,
        marker: str,
        points: float | None = None,
        text: str | None = None,
    ) -> int:
        """Moves the mark of everybody who has it."""
        change = ItemChange(item, None if points is None else _number(points), text and _text(text))
        with self._changing() as columns:
            identity = _identity(columns.ledger, question)
            if item not in [each.id for each in rubrics(columns.ledger).get(identity, [])]:
                raise WrongCall("That item is no longer in the rubric.")
            return columns.ledger.add([Entry(change, question=identity)], _text(marker))

    def comments(self, question: str) -> list[str]:
        """Commonest first."""
        used = Counter(answer.result.comment for answer in self.answers(question))
        return [text for text, _ in used.most_common() if text]

    def repair(self, question: str | None, marker: str, repair: Repair) -> int:
        """With no question, credit for a mistake goes wherever it was made."""
        if repair.kind not in ("mistake", "answer", "everybody", "drop"):
            raise WrongCall(f'There is no kind of repair called "{repair.kind}".')
        if not 0 <= repair.credit <= 1:
            raise WrongCall("Credit is a share of the marks, from 0 to 1.")
        if question is None and repair.kind != "mistake":
            raise WrongCall("Say which question to repair.")
        if repair.kind in ("mistake", "answer") and not repair.match.strip():
            raise WrongCall(f"Say which {repair.kind} earns the credit.")
        repair = Repair(repair.kind, _text(repair.match), repair.credit, _text(repair.reason))
        with self._changing() as columns:
            identity = "" if question is None else _identity(columns.ledger, question)
            made = [e for e, _ in columns.ledger.find(Repair) if e.question == identity]
            if made and made[-1].what == repair:
                return made[-1].action
            action = columns.ledger.add([Entry(repair, question=identity)], _text(marker))
            show_points(columns)
            return action

    def repairs(self) -> list[Entry]:
        """Those in force, each with its question under today's name."""
        ledger = self._ledger()
        keys = {asked.identity: asked.key for asked in asked_today(ledger)}
        found = [entry for entry, _ in ledger.find(Repair)]
        for entry in found:
            entry.question = keys.get(entry.question, entry.question)
        return found

    def ungradable(self) -> dict[str, str]:
        """The fingerprint of each submission that could not be graded, marked since or not."""
        records = sorted(self._current(None).records.items())
        return {
            student: record.submission
            for student, record in records
            if record.failed and not self._is_withdrawn(student)
        }

    def mark_whole(
        self,
        student: str,
        fingerprint: str,
        marker: str,
        points: float,
        comment: str = "",
        overwrite: bool = False,
    ) -> int:
        """A total, before any late penalty, for work that could not be graded."""
        with self._changing([student]) as columns:
            record = columns.records.get(student)
            if not (record and record.failed and record.submission == fingerprint):
                raise AnswerChanged([student])
            most = sum(columns.points.values())
            mark = WholeMark(_number(points, most), most, _text(comment))
            if given := columns.overlay().whole_mark(student):
                entry, theirs = given
                if theirs == mark:
                    return entry.action
                if not overwrite:
                    shown = HandMark(
                        None, theirs.points, theirs.comment, "", entry.marker, entry.at
                    )
                    raise Conflict([student], shown)
            if not columns.notebooks[student]:
                scores.add_submissions(self.gradebook, self.assignment, [student])
                columns.read_rows()
            return columns.ledger.add([Entry(mark, student, answer=fingerprint)], _text(marker))

    def clear_review(self, student: str, marker: str, notes: Iterable[str] | None = None) -> int:
        """Clears the reasons among `notes`, or all that there are now. 0 if there was none."""
        with self._changing([student]) as columns:
            record, overlay = columns.records.get(student), columns.overlay()
            if record is None or not columns.notebooks[student]:
                raise WrongCall(f'"{student}" has no graded work for {self.assignment}.')
            doubts = set(columns.doubts(student, overlay, overlay.answers(student)))
            if not (cleared := sorted(doubts if notes is None else doubts & set(notes))):
                return 0
            entry = Entry(Reviewed(tuple(cleared)), student, answer=record.submission)
            return columns.ledger.add([entry], _text(marker))

    def join(self, students: Iterable[str], marker: str) -> int:
        """Makes them a group: an answer that they share is marked once."""
        joined = Joined(tuple(sorted(set(students))))
        if len(joined.students) < 2:
            raise WrongCall("A group needs at least two students.")
        with self._changing() as columns:
            if unknown := [each for each in joined.students if each not in columns.records]:
                raise WrongCall(f'"{unknown[0]}" has no graded work for {self.assignment}.')
            same = [entry for entry, each in columns.ledger.find(Joined) if each == joined]
            return same[0].action if same else columns.ledger.add([Entry(joined)], _text(marker))

    def _is_withdrawn(self, student: str) -> bool:
        gone = not self.course.submitted(student, self.assignment).is_dir()
        return gone and Attempts(self.course, self.assignment, student).withdrawn

    def _ledger(self) -> Ledger:
        return Ledger(self.gradebook, self.assignment, [])

    def _current(self, student: str | None) -> Overlay:
        together = groups(self.course, self.assignment)
        return current(self.gradebook, self.assignment, together, student)

    def _changing(self, students: Iterable[str] | None = None) -> AbstractContextManager[Columns]:
        together = groups(self.course, self.assignment)
        return changing(self.gradebook, self.assignment, together, students)


def _identity(ledger: Ledger, question: str) -> str:
    for asked in asked_today(ledger):
        if asked.key == question:
            return asked.identity
    raise WrongCall(f'There is no question "{question}".')


def _still_there(overlay: Overlay, question: str, seen: Mapping[str, Seen]) -> list[Answer]:
    if not seen:
        raise WrongCall("Say whose answer this mark is for.")
    found = {
        student: answer
        for student, record in overlay.records.items()
        if student in seen and not record.failed
        for answer in overlay.answers(student, question)
        if answer.fingerprint == seen[student].fingerprint
    }
    if changed := sorted(seen.keys() - found.keys()):
        raise AnswerChanged(changed)
    return list(found.values())


def _checked(
    overlay: Overlay,
    identity: str,
    most: float,
    ticks: tuple[str, ...] | None,
    points: float | None,
    reason: str,
) -> Mark | None:
    if points is not None:
        return Mark(points=_number(points, most), out_of=most, reason=reason)
    if ticks is None:
        return None
    items = overlay.rubrics.get(identity, [])
    if set(ticks) - {item.id for item in items}:
        raise WrongCall("An item that was ticked is no longer in the rubric.")
    offered = tuple(item.id for item in items if item.in_scheme)
    return Mark(ticks, out_of=most, offered=offered, reason=reason)


def _has(answer: Answer, mark: Mark | None, comment: str) -> bool:
    return mark in (None, answer.given) and answer.result.comment == comment


def _number(points: float, most: float | None = None) -> float:
    if isinstance(points, bool) or not isinstance(points, int | float) or not math.isfinite(points):
        raise WrongCall("Points must be a number.")
    if most is not None and not 0 <= points <= most:
        raise WrongCall(f"A mark here is from 0 to {most:g}, and {points:g} is not.")
    return round(float(points), 6)


def _text(text: str) -> str:
    """As any database can hold it."""
    if len(text) > LONGEST_TEXT:
        raise WrongCall(f"That text is longer than {LONGEST_TEXT:,} characters.")
    return text.replace("\0", "").encode(errors="replace").decode().strip()
