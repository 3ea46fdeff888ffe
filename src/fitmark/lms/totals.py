"""`fitmark totals`: each student's mark for the term."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import msgspec

from fitmark.assignments import deadlines
from fitmark.assignments.folder import Course
from fitmark.errors import WrongCall
from fitmark.gradebook.standing import class_results, needing_grading
from fitmark.lms import memory
from fitmark.lms.common import Report
from fitmark.lms.people import anonymous_id
from fitmark.lms.plain_csv import for_a_spreadsheet, status_of
from fitmark.lms.roster import roster_from
from fitmark.lms.sheets import inert_csv, points
from fitmark.lms.student_ids import with_known_ids
from fitmark.results import Note, StudentResult

MISSING, EXCUSED = "missing", "excused"
_BEHIND = Note("needs grading")
_ANONYMOUS = anonymous_id("")


@dataclass(frozen=True)
class TermMark:
    """One student's mark for one assignment."""

    assignment: str
    weight: float
    percent: float | None
    """None when it is excused or not final."""
    state: str = "graded"
    dropped: bool = False

    @property
    def settled(self) -> bool:
        return self.percent is not None or self.state == EXCUSED


@dataclass(frozen=True)
class TermTotal:
    student: str
    name: str
    marks: tuple[TermMark, ...]

    @property
    def final(self) -> bool:
        return all(mark.settled for mark in self.marks)

    @property
    def so_far(self) -> float | None:
        """The weighted mean of the percentages that are final and not dropped."""
        kept = [
            (m.weight, m.percent) for m in self.marks if m.percent is not None and not m.dropped
        ]
        weight = sum(weight for weight, _ in kept)
        return sum(each * percent for each, percent in kept) / weight if kept else None

    @property
    def total(self) -> float | None:
        return self.so_far if self.final else None

    @property
    def not_final(self) -> str:
        return "; ".join(f"{m.assignment}: {m.state}" for m in self.marks if not m.settled)


def term_totals(
    course: Course,
    now: datetime,
    report: Report,
    *,
    only: Sequence[str] = (),
    weights: Mapping[str, float] | None = None,
    drop_lowest: int | None = None,
) -> list[TermTotal]:
    """The options overrule fitmark.toml."""
    settings = course.settings
    by_assignment: dict[str, dict[str, StudentResult]] = {}
    weight_of, unused = {}, []
    for name in dict.fromkeys(only or course.assignments()):
        stated = (weights or {}).get(name, settings.of(name).weight)
        results = _revealed(course, name, _current_results(course, name))
        begun = any(result.status != MISSING for result in results.values())
        if stated == 0 or (begun and not any(result.max_score for result in results.values())):
            report.notes.append(f"{name} is not counted, as it is worth nothing.")
        elif not (begun or stated or only):
            unused.append(name)
        else:
            by_assignment[name], weight_of[name] = results, stated or 1.0
    if unused:
        report.notes.append(f"Not counted, with no work and no weight: {', '.join(unused)}.")
    if not by_assignment:
        raise WrongCall("No assignment has any work yet, so there is nothing to total.")
    droppable = [name for name in by_assignment if settings.of(name).droppable]
    drop = settings.totals.drop_lowest if drop_lowest is None else drop_lowest
    report.summary = "Weights: " + ", ".join(f"{n} {weight:g}" for n, weight in weight_of.items())
    report.summary += f". The lowest {drop} dropped, in brackets." if drop else "."

    names = {s: r.name for results in by_assignment.values() for s, r in results.items() if r.name}
    students = sorted({student for results in by_assignment.values() for student in results})
    columns = [
        _marks(course, name, weight_of[name], results, students, now)
        for name, results in by_assignment.items()
    ]
    report.problems += deadlines.unknown_names(settings, course.assignments(), students)
    return [
        TermTotal(student, names.get(student, ""), _with_drops(marks, drop, droppable))
        for student, *marks in zip(students, *columns, strict=True)
    ]


def totals_csv(totals: Sequence[TermTotal]) -> str:
    def number(value: float | None) -> str:
        return "" if value is None else points(value)

    assignments = [mark.assignment for total in totals[:1] for mark in total.marks]
    rows = [["student", "name", *assignments, "total", "so_far", "dropped"]]
    rows[0] += [MISSING, EXCUSED, "not_final"]
    for total in totals:
        row = [total.student, total.name, *(number(mark.percent) for mark in total.marks)]
        row += [number(total.total), number(total.so_far)]
        row.append("; ".join(mark.assignment for mark in total.marks if mark.dropped))
        for state in (MISSING, EXCUSED):
            row.append("; ".join(mark.assignment for mark in total.marks if mark.state == state))
        rows.append([*row, total.not_final])
    return for_a_spreadsheet(inert_csv(rows))


def _current_results(course: Course, assignment: str) -> list[StudentResult]:
    behind = set(needing_grading(course, assignment))
    return [
        replace(result, status="failed", score=None, questions=(), notes=(_BEHIND,))
        if result.student in behind
        else result
        for result in class_results(course, assignment)
    ]


def _revealed(
    course: Course, assignment: str, results: Sequence[StudentResult]
) -> dict[str, StudentResult]:
    """By student. Work that was marked anonymously is theirs once a worksheet has named them."""
    found = {
        each.student: each
        for each in results
        if each.status != MISSING or not each.student.startswith(_ANONYMOUS)
    }
    if not any(student.startswith(_ANONYMOUS) for student in found):
        return found
    known = memory.load_class(course).students
    for table in memory.load_assignment_record(course, assignment).rosters.values():
        roster = roster_from(table)
        nameless = [msgspec.structs.replace(each, participant="") for each in roster.students]
        named = with_known_ids(replace(roster, students=nameless), known, Report()).students
        for listed, student in zip(roster.students, named, strict=True):
            if work := found.pop(anonymous_id(listed.participant), None):
                found[student.id] = replace(work, name=student.name)
    return found


def _marks(
    course: Course,
    assignment: str,
    weight: float,
    results: Mapping[str, StudentResult],
    students: Sequence[str],
    now: datetime,
) -> list[TermMark]:
    settings = course.settings
    headings = memory.load_assignment_record(course, assignment).columns.values()
    in_the_lms = memory.load_class(course).excused
    listed = [
        *settings.of(assignment).excused,
        *(s for h in headings for s in in_the_lms.get(h, [])),
    ]
    excused = {student.strip().casefold() for student in listed}
    begun = any(result.status != MISSING for result in results.values())
    anonymous = any(student.startswith(_ANONYMOUS) for student in results)

    def mark(student: str) -> tuple[float | None, str]:
        result = results.get(student)
        if student.casefold() in excused:
            return None, EXCUSED
        if result and result.final and result.score is not None:
            return 100 * result.score / result.max_score, result.status
        if result and result.status != MISSING:
            return None, _BEHIND.text if _BEHIND in result.notes else status_of(result)
        if anonymous or student.startswith(_ANONYMOUS):
            return None, "anonymous"
        last = deadlines.closes if settings.of(assignment).closes else deadlines.due
        end = last(settings, assignment, student)
        if end and now <= end:
            return None, "still open"
        return (0.0, MISSING) if begun else (None, "no work yet")

    return [TermMark(assignment, weight, *mark(student)) for student in students]


def _with_drops(
    marks: Sequence[TermMark], number: int, droppable: Collection[str]
) -> tuple[TermMark, ...]:
    """Of two equal percentages the heavier goes. One mark always stays, and no drop costs marks."""
    counted = [mark for mark in marks if mark.percent is not None]
    options = [mark for mark in counted if mark.assignment in droppable]
    lowest: list[TermMark] = []
    for mark in sorted(options, key=lambda mark: (mark.percent, -mark.weight))[:number]:
        kept = [each for each in counted if each not in lowest]
        above = sum(each.weight * ((each.percent or 0) - (mark.percent or 0)) for each in kept)
        if len(kept) > 1 and above >= 0:
            lowest.append(mark)
    return tuple(replace(mark, dropped=mark in lowest) for mark in marks)
