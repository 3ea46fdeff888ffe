"""Where right, rounded and mistaken answers land."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from fitmark.calculation.answer_key import AnswerKey, quietly
from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import LISTED, Expectation, Suspect
from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import Words
from fitmark.marking.choices import right_options, tidy
from fitmark.marking.diagnosis import slipped
from fitmark.marking.follow_through import History
from fitmark.marking.marker import check_key
from fitmark.marking.tolerance import accepted_range


@dataclass(frozen=True)
class ExpectedValues:
    """Values are plain JSON that a student could type, or None for a model."""

    variable: str
    kind: Literal["model", "number", "numbers", "choice"]
    right: Any = None
    rounded: Any = None
    """With every step rounded as the prompt allows."""
    mistakes: dict[str, Any] = field(default_factory=dict)
    low: float | None = None
    high: float | None = None


def all_expected(key: AnswerKey) -> dict[str, list[ExpectedValues]]:
    """By question, one for each `expect`. A question whose key fails has none."""
    found: dict[str, list[ExpectedValues]] = {}
    for name, question in key.questions.items():
        try:
            found[name] = (
                [] if question.error else [expected_for(each) for each in question.expectations]
            )
        except Exception:
            found[name] = []
    return found


def ranges(key: AnswerKey) -> dict[str, dict[str, tuple[float, float]]]:
    """By question and variable, the accepted range of each single number whose key works."""
    found: dict[str, dict[str, tuple[float, float]]] = {name: {} for name in key.questions}
    for name, question in key.questions.items():
        for each in () if question.error else question.expectations:
            with quietly(), suppress(Exception):
                if not each.answer.opaque and not np.ndim(Evaluation().value(each.answer).point):
                    low, high = accepted_range(each, Evaluation())
                    found[name][each.variable] = float(low), float(high)
    return found


def right_routes(expectation: Expectation) -> list[Evaluation]:
    return [basis.evaluation for basis in History().bases(expectation.answer)]


def listed(expectation: Expectation) -> Iterator[tuple[Suspect, Evaluation]]:
    """Each place where a listed mistake lands, by any right route."""
    routes = right_routes(expectation)
    for suspect in expectation.suspects:
        if suspect.rank == LISTED:
            for route in routes:
                yield from ((suspect, each) for each in slipped(suspect, expectation, route))


def rounded(expectation: Expectation, evaluation: Evaluation, coarsest: bool = False) -> Any:
    rule = expectation.rule
    result = evaluation.rounded(
        expectation.answer, rule.copied_unit if coarsest else rule.working_unit
    )
    return result if expectation.answer.exact else rule.typed(result)


def expected_for(expectation: Expectation) -> ExpectedValues:
    answer, evaluation = expectation.answer, Evaluation()
    with quietly():
        check_key(expectation)
        if answer.model is not None:
            names = evaluation.value(solution_of(answer)).point.mistakes()
            kept = (name for name in names if name not in expectation.drop)
            return ExpectedValues(expectation.variable, "model", mistakes=dict.fromkeys(kept))
        if isinstance(answer, Choice):
            return _choice(expectation.variable, answer)
        if isinstance(words := evaluation.value(answer).point, Words):
            return ExpectedValues(expectation.variable, "numbers", list(words), list(words))

        def typed(point: Any) -> Any:
            whole = answer.exact and np.all(point % 1 == 0)
            return np.asarray(point).astype(int if whole else float).tolist()

        point = evaluation.value(answer).point
        mistakes: dict[str, Any] = {}
        for suspect, mistaken in listed(expectation):
            mistakes.setdefault(suspect.mistake.name, typed(mistaken.value(answer).point))
        right, rough = typed(point), typed(rounded(expectation, evaluation))
        if np.ndim(point):
            return ExpectedValues(expectation.variable, "numbers", right, rough, mistakes)
        low, high = map(float, accepted_range(expectation, evaluation))
        return ExpectedValues(expectation.variable, "number", right, rough, mistakes, low, high)


def _choice(variable: str, choice: Choice) -> ExpectedValues:
    options = right_options(choice, Evaluation())
    right = sorted(map(str, options.values()))
    several = choice.form == "letters"
    mistakes = {
        reason.name: sorted([*right, option]) if several else option
        for option, reason in choice.reasons.items()
        if reason.name and tidy(option) not in options
    }
    answer = right if several else right[0]
    return ExpectedValues(variable, "choice", answer, answer, mistakes)
