"""What an author sees on running a test cell in their own kernel."""

import numpy as np

from fitmark.answers import capture, note_fits
from fitmark.calculation.answer_key import AnswerKey, quietly
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity
from fitmark.key.current import current, notebook
from fitmark.marking.expected_values import expected_for
from fitmark.marking.marker import Marker
from fitmark.marking.parsing import Parsed, short
from fitmark.marking.proofs import audit_one
from fitmark.marking.response import Response

_markers: dict[AnswerKey, Marker] = {}

note_fits()


class SolutionIsWrong(AssertionError):
    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


def _show(value: object) -> str:
    numbers = np.asarray(value)
    return (
        Parsed(numbers, (None,) * numbers.ndim).text if numbers.dtype.kind in "fi" else str(value)
    )


def preview(expectation: Expectation) -> None:
    """Check the solution's own answer, and print the accepted range and the mistakes."""
    answer_key, variable = current(), expectation.variable
    if variable not in notebook():
        raise SolutionIsWrong(f"{variable} is not defined. Run the solution cell first.")
    marker = _markers.setdefault(answer_key, Marker(answer_key))
    part = marker.part(expectation, Response("", {variable: capture(notebook()[variable])}))
    if part.outcome == "manual" and expectation.answer.model is not None:
        # scikit-learn's fits are noted only once `key` has been imported.
        raise SolutionIsWrong(
            f"The rows behind {variable} were not recorded. Run the solution cell again. If that "
            "does not help, they are too many: give each student a sample."
        )
    found = expected_for(expectation)

    lines = [f"✓ {variable} is right: {part.given}"] if part.outcome == "correct" else []
    if found.low is not None and found.high is not None:
        lines.append(f"    accepted: {short(found.low)} to {short(found.high)}")
    for name, value in found.mistakes.items():
        lines.append(f"    {name}" + ("" if value is None else f": {_show(value)}"))
    with quietly():
        lines += [f"! {text}" for text in audit_one(expectation)[0]]
    print("\n".join(lines))
    if part.outcome != "correct":
        expected = "" if found.right is None else f" The key gives {_show(found.right)}."
        raise SolutionIsWrong(
            f"The solution's {variable} is {part.given}.{expected} {part.message}"
        )


def preview_condition(condition: Quantity, text: str) -> None:
    with quietly():
        if not np.all(Evaluation().value(condition).point):
            print(f"! verify will drop this variant: {text}")
