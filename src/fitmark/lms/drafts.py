"""Work that an LMS holds, but that the student never submitted."""

import shlex
from collections.abc import Iterable

from fitmark.assignments.folder import Course
from fitmark.lms.memory import AssignmentRecord, load_assignment_record
from fitmark.lms.roster import roster_from
from fitmark.lms.systems import SYSTEMS
from fitmark.results import Note, StudentResult

_DRAFT = "has this work as a draft that was never submitted"


def draft_notes(course: Course, assignment: str) -> dict[str, Note]:
    """By student, as the latest roster has it. Only the instructor can say if a draft counts."""
    return _notes(load_assignment_record(course, assignment))


def unreviewed_drafts(record: AssignmentRecord, results: Iterable[StudentResult]) -> list[str]:
    """The students who were graded before any roster showed their work to be a draft."""
    notes = _notes(record)
    return [
        each.student
        for each in results
        if each.final and each.student in notes and not any(_DRAFT in x.text for x in each.notes)
    ]


def _notes(record: AssignmentRecord) -> dict[str, Note]:
    notes = {}
    for lms in (each for each in record.rosters if SYSTEMS[each].has_worksheet):
        keys = SYSTEMS[lms].drafts(roster_from(record.rosters[lms]))
        for student, origin in record.origins.items():
            if origin.lms == lms and origin.own_key in keys:
                option = shlex.quote(f"{origin.sender.split(':')[1]}=-")
                text = (
                    f"{SYSTEMS[lms].name} {_DRAFT}. If it counts, clear this review. If not, "
                    f"import again with --assign {option}"
                )
                notes[student] = Note(text, review=True, private=True)
    return notes
