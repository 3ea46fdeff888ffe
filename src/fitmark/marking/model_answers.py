"""Turns the judgement of a fitted model into a mark, and keeps the fit for follow-through."""

import math
from dataclasses import replace
from typing import Any

from fitmark.answers import Fitted
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import Value
from fitmark.marking import fits, sentences
from fitmark.marking.fits.repeats import Handed, excuse
from fitmark.marking.follow_through import History, Own
from fitmark.results import Part

_BY_GROUP = ("n", "df_residual", "deviance", "null_deviance", "pearson_chi2")
_WRONG_SCALE = ("two-column-scale", "frequency-weights-scale", "wrong-dispersion")


def mark_model(value: Any, expectation: Expectation, history: History) -> Part:
    reference = Evaluation().value(solution_of(expectation.answer)).point
    found = fits.judge(reference, value)
    if found.own and found.accepted and reference.spec.grouped:
        # Frequency weights give a sound fit, but count each trial as a row.
        by_group = {name: getattr(reference.fit, name) for name in _BY_GROUP}
        found = replace(found, own=replace(found.own, **by_group))
    fit = Handed(expectation.variable, reference, value, found)
    paid, rest = excuse(fit, history.fits, history.paid_for)
    _record(fit, rest, expectation, history)

    part = Part(expectation.variable, "mistake", 0.0, found.given, rest.message)
    if found.accepted:
        message = found.message or sentences.CORRECT
        return replace(part, outcome="correct", credit=1.0, message=message)
    if found.mistake is None:
        name, title = sentences.UNREADABLE
        return replace(part, outcome="unanswered", mistake=name, mistake_title=title)
    if rest.accepted:
        return replace(part, outcome="follow_through", credit=1.0, message=sentences.repeated(paid))
    if rest.mistake in _WRONG_SCALE and (source := _source_of_scale(fit, rest, history)):
        message = sentences.follow_through([*paid, source])
        return replace(part, outcome="follow_through", credit=1.0, message=message)
    for mistake in rest.mistakes:
        history.charge(mistake, expectation.variable)
    return replace(part, mistake=rest.mistake, mistake_title=rest.title)


def _record(fit: Handed, rest: fits.Judgement, expectation: Expectation, history: History) -> None:
    found, fitted = fit.found, not fit.is_copy_of(history.fits)
    history.fits.append(fit)
    if found.own:
        history.record(Own(expectation, Value(found.own), found.accepted, fitted=fitted))
    if written := found.as_written:
        misread = found.accepted
        history.record(Own(expectation, Value(written), found.accepted, misread, fitted))
    # An earlier fit can show which rows they kept, where this one alone does not.
    on_own_rows = found.on_own_rows or (rest.own if rest is not found and rest.accepted else None)
    for reading in filter(None, (on_own_rows, *found.readings)):
        history.record(Own(expectation, Value(reading), False, fitted=fitted))


def _source_of_scale(fit: Handed, rest: fits.Judgement, history: History) -> str | None:
    """The earlier answer that paid for this fit's dispersion, which is its only fault."""
    assert isinstance(fit.answer, Fitted)
    right = [each.scale for each in (fit.reference.fit, *fit.reference.alternatives)]
    for own in history.answers():
        given, wanted = own.value.point, Evaluation().value(own.expectation.answer).point
        if isinstance(given, float) and isinstance(wanted, float):
            is_dispersion = any(math.isclose(wanted, scale, rel_tol=1e-6) for scale in right)
            if is_dispersion and math.isclose(given, fit.answer.scale, rel_tol=5e-3):
                return own.expectation.variable
    return history.charged_at(rest.mistake)
