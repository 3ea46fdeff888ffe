"""What the commands print about marks and verifications."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fitmark.cli.output import say, table
from fitmark.results import StudentResult

if TYPE_CHECKING:
    from fitmark.assignments.folder import Course
    from fitmark.course.grading.grade import Graded
    from fitmark.course.preparing.verify import Verification


def short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def needs_a_look(results: Sequence[StudentResult]) -> bool:
    return any(result.status in ("review", "failed") for result in results)


def print_results(results: Sequence[StudentResult], stories: Mapping[str, str] = {}) -> None:
    header = ["Student", "Name", "Mark", "Waiting", "Late", "Status", "Simulated as"]
    rows = [
        [
            result.student,
            result.name,
            "-" if result.score is None else f"{_mark(result.score)} / {result.max_score:g}",
            f"{sum(each.max_score for each in result.waiting):g}" if result.waiting else "",
            f"-{_mark(result.penalty)}" if result.penalty else "",
            result.status,
            stories.get(result.student, ""),
        ]
        for result in results
    ]
    used = [at for at in range(len(header)) if any(row[at] for row in rows)]
    table([header[at] for at in used], [[row[at] for at in used] for row in rows])
    students_by_note: dict[str, list[str]] = {}
    for result in results:
        for note in result.notes:
            students_by_note.setdefault(note.text, []).append(result.student)
    if students_by_note:
        say()
    for text, students in students_by_note.items():
        others = f" and {len(students) - 8} more" if len(students) > 8 else ""
        say(f"{', '.join(students[:8])}{others}: {text}")
    if waiting := sum(len(result.waiting) for result in results):
        wait = "answer waits" if waiting == 1 else "answers wait"
        say(f"\n{waiting} {wait} for a hand mark, worth the points under Waiting.")
        say("Mark them with `fitmark mark`.")


def print_results_json(results: Sequence[StudentResult]) -> None:
    rows = [
        dataclasses.asdict(result)
        | {
            "notes": [note.text for note in result.notes],
            "final": result.final,
            "handed_in": result.handed_in and result.handed_in.isoformat(),
        }
        for result in results
    ]
    click.echo(json.dumps(rows))


def print_history(course: "Course", assignment: str) -> None:
    from fitmark.gradebook.database import open_gradebook
    from fitmark.gradebook.history import history_rows
    from fitmark.gradebook.markbook import MarkBook

    with open_gradebook(course) as gradebook:
        rows = list(history_rows(MarkBook(course, gradebook, assignment)))
    table(["Action", "When", "Who", "Student", "Question", "What"], rows)


def print_changes(graded: "Graded") -> None:
    if graded.marked:
        stored = graded.marked - graded.ran
        say(f"Graded {graded.marked}" + (f", {stored} without running code." if stored else "."))
    else:
        say("No submission needed grading.")
    for text in graded.news:
        say(text)
    if graded.moves:
        say("\nMarks that moved:")
    for move in graded.moves:
        more = ", ..." if len(move.questions) > 5 else ""
        where = f" ({', '.join(move.questions[:5])}{more})" if move.questions else ""
        change = f"{_mark(move.before)} -> {_mark(move.after)}"
        say(f"  {move.student}: {change}, {', '.join(move.causes)}{where}")


def print_verification(found: "Verification") -> None:
    if found.ok:
        variants = f", {len(found.draws)} variants" if found.draws else ""
        counts = f"{found.questions} questions, {found.mistakes} mistakes told apart{variants}"
        say(f"{found.assignment} verifies: {counts}.")
    else:
        say(f"{found.assignment} does not verify:")
    for text in found.problems:
        say(f"  - {text}")
    for text in found.remarks:
        say(f"  {text}")
    if found.plain_tests:
        say(f"  Plain tests, which student code can tamper with: {', '.join(found.plain_tests)}.")


def print_verifications_json(all_found: Sequence["Verification"]) -> None:
    rows = [
        dataclasses.asdict(found) | {"ok": found.ok, "variants": len(found.draws) or int(found.ok)}
        for found in all_found
    ]
    click.echo(json.dumps(rows, indent=1))


def _mark(score: float | None) -> str:
    return "no mark" if score is None else f"{round(score, 2):g}"
