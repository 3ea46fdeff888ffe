"""Makes each of a model's mistakes on purpose, and judges it as a student's would be."""

from dataclasses import dataclass, replace

import numpy as np

from fitmark.answers import Fitted, NotFitted, Sample
from fitmark.answers.values import row_labels
from fitmark.calculation.mistakes import TITLES
from fitmark.marking.fits.estimation import UNPENALISED, has_errors_of, is_rounding, shortfall
from fitmark.marking.fits.judging import judge
from fitmark.models import Reference, Setup


@dataclass(frozen=True)
class Proof:
    """How one mistaken fit was judged."""

    mistake: str
    title: str
    rejected: bool
    named: str | None

    @property
    def holds(self) -> bool:
        return self.rejected and self.named == self.mistake


def prove(reference: Reference) -> list[Proof]:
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
        answers["gaussian-glm"] = replace(ols, type="GLM Gaussian")
    judged = {name: judge(reference, answer) for name, answer in answers.items()}
    return [Proof(name, TITLES[name], not j.accepted, j.mistake) for name, j in judged.items()]


def as_captured(setup: Setup) -> Fitted:
    """What `capture` gives for a statsmodels fit of this setup."""
    problem, fit = setup.problem, setup.fit
    labels = row_labels(fit.table.index, setup.rows.count)
    groups = problem.groups if setup.family.has_strata else None
    y = problem.y.astype(float)
    sample = Sample(problem.x, y, problem.weights, problem.offset, labels, groups)
    zero = None
    if fit.zero and problem.z is not None:
        zeros = replace(sample, x=problem.z)
        zero = Fitted("", fit.zero.link, fit.zero.terms, fit.zero.coefficients, zeros)
    return Fitted(
        next(iter(setup.family.fitted_by)),
        setup.link,
        fit.terms,
        fit.coefficients,
        sample,
        setup.coded,
        fit.cutpoints,
        zero,
        fit.covariance,
        None if setup.cov_type == "nonrobust" else fit.covariance,
        setup.cov_type,
        setup.rows.count,
        fit.df_residual,
        scale=fit.scale,
        alpha=fit.alpha,
        alpha_estimated=problem.free_alpha,
        penalised=setup.ridge > 0,
    )


def _stopped_early(setup: Setup) -> Fitted:
    """One standard error short in its first parameter."""
    fit, captured = setup.fit, as_captured(setup)
    covariance = (
        setup.reported(cov_type="nonrobust") if captured.robust is not None else setup
    ).fit
    first = covariance.need("covariance")[0]
    short = fit.with_parameters(fit.parameters - first / np.sqrt(first[0]))
    return replace(captured, coefficients=short.coefficients, cutpoints=short.cutpoints)


def _is_harmless(reference: Reference, slip: Setup) -> bool:
    """It gives the right fit, or another slip's."""
    if slip.ridge:
        return shortfall(reference.setup, slip.fit) <= UNPENALISED
    if slip.cov_type not in ("nonrobust", reference.setup.cov_type):
        return has_errors_of(slip.fit, reference.fit)
    return slip.alpha is not None and is_rounding(slip.alpha, reference.fit.need("alpha"))
