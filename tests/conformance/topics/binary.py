"""Tests, intervals, ratios and predictions from linear probability and logit models."""

FILES = {"loans": "02-binary-logit/data/loans.csv", "wines": "03-inference-and-fit/data/wines.csv"}
DEFINITIONS = """
line = key.linear("default ~ int_rate + long_term", "loans")
logit = key.logit("default ~ int_rate", "loans")
two = key.logit("default ~ int_rate + long_term", "loans")
wine = key.logit("good ~ alcohol + sulphates + ph", "wines")
small = key.logit("good ~ alcohol", "wines")
given = dict(at=dict(alcohol=12, sulphates=0.7, ph=3.3))
means = dict(at=dict(alcohol=9), rest="means")
"""
CASES = {
    "linear_t": "key.wald_z(line, 'long_term')",
    "linear_p": "key.wald_p(line, 'long_term')",
    "linear_interval": "key.coefficient_interval(line, 'long_term')",
    "linear_interval_90": "key.coefficient_interval(line, 'long_term', level=0.9)",
    "prediction": "key.prediction(line, at=dict(int_rate=18, long_term=1))",
    "prediction_at_means": "key.prediction(line, at=dict(int_rate=18), rest='means')",
    "linear_crossing": "key.crossing(line, 'int_rate', probability=0, at=dict(long_term=0))",
    "crossing": "key.crossing(logit, 'int_rate', probability=0.2)",
    "crossing_at_half": "key.crossing(logit, 'int_rate')",
    "crossing_at": "key.crossing(two, 'int_rate', probability=0.2, at=dict(long_term=1))",
    "events_per_coefficient": "key.events_per_coefficient(two)",
    "coefficients": "key.coefficients(wine)",
    "slopes": "key.coefficients(wine, intercept=False)",
    "chosen_coefficients": "key.coefficients(wine, ['ph', 'alcohol'])",
    "odds_ratios": "key.odds_ratios(wine)",
    "chosen_odds_ratios": "key.odds_ratios(wine, ['ph', 'alcohol'])",
    "wald_z": "key.wald_z(wine, 'ph')",
    "wald_chi2": "key.wald_chi2(wine, 'ph')",
    "wald_p": "key.wald_p(wine, 'ph')",
    "tiny_p": "key.wald_p(wine, 'alcohol')",
    "interval": "key.coefficient_interval(wine, 'ph')",
    "interval_99": "key.coefficient_interval(wine, 'ph', level=0.99)",
    "odds_ratio": "key.odds_ratio(wine, 'ph')",
    "odds_ratio_interval": "key.odds_ratio_interval(wine, 'ph')",
    "percent_change": "key.percent_change(wine, 'ph')",
    "coefficient_per": "key.coefficient(wine, 'sulphates', per=0.1)",
    "interval_per": "key.coefficient_interval(wine, 'sulphates', per=0.1)",
    "odds_ratio_per": "key.odds_ratio(wine, 'sulphates', per=0.1)",
    "odds_ratio_of_ratio": "key.odds_ratio(key.odds_ratio(wine, 'sulphates'), per=0.1)",
    "odds_ratio_interval_per": "key.odds_ratio_interval(wine, 'sulphates', level=0.9, per=0.1)",
    "percent_change_per": "key.percent_change(wine, 'sulphates', per=0.1)",
    "lr_statistic": "key.lr_statistic(wine, small)",
    "lr_df": "key.lr_df(wine, small)",
    "lr_p": "key.lr_p(wine, small)",
    "fitted_values": "key.fitted_values(wine, data='wines', rows='alcohol > 13.5')",
}
for at in ("given", "means"):
    for name in (
        "linear_predictor", "log_odds", "odds", "probability", "log_odds_se",
        "probability_interval",
    ):  # fmt: skip
        CASES[f"{at}.{name}"] = f"key.{name}(wine, **{at})"
    CASES[f"{at}.interval_80"] = f"key.probability_interval(wine, level=0.8, **{at})"
