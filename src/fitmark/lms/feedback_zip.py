"""Feedback pages in one zip, laid out for the LMS to hand back where it can."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from fitmark.lms.archive import safe_name
from fitmark.lms.common import Report, count
from fitmark.lms.memory import Origin
from fitmark.results import StudentResult


def addresses_of(results: Sequence[StudentResult], origins: Mapping[str, Origin]) -> dict[str, str]:
    """How each student's entries start. A group's address is used only if it reveals nothing."""
    told: dict[str, list[object]] = {}
    for result in results:
        if origin := origins.get(result.student):
            marks = [(each.score, each.comment, each.parts) for each in result.questions]
            notes = [note.text for note in result.notes if not note.private]
            page = result.status, marks, notes, result.penalty_reason
            told.setdefault(origin.sender, []).append(page)
    addresses = {}
    for result in results:
        origin = origins.get(result.student)
        if origin is None or not origin.reply_to:
            continue
        first, *others = told[origin.sender]
        if not origin.to_group:
            addresses[result.student] = f"{origin.reply_to}feedback-"
        elif all(other == first for other in others):
            addresses[result.student] = f"{origin.reply_to}feedback-{_named(result, '')}-"
    return addresses


def write_feedback_zip(
    path: Path,
    results: Sequence[StudentResult],
    pages: Mapping[str, Sequence[Path]],
    addresses: Mapping[str, str] | None,
    report: Report,
) -> int:
    """`addresses` gives the start of each student's entries; None names the files by student."""
    entries: dict[str, tuple[str, Path]] = {}
    unreachable = []
    for result in results:
        own = pages.get(result.student, [])
        if own and addresses is not None and not addresses.get(result.student):
            unreachable.append(result.student)
            continue
        for page in own:
            if addresses is None:
                name = _free(entries, _named(result, page.stem if len(own) > 1 else ""))
            else:
                name = f"{addresses[result.student]}{safe_name(page.name)}"
            entries[name.casefold()] = name, page

    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            for name, page in entries.values():
                zipped.write(page, name)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if unreachable:
        report.problems.append(
            f"Not in the zip, as the LMS cannot give {count(len(unreachable), 'student')} a page "
            f"of their own: {', '.join(unreachable)}. Send their pages from feedback/ yourself."
        )
    return len(entries)


def _named(result: StudentResult, notebook: str) -> str:
    who = f"{result.name[:40]} ({result.student})" if result.name else result.student
    return safe_name(f"{who} - {notebook}" if notebook else who).lstrip(".")


def _free(entries: Mapping[str, object], stem: str) -> str:
    """Two ids can come to one file name, as a/b and a:b do."""
    name, copy = f"{stem}.html", 1
    while name.casefold() in entries:
        copy += 1
        name = f"{stem} {copy}.html"
    return name
