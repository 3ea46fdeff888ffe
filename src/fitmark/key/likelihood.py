"""Log-likelihoods, deviances, information criteria and likelihood-ratio tests."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.key import reading, shortcuts
from fitmark.key.define import as_step, define, extra, slip
from fitmark.key.models import Fit
from fitmark.key.step import BadKey, Mistake, Quantity, Several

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
    """Of a model or its null, or from a deviance."""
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
    return reading.figure(
        start,
        _field("log_likelihood", null),
        f"The {'null ' * null}log-likelihood{_whose(start)} is {{value}}.",
        *mistakes,
        _swapped("log_likelihood", null),
        scale="log-likelihood",
        printed=".5g",
    )


def _whose(model: Quantity) -> str:
    return f" of `{model.earlier.variable}`" if model.earlier else ""


def deviance(source: Any, null: bool = False) -> Quantity:
    """Of a model or its null, or from a log-likelihood. A positive number is a printed deviance."""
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

    return reading.figure(
        start,
        _field("deviance", null),
        f"The {'null ' * null}deviance{_whose(start)} is {{value}}.",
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
    model = reading.model_behind(as_step(full))
    if model is None:
        raise BadKey("Give the smaller model's figure too: there is no model to take it from.")
    return log_likelihood(model, null=True)


def parameter_count(model: Any) -> Quantity:
    model = reading.model_of(model)
    return reading.figure(
        model,
        "parameter_count",
        f"Counting every estimate{_whose(model)} gives {{value}} parameters.",
        extra(
            "intercepts-not-counted",
            "Intercepts and cutpoints are estimated too, so they count as parameters.",
            lambda model: model.df_model,
        ),
        exact=True,
    )


def observations(model: Any) -> Quantity:
    return reading.figure(reading.model_of(model), "n", "There are {value} rows.", exact=True)


def residual_df(model: Any) -> Quantity:
    return reading.figure(
        reading.model_of(model),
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
    model = reading.model_behind(*steps)
    published = getattr(model.model, "fit", None) if model else None
    if n is None and model and not (published and published.n is None):
        n = reading.figure(model, "n", exact=True)
    return {} if n is None else {"n": n}


def _criterion(full: Any, k: Any, n: Any, penalty: Any, steps: str, *mistakes: Mistake) -> Quantity:
    ll = as_log_likelihood(full)
    model = reading.model_behind(ll)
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
        printed=".4g",
        shortcuts=shortcuts.CRITERIA,
        unshown=0,
        ll=ll,
        k=parameter_count(model) if k is None else k,
        **rows_behind(n, ll),
    )


def aic(full: Any, k: Any = None, n: Any = None) -> Quantity:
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
    step.noise = lambda k: k * 5e-4
    return step


def lr_statistic(full: Any, small: Any = None) -> Quantity:
    """Twice the gain in log-likelihood of the full model over the small one."""
    full = as_step(full)
    small = own_null(full) if small is None else as_step(small)
    reversed_ = slip(
        "lr-reversed",
        "You have subtracted the wrong way round. The larger model always fits at least as well, "
        "so the statistic is never negative.",
        lambda value: -value,
    )
    options: dict[str, Any] = {"scale": "chi2", "shortcuts": shortcuts.LR_TEST, "unshown": 0}
    if full.scale == small.scale == "deviance":
        return define(
            lambda full, small: small - full,
            "The statistic is the drop in deviance: ${small} - {full} = {value}$.",
            slip(
                "deviances-doubled",
                "Deviances already hold the factor of 2, so their difference is not doubled.",
                lambda value: 2 * value,
            ),
            reversed_,
            **options,
            full=full,
            small=small,
        )
    return define(
        lambda full, small: 2 * (full - small),
        r"The statistic is twice the gain: $2 \times ({full} - {small}) = {value}$.",
        slip(
            "missing-factor-2",
            "{given} is the difference in log-likelihood. The statistic is twice that.",
            lambda value: value / 2,
        ),
        reversed_,
        **options,
        full=as_log_likelihood(full),
        small=as_log_likelihood(small),
    )


def lr_df(full: Any, small: Any = None) -> Quantity:
    """How many parameters the test sets to zero."""
    full = as_step(full)
    if small is None:
        model = reading.model_of(reading.model_behind(full) or full)
        small = define(
            lambda model: model.need("parameter_count") - model.df_model,
            "The null model has {value}.",
            exact=True,
            model=model,
        )
    small = as_step(small)
    behind = reading.model_behind(full)

    def unless_right(value: Any, *places: Any) -> Several:
        return Several(place for place in dict.fromkeys(places) if place != value)

    def per_equation(value: Any, model: Fit | None = None) -> Any:
        equations = len(model.equations) if model else 0
        return value / equations if equations and value % equations == 0 else None

    return define(
        lambda full, small: full - small,
        "The degrees of freedom are the extra parameters: ${full} - {small} = {value}$.",
        slip(
            "df-ignores-equations",
            "You have counted one equation's coefficients. A multinomial model has a set for "
            "every category but the baseline.",
            per_equation,
        ),
        slip(
            "df-of-full-model",
            "That counts the whole of the larger model. Count only what the smaller one lacks.",
            lambda full, value, model=None: unless_right(
                value, full, model.df_model if model else full
            ),
        ),
        extra(
            "df-counts-variables",
            "Count coefficients, not variables: a factor has one for each level but its reference.",
            lambda value: unless_right(value, 1),
        ),
        exact=True,
        full=full if full.model is None else parameter_count(full),
        small=small if small.model is None else parameter_count(small),
        **({"model": behind} if behind else {}),
    )


def chi2_p(statistic: Any, df: Any) -> Quantity:
    """The upper tail of χ²."""

    def density(x: Any, df: Any) -> Any:
        return np.exp(special.xlogy(df / 2 - 1, x / 2) - x / 2 - special.gammaln(df / 2)) / 2

    return define(
        lambda x, df: special.chdtrc(df, x),
        r"The upper tail of $\chi^2$ on {df} degrees of freedom beyond {x} is $p = {value}$.",
        slip(
            "wrong-tail",
            "{given} is the area below the statistic. The p-value is the area above it: `chi2.sf`.",
            lambda x, df: special.chdtr(df, x),
        ),
        extra(
            "wrong-df",
            "That is the p-value for another number of degrees of freedom.",
            lambda x, df: Several(
                special.chdtrc(other, x)
                for other in range(1, min(int(df), 20) * 2 + 3)
                if other != df
            ),
        ),
        extra(
            "p-doubled", "A χ² test uses one tail, so do not double it.", lambda value: 2 * value
        ),
        extra(
            "density-for-tail",
            "{given} is the height of the curve. The p-value is the area beyond it: `chi2.sf`.",
            density,
        ),
        scale="p-value",
        shortcuts=frozenset({"llr_pvalue", "compare_lr_test"}),
        unshown=0,
        x=statistic,
        df=df,
    )


def lr_p(full: Any, small: Any = None) -> Quantity:
    return chi2_p(lr_statistic(full, small), lr_df(full, small))
