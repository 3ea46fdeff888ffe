"""Makes each of a model's mistakes on purpose, and judges it as a student's would be."""

from dataclasses import replace

import numpy as np

from fitmark.answers import Fitted, NotFitted
from fitmark.answers.moments import moments_of, outcome_columns
from fitmark.calculation.mistakes import TITLES
from fitmark.marking.fits.estimation import UNPENALISED, is_rounding, shortfall
from fitmark.marking.fits.judgement import Proof
from fitmark.marking.fits.judging import judge
from fitmark.models import Reference, Solved
from fitmark.models.newton import statistics_at
from fitmark.models.setup import Setup


def prove(reference: Solved) -> list[Proof]:
    """One proof for each mistake that changes this model on these rows."""
    if not isinstance(reference, Reference) or reference.problems():
        return []
    answers: dict[str, Fitted | NotFitted] = {
        "never-fitted": NotFitted("model", "Model"),
        "not-converged": _stopped_early(reference.setup),
    }
    for name, slip in reference.slips.items():
        if reference.mistaken(name) and not _is_harmless(reference, slip):
            answers[name] = as_captured(slip)
    if isinstance(ols := answers.get("ols-for-logit") or answers.get("ols-for-counts"), Fitted):
        answers["gaussian-glm"] = replace(ols, type="GLM")
    judged = {name: judge(reference, answer) for name, answer in answers.items()}
    return [Proof(name, TITLES[name], not j.accepted, j.mistake) for name, j in judged.items()]


def as_captured(setup: Setup) -> Fitted:
    """What `capture` gives for a statsmodels fit of this setup."""
    problem, fit = setup.problem, setup.fit
    outcomes = outcome_columns(problem.family, problem.y, problem.categories)
    return Fitted(
        type="Model",
        family=setup.family,
        link=setup.link,
        names=fit.terms,
        categories=setup.coded,
        coefficients=fit.coefficients,
        cutpoints=fit.cutpoints,
        covariance=fit.covariance,
        moments=moments_of(problem.x, outcomes, problem.weights, problem.offset),
        statistics=setup.estimates.statistics,
        df_residual=fit.need("df_residual"),
        scale=fit.scale,
        alpha=fit.alpha,
        alpha_estimated=fit.alpha is not None and setup.alpha is None,
        penalised=setup.ridge > 0,
    )


def _stopped_early(setup: Setup) -> Fitted:
    """One standard error short in its first parameter."""
    fit = setup.fit
    assert fit.covariance is not None
    short = fit.with_parameters(fit.parameters - fit.covariance[0] / np.sqrt(fit.covariance[0, 0]))
    return replace(
        as_captured(setup),
        coefficients=short.coefficients,
        cutpoints=short.cutpoints,
        statistics=statistics_at(setup.problem, short.coefficients, short.cutpoints, fit.alpha),
    )


def _is_harmless(reference: Reference, slip: Setup) -> bool:
    """It gives the right fit, or another slip's."""
    if slip.ridge:
        return shortfall(reference.setup, slip.estimates.statistics) <= UNPENALISED
    return slip.alpha is not None and is_rounding(slip.alpha, reference.fit.need("alpha"))
