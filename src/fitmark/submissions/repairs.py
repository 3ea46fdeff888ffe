"""Every note on a notebook's structure. Each is read by both the student and the instructor."""

from enum import Enum

from fitmark.results import Note
from fitmark.submissions.paths import listed


class Mending(Enum):
    STRIPPED = (
        "Some cells had lost their hidden labels, and were recognised by their text or place."
    )
    EARLIER = "The notebook comes from an earlier version of the assignment."
    COPIED = "The answer cell of {} was pasted or split. The cells were run in order."
    REUSED = "A copy of another cell was taken as work on {}."
    MERGED = "Cells that had been merged in {} were separated again."
    RETYPED = "An answer to {} was in the wrong type of cell. The type was changed."
    RESTORED = "Cells that were missing from {} were put back."
    EDITED = "What was typed into a prompt, check or read-only cell of {} was kept in a new cell."
    OVERWRITTEN = "A read-only cell of {} had been changed. The original was used."
    PLACEHOLDER = "A placeholder line that was left in the code of {} was ignored."
    CHECK_MOVED = "The check of {} was moved to follow the answer."
    SET_UP_MOVED = "A cell provided for {} was moved above the code that needs it."
    REORDERED = "Some answers had been moved. They were run in the order handed in."
    FILLED_IN = "The line that sets {} came below the cell that needs it, so was also run earlier."
    ELSEWHERE = "The answer to {} was found in another cell."

    FRESH = (
        "This is not the released notebook, so it was marked on its variables' final values.",
        True,
    )
    UNFAMILIAR = "Much of this notebook differs from the released assignment.", True
    ABSENT = (
        "No answer cell was found for {}. It was deleted, or added to the assignment later.",
        True,
    )
    NEVER_SET = "The check of {} was missing, and a variable that it asks for is never set.", True
    REWORDED = "The wording of {} in this notebook asks for other things than the release.", True
    GIVEN_CHANGED = "A read-only cell of {} had been changed. The changed code was run too.", True
    SET_TWICE = "Values for {} are set in more than one place. It is unclear which to mark.", True
    UNCLEAR = "It is unclear which cell holds the answer to {}.", True
    ORDER_MATTERS = "The order of the cells is not the release's, and may change {}.", True
    RUN_TWICE = "A cell that changes {} is there twice, and both copies were run.", True
    USED_EARLY = (
        "Code that uses {} comes above the cell that sets it, so fails when run in order.",
        True,
    )
    NOT_CODE = "The answer to {} is text where code was expected.", True
    STRAY_TEXT = "No answer to {} is in its place, but work elsewhere may be meant as one.", True
    IMAGE_LOST = "The attachment {} was left out: it is too large, or not a plain image.", True

    def __init__(self, text: str, review: bool = False) -> None:
        self.text = text
        self.review = review

    def note(self, subjects: list[str]) -> Note:
        return Note(self.text.format(listed(subjects)), self.review)
