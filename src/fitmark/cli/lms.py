"""Commands that bring work in from an LMS and send grades back."""

import re
import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fitmark.cli.options import assignment_argument, open_assignment, open_course
from fitmark.cli.output import say, table
from fitmark.errors import FitmarkError, WrongCall

if TYPE_CHECKING:
    from fitmark.lms.common import Report
    from fitmark.lms.totals import TermTotal

_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command("import")
@assignment_argument
@click.argument("download", metavar="ZIP", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--roster",
    required=True,
    type=_EXISTING,
    help="The LMS's gradebook export (in Moodle, the assignment's grading worksheet), or a CSV or "
    "xlsx file of ids and names.",
)
@click.option(
    "--assign",
    multiple=True,
    metavar="SENDER=STUDENT",
    help="Say whose an unmatched submission is. Repeat it for each member of a group; "
    "SENDER=- leaves the files out. Remembered.",
)
@click.option(
    "--take",
    multiple=True,
    metavar="STUDENT[=N]",
    help="Use this download's work for STUDENT, or their Nth attempt in it, even if it is older. "
    "Remembered.",
)
@click.option(
    "--any-names", is_flag=True, help="Go on even if the notebooks seem to be another assignment's."
)
def import_command(
    assignment: str,
    download: Path,
    roster: Path,
    assign: tuple[str, ...],
    take: tuple[str, ...],
    any_names: bool,
) -> None:
    """Bring an LMS's download of submissions into submitted/.

    ZIP is the bulk download of Canvas, Moodle, Blackboard or Brightspace, or the folder that it was
    unzipped into. Files that match nobody and students with nothing are listed.

    Importing again is safe: it only adds attempts, and the latest that can earn marks counts.

    \b
    Example:
      fitmark import 02 submissions.zip --roster gradebook.csv
    """
    from fitmark.assignments.lock import locked
    from fitmark.gradebook.database import open_gradebook
    from fitmark.lms.enrolment import enrol, enrolled_in
    from fitmark.lms.importing import import_download

    pairs, attempts = [*map(_sender_and_student, assign)], [*map(_student_and_attempt, take)]
    course, name = open_assignment(assignment)
    with locked(course), open_gradebook(course) as gradebook:
        enrolled = enrolled_in(gradebook)
        imported = import_download(
            course,
            name,
            download,
            roster,
            enrolled=enrolled,
            assign=pairs,
            take=attempts,
            any_names=any_names,
        )
        enrol(gradebook, imported.students)
    _finish(
        imported.report,
        f"fitmark grade {shlex.quote(name)}" if course.students_with_work(name) else "",
    )


@click.command("export")
@assignment_argument
@click.option(
    "--to",
    required=True,
    type=click.Choice(["canvas", "moodle", "blackboard", "brightspace", "csv"], False),
    help="The LMS to upload to, or csv for everyone's marks by question.",
)
@click.option("--out", required=True, type=_NEW, help="The grades file to write.")
@click.option("--feedback", metavar="ZIP", type=_NEW, help="Also write the feedback pages here.")
@click.option(
    "--roster",
    type=_EXISTING,
    help="A newer export from the LMS. [default: the last one that you gave]",
)
@click.option(
    "--column",
    metavar="TITLE",
    help="The assignment's title in the LMS, where fitmark cannot tell. Remembered.",
)
def export_command(
    assignment: str,
    to: str,
    out: Path,
    feedback: Path | None,
    roster: Path | None,
    column: str | None,
) -> None:
    """Write grades, and feedback, ready to upload to an LMS.

    Only final marks go to an LMS, scaled to its maximum. Students whose work is missing, failed, in
    review or waiting for a hand mark are listed and left out, so their grade there stays.

    \b
    Example:
      fitmark export 02 --to canvas --out grades.csv --feedback feedback.zip
    """
    from fitmark.assignments.lock import locked
    from fitmark.course.handback.feedback import refresh_feedback
    from fitmark.gradebook.database import open_gradebook
    from fitmark.gradebook.standing import class_results, require_current
    from fitmark.lms.enrolment import enrolled_in
    from fitmark.lms.exporting import export_grades

    paths = [path.resolve() for path in (out, feedback, roster) if path]
    if len(set(paths)) < len(paths):
        raise WrongCall("--out, --feedback and --roster must be different files.")
    _require_csv(out)
    if feedback and feedback.suffix.lower() not in ("", ".zip"):
        raise WrongCall(f"Feedback is a zip. Try --feedback {feedback.with_suffix('.zip')}")
    course, name = open_assignment(assignment)
    with locked(course):
        require_current(course, name)
        results = refresh_feedback(course, name) if feedback else class_results(course, name)
        if all(result.status == "missing" for result in results):
            raise FitmarkError(
                f"Nobody has handed in {name}. Bring the work in with `fitmark import`, then run "
                "`fitmark grade`."
            )
        with open_gradebook(course) as gradebook:
            enrolled = enrolled_in(gradebook)
        report = export_grades(
            course,
            name,
            results,
            to,
            out,
            enrolled=enrolled,
            roster_path=roster,
            column=column,
            feedback=feedback,
        )
    _finish(report)


@click.command("totals")
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@click.option(
    "--weight",
    multiple=True,
    metavar="ASSIGNMENT=W",
    help="An assignment's weight; 0 leaves it out. [default: as in fitmark.toml, or 1]",
)
@click.option(
    "--drop-lowest",
    type=click.IntRange(min=0),
    metavar="N",
    help="Leave out each student's N lowest percentages. [default: as in fitmark.toml, or 0]",
)
@click.option("--out", type=_NEW, help="Also write the totals to this CSV file.")
def totals_command(
    assignments: tuple[str, ...], weight: tuple[str, ...], drop_lowest: int | None, out: Path | None
) -> None:
    """Total the term: the weighted mean of each student's percentages.

    Missing work counts as 0 once its time is up. A student has no total while one of their marks is
    not final, and that mark's column says why.

    \b
    Example:
      fitmark totals --weight 06=2 --drop-lowest 1 --out totals.csv
    """
    from fitmark.assignments.lock import locked
    from fitmark.files import write_atomically
    from fitmark.lms.common import Report
    from fitmark.lms.totals import term_totals, totals_csv

    if out:
        _require_csv(out)
    course, report = open_course(), Report()
    only = [course.find_assignment(name) for name in assignments]
    weights = {course.find_assignment(name): w for name, w in map(_name_and_weight, weight)}
    with locked(course):
        totals = term_totals(
            course, datetime.now(UTC), report, only=only, weights=weights, drop_lowest=drop_lowest
        )
    names = [mark.assignment for total in totals[:1] for mark in total.marks]
    table(["Student", "Name", *names, "Total %"], map(_row_of_totals, totals))
    say()
    if out:
        write_atomically(out, totals_csv(totals))
        report.summary += f" Wrote {out}."
    if unsettled := sum(not total.final for total in totals):
        report.problems.append(
            f"Not final for {unsettled} of {len(totals)}. `fitmark status` says what to do next."
        )
    _finish(report)


def _row_of_totals(total: "TermTotal") -> list[str]:
    cells = []
    for mark in total.marks:
        shown = f"{mark.percent:.1f}" if mark.state == "graded" else mark.state
        cells.append(f"({shown})" if mark.dropped else shown)
    mean = "" if total.so_far is None else f"{total.so_far:.1f}"
    so_far = f"not final ({mean} so far)" if mean else "not final"
    return [total.student, total.name, *cells, mean if total.final else so_far]


def _name_and_weight(text: str) -> tuple[str, float]:
    if not (found := re.fullmatch(r"(.+)=(\d{1,6}(?:\.\d*)?|\.\d+)%?", text)):
        raise WrongCall(f'--weight takes ASSIGNMENT=NUMBER, such as 06=2, not "{text}".')
    return found[1], float(found[2])


def _require_csv(out: Path) -> None:
    if out.suffix.lower() not in ("", ".csv", ".txt"):
        raise WrongCall(f"The grades are written as CSV. Try --out {out.with_suffix('.csv')}")


def _sender_and_student(text: str) -> tuple[str, str]:
    sender, _, student = text.rpartition("=")
    if not sender or not student:
        raise WrongCall(f'--assign takes SENDER=STUDENT, such as 518204=mquill, not "{text}".')
    return sender, student


def _student_and_attempt(text: str) -> tuple[str, int | None]:
    student, equals, number = text.rpartition("=")
    if equals and not (number.isdecimal() and len(number) < 6 and int(number)):
        raise WrongCall(f'--take takes STUDENT or STUDENT=N, such as mquill=1, not "{text}".')
    return (student, int(number)) if equals else (text, None)


def _finish(report: "Report", next_command: str = "") -> None:
    say(report.summary)
    for heading, lines in (("Notes", report.notes), ("Needs you", report.problems)):
        if lines:
            say(f"\n{heading}:")
        for line in lines:
            # A file name can hold a line break, and must not pass for a line of ours.
            say(f"- {' '.join(line.splitlines())}")
    if next_command:
        say(f"\nNext: {next_command}")
    raise SystemExit(int(bool(report.problems)))
