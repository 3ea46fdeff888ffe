"""Answers that are picked, not calculated."""

from collections.abc import Mapping
from typing import Any

from fitmark.calculation.choice import Choice, Reason
from fitmark.calculation.quantity import BadKey, check_name
from fitmark.key.step import as_step

Reasons = Mapping[Any, str | tuple[str, str] | tuple[str, str, str]]


def choice(right: Any, reasons: Reasons, /, **inputs: Any) -> Choice:
    """One letter. `right` is that letter, several that all pass, or a formula for either.

    key.choice("b", {"a": "An odds ratio multiplies the odds, not the probability."})
    """
    return _choice("letter", right, reasons, inputs)


def choices(right: Any, reasons: Reasons, /, **inputs: Any) -> Choice:
    """A set of letters. Each option has a reason, and a wrong tick takes back credit.

    key.choices(["a", "c"], {"a": "Odds can pass 1.", "b": "They cannot.", "c": "Log 1 is 0."})
    """
    return _choice("letters", right, reasons, inputs)


def label(right: Any, reasons: Reasons | None = None, /, **inputs: Any) -> Choice:
    """A word or an id, in any case.

    key.label(lambda b: "higher" if b > 0 else "lower", b=key.coefficient("fit", "int_rate"))
    """
    return _choice("label", right, reasons or {}, inputs)


def _choice(form: Any, right: Any, reasons: Reasons, inputs: dict[str, Any]) -> Choice:
    return Choice(
        right if callable(right) else lambda: right,
        {name: as_step(each) for name, each in inputs.items()},
        opaque=True,
        form=form,
        varies=callable(right),
        reasons={str(option): _reason(reason) for option, reason in reasons.items()},
    )


def _reason(reason: Any) -> Reason:
    match reason:
        case str():
            return Reason(reason)
        case (str(name), str(sentence)):
            check_name(name)
            return Reason(sentence, name, name.replace("-", " ").capitalize())
        case (str(name), str(title), str(sentence)):
            check_name(name)
            return Reason(sentence, name, title)
    raise BadKey(f"A reason is a sentence, or (name, title, sentence), not {reason!r}.")
