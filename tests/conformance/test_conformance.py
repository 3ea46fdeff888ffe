"""Every quantity that a key can state agrees with R to 1e-6, relative."""

import json
import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from fitmark import key
from tests.conformance import course_cases, reference_cases
from tests.conformance.evaluating import errors, too_far

REPO = Path(__file__).parents[2]
REFERENCE = REPO.parent / "shared" / "reference"
# These compute nothing that R could check.
NOT_QUANTITIES = {
    "answer", "choice", "choices", "data", "either", "expect", "label", "mistake", "quantity",
    "require",
}  # fmt: skip


@cache
def reference_table(name):
    return pd.read_csv(REFERENCE / "data" / f"{name}.csv")


def reference_errors(group):
    entries = json.loads((REFERENCE / "reference-values.json").read_text())["entries"]
    values = {entry["id"]: entry["value"] for entry in entries}
    cases = {
        quantity: [values[name] for name in ids.split()]
        for quantity, ids in reference_cases.GROUPS[group].items()
    }
    return errors(reference_cases.DEFINITIONS, cases, reference_table)


def course_errors():
    values = json.loads(Path(__file__).with_name("course_values.json").read_text())
    assert values.keys() == course_cases.CASES.keys()
    return errors(
        course_cases.DEFINITIONS,
        {quantity: values[name] for name, quantity in course_cases.CASES.items()},
        lambda name: pd.read_csv(REPO / "source" / course_cases.FILES[name]),
    )


@pytest.mark.skipif(
    not REFERENCE.exists(), reason="../shared/reference, with R's values, is absent"
)
@pytest.mark.parametrize("group", reference_cases.GROUPS)
def test_quantities_agree_with_r_on_the_reference_data(group):
    assert not too_far(reference_errors(group))


def test_quantities_agree_with_r_on_the_course_data():
    assert not too_far(course_errors())


def test_every_public_quantity_has_a_case():
    stated = [reference_cases.DEFINITIONS, course_cases.DEFINITIONS, *course_cases.CASES.values()]
    stated += [quantity for cases in reference_cases.GROUPS.values() for quantity in cases]
    assert set(key.__all__) - set(re.findall(r"key\.(\w+)", " ".join(stated))) == NOT_QUANTITIES
