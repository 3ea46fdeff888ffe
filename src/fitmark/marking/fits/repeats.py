"""Finds out whether a fit's only faults are slips that an earlier answer has paid for.

Each such slip is made in the key's own model, and the fit is judged again against the result. So
it must still have the right outcome, converge, and meet everything else that the question asks.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fitmark.answers import Fitted, Value
from fitmark.answers.moments import MEAN
from fitmark.errors import ModelError
from fitmark.marking.fits.judgement import Judgement
from fitmark.marking.fits.judging import judge
from fitmark.marking.fits.view import close
from fitmark.models import Fit, Reference
from fitmark.models.design import Column
from fitmark.models.newton import OTHER_LINKS
from fitmark.models.setup import Setup
from fitmark.models.slips import in_percent, on_rows

_LINK = ("probit-for-logit", "wrong-link")
_ROWS = ("rows-dropped", "extra-rows", "other-rows")
_OFFSET = (
    "no-offset", "exposure-as-predictor", "exposure-logged-twice", "offset-not-logged",
    "wrong-offset",
)  # fmt: skip
_TERMS = (
    "missing-term", "extra-term", "wrong-term", "no-intercept", "factor-as-number",
    "number-as-factor",
)  # fmt: skip
# These can be made in only one way, so their name is enough.
_BY_NAME = (
    "outcome-reversed", "order-alphabetical", "order-reversed", "all-rows", "totals-for-failures",
    "unweighted-proportions", "percent-for-proportion",
)  # fmt: skip
_STANDARD_ERRORS_APART = 4


@dataclass(frozen=True, eq=False)
class Handed:
    """A fit that a student handed in, and how it was judged."""

    variable: str
    reference: Reference
    answer: Value
    found: Judgement

    def is_copy_of(self, earlier: Sequence["Handed"]) -> bool:
        return any(_same_fit(self.found.own, each.found.own) for each in earlier)

    def surplus(self) -> tuple[set[Column], set[Column]]:
        """The columns that only the key has, and those that only the student has."""
        wanted = set(self.reference.setup.design.columns)
        own = set(self.found.own.design.columns) if self.found.own else wanted
        return wanted - own, own - wanted


def excuse(
    fit: Handed, earlier: Sequence[Handed], charged_at: Callable[[str], str | None]
) -> tuple[list[str], Judgement]:
    """The answers that paid for some of this fit's slips, and its judgement but for those."""
    paid: list[str] = []
    tried: set[str] = set()
    # Handing the same fit in twice answers only one of the two questions.
    is_copy = fit.is_copy_of(earlier)
    faulty = [each for each in earlier if not each.found.accepted]
    while mistake := next((name for name in fit.found.mistakes if name not in tried), None):
        tried.add(mistake)
        if is_copy and mistake in (*_TERMS, *_OFFSET):
            continue
        payer = charged_at(mistake) if mistake in _BY_NAME else None
        if payer and (again := _judged_against(_by_name(mistake, fit.reference), fit)):
            fit, paid = again, [*paid, payer]
        for each in faulty:
            unpaid = mistake in fit.found.mistakes
            if unpaid and (again := _judged_against(_as_before(mistake, fit, each), fit)):
                fit, paid = again, [*paid, each.variable]
    for each in faulty:
        if _on_the_same_unknown_rows(fit, each):
            return [*paid, each.variable], replace(fit.found, accepted=True)
    return paid, fit.found


def _judged_against(setup: Setup | None, fit: Handed) -> Handed | None:
    with suppress(ModelError, np.linalg.LinAlgError):
        if setup and setup.estimates.converged:
            reference = fit.reference.altered(setup)
            found = judge(reference, fit.answer)
            if setup.rows is fit.reference.setup.rows or not set(found.mistakes) & set(_ROWS):
                return replace(fit, reference=reference, found=found)
    return None


def _by_name(mistake: str, reference: Reference) -> Setup | None:
    if mistake == "percent-for-proportion":
        return in_percent(reference.setup)
    return reference.slips.get(mistake)


def _as_before(mistake: str, fit: Handed, earlier: Handed) -> Setup | None:
    """The key's model with the earlier fit's slip, if it could be this one."""
    setup, own, before = fit.reference.setup, fit.found.own, earlier.found.own
    same_name = mistake in earlier.found.mistakes
    if mistake in _LINK:
        # OrderedModel's probit is a default, and so another slip than choosing a binary probit.
        kinds = {(each.family, each.link) for each in (own, before) if each}
        if own and before and kinds == {(setup.family, own.link)} and kinds <= OTHER_LINKS:
            return replace(setup, link=own.link)
    if fit.reference.spec.data != earlier.reference.spec.data:
        return None
    if mistake == "rows-dropped" and same_name:
        return _on_kept_rows(fit, earlier)
    if mistake in _OFFSET and same_name and own and before:
        offset = own.design.offset
        if offset == before.design.offset:
            return replace(setup, design=replace(setup.design, offset=offset))
    return _with_their_terms(fit, earlier) if mistake in _TERMS else None


def _on_kept_rows(fit: Handed, earlier: Handed) -> Setup | None:
    table, kept = fit.reference.fit.table, earlier.found.on_own_rows
    if kept is None:
        return None
    dropped = earlier.reference.fit.table.index.difference(kept.table.index)
    table = table[~table.index.isin(dropped)]
    is_theirs = not isinstance(fit.answer, Fitted) or fit.answer.moments.rows == len(table)
    return on_rows(fit.reference.setup, table) if is_theirs else None


def _with_their_terms(fit: Handed, earlier: Handed) -> Setup | None:
    setup, own = fit.reference.setup, fit.found.own
    missing, extra = (
        {column for column in now if column.name in {each.name for each in before}}
        for now, before in zip(fit.surplus(), earlier.surplus(), strict=True)
    )
    kept = [column for column in setup.design.columns if column not in missing]
    added = [column for column in own.design.columns if column in extra] if own else []
    if not (missing or added) or not any(column.factors for column in [*kept, *added]):
        return None
    return replace(setup, design=replace(setup.design, columns=(*kept, *added)))


def _on_the_same_unknown_rows(fit: Handed, earlier: Handed) -> bool:
    """With no rows to refit, the fingerprints must agree and the estimates be plausible."""
    now, before, own, right = fit.answer, earlier.answer, fit.found.own, fit.reference.fit
    if not (isinstance(now, Fitted) and isinstance(before, Fitted) and own):
        return False
    if fit.found.mistakes not in [(name,) for name in _ROWS if name in earlier.found.mistakes]:
        return False
    if now.moments.rows != before.moments.rows or earlier.found.on_own_rows:
        return False
    shapes = dict(zip(before.names, before.moments.columns, strict=True))
    columns = zip(now.names, now.moments.columns, strict=True)
    same = all(close(shape, shapes[name]) for name, shape in columns if name in shapes)
    if fit.reference.setup.response == earlier.reference.setup.response:
        same = same and close(*(each.moments.outcomes[-1, MEAN] for each in (now, before)))
    plain = (now.penalised, now.scale != 1, now.alpha_estimated)
    if not same or plain != (False, fit.reference.setup.has_scale, right.alpha is not None):
        return False
    if own.design.columns != right.design.columns or own.covariance is None:
        return False
    allowed = _STANDARD_ERRORS_APART * np.sqrt(np.diag(own.covariance))
    return bool((np.abs(own.parameters - right.parameters) <= allowed).all())


def _same_fit(a: Fit | None, b: Fit | None) -> bool:
    if not (a and b and a.family == b.family and a.parameters.shape == b.parameters.shape):
        return False
    return close(np.sort(a.parameters), np.sort(b.parameters)) and close(a.scale, b.scale)
