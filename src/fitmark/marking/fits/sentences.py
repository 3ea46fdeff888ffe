"""Every model mistake: its stable name, its title, and what the student is told.

A sentence may quote the key's formula and column names. It never holds an estimate, nor any text
of the student's.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Finding(NamedTuple):
    mistake: str
    detail: str = ""
    """Fills {detail} in the sentence."""


_MISTAKES = {
    "never-fitted": (
        "Model never fitted",
        "This sets up a model but does not fit it. Call `.fit()`, with the brackets, and keep "
        "what it returns.",
    ),
    "summary-for-fit": (
        "Summary instead of the fit",
        "This is the printed summary. Keep the result of `.fit()` itself in the variable, and "
        "call `.summary()` on a line of its own.",
    ),
    "needs-statsmodels": (
        "scikit-learn lacks what is needed",
        "This question needs more than scikit-learn gives, such as standard errors or a "
        "baseline. {call}",
    ),
    "ols-for-logit": (
        "Least squares instead of a logit",
        "This is a straight line fitted by least squares, so its predictions can leave 0 to 1. "
        "The question asks for {model}. {call}",
    ),
    "ols-for-counts": (
        "Least squares for counts",
        "This is fitted by least squares. A count model describes the log of the mean, which is "
        "neither the mean nor the mean of the logs. {call}",
    ),
    "gaussian-glm": (
        "GLM left as Gaussian",
        "A GLM with no `family=` is Gaussian, which is ordinary least squares. The question asks "
        "for {model}. {call}",
    ),
    "probit-for-logit": (
        "Probit instead of logit",
        "This is a probit, so its coefficients are not log-odds. {detail}{call}",
    ),
    "wrong-link": (
        "Another link",
        "The family is right, but not the link, so the coefficients are on another scale. {call}",
    ),
    "logit-for-linear": (
        "Logit instead of a linear model",
        "This models the outcome through a curve. The question asks for a straight line. {call}",
    ),
    "poisson-for-negative-binomial": (
        "Poisson instead of negative binomial",
        "A Poisson model has no alpha to let the variance grow faster than the mean. {call}",
    ),
    "multinomial-for-ordinal": (
        "Multinomial instead of ordinal",
        "A multinomial model ignores the order of the categories and gives each its own slopes. "
        "An ordinal model has one set of slopes. {call}",
    ),
    "ordinal-for-multinomial": (
        "Ordinal instead of multinomial",
        "An ordinal model puts the categories in order and gives them one set of slopes. The "
        "question asks for an equation per category. {call}",
    ),
    "separate-logits": (
        "Binary logits instead of one model",
        "A binary logit sees only two groups at a time. Fit all the categories together, so that "
        "their probabilities add up to 1. {call}",
    ),
    "wrong-family": (
        "Another kind of model",
        "This is another kind of model. The question asks for {model}. {call}",
    ),
    "unweighted-proportions": (
        "Proportions without their totals",
        "Each proportion counts as a single trial here, so large groups weigh no more than small "
        "ones and the standard errors are far too large. Give successes and failures, or pass "
        "the totals as `var_weights`.",
    ),
    "totals-for-failures": (
        "Totals in place of failures",
        "The second column of the outcome must hold the failures, and yours holds the totals. "
        "Subtract the successes from it.",
    ),
    "wrong-weights": (
        "Rows weighted differently",
        "Your fit weights the rows in a way that the question does not ask for, which changes "
        "the estimates or their standard errors. Check the weights.",
    ),
    "rows-dropped": (
        "Rows left out",
        "Your model uses fewer rows than the question gives you. Look for a filter or a split "
        "that was not asked for, or a `dropna()`, which also drops rows for gaps in columns "
        "that the model does not use.",
    ),
    "all-rows": (
        "Fitted to all the rows",
        "Your model is fitted to every row. Fit it only to the rows where `{rows}`, so that the "
        "others stay unseen.",
    ),
    "extra-rows": (
        "Too many rows",
        "Your model uses more rows than the question gives you. If you have your own sample of "
        "the data, fit that and not the whole file.",
    ),
    "other-rows": (
        "Other rows",
        "Your model is fitted to other rows than those the question names. Check which table "
        "you passed, and that no earlier cell changed it.",
    ),
    "outcome-reversed": (
        "Outcome reversed",
        "Your model is of the event not happening, so it points the opposite way. Code the event "
        "as 1. In a GLM formula, an outcome of True and False or of text models the first "
        "level, so make it 0 and 1; with two columns, put the successes first.",
    ),
    "percent-for-proportion": (
        "Percent for proportion",
        "Your outcome is a percentage, so every coefficient is a hundred times too large. The "
        "question asks for a proportion, from 0 to 1.",
    ),
    "other-outcome": (
        "Another outcome",
        "Your model's outcome is not `{outcome}`. Check the column, any recoding of it, and that "
        "its rows still line up with the predictors.",
    ),
    "order-alphabetical": (
        "Categories in alphabetical order",
        "Your categories are in alphabetical order, which is not their real order. List them "
        "from lowest to highest with `pd.Categorical(..., categories=[...], ordered=True)`.",
    ),
    "order-reversed": (
        "Categories in reverse order",
        "Your categories run from highest to lowest, which flips the sign of every slope. List "
        "them from lowest to highest.",
    ),
    "order-wrong": (
        "Categories out of order",
        "Your categories are not in their natural order, so the cutpoints split them in the "
        "wrong places. List them from lowest to highest.",
    ),
    "wrong-baseline": (
        "Another baseline",
        "The question asks for `{baseline}` as the baseline. statsmodels takes the first "
        "category, so code that one as 0.",
    ),
    "wrong-reference": (
        "Another reference level",
        "The question fixes the reference level of {detail}, and your coefficients compare "
        "against something else. Set it with `C(name, Treatment(level))`.",
    ),
    "no-offset": (
        "No offset",
        "Without an offset the model compares raw counts, and larger units have more of "
        "everything. Pass `exposure=`, or its logarithm as `offset=`, to compare rates.",
    ),
    "exposure-as-predictor": (
        "Exposure as a predictor",
        "You estimate a slope for the exposure. An offset fixes the slope of its logarithm at 1, "
        "so take it out of the formula and pass it as `exposure=`.",
    ),
    "exposure-logged-twice": (
        "Exposure logged twice",
        "`exposure=` takes the logarithm for you, so yours was logged twice. Pass the raw "
        "exposure there, or its logarithm as `offset=`.",
    ),
    "offset-not-logged": (
        "Offset not logged",
        "`offset=` is added to the log of the mean as it stands. Pass the logarithm there, or the "
        "raw values as `exposure=`.",
    ),
    "wrong-offset": (
        "Another offset",
        "Your offset is not one that the question asks for. Check what you passed as "
        "`exposure=` or `offset=`.",
    ),
    "no-intercept": (
        "No intercept",
        "Your model has no intercept, which forces it through a fixed point and changes the "
        "slopes. A formula adds one for you; with arrays, use `sm.add_constant`.",
    ),
    "factor-as-number": (
        "Factor treated as a number",
        "You treat {detail} as a number, which forces equal steps between its levels. Wrap it in "
        "`C()`, or give it dummy columns.",
    ),
    "number-as-factor": (
        "Number treated as a factor",
        "You give each value of {detail} its own coefficient. The question asks for one slope, so "
        "keep it as a number.",
    ),
    "missing-term": ("A term is missing", "Your model leaves out {detail}."),
    "extra-term": (
        "An extra term",
        "Your model has {detail}, which the question does not ask for. Each coefficient depends "
        "on what else is in the model.",
    ),
    "wrong-term": (
        "Other predictors",
        "Your predictors are not those that the question asks for. Check {detail}, and any "
        "transformation or recoding.",
    ),
    "alpha-left-at-1": (
        "Alpha left at 1",
        "The negative binomial GLM family does not estimate alpha: it stays at 1 unless you set "
        "it. Use `smf.negativebinomial`, which estimates it.",
    ),
    "theta-for-alpha": (
        "Theta in place of alpha",
        "You fixed alpha at theta, which is what R reports. statsmodels wants alpha, which is "
        "1 / theta.",
    ),
    "wrong-alpha": (
        "Alpha not the estimate",
        "You fixed alpha at a value that is not its maximum-likelihood estimate. Use "
        "`smf.negativebinomial`, which estimates it.",
    ),
    "penalised": (
        "Penalised fit",
        "Your fit is penalised, which shrinks the coefficients towards 0. scikit-learn does that "
        "unless you turn it off, as with `C=np.inf`. Or use statsmodels' plain `.fit()`.",
    ),
    "not-converged": (
        "Fit did not converge",
        "The model is right, but the optimiser stopped before it reached the maximum, and it does "
        'not always warn you. Try `method="newton"`, or allow more iterations.',
    ),
    "other-estimates": (
        "Other estimates",
        "These are not the maximum-likelihood estimates of this model. scikit-learn keeps no "
        "record of its data, so check the rows, the outcome and the predictors. It can also stop "
        "early without a warning: scale the predictors, or use statsmodels.",
    ),
    "no-dispersion": (
        "Dispersion left at 1",
        "Your coefficients are right, but the standard errors still assume a dispersion of 1. "
        "Estimate it and pass it to `.fit()` as `scale=`.",
    ),
    "two-column-scale": (
        'scale="X2" with two columns',
        'With an outcome of two columns, statsmodels\' `scale="X2"` ignores the group sizes and '
        "makes the standard errors far too small. Pass `scale=fit.pearson_chi2 / fit.df_resid`, "
        "or model the proportion with `var_weights`.",
    ),
    "frequency-weights-scale": (
        "Dispersion with frequency weights",
        "`freq_weights` counts each trial as a row, so the dispersion is divided by far too many "
        "degrees of freedom. Pass the totals as `var_weights`.",
    ),
    "wrong-dispersion": (
        "Another dispersion",
        "Your `scale` is not the dispersion that was asked for: {detail} divided by the residual "
        "degrees of freedom. Pass that itself, and statsmodels takes the square root.",
    ),
    "dispersion-not-asked": (
        "Dispersion not asked for",
        "You passed `scale=`, which changes the standard errors and the likelihood. The question "
        "asks for {model}, whose dispersion is 1.",
    ),
}

TITLES = {name: title for name, (title, _) in _MISTAKES.items()}
NOT_A_MODEL = "This is not a fitted model that can be read. Keep what `.fit()` returns. {call}"
TOO_LARGE = (
    "This is too large to be the model that was asked for. If it is a fit, look for a column of "
    "many different values that was treated as a factor. {call}"
)


def sentence(finding: Finding, **words: object) -> str:
    return _MISTAKES[finding.mistake][1].format(detail=finding.detail, **words)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The most basic first, as they are listed above."""
    return sorted(findings, key=lambda finding: list(_MISTAKES).index(finding.mistake))


def quoted(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in dict.fromkeys(names))
