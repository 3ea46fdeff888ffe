"""A hurdle model that is handed in as a pair of fits: a 0/1 model and a truncated count."""

from collections.abc import Callable
from dataclasses import replace

from fitmark.answers import Fitted, Value
from fitmark.marking.fits.judgement import Judgement, fits_in
from fitmark.marking.fits.kinds import kind_of
from fitmark.marking.fits.own import on_rows
from fitmark.marking.fits.spans import block_diagonal
from fitmark.marking.fits.terms import TERMS
from fitmark.models import Fit, Reference


def judge_pair(
    reference: Reference, answer: Value, judge: Callable[[Reference, Fitted], Judgement]
) -> Judgement | None:
    """Each fit against its own part of the key. None if the answer is no such pair."""
    setup, fits = reference.setup, fits_in(answer)
    if len(fits) != 2 or not (parts := setup.family.parts(setup)):
        return None
    fits.sort(key=lambda fitted: kind_of(fitted, setup).family.binary)
    counts, zeros = (
        judge(reference.altered(part), fitted) for part, fitted in zip(parts, fits, strict=True)
    )
    of_zeros = {
        "zero-part-terms" if name in (*TERMS, "no-intercept") else name: detail
        for name, detail in zeros.findings.items()
    }
    findings = of_zeros | counts.findings
    found = Judgement(reference, answer, findings, counts.unsettled or zeros.unsettled)
    if not (counts.own and zeros.own and zeros.own.family.binary):
        return found
    own = _joined(reference.fit, counts.own, zeros.own)
    return replace(found, own=own, traced=not findings)


def _joined(right: Fit, counts: Fit, zeros: Fit) -> Fit:
    def total(name: str) -> float | None:
        figures = [getattr(part, name) for part in (counts, zeros)]
        return None if None in figures else sum(figures)

    first, second = counts.covariance, zeros.covariance
    own = replace(
        right,
        design=counts.design,
        coefficients=counts.coefficients,
        zero=zeros,
        alpha=counts.alpha,
        covariance=None if first is None or second is None else block_diagonal(first, second),
        log_likelihood=total("log_likelihood"),
        parameter_count=counts.need("parameter_count") + zeros.need("parameter_count"),
    )
    return on_rows(own, right.design.on(None))
