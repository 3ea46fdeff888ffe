"""What the page can ask about the class: what waits, reviews, repairs, students and markers."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from urllib.parse import quote

import msgspec

from fitmark.course.handback.pages import Pages
from fitmark.desk.answer_views import View, given_words, question_summary, question_view
from fitmark.desk.marking_calls import DeskRequest
from fitmark.desk.marking_desk import MarkingDesk, Topic
from fitmark.desk.shares import shares_out
from fitmark.errors import WrongCall
from fitmark.gradebook import ledger
from fitmark.gradebook.hand_marks import Answer
from fitmark.gradebook.markers import compare_markers
from fitmark.gradebook.partners import all_groups
from fitmark.gradebook.records import question_key
from fitmark.reports.rendering import counted
from fitmark.results import QuestionResult, StudentResult

MOST_FAULTS = 25
_REPAIRS = {
    "mistake": "{credit:.0%} credit for the mistake {match}.",
    "answer": "{credit:.0%} credit for the answer {match}.",
    "everybody": "Full marks for everybody.",
    "drop": "Dropped from the total.",
}


@dataclass
class ClassCalls:
    desk: MarkingDesk

    def overview(self, request: DeskRequest) -> View:
        desk = self.desk
        desk.refresh()
        results = desk.results.values()
        return {
            "title": desk.assignment.title,
            "stale": self._staleness(),
            "questions": [question_summary(desk, topic) for topic in desk.topics.values()],
            "reviews": [review for result in results if (review := self._review(result))],
            "ungraded": [
                self._ungraded(result, record.submission)
                for result in results
                if (record := desk.records.get(result.student))
                and record.failed
                and result.status != "missing"
            ],
            "repairs": [self._entry(entry) for entry in desk.book.repairs()],
            "shares": shares_out(desk),
        }

    def clear_review(self, request: DeskRequest) -> View:
        student = self.desk.student(request.student)
        if not (action := self.desk.book.clear_review(student, request.marker, request.notes)):
            raise WrongCall(
                "This review stays until its cause is put right, or is already cleared."
            )
        return {"action": action}

    def join(self, request: DeskRequest) -> View:
        others = [each.strip() for each in request.text.split(",") if each.strip()]
        students = [self.desk.student(request.student), *others]
        return {"action": self.desk.book.join(students, request.marker)}

    def mark_whole(self, request: DeskRequest) -> View:
        if request.points is None:
            raise WrongCall("Give a mark.")
        action = self.desk.book.mark_whole(
            self.desk.student(request.student),
            request.fingerprint,
            request.marker,
            request.points,
            request.comment,
            request.overwrite,
        )
        return {"action": action}

    def faults(self, request: DeskRequest) -> View:
        desk, topic = self.desk, self.desk.topic(request.question)
        found: dict[tuple[str, str], dict[str, View]] = defaultdict(dict)
        for answer in desk.book.answers(topic.key):
            for kind, match, words, share in self._faults_in(topic, answer):
                fault = {"match": match, "words": words, "max": share * answer.result.max_score}
                found[kind, match][desk.handle(answer.student)] = fault
        faults: dict[str, list[View]] = {"mistakes": [], "answers": []}
        for (kind, _), cases in sorted(found.items(), key=lambda each: -len(each[1])):
            example, fault = next(iter(cases.items()))
            if len(faults[kind]) < MOST_FAULTS and fault["max"]:
                faults[kind].append(fault | {"count": len(cases), "example": example})
        repairs = [self._entry(e) for e in desk.book.repairs() if e.question in ("", topic.key)]
        return {"question": question_view(desk, topic), "repairs": repairs, **faults}

    def repair(self, request: DeskRequest) -> View:
        repair = msgspec.convert(
            {name: getattr(request, name) for name in ("kind", "match", "credit", "reason")},
            ledger.Repair,
        )
        return {"action": self.desk.book.repair(request.question, request.marker, repair)}

    def students(self, request: DeskRequest) -> list[View]:
        self.desk.refresh()
        return [self._student(result) for result in self.desk.results.values()]

    def student(self, request: DeskRequest) -> View:
        desk = self.desk
        result = desk.result(desk.student(request.student))
        titles = {}
        questions = []
        for each in result.questions:
            if (key := question_key(each.notebook, each.id)) in desk.topics:
                titles[desk.records[result.student].identity(key)] = each.title
                facts = {"title": each.title, "score": each.score, "max": each.max_score}
                questions.append({"key": key, "words": given_words(each), **facts})
        for_class = ledger.Ledger(desk.gradebook, desk.name, []).find(ledger.Joined)
        joins = [entry for entry, joined in for_class if result.student in joined.students]
        history = [
            self._entry(entry) | {"title": titles.get(entry.question, "")}
            for entry in [*reversed(desk.book.history(result.student)), *joins]
            if _in_words(entry.what)
        ]
        groups = all_groups(desk.course, desk.gradebook, desk.name)
        pages = [
            {"title": each.title, "address": self._feedback_address(result.student, each.name)}
            for each in desk.assignment.notebooks
        ]
        return self._student(result) | {
            "questions": questions,
            "history": history,
            "pages": pages,
            "group": sorted(groups.get(result.student, set()) - {result.student}),
            "review": self._review(result),
            "notes": [note.text for note in result.notes if not note.review],
        }

    def markers(self, request: DeskRequest) -> list[View]:
        figures = compare_markers(self.desk.book)
        return [
            question_summary(self.desk, topic) | {"markers": markers}
            for key, topic in self.desk.topics.items()
            if (markers := [asdict(each) for each in figures if each.question == key])
        ]

    def recall(self, request: DeskRequest) -> None:
        self.desk.claims.release(request.share)

    def report_page(self) -> str:
        """The class report, on today's marks. No file is written."""
        from fitmark.reports.class_report import class_report  # its charts are slow to import

        desk = self.desk
        desk.refresh()

        def link(student: str, question: QuestionResult | None) -> str:
            notebook = question.notebook if question else desk.assignment.notebooks[0].name
            return self._feedback_address(student, notebook)

        return class_report(desk.assignment.title, list(desk.results.values()), link, served=True)

    def feedback_page(self, handle: str, name: str) -> str:
        desk = self.desk
        for notebook in desk.assignment.notebooks:
            if notebook.name == name:
                result = desk.result(desk.student(handle))
                return Pages(desk.course, desk.assignment).render(result, notebook)
        raise WrongCall("There is no such notebook.")

    def _faults_in(self, topic: Topic, answer: Answer) -> Iterator[tuple[str, str, str, float]]:
        """Each one's kind, its `Repair.match`, its words and its share of the question's marks."""
        result = answer.result
        weights = sum(part.weight for part in result.parts) or 1
        for part in result.parts:
            if part.credit is None or part.credit == 1:
                continue
            share = part.weight / weights
            if part.mistake:
                yield "mistakes", part.mistake, part.mistake_title or part.mistake, share
            if part.given:
                yield "answers", part.given, f"{part.variable} = {part.given}", share
        if result.kind == "plain" and result.outcome == "wrong":
            yield (
                "answers",
                answer.fingerprint,
                self.desk.gist(topic, answer.student).words[:200],
                1,
            )

    def _feedback_address(self, student: str, notebook: str) -> str:
        return f"feedback/{self.desk.handle(student)}/{quote(notebook)}"

    def _staleness(self) -> str:
        desk = self.desk
        today = desk.assignment.inputs.items() - {("fitmark", desk.assignment.inputs["fitmark"])}
        behind = sum(
            result.status != "missing"
            and not (student in desk.records and today <= desk.records[student].inputs.items())
            and not (student in desk.records and desk.records[student].failed)
            for student, result in desk.results.items()
        )
        if not (behind or desk.records):
            return f"Nobody has been graded yet. Run fitmark grade {shlex.quote(desk.name)} first."
        advice = f"Run fitmark grade {shlex.quote(desk.name)}. Marks given meanwhile are kept."
        some = counted(behind, "submission")
        return f"Not graded, or out of date: {some}. {advice}" * bool(behind)

    def _student(self, result: StudentResult) -> View:
        return {
            "student": self.desk.handle(result.student),
            "name": self.desk.full_name(result.student),
            "status": result.status,
            "score": result.score,
            "max": result.max_score,
        }

    def _review(self, result: StudentResult) -> View | None:
        notes = [note.text for note in result.notes if note.review]
        is_review = notes and result.status == "review"
        return self._student(result) | {"notes": notes} if is_review else None

    def _ungraded(self, result: StudentResult, fingerprint: str) -> View:
        course = self.desk.course
        folder = os.path.relpath(course.submitted(result.student, self.desk.name), course.root)
        return self._student(result) | {
            "score": None if result.score is None else result.score + result.penalty,
            "fingerprint": fingerprint,
            "notes": [note.text for note in result.notes],
            "folder": folder,
        }

    def _entry(self, entry: ledger.Entry) -> View:
        topic = self.desk.topics.get(entry.question)
        return {
            "action": entry.action,
            "title": topic.question.title if topic else entry.question or "Every question",
            "what": _in_words(entry.what),
            "marker": entry.marker,
            "at": entry.at,
            "undone": entry.undone,
        }


def _in_words(what: object) -> str:
    match what:
        case ledger.Repair():
            did = _REPAIRS[what.kind].format(credit=what.credit, match=what.match)
            return f"{did} {what.reason}".strip()
        case ledger.Mark(points=float()) | ledger.WholeMark():
            return f"Gave {what.points:g} out of {what.out_of:g}."
        case ledger.Mark(ticks=tuple(ticks)):
            return f"Ticked {counted(len(ticks), 'item')}."
        case ledger.Remark() if what.text:
            return f"Commented: {what.text}"
        case ledger.Joined():
            return f"Made a group of {', '.join(what.students)}."
        case ledger.Reviewed():
            return "Cleared the review."
    return ""
