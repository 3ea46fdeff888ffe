"""The demo: a whole course, from release to the marking desk."""

import shlex
import sys
from pathlib import Path

import click

from fitmark.cli import summaries
from fitmark.cli.desk import open_the_desk
from fitmark.cli.options import jobs_option
from fitmark.cli.output import progress_bar, say
from fitmark.errors import FitmarkError


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="fitmark-demo")
@click.option("--assignment", default="02-binary-logit", show_default=True, help="The one to sit.")
@click.option("--students", type=click.IntRange(12, 5000), default=24, show_default=True)
@jobs_option
def demo(folder: Path, assignment: str, students: int, jobs: int | None) -> None:
    """Make a course in DIR, have a simulated class sit an assignment, and grade it."""
    from fitmark.course.preparing.new_course import init_course

    is_demo = folder / ".fitmark" / "demo"
    if not is_demo.exists():
        init_course(folder)
        is_demo.parent.mkdir(exist_ok=True)
        is_demo.touch()

    from fitmark.assignments.assignment import load_assignment
    from fitmark.assignments.folder import Course
    from fitmark.course.grading.grade import grade
    from fitmark.course.handback.report import write_report
    from fitmark.course.preparing.release import release
    from fitmark.course.running import Runner
    from fitmark.demo.simulate import ERRING, cast, simulate_class

    course = Course.open(folder)
    name = course.find_assignment(assignment)
    say(f"Releasing {name} in {folder}.")
    # Simulated work is trusted; anything else that is found in the folder is not.
    simulated_only = set(course.students_with_work(name)) <= cast(students).keys()
    with Runner(course, jobs, trusted=simulated_only) as runner:
        with progress_bar() as bar:
            found = release(course, name, runner, bar)
        summaries.print_verification(found)
        if not found.ok:
            raise FitmarkError("Nothing was released.")
        personas = simulate_class(course, load_assignment(course, name), students)
        say(f"\n{students} simulated students hand in their notebooks.\n")
        with progress_bar() as bar:
            graded = grade(course, name, runner, progress=bar)
    summaries.print_results(graded.results, {s: each.story for s, each in personas.items()})
    example = next((s for s, each in personas.items() if each is ERRING), "s008")
    page = min(course.feedback(example, name).glob("*.html"))
    say(f"\nOpen a feedback page:   {summaries.short(page)}")
    say(f"Open the class report:  {summaries.short(write_report(course, name))}")
    say(f"Mark at the desk:       cd {shlex.quote(str(folder))} && fitmark mark")
    if (
        sys.stdin.isatty()
        and sys.stdout.isatty()
        and click.confirm("\nOpen the marking desk now?", True)
    ):
        open_the_desk(course, name)
