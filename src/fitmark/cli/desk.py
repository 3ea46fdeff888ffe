"""`fitmark mark`: the marking desk, and shares of its work for markers elsewhere."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fitmark.cli.output import say
from fitmark.cli.summaries import short
from fitmark.errors import FitmarkError, WrongCall

if TYPE_CHECKING:
    from fitmark.assignments.folder import Course
    from fitmark.desk.marking_desk import MarkingDesk

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("assignment", required=False)
@click.option("--marker", default="", metavar="NAME", help="Who is marking. [default: your login]")
@click.option("--port", type=click.IntRange(0, 65535), help="The port on this machine to use.")
@click.option("--no-browser", is_flag=True, help="Only print the desk's address.")
@click.option(
    "--share",
    "markers",
    multiple=True,
    metavar="NAME",
    help="Write this marker's share as one file. Repeat it to split the work.",
)
@click.option("--question", "questions", multiple=True, metavar="ID", help="Share only this one.")
@click.option("--answers", "most", type=click.IntRange(1), metavar="N", help="The most in a share.")
@click.option("--take", "files", multiple=True, type=_FILE, help="Take a marker's saved marks.")
def mark(
    assignment: str | None,
    marker: str,
    port: int | None,
    no_browser: bool,
    markers: tuple[str, ...],
    questions: tuple[str, ...],
    most: int | None,
    files: tuple[Path, ...],
) -> None:
    """Open the marking desk, for all that waits for a person.

    With no ASSIGNMENT, it is the one that was graded last.
    """
    from fitmark.assignments.folder import Course

    if (questions or most) and not markers:
        raise WrongCall("--question and --answers say what goes into a share. Add --share NAME.")
    if not all(0 < len(name.strip()) <= 60 for name in markers) or len(marker) > 60:
        raise WrongCall("A marker's name has from 1 to 60 characters.")
    course = Course.open()
    name = None if assignment is None else course.find_assignment(assignment)
    refused = sum(_take(course, name, path) for path in files)
    if markers:
        _share(course, name or _graded_last(course), markers, questions, most)
    elif not files:
        open_the_desk(course, name or _graded_last(course), marker, port, not no_browser)
    if refused:
        raise SystemExit(1)


def open_the_desk(
    course: "Course", name: str, marker: str = "", port: int | None = None, browser: bool = True
) -> None:
    from fitmark.desk.handlers import desk_path, make_known

    # A browser cannot reach a port of a hub's machine, but it can reach the user's own server.
    if (prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX")) and port is None:
        make_known(course.root)
        hub = os.environ.get("JUPYTERHUB_PUBLIC_URL") or prefix
        say(f"Open the desk on your hub, at {hub.rstrip('/')}/{desk_path(course.root, name)}")
        return

    from fitmark.desk.serving import serve

    def announce(address: str) -> None:
        say(f"The marking desk for {name} is at\n\n    {address}\n")
        say("Each mark is saved as you give it. Press Ctrl-C to close the desk.")

    serve(course.root, name, marker, port, browser, announce)
    say(f"\nThe desk is closed. `fitmark feedback {shlex.quote(name)}` updates the pages.")


def _graded_last(course: "Course") -> str:
    times = {
        name: max(folder.stat().st_mtime_ns for folder in folders)
        for name in course.assignments()
        for students in [course.students_with_work(name)]
        if (folders := [f for s in students if (f := course.autograded(s, name)).is_dir()])
    }
    handed_in = [name for name in course.assignments() if course.students_with_work(name)]
    if not handed_in:
        raise FitmarkError("There is nothing to mark yet. Run `fitmark grade` first.")
    return max(handed_in, key=lambda name: times.get(name, 0))


@contextmanager
def _desk(course: "Course", name: str) -> Iterator["MarkingDesk"]:
    from fitmark.desk.marking_desk import MarkingDesk
    from fitmark.gradebook.database import open_gradebook

    with open_gradebook(course) as gradebook:
        yield MarkingDesk(course, gradebook, name)


def _share(
    course: "Course",
    name: str,
    markers: tuple[str, ...],
    questions: tuple[str, ...],
    most: int | None,
) -> None:
    from fitmark.desk.shares import write_shares
    from fitmark.gradebook.standing import require_current
    from fitmark.reports.rendering import counted

    require_current(course, name)
    with _desk(course, name) as desk:
        names = list(dict.fromkeys(each.strip() for each in markers))
        for path, count in write_shares(desk, names, questions, most):
            say(f"{short(path)} has {counted(count, 'answer')}.")
    say("Send each marker their file. When their marks come back, run `fitmark mark --take FILE`.")


def _take(course: "Course", name: str | None, path: Path) -> int:
    from fitmark.desk.shares import read_saved, take_back
    from fitmark.reports.rendering import counted

    share, saved = read_saved(course, path)
    if name not in (None, share.assignment):
        raise WrongCall(f"{path} holds marks for {share.assignment}, not {name}.")
    with _desk(course, course.find_assignment(share.assignment)) as desk:
        taken = take_back(desk, share, saved)
    say(
        f"Took {counted(taken.saved, 'mark')} from {share.marker}."
        + f" {taken.already} had been taken before." * bool(taken.already)
        + f" They still have {counted(taken.left, 'answer')} to mark." * bool(taken.left)
    )
    for reason in taken.refused:
        say(f"Not applied: {reason}")
    return len(taken.refused)
