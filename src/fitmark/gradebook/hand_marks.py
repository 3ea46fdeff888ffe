"""Lays the ledger over the automatic marks. Nothing here reads or writes the gradebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from fitmark.gradebook.class_repairs import for_everybody, rescored, with_credit
from fitmark.gradebook.ledger import (
    FORMGRADER,
    Entry,
    Flagged,
    Ledger,
    Mark,
    Remark,
    Repair,
    Reviewed,
    RubricItem,
    WholeMark,
)
from fitmark.gradebook.partners import Groups, with_joined
from fitmark.gradebook.records import Record, question_key
from fitmark.gradebook.rubric import rubrics
from fitmark.results import Note, QuestionResult, Tick

FLAGGED = "Flagged in the formgrader."
CHANGED = "This answer has changed since it was marked by hand."


@dataclass(frozen=True)
class HandMark:
    ticks: tuple[str, ...] | None
    points: float | None
    comment: str
    reason: str
    marker: str
    at: datetime


@dataclass(frozen=True)
class Seen:
    """An answer as a marker was shown it."""

    fingerprint: str
    version: int = 0


@dataclass(frozen=True)
class Answer:
    student: str
    question: str
    fingerprint: str
    result: QuestionResult
    """As it stands, with hand marks and repairs."""
    automatic: float | None
    variant: int | None
    partners: tuple[str, ...] = ()
    """The members of their group who have this same answer."""
    entries: tuple[Entry, ...] = ()
    """The mark and the comment that are in force."""
    superseded: tuple[Entry, ...] = ()
    """Those that were last given for another answer of theirs, while this one has no mark."""

    @property
    def mark(self) -> HandMark | None:
        return _hand_mark(self.entries)

    @property
    def earlier(self) -> HandMark | None:
        return _hand_mark(self.superseded)

    @property
    def given(self) -> Mark | None:
        return _mark_in(self.entries)

    @property
    def version(self) -> int:
        return max((entry.action for entry in self.entries), default=0)

    @property
    def seen(self) -> Seen:
        return Seen(self.fingerprint, self.version)


@dataclass
class Overlay:
    """Make a new one when the ledger has been added to."""

    ledger: Ledger
    records: Mapping[str, Record]
    imported: Groups

    @cached_property
    def groups(self) -> Groups:
        return with_joined(self.imported, self.ledger)

    @cached_property
    def rubrics(self) -> dict[str, list[RubricItem]]:
        return rubrics(self.ledger)

    @cached_property
    def _repairs(self) -> list[tuple[Entry, Repair]]:
        return list(self.ledger.find(Repair))

    def repairs(self, identity: str) -> list[Repair]:
        return [repair for entry, repair in self._repairs if entry.question in ("", identity)]

    def is_dropped(self, identity: str) -> bool:
        kinds = [r.kind for r in self.repairs(identity) if r.kind in ("drop", "everybody")]
        return kinds[-1:] == ["drop"]

    def answers(self, student: str, only: str | None = None) -> list[Answer]:
        """For failed work, those that were last read."""
        record, found = self.records[student], []
        group = self.groups.get(student, set()) - {student}
        for question in record.questions:
            key = question_key(question.notebook, question.id)
            if only not in (None, key):
                continue
            identity, answer = record.identity(key), record.answers.get(key, "")
            partners = tuple(sorted(e for e in group if self._answer(e, identity) == answer))
            entries = self._in_force(student, group, identity, answer)
            mark = _mark_in(entries)
            superseded = () if mark else self._superseded(student, identity, answer)
            result = self._marked(question, identity, answer, entries, _mark_in(superseded))
            facts = result, question.score, record.variant, partners, entries, superseded
            found.append(Answer(student, key, answer, *facts))
        return found

    def whole_mark(self, student: str) -> tuple[Entry, WholeMark] | None:
        """The total that a person gave this submission when it could not be graded."""
        submission = self.records[student].submission
        for member in [student, *sorted(self.groups.get(student, ()))]:
            given = [e for e in self.ledger.find(WholeMark, member) if e[0].answer == submission]
            if given:
                return given[-1]
        return None

    def notes(self, student: str, answers: list[Answer], max_score: float) -> list[Note]:
        """`review` is left on only for those that nobody has cleared."""
        record, whole = self.records[student], self.whole_mark(student)
        if record.failed:
            out_of = whole[1].out_of if whole else max_score
            doubts = [_repriced("this work", out_of, max_score)] if out_of != max_score else []
        else:
            doubts = [text for answer in answers for text in self._doubts(record, answer)]
            if whole:
                doubts.append(
                    f"{whole[0].marker} gave this work {whole[1].points:g} when it could not be "
                    "graded. It has now been graded, and that total no longer counts."
                )
        cleared: set[str] = set()
        flagged = False
        for entry in self.ledger.of(student):
            if isinstance(entry.what, Flagged):
                cleared, flagged = set(), True
            elif isinstance(entry.what, Reviewed):
                flagged &= FLAGGED not in entry.what.notes
                cleared.update(entry.what.notes if entry.answer == record.submission else ())
        doubts += [FLAGGED] * flagged
        notes = [Note(n.text, private=True) if record.failed else n for n in record.notes]
        notes += [Note(text, review=True, private=True) for text in doubts]
        return [replace(note, review=False) if note.text in cleared else note for note in notes]

    def _answer(self, student: str, identity: str) -> str | None:
        record = self.records.get(student)
        return record.by_identity().get(identity) if record else None

    def _latest(self, student: str, identity: str, answer: str) -> dict[type, Entry]:
        return {
            type(entry.what): entry
            for entry in self.ledger.of(student)
            if entry.question == identity and entry.answer == answer
        }

    def _in_force(
        self, student: str, partners: set[str], identity: str, answer: str
    ) -> tuple[Entry, ...]:
        """A group shares its latest mark, except with a member who was marked on their own."""
        found = self._latest(student, identity, answer)
        theirs = [
            entry
            for partner in partners
            for entry in self.ledger.of(partner)
            if entry.question == identity and entry.answer == answer
        ]
        together = {entry.action for entry in theirs}
        for entry in sorted(theirs, key=lambda each: each.action):
            own = found.get(type(entry.what))
            # The formgrader shows one student by name, so a comment there may be for them alone.
            personal = isinstance(entry.what, Remark) and entry.marker == FORMGRADER
            if not personal and (not own or (own.action in together and own.action < entry.action)):
                found[type(entry.what)] = entry
        return tuple(found.values())

    def _superseded(self, student: str, identity: str, answer: str) -> tuple[Entry, ...]:
        others = [
            entry.answer
            for entry, _ in self.ledger.find(Mark, student)
            if entry.question == identity and entry.answer not in ("", answer)
        ]
        return tuple(self._latest(student, identity, others[-1]).values()) if others else ()

    def _marked(
        self,
        question: QuestionResult,
        identity: str,
        answer: str,
        entries: tuple[Entry, ...],
        earlier: Mark | None,
    ) -> QuestionResult:
        items, repairs = self.rubrics.get(identity, []), self.repairs(identity)
        mark = _mark_in(entries) or Mark(waits=bool(earlier and is_given(earlier)))
        if comment := _comment_in(entries):
            question = replace(question, comment=comment)
        question = with_credit(question, answer, repairs)
        if mark.points is not None:
            question = rescored(question, mark.points, mark.reason)
        elif mark.ticks is not None:
            score = _ticked_score(items, mark.ticks, question.max_score)
            question = rescored(question, score, mark.reason)
            question = replace(question, ticks=_ticks(items, mark.ticks))
        elif mark.waits and question.score is not None:
            question = replace(question, outcome="manual", score=None, message=CHANGED)
        elif question.recognised and question.score is not None:
            met = tuple(item.id for at, item in enumerate(items) if at in question.recognised)
            question = replace(question, ticks=_ticks(items, met))
        question = for_everybody(question, repairs)
        if mark.extra and question.score is not None and not self.is_dropped(identity):
            question = rescored(question, question.score + mark.extra, question.message)
        return question

    def _doubts(self, record: Record, answer: Answer) -> Iterator[str]:
        """2 out of 2 must not quietly become 2 out of 4."""
        mark, question = answer.given, answer.result
        if mark is None:
            return
        identity = record.identity(answer.question)
        if any(repair.kind in ("drop", "everybody") for repair in self.repairs(identity)):
            return
        repriced = mark.out_of != question.max_score
        if mark.points is not None:
            repriced &= bool(mark.points)
        elif mark.ticks is None:
            repriced = False
        else:
            items = self.rubrics.get(identity, [])
            scheme = [item for item in items if item.in_scheme]
            repriced &= sum(max(item.points, 0) for item in scheme) != question.max_score
            for item in scheme:
                if item.id not in mark.offered:
                    yield f'{question.id} was marked before its scheme had "{item.text}".'
            if lost := set(mark.ticks) - {item.id for item in items}:
                yield f"{question.id} had {len(lost)} tick(s) for items that have been removed."
        if repriced:
            yield _repriced(question.id, mark.out_of, question.max_score)


def is_given(mark: Mark) -> bool:
    return mark.points is not None or mark.ticks is not None or bool(mark.extra) or mark.waits


def _repriced(what: str, before: float, now: float) -> str:
    return f"The hand mark for {what} was given out of {before:g}, and it is now worth {now:g}."


def _ticked_score(items: list[RubricItem], ticks: tuple[str, ...], most: float) -> float:
    scheme = [item.points for item in items if item.in_scheme]
    # A scheme that only takes points off starts from full marks.
    start = most if scheme and max(scheme) <= 0 > min(scheme) else 0
    return float(min(max(start + sum(item.points for item in items if item.id in ticks), 0), most))


def _ticks(items: list[RubricItem], ticks: tuple[str, ...]) -> tuple[Tick, ...]:
    return tuple(
        Tick(item.text, item.points, item.id in ticks)
        for item in items
        if item.id in ticks or (item.in_scheme and item.points > 0)
    )


def _mark_in(entries: tuple[Entry, ...]) -> Mark | None:
    return next((entry.what for entry in entries if isinstance(entry.what, Mark)), None)


def _comment_in(entries: tuple[Entry, ...]) -> str:
    return next((entry.what.text for entry in entries if isinstance(entry.what, Remark)), "")


def _hand_mark(entries: tuple[Entry, ...]) -> HandMark | None:
    mark, comment = _mark_in(entries) or Mark(), _comment_in(entries)
    scored = mark.points is not None or mark.ticks is not None or bool(mark.extra)
    if not (scored or comment):
        return None
    entry = next(e for e in entries if isinstance(e.what, Mark if scored else Remark))
    return HandMark(mark.ticks, mark.points, comment, mark.reason, entry.marker, entry.at)
