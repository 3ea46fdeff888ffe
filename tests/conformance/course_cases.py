"""Quantities that the shared reference file lacks, and their names in course_values.json."""

FILES = {
    "loans": "02-binary-logit/data/loans.csv",
    "motor": "07-counts/data/insurance.csv",
    "areas": "07-counts/data/authorities.csv",
    "schools": "08-proportions-and-families/data/schools.csv",
}
DEFINITIONS = """
def moments(name, **given):
    each = key.distribution_mean, key.distribution_sd, key.distribution_variance
    return key.vector([quantity(name, **given) for quantity in each])

short, long = (key.proportion("loans", "default == 1", rows=f"long_term == {x}") for x in (0, 1))
line = key.linear("default ~ int_rate", "loans")
logit = key.logit("default ~ int_rate", "loans")
two_slopes = key.logit("default ~ int_rate + long_term", "loans")
matrix = key.confusion_matrix(logit, threshold=0.1)
claims = key.poisson("claims ~ city + young", "motor", exposure="holders")
size = key.poisson("claims ~ np.log(holders)", "motor")
nb = key.negative_binomial("fails ~ pct_weak", "areas", exposure="entries")
grades = key.binomial("a_grades ~ pct_strong", "schools", trials="entries")

fico_line = key.published_linear({"Intercept": 1.187, "fico": -0.001445})
fico = key.published_logit({"Intercept": 6.7189, "fico": -0.011877})
below = key.published_poisson({"Intercept": -4.4903, "poor": -0.0017, "absence": 0.2834})
ratings = key.published_ordinal({"p8": 2.748}, cutpoints=[-5.572, -3.136, 2.042], order=[*"abcd"])
tracks = key.published_multinomial(
    {"b": {"Intercept": 2.7, "x": -0.066}, "c": {"Intercept": 5.4, "x": -0.118}}, baseline="a"
)
"""
CASES = {
    "sequence": "key.sequence_probability(2, 5, 0.35)",
    "geometric_at_most": "key.geometric_probability(4, 0.35, tail='at most')",
    "geometric_at_least": "key.geometric_probability(4, 0.35, tail='at least')",
    "binomial_at_most": "key.binomial_probability(3, 8, 0.35, tail='at most')",
    "binomial_at_least": "key.binomial_probability(3, 8, 0.35, tail='at least')",
    "negative_binomial_at_most": "key.negative_binomial_probability(10, 30, 0.35, 'at most')",
    "negative_binomial_at_least": "key.negative_binomial_probability(10, 30, 0.35, 'at least')",
    "poisson_at_most": "key.poisson_probability(5, 2, periods=3, tail='at most')",
    "poisson_at_least": "key.poisson_probability(5, 2, periods=3, tail='at least')",
    "bernoulli": "moments('bernoulli', p=0.35)",
    "binomial": "moments('binomial', n=40, p=0.35)",
    "geometric": "moments('geometric', p=0.35)",
    "negative_binomial": "moments('negative binomial', successes=10, p=0.35)",
    "poisson": "moments('poisson', rate=2, periods=4)",
    "nb2_variance": "key.negative_binomial_variance(30, key.alpha(theta=4))",
    "interval_90": "key.interval(0.5, 0.398, level=0.9)",
    "spss_z": "key.wald_z(chi2=3.408)",
    "spss_p": "key.wald_p(9.781, 5.299)",
    "cost_threshold": "key.cost_threshold(false_negative=9, false_positive=2)",
    "published_linear": "key.prediction(fico_line, at=dict(fico=825))",
    "published_logit": "key.probability(fico, at=dict(fico=700))",
    "published_poisson": "key.expected_count(below, at=dict(poor=30, absence=8), exposure=20)",
    "published_ordinal": "key.category_probabilities(ratings, at=dict(p8=0.5))",
    "published_multinomial": "key.softmax(tracks, at=dict(x=50))",
    "long_loans": "key.count('loans', rows='long_term == 1')",
    "rates": "key.vector([short, long])",
    "crosstab": "key.crosstab('loans', 'long_term', 'default')",
    "odds_ratio_between": "key.odds_ratio_between(long, short)",
    "risk_ratio": "key.risk_ratio(long, short)",
    "difference": "key.difference(long, short)",
    "mean": "key.mean('loans', 'int_rate')",
    "variance": "key.variance('loans', 'int_rate')",
    "crossing": "key.crossing(logit, 'int_rate', probability=0.2)",
    "linear_crossing": "key.crossing(line, 'int_rate', probability=0)",
    "percent_change": "key.percent_change(logit, 'int_rate', per=5)",
    "wald_chi2": "key.wald_chi2(logit, 'int_rate')",
    "log_odds_se": "key.log_odds_se(logit, at=dict(int_rate=18))",
    "events_per_coefficient": "key.events_per_coefficient(two_slopes)",
    "specificity": "key.specificity(matrix)",
    "cost": "key.cost(matrix, false_negative=9, false_positive=2)",
    "column": "key.column('motor', 'log(holders)')",
    "fitted_values": "key.fitted_values(claims)",
    "pearson_residuals": "key.pearson_residuals(claims)",
    "first_residual": "key.pearson_residual(38, key.entry(key.fitted_values(claims), 0))",
    "pearson_chi2": "key.pearson_chi2(claims)",
    "expected_zeros": "key.expected_zeros(claims)",
    "ratio_per_doubling": "key.ratio_per_doubling(size, 'log(holders)')",
    "nb_expected_zeros": "key.expected_zeros(nb)",
    "nb_deviance": "key.deviance(nb)",
    "nb_pearson_chi2": "key.pearson_chi2(nb)",
    "quasi_se": "key.quasi_se(grades, 'pct_strong', method='pearson')",
    "grouped_probability": "key.probability(grades, at=dict(pct_strong=40))",
}
