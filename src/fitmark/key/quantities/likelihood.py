"""Log-likelihoods, deviances and information criteria."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.key import shortcuts
from fitmark.key.quantities import model_values
from fitmark.key.step import as_step, define, extra, slip
from fitmark.models import Fit

_TWO = "The factor of 2 is missing."


def _field(name: str, null: bool) -> str:
    return f"null_{name}" if null else name


def _swapped(name: str, null: bool) -> Mistake:
    return extra(
        "null-and-fitted-swapped",
        f"{{given}} belongs to the {'fitted' if null else 'null'} model. The null model is the "
        "one with no predictors.",
        lambda model: getattr(model, _field(name, not null)),
    )


def log_likelihood(source: Any, null: bool = False) -> Quantity:
    """Of a model or its null, or from a deviance.

    key.log_likelihood("fit", null=True)
    """
    start = as_step(source)
    mistakes = [
        slip(
            "deviance-for-log-likelihood",
            "{given} is −2 times the log-likelihood. Divide it by −2.",
            lambda value: -2 * value,
        ),
        slip(
            "sign-of-log-likelihood",
            "The sign is reversed. A likelihood of counts or categories is below 1, so its log "
            "is negative.",
            lambda value: -value,
        ),
    ]
    if start.model is None:
        steps = r"The log-likelihood is $-{deviance} / 2 = {value}$."
        return define(
            lambda deviance: -deviance / 2,
            steps,
            *mistakes,
            scale="log-likelihood",
            unshown=0,
            deviance=start,
        )
    return model_values.figure(
        start,
        _field("log_likelihood", null),
        f"The {'null ' * null}log-likelihood{whose(start)} is {{value}}.",
        *mistakes,
        _swapped("log_likelihood", null),
        also=[_of_weighted_shares] if getattr(start.model, "grouped", False) else [],
        null=Quantity(lambda: null, opaque=True),
        scale="log-likelihood",
        printed=".5g",
    )


def _of_weighted_shares(model: Fit, null: bool) -> float:
    """Given shares and `var_weights`, statsmodels reports it with another constant."""
    y, n = model.outcome(), model.trials()
    theirs = -n * (special.gammaln(1 + y) + special.gammaln(2 - y))
    usual = -np.log(n + 1) - special.betaln(n * y + 1, n * (1 - y) + 1)
    return model.need(_field("log_likelihood", null)) + (theirs - usual).sum()


def whose(model: Quantity) -> str:
    return f" of `{model.earlier.variable}`" if model.earlier else ""


def deviance(source: Any, null: bool = False) -> Quantity:
    """Of a model, or from a log-likelihood. A positive number is a printed deviance.

    key.deviance("counts")
    """
    if isinstance(source, (int, float)) and source > 0:
        return Quantity(lambda: source, scale="deviance")
    start = as_step(source)
    mistakes = [
        slip("missing-factor-2", f"{_TWO} Double it.", lambda value: value / 2),
        slip("sign-of-deviance", "A deviance is never negative.", lambda value: -value),
    ]
    if start.model is None:
        steps = r"The deviance is $-2 \times {ll} = {value}$."
        return define(lambda ll: -2 * ll, steps, *mistakes, scale="deviance", unshown=0, ll=start)

    def from_likelihood(model: Fit, value: Any) -> Any:
        ll = getattr(model, _field("log_likelihood", null))
        return None if ll is None or np.isclose(-2 * ll, value) else -2 * ll

    return model_values.figure(
        start,
        _field("deviance", null),
        f"The {'null ' * null}deviance{whose(start)} is {{value}}.",
        *mistakes,
        slip(
            "minus-2-loglik-for-deviance",
            "The deviance is −2 log-likelihood only for ungrouped binary data. Here it is twice "
            "the gap to the saturated model's log-likelihood.",
            from_likelihood,
        ),
        _swapped("deviance", null),
        scale="deviance",
        printed=".5g",
        # The student may double a log-likelihood that they copied from the summary.
        noise=lambda value: 10 ** (np.floor(np.log10(value / 2 + 1e-9)) - 4),
    )


def as_log_likelihood(source: Any, null: bool = False) -> Quantity:
    step = as_step(source)
    if step.model is not None or step.scale == "deviance":
        return log_likelihood(step, null)
    return step


def own_null(full: Any) -> Quantity:
    model = model_steps.model_behind(as_step(full))
    if model is None:
        raise BadKey("Give the smaller model's figure too: there is no model to take it from.")
    return log_likelihood(model, null=True)


def parameter_count(model: Any) -> Quantity:
    """With intercepts, cutpoints and alpha.

    key.parameter_count("ordered")
    """
    model = model_values.model_of(model)
    return model_values.figure(
        model,
        "parameter_count",
        f"Counting every estimate{whose(model)} gives {{value}} parameters.",
        extra(
            "intercepts-not-counted",
            "Intercepts and cutpoints are estimated too, so they count as parameters.",
            lambda model: model.df_model,
        ),
        extra(
            "df-ignores-equations",
            "You have counted one equation's coefficients. Each equation has a set of its own.",
            lambda model: len(model.terms) if model.family.has_equations else None,
        ),
        exact=True,
    )


def observations(model: Any) -> Quantity:
    """The rows fitted.

    key.observations("fit")
    """
    return model_values.figure(
        model_values.model_of(model), "n", "There are {value} rows.", exact=True
    )


def residual_df(model: Any) -> Quantity:
    """Rows less coefficients.

    key.residual_df("counts")
    """
    return model_values.figure(
        model_values.model_of(model),
        "df_residual",
        "Rows less coefficients leaves {value} residual degrees of freedom.",
        extra(
            "dividing-by-n",
            "Take the number of coefficients away from the number of rows.",
            lambda model: model.n,
        ),
        exact=True,
    )


def rows_behind(n: Any, *steps: Quantity) -> dict[str, Any]:
    """The input `n`, if it was given or a model knows it."""
    model = model_steps.model_behind(*steps)
    published = getattr(model.model, "fit", None) if model else None
    if n is None and model and not (published and published.n is None):
        n = model_values.figure(model, "n", exact=True)
    return {} if n is None else {"n": n}


def _criterion(full: Any, k: Any, n: Any, penalty: Any, steps: str, *mistakes: Mistake) -> Quantity:
    ll = as_log_likelihood(full)
    model = model_steps.model_behind(ll)
    if k is None and model is None:
        raise BadKey("Give the number of parameters, as k=.")
    return define(
        lambda ll, k, n=None: -2 * ll + k * penalty(n),
        steps,
        slip(
            "penalty-left-out",
            "{given} is −2 log-likelihood. Add the penalty for the number of parameters.",
            lambda ll: -2 * ll,
        ),
        *mistakes,
        extra(
            "missing-factor-2",
            "The log-likelihood is multiplied by −2, not by −1.",
            lambda ll, value: value + ll,
        ),
        scale="criterion",
        printed=".4g"
        if model and (model.model.family.has_scale or model.model.family.has_cutpoints)
        else None,
        shortcuts=shortcuts.CRITERIA,
        unshown=0,
        ll=ll,
        k=parameter_count(model) if k is None else k,
        **rows_behind(n, ll),
    )


def aic(full: Any, k: Any = None, n: Any = None) -> Quantity:
    """A negative binomial's alpha may be counted or not.

    key.aic("fit")
    """
    return _criterion(
        full,
        k,
        n,
        lambda n: 2,
        r"$\mathrm{AIC} = -2 \ell + 2k = -2 \times {ll} + 2 \times {k} = {value}$.",
        slip(
            "bic-for-aic",
            "{given} is BIC. AIC charges 2 for each parameter, whatever the number of rows.",
            lambda ll, k, n=None: n and -2 * ll + k * np.log(n),
        ),
    )


def bic(full: Any, k: Any = None, n: Any = None) -> Quantity:
    """From a model, or a log-likelihood.

    key.bic(-412.3, k=4, n=900)
    """
    step = _criterion(
        full,
        k,
        n,
        np.log,
        r"$\mathrm{BIC} = -2 \ell + k \ln n = -2 \times {ll} + {k} \times \ln {n} = {value}$.",
        slip(
            "aic-for-bic",
            "{given} is AIC. BIC charges ln n for each parameter.",
            lambda ll, k: -2 * ll + 2 * k,
        ),
        extra(
            "base-10-log",
            "BIC's penalty uses the natural log of n, `np.log`.",
            lambda ll, k, n: -2 * ll + k * np.log10(n),
        ),
        extra(
            "deviance-bic",
            "A GLM's `bic_deviance` is on another scale. Use the log-likelihood, or `bic_llf`.",
            lambda ll, k, n: -2 * ll - (n - k) * np.log(n),
        ),
    )
    if "n" not in step.inputs:
        raise BadKey("BIC needs the number of rows, as n=.")
    # From a rounded ln n, and from an AIC that was kept to two decimals.
    step.noise = lambda k: k * 5e-4 + 5e-3
    return step
