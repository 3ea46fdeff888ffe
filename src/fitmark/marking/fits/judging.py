"""The verdict on a variable that should hold a fitted model."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitmark.answers import Fitted, NotFitted, Other, Value
from fitmark.errors import ModelError
from fitmark.marking.fits import explanations
from fitmark.marking.fits import own as restating
from fitmark.marking.fits.comparison import Comparison
from fitmark.marking.fits.estimation import estimation_findings, has_errors_of
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.judgement import Judgement, fits_in
from fitmark.marking.fits.kinds import in_usual_form, kind_findings, kind_of, suits
from fitmark.marking.fits.terms import reference_findings
from fitmark.marking.fits.two_parts import judge_pair
from fitmark.models import Fit, Reference

# Weights and offsets belong to the family, so with the wrong one they are not a second slip.
_OF_THE_FAMILY = ("unweighted-proportions", "no-offset", "other-outcome")
_COUNTED_BY_ROW = ("n", "df_residual", "deviance", "null_deviance", "pearson_chi2")


def judge(reference: Reference, answer: Value) -> Judgement:
    """Judges what `fitmark.answers.restore` gave. No captured data can make it raise."""
    try:
        with np.errstate(all="ignore"):
            if isinstance(answer, Fitted):
                return _judge(reference, answer)
            pair = judge_pair(reference, answer, _judge)
            return pair or Judgement(reference, answer, _not_a_fit(reference, answer))
    except (ValueError, ArithmeticError, LookupError):
        # Rows on which the key's terms cannot be worked out, or numbers that no real fit holds.
        return Judgement(reference, answer, unsettled=explanations.NOT_UNDERSTOOD)


def _not_a_fit(reference: Reference, answer: Value) -> Findings:
    setup = reference.setup
    if isinstance(answer, NotFitted):
        if answer.what == "summary" or answer.type.startswith("summary"):
            return {"summary-for-fit": ""}
        if answer.what == "model" or answer.type.startswith("fit"):
            return {"never-fitted": ""}
    parts = fits_in(answer)
    if parts and setup.categories and all(kind_of(part, setup).family.binary for part in parts):
        return {"separate-logits": ""}
    if isinstance(answer, Other) and answer.type in ("OneVsRestClassifier", "OneVsOneClassifier"):
        return {"separate-logits" if setup.categories else "wrong-family": ""}
    if isinstance(answer, Other) and answer.why == "other_model":
        return {"wrong-family": ""}
    too_large = isinstance(answer, Other) and answer.why == "too_large"
    return {"unreadable": explanations.TOO_LARGE if too_large else explanations.NOT_A_MODEL}


def _judge(reference: Reference, fitted: Fitted) -> Judgement:
    kind = kind_of(fitted, reference.setup)
    fitted = in_usual_form(fitted, kind, reference.setup)
    of_kind = kind_findings(reference, fitted, kind)
    if not suits(fitted, kind.family):
        return Judgement(reference, fitted, of_kind or {"wrong-family": ""})
    comparison = Comparison(reference, fitted, kind)
    findings = comparison.findings | of_kind
    if kind.family is not reference.setup.family:
        findings = {name: findings[name] for name in findings if name not in _OF_THE_FAMILY}
    found = _with_estimates(Judgement(reference, fitted, findings), comparison)
    if not findings:
        own = found.own
        findings = estimation_findings(reference, fitted, own) if own else {"not-converged": ""}
    if kind.family is reference.setup.family:
        # Also beside other slips, since those may have been paid for.
        findings = findings | _conventions(reference, fitted, comparison)
    if fitted.sample is None and findings and not of_kind:
        # Without its rows, a fit can be seen to be right, but not to be wrong.
        return replace(found, findings={}, unsettled=explanations.NOT_RECORDED)
    return replace(found, findings=findings) if findings else _accepted(found)


def _conventions(reference: Reference, fitted: Fitted, comparison: Comparison) -> Findings:
    """What the prompt fixes, beyond the model itself."""
    model, setup, findings = reference.model, reference.setup, {}
    needs_errors = model.dispersions or setup.cov_type != "nonrobust" or not model.scikit_learn
    if fitted.scikit_learn and needs_errors:
        return {"needs-statsmodels": ""}
    if model.fix_reference and comparison.terms and not comparison.terms.missing:
        findings = reference_findings(comparison.terms, setup.design.columns)
    # scikit-learn has no baseline.
    has_baseline = comparison.order and not fitted.scikit_learn
    if model.fix_baseline and has_baseline and comparison.order[0] != setup.coded[0]:
        findings["wrong-baseline"] = ""
    return findings


def _with_estimates(found: Judgement, comparison: Comparison) -> Judgement:
    fitted, ours, setup = comparison.fitted, found.reference.setup, comparison.setup()
    if setup is None:
        return found

    def restated(covariance: np.ndarray | None) -> tuple[Fit, Fit]:
        written = restating.as_written(comparison, setup, covariance)
        return restating.in_key_terms(written, comparison, setup), restating.told_apart(written)

    is_asked = ours.cov_type != "nonrobust" and fitted.robust is not None
    own, written = restated(fitted.robust if is_asked else fitted.covariance)
    if not (own.parameters.size and np.isfinite(own.parameters).all()):
        return found
    # scikit-learn shows no equation against a baseline.
    hidden = fitted.scikit_learn and written.baseline
    shown = restating.reads_differently(written, own) and not hidden
    readings = [own]
    if found.findings or found.reference.model.fix_baseline:
        with suppress(ModelError):
            readings += restating.misreadings(own, written, comparison)
    robust = restated(fitted.robust) if fitted.robust is not None and not is_asked else ()
    if comparison.is_traced and (setup.rows, setup.response) != (ours.rows, ours.response):
        # The student may also apply the fit to the rows and the outcome that were asked for.
        asked = (replace(each, response=ours.response) for each in readings)
        readings = [*(restating.on_rows(each, ours.rows) for each in asked), *readings]
        if own.n != (n := found.reference.fit.n) and found.findings:
            readings.append(replace(own, n=n))
    return replace(
        found,
        setup=setup,
        terms=comparison.terms,
        own=readings[0],
        as_written=written if shown else None,
        readings=tuple(readings[1:]),
        robust=robust[: 1 + shown],
        traced=comparison.is_traced and comparison.kind.exact,
        mean_traced=comparison.is_traced and comparison.kind.has_link,
    )


def _accepted(found: Judgement) -> Judgement:
    own, reference = found.own, found.reference
    assert own is not None and found.setup is not None
    right = reference.fit
    figures = {name: getattr(right, name) for name in ("null_log_likelihood", "null_deviance")}
    figures = {name: figure for name, figure in figures.items() if getattr(own, name) is None}
    if reference.model.grouped:
        # Frequency weights give a sound fit, but count each trial as a row.
        figures |= {name: getattr(right, name) for name in _COUNTED_BY_ROW}
    rights = (right, *reference.alternatives) if reference.model.small_sample else ()
    if rights and not any(has_errors_of(own, each) for each in rights):
        figures["covariance"] = right.covariance
    # The only reading of a sound fit is that of its rows in their own order.
    reordered = [each for each in found.readings if each.design.rows is not own.design.rows][:1]
    readings = tuple(replace(each, **figures) for each in reordered)
    return replace(found, own=replace(own, **figures), readings=readings, traced=True)
