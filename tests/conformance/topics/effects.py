"""Marginal effects, combinations, joint tests, profile intervals and diagnostics."""

FILES = {
    "wines": "03-inference-and-fit/data/wines.csv",
    "graduate": "05-ordinal/data/graduate.csv",
    "hsb": "06-multinomial/data/hsb.csv",
    "motor": "07-counts/data/insurance.csv",
    "rand": "09-exam/data/rand.csv",
}
DEFINITIONS = """
crossed = key.logit("I(prog == 'academic') ~ ses * write", "hsb")
curved = key.logit("good ~ alcohol + I(alcohol ** 2) + np.log(sulphates)", "wines")
spline = key.logit("good ~ bs(alcohol, df=4)", "wines")
stepped = key.logit("good ~ I(alcohol > 11)", "wines")
plain = key.logit("good ~ alcohol + sulphates", "wines")
ordered = key.ordinal(
    "apply ~ pared + gpa", "graduate", ["unlikely", "somewhat likely", "very likely"]
)
choice = key.multinomial("prog ~ ses + write", "hsb", "academic")
claims = key.poisson("claims ~ city + young", "motor", exposure="holders")
quasi = key.quasipoisson("claims ~ city + young", "motor", exposure="holders")
flat = key.quasipoisson("claims ~ 1", "motor", exposure="holders")
line = key.linear("write ~ ses + prog", "hsb")
nb = key.negative_binomial("visits ~ chronic", "rand")
spread = key.negative_binomial("write ~ 1", "hsb")
low, se = dict(ses="low"), key.standard_error
"""
ESTIMATES = {
    "average": "key.marginal_effect(crossed, 'write')",
    "factor": "key.marginal_effect(crossed, 'ses[low]')",
    "partly_set": "key.marginal_effect(crossed, 'write', at=low)",
    "profile": "key.marginal_effect(crossed, 'write', at=dict(low, write=50))",
    "prediction": "key.average_prediction(crossed, at=low)",
    "means": "key.marginal_effect(plain, 'alcohol', rest='means')",
    "square": "key.marginal_effect(curved, 'alcohol')",
    "through_log": "key.marginal_effect(curved, 'sulphates')",
    "per_log": "key.marginal_effect(curved, 'np.log(sulphates)')",
    "pair": "key.marginal_effect(curved, 'alcohol', change=(10, 12))",
    "sd": "key.marginal_effect(curved, 'alcohol', change='sd')",
    "subgroup": "key.marginal_effect(plain, 'alcohol', rows='sulphates > 0.7', per=2)",
    "counts": "key.marginal_effect(claims, 'young')",
    "ordered": "key.marginal_effect(ordered, 'gpa')",
    "ordered_dummy": "key.marginal_effect(ordered, 'pared', category='very likely')",
    "choice": "key.marginal_effect(choice, 'write')",
    "combination": "key.linear_combination(crossed, {'ses[low]': 1, 'ses[low]:write': 50})",
    "turning": "key.turning_point(curved, 'alcohol')",
    "trade": "key.ratio(key.coefficient(plain, 'alcohol'), key.coefficient(plain, 'sulphates'))",
    "crossing": "key.crossing(key.logit('good ~ alcohol', 'wines'), 'alcohol', 0.4)",
}
CASES = ESTIMATES | {f"{name}.se": f"se({text})" for name, text in ESTIMATES.items()}
CASES |= {
    "threshold": "key.marginal_effect(stepped, 'I(alcohol > 11)')",
    "every": "key.marginal_effect(plain)",
    "spline": "key.marginal_effect(spline, 'alcohol', at=dict(alcohol=11))",
    "average.interval": "key.interval(key.marginal_effect(crossed, 'write'))",
    "average.p": "key.wald_p(key.marginal_effect(crossed, 'write'))",
    "ratio_at": "key.odds_ratio(crossed, 'write', per=10, at=low)",
    "ratio_at.interval": "key.odds_ratio_interval(crossed, 'write', per=10, at=low)",
    "level_at": "key.odds_ratio(crossed, 'ses[low]', at=dict(write=50))",
    "ratio_on_curve": "key.odds_ratio(curved, 'alcohol', per=2, at=dict(alcohol=10))",
    "wald": "key.joint_wald(crossed, 'ses:write')",
    "wald.df": "key.joint_wald_df(choice, 'ses')",
    "wald.p": "key.joint_wald_p(crossed, 'ses:write')",
    "wald.equations": "key.joint_wald(choice, 'ses')",
    "wald.equal": "key.joint_wald(claims, {'city': 1, 'young': -1})",
    "wald.f_in_r": "key.joint_wald_p(line, 'ses')",
    "f": "key.f_statistic(quasi, flat)",
    "f.p": "key.f_p(line, key.linear('write ~ prog', 'hsb'))",
    "boundary": "key.lr_p(spread, key.poisson('write ~ 1', 'hsb'), boundary=True)",
    "profile.logit": "key.coefficient_interval(crossed, 'write', method='profile')",
    "profile.ratio": "key.ratio_interval(claims, 'young', level=0.9, method='profile')",
    "profile.quasi": "key.coefficient_interval(quasi, 'young', method='profile')",
    "profile.ordered": "key.odds_ratio_interval(ordered, 'gpa', method='profile')",
    "profile.nb_in_r": "key.coefficient_interval(nb, 'chronic', method='profile')",
    "count_interval": "key.count_interval(claims, at=dict(city=1, young=0), exposure=200)",
    "table": "key.confusion_matrix(choice)",
    "table.accuracy": "key.accuracy(key.confusion_matrix(choice))",
    "table.recall": "key.recall(choice, category='vocational')",
    "deviance_residuals": "key.deviance_residuals(claims)",
    "standardized_residuals": "key.standardized_residuals(claims)",
    "leverages": "key.leverages(claims)",
    "cooks_distances": "key.cooks_distances(claims)",
    "per_sd": "key.standardized_coefficient(plain, 'alcohol')",
    "fully_standardized": "key.standardized_coefficient(plain, 'alcohol', 'xy')",
    "steepness": "key.slope_at_probability(plain, 'alcohol', 0.2)",
    "brier": "key.brier_score(plain)",
    "r_squared": "key.r_squared(line)",
    "r_squared.correlation": "key.r_squared(claims, 'correlation')",
    "r_squared.deviance": "key.r_squared(claims, 'deviance')",
    "r_squared.tjur": "key.r_squared(plain, 'tjur')",
    "r_squared.latent": "key.r_squared(plain, 'latent')",
}
