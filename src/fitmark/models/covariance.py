"""The covariance of the estimates: the usual one, or a sandwich, as statsmodels or R gives it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup

COV_TYPES = ("nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster")
SMALL_SAMPLE = ("statsmodels", "R")


def covariance_of(setup: Setup) -> np.ndarray:
    """Of θ, before any dispersion."""
    problem = setup.problem
    theta, information, _ = problem.maximum
    white, change = problem.whitened
    with np.errstate(all="ignore"):
        if setup.expected and setup.family.glm and not problem.free_alpha:
            information = (white.x.T * _working_weights(white, theta, problem.alpha)) @ white.x
        if setup.parts_apart:
            in_zeros = np.arange(len(theta)) >= white.x.shape[1]
            information = information * (in_zeros == in_zeros[:, None])
        covariance = np.linalg.pinv(np.nan_to_num(information), hermitian=True)
        if setup.cov_type != "nonrobust":
            covariance = covariance @ _meat(setup, covariance) @ covariance
    return change @ covariance @ change.T


def _working_weights(problem: Problem, theta: np.ndarray, alpha: float | None) -> np.ndarray:
    """A GLM's expected information about each row's η."""
    eta = problem.eta(theta)
    variance = problem.family.variance(problem.link.mean(eta), alpha)
    return problem.weights * np.exp(2 * problem.link.log_slope(eta)) / np.maximum(variance, 1e-300)


def _meat(setup: Setup, bread: np.ndarray) -> np.ndarray:
    problem, kind = setup.problem, setup.cov_type
    theta, white = problem.maximum[0], problem.whitened[0]
    scores = problem.curve(theta)[1]
    rows, size = scores.shape
    in_r, least_squares = setup.small_sample == "R", setup.family.has_scale
    if kind == "cluster":
        assert problem.groups is not None
        sums = np.zeros((problem.groups.max() + 1, size))
        np.add.at(sums, problem.groups, scores)
        factor = (rows - 1) / (rows - size) if least_squares or not in_r else 1
        return sums.T @ sums * factor * len(sums) / (len(sums) - 1)
    copies = problem.weights if setup.frequency else np.ones(rows)
    scale = 1 / copies
    # statsmodels gives HC0 under every name, but for least squares.
    if kind == "HC1" and (in_r or least_squares):
        scale *= copies.sum() / (copies.sum() - size)
    elif kind != "HC0" and (in_r or least_squares):
        width = white.x.shape[1]
        leverage = np.einsum("ij,jk,ik->i", white.x, bread[:width, :width], white.x)
        leverage *= _working_weights(white, theta, problem.fitted_alpha) / copies
        scale /= (1 - leverage) ** (int(kind[2]) - 1)
    return (scores.T * scale) @ scores
