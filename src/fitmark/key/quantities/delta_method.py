"""The standard error of anything that is worked out from one model's estimates."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from fitmark.calculation import model_steps
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import BadKey, Formula, Quantity, Value
from fitmark.errors import Unavailable
from fitmark.key.step import define, extra
from fitmark.models import Fit

_STEP = 1e-3
"""In standard errors."""
VARIANCE_FOR_SE = extra(
    "variance-for-se",
    "{given} is the variance. Take its square root to get the standard error.",
    lambda value: value**2,
)


def _covariance(model: Fit) -> np.ndarray:
    """With log alpha last, where that was estimated."""
    usual, last = model.need("covariance"), model.log_alpha_covariance
    return usual if last is None else np.block([[usual, last[:-1, None]], [last]])


def _directions(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Steps of one standard error, and their correlations: none, where all the covariances are
    known. Otherwise nearly collinear terms would magnify the error of differencing."""
    errors = np.sqrt(np.diag(covariance))
    correlations = covariance / np.outer(errors, errors)
    if np.isnan(correlations).any():
        return np.diag(np.nan_to_num(errors, nan=1e-4)), correlations
    sizes, axes = np.linalg.eigh(correlations)
    return (axes * np.sqrt(np.maximum(sizes, 0))).T * errors, np.eye(len(errors))


def _moved(model: Fit, by: np.ndarray) -> Fit:
    size = len(model.parameters)
    moved = model.with_parameters(model.parameters + by[:size])
    return replace(moved, alpha=model.need("alpha") * np.exp(by[-1])) if len(by) > size else moved


def delta_method(estimate: Quantity) -> Quantity:
    model = model_steps.model_behind(estimate)
    places = [step for step in estimate.tree if step.model is not None]
    if model is None or len({step.model for step in places}) > 1:
        raise BadKey("Give a model and a term, or a quantity that is worked out from one model.")

    def routes(fit: Fit | None) -> Any:
        return Evaluation(dict.fromkeys(places, Value(fit))).routes(estimate)

    def worked_from(fit: Fit, route: int) -> Value:
        return next(islice(routes(fit), route, None)).value(estimate)

    def error(model: Fit, route: int = 0, together: bool = True) -> Any:
        covariance = _covariance(model)
        directions, correlations = _directions(
            covariance if together else np.diag(np.diag(covariance))
        )
        ends = [
            [worked_from(_moved(model, step * direction), route).point for direction in directions]
            for step in (_STEP, -_STEP)
        ]
        slopes = np.subtract(*np.array(ends)) / (2 * _STEP)
        used = np.flatnonzero(slopes.reshape(len(slopes), -1).any(axis=1))
        if not len(used):
            raise Unavailable("That does not vary with the estimates, so it has no standard error.")
        correlations = correlations[np.ix_(used, used)]
        if np.isnan(correlations).any():
            raise Unavailable("This model lacks the standard errors or covariances for that.")
        return np.sqrt(np.einsum("i...,ij,j...->...", slopes[used], correlations, slopes[used]))

    def by_route(route: int) -> Formula:
        return lambda model: error(model, route)

    return define(
        by_route(0),
        "With $g$ the derivative in each estimate and $V$ their covariance matrix, the standard "
        r"error is $\sqrt{g^\top V g}$: {value}.",
        extra(
            "covariance-ignored",
            "You have added the variances but left out the covariances between coefficients.",
            lambda model: error(model, together=False),
        ),
        VARIANCE_FOR_SE,
        also=[by_route(route) for route in range(1, len(list(routes(None))))],
        labels=lambda model: worked_from(model, 0).labels or (),
        any_order=estimate.any_order,
        printed=".3f",
        # Variances and covariances that are copied to four digits partly cancel.
        noise=lambda value: 2e-3 * value,
        model=model,
    )
