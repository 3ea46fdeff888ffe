"""Follows docs/tutorial.md, using the page's own commands and cells."""

import contextlib
import json
import re
import shutil
import subprocess

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell

from fitmark.cli import main
from tests.course.builder import REPO, command, environment

PAGE = (REPO / "docs" / "tutorial.md").read_text(encoding="utf-8")
CELL = (
    r"\*\*(\w+) cell\*\*(?:, Type \*(.+)\*, ID `(.+)`(?:, Points (\d))?)?"
    r"\n\n```\w+\n((?s:.*?))\n```"
)
TYPES = {
    "Autograded answer": {"solution": True},
    "Autograded tests": {"grade": True, "locked": True},
}
SET_UP, VERIFY, RELEASE = re.findall(r"```sh\n(.*?)\n```", PAGE, re.S)
DRAFTED, IN_KERNEL, FAILURE, SUCCESS = re.findall(r"```text\n(.*?)\n```", PAGE, re.S)


def cells(fixed):
    for kind, cell_type, name, points, source in re.findall(CELL, PAGE):
        source = re.sub(r"\b6\b", "12", source) if fixed else source
        cell = new_markdown_cell(source) if kind == "Markdown" else new_code_cell(source)
        if cell_type:
            flags = {"grade": False, "solution": False, "locked": False} | TYPES[cell_type]
            flags |= {"points": int(points)} if points else {}
            cell.metadata.nbgrader = flags | {"grade_id": name, "schema_version": 3}
        yield cell


def save(course, fixed):
    notebook = nbformat.read(course.parent / "draft.ipynb", 4)
    notebook.cells += cells(fixed)
    nbformat.write(notebook, course / "source" / "wine" / "wine.ipynb")
    return notebook


def run(course, line, status=0):
    with contextlib.chdir(course):
        done = CliRunner().invoke(main, line.removeprefix("fitmark "), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stdout


def shows(quoted, output):
    return " ".join(quoted.split()) in " ".join(output.split())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    env = environment(folder / "home")
    assert shows(
        DRAFTED, subprocess.check_output(["sh", "-ec", SET_UP], cwd=folder, env=env, text=True)
    )
    shutil.copy(folder / "my-course" / "source" / "wine" / "wine.ipynb", folder / "draft.ipynb")
    return folder / "my-course"


def test_the_kernel_and_verify_show_the_fault_as_the_page_says(course):
    save(course, fixed=False)
    path = course / "source" / "wine" / "wine.ipynb"
    command(course, "nbconvert", "--execute", "--inplace", path)
    last = nbformat.read(path, 4).cells[-1]
    assert shows(IN_KERNEL, "".join(output.text for output in last.outputs))
    assert shows(FAILURE, run(course, VERIFY, status=1))


def test_the_fixed_question_is_released_and_charges_a_probit_once(course):
    source = save(course, fixed=True)
    assert shows(SUCCESS, run(course, RELEASE))

    handed_out = course / "release" / "wine" / "wine.ipynb"
    assert "key.expect" not in handed_out.read_text()
    notebook = nbformat.read(handed_out, 4)
    for cell, solved in zip(notebook.cells, source.cells, strict=True):
        cell.source = cell.source.replace('STUDENT_ID = ""', 'STUDENT_ID = "s1"')
        if "BEGIN SOLUTION" in solved.source:
            cell.source = solved.source.partition("### BEGIN MARK")[0].replace(
                "smf.logit", "smf.probit"
            )
    folder = course / "submitted" / "s1" / "wine"
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "wine.ipynb")
    run(course, "fitmark grade wine")
    (result,) = json.loads(run(course, "fitmark results wine --json"))
    outcomes = {question["id"]: question["outcome"] for question in result["questions"]}
    assert (outcomes.pop("fit"), outcomes.pop("note")) == ("mistake", "manual")
    assert outcomes["another-wine"] == "follow_through"
    assert set(outcomes.values()) == {"correct", "follow_through"}
