"""`fitmark export`: grades and feedback, ready to upload."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from fitmark.assignments.folder import Course
from fitmark.errors import WrongCall
from fitmark.files import write_atomically
from fitmark.gradebook.student_ids import assignment_path, class_path
from fitmark.lms import grade_columns, memory
from fitmark.lms.common import Grade, GradeColumn, Report, Roster, Student, Table, count
from fitmark.lms.drafts import unreviewed_drafts
from fitmark.lms.feedback_zip import addresses_of, write_feedback_zip
from fitmark.lms.plain_csv import class_csv, status_of
from fitmark.lms.roster import read_roster, roster_from
from fitmark.lms.sheets import points
from fitmark.lms.student_ids import with_known_ids
from fitmark.lms.systems import SYSTEMS
from fitmark.results import StudentResult


def export_grades(
    course: Course,
    assignment: str,
    results: Sequence[StudentResult],
    to: str,
    out: Path,
    *,
    enrolled: Sequence[Student] = (),
    roster_path: Path | None = None,
    column: str | None = None,
    feedback: Path | None = None,
) -> Report:
    report = Report()
    record = memory.load_assignment_record(course, assignment)
    if to == "csv":
        write_atomically(out, class_csv(results, course.settings.zone))
        report.summary = f"Wrote {count(len(results), 'student')} to {out}."
    else:
        system, people = SYSTEMS[to], memory.load_class(course)
        known = {student.id: student for student in enrolled} | people.students
        roster = _roster(to, roster_path, record)
        roster = roster and with_known_ids(roster, known, report)
        target = _column(course, assignment, to, roster, record, column)
        excused = [*course.settings.of(assignment).excused]
        if roster and target:
            heading = roster.table.header[target.index]
            if roster_path:
                # A roster given now is the newest, so it also tells who is no longer excused.
                others = set(people.excused.pop(heading, [])) - {s.id for s in roster.students}
                people.excuse({heading: others})
            people.excuse(system.excused(roster))
            excused += people.excused.get(heading, [])
            if roster_path and _same_class(roster, record.rosters.get(to)):
                record.rosters[to] = roster.table
            if drafts := unreviewed_drafts(record, results):
                results = [result for result in results if result.student not in drafts]
                report.problems.append(
                    f"Left out, as the roster now shows a draft: {', '.join(drafts)}. Run "
                    f"`fitmark grade {shlex.quote(assignment)}`, which asks you if it counts."
                )
            grades = _grades(to, results, roster, known, target, record, excused, report)
            text = system.fill(roster, target, grades, report)
            record.columns[to] = heading
            record.unconfirmed.pop(to, None)
            memory.save(class_path(course), people)
            memory.save(assignment_path(course, assignment), record)
        else:
            grades = _grades(to, results, roster, known, None, record, excused, report)
            maximum = max((result.max_score for result in results), default=0)
            text = system.build(column or record.activity or assignment, maximum, grades, report)
        write_atomically(out, text)
        under = f' under "{target.title}"' if target and not system.has_worksheet else ""
        upload = system.upload_grades if target or not system.has_worksheet else ""
        report.summary = f"Wrote {count(len(grades), 'grade')}{under} to {out}. {upload}".strip()
    _list_students(assignment, results, to, report)
    if feedback:
        _feedback(course, assignment, results, to, record, feedback, report)
    return report


def _roster(to: str, path: Path | None, record: memory.AssignmentRecord) -> Roster | None:
    if path is None:
        return roster_from(record.rosters[to]) if to in record.rosters else None
    roster = read_roster(path)
    if roster.lms not in (to, "plain"):
        raise WrongCall(f"{path.name} is from {SYSTEMS[roster.lms].name}, not {SYSTEMS[to].name}.")
    return roster


def _same_class(roster: Roster, stored: Table | None) -> bool:
    """A roster may instead be that of another section, which is a course of its own."""
    before = roster_from(stored).students if stored else []
    return 2 * sum(bool(roster.named(each.name)) for each in before) >= len(before)


def _column(
    course: Course,
    assignment: str,
    to: str,
    roster: Roster | None,
    record: memory.AssignmentRecord,
    asked: str | None,
) -> GradeColumn | None:
    if roster is None or roster.lms != to or not (found := SYSTEMS[to].columns(roster)):
        return None
    if SYSTEMS[to].has_worksheet:
        return found[0]
    if asked:
        return grade_columns.asked_for(found, roster.table.header, asked)
    others = (memory.load_assignment_record(course, name) for name in course.assignments())
    used = {other.columns.get(to, "") for other in others}
    titles = [record.columns.get(to, ""), record.activity, assignment]
    last = record.unconfirmed.get(to, "")
    return grade_columns.recognised(found, roster.table.header, assignment, titles, used, last)


def _grades(
    to: str,
    results: Sequence[StudentResult],
    roster: Roster | None,
    known: Mapping[str, Student],
    target: GradeColumn | None,
    record: memory.AssignmentRecord,
    excused: Collection[str],
    report: Report,
) -> list[Grade]:
    """Only final marks. The rest get no row, since an empty cell can erase a grade."""
    students = {each.id: each for each in roster.students} if roster else known
    ours = max((result.max_score for result in results), default=0)
    theirs = target.maximum if target and target.maximum and ours else ours
    if target and not target.maximum:
        report.notes.append(
            f'The roster gives no maximum for "{target.title}". Marks are out of {points(ours)}.'
        )
    elif theirs != ours:
        report.notes.append(
            f"{SYSTEMS[to].name} has this assignment out of {points(theirs)}, and the course out "
            f"of {points(ours)}, so marks were scaled to {points(theirs)}."
        )
    grades, strangers = [], []
    excused = {each.strip().casefold() for each in excused}
    for result in results:
        if result.score is None or not result.final:
            continue
        if roster and result.student not in students:
            strangers.append(result.student)
            continue
        student = students.get(result.student) or Student(result.student, last=result.name)
        if student.id.casefold() in excused:
            report.notes.append(f"{student.label} is excused, and so has no row.")
            continue
        origin = record.origins.get(result.student)
        own_key = origin.own_key if origin and origin.lms == to else ""
        mark = points(result.score * theirs / ours if ours else result.score)
        grades.append(Grade(student, mark, own_key, penalised=result.penalty > 0))
        if result.score > ours and SYSTEMS[to].caps_grades:
            report.problems.append(
                f"{student.label} has {mark}, above the maximum, which {SYSTEMS[to].name} may "
                "skip or cap. Check it after you upload."
            )
    if strangers:
        report.problems.append(
            f"Left out, because the roster lacks them: {', '.join(strangers)}. If they are in the "
            "course, give an export that has them with --roster."
        )
    return grades


def _list_students(
    assignment: str, results: Sequence[StudentResult], to: str, report: Report
) -> None:
    def having(status: str) -> str:
        return ", ".join(result.student for result in results if status_of(result) == status)

    blank = "No score" if to == "csv" else "Left out"
    see = f"See `fitmark results {shlex.quote(assignment)}`."
    if missing := having("missing"):
        report.notes.append(f"{blank}, with nothing handed in: {missing}.")
    if failed := having("failed"):
        report.problems.append(f"{blank}, as the work could not be graded: {failed}. {see}")
    if waiting := having("waiting"):
        report.problems.append(
            f"{blank}, while a question waits for a hand mark or a repaired key: {waiting}. "
            "Export again when that is done."
        )
    if review := having("review"):
        report.problems.append(
            f"{blank}, until you have looked and cleared the review: {review}. {see}"
        )


def _feedback(
    course: Course,
    assignment: str,
    results: Sequence[StudentResult],
    to: str,
    record: memory.AssignmentRecord,
    path: Path,
    report: Report,
) -> None:
    sources = course.source(assignment).iterdir()
    names = sorted(f"{each.stem}.html" for each in sources if each.suffix == ".ipynb")
    pages = {}
    for result in results:
        folder = course.feedback(result.student, assignment)
        # A page shows a total, so it waits as the grade does. A failed one says what to send.
        if result.final or result.status == "failed":
            pages[result.student] = [folder / name for name in names if (folder / name).is_file()]
    origins = {name: each for name, each in record.origins.items() if each.lms == to}
    addresses = addresses_of(results, origins)
    laid_out = any(each.reply_to for each in origins.values())
    written = write_feedback_zip(path, results, pages, addresses if laid_out else None, report)
    how = SYSTEMS[to].upload_feedback if laid_out else "Each is named after its student."
    report.summary += f"\nWrote {count(written, 'feedback page')} to {path}. {how}"
