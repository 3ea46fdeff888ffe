"""What a student is told of each mistake in a fit.

A sentence may quote the key's formula and column names. It never holds an estimate, nor any text
of the student's.
"""

from collections.abc import Iterable

from fitmark.models import Reference

Findings = dict[str, str]
"""Each mistake's name, with the words that fill {detail} in its sentence."""

SENTENCES = {
    "unreadable": "{detail} {call}",
    "never-fitted": (
        "This sets up a model but does not fit it. Call `.fit()`, with the brackets, and keep "
        "what it returns."
    ),
    "summary-for-fit": (
        "This is the printed summary. Keep the result of `.fit()` itself in the variable, and "
        "call `.summary()` on a line of its own."
    ),
    "needs-statsmodels": (
        "This question needs more than scikit-learn gives, such as standard errors. {call}"
    ),
    "ols-for-logit": (
        "This is a straight line fitted by least squares, so its predictions can leave 0 to 1. "
        "The question asks for {model}. {call}"
    ),
    "ols-for-counts": (
        "This is fitted by least squares. A count model describes the log of the mean, which is "
        "neither the mean nor the mean of the logs. {call}"
    ),
    "gaussian-glm": (
        "A GLM with no `family=` is Gaussian, which is ordinary least squares. The question asks "
        "for {model}. {call}"
    ),
    "probit-for-logit": ("This is a probit, so its coefficients are not log-odds. {detail}{call}"),
    "logit-for-probit": (
        "This is a logit, and the question asks for a probit, whose coefficients are on another "
        "scale. {call}"
    ),
    "wrong-link": (
        "The family is right, but not the link, so the coefficients are on another scale. {call}"
    ),
    "logit-for-linear": (
        "This models the outcome through a curve. The question asks for a straight line. {call}"
    ),
    "poisson-for-negative-binomial": (
        "A Poisson model has no alpha to let the variance grow faster than the mean. {call}"
    ),
    "multinomial-for-ordinal": (
        "A multinomial model ignores the order of the categories and gives each its own slopes. "
        "An ordinal model has one set of slopes. {call}"
    ),
    "ordinal-for-multinomial": (
        "An ordinal model puts the categories in order and gives them one set of slopes. The "
        "question asks for an equation per category. {call}"
    ),
    "separate-logits": (
        "A binary logit sees only two groups at a time. Fit all the categories together, so that "
        "their probabilities add up to 1. {call}"
    ),
    "no-zero-part": (
        "This has one equation for all the counts. The question asks for {model}, which gives "
        "the zeros an equation of their own. {call}"
    ),
    "hurdle-for-inflation": (
        "In a hurdle model every zero comes from the equation for zeros. In a zero-inflated "
        "model the count can be 0 too. {call}"
    ),
    "inflation-for-hurdle": (
        "In a zero-inflated model the count can be 0 too. In a hurdle model every zero comes "
        "from the equation for zeros. {call}"
    ),
    "not-truncated": (
        "This model gives some probability to a count of 0, which cannot occur in these rows. "
        "{call}"
    ),
    "groups-ignored": (
        "An ordinary logit compares rows across the groups. A conditional logit compares them "
        "only within each. {call}"
    ),
    "wrong-family": "This is another kind of model. The question asks for {model}. {call}{detail}",
    "unweighted-proportions": (
        "Each proportion counts as a single trial here, so large groups weigh no more than small "
        "ones and the standard errors are far too large. Give successes and failures, or pass "
        "the totals as `var_weights`."
    ),
    "totals-for-failures": (
        "The second column of the outcome must hold the failures, and yours holds the totals. "
        "Subtract the successes from it."
    ),
    "no-weights": "Every row counts the same in your fit, and the question weights them. {call}",
    "wrong-weights": (
        "Your fit weights the rows in a way that the question does not ask for, which changes "
        "the estimates or their standard errors. Check the weights."
    ),
    "rows-dropped": (
        "Your model uses fewer rows than the question gives you. Look for a filter or a split "
        "that was not asked for, or a `dropna()`, which also drops rows for gaps in columns "
        "that the model does not use."
    ),
    "all-rows": "Your model is fitted to every row. Fit it only to the rows where `{rows}`.",
    "extra-rows": (
        "Your model uses more rows than the question gives you. If you have your own sample of "
        "the data, fit that and not the whole file."
    ),
    "other-rows": (
        "Your model is fitted to other rows than those the question names. Check which table "
        "you passed, and that no earlier cell changed it."
    ),
    "changed-data": (
        "This comes from a table whose rows or values are no longer those that you were given. "
        "Look for an earlier cell that filters it, fills its gaps or overwrites a column."
    ),
    "outcome-reversed": (
        "Your model is of the event not happening, so it points the opposite way. Code the event "
        "as 1. In a GLM formula, an outcome of True and False or of text models the first "
        "level, so make it 0 and 1; with two columns, put the successes first."
    ),
    "percent-for-proportion": (
        "Your outcome is a percentage, so every coefficient is a hundred times too large. The "
        "question asks for a proportion, from 0 to 1."
    ),
    "other-outcome": (
        "Your model's outcome is not `{outcome}`. Check the column, any recoding of it, and that "
        "its rows still line up with the predictors."
    ),
    "order-alphabetical": (
        "Your categories are in alphabetical order, which is not their real order. List them "
        "from lowest to highest with `pd.Categorical(..., categories=[...], ordered=True)`."
    ),
    "order-reversed": (
        "Your categories run from highest to lowest, which flips the sign of every slope. List "
        "them from lowest to highest."
    ),
    "order-wrong": (
        "Your categories are not in their natural order, so the cutpoints split them in the "
        "wrong places. List them from lowest to highest."
    ),
    "wrong-baseline": (
        "The question asks for `{baseline}` as the baseline. statsmodels takes the first "
        "category, so code that one as 0."
    ),
    "wrong-reference": (
        "The question fixes the reference level of {detail}, and your coefficients compare "
        "against something else. Set it with `C(name, Treatment(level))`."
    ),
    "no-offset": (
        "Without an offset the model compares raw counts, and larger units have more of "
        "everything. Pass `exposure=`, or its logarithm as `offset=`, to compare rates."
    ),
    "exposure-as-predictor": (
        "You estimate a slope for the exposure. An offset fixes the slope of its logarithm at 1, "
        "so take it out of the formula and pass it as `exposure=`."
    ),
    "exposure-logged-twice": (
        "`exposure=` takes the logarithm for you, so yours was logged twice. Pass the raw "
        "exposure there, or its logarithm as `offset=`."
    ),
    "offset-not-logged": (
        "`offset=` is added to the log of the mean as it stands. Pass the logarithm there, or the "
        "raw values as `exposure=`."
    ),
    "wrong-offset": (
        "Your offset is not one that the question asks for. Check what you passed as "
        "`exposure=` or `offset=`."
    ),
    "no-intercept": (
        "Your model has no intercept, which forces it through a fixed point and changes the "
        "slopes. A formula adds one for you; with arrays, use `sm.add_constant`."
    ),
    "factor-as-number": (
        "You treat {detail} as a number, which forces equal steps between its levels. Wrap it in "
        "`C()`, or give it dummy columns."
    ),
    "number-as-factor": (
        "You give each value of {detail} its own coefficient. The question asks for one slope, so "
        "keep it as a number."
    ),
    "missing-term": "Your model leaves out {detail}.",
    "extra-term": (
        "Your model has {detail}, which the question does not ask for. Each coefficient depends "
        "on what else is in the model."
    ),
    "wrong-term": (
        "Your predictors are not those that the question asks for. Check {detail}, and any "
        "transformation or recoding."
    ),
    "base-10-log": (
        "You have taken a log to base 10. The question asks for the natural log, `np.log`, whose "
        "coefficient is needed later."
    ),
    "conditions-not-met": "Your model does not meet the question's conditions. {detail}",
    "zero-part-terms": (
        "The equation for zeros does not have the terms that the question asks for. It has only "
        "what you give it, so with `exog_infl=` add a constant as well."
    ),
    "alpha-left-at-1": (
        "The negative binomial GLM family does not estimate alpha: it stays at 1 unless you set "
        "it. Use `smf.negativebinomial`, which estimates it."
    ),
    "theta-for-alpha": (
        "You fixed alpha at theta, which is what R reports. statsmodels wants alpha, which is "
        "1 / theta."
    ),
    "wrong-alpha": (
        "You fixed alpha at a value that is not its maximum-likelihood estimate. Use "
        "`smf.negativebinomial`, which estimates it."
    ),
    "penalised": (
        "Your fit is penalised, which shrinks the coefficients towards 0. scikit-learn does that "
        "unless you give it `C=np.inf`, or `alpha=0` where it has no `C`. Or use statsmodels' "
        "plain `.fit()`."
    ),
    "not-converged": (
        "The model is right, but the optimiser stopped before it reached the maximum, and it does "
        "not always warn you. {converge}"
    ),
    "other-estimates": (
        "The model and its data are right, but scikit-learn stopped short of the maximum without "
        "a warning. {converge}"
    ),
    "usual-errors": "Your estimates are right, but they have the usual standard errors. {call}",
    "not-clustered": (
        "Your standard errors are robust, but they still treat the rows as independent. {call}"
    ),
    "wrong-groups": "Your groups are not those that the question names. Check `groups`.",
    "wrong-cov-type": "Your standard errors are of another kind than the question asks for. {call}",
    "no-dispersion": (
        "Your coefficients are right, but the standard errors still assume a dispersion of 1. "
        "Estimate it and pass it to `.fit()` as `scale=`."
    ),
    "two-column-scale": (
        'With an outcome of two columns, statsmodels\' `scale="X2"` ignores the group sizes and '
        "makes the standard errors far too small. Pass `scale=fit.pearson_chi2 / fit.df_resid`, "
        "or model the proportion with `var_weights`."
    ),
    "frequency-weights-scale": (
        "`freq_weights` counts each trial as a row, so the dispersion is divided by far too many "
        "degrees of freedom. Pass the totals as `var_weights`."
    ),
    "wrong-dispersion": (
        "Your `scale` is not the dispersion that was asked for: {detail} divided by the residual "
        "degrees of freedom. Pass that itself, and statsmodels takes the square root."
    ),
    "dispersion-not-asked": (
        "You passed `scale=`, which changes the standard errors and the likelihood. The question "
        "asks for {model}, whose dispersion is 1."
    ),
}

NOT_A_MODEL = "This is not a fitted model that can be read. Keep what `.fit()` returns."
TOO_LARGE = (
    "This is too large to be the model that was asked for. If it is a fit, look for a column of "
    "many different values that was treated as a factor."
)
SCIKIT_LEARN_SOLVER = 'solver="newton-cholesky", tol=1e-8, max_iter=100'
_RESCALE = "If that is not enough, put each number in `standardize()` in the formula."
NOT_RECORDED = (
    "The rows behind this fit could not be recorded, because they are too many or the fit does "
    "not keep them. A person will mark it."
)
NOT_UNDERSTOOD = "This fit could not be compared with the question's. A person will mark it."
PREDICTOR_UNKNOWN = (
    "One of your predictors could not be worked out from the data. A person will mark this fit."
)
ROWS_UNKNOWN = (
    "This may be fitted to the same rows as an earlier model, for which you have already been "
    "charged. A person will mark it."
)


def explain(findings: Findings, reference: Reference, by_scikit_learn: bool) -> str:
    setup, model = reference.setup, reference.model
    words = {
        "model": setup.title,
        "call": setup.call,
        "outcome": setup.response.name,
        "rows": model.rows,
        "baseline": model.baseline,
        "converge": f"Use `{SCIKIT_LEARN_SOLVER}`."
        if by_scikit_learn
        else f"Use `model.fit({setup.family.optimiser})`. {_RESCALE}",
    }
    return " ".join(
        SENTENCES[name].format(detail=findings[name], **words) for name in in_order(findings)
    )


def in_order(mistakes: Iterable[str]) -> list[str]:
    """The most basic first, as they are listed above."""
    return sorted(mistakes, key=list(SENTENCES).index)


def quoted(names: Iterable[str]) -> str:
    return " and ".join(f"`{name.replace('`', '')}`" for name in dict.fromkeys(names))
