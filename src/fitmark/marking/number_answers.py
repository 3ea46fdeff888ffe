"""Marks a number, a vector or a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.model_steps import model_behind
from fitmark.calculation.quantity import Value
from fitmark.marking import misread_fits, sentences
from fitmark.marking.diagnosis import (
    Diagnosis,
    diagnose,
    fits_safely,
    general_slip,
    is_plainly_a_mistake,
)
from fitmark.marking.follow_through import History
from fitmark.marking.own_answers import Basis, Own
from fitmark.marking.parsing import InOwnWords, Parsed, Unreadable, read
from fitmark.marking.tolerance import Match, match
from fitmark.marking.trivial_steps import is_trivial
from fitmark.results import Part


def mark_numbers(value: Any, expectation: Expectation, history: History) -> Part:
    given = read(value, _scale(expectation))
    part = Part(expectation.variable, "wrong", 0.0, given.text, number=given.number)

    bases: list[Basis] = []
    best: tuple[Match, Basis] | None = None
    misread = None
    for basis in history.bases(expectation.answer, misread=True):
        found = _match(given, expectation, basis)
        if basis.misread:
            misread = misread or (basis if found and found.share == 1 else None)
            continue
        bases.append(basis)
        if found and (best is None or found.share > best[0].share):
            best = found, basis
            if found.share == 1:
                history.record(basis.answered(expectation, found.value), explained=True)
                if _is_reordered(given, found):
                    as_typed = Value(given.numbers, found.value.labels)
                    own = Own(expectation, as_typed, True, basis.fitted, owes=("table-misread",))
                    history.record(own)
                if basis.slips:
                    message = sentences.follow_through(basis.slips)
                    return replace(part, outcome="follow_through", credit=1.0, message=message)
                misread_fits.put_right(given, expectation, history)
                return replace(part, outcome="correct", credit=1.0, message=sentences.CORRECT)

    for basis in bases:
        if _in_another_order(given, expectation, basis):
            message = sentences.follow_through(basis.slips)
            return replace(part, outcome="follow_through", credit=1.0, message=message)

    # An answer that is right for their own numbers is no mistake, even where it earns nothing.
    fitting = (b for b in bases if b.slips and fits_safely(given, expectation, b.evaluation))
    idle = next((b for b in fitting if not is_plainly_a_mistake(given, expectation, b)), None)
    diagnosis = None if idle else diagnose(given, expectation, bases)
    if not (idle or misread) and (diagnosis is None or diagnosis.name == misread_fits.WRONG_COLUMN):
        misreading = misread_fits.diagnose(given, expectation, bases, history)
        diagnosis = diagnosis or misreading
    if misread:
        owed = Diagnosis(*history.settle(misread, expectation.variable), misread)
        # A named slip, such as scoring the training rows, says more than a changed table does.
        diagnosis = (misread.table and diagnosis) or owed
    if best:
        # A whole column that fits a named mistake came from a fit, not from a guess.
        is_column = diagnosis is not None and given.numbers.size > LONGEST_COPIED
        fitted = is_column or bool(misread and misread.fitted and not misread.table)
        own = Own(expectation, best[0].value, False, fitted=fitted, named=diagnosis is not None)
        history.record(own, explained=own.named)
        part = _partly_right(part, expectation, *best)
    elif diagnosis is None and not idle:
        wanted = np.shape(Evaluation().value(expectation.answer).point)
        unclear = InOwnWords if isinstance(value, str) and given.numbers.size > 1 else Unreadable
        raise unclear(sentences.wrong_size(given.numbers.shape, wanted))
    if diagnosis and (paid := _paid_at(diagnosis, expectation, history)):
        message = sentences.repeated([paid])
        return replace(part, outcome="follow_through", credit=1.0, message=message)
    if not idle and not (misread and misread.table is None):
        diagnosis = general_slip(given, expectation, bases, history, diagnosis) or diagnosis
    if diagnosis is None:
        if idle and not part.credit:
            is_unexplained = not history.unexplained.keys().isdisjoint(expectation.earlier)
            is_a_slip = is_unexplained or any(each.named for each in idle.own)
            if is_a_slip and any(map(_is_computed, idle.own)):
                said = sentences.not_followed(idle.slips[0])
                return replace(part, outcome="manual", credit=None, message=said)
            return replace(part, message=sentences.nothing_to_do(idle.slips))
        return part
    misread_fits.remember(given, expectation, diagnosis, history)
    return replace(
        part,
        outcome="partial" if part.credit else "mistake",
        message=diagnosis.sentence + sentences.from_own(diagnosis.basis.slips),
        mistake=diagnosis.name,
        mistake_title=diagnosis.title,
    )


def is_right(value: Any, expectation: Expectation, history: History) -> bool:
    """By the key or by the student's earlier answers. Nothing is recorded."""
    given = read(value, _scale(expectation))
    bases = history.bases(expectation.answer)
    return any(fits_safely(given, expectation, basis.evaluation) for basis in bases)


def _scale(expectation: Expectation) -> str | None:
    """In "6.8%", a quantity that is too large to be a share has per cent as its unit."""
    answer = expectation.answer
    is_large = answer.scale is None and np.all(np.abs(Evaluation().value(answer).point) > 1)
    return "percent" if is_large else answer.scale


def _is_computed(own: Own) -> bool:
    """Nobody types so many digits, or counts with the right total, to make the next step easy."""
    point, answer = own.value.point, own.expectation.answer
    if isinstance(point, np.ndarray) and answer.exact and model_behind(answer):
        return bool(point.sum() == np.sum(Evaluation().value(answer).point))
    return isinstance(point, float) and float(f"{point:.8g}") != point


def _is_reordered(given: Parsed, found: Match) -> bool:
    """A table that is right by its labels, which the student may go on to read by position."""
    is_table = given.numbers.ndim == 2 and given.numbers.shape == np.shape(found.value.point)
    return is_table and not np.array_equal(given.numbers, found.value.point)


def _paid_at(diagnosis: Diagnosis, expectation: Expectation, history: History) -> str | None:
    if diagnosis.name != misread_fits.WRONG_COLUMN:
        return history.charged_at(diagnosis.name)
    # Any column but the right one has this name, so it must be the same column as before.
    way = f"{diagnosis.name} {diagnosis.place} of {expectation.answer.scale}"
    paid = history.paid_for(way)
    history.charge(way, expectation.variable)
    return paid


def _match(given: Parsed, expectation: Expectation, basis: Basis) -> Match | None:
    try:
        found = match(given, expectation, basis.evaluation)
    except Exception:
        if not basis.own:
            raise
        return None
    if (
        found
        and found.share == 1
        and basis.slips
        and is_plainly_a_mistake(given, expectation, basis)
    ):
        return replace(found, hits=np.zeros_like(found.hits))
    return None if found and is_trivial(found.value.point, basis, expectation.answer) else found


def _in_another_order(given: Parsed, expectation: Expectation, basis: Basis) -> bool:
    """A column for rows that the student held out themselves, in an order that only they know."""
    theirs, wanted = given.numbers, basis.evaluation.value(expectation.answer).point
    if not (basis.table and basis.table.split and theirs.shape == np.shape(wanted)):
        return False
    is_column = theirs.ndim == 1 and theirs.size > LONGEST_COPIED
    return is_column and np.allclose(np.sort(theirs), np.sort(wanted), rtol=2e-4, atol=0)


def _partly_right(part: Part, expectation: Expectation, found: Match, basis: Basis) -> Part:
    hits, labels = np.asarray(found.hits), found.value.labels
    if hits.size == 1:
        return replace(part, message=sentences.WRONG)
    wrong = [
        " by ".join(axis[i] for axis, i in zip(labels, at, strict=True))
        if labels
        else "entry " + ", ".join(str(i + 1) for i in at)
        for at in np.argwhere(~hits)[:7]
    ]
    message = sentences.entries(int(hits.sum()), hits.size, wrong) + sentences.from_own(basis.slips)
    # A column comes from one formula, so entries that are right in a wrong one are luck.
    if not expectation.partial or hits.size > LONGEST_COPIED or not hits.any():
        return replace(part, message=message)
    return replace(part, outcome="partial", credit=found.share, message=message)
