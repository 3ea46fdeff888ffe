import numpy as np
import pandas as pd
import pytest

from fitmark import key
from fitmark.errors import ModelError, Unavailable
from tests.models.classroom import GRADES, SPECS, TABLE, reference, run


def solve(spec, table=TABLE):
    return spec.solve(lambda _: table)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (key.logit("y ~ scor", "d"), 'no column "scor". Did you mean "score"'),
        (key.logit("y ~ np.log(wage)", "d"), 'no column "wage"'),
        (key.logit("y ~ nolog(age)", "d"), "could not be worked out"),
        (key.logit("band ~ age", "d"), "outcome of 0 and 1"),
        (key.logit("split ~ age", "d"), "outcome of 0 and 1"),
        (key.logit("y ~ note", "d"), r'"note" is missing or infinite in \d+ of 600 rows'),
        (key.logit("y ~ np.log(claims)", "d"), "missing or infinite"),
        (key.logit("~ age", "d"), "needs an outcome"),
        (key.logit("y ~ age +", "d"), "cannot be read"),
        (key.logit("y ~ age + I(2 * age)", "d"), "cannot be told apart"),
        (key.logit("y ~ age", "d", rows="age > 500"), "picks no rows"),
        (key.logit("y ~ age", "d", rows="aeg > 5"), "not a query"),
        (key.logit("y ~ age", "d", rows="y == 1"), "same in every row"),
        (key.logit("y ~ region", "d", reference={"region": "south"}), 'no level "south"'),
        (key.logit("y ~ band", "d", reference={"band": 1}), "not a factor"),
        (key.logit("wins + losses ~ age", "d"), "use key.binomial"),
        (key.ordinal("grade ~ age", "d", GRADES[:3]), '"top", which order= leaves out'),
        (key.ordinal("grade ~ age", "d", [*GRADES, "super"]), 'No row has the category "super"'),
        (key.multinomial("mode ~ age", "d", "tram"), 'No row has the category "tram"'),
        (key.multinomial("y ~ age", "d", 0), "For two, use key.logit"),
        (key.poisson("age ~ score", "d"), "must hold counts"),
        (key.poisson("wins ~ age", "d", exposure="claims"), "missing or infinite"),
        (key.logit("y ~ act.comp", "d"), r"Write it as Q\('act.comp'\)"),
        (key.logit("y ~ np.log(age.now)", "d"), r"Write it as Q\('age.now'\)"),
        (key.logit("y ~ age", "d", rows="act.comp > 1"), "backticks"),
        (key.logit("y ~ ns(age, 3)", "d"), "the splines bs and cr"),
        (key.logit("y ~ age", "d", weights="-age"), "0 or more"),
        (key.logit("y ~ age", "d", weights="age", frequency=True), "whole numbers"),
        (key.logit("y ~ age", "d", cov_type="cluster", groups="scool"), 'no column "scool"'),
        (key.truncated_poisson("claims ~ age", "d"), 'rows="claims > 0"'),
        (key.hurdle_poisson("size ~ age", "d"), "Use a truncated model"),
        (key.zero_inflated_poisson("claims ~ age", "d", inflation="agee"), 'mean "age"'),
        (key.conditional_logit("y ~ band", "d", groups="band"), "constant within every group"),
        (key.binomial("wins ~ age", "d"), "successes"),
        (key.binomial("size ~ age", "d", trials="wins"), "no fewer trials"),
    ],
)
def test_a_model_that_does_not_suit_the_data_says_why(spec, message):
    with pytest.raises(ModelError, match=message):
        solve(spec, TABLE.assign(**{"act.comp": 1, "age.now": 2}))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("poisson", {"exposure": "size", "offset": "age"}, "not both"),
        ("logit", {"wieghts": "size"}, "no option wieghts=. Did you mean weights="),
        ("logit", {"cov_kwds": {}}, "groups="),
        ("logit", {"colour": 1}, "They take rows="),
        ("logit", {"link": "cauchit"}, 'one of "logit", "probit"'),
        ("poisson", {"link": "identity"}, "no option link="),
        ("logit", {"cov_type": "robust"}, '"HC1"'),
        ("logit", {"cov_type": "cluster"}, "groups="),
        ("logit", {"groups": "band"}, 'cov_type="cluster"'),
        ("logit", {"weights": TABLE.age}, "in quotes"),
        ("quasipoisson", {"cov_type": "HC1"}, "key.poisson"),
    ],
)
def test_a_wrong_option_is_named_with_its_cure(name, options, message):
    with pytest.raises(ModelError, match=message):
        getattr(key, name)("y ~ age", "d", **options)


def test_an_expression_of_all_the_rows_has_no_value_at_a_profile():
    with pytest.raises(ModelError, match="Use center"):
        solve(key.logit("y ~ I(age - age.mean())", "d")).fit.row({"age": 30})


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (key.logit("I(age > 40) ~ age", "d"), "separate the outcome"),
        (key.logit("I(y * (region != 'west')) ~ age + region", "d"), '"region[west]"'),
        (
            key.multinomial("mode ~ region", "d", "car", rows="mode != 'bus' or region != 'west'"),
            '"region[west]"',
        ),
        (key.poisson("I(claims * (band != 4)) ~ C(band)", "d"), '"band[4]"'),
        (key.ordinal("band ~ I(band + age / 1000)", "d", [1, 2, 3, 4]), "did not converge"),
        (key.negative_binomial("band ~ age", "d"), "no overdispersion"),
    ],
)
def test_verify_is_told_of_a_fit_that_does_not_exist(spec, words):
    (problem,) = solve(spec).problems()
    assert words in problem


@pytest.mark.parametrize(
    "right",
    [
        "center(age) * region + I(score ** 2)",
        "0 + region + standardize(income)",
        "C(band, Treatment(3)) + region:age",
        "region * C(owner) + I(age > 40)",
        "C(band, Sum) + C(region, levels=['west', 'east', 'north'])",
        "bs(age, df=4) + region",
        "cr(age, df=3, constraints='center') * owner",
        "Q('size') + np.sqrt(income):age",
    ],
)
def test_a_formula_means_what_it_does_in_statsmodels(right):
    fit, theirs = (
        solve(key.logit(f"y ~ {right}", "d")).fit,
        run(f'smf.logit("y ~ {right}", d).fit()'),
    )
    fresh = TABLE.tail(40)
    np.testing.assert_allclose(fit.predict(fresh), theirs.predict(fresh), rtol=1e-7)
    assert fit.mean(fit.coefficients[0] @ fit.row(fresh.iloc[0].to_dict())) == pytest.approx(
        theirs.predict(fresh).iloc[0]
    )
    for name, estimate in theirs.params.items():
        assert fit.coefficient(name) == pytest.approx(estimate, 1e-6)
        assert fit.standard_error(name) == pytest.approx(theirs.bse[name], 1e-6)


@pytest.mark.parametrize(
    ("spec", "mistake", "code"),
    [
        ("logit", "probit-for-logit", "smf.probit('y ~ score + age + region', d).fit()"),
        ("simple", "ols-for-logit", "smf.ols('y ~ score', d).fit()"),
        ("simple", "rows-dropped", "smf.logit('y ~ score', d.dropna()).fit()"),
        (
            "poisson",
            "exposure-logged-twice",
            "smf.poisson('claims ~ age', d, exposure=np.log(d['size'])).fit()",
        ),
        (
            "negbin",
            "alpha-left-at-1",
            "smf.glm('claims ~ age', d, exposure=d['size'], "
            "family=sm.families.NegativeBinomial()).fit(tol=1e-13)",
        ),
        (
            "binomial",
            "totals-for-failures",
            "smf.glm('wins + size ~ age', d, family=Binomial()).fit()",
        ),
        (
            "quasibinomial",
            "two-column-scale",
            "smf.glm('wins + losses ~ age', d, family=Binomial()).fit(scale='X2')",
        ),
    ],
)
def test_a_mistaken_fit_is_the_one_a_student_would_get(spec, mistake, code):
    fit, theirs = reference(spec).mistaken(mistake), run(code)
    for name, estimate in theirs.params.items():
        assert fit.coefficient(name) == pytest.approx(estimate, 1e-6)
        assert fit.standard_error(name) == pytest.approx(theirs.bse[name], 1e-5)


def test_the_penalised_fit_is_scikit_learns():
    theirs = run(
        "LogisticRegression(solver='newton-cholesky', tol=1e-10).fit(d[['age']], d['mode'])"
    )
    ours = reference("baseline").mistaken("penalised")
    np.testing.assert_allclose(ours.predict(), theirs.predict_proba(TABLE[["age"]]), atol=1e-8)


def test_the_rest_can_be_held_at_their_means():
    fit = reference("logit").fit
    shares = TABLE.region.value_counts(normalize=True)
    row = dict(zip(fit.terms, fit.row({"score": 700}, means=True), strict=True))
    expected = {"Intercept": 1, "score": 700, "age": TABLE.age.mean()}
    assert row == pytest.approx(expected | {f"region[{r}]": shares[r] for r in ("north", "west")})


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"score": 700}, "needs a value"),
        ({"score": 700, "age": 30, "region": "south"}, 'no level "south"'),
        ({"score": 700, "age": 30, "region": "west", "agee": 1}, 'names "agee"'),
    ],
)
def test_a_profile_that_does_not_suit_the_model_says_why(at, message):
    with pytest.raises(Unavailable, match=message):
        reference("logit").fit.row(at)


def test_another_baseline_gives_the_same_as_fitting_with_it():
    moved = reference("multinomial").fit.rebased("walk")
    direct = solve(key.multinomial("mode ~ age + region", "d", "walk")).fit
    np.testing.assert_allclose(moved.coefficients, direct.coefficients, rtol=1e-8)
    np.testing.assert_allclose(moved.covariance, direct.covariance, rtol=1e-6)
    np.testing.assert_allclose(moved.predict(), reference("multinomial").fit.predict())


def test_a_perturbed_copy_leaves_the_fit_alone():
    fit = reference("ordinal").fit
    before = fit.parameters
    assert fit.with_parameters(before + 1).cutpoints == pytest.approx(fit.cutpoints + 1)
    assert (fit.parameters == before).all()


def test_published_models_work_from_their_printed_figures():
    loans = key.published_logit({"(Intercept)": 6.7189, "fico": -0.011877}, {"fico": 0.000823}).fit
    assert loans.mean(loans.coefficients[0] @ loans.row({"fico": 700})) == pytest.approx(
        0.169, abs=5e-4
    )
    assert loans.standard_error("fico") == pytest.approx(0.000823)
    for lacking in (
        lambda: loans.standard_error("Intercept"),
        lambda: loans.need("n"),
        loans.predict,
    ):
        with pytest.raises(Unavailable):
            lacking()

    rated = key.published_ordinal({"Progress 8": 2.0}, cutpoints=[0, 2], order="abc").fit
    eta = rated.coefficients[0] @ rated.row({"Progress 8": 1})
    assert rated.mean(eta) == pytest.approx([0.1192, 0.3808, 0.5], abs=1e-4)

    rows = {"b": {"Intercept": 0, "ses[high]": np.log(2)}, "c": {"Intercept": 0, "ses[high]": 0}}
    choice = key.published_multinomial(rows, baseline="a").fit
    assert choice.predict(pd.DataFrame({"ses": ["high"]}))[0] == pytest.approx([0.25, 0.5, 0.25])
    assert list(choice.row({"ses": "low"})) == [1, 0]

    counts = key.published_poisson({"Intercept": -1, "log(x)": 1}, exposure="schools").fit
    assert counts.offset({"x": 2, "schools": 10}) == pytest.approx(np.log(10))
    assert counts.row({"x": 2, "schools": 10}) == pytest.approx([1, np.log(2)])


@pytest.mark.parametrize("name", SPECS)
def test_the_worked_solution_shows_the_estimates(name):
    text = " ".join(reference(name).worked())
    assert f"{abs(reference(name).fit.coefficients[-1, -1]):.6g}" in text
    assert text.count("$") % 2 == 0
