"""Likelihood-ratio tests, and χ² p-values."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import Quantity
from fitmark.key import shortcuts
from fitmark.key.quantities import model_values
from fitmark.key.quantities.likelihood import as_log_likelihood, own_null, whose
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit


def lr_statistic(full: Any, small: Any = None) -> Quantity:
    """From models, log-likelihoods or deviances. `small` defaults to the null model.

    key.lr_statistic("fit", key.logit("default ~ int_rate", "loans"))
    """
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


def _count(model: Fit) -> float:
    """With alpha, which a GLM that holds it at its estimate does not count."""
    if model.design.rows is None:
        return model.need("parameter_count")
    return len(model.parameters) + (model.alpha is not None)


def _estimates(model: Quantity) -> Quantity:
    steps = f"Counting every estimate{whose(model)} gives {{value}} parameters."
    return define(_count, steps, exact=True, model=model)


def lr_df(full: Any, small: Any = None) -> Quantity:
    """From models or numbers of parameters.

    key.lr_df("choice")
    """
    full = as_step(full)
    if small is None:
        model = model_values.model_of(model_steps.model_behind(full) or full)
        small = define(
            lambda model: _count(model) - model.df_model,
            "The null model has {value}.",
            exact=True,
            model=model,
        )
    small = as_step(small)
    models = {"model": model_steps.model_behind(full), "other": model_steps.model_behind(small)}
    if models["other"] is models["model"]:
        models["other"] = None

    def unless_right(value: Any, *places: Any) -> Several:
        return Several(place for place in dict.fromkeys(places) if place != value)

    def per_equation(value: Any, model: Fit | None = None) -> Any:
        equations = len(model.equations) if model else 0
        return value / equations if equations and value % equations == 0 else None

    def new_terms(value: Any, model: Fit | None = None, other: Fit | None = None) -> Any:
        replaced = {*other.terms} - {*model.terms} if model and other else ()
        return value + len(replaced) if replaced else None

    def per_variable(value: Any, model: Fit | None = None, other: Fit | None = None) -> Any:
        kept = other.terms if other else ()
        added = (
            [c for c in model.design.columns if c.factors and c.name not in kept] if model else []
        )
        variables = len({tuple(factor.code for factor in column.factors) for column in added})
        if model is None or variables == len(added):
            return None
        return unless_right(value, variables, variables * len(model.coefficients))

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
            per_variable,
        ),
        extra(
            "df-counts-new-terms",
            "You have counted the new terms, but they replace one that the smaller model has. "
            "Subtract its number of coefficients from the larger model's.",
            new_terms,
        ),
        exact=True,
        full=full if full.model is None else _estimates(full),
        small=small if small.model is None else _estimates(small),
        **{name: model for name, model in models.items() if model},
    )


def chi2_p(statistic: Any, df: Any) -> Quantity:
    """The upper tail.

    key.chi2_p(key.deviance("counts"), key.residual_df("counts"))
    """

    def density(x: Any, df: Any) -> Any:
        return np.exp(special.xlogy(df / 2 - 1, x / 2) - x / 2 - special.gammaln(df / 2)) / 2

    return define(
        # A faulty fit can give a negative statistic, for which chi2.sf is 1.
        lambda x, df: special.chdtrc(df, np.maximum(x, 0)),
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


def lr_p(full: Any, small: Any = None, boundary: bool = False) -> Quantity:
    """`boundary` halves it, as for alpha = 0.

    key.lr_p("ordered")
    """
    p = chi2_p(lr_statistic(full, small), lr_df(full, small))
    if not boundary:
        return p
    return define(
        lambda p: p / 2,
        "The null value is on the boundary, so halve it: {value}.",
        extra(
            "boundary-ignored",
            "Alpha cannot be below 0, so the χ² p-value is twice too large. Halve it.",
            lambda p: p,
        ),
        scale="p-value",
        unshown=0,
        p=p,
    )
