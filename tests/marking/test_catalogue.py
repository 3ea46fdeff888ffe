"""What must hold for every quantity."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from fitmark import key
from fitmark.answers import capture
from fitmark.calculation.mistakes import TITLES
from fitmark.marking import Response, all_expected, audit, mark, ranges, sentences
from fitmark.marking.fits.explanations import SENTENCES
from tests.marking.catalogue import ANSWERS, LINES, catalogue

SOURCE = Path(__file__).parents[2] / "src"
MODELS = {
    n
    for n in key.__all__
    if getattr(getattr(key, n), "__module__", "").endswith(("_models", "published"))
}
NOT_NUMBERS = {
    "answer",
    "choice",
    "choices",
    "data",
    "expect",
    "label",
    "mistake",
    "quantity",
    "require",
}


@cache
def every_landing():
    return all_expected(catalogue())


def marked(name, value):
    return mark(catalogue(), [Response(name, {name: capture(value)})])[name]


def defined_mistakes():
    answers = (question.expectations[0].answer for question in catalogue().questions.values())
    return [mistake for answer in answers for step in answer.tree for mistake in step.mistakes]


def test_the_catalogue_is_complete_and_passes_its_audit():
    used = set(re.findall(r"(\w+)\(", ANSWERS))
    assert set(key.__all__) - MODELS - NOT_NUMBERS <= used
    general = {each[0] for each in vars(sentences).values() if isinstance(each, tuple)}
    defined = {mistake.name for mistake in defined_mistakes()}
    assert defined | general | SENTENCES.keys() <= TITLES.keys()
    source = "".join(p.read_text() for p in SOURCE.rglob("*.py") if p.name != "mistakes.py")
    assert [name for name in TITLES.keys() - defined if f'"{name}"' not in source] == []
    assert audit(catalogue()).problems == []


@pytest.mark.parametrize("name", LINES)
def test_right_and_rounded_pass_and_each_mistake_is_named(name):
    found = every_landing()[name][0]
    assert marked(name, found.right).outcome == marked(name, found.rounded).outcome == "correct"
    if found.kind == "number":
        assert found.low <= found.right <= found.high
        assert found.high - found.low <= 0.3 * abs(found.right)
    for mistake, value in found.mistakes.items():
        verdict = marked(name, value)
        assert (verdict.mistake, verdict.credit < 1) == (mistake, True)
        if found.kind == "number" and found.right % 1 and not np.isclose(value, -found.right):
            assert f"{abs(found.right):.3g}" not in re.findall(
                r"[\d.]*\d", verdict.parts[0].message
            )
    assert marked(name, np.array(found.right) * 1.37 + 0.011).credit == 0


def test_every_worked_step_is_filled_in():
    for name in LINES:
        steps = catalogue().worked(name)
        assert steps, name
        for step in steps:
            assert step.count("$") % 2 == 0, step
            assert not re.search(r"(?<!mathrm)\{[a-z_]+\}", step), step


def test_sentences_have_not_changed():
    """Run with UPDATE_SNAPSHOTS=1 to accept new wording."""
    lines = sorted({f"{each.name} ({each.title}): {each.sentence}" for each in defined_mistakes()})
    lines += [
        "",
        *(str(value) for name, value in vars(sentences).items() if name.isupper()),
        sentences.follow_through(["fit", "eta"]),
        sentences.repeated(["matrix"]),
        sentences.nothing_to_do(["odds"]),
        sentences.from_own(["eta"]).strip(),
        sentences.entries(1, 3, ["low", "high"]),
        sentences.unreadable("p", sentences.wrong_size((3,), (2, 2))),
        sentences.unanswered("p"),
        sentences.failed("p", "ZeroDivisionError: division by zero", None),
        sentences.failed("p", "NameError", "odds"),
        sentences.not_by_hand("predict"),
        sentences.ticks([("b", "A reason.")], 1, []),
    ]
    snapshot = Path(__file__).with_name("sentences.txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text("\n".join(lines) + "\n")
    assert lines == snapshot.read_text().splitlines()


def test_ranges_are_those_of_the_single_numbers():
    assert ranges(catalogue()) == {
        question: {each.variable: (each.low, each.high) for each in found if each.kind == "number"}
        for question, found in all_expected(catalogue()).items()
    }


def test_marking_imports_no_heavy_library():
    code = "import sys, fitmark.marking, fitmark.key.loading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"statsmodels", "sklearn", "scipy.stats", "scipy.linalg", "IPython", "matplotlib"}
    assert not heavy & set(loaded)
