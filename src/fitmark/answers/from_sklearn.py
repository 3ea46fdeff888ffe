"""Reads a scikit-learn linear model, alone or in a Pipeline, without importing scikit-learn.

scikit-learn keeps no record of its data, so `note_fits` makes each `fit` leave one.
"""

import importlib.abc
import importlib.util
import sys
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec
from types import ModuleType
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

_MODULE = "sklearn.linear_model"
_CLASSES = (
    "LogisticRegression", "LogisticRegressionCV", "LinearRegression", "Ridge", "Lasso",
    "ElasticNet", "PoissonRegressor",
)  # fmt: skip
# On the estimator itself, so that a copy keeps it. A name ending in "_" is an estimate.
_NOTE = "_fitmark_sample"


def note_fits() -> None:
    """From now on, scikit-learn's linear models remember what `fit` was given."""
    if _MODULE in sys.modules:
        _wrap_fits(sys.modules[_MODULE])
    elif not any(isinstance(finder, _OnImport) for finder in sys.meta_path):
        sys.meta_path.insert(0, _OnImport())


class _OnImport(importlib.abc.MetaPathFinder):
    """Waits for the import, which takes a second that most notebooks need not spend."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != _MODULE:
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_wrap(module: ModuleType) -> None:
                load(module)
                _wrap_fits(module)

            spec.loader.exec_module = load_and_wrap  # type: ignore[method-assign]
        return spec


def _wrap_fits(module: ModuleType) -> None:
    for kind in (getattr(module, name) for name in _CLASSES):
        if not hasattr(kind.fit, _NOTE):
            kind.fit = _noting(kind.fit)


def _noting(fit: Any) -> Any:
    @wraps(fit)
    def noted(self: Any, X: Any, y: Any, *others: Any, **options: Any) -> Any:
        result = fit(self, X, y, *others, **options)
        vars(self)[_NOTE] = None
        with suppress(Exception):  # The student's own code must run as it would without this.
            weights = others[0] if others else options.get("sample_weight")
            vars(self)[_NOTE] = _sample(self, X, y, weights)
        return result

    setattr(noted, _NOTE, True)
    return noted


def _sample(model: Any, given: Any, outcome: Any, weights: Any) -> Sample | None:
    if np.prod(np.shape(given)) > MAX_RECORDED:
        return None
    x = np.array(given.toarray() if hasattr(given, "toarray") else given, float)
    y = np.asarray(outcome).reshape(len(x))
    weights = np.ones(len(x)) * (1 if weights is None else np.asarray(weights, float))
    if getattr(model, "class_weight", None) is not None:
        by_class = sys.modules["sklearn.utils.class_weight"].compute_sample_weight
        weights *= by_class(model.class_weight, y)
    if hasattr(model, "classes_"):
        y = pd.Index(model.classes_).get_indexer(y)
    if model.fit_intercept:
        x = np.column_stack([x, np.ones(len(x))])
    # A scaler strips the predictors of their labels, but not the outcome.
    index = getattr(given, "index", getattr(outcome, "index", None))
    return Sample(x, y.astype(float), weights, np.zeros(len(x)), row_labels(index, len(x)))


def read_sklearn(value: Any) -> Fitted | NotFitted | Other:
    value = getattr(value, "best_estimator_", value)
    *before, model = _steps(value)
    kind = type(model).__name__
    if kind not in _CLASSES:
        is_fitted = hasattr(model, "predict") and any(name.endswith("_") for name in vars(model))
        return Other(kind, "other_model" if is_fitted else "unknown")
    if not hasattr(model, "coef_"):
        return NotFitted("model", kind)
    coefficients = np.atleast_2d(np.asarray(model.coef_, float))
    names = _names(before, model, coefficients.shape[1])
    if model.fit_intercept:
        intercepts = np.zeros(len(coefficients)) + model.intercept_
        coefficients, names = np.column_stack([coefficients, intercepts]), (*names, "Intercept")
    if coefficients.size > MAX_PARAMETERS:
        return Other(kind, "too_large")
    categories = tuple(map(label, getattr(model, "classes_", ())))
    if len(categories) > 2:
        kind, coefficients = f"{kind} multinomial", coefficients[1:] - coefficients[0]
    elif len(coefficients) > 1:
        return Other(kind, "other_model")
    iterations = 0 if getattr(model, "n_iter_", None) is None else model.n_iter_
    sample = vars(model).get(_NOTE)
    return Fitted(
        kind,
        "",
        names,
        coefficients,
        sample,
        categories if len(categories) > 2 else (),
        n=len(sample.y) if sample else None,
        penalised=_is_penalised(model),
        stopped=bool(np.max(iterations) >= (getattr(model, "max_iter", None) or np.inf)),
        scikit_learn=True,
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


def _names(before: list[Any], model: Any, width: int) -> tuple[str, ...]:
    """As statsmodels would name them, where they have no names."""
    names = getattr([*before, model][0], "feature_names_in_", None)
    try:
        for step in before if names is not None else []:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):
        names = None
    if names is None or len(names) != width:
        return tuple(f"x{i + 1}" for i in range(width))
    # A ColumnTransformer puts its own label in front: "numbers__fico".
    return tuple(str(name).rpartition("__")[2] for name in names)
