import copy
import json
import math
import pickle
import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitmark.answers import MAX_CELLS, Fitted, NotFitted, Other, capture, restore
from tests.answers.mangling import mangle
from tests.models.classroom import run, simulate, through_json


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, 3),
        (np.int8(3), 3),
        (np.float32(0.5), 0.5),
        (Decimal("0.25"), 0.25),
        (Fraction(1, 4), 0.25),
        (10**400, math.inf),
        (-np.inf, -math.inf),
        (True, True),
        (np.False_, False),
        (np.str_("16.9%"), "16.9%"),
        ("\ud800", "?"),
        (None, None),
        (..., ...),
        ((1, [2.5, "a"]), (1, [2.5, "a"])),
        (range(2), [0, 1]),
        ({"a": 1}.values(), [1]),
        (frozenset("ba"), {"a", "b"}),
        ({("a", 1): np.float64(2), np.int64(3): None}, {("a", 1): 2.0, 3: None}),
        (1j, Other("complex")),
        (len, NotFitted("method", "len")),
        ((x for x in [1]), Other("generator")),
    ],
)
def test_a_plain_value_comes_back_as_itself(value, expected):
    restored = through_json(value)
    assert (type(restored), restored) == (type(expected), expected)


@pytest.mark.parametrize("value", [math.nan, pd.NA, Decimal("NaN")])
def test_not_a_number_survives_strict_json(value):
    assert math.isnan(through_json(value))


@pytest.mark.parametrize(
    "array",
    [
        np.array(2.5),
        np.array([[1.0, np.nan], [np.inf, 4]]).T,
        np.array([True, False]),
        np.array(["a", 1, None], object),
        np.empty((0, 3)),
    ],
)
def test_an_array_keeps_its_shape_and_kind(array):
    np.testing.assert_array_equal(through_json(array), array, strict=True)


def test_a_masked_number_is_missing():
    np.testing.assert_array_equal(through_json(np.ma.array([1, 2], mask=[0, 1])), [1, np.nan])


def test_pandas_keeps_its_labels():
    table = simulate(n=50)
    counts = pd.crosstab(table.y == 1, table.region)
    assert through_json(counts).to_dict() == counts.to_dict()
    means = table.groupby(["y", "region"]).age.mean()
    assert through_json(means).to_dict() == means.to_dict()
    assert through_json(means).name == "age"
    assert through_json(table.head(2)[["age", "region"]]).region.tolist() == list(table.region[:2])
    assert through_json(pd.Series([1, None], dtype="Int64")).isna().tolist() == [False, True]


def test_an_object_cannot_bring_its_own_equality():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    class Impostor:
        __class__ = float

    assert through_json(Agreeable(1)) != 2
    assert through_json([mock.ANY]) == [Other("_ANY")]
    assert through_json(mock.MagicMock()) == Other("MagicMock")
    assert through_json(Impostor()) == Other("Impostor")


@pytest.mark.parametrize("error", [RuntimeError, SystemExit, MemoryError])
def test_an_object_that_raises_is_something_else(error):
    class Awkward(list):
        def __iter__(self):
            raise error

    assert through_json(Awkward()) == Other("Awkward")


def test_what_is_past_a_limit_is_too_large():
    loop = []
    loop.append(loop)
    wide = pd.Series(0, index=["x" * 19] * (MAX_CELLS - 1))
    huge = [np.broadcast_to(0, 10**10), range(10**12), "x" * 10**6, [[0] * 999] * 999, loop, wide]
    assert {through_json(value).why for value in huge} == {"too_large"}
    assert through_json(np.zeros(MAX_CELLS)).size == MAX_CELLS


@pytest.mark.parametrize(
    "code",
    [
        "sm.Logit(d.y, sm.add_constant(d.age)).fit(disp=0)",
        "sm.OLS(d.y, sm.add_constant(d.age)).fit()",
        "sm.GLM(d[['wins', 'losses']], sm.add_constant(d.age), Binomial()).fit()",
        "sm.NegativeBinomial(d.claims, sm.add_constant(d.age), exposure=d['size']).fit(disp=0)",
        "sm.MNLogit(d['mode'], sm.add_constant(d.age)).fit(disp=0)",
        "OrderedModel(d.band, d[['age']]).fit(disp=0)",
    ],
)
def test_a_fit_is_captured_small_quietly_and_unchanged(code, capsys):
    fit = run(code, simulate(n=5000))
    before = pickle.dumps(fit)
    data = capture(fit)
    assert isinstance(restore(data), Fitted)
    assert len(json.dumps(data)) < 60_000
    np.testing.assert_array_equal(restore(data).sample.x, fit.model.exog)
    assert pickle.dumps(fit) == before
    assert capsys.readouterr() == ("", "")


def test_capturing_imports_no_modelling_library():
    code = (
        "import sys; from fitmark.answers import capture; capture(object());"
        "print({'sklearn', 'statsmodels', 'fitmark.key'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-(2**52), 2**52)
    | st.floats(allow_nan=False)
    | st.text()
)
KEYS = st.sampled_from(["kind", "items", "keys", "shape", "cells", "dtype", "text", "type", "why"])
KINDS = st.sampled_from(["list", "set", "dict", "array", "series", "number", "other", "object"])


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.recursive(SCALARS | KINDS, lambda s: st.lists(s) | st.dictionaries(KEYS, s), max_leaves=8)
)
def test_data_that_looks_like_a_capture_is_still_only_data(value):
    restored = through_json(value)
    assert restored == value or restored.why == "too_large"
    capture(restore(value))


def test_mangled_data_is_restored_without_raising():
    table = simulate(n=30)
    samples = [
        capture(value)
        for value in (
            table.head(2),
            table.groupby(["y", "region"]).age.mean(),
            {("a", 1): [{1, 2}, np.eye(2)]},
            run("smf.logit('y ~ age + band', d).fit(disp=0)"),
            run("plain_logit().fit(d[['age']], d['mode'])"),
        )
    ]
    dice = random.Random(0)
    restored = [restore(mangle(copy.deepcopy(dice.choice(samples)), dice)) for _ in range(4000)]
    damaged = sum(isinstance(value, Other) for value in restored)
    assert 0 < damaged < len(restored)


def test_endless_nesting_is_damaged():
    data = 1
    for _ in range(5000):
        data = {"kind": "list", "items": [data]}
    assert restore(data) == Other("unknown", "damaged")
