"""Dispersion, quasi-likelihood standard errors and the negative binomial's parameter."""

from typing import Any

import numpy as np

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.key.quantities import model_values
from fitmark.key.quantities.likelihood import residual_df
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit

_STATISTICS = {"pearson": ("pearson_chi2", "Pearson χ²"), "deviance": ("deviance", "deviance")}
_THETA = "statsmodels' alpha is 1 over the theta that R reports."


def pearson_chi2(model: Any) -> Quantity:
    """The sum of squared Pearson residuals.

    key.pearson_chi2("counts")
    """
    return model_values.figure(
        model_values.model_of(model, "glm"),
        "pearson_chi2",
        "The squared Pearson residuals add up to {value}.",
        extra(
            "deviance-for-pearson",
            "{given} is the deviance. Pearson's χ² adds up the squared Pearson residuals.",
            lambda model: model.deviance,
        ),
        printed=".3g",
    )


def _statistic(model: Quantity, method: str | None) -> Quantity:
    if method not in (None, *_STATISTICS):
        raise BadKey(f'method= is "pearson" or "deviance", not {method!r}.')
    model_values.model_of(model, "glm")
    name, words = _STATISTICS[method or "pearson"]
    return model_values.figure(
        model,
        name,
        f"The {words} is {{value}}." + ("" if method else " The deviance would do as well."),
        also=[] if method else [lambda model: model.deviance],
        printed=".3g" if name == "pearson_chi2" else ".5g",
    )


def _two_column_scale(df: Any, model: Fit | None = None) -> Any:
    if model is None or model.response is None or not model.response.trials:
        return None
    return ((model.outcome() - model.predict()) ** 2 / model.outcome_variance()).sum() / df


def _by_trials(statistic: Any, model: Fit | None = None) -> Any:
    if model is None or model.response is None or not model.response.trials:
        return None
    return statistic / (model.trials().sum() - len(model.terms))


def _variance_over_mean(counts: np.ndarray) -> Several:
    return Several(counts.var(ddof=ddof) / counts.mean() for ddof in (1, 0))


def dispersion(source: Any, df: Any = None, method: str | None = None) -> Quantity:
    """By "pearson" or "deviance"; both pass unless `method` says.

    key.dispersion("counts", method="pearson")
    """
    statistic = as_step(source)
    if statistic.model is not None:
        if df in _STATISTICS:
            df, method = None, df
        df = residual_df(statistic) if df is None else df
        statistic = _statistic(statistic, method)
    model = model_steps.model_behind(statistic)

    def others(df: Any, statistic: Any, model: Fit | None = None) -> Several:
        figures = (model.pearson_chi2, model.deviance) if model else ()
        return Several(
            each / df for each in figures if each and not np.isclose(each, statistic, 1e-2)
        )

    return define(
        lambda statistic, df: statistic / df,
        r"The dispersion is $\phi = {statistic} / {df} = {value}$.",
        slip(
            "dividing-by-n",
            "You have divided by the number of rows. Divide by the residual degrees of freedom: "
            "rows less coefficients.",
            lambda statistic, model=None: model and model.n and statistic / model.n,
        ),
        slip(
            "statistic-not-divided",
            "Divide the statistic by its residual degrees of freedom.",
            lambda statistic: statistic,
        ),
        slip(
            "two-column-scale",
            'On a two-column binomial, statsmodels\' `fit(scale="X2")` ignores the group sizes and '
            "gives far too small a scale. Work out `pearson_chi2 / df_resid` yourself.",
            _two_column_scale,
        ),
        extra(
            "frequency-weights-scale",
            "With `freq_weights`, `df_resid` counts every trial as a row. Divide by the number of "
            "groups less the number of coefficients.",
            _by_trials,
        ),
        extra(
            "neighbouring-quantity",
            "{given} is the outcome's variance over its mean, which ignores the predictors. Work "
            "from the model's residuals.",
            lambda model=None: model and _variance_over_mean(model.outcome()),
        ),
        extra(
            "not-standardised",
            "You have squared the raw residuals. Divide each by its standard deviation first.",
            lambda df, model=None: model and ((model.outcome() - model.predict()) ** 2).sum() / df,
        )
        if model and model.model.family.counts
        else None,
        extra(
            "other-dispersion",
            "Dispersion can be estimated from the deviance or from Pearson's χ². You have used "
            "the one that the question did not ask for.",
            others,
        ),
        extra(
            "minus-2-loglik-for-deviance",
            "The deviance is −2 log-likelihood only for ungrouped binary data. Use the model's "
            "own deviance or Pearson χ².",
            lambda df, model=None: (
                model and model.log_likelihood and -2 * model.log_likelihood / df
            ),
        ),
        extra(
            "root-for-dispersion",
            "{given} is the factor for standard errors. The dispersion is its square.",
            lambda value: np.sqrt(value),
        ),
        unshown=0,
        statistic=statistic,
        df=df,
        **({"model": model} if model else {}),
    )


def quasi_se(source: Any, term: Any, method: str | None = None) -> Quantity:
    """From a model and term, or an error and a dispersion.

    key.quasi_se("counts", "young")
    """
    se = as_step(source)
    if se.model is None:
        phi = as_step(term)
    else:
        if se.model.cov_type != "nonrobust":
            raise BadKey("This model's errors are robust already. Use key.standard_error.")
        phi = dispersion(se, method=method)
        se = define(
            lambda model: model.standard_error(term) / np.sqrt(model.scale),
            f"With a dispersion of 1, the standard error of "
            f"{model_values.named(term)} is {{value}}.",
            printed=".3f",
            noise=lambda value: 2e-4 * value,
            model=se,
        )
    return define(
        lambda se, phi: se * np.sqrt(phi),
        r"Multiply by the root of the dispersion: ${se} \times \sqrt{phi} = {value}$.",
        slip(
            "se-times-dispersion",
            "The dispersion multiplies the variance, so a standard error grows by its square root.",
            lambda se, phi: se * phi,
        ),
        slip(
            "se-not-scaled",
            "{given} assumes a dispersion of 1. Multiply it by the square root of the dispersion.",
            lambda se: se,
        ),
        extra(
            "se-divided",
            "Overdispersion makes a standard error larger. Multiply by the root; do not divide.",
            lambda se, phi: se / np.sqrt(phi),
        ),
        lists=() if phi.earlier else ("two-column-scale",),
        printed=".3f",
        of_the_fit=True,
        se=se,
        phi=phi,
    )


def alpha(model: Any = None, *, theta: Any = None) -> Quantity:
    """In the variance μ + αμ².

    key.alpha("nb")
    """
    mistakes = [
        slip("theta-for-alpha", f"{{given}} is theta. {_THETA}", lambda value: 1 / value),
        slip(
            "alpha-left-at-1",
            "The GLM family does not estimate alpha: it stays at its default. Use "
            "`smf.negativebinomial`, which does.",
            lambda: 1,
        ),
    ]
    if theta is not None:
        steps = r"$\alpha = 1 / {theta} = {value}$."
        return define(lambda theta: 1 / theta, steps, mistakes[0], unshown=0, theta=theta)
    model = model_values.model_of(model, "has_alpha")
    steps = r"The fit estimates $\alpha = {value}$."
    return model_values.figure(model, "alpha", steps, *mistakes, noise=lambda value: 1e-4 * value)


_alpha = alpha


def theta(model: Any = None, *, alpha: Any = None) -> Quantity:
    """1 / alpha.

    key.theta("nb")
    """
    start = as_step(model if alpha is None else alpha)
    return define(
        lambda alpha: 1 / alpha,
        r"$\theta = 1 / {alpha} = {value}$.",
        slip("alpha-for-theta", f"{{given}} is alpha. {_THETA}", lambda alpha: alpha),
        unshown=0,
        alpha=start if start.model is None else _alpha(start),
    )


def negative_binomial_variance(mean: Any, alpha: Any) -> Quantity:
    """μ + αμ².

    key.negative_binomial_variance(3.2, "nb")
    """
    alpha = as_step(alpha)
    return define(
        lambda mean, alpha: mean + alpha * mean**2,
        r"The variance is $\mu + \alpha\mu^2 = {mean} + {alpha} \times {mean}^2 = {value}$.",
        slip(
            "theta-for-alpha",
            f"You have divided by alpha, as you would by theta. {_THETA}",
            lambda mean, alpha: mean + mean**2 / alpha,
        ),
        slip(
            "poisson-variance",
            "{given} is the Poisson variance. The negative binomial adds αμ².",
            lambda mean: mean,
        ),
        extra(
            "mean-not-squared",
            "Alpha multiplies the square of the mean.",
            lambda mean, alpha: mean + alpha * mean,
        ),
        extra(
            "term-left-out",
            "{given} is only the extra variance. Add the mean, which is the Poisson part.",
            lambda mean, alpha: alpha * mean**2,
        ),
        unshown=2,
        mean=mean,
        alpha=alpha if alpha.model is None else _alpha(alpha),
    )
