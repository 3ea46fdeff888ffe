"""Commands for marking a class and handing work back."""

import shlex

import click

from fitmark.cli import summaries
from fitmark.cli.options import assignment_argument, jobs_option, open_assignment, open_course
from fitmark.cli.output import progress_bar, say, table
from fitmark.errors import FitmarkError


@click.command()
@assignment_argument
@jobs_option
@click.option("--force", is_flag=True, help="Run every notebook again. Hand marks are kept.")
@click.option("--scheduler", metavar="ADDRESS", help="Run notebooks on this Dask cluster.")
@click.option(
    "--trust-submissions",
    is_flag=True,
    help="Where this system cannot confine students' code, run it all the same, with your rights.",
)
def grade(
    assignment: str, jobs: int | None, force: bool, scheduler: str | None, trust_submissions: bool
) -> None:
    """Grade what is in submitted/, and write feedback.

    Run it again at any time: it notices new work and changed keys, data, points and deadlines,
    does only what is needed, and says whose marks moved.
    """
    from fitmark.course.grading import grade as grading
    from fitmark.course.running import Runner
    from fitmark.course.status import settings_that_match_nothing
    from fitmark.runner import Unconfined

    course, name = open_assignment(assignment)
    if not course.students_with_work(name):
        raise FitmarkError(
            f"There is no work in submitted/<student>/{name}/. Bring it in with "
            f"`fitmark import {shlex.quote(name)} ZIP --roster FILE` or "
            f"`nbgrader collect {shlex.quote(name)}`."
        )
    try:
        with Runner(course, jobs, scheduler, trust_submissions) as runner, progress_bar() as bar:
            graded = grading.grade(course, name, runner, force, bar)
    except Unconfined as error:
        raise FitmarkError(f"{error} To say so once, add --trust-submissions.") from error
    summaries.print_results(graded.results)
    say()
    summaries.print_changes(graded)
    unmatched = settings_that_match_nothing(course)
    for text in unmatched:
        say(text)
    overview = f"fitmark report {shlex.quote(name)}"
    say(f"Feedback is in feedback/<student>/{name}/. For an overview: {overview}")
    raise SystemExit(int(summaries.needs_a_look(graded.results) or bool(unmatched)))


@click.command()
@assignment_argument
@click.option("--json", "as_json", is_flag=True, help="Print a list, one object per student.")
@click.option(
    "--reviewed", metavar="STUDENT", multiple=True, help="You have looked: clear their `review`."
)
@click.option("--history", is_flag=True, help="List every hand mark and repair, with who and when.")
def results(assignment: str, as_json: bool, reviewed: tuple[str, ...], history: bool) -> None:
    """Show the marks for ASSIGNMENT, and who needs a look."""
    from fitmark.gradebook import standing

    course, name = open_assignment(assignment)
    for student in reviewed:
        standing.clear_review(course, name, student)
    if history:
        summaries.print_history(course, name)
        return
    found = standing.class_results(course, name)
    if as_json:
        summaries.print_results_json(found)
    elif found:
        summaries.print_results(found)
    else:
        say("Nobody has handed in work yet, and there is no roster.")
    standing.require_current(course, name)
    raise SystemExit(int(summaries.needs_a_look(found)))


@click.command()
@assignment_argument
@click.option("--solutions", is_flag=True, help="Add worked solutions, once it has closed.")
@click.option("--release", is_flag=True, help="Hand the pages back through nbgrader's exchange.")
def feedback(assignment: str, solutions: bool, release: bool) -> None:
    """Rebuild the feedback pages, with the latest hand marks and comments."""
    from fitmark.course import exchange
    from fitmark.course.handback.feedback import refresh_feedback

    course, name = open_assignment(assignment)
    with progress_bar() as bar:
        found = refresh_feedback(course, name, solutions, bar)
    students = course.students_with_work(name)
    say(f"Wrote feedback for {len(students)} students in feedback/<student>/{name}/.")
    if waiting := sum(bool(result.waiting) for result in found):
        say(f"{waiting} of the pages say that an answer still waits for a hand mark.")
    if not release:
        return
    by_lms = f"fitmark export {shlex.quote(name)} --to LMS --out FILE --feedback ZIP"
    if not exchange.has_exchange(course):
        raise FitmarkError(f"This course has no exchange. For an LMS, use `{by_lms}`.")
    held = [result.student for result in found if result.status == "review"]
    ready = [each for each in students if each not in held]
    left = [each for each in ready if not exchange.publish_feedback(course, name, each)]
    say(f"Handed back {len(ready) - len(left)} through the exchange.")
    if held:
        say(f"Kept back until their review is cleared: {', '.join(held)}.")
    if left:
        raise FitmarkError(f"{', '.join(left)} did not hand in through it. Use `{by_lms}`.")
    raise SystemExit(int(bool(held)))


@click.command()
@assignment_argument
def report(assignment: str) -> None:
    """Write the class report: who needs a look, and what to teach again."""
    from fitmark.course.handback.report import write_report

    say(f"Open {summaries.short(write_report(*open_assignment(assignment)))}")


@click.command()
def status() -> None:
    """Show where every assignment stands, and the next command to run."""
    from fitmark.course.status import course_status, settings_that_match_nothing

    course = open_course()
    stages = course_status(course)
    table(["Assignment", "State", "Next"], [(s.assignment, s.state, s.next) for s in stages])
    for text in settings_that_match_nothing(course):
        say(text)
