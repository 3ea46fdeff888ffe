"""Probit, cloglog, log and identity links, robust errors, weights and splines."""

FILES = {
    "wines": "03-inference-and-fit/data/wines.csv",
    "graduate": "05-ordinal/data/graduate.csv",
    "hsb": "06-multinomial/data/hsb.csv",
    "schools": "08-proportions-and-families/data/schools.csv",
    "rand": "09-exam/data/rand.csv",
}
DEFINITIONS = """
good = "good ~ alcohol + sulphates", "wines"
apply = "apply ~ pared + gpa", "graduate", ["unlikely", "somewhat likely", "very likely"]
visits = "visits ~ coinsurance + chronic", "rand"
wine, student = dict(alcohol=11, sulphates=0.6), dict(pared=1, gpa=3)
clustered = dict(cov_type="cluster", groups="chronic")

probit = key.probit(*good)
cloglog = key.logit(*good, link="cloglog")
log = key.logit("any_visit ~ coinsurance", "rand", link="log")
identity = key.binomial("any_visit ~ coinsurance", "rand", link="identity")
grouped = key.binomial("a_grades ~ pct_strong", "schools", trials="entries", link="probit")
ordered_probit = key.ordinal(*apply, link="probit")
ordered_cloglog = key.ordinal(*apply, link="cloglog")
spline = key.logit("good ~ bs(alcohol, df=4) + sulphates", "wines")
natural = key.logit("good ~ cr(alcohol, knots=[10, 11], constraints='center')", "wines")
weighted_logit = key.logit("pared ~ gpa", "graduate", weights="1 + 2 * public")
weighted_linear = key.linear("gpa ~ pared", "graduate", weights="1 + 2 * public")
weighted_ordinal = key.ordinal(*apply, weights="1 + 2 * public")
weighted_multinomial = key.multinomial("prog ~ write", "hsb", "academic", weights="write // 20")
printed = key.published_probit({"Intercept": -1.2, "x": 0.4})
printed_counts = key.published_negative_binomial({"Intercept": 0.3, "x": 0.4}, alpha=0.8)

def se(model, term="chronic"): return key.standard_error(model, term)
"""
CASES = {
    "probit.probability": "key.probability(probit, at=wine)",
    "probit.odds": "key.odds(probit, at=wine)",
    "probit.log_odds": "key.log_odds(probit, at=wine)",
    "probit.crossing": "key.crossing(probit, 'alcohol', 0.3, at=dict(sulphates=0.6))",
    "probit.se_in_r": "se(probit, 'alcohol')",
    "probit.interval_in_r": "key.probability_interval(probit, at=wine)",
    "cloglog.se": "se(cloglog, 'alcohol')",
    "cloglog.probability": "key.prediction(cloglog, at=wine)",
    "cloglog.hazard_ratio": "key.hazard_ratio(cloglog, 'alcohol')",
    "log.risk_ratio": "key.relative_risk_ratio(log, 'coinsurance', per=25)",
    "identity.probability": "key.probability(identity, at=dict(coinsurance=50))",
    "grouped.se": "se(grouped, 'pct_strong')",
    "spline.probability": "key.probability(spline, at=wine)",
    "spline.wald": "key.joint_wald(spline, 'bs(alcohol, df=4)')",
    "natural.probability": "key.probability(natural, at=dict(alcohol=11))",
    "printed.probability": "key.probability(printed, at=dict(x=2))",
    "printed.count": "key.count_probability(printed_counts, 2, at=dict(x=1))",
    "ordered_probit.slopes": "key.cut_slopes(ordered_probit, 'gpa')",
    "weighted_logit.se": "se(weighted_logit, 'gpa')",
    "weighted_logit.df_in_r": "key.residual_df(weighted_logit)",
    "weighted_logit.n": "key.observations(weighted_logit)",
    "weighted_logit.auc": "key.auc(weighted_logit)",
    "weighted_logit.matrix": "key.confusion_matrix(weighted_logit, 0.15)",
    "weighted_logit.at_means": "key.probability(weighted_logit, rest='means')",
    "weighted_linear.se": "se(weighted_linear, 'pared')",
    "weighted_ordinal.se": "se(weighted_ordinal, 'gpa')",
    "weighted_ordinal.bic": "key.bic(weighted_ordinal)",
    "sampling_weights": (
        "se(key.logit('pared ~ gpa', 'graduate', weights='1 + 2 * public', frequency=False, "
        "cov_type='HC0'), 'gpa')"
    ),
    "linear.cluster": "se(key.linear(*visits, **clustered))",
    "poisson.cluster": "se(key.poisson(*visits, **clustered, small_sample='R'))",
    "poisson.cluster_adjusted": "se(key.poisson(*visits, **clustered))",
    "probit.HC1_in_r": "se(key.probit(*good, cov_type='HC1'), 'alcohol')",
    "negative_binomial.HC1_in_r": "se(key.negative_binomial(*visits, cov_type='HC1'))",
    "ordinal.HC0": "se(key.ordinal(*apply, cov_type='HC0'), 'gpa')",
}
for model in [
    "probit",
    "cloglog",
    "log",
    "identity",
    "grouped",
    "ordered_probit",
    "ordered_cloglog",
    "spline",
    "weighted_logit",
    "weighted_linear",
    "weighted_ordinal",
    "weighted_multinomial",
]:
    CASES[f"{model}.coefficients"] = f"key.coefficients({model})"
    CASES[f"{model}.log_likelihood"] = f"key.log_likelihood({model})"
for model in ("ordered_probit", "ordered_cloglog"):
    CASES[f"{model}.se"] = f"se({model}, 'gpa')"
    CASES[f"{model}.probabilities"] = f"key.category_probabilities({model}, at=student)"
for kind in ("HC0", "HC1", "HC2", "HC3"):
    CASES[f"linear.{kind}"] = f"se(key.linear(*visits, cov_type={kind!r}))"
    CASES[f"poisson.{kind}_in_r"] = f"se(key.poisson(*visits, cov_type={kind!r}))"
