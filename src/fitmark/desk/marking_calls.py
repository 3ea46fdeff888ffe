"""What the page can ask while it marks. Each call takes a `DeskRequest` and returns plain data."""

from dataclasses import dataclass, field

import msgspec

from fitmark.desk.answer_views import (
    View,
    answer_view,
    item_view,
    notebook_view,
    opening_words,
    question_view,
)
from fitmark.desk.marking_desk import MarkingDesk
from fitmark.desk.piles import Pile
from fitmark.errors import WrongCall
from fitmark.gradebook.hand_marks import Answer, Seen
from fitmark.gradebook.markbook import Conflict


class Shown(msgspec.Struct):
    student: str
    fingerprint: str
    version: int


class DeskRequest(msgspec.Struct):
    """Students are named by their handles."""

    marker: str
    tab: str
    named: bool = False
    question: str = ""
    student: str = ""
    students: list[str] = []
    after: str | None = None
    skipped: list[str] = []
    seen: list[Shown] = []
    ticks: list[str] | None = None
    points: float | None = None
    comment: str = ""
    reason: str = ""
    token: str = ""
    overwrite: bool = False
    action: int = 0
    item: str = ""
    text: str = ""
    fingerprint: str = ""
    notes: list[str] = []
    kind: str = ""
    match: str = ""
    credit: float = 1.0
    share: str = ""

    @property
    def holder(self) -> str:
        return f"tab {self.tab[:50]}"


@dataclass
class MarkingCalls:
    desk: MarkingDesk
    _piles: dict[str, tuple[object, Pile]] = field(default_factory=dict)

    def next(self, request: DeskRequest) -> View:
        desk = self.desk
        after = desk.student(request.after) if request.after else None
        skipped = [desk.student(handle) for handle in request.skipped]
        return self._view(request, self.pile(request.question).deal(request.holder, after, skipped))

    def open(self, request: DeskRequest) -> View:
        batch = self._answers(request.question, request.students)
        students = [answer.student for answer in batch]
        ours = self.desk.claims.take(request.question, students, request.holder, lasting=False)
        view = self._view(request, batch)
        view["answer"]["taken"] = not ours
        return view

    def save(self, request: DeskRequest) -> View:
        desk, key = self.desk, self.desk.topic(request.question).key
        seen = {desk.student(s.student): Seen(s.fingerprint, s.version) for s in request.seen}
        mark = request.ticks, request.points, request.comment, request.reason
        try:
            action = desk.book.save(
                key, seen, request.marker, *mark, request.token, request.overwrite
            )
        except Conflict as conflict:
            result = desk.answers(key, conflict.students[:1])[0].result
            gave = "commented on" if result.score is None else f"gave {result.score:g} to"
            said = f" Their comment: “{result.comment}”" * bool(result.comment)
            conflict.args = (f"{conflict.mark.marker} {gave} this while you had it open.{said}",)
            raise
        desk.answers(key, list(seen))
        return {"action": action}

    def undo(self, request: DeskRequest) -> None:
        self.desk.book.undo(request.action, request.marker)

    def question(self, request: DeskRequest) -> View:
        return question_view(self.desk, self.desk.topic(request.question))

    def add_item(self, request: DeskRequest) -> View:
        item = self.desk.book.add_item(
            request.question, request.marker, request.points or 0, request.text
        )
        return item_view(item)

    def change_item(self, request: DeskRequest) -> View:
        action = self.desk.book.change_item(
            request.question, request.item, request.marker, request.points, request.text
        )
        return {"action": action}

    def notebook(self, request: DeskRequest) -> list[View]:
        answer = self._answers(request.question, [request.student])[0]
        return notebook_view(self.desk, self.desk.topic(request.question), answer, request.named)

    def answers(self, request: DeskRequest) -> View:
        desk, topic = self.desk, self.desk.topic(request.question)
        rows = [
            {
                "student": desk.handle(answer.student),
                "label": desk.label(answer.student, request.named),
                "words": opening_words(desk, topic, answer, request.named),
                "score": answer.result.score,
                "marker": answer.mark.marker if answer.mark else "",
                "at": answer.mark and answer.mark.at,
            }
            for answer in desk.book.answers(topic.key)
            if answer.student in desk.results
        ]
        rows.sort(key=lambda row: str(row["label"]))
        return {"question": question_view(desk, topic), "rows": rows}

    def stay(self, request: DeskRequest) -> None:
        self.desk.claims.renew(request.holder)

    def leave(self, request: DeskRequest) -> None:
        self.desk.claims.release(request.holder)

    def get_ready(self) -> None:
        """Sorts the answers that are likely to be asked for next."""
        if key := next(filter(self.desk.waiting, self.desk.topics), None):
            self.pile(key)

    def pile(self, key: str) -> Pile:
        """Made again whenever the desk has read the class again."""
        if key not in self._piles or self._piles[key][0] is not self.desk.results:
            self._piles[key] = self.desk.results, Pile(self.desk, self.desk.topic(key))
        return self._piles[key][1]

    def _answers(self, key: str, handles: list[str]) -> list[Answer]:
        desk = self.desk
        students = [desk.student(handle) for handle in handles]
        if not (batch := desk.answers(desk.topic(key).key, students)):
            raise WrongCall("That answer is no longer there. Go back to the overview.")
        return batch

    def _view(self, request: DeskRequest, batch: list[Answer]) -> View:
        desk, topic = self.desk, self.desk.topic(request.question)
        answer = answer_view(desk, topic, batch, request.named) if batch else None
        return {"question": question_view(desk, topic), "answer": answer}
