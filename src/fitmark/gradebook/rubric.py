"""Which question is which as the source is edited, and the items that each is marked by."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count

from msgspec.structs import replace

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.scheme import read_scheme
from fitmark.digests import digest
from fitmark.gradebook.ledger import Asked, ItemChange, Ledger, Questions, RubricItem
from fitmark.gradebook.records import question_key

_REWORDED = 0.6
"""How alike two texts must be to pass for one item, wherever it has moved to."""

_SIGNS: list[Callable[[Asked], object]] = [
    lambda each: (each.key, each.wording),
    lambda each: (each.cell, each.wording),
    lambda each: each.wording,
    lambda each: (each.key.partition("/")[0], each.cell),
    lambda each: each.key,
    lambda each: each.cell,
    lambda each: each.key.partition("/")[2],
]
"""What shows that two questions are the same one, surest first."""


def asked_today(ledger: Ledger) -> tuple[Asked, ...]:
    return next((each.asked for _, each in reversed(list(ledger.find(Questions)))), ())


def rubrics(ledger: Ledger) -> dict[str, list[RubricItem]]:
    """By question's identity. Between the source and a marker, the later change wins."""
    items: dict[str, dict[str, RubricItem]] = {}
    written: dict[tuple[str, str], RubricItem] = {}
    schemes: dict[str, list[str]] = {}
    for entry in ledger.of(""):
        what = entry.what
        if isinstance(what, Questions):
            for asked in what.asked:
                schemes[asked.identity] = [item.id for item in asked.scheme]
                own = items.setdefault(asked.identity, {})
                for item in asked.scheme:
                    before, now = written.get((asked.identity, item.id)), own.get(item.id, item)
                    if before and before.points != item.points:
                        now = replace(now, points=item.points)
                    if before and before.text != item.text:
                        now = replace(now, text=item.text)
                    own[item.id], written[asked.identity, item.id] = now, item
        elif isinstance(what, ItemChange):
            own = items.setdefault(entry.question, {})
            if what.added:
                own[what.item] = RubricItem(what.item, 0, "", in_scheme=False)
            if old := own.get(what.item):
                points = old.points if what.points is None else what.points
                own[what.item] = replace(old, points=points, text=what.text or old.text)
    return {
        identity: [own[item] for item in schemes.get(identity, [])]
        + [item for item in own.values() if not item.in_scheme]
        for identity, own in items.items()
    }


def identify(ledger: Ledger, assignment: Assignment) -> tuple[Asked, ...]:
    """Today's questions and scheme items, each under the identity that it had before."""
    history = [each for _, questions in ledger.find(Questions) for each in questions.asked]
    today = list(_in_source(assignment))
    unmatched = dict(enumerate(today))
    same: dict[int, str] = {}
    known = {each.identity: each for each in history}
    # A question that was removed comes back only if none of those still there fits.
    for candidates in (asked_today(ledger), tuple(known.values())):
        for sign in _SIGNS:
            for at, new in list(unmatched.items()):
                found = [
                    old
                    for old in candidates
                    if sign(old) == sign(new) and old.identity not in same.values()
                ]
                if len(found) == sum(sign(each) == sign(new) for each in unmatched.values()) == 1:
                    same[at] = found[0].identity
                    del unmatched[at]
    for at, new in unmatched.items():
        same[at] = _unused(new.key, {*known, *same.values()})
    return tuple(
        replace(
            new,
            identity=same[at],
            scheme=_same_items(new.scheme, [e.scheme for e in history if e.identity == same[at]]),
        )
        for at, new in enumerate(today)
    )


def _in_source(assignment: Assignment) -> Iterator[Asked]:
    for notebook in assignment.notebooks:
        for question in notebook.questions:
            solution = [cell["source"] for cell in notebook.model_answer(question)]
            key = question_key(notebook.name, question.id)
            items = [RubricItem("", i.points, i.text) for i in read_scheme(question.scheme)]
            wording = digest(question.kind, question.prompt, solution or question.hidden)
            cell = notebook.cells[question.index]["id"]
            yield Asked(key, key, cell, wording, question.points, tuple(items))


def _same_items(
    scheme: Sequence[RubricItem], earlier: Sequence[Sequence[RubricItem]]
) -> tuple[RubricItem, ...]:
    last = earlier[-1] if earlier else ()
    known = {item.id: item for each in earlier for item in each}
    pairs = [
        (
            SequenceMatcher(None, old.text, new.text, autojunk=False).ratio(),
            old in last,
            -at,
            old.id,
        )
        for at, new in enumerate(scheme)
        for old in known.values()
    ]
    ids: dict[int, str] = {}
    for alike, _, place, item in sorted(pairs, key=lambda pair: pair[:3], reverse=True):
        if alike >= _REWORDED and -place not in ids and item not in ids.values():
            ids[-place] = item
    # What is left was written afresh, if as many items went as came and they are worth the same.
    gone = [old for old in last if old.id not in ids.values()]
    come = [at for at in range(len(scheme)) if at not in ids]
    if [old.points for old in gone] == [scheme[at].points for at in come]:
        ids |= {at: old.id for at, old in zip(come, gone, strict=True)}
    for at, new in enumerate(scheme):
        ids.setdefault(at, _unused(digest(new.text)[:8], {*known, *ids.values()}))
    return tuple(replace(new, id=ids[at]) for at, new in enumerate(scheme))


def _unused(name: str, taken: set[str]) -> str:
    names = (f"{name}#{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
