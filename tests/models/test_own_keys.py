"""An instructor's own key follows a changed table, however it reads the data."""

import json
from types import SimpleNamespace

import pytest

from fitmark.answers import capture_named
from fitmark.key.loading import load_key
from fitmark.marking import Response, mark
from tests.marking.helpers import GRADES, run_cell, table

MEAN = 'key.expect("mean", key.quantity(lambda d: d.debt.mean(), d=key.data("d")))'
FIT = 'key.expect("fit", key.logit("y ~ debt", "d"))'
IMPORTS = "import numpy as np, statsmodels.formula.api as smf"
SPREADS = [
    'key.expect("sd", my.data("d").debt.std())',
    'key.expect("sd", key.quantity(lambda: my.data("d").debt.std()))',
    'rows = my.data("d")\nkey.expect("sd", key.quantity(lambda: rows.debt.std()))',
    'key.expect("sd", key.quantity(lambda x: x.std(ddof=1), x=my.data("d").debt))',
]
CHANGES = ["d = d[d.debt < 4]", "d['debt'] = d.debt.clip(0, 3)"]


def sat(regions, *cells, rows=None):
    """What each answer is called: its mistake, or else its outcome."""
    data = table("d").head(rows) if rows else table("d")
    regions = {f"q{i}": region for i, region in enumerate(regions)}
    key = load_key(regions, lambda _: data, {"my": SimpleNamespace(data=None)})
    names, responses = {"d": data.copy()}, []
    run_cell(IMPORTS, names)
    for question, source in zip(regions, cells, strict=True):
        cell = run_cell(source, names)
        assert not cell.failure
        answers = json.loads(json.dumps(capture_named(key.variables(question), names)))
        responses.append(Response(question, answers, (cell,)))
    return [each.mistake or each.outcome for each in mark(key, responses).values()]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("spread", SPREADS)
def test_my_data_is_followed_after_the_slip_is_charged(spread, change):
    mean = f"{change}\nmean = d.debt.mean()"
    assert sat([MEAN, spread], mean, "sd = d.debt.std()") == ["changed-data", "follow_through"]
    assert sat([MEAN, spread], mean, "sd = d.debt.std() * 0.83")[1] == "wrong"


def test_it_is_charged_where_it_comes_first():
    found = sat([SPREADS[0], MEAN], f"{CHANGES[0]}\nsd = d.debt.std()", "mean = d.debt.mean()")
    assert found == ["changed-data", "follow_through"]


def test_it_is_followed_together_with_the_student_s_fit():
    typical = 'key.expect("p", key.probability("fit", at={"debt": my.data("d").debt.median()}))'
    fit = f"{CHANGES[0]}\nfit = smf.logit('y ~ debt', d).fit()"
    found = sat([FIT, typical], fit, "p = fit.predict({'debt': [d.debt.median()]})[0]")
    assert found == ["rows-dropped", "follow_through"]


def test_and_with_their_own_split():
    fit = 'key.expect("fit", key.logit("y ~ debt", "d", rows="split == \'train\'"))'
    error = """held_out = my.data("d").query("split == 'test'")
key.expect("brier", key.quantity(lambda m: ((m.predict(held_out) - held_out.y)**2).mean(), m="fit"))
"""
    split = "train, test = d[:500], d[500:]\nfit = smf.logit('y ~ debt', train).fit()"
    found = sat([fit, error], split, "brier = ((fit.predict(test) - test.y) ** 2).mean()")
    assert found == ["other-rows", "follow_through"]


def test_another_table_is_another_slip():
    other = "north = d[d.band == 'north']\nsd = north.debt.std()"
    found = sat([MEAN, SPREADS[0]], f"{CHANGES[0]}\nmean = d.debt.mean()", other)
    assert found == ["changed-data", "changed-data"]


@pytest.mark.parametrize(
    "spread", [SPREADS[0], MEAN.replace("mean", "sd").replace(".sd(", ".std(")]
)
@pytest.mark.parametrize(
    ("rows", "kept", "later"), [(8, 7, "follow_through"), (None, 12, "manual"), (None, 5, "manual")]
)
def test_a_small_table_is_followed_and_a_handful_of_a_large_one_waits(spread, rows, kept, later):
    mean = f"d = d.head({kept})\nmean = d.debt.mean()"
    assert sat([MEAN, spread], mean, "sd = d.debt.std()", rows=rows) == ["changed-data", later]


def test_an_exposure_that_is_left_out_of_the_fit_may_be_given_to_predict():
    regions = [
        'key.expect("fit", key.poisson("claims ~ debt", "d", exposure="years"))',
        'key.expect("mean", key.average_prediction("fit", at={"debt": 3}))',
    ]
    fit = "fit = smf.poisson('claims ~ debt', d).fit()"
    for exposure in ("", ", exposure=d.years"):
        mean = f"mean = fit.predict(d.assign(debt=3){exposure}).mean()"
        assert sat(regions, fit, mean) == ["no-offset", "follow_through"]


def test_units_that_are_not_converted_in_either_part_of_a_hurdle_are_charged_once():
    regions = [
        'key.expect("fit", key.hurdle_poisson("claims ~ years", "d"))',
        'key.expect("ratio", key.rate_ratio("fit", "years"))',
        'key.expect("p", key.zero_part_probability("fit", at={"years": 2}))',
    ]
    fit = """from statsmodels.discrete.truncated_model import HurdleCountModel
fit = HurdleCountModel.from_formula("claims ~ I(years / 10)", d).fit(method="newton")
a0, a1, b0, b1 = fit.params"""
    found = sat(regions, fit, "ratio = np.exp(b1)", "p = 1 - np.exp(-np.exp(a0 + a1 * 2))")
    assert found == ["correct", "own-coding", "follow_through"]


@pytest.mark.parametrize("contrast", ["Sum", "Helmert", "Poly"])
def test_a_fit_with_other_contrasts_has_its_own_cutpoints_and_standard_error(contrast):
    regions = [
        f'key.expect("fit", key.ordinal("grade ~ debt + band", "d", order={GRADES}))',
        'key.expect("cuts", key.cutpoints("fit"))',
        'key.expect("se", key.standard_error("fit", "debt"))',
        'key.expect("ratio", key.odds_ratio("fit", "band[north]"))',
    ]
    fit = f"""from statsmodels.miscmodels.ordinal_model import OrderedModel
d["g"] = d.grade.map(dict(poor=0, fair=1, good=2))
model = OrderedModel.from_formula("g ~ C(band, {contrast}) + standardize(debt)", d, distr="logit")
fit = model.fit(method="newton")
north, _, _, first, gap = fit.params"""
    later = "cuts = [first, first + np.exp(gap)]", "se = fit.bse.iloc[2]", "ratio = np.exp(north)"
    found = sat(regions, fit, *later)
    assert found[:3] == ["correct"] * 3
    assert found[3] not in ("correct", "follow_through")
