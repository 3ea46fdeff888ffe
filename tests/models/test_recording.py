"""What is recorded of a fit and of the student's tables, and what happens when it cannot be."""

import json
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fitmark.answers import TABLES, TableWatch, capture_named, from_statsmodels, restore_table
from fitmark.key.loading import load_key
from fitmark.marking import Response, mark
from tests.answers.mangling import mangle
from tests.marking.helpers import run_cell
from tests.models.classroom import IMPORTS, TABLE, judged, run, through_json

GAPPY = TABLE.assign(
    income=TABLE.income.where(TABLE.note.notna()), old=(TABLE.age.round() > 40) * 1
)


def marks(*pairs):
    """Each pair is a quantity, and a student's code that sets `x0`, `x1` and so on."""
    regions = {f"x{i}": f'key.expect("x{i}", {pair[0]})' for i, pair in enumerate(pairs)}
    key, names, responses = load_key(regions, lambda _: GAPPY), {"d": GAPPY.copy()}, []
    exec(IMPORTS, names)
    for question, (_, code) in zip(regions, pairs, strict=True):
        cell = run_cell(code, names)
        assert not cell.failure
        responses.append(Response(question, capture_named(key.variables(question), names), (cell,)))
    return [verdict.mistake or verdict.outcome for verdict in mark(key, responses).values()]


def test_filled_gaps_are_charged_once():
    assert marks(
        ('key.mean("d", "age")', "d = d.fillna(0); x0 = d.age.mean()"),
        ('key.mean("d", "income")', "x1 = d.income.mean()"),
        ('key.count("d", "income < 20000")', "x2 = (d.income < 20000).sum()"),
        (
            'key.logit("y ~ income", "d", rows="income.notna()")',
            "x3 = smf.logit('y ~ income', d).fit()",
        ),
        ('key.aic("x3")', "x4 = x3.aic"),
        ('key.variance("d", "income")', "x5 = d.income.var() * 1.1"),
    ) == ["correct", "changed-data", *["follow_through"] * 3, "wrong"]


def test_a_fit_can_pay_for_filled_gaps():
    fit = "d = d.fillna(0); x0 = smf.logit('y ~ income', d).fit()"
    assert marks(
        ('key.logit("y ~ income", "d", rows="income.notna()")', fit),
        ('key.aic("x0")', "x1 = x0.aic"),
        ('key.mean("d", "income")', "x2 = d.income.mean()"),
    ) == ["all-rows", "follow_through", "follow_through"]


def test_a_second_change_is_another_slip():
    assert marks(
        ('key.mean("d", "income")', "d = d.fillna(0); x0 = d.income.mean()"),
        ('key.mean("d", "score")', "d = d[d.score > 700]; x1 = d.score.mean()"),
    ) == ["changed-data", "changed-data"]


def test_a_table_with_nothing_left_to_count_earns_nothing():
    assert marks(
        ('key.mean("d", "age")', "d = d[d.y == 1]; x0 = d.age.mean()"),
        ('key.proportion("d", "y == 1")', "x1 = 1"),
    ) == ["changed-data", "wrong"]


def test_sorting_the_table_is_no_slip():
    fit = "d = d.sort_values('age'); x0 = smf.logit('y ~ age', d).fit()"
    held_out = "x2 = x0.predict(d[d.split == 'test']).to_numpy()"
    assert (
        marks(
            ('key.logit("y ~ age", "d")', fit),
            ('key.fitted_values("x0")', "x1 = x0.predict()"),
            ('key.fitted_values("x0", rows="split == \'test\'")', held_out),
        )
        == ["correct"] * 3
    )


@pytest.mark.parametrize("term", ["old", "I(age > 40.5)"])
def test_a_threshold_on_the_wrong_side_is_a_wrong_term_that_is_followed(term):
    fit = "d['mine'] = (d.age.round() >= 40) * 1; x0 = smf.logit('y ~ mine + score', d).fit()"
    at = {"old": 1, "age": 60, "score": 700}
    assert marks(
        (f'key.logit("y ~ {term} + score", "d")', fit),
        (f'key.odds_ratio("x0", "{term}")', "x1 = np.exp(x0.params.mine)"),
        (f'key.probability("x0", at={at})', "x2 = x0.predict({'mine': [1], 'score': [700]})[0]"),
        ('key.auc("x0")', "x3 = stats.mannwhitneyu(*(x0.predict()[d.y == k] for k in (1, 0)))[0]"
         " / d.y.sum() / (1 - d.y).sum()"),
    ) == ["wrong-term", *["follow_through"] * 3]  # fmt: skip


def test_a_standard_error_is_right_in_the_fits_own_units_but_a_ratio_is_not():
    assert marks(
        ('key.logit("y ~ score", "d")', "x0 = smf.logit('y ~ I(score / 100)', d).fit()"),
        ('key.standard_error("x0", "score")', "x1 = x0.bse.iloc[1]"),
        ('key.coefficient("x0", "score")', "x2 = x0.params.iloc[1]"),
        ('key.wald_z("x2", "x1")', "x3 = x2 / x1"),
        ('key.odds_ratio("x2")', "x4 = np.exp(x2)"),
    ) == [*["correct"] * 4, "own-coding"]


def test_a_stated_reference_level_says_what_a_coefficient_compares():
    first, second, last = sorted(set(TABLE.region))[:3]
    model = f'key.logit("y ~ region", "d", reference={{"region": "{last}"}})'
    fit = (model, "x0 = smf.logit('y ~ region', d).fit()")
    asked, read = f'key.coefficient("x0", "region[{second}]")', "x0.params['region[T.{}]']".format
    assert first != last
    assert marks(fit, (asked, f"x1 = {read(second)}")) == ["correct", "own-coding"]
    assert marks(fit, (asked, f"x1 = {read(second)} - {read(last)}")) == ["correct"] * 2


def test_another_base_of_log_is_charged_on_the_fit_and_only_there():
    assert marks(
        (
            'key.poisson("claims ~ np.log(size)", "d")',
            "x0 = smf.poisson('claims ~ np.log10(size)', d).fit()",
        ),
        ('key.coefficient_interval("x0", "np.log(size)")', "x1 = list(x0.conf_int().iloc[1])"),
        ('key.choice(lambda ci: "a" if ci[0] < 1.5 else "b", {}, ci="x1")', "x2 = 'b'"),
    ) == ["base-10-log", "follow_through", "follow_through"]


def test_clustered_errors_are_charged_once_and_say_why():
    fit = "x0 = smf.logit('y ~ age', d).fit(cov_type='cluster', cov_kwds={'groups': d.owner})"
    assert marks(
        ('key.logit("y ~ age", "d")', fit),
        ('key.coefficient("x0", "age")', "x1 = x0.params.age"),
        ('key.standard_error("x0", "age"), from_summary=False', "x2 = x0.bse.age"),
        ('key.wald_z("x0", "Intercept")', "x3 = x0.tvalues.Intercept"),
    ) == ["correct", "correct", "robust-errors", "follow_through"]


@pytest.mark.parametrize(
    ("code", "outcomes"),
    [
        ("smf.logit('y ~ age', d).fit()", ["correct", "correct"]),
        ("smf.logit('y ~ age', d.head(400)).fit()", ["manual", "follow_through"]),
        ("smf.logit('y ~ I(age / 10)', d).fit()", ["manual", "manual"]),
    ],
)
def test_a_fit_too_large_to_record_is_never_a_zero(code, outcomes, monkeypatch):
    monkeypatch.setattr(from_statsmodels, "MAX_RECORDED", 100)
    slope = ('key.coefficient("x0", "age")', "x1 = x0.params.iloc[1]")
    assert marks(('key.logit("y ~ age", "d")', f"x0 = {code}"), slope) == outcomes


def test_a_fit_whose_data_was_removed_passes_by_its_estimates():
    assert judged("simple", "f = smf.logit('y ~ score', d).fit(); f.remove_data(); f").accepted


def test_scikit_learn_is_judged_by_the_rows_that_it_was_given():
    odd_units = "plain_logit().fit((d[['score']].values - 613) / 37, d.y.values)"
    assert judged("simple", odd_units).accepted
    twice = "e = pd.concat([d, d]); plain_logit().fit(e[['score']], e.y)"
    assert judged("simple", twice).mistake == "extra-rows"


def test_the_note_is_a_copy_and_survives_copying():
    code = "import copy; x = d[['score']].values * 1; f = plain_logit().fit(x, d.y); x *= 0; "
    np.testing.assert_array_equal(
        through_json(run(code + "copy.deepcopy(f)")).sample.x[:, 0], TABLE.score
    )


def test_noting_waits_for_scikit_learn_to_be_imported():
    code = (
        "import sys; from fitmark.answers import capture, note_fits; note_fits();"
        "assert 'sklearn' not in sys.modules; from sklearn.linear_model import LinearRegression;"
        "print(capture(LinearRegression().fit(X=[[1], [2], [4]], y=[1, 3, 4]))['sample']['rows'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "3"


def test_a_table_is_sent_once_and_again_when_it_changes():
    watch, table = TableWatch(), GAPPY.assign(flag=GAPPY.y == 1).iloc[::-2]
    variables = {"d": table, "_hidden": table, "few": table.head(2), "n": 1}
    first = json.loads(json.dumps(watch.capture(variables)))
    pd.testing.assert_frame_equal(restore_table(first.pop("d")), table, check_dtype=False)
    assert (first, watch.capture(variables)) == ({}, {"d": True})
    table.loc[table.index[0], "region"] = "south"
    assert restore_table(watch.capture(variables)["d"]).region.iloc[0] == "south"


def test_mangled_tables_change_no_mark():
    key = load_key({"q": 'key.expect("x", key.mean("d", "age", rows="y == 1"))'}, lambda _: GAPPY)
    data, dice = (
        TableWatch().capture({"d": GAPPY[["age", "y", "region"]].head(99)}),
        random.Random(1),
    )
    for _ in range(150):
        tables = mangle(json.loads(json.dumps(data)), dice)
        assert mark(key, [Response("q", {"x": 3.21, TABLES: tables})])["q"].credit == 0


def test_a_shuffled_table_says_which_stratum_each_row_is_in():
    fit = "d = d.sample(frac=1, random_state=0, ignore_index=True); "
    fit += "x0 = ConditionalLogit(d.y, d[['owner']], groups=d.matched).fit()"
    assert marks(('key.conditional_logit("y ~ owner", "d", groups="matched")', fit)) == ["correct"]
