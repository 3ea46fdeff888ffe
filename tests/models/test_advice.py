"""What a student is told to do about a fit works, on every variant of the shipped data."""

import re

import pytest

from fitmark import key
from fitmark.marking import sentences
from fitmark.marking.fits import judge
from fitmark.marking.fits.explanations import SENTENCES
from tests.models.classroom import run, through_json
from tests.models.shipped import assignment, variants

IN_ORDER = "d['g'] = pd.Categorical(d[y], order, ordered=True); "
MODELS = {
    "binomial": "smf.logit(formula, d)",
    "poisson": "smf.poisson(formula, d, exposure=exposure)",
    "negative_binomial": "smf.negativebinomial(formula, d, exposure=exposure)",
    "ordinal": IN_ORDER + "OrderedModel.from_formula('g ~' + x, d, distr='logit')",
    "multinomial": "d['g'] = pd.Categorical(d[y], order).codes; smf.mnlogit('g ~' + x, d)",
}


def stated(number, variable):
    asked = assignment(number)[1].expectations
    return next(each.answer.model for each in asked if each.variable == variable)


def advice(solved, stopped):
    judgement = judge(solved, through_json(stopped))
    assert judgement.mistake in ("not-converged", "other-estimates")
    return re.search(r"Use `(?:model)?(.*?)`", judgement.message)[1]


@pytest.mark.parametrize(
    ("number", "variable", "count"),
    [
        ("07", "nb_fit", 50),
        ("09", "spread", 8),
        ("07", "log_fit", 5),
        ("03", "fit_big", 5),
        ("05", "om", 5),
        ("06", "full", 5),
    ],
)
def test_the_advice_on_convergence_reaches_the_maximum(number, variable, count):
    model = stated(number, variable)
    y, x = (side.strip() for side in model.formula.split("~"))
    told = None
    for my in variants(number)[:count]:
        solved, table = model.solve(my.data), my.data(model.data)
        exposure = model.exposure and f"d[{model.exposure!r}]"
        code = f"formula, y, x, order = {model.formula, y, x, solved.setup.coded}; "
        code += f"exposure = {exposure}; {MODELS[model.family]}"
        told = told or advice(solved, run(code + ".fit(maxiter=1)", table))
        assert judge(solved, through_json(run(code + told, table))).accepted, (my, told)


VISITS = "visits ~ coinsurance + chronic"
WENT, USE = (VISITS.replace("visits", name) for name in ("any_visit", "use"))
LEVELS = ["zero", "light", "heavy"]
RAND = (
    f"visits, went, use, LEVELS = {VISITS, WENT, USE, LEVELS}; d['plan'] = d.index // 6; "
    "d['w'] = 1 + d.index % 3; X = sm.add_constant(d[['coinsurance', 'chronic']]); "
    "ordered = d.assign(use=pd.Categorical(d.use, LEVELS, ordered=True)); "
    "coded = d.assign(use=ordered.use.cat.codes); up = d.visits > 0; "
)
CLUSTERS = {"cov_type": "cluster", "groups": "plan"}
ZEROS = "(d.visits, X, exog_infl=sm.add_constant(d.chronic))"


def on_rand(model, variant=0):
    table = variants("09")[variant].data("rand")
    whole = table.assign(plan=table.index // 6, w=1 + table.index % 3)
    return model.solve(lambda _: whole), table


def code_in(message):
    return re.findall(r"`(.*?)`", message)


def is_followed(message, code):
    """The code has every piece that the message names, whatever stands for its dots."""
    pieces = [part for each in code_in(message) for part in each.split("...")]
    return all(piece.removeprefix("model") in code for piece in pieces)


BERNOULLI = "smf.glm(went, d, family=sm.families.Binomial({}))"
CALLS = [
    (key.logit(WENT, "rand"), "smf.logit(went, d)"),
    (key.probit(WENT, "rand"), "smf.probit(went, d)"),
    (key.logit(WENT, "rand", link="cloglog"), BERNOULLI.format("sm.families.links.CLogLog()")),
    (key.logit(WENT, "rand", weights="w"), BERNOULLI.format("")[:-1] + ", freq_weights=d.w)"),
    (key.logit(WENT, "rand", **CLUSTERS), "smf.logit(went, d)"),
    (key.logit(WENT, "rand", cov_type="HC1"), "smf.logit(went, d)"),
    (key.linear(WENT, "rand", cov_type="HC3"), "smf.ols(went, d)"),
    (key.linear(WENT, "rand", weights="w"), "smf.wls(went, d, weights=d.w)"),
    (key.poisson(VISITS, "rand", **CLUSTERS), "smf.glm(visits, d, family=sm.families.Poisson())"),
    (key.negative_binomial(VISITS, "rand", cov_type="HC0"), "smf.negativebinomial(visits, d)"),
    (key.negative_binomial(VISITS, "rand", weights="w"),
     "smf.negativebinomial(visits, d.loc[d.index.repeat(d.w)])"),
    (key.ordinal(USE, "rand", order=LEVELS, **CLUSTERS),
     'OrderedModel.from_formula(use, ordered, distr="logit")'),
    (key.ordinal(USE, "rand", order=LEVELS, link="cloglog"),
     "OrderedModel.from_formula(use, ordered, distr=stats.gumbel_l)"),
    (key.multinomial(USE, "rand", baseline="zero", **CLUSTERS), "smf.mnlogit(use, coded)"),
    (key.multinomial(USE, "rand", baseline="zero", cov_type="HC0"), "smf.mnlogit(use, coded)"),
    (key.conditional_logit(WENT, "rand", groups="plan", rows="plan < 40"),
     "ConditionalLogit(d.any_visit[:240], X.iloc[:240, 1:], groups=d.plan[:240])"),
    (key.zero_inflated_poisson(VISITS, "rand", inflation="chronic"),
     "sm.ZeroInflatedPoisson" + ZEROS),
    (key.zero_inflated_negative_binomial(VISITS, "rand", inflation="coinsurance"),
     "sm.ZeroInflatedNegativeBinomialP" + ZEROS.replace("chronic", "coinsurance")),
    (key.truncated_poisson(VISITS, "rand", rows="visits > 0"), "TruncatedLFPoisson(d.visits, X)"),
    (key.truncated_negative_binomial(VISITS, "rand", rows="visits > 0"),
     "TruncatedLFNegativeBinomialP(d.visits, X)"),
    (key.hurdle_poisson(VISITS, "rand"), 'HurdleCountModel(d.visits, X, dist="poisson")'),
    (key.hurdle_negative_binomial(VISITS, "rand"), 'HurdleCountModel(d.visits, X, dist="negbin")'),
]  # fmt: skip


@pytest.mark.parametrize(("model", "code"), CALLS, ids=[code for _, code in CALLS])
def test_the_call_that_is_named_for_each_family_gives_the_fit(model, code):
    # On this variant statsmodels' own start takes a truncated negative binomial to NaN.
    solved, table = on_rand(model, 5)
    told = judge(solved, 0.5).message.partition("returns.")[2]
    options = [each for each in code_in(told) if each.startswith(("cov_type", "model.fit"))]
    options = ", ".join(re.sub(r"^model\.fit\((.*)\)$", r"\1", each) for each in options)
    code = f"{RAND}model = {code}; model.fit({options.replace('...', 'd.plan')})"
    assert is_followed(told, code), told
    found = judge(solved, through_json(run(code, table)))
    if found.mistake == "not-converged" and "method" not in options:
        more = re.search(r"`model\.fit\((.*?)\)`", found.message)[1]
        found = judge(
            solved, through_json(run(code.replace("model.fit(", f"model.fit({more}, "), table))
        )
    assert found.accepted, found.message


def test_a_badly_scaled_fit_converges_once_it_is_standardised():
    solved, table = on_rand(key.negative_binomial("visits ~ I(1000 + 50 * chronic)", "rand"))
    code = "smf.negativebinomial('visits ~ {}(1000 + 50 * chronic)', d).fit({})"
    found = judge(solved, through_json(run(code.format("I", "maxiter=1"), table)))
    options, function = re.search(r"fit\((.*?)\)`.*`(\w+)\(\)`", found.message).groups()
    assert judge(solved, through_json(run(code.format(function, options), table))).accepted


LOANS = "smf.logit('default ~ int_rate', d)"
SHARES = "smf.glm('{} ~ pct_strong + pct_female', d, family=Binomial(){})"
SHARE, BOTH = "I(a_grades / entries)", SHARES.format("a_grades + I(entries - a_grades)", "")
RATES = "smf.glm('fails ~ pct_weak{}', d, family=Poisson(){}).fit()"
SPREAD = "smf.glm(visits, d, family=sm.families.NegativeBinomial(alpha={})).fit()"
ESTIMATED = "smf.negativebinomial(visits, d).fit()"
RANKED = "OrderedModel.from_formula(use, d.assign(use=pd.Categorical(d.use, {})), distr='logit')"
APPLY = (
    "d['y'] = pd.Categorical(d['apply'], {}); "
    "OrderedModel.from_formula('y ~ pared + public + gpa', d, distr='logit').fit(method='bfgs')"
)
PLANS = "smf.logit('any_visit ~ {} + chronic', d).fit()"
EXPOSED = RATES.format("", ", exposure=d.entries"), RATES.format("", ", offset=np.log(d.entries)")
BY_CELL = "smf.logit(went, d).fit(cov_type='cluster', cov_kwds={{'groups': d.{}}})"
QUASI = f"fit = {BOTH}.fit(); {BOTH}.fit(scale=fit.pearson_chi2 / fit.df_resid)"
BY_SHARE = SHARES.format(SHARE, ", var_weights=d.entries")
# Each mistake: the question, code that makes it, and code for each cure that its sentence names.
CURES = {
    "never-fitted": (("02", "fit"), LOANS, LOANS + ".fit()"),
    "summary-for-fit": (
        ("02", "fit"), LOANS + ".fit().summary()", f"f = {LOANS}.fit(); f.summary(); f"),
    "unweighted-proportions": (
        ("08", "fit"), SHARES.format(SHARE, "") + ".fit()", BY_SHARE + ".fit()"),
    "order-alphabetical": (
        ("05", "om"), APPLY.format("ordered=True"),
        APPLY.format("categories=['unlikely', 'somewhat likely', 'very likely'], ordered=True")),
    "wrong-reference": (
        key.logit("any_visit ~ C(coinsurance) + chronic", "rand", reference={"coinsurance": 95},
                  fix_reference=True),
        PLANS.format("C(coinsurance)"),
        "name, level = d.coinsurance, 95; " + PLANS.format("C(name, Treatment(level))")),
    "no-offset": (("07", "rate_fit"), RATES.format("", ""), *EXPOSED),
    "exposure-as-predictor": (
        ("07", "rate_fit"), RATES.format(" + np.log(entries)", ""), EXPOSED[0]),
    "exposure-logged-twice": (
        ("07", "rate_fit"), RATES.format("", ", exposure=np.log(d.entries)"), *EXPOSED),
    "offset-not-logged": (
        ("07", "rate_fit"), RATES.format("", ", offset=d.entries / 1e3"), *EXPOSED),
    "wrong-offset": (("07", "rate_fit"), RATES.format("", ", exposure=d.per_school"), *EXPOSED),
    "no-intercept": (
        ("02", "fit"), "sm.Logit(d.default, d.int_rate).fit()",
        "sm.Logit(d.default, sm.add_constant(d.int_rate)).fit()"),
    "factor-as-number": (
        ("09", "by_plan"), PLANS.format("coinsurance"), PLANS.format("C(coinsurance)")),
    "zero-part-terms": (
        key.zero_inflated_poisson(VISITS, "rand", inflation="chronic"),
        "sm.ZeroInflatedPoisson(d.visits, X, exog_infl=d[['chronic']]).fit()",
        f"sm.ZeroInflatedPoisson{ZEROS}.fit(maxiter=1000)"),
    "alpha-left-at-1": (("09", "spread"), SPREAD.format(1), ESTIMATED),
    "wrong-alpha": (("09", "spread"), SPREAD.format(3), ESTIMATED),
    "penalised": (
        ("09", "went"), "LogisticRegression(C=0.001).fit(X.iloc[:, 1:], d.any_visit)",
        "LogisticRegression(C=np.inf).fit(X.iloc[:, 1:], d.any_visit)",
        "PoissonRegressor(alpha=0); smf.logit(went, d).fit()"),
    "wrong-groups": (
        key.logit(WENT, "rand", **CLUSTERS), BY_CELL.format("w"), BY_CELL.format("plan")),
    "no-dispersion": (("08", "quasi"), BOTH + ".fit()", QUASI),
    "two-column-scale": (
        ("08", "quasi"), BOTH + ".fit(scale='X2')", QUASI, BY_SHARE + '.fit(scale="X2")'),
    "frequency-weights-scale": (
        ("08", "quasi"), BY_SHARE.replace("var_", "freq_") + ".fit(scale='X2')",
        BY_SHARE + ".fit(scale='X2')"),
    "wrong-dispersion": (("08", "quasi"), BOTH + ".fit(scale=1.1)", QUASI),
}  # fmt: skip
# These quote the question or the student's own code, and name nothing to run.
ONLY_QUOTE = {
    "base-10-log", "gaussian-glm", "rows-dropped", "all-rows", "other-outcome", "wrong-baseline",
    "dispersion-not-asked",
}  # fmt: skip


def test_every_sentence_that_names_code_is_tried():
    assert {name for name, text in SENTENCES.items() if "`" in text} == {*CURES, *ONLY_QUOTE}


@pytest.mark.parametrize("mistake", CURES)
def test_the_cure_for_each_mistake_works(mistake):
    asked, slip, *cures = CURES[mistake]
    number = asked[0] if isinstance(asked, tuple) else "09"
    model = stated(*asked) if isinstance(asked, tuple) else asked
    table = variants(number)[0].data(model.data)
    solved, given = (
        (on_rand(model)[0], RAND) if number == "09" else (model.solve(lambda _: table), "")
    )
    found = judge(solved, through_json(run(given + slip, table)))
    assert found.mistake == mistake
    named = (each.replace("()", "(") for each in code_in(SENTENCES[mistake]) if "{" not in each)
    assert is_followed("".join(f"`{each}`" for each in named), " ".join([slip, *cures]))
    for cure in cures:
        assert judge(solved, through_json(run(given + cure, table))).accepted, cure


@pytest.mark.parametrize(
    ("variable", "fails", "works"),
    [
        ("went", "smf.logit(went, d.assign(any_visit=up)).fit()",
         "smf.logit(went, d.assign(any_visit=up.astype(int))).fit()"),
        ("unordered", "smf.mnlogit(use, d).fit()",
         "smf.mnlogit(use, d.assign(use=d.use.map({'zero': 0, 'light': 1, 'heavy': 2}))).fit()"),
        ("ordered", "OrderedModel(ordered.use, X, distr='logit').fit()",
         "OrderedModel(ordered.use, X.iloc[:, 1:], distr='logit').fit(method='bfgs')"),
        ("ordered", "OrderedModel(pd.Categorical(d.use), X.iloc[:, 1:])",
         RANKED.format("categories=LEVELS, ordered=True") + ".fit(method='bfgs')"),
        ("by_plan", "sm.Logit(d.any_visit, X.assign(coinsurance='p' + d.coinsurance.astype(str)))",
         "sm.Logit(d.any_visit, pd.get_dummies(d.coinsurance, dtype=float).join(d.chronic)).fit()"),
    ],
)  # fmt: skip
def test_the_cure_for_each_error_of_statsmodels_works(variable, fails, works):
    solved, table = on_rand(stated("09", variable))
    with pytest.raises(ValueError, match=r"\w") as error:
        run(RAND + fails, table)
    assert code_in(sentences.library_error(str(error.value))[1]), error.value
    assert judge(solved, through_json(run(RAND + works, table))).accepted


def test_the_advice_for_scikit_learn_works_on_the_loans():
    solved = stated("04", "fit").solve(variants("04")[0].data)
    columns = list(solved.fit.design.variables)
    code = f"LogisticRegression(C=np.inf, {{}}).fit(d[{columns}], d.default)"
    told = advice(solved, run(code.format("max_iter=5"), solved.fit.table))
    assert judge(solved, through_json(run(code.format(told), solved.fit.table))).accepted
