"""Deciding whose each attempt is. Where that takes a guess, the instructor is asked."""

import dataclasses
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fitmark.errors import WrongCall
from fitmark.lms.common import Report, Roster, Student, Upload, count, squash
from fitmark.lms.systems import SYSTEMS

NOBODY = "-"


@dataclass
class Matches:
    attempts: dict[str, list[Upload]] = field(default_factory=dict)
    """By student id."""
    in_doubt: set[str] = field(default_factory=set)
    """Students who may be the sender of something unmatched."""
    near: set[str] = field(default_factory=set)
    """Students whose id in the roster seems to have lost its leading zeros."""


def sender_of(lms: str, attempt: Upload) -> str:
    # With the name, because a group can have the number of one of its members or of a stranger.
    return f"{lms}:{attempt.key}:{squash(attempt.name)}"


def read_assignments(
    pairs: Sequence[tuple[str, str]], lms: str, attempts: Sequence[Upload], roster: Roster
) -> dict[str, list[str]]:
    """The students that `--assign` gives each sender."""
    assigned: dict[str, list[str]] = {}
    for key, student in pairs:
        senders = {sender_of(lms, attempt) for attempt in attempts if attempt.key == key}
        if len(senders) != 1:
            raise WrongCall(
                f'--assign: "{key}" does not name one sender in this download. '
                "Import without --assign to see what is unmatched."
            )
        ids = assigned.setdefault(senders.pop(), [])
        if student != NOBODY and (id_ := find_student(roster, student, "--assign").id) not in ids:
            ids.append(id_)
    return assigned


def find_student(roster: Roster, text: str, option: str) -> Student:
    found = roster.with_key(text, "id", "login", "email", "number")
    if len(found) != 1:
        raise WrongCall(f'{option}: "{text}" is not the id or email of one student on the roster.')
    return found[0]


def match(
    lms: str,
    attempts: Sequence[Upload],
    roster: Roster,
    assigned: Mapping[str, list[str]],
    report: Report,
) -> Matches:
    by_sender: dict[str, list[Upload]] = {}
    for attempt in attempts:
        by_sender.setdefault(sender_of(lms, attempt), []).append(attempt)

    owners: dict[str, list[Student]] = {}
    by_name = set()
    for sender, (first, *_) in by_sender.items():
        if sender in assigned:
            owners[sender] = [s for id_ in assigned[sender] for s in roster.with_key(id_, "id")]
            continue
        nameless = first.loose or first.anonymous
        found = [] if nameless else SYSTEMS[lms].senders(first, roster, report)
        if found is None:
            found = [] if _near(first, roster) else roster.named(first.name)
            by_name.add(sender)
        # Only a worksheet can say that several students share one attempt.
        shared = SYSTEMS[lms].has_worksheet and sender not in by_name
        owners[sender] = found if len(found) == 1 or shared else []

    matches = Matches()
    claims = Counter(student.id for students in owners.values() for student in students)
    anonymous = []
    for sender, own in by_sender.items():
        students = owners[sender]
        # Two senders of one name, of whom one has left the course.
        if sender in by_name and students and claims[students[0].id] > 1:
            students = []
        for student in students:
            copies = [_for_student(lms, each, student, students, roster, report) for each in own]
            matches.attempts.setdefault(student.id, []).extend(copies)
        if len(students) > 1:
            members = ", ".join(student.label for student in students)
            report.notes.append(f'The work of "{own[0].name or own[0].key}" went to {members}.')
        if students or assigned.get(sender) == [] or not own[0].files:
            continue
        if own[0].anonymous:
            anonymous.append(own[0].key)
        else:
            report.problems.append(_unmatched(own, roster, matches))
    if anonymous:
        matches.in_doubt.update(student.id for student in roster.students)
        report.problems.append(
            f"Not imported: {count(len(anonymous), 'anonymous submission')}, such as "
            f"{anonymous[0]}. No roster says whose they are. Turn off anonymous grading for the "
            "assignment and download it again."
        )
    return matches


def _for_student(
    lms: str,
    attempt: Upload,
    student: Student,
    owners: Sequence[Student],
    roster: Roster,
    report: Report,
) -> Upload:
    """With an address for feedback only where no classmate would get it in their place."""
    copy = dataclasses.replace(attempt)
    called = [each for each in owners if each.is_called(attempt.name)]
    if not attempt.loose and (student in called or not attempt.name or not student.name):
        copy.own_key = attempt.key
    if len(called) == 1 or (not called and roster.named(attempt.name)):
        copy.reply_to = attempt.reply_to if student in called else ""
    else:
        copy.to_group = len(owners) > 1
    SYSTEMS[lms].complete(copy, student, roster, report)
    return copy


def _near(attempt: Upload, roster: Roster) -> list[Student]:
    """Those whose id is the sender's but for leading zeros."""
    for text in (attempt.key, attempt.name.partition(" ")[0]):
        if text.isdigit() and text.startswith("0"):
            return roster.with_key(text.lstrip("0"), "login", "number")
    return []


def _unmatched(own: Sequence[Upload], roster: Roster, matches: Matches) -> str:
    attempt = own[-1]
    names = [name for name, _ in attempt.files]
    what = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    if not attempt.loose:
        what += f" from {attempt.name} ({attempt.key})" if attempt.name else f" from {attempt.key}"
    if attempt.handed_in:
        what += f", handed in {attempt.handed_in:%d %b at %H:%M}"
    near, named = _near(attempt, roster), roster.named(attempt.name)
    matches.in_doubt.update(student.id for student in near or named)
    matches.near.update(student.id for student in near)
    candidates = " or ".join(student.label for student in near or named)
    if near:
        why = (
            f"Near match: {candidates}, whose id seems to have lost its leading zeros in a "
            "spreadsheet. Import again with the roster as it was downloaded."
        )
    elif len(named) > 1:
        why = f"It could be from {candidates}. Look in the LMS to see which."
    elif named and named[0].participant:
        why = f"{candidates} has another number. Is the worksheet another assignment's?"
    elif named:
        why = f"{candidates} has that name, but may be someone else."
    elif attempt.loose:
        why = "Its name does not say who sent it."
    else:
        why = "Nobody on the roster matches."
    option = shlex.quote(f"{attempt.key}=STUDENT")
    return f"Not imported: {what}. {why} To settle it, add --assign {option}"
