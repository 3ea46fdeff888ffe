"""A slip is charged once. The students' code here shares nothing with the key."""

import pytest

from tests.marking.helpers import key_of, sit

CHAIN = key_of(
    'key.expect("fit", key.logit("y ~ score", data="d"))',
    'key.expect("eta", key.log_odds("fit", at={"score": 700}))',
    'key.expect("odds", key.odds("eta"))',
    'key.expect("p", key.probability("odds"))',
)
LOGIT = 'fit = smf.logit("y ~ score", d).fit(disp=0)'
PROBIT = LOGIT.replace("logit", "probit")
ETA = "eta = fit.params.iloc[0] + 700 * fit.params.iloc[1]"
ODDS = "odds = np.exp(eta)"
P = "p = odds / (1 + odds)"
OK, FOLLOWS = "correct", "follow_through"


def summary(verdicts):
    return [verdict.mistake or verdict.outcome for verdict in verdicts]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((LOGIT, ETA, ODDS, P), [OK] * 4),
        ((LOGIT.replace("disp=0", "disp=0, method='bfgs'"), ETA, ODDS, P), [OK] * 4),
        ((LOGIT, ETA + "; eta = round(eta, 3)", ODDS + ".round(3)", P), [OK] * 4),
        ((PROBIT, ETA, ODDS, P), ["probit-for-logit", FOLLOWS, FOLLOWS, FOLLOWS]),
        ((LOGIT, ETA + "; eta = -eta", ODDS, P), [OK, "sign-of-eta", FOLLOWS, FOLLOWS]),
        (
            (LOGIT, "eta = -0.4321", ODDS, "p = odds"),
            [OK, "wrong", FOLLOWS, "odds-for-probability"],
        ),
        (
            (PROBIT, "", "", "p = 1 / (1 + np.exp(-fit.params @ [1, 700]))"),
            ["probit-for-logit", "unanswered", "unanswered", FOLLOWS],
        ),
        (
            (LOGIT, "eta = 2.5", "odds = 7.7", "p = fit.predict({'score': [700]})"),
            [OK, "wrong", "wrong", OK],
        ),
        (
            (LOGIT, "eta = 2.5", "odds = 7.7", "p = 1 / (1 + np.exp(-eta))"),
            [OK, "wrong", "wrong", FOLLOWS],
        ),
        ((LOGIT, "eta = 0", ODDS, P), [OK, "wrong", "wrong", "wrong"]),
        ((LOGIT, "", "odds = 1", P), [OK, "unanswered", "wrong", "wrong"]),
        (
            (LOGIT, "", "odds = 1e-12", "p = odds"),
            [OK, "unanswered", "wrong", "wrong"],
        ),
        ((LOGIT, "", "odds = 1e12", "p = 1"), [OK, "unanswered", "wrong", "wrong"]),
        ((LOGIT, "", ODDS, P), [OK, "unanswered", "error", "error"]),
    ],
)
def test_chain(cells, expected):
    assert summary(sit(CHAIN, *cells)) == expected


def test_feedback_says_what_was_followed_and_what_was_missing():
    assert "your own `eta`" in sit(CHAIN, LOGIT, "eta = 0.3", ODDS, P)[2].parts[0].message
    assert "needs `eta`" in sit(CHAIN, LOGIT, "", ODDS, P)[2].parts[0].message
    assert "ZeroDivisionError" in sit(CHAIN, LOGIT, "eta = 1 / 0", "", "")[1].parts[0].message


def test_predict_from_a_wrong_fit_follows_through():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d"))',
        'key.expect("p", key.probability("fit", at={"score": 640}))',
    )
    predict = "p = fit.predict(pd.DataFrame({'score': [640]}))"
    for fit in (PROBIT, 'fit = smf.ols("y ~ score", d).fit()'):
        assert sit(key, fit, predict)[1].outcome == FOLLOWS


def test_a_reused_name_means_the_latest_answer():
    key = key_of(
        'key.expect("p", key.probability(odds=3))',
        'key.expect("p", key.probability(odds=0.25))',
        'key.expect("odds", key.odds("p"))',
    )
    odds = "odds = p / (1 - p)"
    assert summary(sit(key, "p = 0.6", "p = 0.3", odds)) == ["wrong", "wrong", FOLLOWS]
    assert summary(sit(key, "p = 0.6", "p = 0.2", "odds = 1.5")) == ["wrong", OK, "wrong"]
    assert summary(sit(key, "p = 0.75", "", "")) == [OK, "unanswered", "unanswered"]
    assert summary(sit(key, "p = 0.75", "p = 1 / 0", ""))[1] == "error"


ORDINAL = key_of(
    'key.expect("om", key.ordinal("grade ~ debt", data="d", order=["poor", "fair", "good"]))',
    'key.expect("cuts", key.cutpoints("om"))',
    'key.expect("probs", key.category_probabilities("cuts", key.linear_predictor("om", at={"debt": 1.5})))',  # noqa: E501
)
BY_HAND = "probs = np.diff([0, *stats.logistic.cdf(cuts - 1.5 * om.params.iloc[0]), 1])"
CUTS = "cuts = om.model.transform_threshold_params(om.params)[1:-1]"


def ordered(order):
    y = f"pd.Series(pd.Categorical(d.grade, {order}, ordered=True))"
    return f"om = OrderedModel({y}, d[['debt']], distr='logit').fit(disp=0, method='bfgs')"


def test_ordinal_chain():
    right = ordered(["poor", "fair", "good"])
    assert summary(sit(ORDINAL, right, CUTS, BY_HAND)) == [OK] * 3
    raw = "cuts = om.params.values[1:]"
    assert summary(sit(ORDINAL, right, raw, BY_HAND)) == [OK, "log-gap-for-cutpoint", FOLLOWS]
    plus = BY_HAND.replace("cuts -", "cuts +")
    assert summary(sit(ORDINAL, right, CUTS, plus)) == [OK, OK, "cutpoint-plus-eta"]
    alphabetical = ordered(["fair", "good", "poor"])
    assert summary(sit(ORDINAL, alphabetical, CUTS, BY_HAND))[1:] == [FOLLOWS, FOLLOWS]


def test_likelihood_ratio_chain():
    key = key_of(
        'key.expect("full", key.multinomial("plan ~ debt + band", data="d", baseline="basic"))',
        'key.expect("small", key.multinomial("plan ~ debt", data="d", baseline="basic"))',
        'key.expect("lr", key.lr_statistic("full", "small"))',
        'key.expect("df", key.lr_df("full", "small"))',
        'key.expect("p", key.chi2_p("lr", "df"))',
    )
    fits = (
        "d['code'] = d.plan.astype('category').cat.codes\n"
        "full = smf.mnlogit('code ~ debt + band', d).fit(disp=0)",
        "small = smf.mnlogit('code ~ debt', d).fit(disp=0)",
    )
    p = "p = stats.chi2.sf(lr, df)"
    assert summary(sit(key, *fits, "lr = full.llf - small.llf", "df = 2", p))[2:] == [
        "missing-factor-2",
        "df-ignores-equations",
        FOLLOWS,
    ]
    assert sit(key, *fits, "lr = 2 * (full.llf - small.llf)", "df = 1", p)[4].outcome == FOLLOWS
    assert sit(key, *fits, "lr = 2 * (small.llf - full.llf)", "df = 4", p)[4].credit is None


def test_another_baseline_is_a_sound_fit_that_must_be_converted():
    key = key_of(
        'key.expect("mn", key.multinomial("plan ~ debt", data="d", baseline="basic"))',
        'key.expect("b", key.coefficient("mn", "debt", category="plus"))',
    )
    fit = "mn = sm.MNLogit(pd.Series(pd.Categorical(d.plan, ['saver', 'plus', 'basic'])), "
    fit += "sm.add_constant(d.debt)).fit(disp=0)"
    assert summary(sit(key, fit, "b = mn.params.iloc[1, 0] - mn.params.iloc[1, 1]")) == [OK, OK]
    assert summary(sit(key, fit, "b = mn.params.iloc[1, 0]")) == [OK, "own-coding"]


def test_alpha_is_counted_in_a_test_however_the_model_was_fitted():
    key = key_of(
        'nb = key.negative_binomial("claims ~ debt", data="d")\n'
        'key.expect("df", key.lr_df(nb, key.poisson("claims ~ debt", data="d")))'
    )
    assert [sit(key, f"df = {df}")[0].credit for df in (0, 1, 2)] == [0, 1, 0]


def test_either_dispersion_passes_and_carries_on():
    key = key_of(
        'key.expect("m", key.poisson("claims ~ debt", data="few", exposure="years"))',
        'key.expect("phi", key.dispersion("m"))',
        'key.expect("se", key.quasi_se(key.standard_error("m", "debt"), "phi"))',
        'key.expect("mu", key.expected_count("m", at={"debt": 1.0}, exposure=20))',
    )
    fit = "f = d.head(60); m = smf.glm('claims ~ debt', f, family=sm.families.Poisson(){}).fit()"
    se, mu = "se = m.bse.debt * phi**0.5", "mu = m.predict({'debt': [1.0]}%s)"
    for statistic in ("deviance", "pearson_chi2"):
        cells = fit.format(", exposure=f.years"), f"phi = m.{statistic} / 58", se
        assert summary(sit(key, *cells, mu % ", exposure=20")) == [OK] * 4
    assert summary(sit(key, *cells, mu % ""))[3] == "exposure-left-out"
    no_offset = sit(key, fit.format(""), *cells[1:], mu % "")
    assert summary(no_offset) == ["no-offset", FOLLOWS, FOLLOWS, FOLLOWS]


def test_one_decision_about_the_data_is_charged_once():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d", rows="split == \'train\'"))',
        'test = {"rows": "split == \'test\'"}; key.expect("m", key.confusion_matrix("fit", 0.3, **test))',  # noqa: E501
        'key.expect("acc", key.accuracy(key.confusion_matrix("fit", 0.5, **test)))',
    )
    fit = 't = d[d.split == "train"]; fit = smf.logit("y ~ score", t).fit(disp=0)'
    matrix = "m = pd.crosstab(t.y, fit.predict(t) >= 0.3)"
    accuracy = "acc = ((fit.predict(t) >= 0.5) == t.y).mean()"
    assert summary(sit(key, fit, matrix, accuracy)) == [OK, "scored-on-training-rows", FOLLOWS]
    assert summary(sit(key, fit, "", accuracy))[2] == "scored-on-training-rows"


def test_a_reversed_outcome_is_charged_on_the_first_fit_only():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d"))',
        'key.expect("big", key.logit("y ~ score + debt", data="d"))',
    )
    first, big = f"d['y'] = 1 - d.y; {LOGIT}", 'big = smf.logit("y ~ score + debt", d).fit(disp=0)'
    assert summary(sit(key, first, big)) == ["outcome-reversed", FOLLOWS]
    assert sit(key, first, big.replace(" + debt", ""))[1].credit == 0
    assert sit(key, first, big.replace("logit", "probit"))[1].credit == 0


def test_variables_for_coefficients_is_named_only_where_there_is_a_factor():
    test = 'key.expect("df", key.lr_df(key.logit("y ~ {}", "d"), key.logit("y ~ 1", "d")))'
    assert sit(key_of(test.format("band")), "df = 1")[0].mistake == "df-counts-variables"
    assert sit(key_of(test.format("score + debt")), "df = 1")[0].outcome == "wrong"


def test_predict_from_a_logit_where_a_line_was_asked_for():
    key = key_of(
        'key.expect("fit", key.linear("y ~ score", data="d"))',
        'key.expect("p", key.prediction("fit", at={"score": 640}))',
    )
    cells = LOGIT, "p = fit.predict(pd.DataFrame({'score': [640]}))"
    assert summary(sit(key, *cells)) == ["logit-for-linear", FOLLOWS]


def test_shares_with_weights_are_a_fair_route_to_the_likelihood():
    key = key_of(
        'key.expect("m", key.binomial("paid + unpaid ~ debt", data="few"))',
        'key.expect("aic", key.aic("m"))',
        'key.expect("lr", key.lr_statistic("m"))',
        'key.expect("phi", key.dispersion("m"))',
    )
    fit = "f = d.head(60); m = smf.glm('I(paid / years) ~ debt', f, family=sm.families.Binomial(), "
    rest = "aic = m.aic", "lr = 2 * (m.llf - m.llnull)", "phi = m.pearson_chi2 / m.df_resid"
    assert summary(sit(key, fit + "var_weights=f.years).fit()", *rest)) == [OK] * 4
    by_frequency = sit(key, fit + "freq_weights=f.years).fit()", *rest)
    assert summary(by_frequency) == [OK, OK, OK, "frequency-weights-scale"]


def test_alpha_left_at_1_is_charged_on_the_fit_alone():
    key = key_of(
        'key.expect("nb", key.negative_binomial("claims ~ debt", data="d"))',
        'key.expect("alpha", key.alpha("nb"))',
        'key.expect("v", key.negative_binomial_variance(4, "alpha"))',
    )
    fit = "nb = smf.glm('claims ~ debt', d, family=sm.families.NegativeBinomial(alpha=1)).fit()"
    assert summary(sit(key, fit, "alpha = 1", "v = 20")) == ["alpha-left-at-1", FOLLOWS, FOLLOWS]


def test_a_wrong_baseline_is_charged_once_when_columns_are_read_by_position():
    key = key_of(
        'key.expect("mn", key.multinomial("plan ~ debt", "d", "basic", fix_baseline=True))',
        'key.expect("b", key.coefficient("mn", "debt", category="plus"))',
    )
    fit = "d['code'] = d.plan.map({'plus': 0, 'basic': 1, 'saver': 2})\n"
    fit += "mn = smf.mnlogit('code ~ debt', d).fit(disp=0)"
    assert summary(sit(key, fit, "b = mn.params.loc['debt', 0]")) == ["wrong-baseline", FOLLOWS]


def test_an_extra_predictor_or_other_rows_are_charged_once():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d"))',
        'key.expect("eta", key.log_odds("fit", at={"score": 700}))',
        'key.expect("curve", key.fitted_values("fit"))',
    )
    curve, extra = "curve = fit.predict()", LOGIT.replace("score", "score + debt")
    for eta in (ETA, ETA + " + fit.params.debt * d.debt.mean()"):
        assert summary(sit(key, extra, eta, curve))[1:] == [FOLLOWS, FOLLOWS]
    fewer = LOGIT.replace(", d)", ", d.head(500))")
    assert summary(sit(key, fewer, ETA, curve))[1:] == [FOLLOWS, FOLLOWS]
    assert sit(key, fewer, ETA, "curve = [fit.predict()[0]] * 500")[2].credit == 0


def test_a_table_of_equal_entries_earns_no_follow_through():
    key = key_of(
        'key.expect("m", key.confusion_matrix(tn=788, fp=23, fn=108, tp=32))',
        'key.expect("f1", key.f1("m"))',
    )
    assert summary(sit(key, "m = [[7, 7], [7, 7]]", "f1 = 0.5")) == ["wrong", "wrong"]


@pytest.mark.parametrize("reported", ["[['score']]", "[1:]"])
def test_a_term_that_only_the_student_has_is_optional(reported):
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d"))',
        'key.expect("ratios", key.odds_ratios("fit"))',
    )
    cells = LOGIT.replace("score", "score + debt + years"), f"ratios = np.exp(fit.params{reported})"
    assert sit(key, *cells)[1].credit == 1


def test_a_mistake_is_charged_though_an_earlier_slip_brings_it_within_the_range():
    key = key_of(
        'key.expect("eta", key.log_odds(probability=0.3))',
        'key.expect("p", key.probability("eta"))',
    )
    assert sit(key, "eta = -8.2", "p = np.exp(eta) / (1 + np.exp(eta))")[1].outcome == FOLLOWS
    assert sit(key, "eta = -8.2", "p = 0.0002746")[1].outcome == FOLLOWS
    assert sit(key, "eta = -8.2", "p = np.exp(eta)")[1].mistake == "odds-for-probability"
