"""Every number that a key can state agrees with R's stored value. README.md says how to add one."""

import ast
import json
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from fitmark import key
from tests.conformance.evaluating import errors, too_far

FOLDER = Path(__file__).with_name("topics")
SOURCE = Path(__file__).parents[2] / "source"
# Any one of the three files makes a topic, so a missing one fails rather than going unseen.
TOPICS = sorted({path.stem for kind in ("R", "json", "py") for path in FOLDER.glob(f"*.{kind}")})
NOT_NUMBERS = {
    "choice": "a letter",
    "choices": "a set of letters",
    "label": "a word",
    "expect": "states a question",
    "mistake": "describes a wrong answer",
    "own_model": "states conditions on a student's own model",
    "require": "states a condition on the variant",
}


def stated(topic):
    module = import_module(f"tests.conformance.topics.{topic}")
    return getattr(module, "DEFINITIONS", ""), module.CASES, getattr(module, "FILES", {})


def names_used(definitions, cases):
    """The names of `key` that the cases reach. A definition that no case uses does not count."""
    defined = {}
    for statement in ast.parse(definitions).body:
        if isinstance(statement, ast.FunctionDef):
            defined[statement.name] = statement
        for target in getattr(statement, "targets", ()):
            defined |= {n.id: statement for n in ast.walk(target) if isinstance(n, ast.Name)}
    used, waiting = set(), [ast.parse(case) for case in cases.values()]
    while waiting:
        for node in ast.walk(waiting.pop()):
            match node:
                case ast.Attribute(value=ast.Name(id="key")):
                    used.add(node.attr)
                case ast.Name() if node.id in defined:
                    waiting.append(defined.pop(node.id))
    return used


@pytest.mark.parametrize("topic", TOPICS)
def test_a_topic_agrees_with_r(topic):
    definitions, cases, files = stated(topic)
    assert (FOLDER / f"{topic}.R").is_file(), "Stored values need the script that made them."
    values = json.loads((FOLDER / f"{topic}.json").read_text())
    assert values.keys() == cases.keys()
    expected = {quantity: values[name] for name, quantity in cases.items()}
    assert len(expected) == len(cases), "Two cases have the same statement."
    other = [quantity for name, quantity in cases.items() if name.endswith("_in_r")]
    found = errors(definitions, expected, lambda name: pd.read_csv(SOURCE / files[name]), other)
    assert not too_far(found)


def test_every_public_number_has_a_case():
    used = set().union(*(names_used(*stated(topic)[:2]) for topic in TOPICS))
    assert set(key.__all__) - used == NOT_NUMBERS.keys()


def test_a_definition_counts_only_when_a_case_uses_it():
    definitions = "fit = key.logit()\nspare = key.poisson()\ndef both(): return key.aic(fit)"
    assert names_used(definitions, {"case": "key.vector(both())"}) == {"vector", "aic", "logit"}
