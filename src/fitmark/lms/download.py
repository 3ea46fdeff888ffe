"""Recognising which LMS made a zip, and sorting its entries into attempts."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import PurePosixPath

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError, WrongCall
from fitmark.lms.archive import Archive
from fitmark.lms.common import Attempt, Roster, squash
from fitmark.lms.systems import SYSTEMS


def recognised(entry: str) -> bool:
    return any(system.named_here(entry) for system in SYSTEMS.values())


def read_download(
    archive: Archive, zip_name: str, roster: Roster, zone: tzinfo
) -> tuple[str, list[Attempt]]:
    """The LMS, and attempts that between them hold every file of the zip."""
    names = [name for name, _ in archive.entries if name != "index.html"]
    if not names:
        raise FitmarkError(f"{zip_name} holds no submissions. Download it again.")
    votes = {lms: sum(map(system.named_here, names)) for lms, system in SYSTEMS.items()}
    lms = max(votes, key=lambda each: (votes[each], each == roster.lms))
    if not votes[lms]:
        raise FitmarkError(
            f"{zip_name} is not a bulk download from Canvas, Moodle, Blackboard or Brightspace: "
            f'it holds names such as "{names[0]}". Give the zip as the LMS made it, or copy each '
            "student's files into submitted/STUDENT/ASSIGNMENT/ yourself."
        )
    attempts = SYSTEMS[lms].attempts(archive, roster, zone)
    placed = {entry for each in attempts for entry in each.receipts}
    placed |= {entry for each in attempts for _, entry in each.files}
    for name, entry in archive.entries:
        if entry not in placed and name != "index.html":
            attempts.append(Attempt(name, files=[(name, entry)], loose=True))
    return lms, attempts


def check_assignment(course: Course, assignment: str, attempts: Sequence[Attempt]) -> None:
    """Refuse another week's download, which would replace the whole class's work."""
    sent = [
        [squash(PurePosixPath(name).stem) for name, _ in attempt.files if ".ipynb" in name]
        for attempt in attempts
    ]
    stems = {
        each: tuple(squash(path.stem) for path in course.source(each).glob("*.ipynb"))
        for each in course.assignments()
    }
    votes = Counter(
        each for names in sent for each in stems if any(n.startswith(stems[each]) for n in names)
    )
    for other, number in votes.most_common(1):
        if number > len(sent) / 2 and number >= 2 and votes[assignment] < number / 4:
            raise WrongCall(
                f"Most notebooks in this download are named as those of {other}, not of "
                f"{assignment}, so nothing was imported. If it is the right zip, add "
                "--any-names."
            )
