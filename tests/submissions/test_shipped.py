"""The shipped assignments, which are long and share much of their text."""

import copy
import json
import random
import re
from itertools import groupby
from pathlib import Path

import pytest

from fitmark.submissions.code import names_in, statements
from tests.submissions.course import hand_in, needs_review
from tests.submissions.mangle import HARMLESS, STUB, mangle, role, strip_everything

SOURCES = sorted((Path(__file__).parents[2] / "source").glob("*/*.ipynb"))
HIDDEN = re.compile(r"\n?(###|===) BEGIN (HIDDEN TESTS|MARK SCHEME).*END \2[^\n]*", re.DOTALL)
each_assignment = pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)


def release_and_solution(path):
    solution = json.loads(path.read_bytes())
    for cell in solution["cells"]:
        cell["source"] = HIDDEN.sub("", "".join(cell["source"]))
    release = copy.deepcopy(solution)
    for blank, solved in zip(release["cells"], solution["cells"], strict=True):
        if role(blank) == "answer":
            blank["source"] = STUB if blank["cell_type"] == "code" else "YOUR ANSWER HERE"
        solved["source"] = solved["source"].replace('STUDENT_ID = ""', 'STUDENT_ID = "ab123"')
    return release, solution


def traced(submission, release):
    """What each test would see. A value stands for the statements and inputs that made it."""
    values, seen = {}, {}
    # A cell that is run twice running, and could then differ, asks for review.
    for _, (cell, *_) in groupby(submission.notebooks["hw"], key=lambda cell: cell.source):
        names = names_in(cell.source)
        if cell.released is not None and role(release["cells"][cell.released]) == "test":
            seen[cell.released] = {name: values.get(name) for name in names.checked}
        elif cell.cell_type == "code" and names.parses:
            for statement in statements(cell.source):
                if statement.startswith("raise"):
                    break
                step = names_in(statement)
                value = hash((statement, *(values.get(name) for name in sorted(step.uses))))
                values |= dict.fromkeys(step.sets | step.blanks, value)
    return seen


@each_assignment
def test_the_solution_gets_no_notes_however_much_is_left_blank(tmp_path, path):
    release, solution = release_and_solution(path)
    rng = random.Random(0)
    for share in (0, 0.2, 0.5, 0.8):
        pairs = zip(release["cells"], solution["cells"], strict=True)
        cells = [blank if rng.random() < share else solved for blank, solved in pairs]
        submission = hand_in(tmp_path, solution | {"cells": cells}, release)
        assert submission.notes == ()
        assert [cell.released for cell in submission.notebooks["hw"]] == list(range(len(cells)))


@each_assignment
def test_no_other_assignment_is_mistaken_for_it(tmp_path, path):
    release, _ = release_and_solution(path)
    for other in set(SOURCES) - {path}:
        _, solution = release_and_solution(other)
        assert "another assignment" in hand_in(tmp_path, solution, release).failure
        strip_everything(solution, random.Random(0))
        assert "another assignment" in hand_in(tmp_path, solution, release).failure


@each_assignment
def test_tests_see_the_same_values_after_mangling(tmp_path, path):
    release, solution = release_and_solution(path)
    right = traced(hand_in(tmp_path, solution, release), release)
    assert all(None not in values.values() for values in right.values())
    for seed, mangler in enumerate(HARMLESS):
        notebook, applied = mangle(solution, random.Random(seed), 1, [mangler])
        submission = hand_in(tmp_path, notebook, release)
        assert (traced(submission, release), needs_review(submission)) == (right, False), applied
    for seed in range(10):
        notebook, applied = mangle(solution, random.Random(seed), 6)
        submission = hand_in(tmp_path, notebook, release)
        assert traced(submission, release) == right or needs_review(submission), (seed, applied)
