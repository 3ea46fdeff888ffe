"""Work that an LMS holds, but that the student never submitted."""

import shlex

from fitmark.assignments.folder import Course
from fitmark.lms.memory import load_assignment_record
from fitmark.lms.roster import roster_from
from fitmark.lms.systems import SYSTEMS
from fitmark.results import Note


def draft_notes(course: Course, assignment: str) -> dict[str, Note]:
    """By student, as the latest roster has it. Only the instructor can say if a draft counts."""
    record = load_assignment_record(course, assignment)
    notes = {}
    for lms in (each for each in record.rosters if SYSTEMS[each].has_worksheet):
        keys = SYSTEMS[lms].drafts(roster_from(record.rosters[lms]))
        for student, origin in record.origins.items():
            if origin.lms == lms and origin.own_key in keys:
                option = shlex.quote(f"{origin.sender.split(':')[1]}=-")
                text = (
                    f"{SYSTEMS[lms].name} has this work as a draft that was never submitted. If it "
                    f"counts, clear this review. If not, import again with --assign {option}"
                )
                notes[student] = Note(text, review=True, private=True)
    return notes
