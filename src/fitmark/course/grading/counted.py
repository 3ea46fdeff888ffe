"""Which of a student's attempts is marked, and the time that it counts from."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fitmark.assignments.deadlines import due, spell, stated_time
from fitmark.gradebook.attempts import Attempts, Timed
from fitmark.results import Note
from fitmark.submissions import Submission


def counted(
    attempts: Attempts, read: Callable[[Path], Submission], given: Collection[str]
) -> tuple[Submission, Timed, Timed]:
    """The work, with notes on what was passed over; its attempt; and the first with that work.

    `given` names the files that came with the assignment.
    """
    read = lru_cache(maxsize=2)(read)
    options = attempts.by_preference()
    usable = (each for each in options if read(each.folder).has_work)
    chosen = next(usable, options[0])
    submission = read(chosen.folder)
    if len(options) == 1 or not submission.has_work:
        return submission, chosen, chosen

    in_order = sorted(options, key=lambda each: attempts.all.index(each.attempt))
    at, work = in_order.index(chosen), submission.work(given)

    def same(each: Timed) -> bool:
        return read(each.folder).work(given) == work

    cheaper = [
        each
        for each in in_order[:at]
        if _cost(each) < _cost(chosen) and _has_a_time(each) and same(each)
    ]
    first = min(cheaper, key=_cost, default=chosen)
    notes = []
    if _cost(first)[0] < _cost(chosen)[0]:
        notes.append(Note("This work was handed in more than once. Its first time counts."))
    for each in options:
        which = _name(attempts, each, later=in_order.index(each) > at)
        if options.index(each) < options.index(chosen):
            cause = read(each.folder).failure or "It holds no work."
            notes.append(Note(f"{which} was passed over, and another was marked. {cause}", True))
        elif each is in_order[-1] and each is not chosen and not same(each):
            if each.lateness.doubt:
                notes.append(Note(f"{which} was late, so the one before it was marked."))
                notes.append(Note(each.lateness.doubt, review=True, private=True))
            else:
                notes.append(Note(f"{which} came too late for marks, so an earlier one counts."))
    stated = stated_time(attempts.course.settings, attempts.assignment, attempts.student)
    late = [each for each in in_order[:at] if stated and _came_late(attempts, each)]
    if not chosen.earlier and not all(map(same, late)):
        # The line may have been written for one of those, before this attempt came.
        text = (
            f"They handed in {len(late) + 1} times after the deadline, and fitmark.toml states one "
            "time. Check that it is the last attempt's, and then clear this review."
        )
        notes.append(Note(text, review=True, private=True))
    if chosen.attempt.source == "replaced":
        text = "An earlier fitmark had set the marked attempt aside. Check that it is theirs."
        notes.append(Note(text, review=True, private=True))
    return replace(submission, notes=(*notes, *submission.notes)), chosen, first


def _cost(timed: Timed) -> tuple[float, float]:
    """An unknown time is not known to be cheaper than any other."""
    share = timed.lateness.share
    time = timed.receipt.handed_in
    return (2 if timed.lateness.doubt else share, time.timestamp() if time else 0)


def _came_late(attempts: Attempts, timed: Timed) -> bool:
    """By its own time or flag, whatever fitmark.toml states."""
    deadline = due(attempts.course.settings, attempts.assignment, attempts.student)
    time = timed.receipt.handed_in
    return bool(deadline and (time > deadline if time else timed.receipt.flagged_late))


def _has_a_time(timed: Timed) -> bool:
    """Canvas gives none, but does say which uploads were late."""
    stamp = timed.attempt.stamp
    return bool(timed.receipt.handed_in or (stamp and stamp.order))


def _name(attempts: Attempts, timed: Timed, later: bool) -> str:
    if time := timed.receipt.handed_in:
        return f"The attempt of {spell(attempts.course.settings, time)}"
    return "A later attempt" if later else "An earlier attempt"
