"""A question, an answer and a notebook as the page is given them. All markup here is sanitised."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from fitmark.assignments.scheme import read_scheme, scheme_in_words
from fitmark.desk.anonymity import Anonymiser
from fitmark.desk.graded_notebook import GradedCell
from fitmark.desk.marking_desk import MarkingDesk, Topic
from fitmark.desk.quoted_numbers import Evidence, NumberCheck, check_numbers
from fitmark.gradebook.hand_marks import Answer, HandMark
from fitmark.gradebook.ledger import RubricItem
from fitmark.reports.blocks import Block, given_blocks, solution_blocks, work_blocks
from fitmark.reports.inert import unwrap
from fitmark.reports.prose import staff_prose, verdict_prose
from fitmark.results import QuestionResult

View = dict[str, Any]


def question_summary(desk: MarkingDesk, topic: Topic) -> View:
    marks = desk.marks[topic.key].values()
    several = len(desk.assignment.notebooks) > 1
    return {
        "key": topic.key,
        "title": f"{topic.notebook.name}: " * several + topic.question.title,
        "notebook": topic.notebook.name,
        "kind": topic.question.kind,
        "max": next((mark.max_score for mark in marks), topic.question.points),
        "total": len(marks),
        "waiting": len(desk.waiting(topic.key)),
        "lost": sum(mark.score is not None and mark.score < mark.max_score for mark in marks),
    }


def question_view(desk: MarkingDesk, topic: Topic) -> View:
    notebook, question = topic.notebook, topic.question
    return question_summary(desk, topic) | {
        "prompt": staff_prose(desk.pages.prompt(notebook, question)),
        "scheme": staff_prose(_besides_items(question.scheme)),
        "model": _html(solution_blocks(notebook.model_answer(question))),
        "rubric": [item_view(item) for item in desk.book.rubric(topic.key)],
        "comments": desk.comments(topic.key),
    }


def item_view(item: RubricItem) -> View:
    facts = {"id": item.id, "points": item.points, "text": item.text, "in_scheme": item.in_scheme}
    return facts | {"html": staff_prose(item.text)}


def answer_view(desk: MarkingDesk, topic: Topic, batch: list[Answer], named: bool) -> View:
    """The first of `batch`, which stands for them all."""
    answer, name = batch[0], topic.question.id
    student, result, mark = answer.student, answer.result, answer.mark
    notebook = desk.notebook(topic, student)
    hide = desk.anonymiser([student, *answer.partners], named)
    scheme = [item.id for item in desk.book.rubric(topic.key) if item.in_scheme]
    recognised = [item for at, item in enumerate(scheme) if at in result.recognised]
    given = [out for cell in _cells(notebook.given(name), hide) for out in cell["outputs"]]
    names = [desk.full_name(each.student) for each in batch[:4]] + ["…"] * (len(batch) > 4)
    notes = [note.text for note in desk.results[student].notes if note.review and not note.private]
    unexplained = result.score is None and result.kind != "manual" and not result.message
    return {
        "id": desk.handle(student),
        "students": [desk.handle(each.student) for each in batch],
        "seen": [
            {"student": desk.handle(a.student), "fingerprint": a.fingerprint, "version": a.version}
            for a in batch
        ],
        "partners": sum(each.student in answer.partners for each in batch),
        "label": desk.label(student),
        "name": ", ".join(names) if named else "",
        "given": _html(given_blocks(given)),
        "work": _html(work_blocks(_cells(notebook.work(name), hide))),
        "verdict": "".join(_verdicts(result, notes if unexplained else [], hide)),
        "rests_on": "".join(_earlier_work(desk, topic, answer, hide)),
        "worked": _worked(desk, topic, student),
        "numbers": checked_numbers(desk, topic, student, hide),
        "recognised": recognised,
        "ticks": recognised if mark is None or not result.hand_marked else mark.ticks or [],
        "points": mark and mark.points,
        "comment": result.comment or (answer.earlier.comment if answer.earlier else ""),
        "reason": mark.reason if mark else "",
        "automatic": answer.automatic,
        "mark": _given(mark, result.score) if result.hand_marked else None,
        "earlier": _given(answer.earlier, None),
    }


def _worked(desk: MarkingDesk, topic: Topic, student: str) -> str:
    if topic.question.kind != "key":
        return ""
    steps = desk.pages.worked(desk.results[student], topic.notebook, topic.question)
    return "".join(map(staff_prose, steps))


def _earlier_work(
    desk: MarkingDesk, topic: Topic, answer: Answer, hide: Anonymiser | None
) -> Iterator[str]:
    """The slips that a waiting answer's verdict names, so that a marker can see if it has more."""
    why = " ".join(part.message for part in answer.result.parts if part.credit is None)
    for slip in desk.slips_before(topic, answer.student):
        if any(f"`{part.variable}`" in why for part in slip.parts if part.credit != 1):
            cells = desk.notebook(topic, answer.student).work(slip.id)
            yield f'<h3 class="kicker">Earlier: {escape(slip.title)}</h3>'
            yield from _verdicts(slip, [], hide)
            yield _html(work_blocks(_cells(cells, hide)))


def checked_numbers(
    desk: MarkingDesk, topic: Topic, student: str, hide: Anonymiser | None = None
) -> list[NumberCheck]:
    notebook = desk.notebook(topic, student)
    cells = notebook.work(topic.question.id)
    prose = " ".join(cell.words for cell in cells if cell.cell_type != "code")
    if not any(map(str.isdigit, prose)):
        return []
    given = [cell.printed() for cell in notebook.cells if cell.roles.given]
    evidence = Evidence(
        notebook.numbers,
        lost={
            each.id
            for each in desk.results[student].questions
            if each.notebook == topic.notebook.name and each.outcome in ("wrong", "mistake")
        },
        asked=" ".join([topic.question.prompt, *given]),
        printed=" ".join(cell.printed() for cell in notebook.cells if cell.roles.work),
    )
    return check_numbers(hide.text(prose) if hide else prose, evidence)


def notebook_view(desk: MarkingDesk, topic: Topic, answer: Answer, named: bool) -> list[View]:
    hide = desk.anonymiser([answer.student, *answer.partners], named)
    views = []
    for cell in desk.notebook(topic, answer.student).cells:
        # The notes can name classmates.
        if cell.id.startswith("fitmark-scheme") or (cell.id == "fitmark-notes" and not named):
            continue
        (shown,) = _cells([cell], hide)
        if cell.cell_type != "code" and unwrap("".join(cell.source)) is None:
            blocks = solution_blocks([cell.as_dict()])
        else:
            blocks = work_blocks([shown | {"source": ""} if cell.is_test else shown])
        if blocks:
            question = cell.roles.work and f"{topic.notebook.name}/{cell.roles.work}"
            views.append({"question": question, "html": _html(blocks)})
    return views


def opening_words(desk: MarkingDesk, topic: Topic, answer: Answer, named: bool) -> str:
    words = given_words(answer.result) or desk.gist(topic, answer.student).words[:200]
    hide = desk.anonymiser([answer.student, *answer.partners], named)
    words = hide.text(words) if hide else words
    return words if len(words) <= 110 else words[:110] + "…"


def given_words(result: QuestionResult) -> str:
    return "; ".join(f"{part.variable} = {part.given}" for part in result.parts if part.given)


def _given(mark: HandMark | None, score: float | None) -> View | None:
    return {"marker": mark.marker, "at": mark.at, "score": score} if mark else None


def _cells(cells: Iterable[GradedCell], hide: Anonymiser | None) -> list[dict[str, Any]]:
    return [hide.cell(cell.as_dict()) if hide else cell.as_dict() for cell in cells]


def _html(blocks: Iterable[Block]) -> str:
    pieces = []
    for block in blocks:
        piece = f'<div class="block {block.kind}">{block.html}</div>'
        folded = f"<details><summary>{escape(block.fold)}</summary>{piece}</details>"
        pieces.append(folded if block.fold and block.kind != "prose" else piece)
    return "".join(pieces)


def _verdicts(result: QuestionResult, notes: list[str], hide: Anonymiser | None) -> Iterator[str]:
    def text(words: str) -> str:
        return hide.text(words) if hide else words

    for part in result.parts:
        tone = "wait" if part.credit is None else "full" if part.credit == 1 else "none"
        given = escape(part.variable) + f" = <b>{escape(text(part.given))}</b>" * bool(part.given)
        message = verdict_prose(text(part.message))
        heading = f"<p><code>{given}</code></p>" * (result.kind != "manual")
        if heading or message:
            yield f'<div class="verdict {tone}">{heading}{message}</div>'
    if result.outcome == "key_error":
        notes = ["The key failed. Mend it and grade again, or mark this by hand.", *notes]
    if result.message:
        yield f'<div class="verdict wait">{verdict_prose(text(result.message))}</div>'
    for note in notes:
        yield f'<div class="verdict wait"><p>{escape(text(note))}</p></div>'


def _besides_items(scheme: str) -> str:
    """The scheme's other lines, such as "Accept any sensible bands"."""
    items = [item.text for item in read_scheme(scheme)]
    return "\n".join(
        line
        for line in scheme_in_words(scheme).split("\n")
        if not (line.strip() and (read_scheme(line) or any(line.strip() in i for i in items)))
    ).strip()
