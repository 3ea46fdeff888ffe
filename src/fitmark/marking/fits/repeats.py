"""Finds out whether a fit's only faults are slips that an earlier answer has paid for.

With those set aside, the fit must still be the maximum of the model that the student stated, and
meet everything else that the question asks.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fitmark.answers import Fitted
from fitmark.errors import ModelError
from fitmark.marking.fits import explanations
from fitmark.marking.fits.estimation import estimation_findings
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.judgement import Judgement
from fitmark.marking.fits.kinds import kind_findings, kind_of
from fitmark.marking.fits.own import on_rows
from fitmark.marking.fits.terms import TERMS
from fitmark.models import Setup

ROWS = ("rows-dropped", "all-rows", "extra-rows", "other-rows")
_OFFSET = (
    "no-offset", "exposure-as-predictor", "exposure-logged-twice", "offset-not-logged",
    "wrong-offset",
)  # fmt: skip
# These can be made in only one way, so their name is enough.
_BY_NAME = (
    "outcome-reversed", "order-alphabetical", "order-reversed", "all-rows", "totals-for-failures",
    "unweighted-proportions", "percent-for-proportion", "no-weights", "usual-errors",
    "not-clustered", "penalised", "needs-statsmodels", "alpha-left-at-1", "dispersion-not-asked",
    "base-10-log",
)  # fmt: skip


def is_copy(found: Judgement, earlier: Mapping[str, Judgement]) -> bool:
    """Handing the same fit in twice answers only one of the two questions."""
    own = found.own
    return own is not None and any(
        each.own is not None
        and (own.family, own.parameters.shape) == (each.own.family, each.own.parameters.shape)
        and np.allclose(np.sort(own.parameters), np.sort(each.own.parameters), 1e-5, 1e-9)
        and np.isclose(own.scale, each.own.scale)
        for each in earlier.values()
    )


def excuse(
    found: Judgement, earlier: Mapping[str, Judgement], paid_for: Callable[[str], str | None]
) -> tuple[list[str], Judgement]:
    """The answers that paid for some of this fit's slips, and its judgement but for those."""
    copied = is_copy(found, earlier)

    def payer(mistake: str) -> str | None:
        if mistake in _BY_NAME:
            return paid_for(mistake)
        if copied and mistake in (*TERMS, *_OFFSET, "no-intercept", *_family_slip(found)):
            return None
        return next((name for name in earlier if _as_before(mistake, found, earlier[name])), None)

    def without_paid(judgement: Judgement) -> Judgement:
        payers = {mistake: payer(mistake) for mistake in judgement.mistakes}
        paid.extend(filter(None, payers.values()))
        unpaid = {name: text for name, text in judgement.findings.items() if not payers[name]}
        return replace(judgement, findings=unpaid)

    paid: list[str] = []
    rest = without_paid(found)
    if set(rest.findings) <= set(ROWS) and any(_may_be_on(rest, each) for each in earlier.values()):
        return paid, replace(rest, findings={}, unsettled=explanations.ROWS_UNKNOWN)
    if not paid or rest.findings:
        return paid, rest
    own, setup = found.own, found.setup
    if not (own and setup and isinstance(found.answer, Fitted)):
        return [], found
    if not kind_of(found.answer, setup).exact:
        # No key can state this model, so there is no maximum to hold it to.
        return paid, rest
    try:
        theirs = found.reference.altered(setup)
        if not theirs.fit.converged:
            return [], found
        findings = estimation_findings(theirs, found.answer, on_rows(own, setup.rows))
    except (ModelError, np.linalg.LinAlgError):
        return [], found
    if setup.family is not found.reference.setup.family:
        # The question says nothing of that family's alpha or dispersion.
        findings = {name: "" for name in findings if name in ("not-converged", "no-dispersion")}
    return paid, without_paid(replace(rest, findings=findings))


def _family_slip(found: Judgement) -> Findings:
    """Its wrong family or link."""
    fitted, reference = found.answer, found.reference
    if not isinstance(fitted, Fitted):
        return {}
    return kind_findings(reference, fitted, kind_of(fitted, reference.setup))


def _as_before(mistake: str, now: Judgement, before: Judgement) -> bool:
    setup, terms, earlier, old = now.setup, now.terms, before.setup, before.terms
    if not (setup and terms and earlier and old) or before.accepted:
        return False
    asked, same_name = now.reference.setup, mistake in before.findings
    same_outcome, same_offset = setup.response == earlier.response, _same_offset(setup, earlier)
    if mistake in _family_slip(now):
        # OrderedModel's probit is a default, and so another slip than choosing a binary probit.
        same = (setup.family, setup.link) == (earlier.family, earlier.link)
        # A wrong family hides a wrong outcome or offset, so those must not be new either.
        return same_name and same and (setup.family is asked.family or (
            (same_outcome or setup.response == asked.response)
            and (same_offset or _same_offset(setup, asked))
        ))  # fmt: skip
    if now.reference.model.data != before.reference.model.data:
        return False
    if mistake in _OFFSET:
        same_terms = mistake != "exposure-as-predictor" or terms.extra == old.extra
        return same_name and same_offset and same_terms
    if mistake in TERMS:
        return any(column.factors for column in terms.basis) and all(
            {column.name for column in new} <= {column.name for column in paid}
            for new, paid in ((terms.missing, old.missing), (terms.extra, old.extra))
        )
    if mistake in ("other-outcome", "wrong-weights"):
        return same_name and same_outcome
    if mistake == "order-wrong":
        return setup.categories == earlier.categories
    if mistake == "wrong-baseline" and now.as_written:
        # One list of the categories gives an ordinal model's order and a multinomial's baseline.
        first = before.as_written.baseline if same_name and before.as_written else None
        if earlier.categories != before.reference.setup.categories and not earlier.baseline:
            first = next(iter(earlier.categories), None)
        return first == now.as_written.baseline
    if mistake == "wrong-reference":
        return now.findings[mistake] == before.findings.get(mistake)
    return same_name and mistake == "no-intercept"


def _same_offset(one: Setup, other: Setup) -> bool:
    return one.design.offset == other.design.offset


def _may_be_on(now: Judgement, before: Judgement) -> bool:
    """The same wrong rows as before, for all that can be told without their labels."""
    this, that = now.answer, before.answer
    if not (isinstance(this, Fitted) and isinstance(that, Fitted) and this.sample and that.sample):
        return False
    if not now.findings or not now.findings.keys() <= before.findings.keys() or this.n != that.n:
        return False
    if now.traced and before.traced and now.setup and before.setup and before.terms:
        # The earlier fit's columns must at least have the same values on the later one's rows.
        design = before.setup.design
        try:
            x, z = (np.sort(design.matrix(each.rows), 0) for each in (now.setup, before.setup))
        except ModelError:
            return False
        return this.sample.labels is None and np.array_equal(x, z)
    return True
