"""Marks one student's finished runs against the variant that their notebook really used."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from coursetools import tidy_id
from fitmark.assignments.keys import Keys
from fitmark.course.grading import evidence
from fitmark.course.grading.doubts import Doubts
from fitmark.course.grading.question_marks import mark_questions, run_notes
from fitmark.course.grading.work import ID_IN_USE, VARIANT_IN_USE, Work
from fitmark.results import Note, QuestionResult


@dataclass(frozen=True)
class Marks:
    variant: int | None
    questions: list[QuestionResult]
    notes: list[Note]
    credits: list[float | None]
    """Each question's share of its points, or None where a change of points could alter it."""

    @property
    def total(self) -> float:
        return sum(question.score or 0 for question in self.questions)

    @property
    def settled(self) -> int:
        return sum(question.score is not None for question in self.questions)


@dataclass
class SubmissionMarker:
    keys: Keys
    classmates: Sequence[str]

    def mark(
        self, student: str, ids: Collection[str], works: Sequence[Work], in_doubt: bool
    ) -> Marks:
        pool = self.keys.assignment.pool
        if pool is None:
            marks = self._against(None, works, in_doubt)
        else:
            own, used = pool.number_for(student), _seen(works, VARIANT_IN_USE)[:1]
            candidates = [draw for draw in pool.draws if draw in used and draw != own] + [own]
            # Numbers typed in before the id was changed or lost still belong to the student.
            tried = [self._against(variant, works, in_doubt) for variant in candidates]
            marks = max(tried, key=lambda each: each.total)
            if len(tried) > 1:
                marks.credits[:] = [None] * len(marks.credits)
            marks.notes.extend(self._id_notes({student, *ids}, works, marks))
            marks.notes.extend(self._evidence(student, marks))
        marks.notes.extend(note for work in works for note in run_notes(work))
        attempted = [q for q in marks.questions if q.kind != "manual" and q.outcome != "unanswered"]
        if len(attempted) >= 3 and all(question.outcome == "error" for question in attempted):
            text = "Every answer ended in an error. One early fault may have stopped them all."
            marks.notes.append(Note(text, review=True))
        return marks

    def _against(self, variant: int | None, works: Sequence[Work], in_doubt: bool) -> Marks:
        marks = Marks(variant, [], [], [])
        for work in works:
            key = self.keys.of(work.notebook, variant)
            questions, notes = mark_questions(work, key, in_doubt, marks.credits)
            notes += self._doubts.about(work, questions)
            marks.questions.extend(questions)
            marks.notes.extend(notes)
        return marks

    def _id_notes(self, ids: set[str], works: Sequence[Work], marks: Marks) -> Iterator[Note]:
        if all(question.outcome == "unanswered" for question in marks.questions):
            return
        marked = f"It was marked on variant {marks.variant}, which its numbers come from."
        own = set(map(tidy_id, ids))
        for typed in [str(each) for each in _seen(works, ID_IN_USE) if each not in own][:3]:
            if not typed:
                what = "gives no id"
            elif typed in self._tidy_ids:
                what = f"uses the id of a classmate, {self._tidy_ids[typed]}"
            else:
                what = f'gives the id "{typed[:60]}", which is not known to be this student\'s'
            yield Note(f"The notebook {what}. {marked}", review=bool(typed), private=True)

    def _evidence(self, student: str, marks: Marks) -> Iterator[Note]:
        wrong = evidence.wrong_numbers(marks.questions)
        pool = self.keys.assignment.pool
        if len(wrong) < 2 or pool is None or marks.variant is None:
            return
        if not (found := evidence.find_lookalike(wrong, marks.variant, self.keys.pool_ranges)):
            return
        holders = [name for name in self._holders.get(found.variant, []) if name != student]
        whose = ", ".join(holders[:10]) or "nobody else who handed in"
        if pool.number_for("") == found.variant:
            whose += ", and any notebook with no id"
        yield Note(
            f"{len(found.variables)} of {found.wrong} wrong numbers ({', '.join(found.variables)}) "
            f"are right for variant {found.variant}, which belongs to {whose}. The chance of such "
            f"a match with some variant is about {found.chance:.1g}. No mark was taken off for it.",
            review=True,
            private=True,
        )

    @cached_property
    def _doubts(self) -> Doubts:
        return Doubts(self.keys.assignment)

    @cached_property
    def _tidy_ids(self) -> dict[str, str]:
        return {tidy_id(name): name for name in self.classmates}

    @cached_property
    def _holders(self) -> dict[int, list[str]]:
        holders: dict[int, list[str]] = {}
        assert self.keys.assignment.pool
        for name in self.classmates:
            holders.setdefault(self.keys.assignment.pool.number_for(name), []).append(name)
        return holders


def _seen(works: Sequence[Work], name: str) -> list[object]:
    """The values that it had at the checks, the most frequent first."""
    answers = [result.answers for work in works for _, _, result in work.ran()]
    values = [taken[name] for taken in answers if name in taken]
    seen = Counter(value for value in values if isinstance(value, int | float | str))
    return [value for value, _ in seen.most_common()]
