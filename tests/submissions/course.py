"""A small assignment in arithmetic, and a marker for it that really runs the aligned cells."""

import contextlib
import copy
import io
import json
import zipfile
from types import SimpleNamespace

import nbformat
from nbgrader.utils import compute_checksum

from fitmark.submissions import read_submission
from tests.submissions.mangle import STUB, new_cell


def labelled(grade_id, source, cell_type="code", *, solution=False, points=None, task=False):
    tags = {"grade_id": grade_id, "solution": solution, "locked": not solution, "task": task}
    tags |= {"grade": points is not None and not task, "schema_version": 3}
    tags |= {} if points is None else {"points": points}
    cell = new_cell(source, cell_type) | {"id": grade_id, "metadata": {"nbgrader": tags}}
    tags["checksum"] = compute_checksum(nbformat.from_dict(cell))
    return cell


def text(cell_id, source):
    return new_cell(source, "markdown") | {"id": cell_id}


def question(name, prompt, check, stub=STUB):
    return [
        text(f"{name}-prompt", f"### {name.title()}\n\n{prompt}"),
        labelled(f"{name}-answer", stub, solution=True),
        labelled(name, check, points=1),
    ]


def written(name, prompt):
    return [
        text(f"{name}-prompt", f"### {name.title()}\n\n{prompt}"),
        labelled(name, "YOUR ANSWER HERE", "markdown", solution=True, points=2),
    ]


def notebook_of(*cells):
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": list(cells)}


OPENING = [
    text("title", "# Sums\n\nType your student id below, then run every cell in order."),
    new_cell('STUDENT_ID = ""') | {"id": "student-id"},
    labelled("setup", "import math\nmy = my_variant(STUDENT_ID)\nbase = my.base"),
]
RELEASE = notebook_of(
    *OPENING,
    *question("fit", "Add 1 to the base and call it `fit`.", 'check.model("fit")'),
    *question(
        "odds", "Double your result, as `odds`; then `p` is 3 more.", 'check.number("odds", "p")'
    ),
    *written("meaning", "Say in a sentence what the doubling shows."),
    text("example", "## A worked example\n\nThe same name can be used again."),
    new_cell("step = 10\nshown = base + step") | {"id": "example-code"},
    *question("again", "Now let `p` be the odds plus one step.", 'check.number("p")'),
    *question(
        "function",
        "Write `f`, which squares its argument.",
        "assert f(2) == 4\nassert f(3) == 9",
        stub="def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
    ),
    *question("last", "Take 7 from the latest probability, giving `gap`.", 'check.number("gap")'),
    *written("advice", "What would you tell the lender?"),
    text("closing", "## Handing in\n\nSave this file and upload it."),
)
ANSWERS = {
    "student-id": 'STUDENT_ID = "ab123"',
    "fit-answer": "one = 1\nfit = base + one",
    "odds-answer": "odds = fit * 2\np = odds + 3",
    "meaning": "Doubling shows that the odds grow faster than the base does.",
    "again-answer": "p = odds + step",
    "function-answer": "def f(x):\n    return x * x",
    "last-answer": "gap = math.floor(p) - 7",
    "advice": "I would tell them to lend less to people whose scores are low.",
}
RIGHT = {
    "fit": {"fit": 6},
    "odds": {"odds": 12, "p": 15},
    "again": {"p": 22},
    "function": {},
    "last": {"gap": 15},
}
FULL_MARKS = {*RIGHT, "meaning", "advice"}


def completed(release=RELEASE, **changes):
    """The notebook as a student hands it in. A keyword is a cell's id with _ for -."""
    notebook = copy.deepcopy(release)
    sources = ANSWERS | {key.replace("_", "-"): source for key, source in changes.items()}
    for cell in notebook["cells"]:
        if sources.get(cell["id"]) is not None:
            cell["source"] = sources[cell["id"]]
    return notebook


def index_of(cell_id, notebook=RELEASE):
    return [cell.get("id") for cell in notebook["cells"]].index(cell_id)


def as_bytes(content):
    return json.dumps(content, indent=1).encode() if isinstance(content, dict) else content


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def hand_in(folder, files, release=RELEASE):
    """`files` is a notebook, or the content of each file by its path."""
    for name, content in ({"hw.ipynb": files} if "cells" in files else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    submission = read_submission(folder, {"hw": release})
    assert "fault in fitmark" not in (submission.failure or "")
    if submission.failure is None:
        assert_well_formed(submission.notebooks["hw"], release)
    else:
        assert submission.notebooks == {}
    return submission


def assert_well_formed(cells, release):
    assert sorted(c.released for c in cells if c.released is not None) == list(
        range(len(release["cells"]))
    )
    for cell in cells:
        assert "\0" not in cell.source.encode().decode()
        if cell.released is not None:
            original = release["cells"][cell.released]
            tags = original["metadata"].get("nbgrader", {})
            assert not tags or cell.cell_type == original["cell_type"]
            assert not (tags.get("locked") or cell.untouched) or cell.source == original["source"]


def marks(submission, release=RELEASE):
    """The questions that are right, and the written answers that the marker would see."""
    ignore = SimpleNamespace(model=lambda *names: None, number=lambda *names: None)
    names = {"check": ignore, "my_variant": lambda text: SimpleNamespace(base=len(text))}
    earned = set()
    for cell in submission.notebooks["hw"]:
        original = {} if cell.released is None else release["cells"][cell.released]
        key = original.get("id")
        if key in ("meaning", "advice") and ANSWERS[key] in cell.source:
            earned.add(key)
        if cell.cell_type == "code" and not (cell.untouched and "YOUR CODE" in cell.source):
            with contextlib.suppress(Exception):
                exec(cell.source, names)
                if key in RIGHT and all(names[name] == v for name, v in RIGHT[key].items()):
                    earned.add(key)
    return earned


def needs_review(submission):
    return any(note.review for note in submission.notes)


def said(submission):
    return " ".join([submission.failure or "", *(note.text for note in submission.notes)])
