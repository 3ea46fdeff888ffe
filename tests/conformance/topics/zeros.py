"""Zero-inflated, hurdle and truncated counts, and the conditional logit."""

FILES = {"rand": "09-exam/data/rand.csv", "hsb": "06-multinomial/data/hsb.csv"}
DEFINITIONS = """
visits = "visits ~ coinsurance + chronic", "rand"
person = dict(coinsurance=25, chronic=10)
zip = key.zero_inflated_poisson("visits ~ coinsurance + chronic", inflation="chronic", data="rand")
zip_probit = key.zero_inflated_poisson(*visits, inflation="chronic", link="probit")
zinb = key.zero_inflated_negative_binomial("visits ~ chronic", "rand", inflation="coinsurance")
hurdle = key.hurdle_poisson(*visits)
hurdle_nb = key.hurdle_negative_binomial(*visits, zero="chronic", link="logit")
truncated = key.truncated_poisson(*visits, rows="visits > 0")
truncated_nb = key.truncated_negative_binomial(*visits, rows="visits > 0")
matched = key.conditional_logit("I(prog == 'academic') ~ ses", "hsb", groups="write")
"""
CASES = {
    "zip.excess": "key.zero_part_probability(zip, at=person)",
    "zip.odds_ratio": "key.odds_ratio(zip, 'inflate_chronic')",
    "zip.rate_ratio": "key.rate_ratio(zip, 'chronic')",
    "zip.null": "key.log_likelihood(zip, null=True)",
    "zip.df": "key.lr_df(zip)",
    "zip.vuong": "key.vuong(zip, key.poisson(*visits))",
    "zip.effect": "key.marginal_effect(zip, 'chronic')",
    "zinb.theta": "key.theta(zinb)",
    "hurdle_nb.theta": "key.theta(hurdle_nb)",
    "truncated.coefficients": "key.coefficients(truncated)",
    "truncated_nb.coefficients": "key.coefficients(truncated_nb)",
    "truncated.mean": "key.expected_count(truncated, at=person)",
    "matched.coefficients": "key.coefficients(matched)",
    "matched.se": "key.standard_error(matched, 'ses[low]')",
    "matched.odds_ratio": "key.odds_ratio(matched, 'ses[low]')",
    "matched.lr": "key.lr_statistic(matched)",
    "matched.aic": "key.aic(matched)",
}
for model in ("zip", "zip_probit", "zinb", "hurdle", "hurdle_nb"):
    CASES |= {
        f"{model}.coefficients": f"key.coefficients({model})",
        f"{model}.se": f"key.standard_error({model}, 'chronic')",
        f"{model}.aic": f"key.aic({model})",
        f"{model}.mean": f"key.expected_count({model}, at=person)",
        f"{model}.two": f"key.count_probability({model}, 2, at=person)",
        f"{model}.some": f"key.count_probability({model}, 3, tail='at least')",
        f"{model}.zeros": f"key.expected_zeros({model})",
        f"{model}.residual": f"key.entry(key.pearson_residuals({model}), 7)",
    }
