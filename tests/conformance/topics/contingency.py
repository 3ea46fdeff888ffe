"""Tests and measures of association in tables of counts."""

FILES = {"hsb": "06-multinomial/data/hsb.csv", "graduate": "05-ordinal/data/graduate.csv"}
DEFINITIONS = """
wide = key.crosstab("hsb", "ses", "prog")
square = key.crosstab("graduate", "pared", "public")
strata = key.crosstab("graduate", "pared", "public", by="apply")
typed = [[12, 5], [7, 16]]
"""
CASES = {
    "expected": "key.expected_frequencies(wide)",
    "chi_square": "key.chi_square(wide)",
    "df": "key.chi_square_df(wide)",
    "p": "key.chi_square_p(wide)",
    "yates_in_r": "key.chi_square(square)",
    "uncorrected": "key.chi_square(square, correction=False)",
    "g_square": "key.g_square(wide)",
    "residuals": "key.cell_residuals(wide)",
    "fisher": "key.fisher_p(typed)",
    "fisher_greater": "key.fisher_p(typed, 'greater')",
    "mcnemar": "key.mcnemar(square, correction=True)",
    "odds_ratio": "key.association(square)",
    "odds_ratio_interval": "key.association_interval(square)",
    "risk_ratio": "key.association(square, 'risk ratio')",
    "risk_ratio_interval": "key.association_interval(square, 'risk ratio', 0.9)",
    "other_event": "key.association(square, 'risk ratio', group=0, event=0)",
    "difference_interval": "key.association_interval(typed, 'risk difference')",
    "weighted": "key.crosstab('graduate', 'pared', 'public', weights='gpa')",
    "mantel_haenszel": "key.mantel_haenszel(strata, correction=False)",
    "mantel_haenszel_in_r": "key.mantel_haenszel(strata)",
    "common": "key.mantel_haenszel_odds_ratio(strata)",
    "common_interval": "key.mantel_haenszel_interval(strata)",
    "breslow_day": "key.breslow_day(strata)",
}
