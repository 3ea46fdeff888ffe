"""`fitmark export`: grades and feedback, ready to upload."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fitmark.assignments.folder import Course
from fitmark.errors import WrongCall
from fitmark.files import write_atomically
from fitmark.lms import grade_columns, memory
from fitmark.lms.common import Grade, GradeColumn, Report, Roster, Student, count
from fitmark.lms.feedback_zip import write_feedback_zip
from fitmark.lms.identity import with_known_ids
from fitmark.lms.plain_csv import class_csv, status_of
from fitmark.lms.roster import read_roster, roster_from
from fitmark.lms.sheets import points, rows_under_header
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
    record_path = memory.assignment_path(course.state, assignment)
    record = memory.load(record_path, memory.AssignmentRecord)
    if to == "csv":
        write_atomically(out, class_csv(results, course.settings.zone))
        report.summary = f"Wrote {count(len(results), 'student')} to {out}."
    else:
        known = {student.id: student for student in enrolled}
        known |= memory.load(memory.class_path(course.state), memory.ClassRecord).students
        roster = _roster(to, roster_path, record)
        roster = roster and with_known_ids(roster, known, report)
        target = _column(course, assignment, to, roster, record, column)
        grades = _grades(to, results, roster, known, target, record, report)
        system = SYSTEMS[to]
        if roster and target:
            text = system.fill(roster, target, grades, report)
            written = rows_under_header(text)
            record.columns[to] = roster.table.header[target.index]
            memory.save(record_path, record)
        else:
            maximum = max((result.max_score for result in results), default=0)
            text = system.build(column or record.activity or assignment, maximum, grades, report)
            written = len(grades)
        write_atomically(out, text)
        under = f' under "{target.title}"' if target and to != "moodle" else ""
        upload = system.UPLOAD_GRADES if target or to != "moodle" else ""
        report.summary = f"Wrote {count(written, 'grade')}{under} to {out}. {upload}".strip()
    _list_students(assignment, results, to, report)
    if feedback:
        _feedback(course, assignment, results, to, record, feedback, report)
    return report


def _roster(to: str, path: Path | None, record: memory.AssignmentRecord) -> Roster | None:
    if path is None:
        return roster_from(record.rosters[to]) if to in record.rosters else None
    roster = read_roster(path)
    if roster.lms not in (to, "plain"):
        raise WrongCall(f"{path.name} is from {SYSTEMS[roster.lms].NAME}, not {SYSTEMS[to].NAME}.")
    return roster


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
    if to == "moodle":
        return found[0]
    if asked:
        return grade_columns.asked_for(found, roster.table.header, asked)
    others = (memory.assignment_path(course.state, name) for name in course.assignments())
    used = {memory.load(path, memory.AssignmentRecord).columns.get(to, "") for path in others}
    titles = [record.columns.get(to, ""), record.activity, assignment]
    return grade_columns.recognised(found, roster.table.header, assignment, titles, used)


def _grades(
    to: str,
    results: Sequence[StudentResult],
    roster: Roster | None,
    known: Mapping[str, Student],
    target: GradeColumn | None,
    record: memory.AssignmentRecord,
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
            f"{SYSTEMS[to].NAME} has this assignment out of {points(theirs)}, and the course out "
            f"of {points(ours)}, so marks were scaled to {points(theirs)}."
        )
    grades, strangers = [], []
    for result in results:
        if result.score is None or not result.final:
            continue
        if roster and result.student not in students:
            strangers.append(result.student)
            continue
        student = students.get(result.student) or Student(result.student, last=result.name)
        origin = record.origins.get(result.student)
        own_key = origin.own_key if origin and origin.lms == to else ""
        mark = points(result.score * theirs / ours if ours else result.score)
        grades.append(Grade(student, mark, own_key))
        if result.score > ours and to in ("moodle", "brightspace"):
            report.problems.append(
                f"{student.label} has {mark}, above the maximum, which {SYSTEMS[to].NAME} may "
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
    see = f"See `fitmark results {assignment}`."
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
        report.problems.append(f"Exported, but look at these before you upload: {review}. {see}")


def _feedback(
    course: Course,
    assignment: str,
    results: Sequence[StudentResult],
    to: str,
    record: memory.AssignmentRecord,
    path: Path,
    report: Report,
) -> None:
    notebooks = [f"{notebook.stem}.html" for notebook in course.source(assignment).glob("*.ipynb")]
    pages = {}
    for result in results:
        folder = course.feedback(result.student, assignment)
        if result.status != "missing":
            pages[result.student] = sorted(folder / n for n in notebooks if (folder / n).is_file())
    addresses = {name: each.reply_to for name, each in record.origins.items() if each.lms == to}
    laid_out = any(addresses.values())
    written = write_feedback_zip(path, results, pages, addresses if laid_out else None, report)
    how = SYSTEMS[to].UPLOAD_FEEDBACK if laid_out else "Each is named after its student."
    report.summary += f"\nWrote {count(written, 'feedback page')} to {path}. {how}"
