"""What each simulated student deserves, by the manual's rules. It imports nothing of fitmark's."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

KEYED, WRITTEN = ("centre", "height"), ("why", "how")
QUESTIONS = ("centre", "why", "height", "how")
START = datetime(2026, 1, 12, 9, 30)
PER_DAY, MOST_LOST = 0.1, 0.5


@dataclass
class Source:
    """What the instructor has written. A question goes by its first id, whatever it has now."""

    column: str = "x"
    """The one whose mean the key of `centre` wants. That of `height` always wants z."""
    points: dict = field(default_factory=lambda: dict.fromkeys(QUESTIONS, 2))
    ids: dict = field(default_factory=lambda: {each: each for each in QUESTIONS})
    wording: dict = field(default_factory=lambda: dict.fromkeys(QUESTIONS, 0))
    removed: set = field(default_factory=set)
    order: tuple = QUESTIONS
    notebook: str = "quiz"

    @property
    def asked(self):
        return [each for each in self.order if each not in self.removed]

    @property
    def most(self):
        return sum(self.points[each] for each in self.asked)


@dataclass
class Deadlines:
    """In days from the start of term. Each ends at midnight."""

    due: int = 3
    closes: int | None = None
    extensions: dict = field(default_factory=dict)

    def due_for(self, student):
        return max(self.due, self.extensions.get(student, 0))

    def is_open(self, now):
        last = max(self.closes or math.inf, *self.extensions.values(), 0)
        return (now.date() - START.date()).days <= last

    def cost(self, student, when):
        """The share of the maximum that is lost."""
        day, due = (when.date() - START.date()).days, self.due_for(student)
        if self.closes is not None and day > max(self.closes, due):
            return 1
        return min(max(day - due, 0) * PER_DAY, MOST_LOST)


@dataclass(frozen=True)
class Attempt:
    when: datetime
    file: str = field(repr=False)
    answers: dict
    """The text of each answer, for the questions in the notebook that the student was handed."""
    columns: dict
    """The column whose mean each keyed answer is, on the student's own rows."""
    typed_id: str
    stripped: bool
    readable: bool = True
    timed: bool = True
    """Canvas says only whether work was late."""
    flagged_late: bool = False

    @property
    def work(self):
        return self.typed_id, {name: text for name, text in self.answers.items() if text}


@dataclass
class HandMark:
    student: str
    question: str
    answer: str
    points: float
    out_of: float
    comment: str
    attempt: Attempt = field(repr=False)
    action: int | None = None
    undone: bool = False


@dataclass
class Deserved:
    attempt: Attempt
    scores: dict
    """None for an answer that only a person can mark, and has not."""
    marks: dict
    total: float
    must_wait: list
    """Reasons why the mark may not be final until a person has cleared it."""
    may_wait: list
    """Reasons for which it is fair to ask a person."""


@dataclass
class Model:
    source: Source = field(default_factory=Source)
    deadlines: Deadlines = field(default_factory=Deadlines)
    received: dict = field(default_factory=dict)
    """By student, the attempts that have reached the course."""
    marks: list = field(default_factory=list)
    has_removed_a_question: bool = False

    def receive(self, student, attempt):
        if attempt not in (known := self.received.setdefault(student, [])):
            known.append(attempt)
            known.sort(key=lambda each: each.when)

    def cost(self, student, attempt):
        return self.deadlines.cost(student, attempt.when) if attempt.timed else 0

    def counted(self, student):
        """The last attempt that can be read and can earn marks, or else that can be read."""
        readable = [each for each in self.received.get(student, []) if each.readable]
        in_time = [each for each in readable if self.cost(student, each) < 1]
        return (in_time or readable or [None])[-1]

    def mark_for(self, student, question, answer):
        given = (m for m in reversed(self.marks) if not m.undone and m.student == student)
        return next((m for m in given if (m.question, m.answer) == (question, answer)), None)

    def may_ask_again(self, mark, attempt):
        """Work on a removed question is shown with its neighbour's, which then differs too."""
        return self.has_removed_a_question and mark.attempt.work != attempt.work

    def has_unknown_time(self, student):
        return any(each.flagged_late for each in self.received.get(student, []))

    def deserved(self, student):
        """None if they have handed in nothing that can be marked."""
        if (attempt := self.counted(student)) is None:
            return None
        source, attempts = self.source, self.received[student]
        found = Deserved(attempt, {}, {}, 0, [], [])
        for question in source.asked:
            points, answer = source.points[question], attempt.answers.get(question)
            if mark := self.mark_for(student, question, answer or ""):
                score, found.marks[question] = mark.points, mark
                if mark.out_of != points and mark.points:
                    found.must_wait.append(f"{question} was marked out of other points")
            elif question in KEYED:
                wanted = source.column if question == "centre" else "z"
                score = points * (attempt.columns.get(question) == wanted)
            else:
                score = None if answer else 0
            found.scores[question] = score
            if answer is None:
                reasons = found.must_wait if points and not mark else found.may_wait
                reasons.append(f"was never asked {question}")
        if attempt.stripped and [*attempt.answers] != source.asked:
            found.may_wait.append("questions have moved or gone, and no label shows which is which")
        if attempt.typed_id != student:
            found.must_wait.append("typed another's id")
        for each in attempts:
            cheap = self.cost(student, each) < 1
            later, counts = each.when > attempt.when, self.cost(student, attempt) < 1
            if not each.readable and (cheap > counts or (later and cheap == counts)):
                found.must_wait.append("an attempt cannot be read")
        if self.has_unknown_time(student):
            found.may_wait.append("the time is unknown")

        same = [e for e in attempts if e.readable and e.work == attempt.work]
        lost = min(self.cost(student, each) for each in same) * source.most
        found.total = max(sum(filter(None, found.scores.values())) - lost, 0)
        return found


def day(number):
    return f"{START + timedelta(days=number):%Y-%m-%d} 23:59"
