"""Runs every measurement side by side and prints them as Markdown. Keep the machine idle."""

import json
import os
import platform
import tempfile
from pathlib import Path

import click

from benchmarks import peers, workloads
from benchmarks.timing import NOTEBOOKS, ONE_THREAD, WRITER, Cost, measure
from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course

_OPEN_GRADEBOOK = "import nbgrader.api as api; api.Gradebook('sqlite:///gradebook.db').close()"


def fitmark(course: Course, *words: str, container: str = "none") -> Cost:
    return measure(course.root, ["-m", "fitmark", *words], extra={"FITMARK_CONTAINER": container})


def grade_and_check(
    course: Course, name: str, deserved: dict[str, float], container: str = "none"
) -> Cost:
    cost = fitmark(course, "grade", name, container=container)
    results = json.loads(fitmark(course, "results", name, "--json").output)
    assert {each["student"]: each["score"] for each in results} == deserved
    return cost


def edit(course: Course, name: str, old: str, new: str) -> None:
    (path,) = course.source(name).glob("*.ipynb")
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def row(label: str, cost: Cost, floor: Cost, ours: Cost) -> None:
    ratios = f"{cost.cpu / floor.cpu:.2f} | {cost.wall / ours.wall:.2f}"
    click.echo(f"| {label} | {cost.wall:.1f} | {cost.cpu:.1f} | {ratios} |")


def print_profile(ours: Cost, floor: Cost, students: int) -> None:
    stages = {"The students' cells, as in the floor": floor.cpu} | ours.stages
    stages[NOTEBOOKS] -= floor.cpu
    stages["The rest of the machine"] = ours.cpu - sum(stages.values())
    click.echo("\n| Where `fitmark grade` spends its CPU | ms for each submission | ÷ floor |")
    click.echo("|---|---:|---:|")
    for label, cpu in stages.items():
        click.echo(f"| {label} | {1000 * cpu / students:.0f} | {cpu / floor.cpu:.2f} |")


def print_sizing(cost: Cost, start_up: float, students: int) -> None:
    writer = cost.stages[WRITER]
    click.echo(
        f"\n{students} submissions: {cost.wall / students:.3f} s each. The one writer takes "
        f"{1000 * (writer - start_up) / students:.1f} ms of CPU for each, or "
        f"{1000 * writer / students:.1f} ms with its {start_up:.1f} s of start-up. "
        f"It and its workers peak at {cost.memory_mb:.0f} MB together."
    )


def in_a_container(root: Path, workload: str, students: int, engine: str) -> Cost:
    course, name = workloads.make_course(root, workload), workloads.NAMES[workload]
    fitmark(course, "release", name)
    assignment = load_assignment(course, name)
    # The image is built once, for a first student, and is not timed.
    grade_and_check(course, name, workloads.hand_in(course, assignment, 1), engine)
    return grade_and_check(course, name, workloads.hand_in(course, assignment, students), engine)


def status_with_side_files(course: Course, name: str, count: int) -> Cost:
    """Each student has handed in this many small files beside the notebook."""
    for student in course.students_with_work(name):
        for number in range(count):
            (course.submitted(student, name) / f"{number}.txt").write_text(student * 100)
    return fitmark(course, "status")


def run_workload(
    root: Path, workload: str, students: int, peer_students: int, large: int, engine: str | None
) -> None:
    course, name = workloads.make_course(root / "fitmark", workload), workloads.NAMES[workload]
    fitmark(course, "release", name)
    assignment = load_assignment(course, name)
    start_up = fitmark(course, "results", name).stages[WRITER]  # Of nobody, so far.
    deserved = workloads.hand_in(course, assignment, students)
    notebooks = [str(next(course.submitted(each, name).iterdir())) for each in deserved]
    run = measure(course.release(name), ["-m", "benchmarks.floor", *notebooks], extra=ONE_THREAD)
    wall, cpu = map(float, run.output.split())
    floor, ours = Cost(wall, cpu), grade_and_check(course, name, deserved)

    click.echo(
        f"\n| {workload}, {students} submissions | Wall s | CPU s | CPU ÷ floor | Wall ÷ fitmark |"
    )
    click.echo("|---|---:|---:|---:|---:|")
    row("Floor, on one core", floor, floor, ours)
    row("`fitmark grade`", ours, floor, ours)
    if engine:
        contained = in_a_container(root / "contained", workload, students, engine)
        row(f"`fitmark grade` in a {engine} container", contained, floor, ours)
    if peer_students:
        sample = peer_students, students / peer_students
        costs = peers.nbgrader_costs(course, assignment, root / "nbgrader", *sample)
        for label, cost in costs.items():
            row(f"{label}, scaled from {peer_students}", cost, floor, ours)
    row("`grade`, nothing to do", fitmark(course, "grade", name), floor, ours)
    row("`results`", fitmark(course, "results", name), floor, ours)
    row("`status`", fitmark(course, "status"), floor, ours)
    row("Opening the gradebook", measure(course.root, ["-c", _OPEN_GRADEBOOK]), floor, ours)
    row("`--help`", fitmark(course, "--help"), floor, ours)
    edit(course, name, "by_hand=True", "by_hand=False")
    row("Regrade, a key changed", grade_and_check(course, name, deserved), floor, ours)
    edit(course, name, '"points": 1,', '"points": 2,')
    row("Regrade, points changed", fitmark(course, "grade", name), floor, ours)
    for count in (10, 100):
        cost = status_with_side_files(course, name, count)
        row(f"`status`, {count} side files each", cost, floor, ours)
    print_profile(ours, floor, students)
    print_sizing(ours, start_up, students)

    if large:
        course = workloads.make_course(root / "large", workload)
        fitmark(course, "release", name)
        deserved = workloads.hand_in(course, load_assignment(course, name), large)
        print_sizing(grade_and_check(course, name, deserved), start_up, large)


@click.command(help=__doc__)
@click.option("--workload", "chosen", multiple=True, type=click.Choice(list(workloads.NAMES)))
@click.option("--students", default=200, show_default=True)
@click.option("--peer-students", default=10, show_default=True, help="0 leaves the peers out.")
@click.option("--large", default=2000, show_default=True, help="For `typical`. 0 leaves it out.")
@click.option("--container", type=click.Choice(["docker", "podman"]), help="Time this too.")
def main(
    chosen: tuple[str, ...], students: int, peer_students: int, large: int, container: str | None
) -> None:
    click.echo(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    for workload in chosen or workloads.NAMES:
        with tempfile.TemporaryDirectory() as root:
            size = large if workload == "typical" else 0
            run_workload(Path(root), workload, students, peer_students, size, container)


main()
