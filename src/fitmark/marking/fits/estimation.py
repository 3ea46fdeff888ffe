"""For a model that is the right one: were its estimates and its dispersion really found?"""

import math
from dataclasses import replace

from fitmark.answers import Fitted
from fitmark.answers.fit_statistics import Statistics
from fitmark.marking.fits.explanations import Finding
from fitmark.models import Reference
from fitmark.models.newton import statistics_at
from fitmark.models.setup import Setup

CONVERGED = 1e-3
"""Lost log-likelihood. It puts every estimate within a twentieth of a standard error."""
UNPENALISED = 1e-4
"""The same for a fit known to be penalised, which passes only if that changed nothing."""


def shortfall(setup: Setup, statistics: Statistics) -> float:
    """How far the log-likelihood is from the maximum, whether or not the rows were grouped."""
    best = setup.estimates.statistics
    if setup.family == "negative_binomial":
        return abs(best.log_likelihood - statistics.log_likelihood)
    gain = statistics.null_deviance - statistics.deviance
    gap = abs(best.null_deviance - best.deviance - gain)
    return gap / 2 / max(setup.fit.scale, 1e-9 * best.null_deviance)


def is_rounding(given: float, exact: float) -> bool:
    roundings = (round(exact, 2), float(f"{exact:.2g}"))
    return abs(given - exact) <= 0.01 * exact or (given > 0 and given != 1 and given in roundings)


def estimation_findings(reference: Reference, fitted: Fitted) -> list[Finding]:
    setup, right = reference.setup, reference.fit
    gap = shortfall(setup, fitted.statistics)
    if right.alpha and fitted.alpha is not None and not fitted.alpha_estimated:
        if not is_rounding(fitted.alpha, right.alpha):
            if fitted.alpha == 1:
                return [Finding("alpha-left-at-1")]
            is_theta = is_rounding(fitted.alpha, 1 / right.alpha)
            return [Finding("theta-for-alpha" if is_theta else "wrong-alpha")]
        held = statistics_at(setup.problem, right.coefficients, right.cutpoints, fitted.alpha)
        gap = (fitted.statistics.deviance - held.deviance) / 2
    if not gap <= (UNPENALISED if fitted.penalised else CONVERGED):
        return [Finding("penalised" if fitted.penalised else "not-converged")]
    return [] if setup.family == "linear" else _dispersion_findings(reference, fitted)


def _dispersion_findings(reference: Reference, fitted: Fitted) -> list[Finding]:
    wanted, scale = reference.spec.dispersions, fitted.scale
    if scale == 1:
        return [Finding("no-dispersion")] if wanted else []
    if not wanted and not reference.spec.grouped:
        return [Finding("dispersion-not-asked")]
    estimates = {
        name: replace(reference.setup, dispersion=name).fit.scale
        for name in ("pearson", "deviance", "unweighted")[: 3 if reference.spec.grouped else 2]
    }
    exact = {name for name in estimates if math.isclose(scale, estimates[name], rel_tol=1e-4)}
    if exact & set(wanted) or (not exact and any(is_rounding(scale, estimates[n]) for n in wanted)):
        return []
    if exact <= {"unweighted"} and is_rounding(scale, estimates.get("unweighted", 0)):
        return [Finding("two-column-scale")]
    if not wanted:
        return [Finding("dispersion-not-asked")]
    if fitted.df_residual > fitted.moments.rows:
        return [Finding("frequency-weights-scale")]
    words = {"pearson": "the Pearson chi-squared", "deviance": "the deviance"}
    return [Finding("wrong-dispersion", " or ".join(words[name] for name in wanted))]
