"""Rates, expected counts, residuals and dispersion, for counts and for x out of n."""

FILES = {
    "motor": "07-counts/data/insurance.csv",
    "areas": "07-counts/data/authorities.csv",
    "schools": "08-proportions-and-families/data/schools.csv",
}
DEFINITIONS = """
claims = key.poisson("claims ~ city + young", "motor", exposure="holders")
size = key.poisson("claims ~ np.log(holders)", "motor")
plain = key.poisson("fails ~ pct_weak", "areas", exposure="entries")
quasi = key.quasipoisson("fails ~ pct_weak", "areas", exposure="entries")
nb = key.negative_binomial("fails ~ pct_weak", "areas", exposure="entries")
grades = key.binomial("a_grades ~ pct_strong", "schools", trials="entries")
large = key.binomial("a_grades ~ pct_strong", "schools", trials="entries", rows="entries >= 100")
driver = dict(city=1, young=1)
"""
CASES = {
    "rate_ratio": "key.rate_ratio(claims, 'young')",
    "rate_ratio_interval": "key.ratio_interval(claims, 'young')",
    "wald_p": "key.wald_p(claims, 'city')",
    "fitted_values": "key.fitted_values(claims)",
    "pearson_residuals": "key.pearson_residuals(claims)",
    "first_residual": "key.pearson_residual(38, key.entry(key.fitted_values(claims), 0))",
    "expected_zeros": "key.expected_zeros(claims)",
    "expected_count": "key.expected_count(claims, at=driver, exposure=250)",
    "exposure_in_at": "key.expected_count(claims, at=dict(driver, holders=250))",
    "expected_rate": "key.expected_count(claims, at=driver)",
    "expected_at_means": "key.expected_count(claims, at=dict(city=1), rest='means', exposure=250)",
    "linear_predictor": "key.linear_predictor(claims, at=driver)",
    "ratio_per_doubling": "key.ratio_per_doubling(size, 'log(holders)')",
    "rate_ratio_per": "key.rate_ratio(plain, 'pct_weak', per=10)",
    "quasi_statistic": "key.wald_z(quasi, 'pct_weak')",
    "quasi_interval": "key.coefficient_interval(quasi, 'pct_weak')",
    "nb_rate_ratio": "key.rate_ratio(nb, 'pct_weak')",
    "nb_expected_count": "key.expected_count(nb, at=dict(pct_weak=15), exposure=200)",
    "nb_expected_zeros": "key.expected_zeros(nb)",
    "nb_residuals": "key.pearson_residuals(nb)",
    "nb_lr_statistic": "key.lr_statistic(nb, plain)",
    "nb_lr_df": "key.lr_df(nb, plain)",
    "grouped_odds_ratio": "key.odds_ratio(grades, 'pct_strong', per=10)",
    "grouped_interval": "key.odds_ratio_interval(grades, 'pct_strong')",
    "grouped_probability": "key.probability(grades, at=dict(pct_strong=40))",
    "grouped_residuals": "key.pearson_residuals(large)",
}
for model, term in {"claims": "young", "grades": "pct_strong"}.items():
    CASES[f"{model}.dispersion"] = f"key.dispersion({model})"
    for method in ("pearson", "deviance"):
        CASES[f"{model}.dispersion_{method}"] = f"key.dispersion({model}, method={method!r})"
        CASES[f"{model}.quasi_se_{method}"] = f"key.quasi_se({model}, {term!r}, method={method!r})"
