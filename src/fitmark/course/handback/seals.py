"""A page ends with a fingerprint of the marks on it, so one that is behind can always be told."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fitmark.digests import digest
from fitmark.own_code import code_digest
from fitmark.results import StudentResult


def as_the_student_sees_it(result: StudentResult) -> StudentResult:
    """Not even the status may betray a note that is for the instructor."""
    notes = tuple(note for note in result.notes if not note.private)
    quiet = result.status == "review" and not any(note.review for note in notes)
    return replace(result, notes=notes, status="graded" if quiet else result.status)


def seal(result: StudentResult, solutions: bool) -> str:
    marks = digest(as_the_student_sees_it(result), code_digest())
    return f"\n<!-- {marks} {int(solutions)} -->\n"


def is_sealed(pages: Iterable[Path], result: StudentResult, solutions_allowed: bool) -> bool:
    plain = seal(result, False).encode()
    wanted = {plain, plain.replace(b" 0 ", b" 1 ")} if solutions_allowed else {plain}
    return all(_end(page, len(plain)) in wanted for page in pages)


def _end(page: Path, length: int) -> bytes:
    try:
        with page.open("rb") as file:
            file.seek(-length, os.SEEK_END)
            return file.read()
    except OSError:
        return b""
