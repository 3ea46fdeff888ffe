"""Who worked together: as the LMS filed them, or as a marker said."""

from collections.abc import Mapping

from nbgrader.api import Gradebook

from fitmark.assignments.folder import Course
from fitmark.gradebook.ledger import Joined, Ledger
from fitmark.gradebook.student_ids import groups

Groups = Mapping[str, set[str]]
"""By student, their whole group. Only those in a group."""


def all_groups(course: Course, gradebook: Gradebook, assignment: str) -> Groups:
    return with_joined(groups(course, assignment), Ledger(gradebook, assignment, []))


def with_joined(imported: Groups, ledger: Ledger) -> Groups:
    found = dict(imported)
    for _, joined in ledger.find(Joined):
        members = {member for each in joined.students for member in found.get(each, {each})}
        found |= dict.fromkeys(members, members)
    return found
