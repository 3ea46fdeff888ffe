"""A marker's share as one file with no names in it, and the marks that come back."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, pairwise
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from fitmark.assignments.folder import Course, folder_name
from fitmark.desk.answer_views import View, answer_view, notebook_view, opening_words, question_view
from fitmark.desk.desk_page import desk_page
from fitmark.desk.marking_desk import MarkingDesk, Topic
from fitmark.desk.piles import Pile
from fitmark.digests import digest
from fitmark.errors import FitmarkError, WrongCall
from fitmark.files import write_atomically
from fitmark.gradebook.hand_marks import Answer, Seen
from fitmark.gradebook.markbook import AnswerChanged, Conflict

MAX_MARKS_BYTES = 50_000_000

Batches = list[tuple[Topic, list[Answer]]]


class Share(msgspec.Struct):
    """Stays in the course, and says whose each answer in the file is."""

    id: str
    assignment: str
    marker: str
    answers: dict[str, dict[str, dict[str, Seen]]]
    """By question, by the answer's name in the file, and by student."""
    items: dict[str, str] = {}
    """The id in the rubric of each item that the marker added."""


class _SavedMark(msgspec.Struct):
    question: str
    answer: str
    token: str
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    ticks: list[str] | None = None
    points: float | None = None
    comment: str = ""


class _SavedItem(msgspec.Struct):
    question: str
    id: str
    points: float
    text: str


class SavedMarks(msgspec.Struct):
    format: Literal[1]
    share: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    marks: list[_SavedMark]
    items: list[_SavedItem] = []


@dataclass
class Taken:
    saved: int = 0
    already: int = 0
    refused: list[str] = field(default_factory=list)
    left: int = 0


def write_shares(
    desk: MarkingDesk, markers: Sequence[str], questions: Sequence[str], most: int | None
) -> list[tuple[Path, int]]:
    """Splits what waits and is in nobody's hands. Returns each file, and its answers' count."""
    batches: Batches = [
        (topic, batch)
        for topic in _chosen(desk, questions)
        for batch in Pile(desk, topic).batches()
    ]
    batches = batches[: most * len(markers)] if most else batches
    if not batches:
        raise FitmarkError("No answer is waiting that is not already in somebody's hands.")
    # Unbroken runs, so that a marker has few questions to learn, and like answers together.
    ends = [-(-len(batches) * at // len(markers)) for at in range(len(markers) + 1)]
    runs = [batches[start:end] for start, end in pairwise(ends)]
    return [_write(desk, marker, run) for marker, run in zip(markers, runs, strict=True) if run]


def shares_out(desk: MarkingDesk) -> list[View]:
    return [
        {"id": name, "marker": share.marker if share else "A lost share", "left": left}
        for name, left in desk.claims.lasting().items()
        for share in [_read_share(desk.course, name)]
    ]


def read_saved(course: Course, path: Path) -> tuple[Share, SavedMarks]:
    advice = "Ask for the file that “Save my marks” makes, whose name ends in .json."
    if path.stat().st_size > MAX_MARKS_BYTES:
        raise WrongCall(f"{path} is too large to be a marker's saved marks. {advice}")
    try:
        saved = msgspec.json.decode(path.read_text("utf-8-sig"), type=SavedMarks)
    except (ValueError, RecursionError) as error:
        raise WrongCall(f"{path} does not hold a marker's saved marks. {advice}") from error
    if (share := _read_share(course, saved.share)) is None:
        raise WrongCall(f"{path} is from a share that was not written in this course.")
    return share, saved


def take_back(desk: MarkingDesk, share: Share, saved: SavedMarks) -> Taken:
    taken, before = Taken(), desk.book.version()
    for item in saved.items:
        if item.id not in share.items and item.question in share.answers.keys() & desk.topics:
            added = desk.book.add_item(item.question, share.marker, item.points, item.text)
            share.items[item.id] = added.id
            _store(desk.course, share)
    for mark in {(each.question, each.answer): each for each in saved.marks}.values():
        if not (seen := share.answers.get(mark.question, {}).get(mark.answer)):
            taken.refused.append("A mark is for an answer that was not in this share.")
            continue
        for student in seen:
            try:
                is_new = _apply(desk, share, mark, student, seen[student]) > before
                taken.saved, taken.already = taken.saved + is_new, taken.already + (not is_new)
            except (AnswerChanged, Conflict, WrongCall) as error:
                question = mark.question.partition("/")[2]
                taken.refused.append(f"{student}, {question}: {error}")
        desk.claims.release(share.id, mark.question, list(seen))
    taken.left = desk.claims.lasting().get(share.id, 0)
    return taken


def _apply(desk: MarkingDesk, share: Share, mark: _SavedMark, student: str, seen: Seen) -> int:
    """Returns the action that gave the mark, now or before."""
    book, token = desk.book, digest(share.id, mark.token, student)
    now = next(iter(book.answers(mark.question, student)), None)
    if now and now.mark and now.mark.marker == share.marker:
        # A file that is taken after a later one must not undo it.
        if now.mark.at >= mark.at and now.version != seen.version:
            return now.version
        seen = Seen(seen.fingerprint, now.version)
    ticks = mark.ticks and [share.items.get(item, item) for item in mark.ticks]
    return book.save(
        mark.question,
        {student: seen},
        share.marker,
        ticks,
        mark.points,
        mark.comment,
        token=token,
        at=mark.at,
    )


def _chosen(desk: MarkingDesk, names: Sequence[str]) -> list[Topic]:
    topics = list(desk.topics.values())
    by_hand = [topic for topic in topics if topic.question.kind == "manual"]
    if unknown := set(names) - {topic.question.id for topic in topics}:
        ids = ", ".join(topic.question.id for topic in by_hand) or "none"
        raise WrongCall(f'There is no question "{min(unknown)}". A person marks: {ids}.')
    return [topic for topic in topics if topic.question.id in names] if names else by_hand


def _write(desk: MarkingDesk, marker: str, batches: Batches) -> tuple[Path, int]:
    share = Share(secrets.token_hex(8), desk.name, marker, {})
    folder, stem = desk.course.root / "shares", folder_name(f"{desk.name}-{marker}")
    stems = (stem + f"-{number}" * (number > 1) for number in count(1))
    stem = next(each for each in stems if not (folder / f"{each}.html").exists())
    try:
        held = [
            (topic, batch)
            for topic, batch in batches
            if desk.claims.take(topic.key, [a.student for a in batch], share.id, lasting=True)
        ]
        start = _contents(desk, share, held) | {"file": f"{stem}-marks.json"}
        _store(desk.course, share)
        write_atomically(folder / f"{stem}.html", desk_page(start, served=False))
    except BaseException:
        desk.claims.release(share.id)
        raise
    return folder / f"{stem}.html", sum(len(batch) for _, batch in held)


def _contents(desk: MarkingDesk, share: Share, batches: Batches) -> View:
    piles: dict[str, View] = {}
    notebooks: dict[str, list[tuple[str, int]]] = {}
    pieces: dict[str, int] = {}  # Most cells are the same in everybody's notebook.
    for topic, batch in batches:
        if topic.key not in piles:
            # An earlier comment may have been written to a student by name.
            question = question_view(desk, topic)
            used = Counter(mark.comment for mark in desk.marks[topic.key].values())
            question["comments"] = [text for text in question["comments"] if used[text] > 1]
            piles[topic.key] = {"question": question, "answers": []}
        names = [digest(share.id, answer.student)[:16] for answer in batch]
        view = answer_view(desk, topic, batch, named=False) | {
            "id": names[0],
            "students": names,
            "seen": [{"student": names[0]}],
            "words": opening_words(desk, topic, batch[0], named=False),
            "comment": "",
        }
        piles[topic.key]["answers"].append(view)
        share.answers.setdefault(topic.key, {})[names[0]] = {a.student: a.seen for a in batch}
        if (name := f"{names[0]} {topic.notebook.name}") not in notebooks:
            notebooks[name] = [
                (cell["question"], pieces.setdefault(cell["html"], len(pieces)))
                for cell in notebook_view(desk, topic, batch[0], named=False)
            ]
    facts = {"id": share.id, "marker": share.marker, "title": desk.assignment.title}
    return facts | {"piles": list(piles.values()), "notebooks": notebooks, "pieces": list(pieces)}


def _path(course: Course, name: str) -> Path:
    return course.state / "shares" / f"{name}.json"


def _store(course: Course, share: Share) -> None:
    write_atomically(_path(course, share.id), msgspec.json.encode(share))


def _read_share(course: Course, name: str) -> Share | None:
    try:
        return msgspec.json.decode(_path(course, name).read_bytes(), type=Share)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
