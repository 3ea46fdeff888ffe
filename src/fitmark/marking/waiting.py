"""When an answer that looks wrong may only be carrying an earlier slip, and so waits."""

from fitmark.calculation.expectation import Expectation
from fitmark.calculation.model_steps import model_behind
from fitmark.calculation.quantity import Quantity
from fitmark.marking import sentences
from fitmark.marking.fits.open_models import OpenModel
from fitmark.marking.follow_through import OWN_CODING, History
from fitmark.results import Part


def or_waiting(part: Part, expectation: Expectation, history: History) -> Part:
    if part.credit in (1, None):
        return part
    if earlier := _unfollowed(expectation, history):
        message = sentences.not_followed(earlier)
    elif earlier := history.working.shares_a_slip(part):
        message = sentences.shares_a_slip(earlier)
    else:
        return part
    return Part(part.variable, "manual", None, part.given, message)


def _unfollowed(expectation: Expectation, history: History) -> str | None:
    """An earlier answer with a slip, from which this one cannot be worked out again."""
    answer = expectation.answer
    outputs = {_output(step) for step in answer.tree if step.output}
    for earlier in history.unexplained:
        if _output(earlier.answer) in outputs and earlier not in expectation.earlier:
            return earlier.variable
    built_on = [step.earlier for step in _own_steps(answer) if step.earlier]
    for earlier in built_on:
        waits = history.unexplained.get(earlier) and not history.given(earlier)
        if (
            waits
            or _mixes_units(earlier, expectation, history)
            or _is_lost(earlier, answer, history)
        ):
            return earlier.variable
    # Such as a precision and a recall of 0, which give no F1.
    given = [own for earlier in built_on for own in history.given(earlier)[:1]]
    slips = [each.expectation.variable for each in given if each.fitted and not each.sound]
    if slips and not history.can_start(answer, *given):
        return slips[0]
    payer = history.tables.unfollowed(answer)
    return None if payer == expectation.variable else payer


def _mixes_units(fit: Expectation, expectation: Expectation, history: History) -> bool:
    """Some of a profile's values may be in the student's units, and some in the question's."""
    owed = (slip for own in history.given(fit) for slip in own.owes if slip.startswith(OWN_CODING))
    is_paid = any(history.paid_for(slip) not in (None, expectation.variable) for slip in owed)
    return is_paid and any("profile" in step.inputs for step in _own_steps(expectation.answer))


def _is_lost(fit: Expectation, answer: Quantity, history: History) -> bool:
    """It is a faulty or freely chosen fit, and the answer cannot be worked out from it."""
    found = history.fits.get(fit)
    if not (found and found.is_a_fit) or (found.accepted and not isinstance(fit.answer, OpenModel)):
        return False
    # Otherwise it is the key's own fit, or one that leaves nothing to work out.
    kept = [] if history.is_made_up(fit) else history.given(fit)
    is_stuck = bool(kept) and not any(history.can_start(answer, own) for own in kept)
    return is_stuck or not found.follows(answer)


def _output(step: Quantity) -> tuple[str | None, Quantity | None]:
    return step.output, model_behind(step)


def _own_steps(step: Quantity) -> list[Quantity]:
    """Its steps, as far down as the earlier answers."""
    below = () if step.earlier else (x for each in step.inputs.values() for x in _own_steps(each))
    return list(dict.fromkeys([step, *below]))
