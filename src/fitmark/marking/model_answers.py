"""Turns the judgement of a fitted model into a mark, and keeps the fit for follow-through."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fitmark.answers import Fitted
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import Value
from fitmark.marking import sentences
from fitmark.marking.fits import Judgement, judge
from fitmark.marking.fits.open_models import judge_answer
from fitmark.marking.fits.own import in_units_asked
from fitmark.marking.fits.own_tables import (
    CHANGED,
    OwnTable,
    changed_columns,
    is_enough,
    is_reordering,
)
from fitmark.marking.fits.repeats import ROWS, excuse, is_copy
from fitmark.marking.follow_through import OWN_CODING, ROBUST_ERRORS, History
from fitmark.marking.own_answers import Own
from fitmark.models.design import Column
from fitmark.models.rows import variables_in
from fitmark.results import Part

_WRONG_SCALE = ("two-column-scale", "frequency-weights-scale", "wrong-dispersion")
_BASE_10 = "base-10-log"


def mark_model(value: Any, expectation: Expectation, history: History) -> Part:
    variable = expectation.variable
    found = judge_answer(expectation.answer, value)
    on_tables = sorted(_on_own_tables(found, history), key=lambda pair: len(pair[1].findings))
    asked = found.reference.fit.table
    if sorts := [each for _, each in on_tables if is_reordering(each.reference.fit.table, asked)]:
        found, on_tables = sorts[0], []
    elif on_tables and not found.traced:
        found = _explained_by(found, on_tables[0][1])
    elif on_tables and (theirs := on_tables[0][1].own):
        found = replace(found, readings=(*found.readings, theirs))
    if _base_matters(found, expectation):
        found = replace(found, findings=found.findings | {_BASE_10: ""})
        history.charge(_coding(found), variable)
    earlier = {each.variable: judgement for each, judgement in history.fits.items()}
    paid, rest = excuse(found, earlier, history.paid_for)
    for table, again in on_tables:
        if not rest.accepted and (payer := history.paid_for(table.slip)):
            paid, rest = excuse(again, earlier, history.paid_for)
            paid.append(payer)
            break
    _record(found, not is_copy(found, earlier), expectation, history)
    for table, _ in on_tables:
        history.charge(table.slip, paid[-1] if paid and rest.accepted else variable)
    for table in () if on_tables else _behind_unfollowed(found, history):
        history.charge(table.slip, variable)

    part = Part(variable, "mistake", 0.0, found.given, rest.message)
    if found.accepted:
        return replace(part, outcome="correct", credit=1.0, message=sentences.CORRECT)
    if rest.unsettled:
        return replace(part, outcome="manual", credit=None)
    if rest.mistake is None:
        return replace(part, outcome="follow_through", credit=1.0, message=sentences.repeated(paid))
    if rest.mistake in _WRONG_SCALE and (source := _source_of_scale(rest, history)):
        message = sentences.follow_through([*paid, source])
        return replace(part, outcome="follow_through", credit=1.0, message=message)
    for mistake in rest.mistakes:
        history.charge(mistake, variable)
    if rest.mistake == "unreadable":
        part = replace(part, outcome="unanswered")
    return replace(part, mistake=rest.mistake, mistake_title=TITLES[rest.mistake])


def _on_own_tables(found: Judgement, history: History) -> Iterator[tuple[OwnTable, Judgement]]:
    """The student's own tables on which their fit has fewer faults, and its judgement there."""
    reference, fitted = found.reference, found.answer
    if not (found.findings and isinstance(fitted, Fitted) and fitted.sample):
        return
    model = reference.model
    for table in history.tables.versions(model.data):
        with suppress(ValueError, TypeError):
            if len(table.select(model.rows)) != fitted.n:
                continue
            again = judge(table.solve(model), fitted)
            before, after = found.findings.keys(), again.findings.keys()
            # A fault in the estimates shows only once the rows are accounted for.
            has_rows = before <= set(ROWS) and after.isdisjoint(ROWS)
            better = after < before or has_rows or again.traced > found.traced
            if better and again.reference.fit.converged and _is_substantial(found):
                yield table, again


def _behind_unfollowed(found: Judgement, history: History) -> Iterator[OwnTable]:
    """Their table, if it has too few rows to follow, or an outcome that the key cannot fit."""
    reference, fitted = found.reference, found.answer
    is_small = not _is_substantial(found)
    if not (isinstance(fitted, Fitted) and (is_small or "other-outcome" in found.findings)):
        return
    model, outcome = reference.model, set(variables_in(reference.setup.response.code))
    for table in history.tables.versions(model.data):
        with suppress(ValueError):
            theirs = table.select(model.rows)
            if len(theirs) == fitted.n and (
                is_small or outcome & set(changed_columns(theirs, reference.fit.table))
            ):
                yield table


def _explained_by(found: Judgement, again: Judgement) -> Judgement:
    """A fit that cannot be traced to the key's table, but can to one of the student's."""
    of_rows = {name: "" for name in found.findings if name in ROWS}
    return replace(
        again, reference=found.reference, findings=again.findings | (of_rows or {CHANGED: ""})
    )


def _is_substantial(found: Judgement) -> bool:
    """Its rows are enough, and leave something to explain."""
    right, own = found.reference.fit, found.own
    count = found.answer.n if isinstance(found.answer, Fitted) else None
    if count is None or not found.findings.keys() & set(ROWS):
        return True
    if not is_enough(count, len(right.table), len(right.parameters)):
        return False
    deviance, null = (own.deviance, own.null_deviance) if own else (None, None)
    return deviance is None or null is None or bool(deviance > 1e-3 * np.maximum(null, 1))


def _record(found: Judgement, is_new: bool, expectation: Expectation, history: History) -> None:
    variable, reference = expectation.variable, found.reference
    substantial = _is_substantial(found)
    # Whether a handful of rows was a slip or a dodge is for a person to say.
    history.fits[expectation] = (
        found if substantial else replace(found, traced=False, mean_traced=False)
    )
    if found.own is None:
        return
    own = Own(expectation, Value(found.own), found.accepted, fitted=is_new and substantial)
    history.record(own)
    for reading in found.readings if substantial else ():
        history.record(replace(own, value=Value(reading)))
    written = own
    if found.as_written:
        written = replace(own, owes=(_coding(found),) * found.accepted)
        if unconverted := in_units_asked(found.as_written):
            history.record(replace(written, value=Value(unconverted)))
        # Against another baseline, an equation is about something else.
        same_equations = found.as_written.baseline == found.own.baseline
        written = replace(written, as_printed=found.accepted and same_equations)
        history.record(replace(written, value=Value(found.as_written)))
    for usual, fit in zip((own, written), found.robust, strict=False):
        history.record(replace(usual, value=Value(fit), owes=(*usual.owes, ROBUST_ERRORS)))
    if substantial and found.setup and found.traced and found.findings.keys() & set(ROWS):
        slip = f"rows of {variable}"
        history.charge(slip, variable)
        history.tables.add_fitted(reference, found.setup.design.on(None).table, slip)


def _coding(found: Judgement) -> str:
    """The slip of not converting, which is the same one in every fit that has this coding."""
    written, own = found.as_written, found.own
    assert written and own
    ways = {
        _BASE_10 if _is_base_10(c) else f"{c.name} {c.scale:.4g} {c.shift:.4g}"
        for c in (*written.design.columns, written.design.offset)
        if c and c not in (*own.design.columns, own.design.offset)
    }
    return f"{OWN_CODING} {sorted(ways)} {written.baseline != own.baseline and written.baseline}"


def _is_base_10(column: Column) -> bool:
    return column.name.startswith("log(") and math.isclose(
        column.scale, 1 / np.log(10), rel_tol=1e-5
    )


def _base_matters(found: Judgement, expectation: Expectation) -> bool:
    """The fit has a log to base 10, and a later question asks for that log's own coefficient."""
    right, step = found.reference.fit, expectation.as_input
    written = found.as_written.design.columns if found.as_written else ()
    logs = [column.unscaled for column in written if _is_base_10(column)]
    is_log = np.array([column in logs for column in right.design.columns])
    if not is_log.any():
        return False
    moved = Evaluation(
        {step: Value(replace(right, coefficients=right.coefficients * (1 + is_log)))}
    )
    for later in expectation.neighbours:
        if later.answer.scale == "coefficient" and step in later.answer.tree:
            # A key that fails is reported at its own question.
            with suppress(Exception):
                if not np.allclose(
                    *(each.value(later.answer).point for each in (moved, Evaluation()))
                ):
                    return True
    return False


def _source_of_scale(found: Judgement, history: History) -> str | None:
    """The earlier answer that paid for this fit's dispersion, which is its only fault."""
    assert isinstance(found.answer, Fitted)
    right = [each.scale for each in (found.reference.fit, *found.reference.alternatives)]
    for own in history.answers():
        given, wanted = own.value.point, Evaluation().value(own.expectation.answer).point
        if isinstance(given, float) and isinstance(wanted, float):
            is_dispersion = any(math.isclose(wanted, scale, rel_tol=1e-6) for scale in right)
            if is_dispersion and math.isclose(given, found.answer.scale, rel_tol=5e-3):
                return own.expectation.variable
    return history.charged_at(found.mistake)
