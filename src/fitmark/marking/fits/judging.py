"""The verdict on a variable that should hold a fitted model."""

from dataclasses import replace

import numpy as np

from fitmark.answers import Estimator, Fitted, NotFitted, Other, Value
from fitmark.calculation.mistakes import TITLES
from fitmark.errors import ModelError
from fitmark.marking.fits.estimators import compare_estimator
from fitmark.marking.fits.explanations import NOT_A_MODEL, TOO_LARGE, Finding, in_order, sentence
from fitmark.marking.fits.fitted import compare_fitted
from fitmark.marking.fits.judgement import Judgement
from fitmark.marking.fits.kept_rows import kept_rows
from fitmark.marking.fits.own import by_levels, restate
from fitmark.models import Fit, Reference
from fitmark.models.equations import call, model_name


def judge(reference: Reference, answer: Value) -> Judgement:
    """Judges what `fitmark.answers.restore` gave. No captured data can make it raise."""
    setup, spec = reference.setup, reference.spec
    findings, written = _compare(reference, answer)
    if findings is None:
        text = TOO_LARGE if isinstance(answer, Other) and answer.why == "too_large" else NOT_A_MODEL
        return Judgement(False, _describe(answer), text.format(call=call(setup)))
    own, as_written = _own(reference, written)
    if not findings:
        if own is None or not _agrees(own, reference.fit):
            # The right model, in columns that cannot be traced, such as centred interactions.
            own, as_written = _as_estimated(reference, answer), None
        return Judgement(True, _describe(answer), own=own, as_written=as_written)

    findings = in_order(findings)
    words = {
        "model": model_name(setup),
        "call": call(setup),
        "outcome": setup.response.name,
        "rows": spec.rows,
        "baseline": spec.baseline,
    }
    message = " ".join(sentence(finding, **words) for finding in findings)
    mistake = findings[0].mistake
    mistakes = tuple(finding.mistake for finding in findings)
    readings = _by_position(as_written, answer, spec.baseline)
    if own and "factor-as-number" in mistakes and (levels := by_levels(own, setup)):
        readings += (levels,)
    on_own_rows = None
    if own and written and isinstance(answer, Fitted):
        rows = kept_rows(setup, answer, written)
        on_own_rows = replace(own, design=replace(own.design, rows=rows)) if rows else None
    return Judgement(
        False,
        _describe(answer),
        message,
        mistake,
        TITLES[mistake],
        own,
        as_written,
        on_own_rows,
        readings,
        mistakes,
    )


def _by_position(written: Fit | None, answer: Value, baseline: str | None) -> tuple[Fit, ...]:
    if not (written and baseline) or written.baseline in (None, baseline):
        return ()
    relabelled = replace(written, baseline=baseline)
    if not isinstance(answer, Fitted):
        return (relabelled,)
    # `written` has its equations in the key's order, and their output has them in their own.
    as_printed = replace(relabelled, coefficients=answer.coefficients, covariance=answer.covariance)
    return as_printed, relabelled


def _compare(reference: Reference, answer: Value) -> tuple[list[Finding] | None, Fit | None]:
    if isinstance(answer, NotFitted):
        if answer.what == "summary" or answer.type.startswith("summary"):
            return [Finding("summary-for-fit")], None
        if answer.what == "model" or answer.type.startswith("fit"):
            return [Finding("never-fitted")], None
    if isinstance(answer, (list, tuple, dict)) and reference.fit.categories:
        items = list(answer.values() if isinstance(answer, dict) else answer)
        if items and all(getattr(item, "family", None) == "binomial" for item in items):
            return [Finding("separate-logits")], None
    if isinstance(answer, Other) and answer.type in ("OneVsRestClassifier", "OneVsOneClassifier"):
        return [Finding("separate-logits" if reference.fit.categories else "wrong-family")], None
    try:
        with np.errstate(all="ignore"):
            if isinstance(answer, Fitted):
                return compare_fitted(reference, answer)
            if isinstance(answer, Estimator):
                return compare_estimator(reference, answer)
    except np.linalg.LinAlgError:
        # Only numbers that no real fit holds get this far.
        pass
    return None, None


def _own(reference: Reference, written: Fit | None) -> tuple[Fit | None, Fit | None]:
    if written is None or not written.parameters.size or not np.isfinite(written.parameters).all():
        return None, None
    try:
        with np.errstate(all="ignore"):
            own, as_written = restate(written, reference.setup)
    except (ModelError, np.linalg.LinAlgError):
        return None, None
    return (own, as_written) if np.isfinite(own.parameters).all() else (None, None)


def _agrees(own: Fit, right: Fit) -> bool:
    if own.design.columns != right.design.columns or right.covariance is None:
        return False
    allowed = 0.25 * np.sqrt(np.diag(right.covariance)) + 1e-9 * np.abs(right.parameters)
    return bool((np.abs(own.parameters - right.parameters) <= allowed).all())


def _as_estimated(reference: Reference, answer: Value) -> Fit:
    """The right fit that is most like the student's."""
    if not isinstance(answer, Fitted):
        return replace(reference.fit, covariance=None)
    if answer.alpha and not answer.alpha_estimated:
        return reference.alternatives[0]
    return min([reference.fit, *reference.alternatives], key=lambda f: abs(f.scale - answer.scale))


def _describe(answer: Value) -> str:
    if isinstance(answer, Fitted):
        kind = answer.type
        if kind in ("GLM", "OrderedModel"):
            kind += f" ({answer.family.replace('_', ' ')}, {answer.link} link)"
        return _shorten(f"{kind} on {answer.moments.rows:,} rows: {', '.join(answer.names)}")
    if isinstance(answer, Estimator):
        names = ", ".join(answer.names) or f"{answer.coefficients.shape[1]} unnamed columns"
        return _shorten(f"{answer.type}: {names}")
    if isinstance(answer, NotFitted):
        forms = {"model": "{}, not fitted", "method": "the method {}", "summary": "a summary"}
        return _shorten(forms[answer.what].format(answer.type))
    kind = answer.type if isinstance(answer, Other) else type(answer).__name__
    return _shorten(f"a value of type {kind}")


def _shorten(text: str) -> str:
    return text if len(text) <= 200 else text[:199] + "…"
