"""Turns the judgement of a fitted model into a mark, and keeps the fit for follow-through."""

import math
from dataclasses import replace
from typing import Any

from fitmark.key.expectation import Expectation
from fitmark.key.models import Fit
from fitmark.key.sheet import solution_of
from fitmark.key.step import Value
from fitmark.key.working import Working
from fitmark.marking import fits, sentences
from fitmark.marking.follow_through import History, Own
from fitmark.verdicts import Part

_BY_GROUP = ("n", "df_residual", "deviance", "null_deviance", "pearson_chi2")


def judge_model(value: Any, expectation: Expectation, history: History) -> Part:
    reference = Working().value(solution_of(expectation.answer)).point
    found = fits.judge(reference, value)
    if found.own and found.accepted and reference.spec.grouped:
        # Frequency weights give a sound fit, but count each trial as a row.
        by_group = {name: getattr(reference.fit, name) for name in _BY_GROUP}
        found = replace(found, own=replace(found.own, **by_group))
    if found.own:
        history.record(Own(expectation, Value(found.own), found.accepted))
    if found.on_own_rows:
        history.record(Own(expectation, Value(found.on_own_rows), False))
    if found.as_written:
        written = Value(found.as_written)
        history.record(Own(expectation, written, found.accepted, misread=found.accepted))
        baseline = reference.fit.baseline
        if not found.accepted and baseline and found.as_written.baseline not in (None, baseline):
            # Unaware of their baseline, they read its columns as if it were the one asked for.
            by_position = Value(replace(found.as_written, baseline=baseline))
            history.record(Own(expectation, by_position, False))

    part = Part(expectation.variable, "mistake", 0.0, found.given, found.message)
    if found.accepted:
        message = found.message or sentences.CORRECT
        return replace(part, outcome="correct", credit=1.0, message=message)
    if found.mistake is None:
        name, title = sentences.UNREADABLE
        return replace(part, outcome="unanswered", mistake=name, mistake_title=title)
    paid = history.charged_at(found.mistake)
    if paid and _alike(found.own, reference.mistaken(found.mistake)):
        return replace(part, outcome="follow_through", credit=1.0, message=sentences.repeated(paid))
    return replace(part, mistake=found.mistake, mistake_title=found.title)


def _alike(own: Fit | None, mistaken: Fit | None) -> bool:
    """The student's fit has that mistake and no other."""
    if not (own and own.log_likelihood and mistaken and mistaken.log_likelihood):
        return False
    same = all(getattr(own, name) == getattr(mistaken, name) for name in ("family", "link", "n"))
    same = same and sorted(own.terms) == sorted(mistaken.terms)
    same = same and math.isclose(own.scale, mistaken.scale, rel_tol=0.1)
    return same and math.isclose(own.log_likelihood, mistaken.log_likelihood, abs_tol=1e-3)
