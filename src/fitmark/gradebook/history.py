"""The ledger in words."""

from collections.abc import Iterator

from fitmark.gradebook import ledger
from fitmark.gradebook.markbook import MarkBook
from fitmark.gradebook.rubric import asked_today, rubrics


def history_rows(book: MarkBook) -> Iterator[tuple[int, str, str, str, str, str]]:
    """The action, when, by whom, the student, the question and what was done. Oldest first."""
    entries, class_wide = book.history(), ledger.Ledger(book.gradebook, book.assignment, [])
    keys = {asked.identity: asked.key for asked in asked_today(class_wide)}
    items = {item.id: item.text for each in rubrics(class_wide).values() for item in each}
    rows = []
    for entry in entries:
        if text := _in_words(entry.what, items):
            when = f"{entry.at.astimezone(book.course.settings.zone):%Y-%m-%d %H:%M}"
            where = entry.student, keys.get(entry.question, entry.question)
            rows.append(
                (entry.action, when, entry.marker, *where, text + entry.undone * " (undone)")
            )
    # A mark that followed its answer is filed twice.
    yield from dict.fromkeys(rows)


def _in_words(what: ledger.What, items: dict[str, str]) -> str:
    match what:
        case ledger.Mark(points=float(points)):
            words = [f"{points:g} out of {what.out_of:g}"]
        case ledger.Mark(ticks=tuple(ticks)):
            words = [f"ticked: {items.get(item, 'an item since removed')}" for item in ticks]
            words = words or ["nothing ticked"]
        case ledger.Mark():
            words = ["queued again" if what.waits else "no hand mark"]
        case ledger.Remark(text=text):
            return text and f"comment: {text}"
        case ledger.WholeMark():
            words = [f"{what.points:g} out of {what.out_of:g} as a whole", what.comment]
        case ledger.Reviewed():
            words = ["cleared the review", *what.notes]
        case ledger.Flagged():
            words = ["flagged"]
        case ledger.Repair(kind="drop" | "everybody"):
            words = ["dropped" if what.kind == "drop" else "full marks for everybody", what.reason]
        case ledger.Repair():
            words = [f"{what.credit:.0%} for the {what.kind} {what.match}", what.reason]
        case ledger.ItemChange():
            words = [f"{'added' if what.added else 'changed'}: {items.get(what.item, what.text)}"]
            words.append("" if what.points is None else f"worth {what.points:g}")
        case ledger.Joined():
            words = [f"grouped {', '.join(what.students)}"]
        case ledger.Undo():
            words = [f"undid action {what.action}"]
        case _:
            words = []
    if isinstance(what, ledger.Mark):
        words += [f"{what.extra:g} extra" if what.extra else "", what.reason]
    return "; ".join(filter(None, words))
