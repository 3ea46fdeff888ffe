"""Recognising which LMS made a zip, and sorting its entries into attempts."""

from datetime import tzinfo

from fitmark.errors import FitmarkError
from fitmark.lms.archive import Archive
from fitmark.lms.common import Roster, Upload
from fitmark.lms.systems import SYSTEMS


def recognised(entry: str) -> bool:
    return any(system.named_here(entry) for system in SYSTEMS.values())


def read_download(
    archive: Archive, zip_name: str, roster: Roster, zone: tzinfo
) -> tuple[str, list[Upload]]:
    """The LMS, and attempts that between them hold every file of the zip."""
    names = [name for name, _ in archive.entries if name != "index.html"]
    if not names:
        raise FitmarkError(f"{zip_name} holds no submissions. Download it again.")
    votes = {lms: sum(map(system.named_here, names)) for lms, system in SYSTEMS.items()}
    lms = max(votes, key=lambda each: (votes[each], each == roster.lms))
    if not votes[lms]:
        *others, last = sorted(system.name for system in SYSTEMS.values())
        raise FitmarkError(
            f"{zip_name} is not a bulk download from {', '.join(others)} or {last}: "
            f'it holds names such as "{names[0]}". Give it as the LMS made it, or copy each '
            "student's files into submitted/STUDENT/ASSIGNMENT/ yourself."
        )
    attempts = SYSTEMS[lms].attempts(archive, roster, zone)
    placed = {entry for each in attempts for entry in each.receipts}
    placed |= {entry for each in attempts for _, entry in each.files}
    for name, entry in archive.entries:
        if entry not in placed and name != "index.html":
            attempts.append(Upload(name, files=[(name, entry)], loose=True))
    return lms, attempts
