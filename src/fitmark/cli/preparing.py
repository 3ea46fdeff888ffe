"""Commands for getting assignments to students."""

import shlex
from pathlib import Path

import click

from fitmark.cli.options import assignment_argument, jobs_option, open_assignment, open_course
from fitmark.cli.output import progress_bar, say
from fitmark.cli.summaries import print_verification, print_verifications_json, short
from fitmark.errors import FitmarkError, WrongCall


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Leave out the shipped assignments.")
@click.option(
    "--from",
    "old",
    metavar="OLD",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Start next term with this course's sources and settings, but no students or deadlines.",
)
def init(folder: Path, empty: bool, old: Path | None) -> None:
    """Start a new course in DIR, with the shipped assignments."""
    from fitmark.assignments.folder import Course
    from fitmark.course.preparing.new_course import init_course, init_next_term

    if empty and old:
        raise WrongCall("Give --empty or --from, not both.")
    if old:
        for advice in init_next_term(folder, Course.open(old)):
            say(advice)
    else:
        init_course(folder, empty)
    say(f"Made a course in {folder}. Keep it private: source/ holds the solutions.")
    say(f"Next: cd {shlex.quote(str(folder))} && fitmark {'new --help' if empty else 'status'}")


@click.command()
@click.argument("assignment", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a list, one object per assignment.")
@jobs_option
def verify(assignment: str | None, as_json: bool, jobs: int | None) -> None:
    """Prove that ASSIGNMENT, or every assignment, marks correctly.

    On every variant: the solutions earn full marks, rounded work passes, each listed mistake is
    told apart, and the reference fits are sound. A blank earns nothing, and the release holds no
    solution or key.
    """
    from fitmark.assignments.assignment import load_assignment
    from fitmark.course.preparing import verify as verifying
    from fitmark.course.running import Runner

    course = open_course()
    names = [course.find_assignment(assignment)] if assignment else course.assignments()
    if not names:
        raise FitmarkError(f"There is no assignment to verify in {course.source('')}.")
    all_found = []
    # The only code that runs is the instructor's own.
    with Runner(course, jobs, trusted=True) as runner:
        for name in names:
            try:
                with progress_bar() as bar:
                    found = verifying.verify(course, load_assignment(course, name), runner, bar)
            except FitmarkError as error:
                found = verifying.Verification(name, problems=[str(error)])
            all_found.append(found)
            if not as_json:
                print_verification(found)
    if as_json:
        print_verifications_json(all_found)
    raise SystemExit(0 if all(found.ok for found in all_found) else 1)


@click.command()
@assignment_argument
@click.option("--redraw", is_flag=True, help="Draw new variants. Students' numbers will change.")
@jobs_option
def release(assignment: str, redraw: bool, jobs: int | None) -> None:
    """Verify ASSIGNMENT and write the students' version to release/.

    Where nbgrader's exchange is set up, it is published there too.
    """
    from fitmark.assignments.exposure import refuse_if_exposed
    from fitmark.course import exchange
    from fitmark.course.preparing import release as releasing
    from fitmark.course.running import Runner

    course, name = open_assignment(assignment)
    if exchange.has_exchange(course):
        refuse_if_exposed(course, name)
    with Runner(course, jobs, trusted=True) as runner, progress_bar() as bar:
        found = releasing.release(course, name, runner, bar, redraw)
    print_verification(found)
    if not found.ok:
        raise FitmarkError("Nothing was released. Put these right in source/, then try again.")
    say(f"Released {', '.join(found.released)}.")
    if exchange.has_exchange(course):
        exchange.publish_assignment(course, name)
        say(f"Published in the exchange. After the deadline: nbgrader collect {shlex.quote(name)}")
    else:
        say(f"Hand out the whole of {short(course.release(name))}.")


@click.command()
@assignment_argument
def practice(assignment: str) -> None:
    """Write a folder in which students practise ASSIGNMENT with instant marking.

    The folder holds the assignment's keys, so the assignment must have closed.
    """
    from fitmark.course.preparing.practice_folder import write_practice

    folder = write_practice(*open_assignment(assignment))
    say(f"Hand out the whole of {short(folder)}. Whoever has it can work out every answer.")
