"""Further comparisons with R, on data that is not distributed. test_topics.py always runs."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from tests.conformance import reference_cases
from tests.conformance.evaluating import errors, too_far

REPO = Path(__file__).parents[2]
REFERENCE = REPO.parent / "shared" / "reference"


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


@pytest.mark.skipif(
    not REFERENCE.exists(), reason="../shared/reference, with R's values, is absent"
)
@pytest.mark.parametrize("group", reference_cases.GROUPS)
def test_quantities_agree_with_r_on_the_reference_data(group):
    assert not too_far(reference_errors(group))
