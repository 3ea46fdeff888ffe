"""The docstrings' examples run, and the manual's reference is the code's."""

import runpy
from pathlib import Path

import pytest

from fitmark import key
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import BadKey

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))


@pytest.mark.parametrize("name", key.__all__)
def test_the_example_runs_and_has_a_worked_solution(name):
    example = SCRIPT["summary_and_example"](name)[1]
    assert f"key.{name.replace('odds_ratio_interval', 'ratio_interval')}(" in example
    answer_key = SCRIPT["run_example"](name)
    question = answer_key.questions["example"]
    assert question.error is None
    for step in [each.answer for each in question.expectations] + [
        c for c, _ in question.conditions
    ]:
        assert Evaluation().value(step).point is not None
    steps = answer_key.worked("example")
    assert steps
    assert all(step.count("$") % 2 == 0 and "{value}" not in step for step in steps)


def test_the_reference_is_current():
    stored = (ROOT / "docs" / "quantities.md").read_text(encoding="utf-8")
    assert stored == SCRIPT["page"](), "Run python scripts/make_reference.py"


def test_the_manual_has_every_name():
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("quantities.md", "models.md"))
    assert [n for n in key.__all__ if not any(x in pages for x in (f"`{n}", f"key.{n}"))] == []


def test_a_wrong_call_says_what_the_function_takes():
    with pytest.raises(BadKey, match=r"key\.odds_ratio.*'catgory'.*Did you mean category="):
        key.odds_ratio(0.3, catgory="a")
    with pytest.raises(BadKey, match=r"'data'.*It takes formula, data"):
        key.logit("y ~ x")
