"""The same assignment with plain `assert_allclose` tests, under nbgrader."""

import os
import shutil
from pathlib import Path

import nbformat

from benchmarks.timing import ONE_THREAD, Cost, measure
from benchmarks.workloads import hand_in
from fitmark import marking
from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.files import write_folder
from fitmark.gradebook.database import open_gradebook

# Plain tests hold one set of numbers, so every student gets this id's variant.
_SHARED_ID = "peer"


def _plain_tests(course: Course, assignment: Assignment) -> dict[str, list[str]]:
    assert assignment.pool
    keys = Keys(assignment, course.state / "cache")
    key = keys.of(assignment.notebooks[0], assignment.pool.number_for(_SHARED_ID))
    return {name: list(map(_assertion, each)) for name, each in marking.all_expected(key).items()}


def _assertion(landing: marking.ExpectedValues) -> str:
    if landing.kind == "model":
        return f"assert len({landing.variable}.params)"
    if landing.kind == "choice":
        return f"assert sorted({landing.variable}) == {sorted(landing.right)}"
    right = list(landing.right.values()) if isinstance(landing.right, dict) else landing.right
    return f"np.testing.assert_allclose({landing.variable}, {right!r}, rtol=2e-3)"


def _peer_course(course: Course, assignment: Assignment, root: Path) -> Course:
    folder = root / "source" / assignment.name
    write_folder(folder, assignment.working_files)
    (root / "nbgrader_config.py").write_text("c.ClearMarkScheme.enforce_metadata = False\n")
    name = f"{assignment.notebooks[0].name}.ipynb"
    notebook, tests = nbformat.read(assignment.folder / name, 4), _plain_tests(course, assignment)
    for cell in notebook.cells:
        if lines := tests.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
            cell.source = "\n".join(["### BEGIN HIDDEN TESTS", *lines, "### END HIDDEN TESTS"])
    nbformat.write(notebook, folder / name)
    return Course.open(root)


def nbgrader_costs(
    course: Course, assignment: Assignment, root: Path, count: int, scale: float
) -> dict[str, Cost]:
    """Autograde and feedback, with nbgrader's defaults and at its best."""
    peer, name = _peer_course(course, assignment, root), assignment.name
    deserved = hand_in(peer, assignment, count, _SHARED_ID)
    students, cores = list(deserved), os.cpu_count() or 1
    shares = [[s for at, s in enumerate(students) if at % cores != core] for core in range(cores)]
    costs = {}
    for label, excluded, extra in (("defaults", [[]], {}), ("at its best", shares, ONE_THREAD)):
        for leftover in ("autograded", "feedback", "release"):
            shutil.rmtree(root / leftover, ignore_errors=True)
        (root / "gradebook.db").unlink(missing_ok=True)
        measure(root, ["-m", "nbgrader", "generate_assignment", name])
        cost = start_up = Cost(0, 0)
        for step in ("autograde", "generate_feedback"):
            base = ["-m", "nbgrader", step, name]
            option = "--CourseDirectory.student_id_exclude="
            cost += measure(root, *([*base, option + ",".join(e)] for e in excluded), extra=extra)
            # Run again, it finds nothing to do.
            start_up += measure(root, *[base] * len(excluded), extra=extra)
        with open_gradebook(peer) as gradebook:
            marks = {each: gradebook.find_submission(name, each).score for each in students}
        assert marks == deserved, (marks, deserved)
        costs[f"nbgrader, {label}"] = cost.scaled(scale, start_up)
    return costs
