"""What a hidden region states: the answers that it expects, and what a variant must meet."""

import re
from collections.abc import Sequence
from typing import Any

from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import BadKey, Formula, Mistake, Quantity
from fitmark.calculation.rounding import Rule
from fitmark.key.current import current, loading
from fitmark.key.preview import preview, preview_condition
from fitmark.key.step import as_step
from fitmark.models import Published


def expect(
    variable: str,
    answer: Any,
    *,
    by_hand: bool = False,
    weight: float = 1,
    digits: int | None = None,
    decimals: int | None = None,
    from_summary: bool = True,
    within: float | str | None = None,
    partial: bool = True,
    drop: Sequence[str] = (),
    prove: Sequence[str] = (),
    mistakes: Sequence[Mistake] = (),
) -> None:
    """The student's `variable` should hold `answer`.

    key.expect("ratio", key.odds_ratio("fit", "int_rate", per=5), weight=2)
    """
    if not isinstance(variable, str) or not variable.isidentifier():
        raise BadKey('Give the student\'s variable by name, in quotes: key.expect("p", ...).')
    step = as_step(answer)
    if isinstance(step.model, Published):
        raise BadKey("A published model is an input to a quantity. Students do not hand it in.")
    if not weight > 0 or (digits is not None and digits < 1):
        raise BadKey("weight= and digits= must be above 0.")
    expectation = Expectation(
        variable,
        step,
        by_hand,
        weight,
        Rule(digits, decimals, from_summary),
        _within(within),
        partial,
        (drop,) if isinstance(drop, str) else tuple(drop),
        (prove,) if isinstance(prove, str) else tuple(prove),
        tuple(mistakes),
    )
    if step.model is None:
        expectation.check_names()
    current().add(expectation)
    if loading.get() is None:
        preview(expectation)


def _within(within: float | str | None) -> tuple[float, float] | None:
    if within is None:
        return None
    if isinstance(within, str) and re.fullmatch(r"\d*\.?\d+ ?%", within):
        return 0.0, float(within[:-1]) / 100
    if isinstance(within, str) or not within >= 0:
        raise BadKey(f'within= takes a distance, such as 0.01 or "2%", not {within!r}.')
    return float(within), 0.0


def require(condition: Formula | bool, text: str, /, **inputs: Any) -> None:
    """A condition that every variant must meet. `text` says what is amiss when it is not met.

    key.require(lambda p: p < 0.01, "the slope is unclear", p=key.wald_p("fit", "int_rate"))
    """
    step = Quantity(
        condition if callable(condition) else lambda: condition,
        {name: as_step(each) for name, each in inputs.items()},
        opaque=True,
    )
    current().writing.conditions.append((step, text))
    if loading.get() is None:
        preview_condition(step, text)
