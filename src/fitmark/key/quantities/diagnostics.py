"""Residuals and influence, one for each row."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import Formula, Mistake, Quantity
from fitmark.key.quantities import model_values
from fitmark.key.step import define, extra, slip
from fitmark.models import Fit

RAW = "That is observed less expected. Divide it by the standard deviation that the model expects."


def _by_row(
    model: Quantity, formula: Formula, steps: str, shortcut: str, *mistakes: Mistake
) -> Quantity:
    """`formula` takes a fit and its rows' weights."""
    return define(
        lambda model: formula(model, model.trials()),
        steps,
        *mistakes,
        # With `freq_weights`, statsmodels gives the figure for one of the row's cases.
        also=[lambda model: formula(model, 1)] if model.model.weights else [],
        labels=lambda model: model.table.index,
        noise=1e-5,
        shortcuts=frozenset({shortcut}),
        model=model,
    )


def _raw(model: Fit) -> np.ndarray:
    return model.outcome() - model.predict()


def _pearson(model: Fit, weights: Any) -> np.ndarray:
    return _raw(model) * np.sqrt(weights / model.outcome_variance())


def _deviance(model: Fit, weights: Any) -> np.ndarray:
    squares = model.family.unit_deviance(model.outcome(), model.predict(), model.alpha)
    return np.sign(_raw(model)) * np.sqrt(weights * np.maximum(squares, 0))


def _leverages(model: Fit) -> np.ndarray:
    slope = np.exp(model.link.log_slope(model.eta()))
    root = slope * np.sqrt(model.trials() / model.outcome_variance())
    return (np.linalg.qr(model.matrix() * root[:, None])[0] ** 2).sum(axis=1)


def _standardised(model: Fit, weights: Any) -> np.ndarray:
    return _pearson(model, weights) / np.sqrt(model.scale * (1 - _leverages(model)))


def pearson_residuals(model: Any) -> Quantity:
    """Each row's Pearson residual.

    key.pearson_residuals("counts")
    """
    return _by_row(
        model_values.model_of(model, "glm", "counts"),
        _pearson,
        "Divide each row's observed less expected by the model's standard deviation for it.",
        "resid_pearson",
        slip("raw-residual", RAW, lambda model: None if model.family.has_scale else _raw(model)),
    )


def deviance_residuals(model: Any) -> Quantity:
    """Each row's deviance residual.

    key.deviance_residuals("counts")
    """
    return _by_row(
        model_values.model_of(model, "glm"),
        _deviance,
        "Take the root of each row's part of the deviance, signed as observed less expected.",
        "resid_deviance",
        extra(
            "pearson-for-deviance",
            "These are Pearson residuals. A deviance residual is the signed root of the row's "
            "part of the deviance.",
            lambda model: _pearson(model, model.trials()),
        ),
    )


def standardized_residuals(model: Any) -> Quantity:
    """Pearson residuals over √(1 − leverage).

    key.standardized_residuals("counts")
    """
    return _by_row(
        model_values.model_of(model, "glm"),
        _standardised,
        r"Divide each Pearson residual by $\sqrt{\phi (1 - h)}$, where $h$ is the row's leverage.",
        "resid_studentized",
        extra(
            "not-standardised",
            "These are Pearson residuals. Divide each by the root of 1 less its leverage.",
            lambda model: _pearson(model, model.trials()),
        ),
    )


def leverages(model: Any) -> Quantity:
    """The diagonal of the hat matrix.

    key.leverages("counts")
    """
    return _by_row(
        model_values.model_of(model, "glm"),
        lambda model, weights: _leverages(model),
        "Take the diagonal of the hat matrix, with the fit's working weights.",
        "hat_matrix_diag",
    )


def cooks_distances(model: Any) -> Quantity:
    """Each row's Cook's distance.

    key.cooks_distances("counts")
    """

    def formula(model: Fit, weights: Any) -> np.ndarray:
        h = _leverages(model)
        return _standardised(model, weights) ** 2 * h / (1 - h) / len(model.terms)

    return _by_row(
        model_values.model_of(model, "glm"),
        formula,
        "With $r$ the standardised residual and $h$ the leverage, it is $r^2 h / (k (1 - h))$.",
        "cooks_distance",
    )
