"""Reads a statsmodels object without importing statsmodels, refitting, or filling its caches.

It goes by what the object holds. Which family a class belongs to is for `fitmark.models` to say.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.answers.values import (
    MAX_PARAMETERS,
    MAX_RECORDED,
    Fitted,
    NotFitted,
    Other,
    Sample,
    label,
    row_labels,
)

_ORDINAL_LINKS = {"logistic": "logit", "norm": "probit", "gumbel_l": "cloglog"}


def _ancestry(value: object) -> set[str]:
    return {kind.__name__ for kind in type(value).__mro__}


def read_statsmodels(value: Any) -> Fitted | NotFitted | Other | None:
    ancestry = _ancestry(value)
    if ancestry & {"Summary", "SimpleTable"}:
        return NotFitted("summary", type(value).__name__)
    if "Model" in ancestry:
        return NotFitted("model", type(value).__name__)
    if "ResultsWrapper" in ancestry:
        value = value._results
    elif "Results" not in ancestry:
        return None
    if np.size(value.params) > MAX_PARAMETERS:
        return Other(type(value.model).__name__, "too_large")
    result = _scratch_copy(value)
    result.model = _scratch_copy(value.model)
    result.model.data = _scratch_copy(value.model.data)
    return _fitted(result, result.model)


def _scratch_copy(value: Any) -> Any:
    """Shares the data, but not the cache of lazy attributes."""
    scratch = object.__new__(type(value))
    vars(scratch).update(vars(value), _cache=dict(getattr(value, "_cache", {})))
    return scratch


def _fitted(result: Any, model: Any) -> Fitted:
    params = np.asarray(result.params, float).ravel(order="F")
    every_name = list(map(str, model.exog_names or []))
    in_front, zero = _zero_part(model, params, every_name)
    categories = _categories(model)
    has_cutpoints = hasattr(model, "k_levels")
    equations = len(categories) - 1 if categories and not has_cutpoints else 1
    if model.exog is not None:
        width = model.exog.shape[1]
    else:
        others = len(categories) - 1 if has_cutpoints else "alpha" in every_name[-1:]
        width = (len(params) - in_front - others) // equations
    end = in_front + equations * width
    # Where each parameter that is kept stands among statsmodels' own.
    kept = [*range(in_front, len(params) if has_cutpoints else end)]
    kept += range(len(zero.names) if zero else 0)
    cutpoints, change = np.empty(0), np.eye(len(params))
    if has_cutpoints:
        # From the first cutpoint and the log gaps.
        gaps = np.exp(params[end + 1 :])
        cutpoints = np.cumsum([params[end], *gaps])
        change[end:, end:] = np.tril(np.tile([1, *gaps], (len(cutpoints), 1)))
    usual, robust = (
        None if each is None else change[kept] @ each @ change[kept].T
        for each in _covariances(result, len(params))
    )

    kind, link = _kind(model)
    estimated = len(params) > end and not has_cutpoints
    fixed = 1.0 if kind == "NegativeBinomial geometric" else None
    alpha = params[-1] if estimated else getattr(getattr(model, "family", None), "alpha", fixed)
    sample = _sample(model)
    if zero and sample:
        x = np.asarray(getattr(model, "exog_infl", sample.x), float).reshape(len(sample.y), -1)
        zero = replace(zero, sample=replace(sample, x=x, offset=np.zeros(len(x))))
    return Fitted(
        kind,
        link,
        tuple(every_name[in_front : in_front + width]),
        params[in_front:end].reshape(equations, width),
        sample,
        categories,
        cutpoints,
        zero,
        usual,
        robust,
        str(getattr(result, "cov_type", "nonrobust")),
        n=len(model.endog) if model.endog is not None else int(result.nobs),
        df_residual=_figure(result, "df_resid") or _figure(model, "df_resid"),
        log_likelihood=_figure(result, "llf"),
        scale=_figure(result, "scale") or 1.0,
        alpha=None if alpha is None else float(alpha),
        alpha_estimated=estimated,
        penalised=any(name.startswith(("L1", "Regularized")) for name in _ancestry(result)),
    )


def _kind(model: Any) -> tuple[str, str]:
    """`Fitted.type` and `Fitted.link`."""
    # A student's own subclass is still the library's model.
    name = next(c.__name__ for c in type(model).__mro__ if c.__module__.startswith("statsmodels"))
    if "GLM" in _ancestry(model):
        link = type(model.family.link).__name__.lower()
        return f"{name} {type(model.family).__name__}", link
    if hasattr(model, "distr"):
        link = getattr(model.distr, "name", "other")
        return name, _ORDINAL_LINKS.get(link, link)
    if hasattr(model, "model2"):
        zeros = " negbin-zeros" * bool(model.k_extra1)
        return f"{name} {_kind(model.model2)[0]}{zeros}", ""
    counts = getattr(model, "model_main", model)
    variant = getattr(counts, "loglike_method", f"nb{getattr(counts, 'parameterization', 2):g}")
    if getattr(model, "trunc", 0):
        variant = "above-zero"
    return name if variant == "nb2" else f"{name} {variant}", ""


def _zero_part(model: Any, params: np.ndarray, names: list[str]) -> tuple[int, Fitted | None]:
    """How many parameters come before the count equation's, and the equation that they give."""
    if hasattr(model, "k_inflate"):
        width, others, link, prefix = model.k_inflate, 0, model.inflation, "inflate_"
    elif hasattr(model, "model2"):
        # The chance that a Poisson count is above 0.
        width, others, link, prefix = model.k_exog, model.k_extra1, "cloglog", "zm_"
    else:
        return 0, None
    own = tuple(name.removeprefix(prefix) for name in names[:width])
    return width + others, Fitted("GLM Binomial", link, own, params[None, :width], None)


def _categories(model: Any) -> tuple[str, ...]:
    if hasattr(model, "k_levels"):
        return tuple(map(label, model.labels))
    if hasattr(model, "_ynames_map"):
        return tuple(_level(model._ynames_map[code]) for code in range(model.J))
    return ()


def _level(name: object) -> str:
    """MNLogit names a category "prog[general]" after a formula and "general" otherwise."""
    text = str(name)
    if text.endswith("]") and "[" in text:
        text = text[text.index("[") + 1 : -1]
    return text.removesuffix(".0")


def _sample(model: Any) -> Sample | None:
    if model.endog is None or np.size(model.exog) > MAX_RECORDED:
        return None
    y = np.asarray(model.endog, float).reshape(len(model.endog))
    x = np.empty((len(y), 0)) if model.exog is None else np.asarray(model.exog, float)
    weights, offset = np.ones(len(y)), np.zeros(len(y))
    glm = "GLM" in _ancestry(model)
    for name in ("freq_weights", "var_weights", "n_trials") if glm else ("weights",):
        if getattr(model, name, None) is not None:
            weights = weights * np.asarray(getattr(model, name), float)
    # statsmodels keeps an exposure as its logarithm.
    for name in ("offset", "exposure"):
        if getattr(model, name, None) is not None:
            offset = offset + np.asarray(getattr(model, name), float)
    groups = getattr(model, "groups", None)
    if groups is not None:
        groups = pd.factorize(np.ravel(groups))[0] if np.size(groups) == len(y) else None
    return Sample(x, y, weights, offset, row_labels(model.data.row_labels, len(y)), groups)


def _covariances(result: Any, size: int) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The usual one, and the robust one if that is what the fit shows."""

    def checked(matrix: Any) -> np.ndarray | None:
        matrix = np.asarray(matrix, float).reshape(size, size)
        return matrix if np.isfinite(matrix).all() else None

    try:
        shown = checked(result.cov_params())
        if getattr(result, "cov_type", "nonrobust") == "nonrobust":
            return shown, None
        return checked(result.normalized_cov_params * result.scale), shown
    except (ValueError, AttributeError, TypeError):
        return None, None


def _figure(holder: Any, name: str) -> float | None:
    with suppress(Exception):  # Not every kind of fit has it.
        if np.isfinite(figure := float(getattr(holder, name))):
            return figure
    return None
