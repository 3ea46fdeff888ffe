"""For a model that is stated rightly: were its estimates and their errors really found?"""

import math
from dataclasses import replace

import numpy as np

from fitmark.answers import Fitted
from fitmark.marking.fits.explanations import Findings
from fitmark.models import Fit, Reference, Setup

CONVERGED = 1e-3
"""Lost log-likelihood. It puts every estimate within a twentieth of a standard error."""
UNPENALISED = 1e-4
"""The same for a fit known to be penalised, which passes only if that changed nothing."""


def shortfall(setup: Setup, own: Fit, held_alpha: bool = False) -> float:
    """How far the log-likelihood is from the maximum, whether or not the rows were grouped."""
    right, problem = setup.fit, setup.problem
    best = problem.statistics(right.parameters, own.alpha) if held_alpha else right.statistics
    gap = best.log_likelihood - problem.statistics(own.parameters, own.alpha).log_likelihood
    if setup.family.has_scale and right.need("deviance") < 1e-9 * right.need("null_deviance"):
        return float(problem.statistics(own.parameters).deviance / right.need("null_deviance"))
    return gap / (right.scale if setup.dispersion else 1)


def is_rounding(given: float, exact: float) -> bool:
    roundings = (round(exact, 2), float(f"{exact:.2g}"))
    return abs(given - exact) <= 0.01 * exact or (given > 0 and given != 1 and given in roundings)


def estimation_findings(reference: Reference, fitted: Fitted, own: Fit) -> Findings:
    """`own` is in the terms of the reference's setup."""
    setup, right = reference.setup, reference.fit
    held = bool(right.alpha) and fitted.alpha is not None and not fitted.alpha_estimated
    if held and not is_rounding(own.need("alpha"), right.need("alpha")):
        if fitted.alpha == 1:
            return {"alpha-left-at-1": ""}
        is_theta = is_rounding(own.need("alpha"), 1 / right.need("alpha"))
        return {"theta-for-alpha" if is_theta else "wrong-alpha": ""}
    if not shortfall(setup, own, held) <= _allowance(fitted):
        unexplained = fitted.scikit_learn and not fitted.stopped
        unpenalised = "other-estimates" if unexplained else "not-converged"
        return {"penalised" if fitted.penalised else unpenalised: ""}
    if setup.cov_type != "nonrobust":
        return _error_findings(reference, fitted, own)
    return {} if setup.family.has_scale else _dispersion_findings(reference, fitted)


def _allowance(fitted: Fitted) -> float:
    if fitted.penalised:
        return UNPENALISED
    # scikit-learn's default tolerance leaves a little of the likelihood behind on every slope.
    loose = fitted.scikit_learn and not fitted.stopped
    return CONVERGED * (min(fitted.coefficients.size, 20) if loose else 1)


def has_errors_of(own: Fit, right: Fit) -> bool:
    if own.covariance is None or right.covariance is None:
        return False
    ratios = np.sqrt(np.diag(own.covariance) / np.diag(right.covariance))
    # Estimates that stop a little short, or a rounded alpha, move the errors a little.
    errors = np.sqrt(np.diag(right.covariance))
    apart = np.abs((own.parameters - right.parameters) / errors).max()
    apart += abs(own.alpha / right.alpha - 1) if own.alpha and right.alpha else 0
    return bool(np.abs(ratios - 1).max() <= 5e-4 + apart)


def _error_findings(reference: Reference, fitted: Fitted, own: Fit) -> Findings:
    setup = reference.setup
    if fitted.cov_type == "nonrobust":
        return {"usual-errors": ""}
    # A prompt may ask for R's factor in a later answer, but the fit itself cannot have it.
    rights = [setup.fit, *reference.alternatives]
    if reference.model.small_sample:
        either = Reference(
            replace(reference.model, small_sample=None), reference.whole_table, setup
        )
        rights += [setup.reported(small_sample="statsmodels").fit, *either.alternatives]
    if any(has_errors_of(own, right) for right in rights):
        return {}
    if setup.cov_type != "cluster":
        return {"wrong-cov-type": ""}
    return {"wrong-groups" if fitted.cov_type == "cluster" else "not-clustered": ""}


def _dispersion_findings(reference: Reference, fitted: Fitted) -> Findings:
    model, scale = reference.model, fitted.scale
    wanted = model.dispersions
    if scale == 1:
        return {"no-dispersion": ""} if wanted else {}
    if not wanted and not model.grouped:
        return {"dispersion-not-asked": ""}
    estimates = {
        name: reference.setup.reported(dispersion=name).fit.scale
        for name in ("pearson", "deviance", "unweighted")[: 3 if model.grouped else 2]
    }
    exact = {name for name in estimates if math.isclose(scale, estimates[name], rel_tol=1e-4)}
    if exact & set(wanted) or (not exact and any(is_rounding(scale, estimates[n]) for n in wanted)):
        return {}
    if exact <= {"unweighted"} and is_rounding(scale, estimates.get("unweighted", 0)):
        return {"two-column-scale": ""}
    if not wanted:
        return {"dispersion-not-asked": ""}
    if (fitted.df_residual or 0) > (fitted.n or 0):
        return {"frequency-weights-scale": ""}
    words = {"pearson": "the Pearson chi-squared", "deviance": "the deviance"}
    return {"wrong-dispersion": " or ".join(words[name] for name in wanted)}
