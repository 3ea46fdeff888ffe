"""Every family's estimates, standard errors and figures of fit."""

FILES = {
    "wines": "03-inference-and-fit/data/wines.csv",
    "loans": "04-classification/data/loans.csv",
    "graduate": "05-ordinal/data/graduate.csv",
    "candidates": "05-ordinal/data/candidates.csv",
    "hsb": "06-multinomial/data/hsb.csv",
    "motor": "07-counts/data/insurance.csv",
    "areas": "07-counts/data/authorities.csv",
    "schools": "08-proportions-and-families/data/schools.csv",
    "rand": "09-exam/data/rand.csv",
}
DEFINITIONS = """
claims = "claims ~ city + young", "motor"
grades = "a_grades ~ pct_strong + pct_female", "schools"

linear = key.linear("default ~ int_rate + long_term", "loans")
logit = key.logit("good ~ alcohol + volatile_acidity + sulphates + ph + residual_sugar", "wines")
logit_of_rows = key.logit(
    "default ~ int_rate * long_term + np.log(inquiries + 1)", "loans", rows="split == 'train'"
)
logit_with_factor = key.logit(
    "I(1 * (prog == 'academic')) ~ ses + write", "hsb", reference=dict(ses="low")
)
poisson = key.poisson(*claims, exposure="holders")
poisson_by_offset = key.poisson(*claims, offset="np.log(holders)")
poisson_no_offset = key.poisson(*claims)
poisson_free_offset = key.poisson("claims ~ city + young + np.log(holders)", "motor")
binomial = key.binomial(*grades, trials="entries")
binomial_two_columns = key.binomial(
    "a_grades + I(entries - a_grades) ~ pct_strong + pct_female", "schools"
)
quasipoisson = key.quasipoisson(*claims, exposure="holders")
quasipoisson_by_deviance = key.quasipoisson(*claims, exposure="holders", dispersion="deviance")
quasibinomial = key.quasibinomial(*grades, trials="entries")
quasibinomial_by_deviance = key.quasibinomial(*grades, trials="entries", dispersion="deviance")
negative_binomial = key.negative_binomial(
    "fails ~ pct_weak + per_school", "areas", exposure="entries"
)
negative_binomial_no_offset = key.negative_binomial("visits ~ coinsurance + chronic", "rand")
ordinal = key.ordinal(
    "apply ~ pared + public + gpa", "graduate", ["unlikely", "somewhat likely", "very likely"]
)
ordinal_of_rows = key.ordinal(
    "result ~ gcse + female", "candidates", ["fail", "pass", "good", "top"], rows="gcse > 5"
)
multinomial = key.multinomial("prog ~ ses + write", "hsb", "academic", reference=dict(ses="low"))
multinomial_in_order = key.multinomial(
    "use ~ coinsurance + chronic", "rand", "zero", order=["zero", "light", "heavy"]
)

def each(quantity, model, terms, categories=(None,)):
    return key.vector([quantity(model, term, category=c) for c in categories for term in terms])

# No quantity asks for the next two, but a student's fit is compared with both.
def cutpoint_errors(model):
    return key.quantity(lambda m: np.sqrt(np.diag(m.covariance))[len(m.terms):], m=model)

def other_errors(model, terms):
    def formula(d):
        (other,) = model.solve(lambda _: d).alternatives
        return [other.standard_error(term) for term in terms]
    return key.quantity(formula, d=key.data(model.data))
"""
LIKELIHOOD = (
    "log_likelihood null_log_likelihood deviance null_deviance observations parameter_count"
    " aic bic lr_statistic lr_df lr_p"
)
PSEUDO_R2 = "mcfadden cox_snell cox_snell_max nagelkerke"
GLM = f"{LIKELIHOOD} residual_df pearson_chi2"
LOGIT = f"{GLM} {PSEUDO_R2}"
NEGATIVE_BINOMIAL = f"{GLM} alpha theta other_errors"
ORDINAL = f"{LIKELIHOOD} {PSEUDO_R2} cutpoints cutpoint_errors"
CLAIMS, GRADES = "Intercept city young", "Intercept pct_strong pct_female"
SES = "Intercept ses[middle] ses[high] write"
# Each model's terms, in R's order, and the figures compared besides estimates and errors.
MODELS = {
    "linear": (
        "Intercept int_rate long_term",
        "log_likelihood deviance null_deviance residual_df aic bic",
    ),
    "logit": ("Intercept alcohol volatile_acidity sulphates ph residual_sugar", LOGIT),
    "logit_of_rows": ("Intercept int_rate long_term log(inquiries+1) int_rate:long_term", LOGIT),
    "logit_with_factor": (SES, LOGIT),
    "poisson": (CLAIMS, GLM),
    "poisson_by_offset": (CLAIMS, GLM),
    "poisson_no_offset": (CLAIMS, GLM),
    "poisson_free_offset": (f"{CLAIMS} log(holders)", GLM),
    "binomial": (GRADES, GLM),
    "binomial_two_columns": (GRADES, GLM),
    "quasipoisson": (CLAIMS, "other_errors"),
    "quasipoisson_by_deviance": (CLAIMS, ""),
    "quasibinomial": (GRADES, "other_errors"),
    "quasibinomial_by_deviance": (GRADES, ""),
    "negative_binomial": ("Intercept pct_weak per_school", NEGATIVE_BINOMIAL),
    "negative_binomial_no_offset": ("Intercept coinsurance chronic", NEGATIVE_BINOMIAL),
    "ordinal": ("pared public gpa", ORDINAL),
    "ordinal_of_rows": ("gcse female", ORDINAL),
    "multinomial": (SES, f"{LIKELIHOOD} {PSEUDO_R2}"),
    "multinomial_in_order": ("Intercept coinsurance chronic", f"{LIKELIHOOD} {PSEUDO_R2}"),
}
EQUATIONS = {"multinomial": ["general", "vocational"], "multinomial_in_order": ["light", "heavy"]}


def statement(model, terms, figure):
    where = f"{model}, {terms}, {EQUATIONS.get(model, [None])}"
    return {
        "coefficients": f"each(key.coefficient, {where})",
        "errors": f"each(key.standard_error, {where})",
        "other_errors": f"other_errors({model}, {terms})",
        "cutpoint_errors": f"cutpoint_errors({model})",
        "null_log_likelihood": f"key.log_likelihood({model}, null=True)",
        "null_deviance": f"key.deviance({model}, null=True)",
    }.get(figure, f"key.{figure}({model})")


CASES = {
    f"{model}.{figure}": statement(model, terms.split(), figure)
    for model, (terms, figures) in MODELS.items()
    for figure in ("coefficients", "errors", *figures.split())
}
# These p-values underflow a double, and 0 against 0 would check nothing.
for model in (
    "poisson_no_offset", "poisson_free_offset", "binomial", "binomial_two_columns",
    "ordinal_of_rows",
):  # fmt: skip
    del CASES[f"{model}.lr_p"]
