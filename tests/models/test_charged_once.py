"""One slip in a shipped assignment costs the marks of one answer, and makes no other easy."""

import pytest

from tests.models.shipped import lost

SPLIT = "from sklearn.model_selection import train_test_split\n"
LOANS = "default ~ int_rate + long_term + inquiries + new_accounts + utilisation"
IN_SKLEARN = (
    f'smf.logit(\n    "{LOANS}", data=train\n).fit()',
    "make_pipeline(StandardScaler(), LogisticRegression(C=np.inf)).fit(train[X], train.default)",
    "fit.predict(test)\np_test.describe()",
    "fit.predict_proba(test[X])[:, 1]",
    "fit.predict(train)",
    "fit.predict_proba(train[X])[:, 1]",
)
SKLEARN = f"""
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
X = {LOANS.partition(" ~ ")[2].split(" + ")}
"""


@pytest.mark.parametrize(
    ("rows", "mistake"),
    [
        (SPLIT + "train, test = train_test_split(loans, random_state=1)", "other-rows"),
        (
            SPLIT + "parts = train_test_split(loans, test_size=0.3, random_state=2)\n"
            "train, test = (part.reset_index(drop=True) for part in parts)",
            "other-rows",
        ),
        (SPLIT + "train, test = train_test_split(train, random_state=3)", "rows-dropped"),
        ("train = train.sample(1500, random_state=4)", "rows-dropped"),
        ("train = train.sample(frac=1, replace=True, random_state=5)", "other-rows"),
        ("train, test = test, train", "other-rows"),
        ("train = loans", "all-rows"),
        (
            "loans = loans[loans.utilisation < 95]\n"
            "train, test = loans[loans.split == 'train'], loans[loans.split == 'test']",
            "rows-dropped",
        ),
    ],
)
def test_rows_of_their_own_are_charged_on_the_fit(rows, mistake):
    assert lost("04", after_setup=rows) == {"fit": mistake}


def test_so_are_they_in_scikit_learn():
    split = SPLIT + "train, test = train_test_split(loans, random_state=1)"
    assert lost("04", *IN_SKLEARN, after_setup=SKLEARN + split) == {"fit": "other-rows"}


def test_a_mistake_after_their_own_split_is_still_charged():
    split = SPLIT + "train, test = train_test_split(loans, random_state=1)"
    found = lost(
        "04", 'baseline = 1 - test["default"]', 'baseline = test["default"]', after_setup=split
    )
    assert found == {"fit": "other-rows", "baseline": "minority-for-majority"}


def test_a_few_chosen_rows_earn_nothing_on_those_rows():
    found = lost("09", after_setup="rand = rand.groupby(['coinsurance', 'use']).head(2).copy()")
    assert {"went", "by_plan", "accuracy", "baseline", "deviance_grouped", "counted"} <= set(found)
    assert found["p_free"] == "changed-data"
    assert {found[name] for name in ("went", "by_plan", "accuracy", "deviance_grouped")} == {
        "manual"
    }


def test_rows_that_hold_one_outcome_do_not_make_a_share_free():
    edit = "p_free, p_dear = shares[0], shares[95]", "p_free, p_dear = 0.5, 0.4"
    only_visitors = "baseline = rand[", "rand2 = rand[rand.any_visit == 1]\nbaseline = rand2["
    assert "baseline" in lost("09", *edit, *only_visitors)


@pytest.mark.parametrize(
    "change",
    [
        "rand = rand.drop_duplicates().copy()",
        "rand = rand[rand.chronic < 25].reset_index(drop=True)",
        "rand = rand.sample(frac=0.7, random_state=1)",
    ],
)
def test_a_changed_table_is_charged_at_the_first_answer_that_uses_it(change):
    assert lost("09", after_setup=change) == {"p_free": "changed-data"}


def test_overwritten_values_are_charged_on_the_first_fit():
    change = "rand['chronic'] = rand.chronic.clip(upper=20).round()"
    assert lost("09", after_setup=change) == {"went": "wrong-term"}


def test_the_whole_file_is_charged_once():
    whole = "rand = pd.read_csv(my._folder / 'data' / 'rand.csv')"
    assert lost("09", after_setup=whole) == {"p_free": "changed-data"}


@pytest.mark.parametrize(
    "term", ["I(chronic**2)", "I(chronic**3)", "I(chronic > 20)", "I((chronic - 12) ** 2)"]
)
def test_an_extra_term_is_followed(term):
    edits = (
        'smf.logit("any_visit ~ coinsurance + chronic',
        f'smf.logit("any_visit ~ coinsurance + chronic + {term}',
    )
    by_hand = (
        'b["chronic"] * my.chronic\nwent_odds',
        (
            f'b["chronic"] * my.chronic + b.iloc[-1 - ("> " in {term!r}) * 2]'
            f' * eval({term[1:]!r}, {{"chronic": my.chronic}})\nwent_odds'
        ),
    )
    plans = "C(coinsurance) + chronic", f"C(coinsurance) + chronic + {term}"
    assert lost("09", *edits, *by_hand, *plans) == {"went": "extra-term"}


@pytest.mark.parametrize(
    ("old", "new", "fit"),
    [
        ("np.log(per_school)", "np.log1p(per_school)", "log_fit"),
        ("np.log(entries)", "entries", "free_fit"),
    ],
)
def test_another_transformation_is_followed(old, new, fit):
    assert lost("07", old, new) == {fit: "wrong-term"}


def test_nb1_is_charged_on_the_fit():
    edit = "data=rand).fit(maxiter=200)", 'data=rand, loglike_method="nb1").fit(maxiter=200)'
    assert lost("09", *edit) == {"spread": "wrong-family"}


def test_what_cannot_be_followed_waits_for_a_person():
    edit = "data=rand).fit(maxiter=200)", 'data=rand, loglike_method="nb1").fit(maxiter=200)'
    own_way = 'theta = 1 / spread.params["alpha"]', 'theta = 3 / spread.params["alpha"]'
    assert lost("09", *edit, *own_way) == {"spread": "wrong-family", "theta": "manual"}


def test_an_alphabetical_order_is_charged_on_the_fit():
    edit = 'candidates["result"], categories=ladder', 'candidates["result"]'
    steps = '(candidates["result"] != "fail")', '(abs(candidates["result"].cat.codes - 1) <= 1)'
    assert lost("05", *edit, *steps) == {"grades": "order-alphabetical"}


def test_clustered_errors_are_charged_where_the_usual_ones_are_first_needed():
    errors = 'cov_type="cluster", cov_kwds={"groups": rand.coinsurance}'
    fit = 'any_visit ~ coinsurance + chronic", data=rand).fit('
    assert lost("09", fit, fit + errors) == {"or_rise_ci": "robust-errors"}


def test_a_centred_fit_has_its_own_cutpoints_and_linear_predictor():
    centred = "use ~ coinsurance + chronic", "use ~ coinsurance + I(chronic - 10)"
    at = 'ordered.params["chronic"] * my.chronic', "ordered.params.iloc[1] * (my.chronic - 10)"
    assert lost("09", *centred, *at) == {}


def test_but_not_for_a_profile_that_is_left_uncentred():
    centred = "use ~ coinsurance + chronic", "use ~ coinsurance + I(chronic - 10)"
    found = lost("09", *centred, 'ordered.params["chronic"]', "ordered.params.iloc[1]")
    assert set(found) == {"use_cumulative"}


def test_cutpoints_with_the_other_dummy_are_right():
    edit = "apply ~ pared + public", "apply ~ pared + I(1 - public)"
    assert "cuts" not in lost("05", *edit, 'om.params["public"]', "-om.params.iloc[1]")


@pytest.mark.parametrize(
    "threshold",
    [
        "my.miss / (my.alarm + my.miss)",
        "my.miss / my.alarm",
        "100 * my.alarm / (my.alarm + my.miss)",
        "0.5",
    ],
)
def test_a_threshold_that_flags_nothing_is_charged_once(threshold):
    counts = "np.bincount(2 * test.default + (p_test >= threshold_best), minlength=4).reshape(2, 2)"
    found = lost(
        "04",
        "threshold_best = my.alarm / (my.alarm + my.miss)",
        f"threshold_best = {threshold}",
        'pd.crosstab(test["default"], p_test >= threshold_best, colnames=["flagged"])',
        counts,
    )
    assert set(found) == {"threshold_best"}


def test_dropping_the_zeros_is_charged_where_they_are_counted():
    change = "authorities = authorities[authorities.fails > 0].copy()"
    assert lost("07", after_setup=change) == {"n_zero": "changed-data"}


@pytest.mark.parametrize(
    ("number", "table", "column"), [("07", "authorities", "entries"), ("08", "schools", "entries")]
)
def test_sorting_and_renumbering_the_rows_costs_nothing(number, table, column):
    assert (
        lost(number, after_setup=f"{table} = {table}.sort_values({column!r}, ignore_index=True)")
        == {}
    )
