"""Odd fits in the shipped assignments: sound later work earns its marks or waits for a person."""

import pytest

from tests.models.shipped import lost
from tests.models.test_charged_once import IN_SKLEARN, SKLEARN

NB1 = "data=rand).fit(maxiter=200)", 'data=rand, loglike_method="nb1").fit(maxiter=200)'
BRANT = 'brant(candidates, "result", ladder, ["gcse", "female"])'
LINE = 'smf.logit("default ~ int_rate", data=loans)'


def in_sklearn(model, imports):
    edits = IN_SKLEARN[0], f"{model}.fit(train[X], train.default)", *IN_SKLEARN[2:]
    return lost("04", *edits, after_setup=SKLEARN + imports)


def test_a_wrong_family_that_is_used_again_is_charged_once():
    edit = "poisson = sm.families.Poisson()\nrate", "poisson = sm.families.NegativeBinomial()\nrate"
    assert lost("07", *edit) == {"rate_fit": "wrong-family", "standout_residual": "manual"}


def test_but_not_with_a_new_slip_behind_it():
    family = "poisson = sm.families.Poisson()\nrate", "poisson = sm.families.Tweedie()\nrate"
    outcome = '"fails ~ pct_weak + per_school"', '"I(fails + 1) ~ pct_weak + per_school"'
    assert lost("07", *family, *outcome).keys() & {"free_fit", "raw_fit"} == {"raw_fit"}


@pytest.mark.parametrize(
    ("number", "old", "new", "charged"),
    [
        ("07", "entries).fit()", 'entries).fit(scale="X2")', {"raw_fit": "dispersion-not-asked"}),
        ("03", ").fit()", ").fit_regularized(alpha=1)", {"fit": "penalised"}),
        ("03", "good ~", "I(good * (alcohol > 10)) ~", {"fit": "other-outcome"}),
        ("08", "Binomial()", "Binomial(sm.families.links.Cauchy())", {"fit": "wrong-link"}),
        ("09", '["zero", "light", "heavy"]', '["heavy", "light", "zero"]',
         {"ordered": "order-reversed"}),
    ],
)  # fmt: skip
def test_so_is_any_other_decision_about_fitting(number, old, new, charged):
    found = lost(number, old, new)
    assert {name: found[name] for name in found if found[name] != "manual"} == charged
    assert not found.keys() & {"log_fit", "fit_big", "wonder", "unordered"}


def test_a_paid_slip_does_not_hide_a_wrong_baseline():
    square = '+ chronic"', '+ chronic + I(chronic ** 2)"'
    baseline = 'rand["use"].cat.codes', '2 - rand["use"].cat.codes'
    assert lost("09", *square, *baseline)["unordered"] == "wrong-baseline"


def test_a_forest_is_another_kind_of_model_and_its_predictions_wait():
    found = in_sklearn(
        "RandomForestClassifier(5, max_depth=5, random_state=0)",
        "from sklearn.ensemble import RandomForestClassifier",
    )
    assert found == {"fit": "wrong-family", "p_test": "manual", "hl": "manual"}


def test_the_square_of_a_scaled_count_is_followed_to_counts_that_were_not_fitted():
    found = in_sklearn(
        "make_pipeline(StandardScaler(), PolynomialFeatures(2), LogisticRegression(C=np.inf))",
        "from sklearn.preprocessing import PolynomialFeatures",
    )
    assert found == {"fit": "extra-term"}


def test_a_column_that_is_winsorised_in_both_halves_is_charged_once():
    clip = "for half in (train, test): half['utilisation'] = half.utilisation.clip(upper=80)"
    assert lost("04", after_setup=clip) == {"fit": "changed-data"}


def test_but_a_sample_of_the_other_half_is_another_slip():
    both = "train['utilisation'] = train.utilisation.clip(upper=80)\ntest = test.head(900)"
    assert lost("04", after_setup=both) == {"fit": "changed-data", "p_test": "changed-data"}


def test_a_balanced_and_renumbered_sample_is_charged_once():
    balanced = (
        "loans = loans.groupby('default').head(400).sort_values('default', ignore_index=True)"
    )
    assert lost("02", after_setup=balanced) == {"default_rate": "changed-data"}


@pytest.mark.parametrize(
    ("number", "change", "first"),
    [
        ("02", "loans['int_rate'] /= 100", "lpm_low"),
        ("08", "schools['pct_strong'] /= 100", "or_10"),
    ],
)
def test_units_that_are_never_converted_are_charged_once(number, change, first):
    assert lost(number, after_setup=change) == {first: "own-coding"}


def test_a_probability_of_1_from_a_computed_slip_waits():
    logged = LINE, LINE.replace("~ int_rate", "~ np.log(int_rate)")
    found = lost("02", *logged, 'fit.params["int_rate"]', "fit.params.iloc[1]")
    assert {name for name in found if found[name] != "manual"} == {"fit", "eta"}


def test_what_is_read_off_a_number_taken_as_a_factor_waits():
    factor = 'smf.logit("any_visit ~ coinsurance +', 'smf.logit("any_visit ~ C(coinsurance) +'
    first = 'went.params["coinsurance"]', "went.params.iloc[1]"
    rest = 'conf_int().loc["coinsurance"]', "conf_int().iloc[1]"
    slope = "b = went.params", "b = went.params.rename({'C(coinsurance)[T.25]': 'coinsurance'})"
    found = lost("09", *factor, *first, *rest, *slope)
    assert (found["went"], found["or_rise"]) == ("number-as-factor", "manual")


def test_nb1_has_a_mean_like_any_other_so_a_slip_in_that_does_not_wait():
    found = lost("09", *NB1, "clinic_visits = my.people *", "clinic_visits =")
    assert found == {"spread": "wrong-family", "clinic_visits": "exposure-left-out"}


def test_p_values_from_a_wrong_call_of_brant_wait():
    table = "candidates.assign(square=candidates.gcse**2)"
    found = lost("05", BRANT, f'brant({table}, "result", ladder, ["gcse", "female", "square"])')
    assert found == {"brant_all": "wrong", "p_gcse": "manual", "p_female": "manual"}


def test_a_wrong_p_value_from_the_right_call_does_not():
    found = lost("05", 'chi2.sf(statistics["gcse"]', 'chi2.cdf(statistics["gcse"]')
    assert found == {"p_gcse": "wrong-tail"}


def test_merged_categories_are_charged_on_the_fit():
    found = lost(
        "05",
        *('ladder = ["fail", "pass", "good", "top"]', 'ladder = ["fail", "pass", "good"]'),
        *("iloc[-3:]", "iloc[-2:]", "outlook[2] + outlook[3]", "outlook[2]"),
        *('rung in ["fail", "pass", "good"]', 'rung in ["fail", "pass"]'),
        after_setup="candidates['result'] = candidates.result.replace('top', 'good')",
    )
    assert {name: found[name] for name in found if found[name] != "manual"} == {
        "grades": "other-outcome"
    }


def test_base_10_is_a_slip_in_the_fit_whose_coefficient_is_asked_for():
    first, second = ((f"np.log({x})", f"np.log10({x})") for x in ("entries", "per_school"))
    assert lost("07", *first) == lost("07", *first, *second) == {"free_fit": "base-10-log"}


def test_another_base_is_only_other_units_where_a_ratio_is_asked_for():
    for base in ("2", "10"):
        ratio = "rr_double = 2 **", f"rr_double = (2 ** (1 / np.log({base}))) **"
        assert lost("07", "np.log(per_school)", f"np.log{base}(per_school)", *ratio) == {}


def test_the_slopes_at_each_cut_name_scikit_learn_s_penalty():
    fit = 'smf.logit("above ~ gcse + female", data=split).fit(disp=False).params["gcse"]'
    shrunk = "LogisticRegression().fit(split[['gcse', 'female']], split.above).coef_[0, 0]"
    assert lost("05", fit, shrunk, after_setup=SKLEARN) == {"gcse_slopes": "penalised"}


def test_a_new_slip_after_a_fit_to_every_row_is_still_named():
    found = lost("04", "data=train", "data=loans", "f1 = 2 * ", "f1 = ")
    assert found == {"fit": "all-rows", "f1": "missing-factor-2"}


def test_a_profile_on_a_table_that_was_standardised_in_place_is_not_charged_again():
    scale = "X = wines.drop(columns='good'); wines[X.columns] = (X - X.mean()) / X.std()"
    found = lost("03", after_setup=scale)
    assert [name for name in found if found[name] != "manual"] == ["or_acid"]
