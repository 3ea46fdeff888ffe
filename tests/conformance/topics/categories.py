"""Ratios, probabilities and tests from ordinal and multinomial models."""

FILES = {
    "graduate": "05-ordinal/data/graduate.csv",
    "candidates": "05-ordinal/data/candidates.csv",
    "hsb": "06-multinomial/data/hsb.csv",
}
DEFINITIONS = """
intent = key.ordinal(
    "apply ~ pared + public + gpa", "graduate", ["unlikely", "somewhat likely", "very likely"]
)
ladder = ["fail", "pass", "good", "top"]
grades = key.ordinal("result ~ gcse + female", "candidates", ladder)
men = key.ordinal("result ~ gcse", "candidates", ladder, rows="female == 0")
track = key.multinomial("prog ~ ses + write", "hsb", "academic", reference=dict(ses="low"))
rebased = key.multinomial("prog ~ ses + write", "hsb", "general")
by_writing = key.multinomial("prog ~ write", "hsb", "academic")
student = dict(pared=1, public=0, gpa=3)
pupil = dict(ses="middle", write=45)
"""
CASES = {
    "odds_ratios": "key.odds_ratios(intent)",
    "odds_ratio_per": "key.odds_ratio(intent, 'gpa', per=0.4)",
    "odds_ratio_interval": "key.odds_ratio_interval(intent, 'pared')",
    "ordinal_z": "key.wald_z(intent, 'gpa')",
    "ordinal_p": "key.wald_p(intent, 'gpa')",
    "ordinal_eta": "key.linear_predictor(intent, at=student)",
    "probabilities": "key.category_probabilities(intent, at=student)",
    "one_probability": "key.category_probabilities(intent, at=student, category='very likely')",
    "cumulative": "key.cumulative_probabilities(intent, at=student)",
    "up_to_middle": "key.cumulative_probabilities(intent, at=student, category='somewhat likely')",
    "probabilities_at_means": "key.category_probabilities(intent, at=dict(pared=1), rest='means')",
    "accuracy": "key.category_accuracy(grades)",
    "within_one": "key.category_accuracy(grades, within=1)",
    "held_out_accuracy": "key.category_accuracy(men, data='candidates', rows='female == 1')",
    "table": "key.coefficients(track, ['ses[high]', 'write'])",
    "multinomial_z": "key.wald_z(track, 'write', category='vocational')",
    "multinomial_chi2": "key.wald_chi2(track, 'write', category='vocational')",
    "multinomial_p": "key.wald_p(track, 'write', category='vocational')",
    "multinomial_interval": "key.coefficient_interval(track, 'write', category='vocational')",
    "risk_ratio": "key.relative_risk_ratio(track, 'write', category='vocational')",
    "risk_ratio_per": "key.relative_risk_ratio(track, 'write', category='vocational', per=10)",
    "risk_ratio_interval": "key.ratio_interval(track, 'ses[high]', level=0.9, category='general')",
    "percent_change": "key.percent_change(track, 'write', category='vocational')",
    "contrast": "key.contrast(track, 'write', 'vocational', 'general')",
    "other_baseline": "key.coefficient(rebased, 'write', category='vocational')",
    "ratio": "key.relative_risk_ratio(key.contrast(track, 'write', 'vocational', 'general'))",
    "softmax": "key.softmax(track, at=pupil)",
    "softmax_of_etas": "key.softmax(key.linear_predictor(track, at=pupil))",
    "softmax_rebased": "key.softmax(rebased, at=pupil)",
    "multinomial_probabilities": "key.category_probabilities(track, at=pupil)",
    "one_softmax": "key.softmax(track, at=pupil, category='general')",
    "etas": "key.linear_predictor(track, at=pupil)",
    "one_eta": "key.linear_predictor(track, at=pupil, category='vocational')",
    "softmax_at_means": "key.softmax(track, at=dict(ses='high'), rest='means')",
    "multinomial_accuracy": "key.category_accuracy(track)",
    "lr_statistic": "key.lr_statistic(track, by_writing)",
    "lr_df": "key.lr_df(track, by_writing)",
    "lr_p": "key.lr_p(track, by_writing)",
}
for model, terms in {"intent": ["pared", "public", "gpa"], "grades": ["gcse", "female"]}.items():
    for name in ("brant", "brant_df"):
        CASES[f"{model}.{name}.all"] = f"key.{name}({model})"
    for name in ("brant", "brant_df", "cut_slopes"):
        CASES |= {f"{model}.{name}.{term}": f"key.{name}({model}, {term!r})" for term in terms}
