"""Reads a scikit-learn linear model, alone or in a Pipeline, without importing scikit-learn."""

from typing import Any

import numpy as np

from fitmark.answers.values import MAX_PARAMETERS, Estimator, NotFitted, Other, label

_FAMILIES = {
    "LogisticRegression": ("binomial", "logit"),
    "LogisticRegressionCV": ("binomial", "logit"),
    "LinearRegression": ("linear", "identity"),
    "Ridge": ("linear", "identity"),
    "Lasso": ("linear", "identity"),
    "ElasticNet": ("linear", "identity"),
    "PoissonRegressor": ("poisson", "log"),
}


def read_sklearn(value: Any) -> Estimator | NotFitted | Other:
    value = getattr(value, "best_estimator_", value)
    *before, model = _steps(value)
    kind = type(model).__name__
    if kind not in _FAMILIES:
        return Other(kind)
    if not hasattr(model, "coef_"):
        return NotFitted("model", kind)
    if np.size(model.coef_) > MAX_PARAMETERS:
        return Other(kind, "too_large")
    family, link = _FAMILIES[kind]
    slopes = np.atleast_2d(np.asarray(model.coef_, float))
    intercepts = np.zeros(len(slopes)) + model.intercept_
    categories = tuple(map(label, getattr(model, "classes_", ())))
    if len(categories) > 2:
        family = "multinomial"
        slopes, intercepts = slopes[1:] - slopes[0], intercepts[1:] - intercepts[0]
    elif len(slopes) > 1:
        return Other(kind)

    for step in reversed(before):
        scale, shift = _scaling(step, slopes.shape[1])
        slopes, intercepts = slopes * scale, intercepts + slopes @ shift
        if type(step).__name__ == "ColumnTransformer":
            break
    iterations = 0 if getattr(model, "n_iter_", None) is None else model.n_iter_
    return Estimator(
        type=kind,
        family=family,
        link=link,
        names=_names(before, model, slopes.shape[1]),
        categories=categories,
        coefficients=slopes,
        intercepts=intercepts,
        has_intercept=bool(model.fit_intercept),
        penalised=_is_penalised(model),
        reweighted=getattr(model, "class_weight", None) is not None,
        stopped=bool(np.max(iterations) >= (getattr(model, "max_iter", None) or np.inf)),
    )


def _steps(value: Any) -> list[Any]:
    if type(value).__name__ != "Pipeline":
        return [] if value is None or isinstance(value, str) else [value]
    return [inner for _, step in value.steps for inner in _steps(step)]


def _is_penalised(model: Any) -> bool:
    if hasattr(model, "alpha"):
        return bool(model.alpha > 1e-8)
    if getattr(model, "penalty", None) is None and hasattr(model, "penalty"):
        return False
    # A huge C is the long-standing way to turn the penalty off.
    return bool(np.max(getattr(model, "C_", getattr(model, "C", np.inf))) < 1e8)


def _scaling(step: Any, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The step gives scale * x + shift. Steps that build columns are left to their names."""
    scale, shift = np.ones(width), np.zeros(width)
    kind = type(step).__name__
    if kind == "ColumnTransformer":
        for name, transformer, _ in step.transformers_:
            part = step.output_indices_[name]
            for inner in _steps(transformer) if part.stop > part.start else []:
                times, plus = _scaling(inner, part.stop - part.start)
                scale[part], shift[part] = scale[part] * times, shift[part] * times + plus
    elif getattr(step, "n_features_in_", None) != width:
        pass
    elif kind == "MinMaxScaler":
        scale, shift = step.scale_, step.min_
    elif kind in ("StandardScaler", "RobustScaler", "MaxAbsScaler"):
        centre = step.mean_ if getattr(step, "with_mean", False) else getattr(step, "center_", None)
        scale = scale if step.scale_ is None else 1 / step.scale_
        shift = shift if centre is None else -centre * scale
    return scale, shift


def _names(before: list[Any], model: Any, width: int) -> tuple[str, ...]:
    names = getattr([*before, model][0], "feature_names_in_", None)
    try:
        for step in before if names is not None else []:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):
        return ()
    if names is None or len(names) != width:
        return ()
    # A ColumnTransformer puts its own label in front: "numbers__fico".
    return tuple(str(name).rpartition("__")[2] for name in names)
