"""Quantities worked from printed figures and published models, with no data."""

DEFINITIONS = """
fico_line = key.published_linear({"Intercept": 1.187, "fico": -0.001445})
fico = key.published_logit({"Intercept": 6.7189, "fico": -0.011877})
below = key.published_poisson({"Intercept": -4.4903, "poor": -0.0017, "absence": 0.2834})
ratings = key.published_ordinal({"p8": 2.748}, cutpoints=[-5.572, -3.136, 2.042], order=[*"abcd"])
tracks = key.published_multinomial(
    {"b": {"Intercept": 2.7, "x": -0.066}, "c": {"Intercept": 5.4, "x": -0.118}}, baseline="a"
)
rates = key.published_poisson({"Intercept": -2, "x": 0.3}, exposure="years")
output = key.published_logit(
    {"Intercept": 6.7189, "fico": -0.011877}, {"fico": 0.000823},
    n=9578, deviance=8200.1, null_deviance=8424.4,
)
"""
CASES = {
    "interval_90": "key.interval(0.5, 0.398, level=0.9)",
    "spss_z": "key.wald_z(chi2=3.408)",
    "spss_p": "key.wald_p(9.781, 5.299)",
    "cost_threshold": "key.cost_threshold(false_negative=9, false_positive=2)",
    "published_linear": "key.prediction(fico_line, at=dict(fico=825))",
    "published_logit": "key.probability(fico, at=dict(fico=700))",
    "published_poisson": "key.expected_count(below, at=dict(poor=30, absence=8), exposure=20)",
    "published_ordinal": "key.category_probabilities(ratings, at=dict(p8=0.5))",
    "published_multinomial": "key.softmax(tracks, at=dict(x=50))",
    "published_exposure_in_at": "key.expected_count(rates, at=dict(x=4, years=50))",
    "published_z": "key.wald_z(output, 'fico')",
    "published_interval": "key.odds_ratio_interval(output, 'fico')",
    "published_aic": "key.aic(output)",
    "published_bic": "key.bic(output)",
    "published_lr": "key.lr_statistic(output)",
    "log_odds_of_probability": "key.log_odds(probability=0.4)",
    "log_odds_of_odds": "key.log_odds(odds=3)",
    "odds_of_probability": "key.odds(probability=0.4)",
    "odds_of_log_odds": "key.odds(log_odds=-0.7)",
    "probability_of_odds": "key.probability(odds=3)",
    "probability_of_log_odds": "key.probability(log_odds=-0.7)",
    "odds_ratio": "key.odds_ratio(0.25, per=4)",
    "percent_change": "key.percent_change(0.8)",
    "ratio_per_doubling": "key.ratio_per_doubling(0.9)",
    "z": "key.wald_z(9.781, 5.299)",
    "chi2_of_z": "key.wald_chi2(1.7)",
    "p_of_z": "key.wald_p(-1.7)",
    "coefficient_interval": "key.coefficient_interval(0.5, 0.2)",
    "ratio_interval": "key.ratio_interval(0.5, 0.2)",
    "ratio_of_interval": "key.odds_ratio_interval(key.coefficient_interval(0.5, 0.2, level=0.9))",
    "probability_interval": "key.probability_interval(-1.2, 0.3)",
    "events_per_coefficient": "key.events_per_coefficient(events=84, slopes=6)",
    "deviance": "key.deviance(-480.2)",
    "log_likelihood": "key.log_likelihood(key.deviance(960.4))",
    "aic": "key.aic(-480.2, k=4)",
    "bic": "key.bic(-480.2, k=4, n=1599)",
    "lr": "key.lr_statistic(-480.2, -634.9)",
    "lr_of_deviances": "key.lr_statistic(key.deviance(960.4), key.deviance(1269.8))",
    "lr_df": "key.lr_df(7, 4)",
    "chi2_p": "key.chi2_p(11.3, 4)",
    "mcfadden": "key.mcfadden(-480.2, -634.9)",
    "cox_snell": "key.cox_snell(-480.2, -634.9, n=1599)",
    "cox_snell_max": "key.cox_snell_max(-634.9, n=1599)",
    "nagelkerke": "key.nagelkerke(-480.2, -634.9, n=1599)",
    "nagelkerke_of_parts": "key.nagelkerke(cox_snell=0.18, maximum=0.55)",
    "matrix": "key.confusion_matrix(tp=35, fn=5, fp=10, tn=50)",
    "f1": "key.f1(precision=0.3, recall=0.6)",
    "cutpoints": "key.cutpoints(raw=[-1.2, 0.4, -0.3])",
    "cumulative": "key.cumulative_probabilities([-1, 0.5, 2], 0.8)",
    "categories": "key.category_probabilities([-1, 0.5, 2], 0.8)",
    "categories_of_cumulative": "key.category_probabilities([0.2, 0.7])",
    "softmax": "key.softmax(dict(a=0, b=-0.6, c=0.3))",
    "log_of_mean": "key.log_of_mean([1, 10, 100])",
    "mean_of_logs": "key.mean_of_logs([1, 10, 100])",
    "expected_count": "key.expected_count(-2.1, exposure=40)",
    "dispersion": "key.dispersion(212.5, 129)",
    "quasi_se": "key.quasi_se(0.04, 2.6)",
    "theta": "key.theta(alpha=0.4)",
}
