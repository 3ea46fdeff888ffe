"""The answers to one question: which are identical, which comes next, and who gets it."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

from fitmark.desk.answer_views import checked_numbers
from fitmark.desk.likeness import Likeness
from fitmark.desk.marking_desk import MarkingDesk, Topic
from fitmark.gradebook.hand_marks import Answer


class Pile:
    def __init__(self, desk: MarkingDesk, topic: Topic) -> None:
        self._desk, self._topic, self._key = desk, topic, topic.key
        self._gists = {student: desk.gist(topic, student) for student in desk.marks[topic.key]}
        self._likeness = Likeness({student: gist.words for student, gist in self._gists.items()})
        # In no order that a marker could tell a student by.
        self._shuffled = sorted(self._gists, key=desk.handle)
        self._signs = {student: self._sign(student) for student in self._gists}
        self._alike: dict[Hashable, list[str]] = defaultdict(list)
        for student, sign in self._signs.items():
            self._alike[sign].append(student)

    def deal(self, holder: str, after: str | None, skipped: Collection[str]) -> list[Answer]:
        """The next answer that nobody else has, with those identical to it. It is then theirs."""
        desk = self._desk
        holders = desk.claims.holders(self._key)
        free = {s for s in desk.waiting(self._key) if holders.get(s, holder) == holder}
        free -= set(skipped)
        for student in self._in_order(free, after):
            if student not in free or not (batch := self._batch(student, free)):
                continue
            students = [answer.student for answer in batch]
            if desk.claims.take(self._key, students, holder, lasting=False):
                # Somebody may have saved these and let them go while we were looking.
                if all(each.result.score is None for each in desk.answers(self._key, students)):
                    return batch
            else:
                free -= desk.claims.holders(self._key).keys()
        desk.claims.release(holder)
        return []

    def batches(self) -> Iterator[list[Answer]]:
        """All that wait and that nobody has, each beside those most like it."""
        known = {answer.student: answer for answer in self._desk.book.answers(self._key)}
        free = set(self._desk.waiting(self._key)) - self._desk.claims.holders(self._key).keys()
        for student in self._likeness.chain(self._in_order(free, None)):
            if student in free and (batch := self._batch(student, free, known)):
                free -= {answer.student for answer in batch}
                yield batch

    def _in_order(self, free: set[str], after: str | None) -> list[str]:
        """`after` itself comes first if it still waits, as it does when a page is reloaded."""
        marks = self._desk.marks[self._key]
        students = [student for student in self._shuffled if student in free]
        if after not in marks:
            return students
        return sorted(
            self._likeness.nearest_first(after, students),
            key=lambda each: (each != after, marks[each].recognised != marks[after].recognised),
        )

    def _batch(
        self, student: str, free: set[str], known: dict[str, Answer] | None = None
    ) -> list[Answer]:
        desk, topic = self._desk, self._topic

        def waiting(students: list[str]) -> list[Answer]:
            if known is None:
                found = desk.answers(self._key, students)
            else:
                found = [known[each] for each in students if each in known]
            return [answer for answer in found if answer.result.score is None]

        if not (batch := waiting([student])):
            return []
        others = [s for s in self._alike.get(self._signs.get(student), ()) if s in free]
        others = [each for each in others if each != student and each not in batch[0].partners]
        if others:
            # Any of them may have been graded again since the pile was made.
            gist, numbers = desk.gist(topic, student), checked_numbers(desk, topic, student)
            batch += [
                answer
                for answer in waiting(others)
                if desk.gist(topic, answer.student) == gist
                and (not numbers or checked_numbers(desk, topic, answer.student) == numbers)
            ]
        partners = {each for answer in batch for each in answer.partners}
        return batch + waiting(sorted(partners - {answer.student for answer in batch}))

    def _sign(self, student: str) -> Hashable:
        """Equal for two students only if a marker would be shown the same."""
        gist, mark = self._gists[student], self._desk.marks[self._key][student]
        question = self._topic.question
        # The work for a task, or for a blank that is in doubt, is somewhere else in the notebook.
        shown = self._topic.notebook.is_answer(question.index) or mark.parts
        if not (gist.words and shown):
            return student
        # One sentence with a number in it is right on one variant and wrong on the next.
        # So is a choice in the student's own words, which also follows their earlier slips.
        keyed = question.kind == "key"
        varies = keyed or re.search(r"\d", gist.words)
        variant = self._desk.results[student].variant if varies else None
        slips = tuple(q.parts for q in self._desk.slips_before(self._topic, student) if keyed)
        return gist, variant, slips, mark.parts, mark.message, mark.recognised
