"""Reads a statsmodels object without importing statsmodels, refitting, or filling its caches."""

from dataclasses import replace
from typing import Any

import numpy as np

from fitmark.answers.fit_statistics import Statistics, fit_statistics
from fitmark.answers.moments import moments_of, outcome_columns
from fitmark.answers.values import MAX_PARAMETERS, Fitted, NotFitted, Other, label

_MODELS = {
    "Logit": ("binomial", "logit"),
    "Probit": ("binomial", "probit"),
    "MNLogit": ("multinomial", "logit"),
    "Poisson": ("poisson", "log"),
    "WLS": ("linear", "identity"),
    "GLS": ("linear", "identity"),
}
_GLM_FAMILIES = {
    "Gaussian": "linear",
    "Binomial": "binomial",
    "Poisson": "poisson",
    "NegativeBinomial": "negative_binomial",
}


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


def _family(model: Any) -> tuple[str, str]:
    ancestry = _ancestry(model)
    if "GLM" in ancestry:
        family = _GLM_FAMILIES.get(type(model.family).__name__, "other")
        return family, type(model.family.link).__name__.lower()
    if "OrderedModel" in ancestry:
        name = getattr(model.distr, "name", "other")
        return "ordinal", {"logistic": "logit", "norm": "probit"}.get(name, name)
    if getattr(model, "loglike_method", "") in ("nb2", "geometric") or (
        "NegativeBinomialP" in ancestry and model.parameterization == 2
    ):
        return "negative_binomial", "log"
    return next((_MODELS[name] for name in _MODELS if name in ancestry), ("other", "other"))


def _fitted(result: Any, model: Any) -> Fitted:
    family, link = _family(model)
    glm = "GLM" in _ancestry(model)
    y = np.asarray(model.endog, float)
    x = np.empty((len(y), 0)) if model.exog is None else np.asarray(model.exog, float)
    width = x.shape[1]
    params = np.asarray(result.params, float)
    covariance = _covariance(result, params.size)
    weights, offset = np.ones(len(y)), np.zeros(len(y))
    for name in ("freq_weights", "var_weights", "n_trials") if glm else ("weights",):
        weights = weights * np.asarray(getattr(model, name, 1), float)
    # statsmodels keeps an exposure as its logarithm.
    for name in ("offset", "exposure"):
        if getattr(model, name, None) is not None:
            offset = offset + np.asarray(getattr(model, name), float)

    categories: tuple[str, ...] = ()
    coefficients, cutpoints = params.reshape(1, -1)[:, :width], np.empty(0)
    if family == "multinomial":
        coefficients = params.reshape(width, -1).T
        categories = tuple(_level(model._ynames_map[code]) for code in range(model.J))
    elif family == "ordinal":
        categories = tuple(map(label, model.labels))
        cutpoints, covariance = _cutpoints(params, covariance, width)
    if categories:
        y = y.astype(int)

    alpha = None
    if family == "negative_binomial":
        alpha = float(model.family.alpha if glm else params[-1] if params.size > width else 1)
    statistics = Statistics()
    if family != "other":
        mean = _fitted_means(model, family, params)
        statistics = fit_statistics(family, y, mean, weights, offset, alpha)
    scale = float(getattr(result, "scale", 1)) if glm else 1.0
    df_residual = float(getattr(result, "df_resid", model.df_resid))
    if family == "linear":
        scale = statistics.deviance / np.float64(df_residual)
    elif glm and (scale != 1 or (weights != 1).any()):
        # What the student sees depends on how the weights and the scale were given.
        gain = (statistics.null_deviance - statistics.deviance) / (2 * np.float64(scale))
        shown = float(result.llf)
        statistics = statistics._replace(log_likelihood=shown, null_log_likelihood=shown - gain)

    size = coefficients.size + cutpoints.size
    fitted = Fitted(
        type=type(model).__name__,
        family=family,
        link=link,
        names=tuple(map(str, (model.exog_names or [])[:width])),
        categories=categories,
        coefficients=coefficients,
        cutpoints=cutpoints,
        covariance=None if covariance is None else covariance[:size, :size],
        moments=moments_of(x, outcome_columns(family, y, len(categories)), weights, offset),
        statistics=statistics,
        df_residual=df_residual,
        scale=scale,
        alpha=alpha,
        alpha_estimated=alpha is not None and params.size > width,
        penalised=any(name.startswith(("L1", "Regularized")) for name in _ancestry(result)),
    )
    return _as_binary(fitted) if len(categories) == 2 else fitted


def _level(name: object) -> str:
    """MNLogit names a category "prog[general]" after a formula and "general" otherwise."""
    text = str(name)
    if text.endswith("]") and "[" in text:
        text = text[text.index("[") + 1 : -1]
    return text.removesuffix(".0")


def _covariance(result: Any, size: int) -> np.ndarray | None:
    try:
        covariance = np.asarray(result.cov_params(), float).reshape(size, size)
    except (ValueError, AttributeError):
        return None
    return covariance if np.isfinite(covariance).all() else None


def _cutpoints(
    params: np.ndarray, covariance: np.ndarray | None, width: int
) -> tuple[np.ndarray, np.ndarray | None]:
    """From OrderedModel's first cutpoint and log gaps."""
    gaps = np.exp(params[width + 1 :])
    jacobian = np.eye(len(params))
    jacobian[width:, width:] = np.tril(np.tile([1, *gaps], (len(gaps) + 1, 1)))
    cutpoints = np.cumsum([params[width], *gaps])
    return cutpoints, None if covariance is None else jacobian @ covariance @ jacobian.T


def _fitted_means(model: Any, family: str, params: np.ndarray) -> np.ndarray:
    if family == "ordinal" and model.exog is None:
        shares = np.diff(model.cdf(model.transform_threshold_params(params)))
        return np.tile(shares, (len(model.endog), 1))
    return np.asarray(model.predict(params), float)


def _as_binary(fitted: Fitted) -> Fitted:
    """An ordinal or multinomial model of two categories is a binary one."""
    binary = replace(fitted, family="binomial", categories=(), cutpoints=np.empty(0))
    if fitted.family == "multinomial":
        return binary
    moments = fitted.moments
    signs = np.array([1] * len(fitted.names) + [-1])
    return replace(
        binary,
        names=(*fitted.names, "Intercept"),
        coefficients=np.append(fitted.coefficients, -fitted.cutpoints)[None, :],
        covariance=None
        if fitted.covariance is None
        else fitted.covariance * np.outer(signs, signs),
        moments=replace(
            moments,
            columns=np.vstack([moments.columns, [1, 0, 0, 0]]),
            levels=(*moments.levels, np.empty((2, 0))),
            cross=np.vstack([moments.cross, [0, 0]]),
            has_constant=True,
        ),
    )
