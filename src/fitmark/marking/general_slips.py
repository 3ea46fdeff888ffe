"""Slips that can be made in any quantity, found by changing one thing in its calculation.

There are many of them, so one is named only where it reproduces the student's digits, and naming
one never changes a mark.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.calculation.worked_solution import plain
from fitmark.marking.follow_through import History
from fitmark.marking.own_answers import Basis
from fitmark.marking.parsing import typed_unit
from fitmark.models import Fit

Landing = tuple[str, str, Value]
"""A slip's name, its sentence, and the answer that it leads to."""
Slip = tuple[str, str, dict[Quantity, Any]]
"""Its name, its sentence, and the steps to which it gives other values."""

MOST_TERMS = 12
_MOST_LEVELS = 8
_NEIGHBOUR = "neighbouring-quantity"
_STATISTICS = {
    "deviance": "the deviance",
    "pearson_chi2": "Pearson's χ²",
    "null_deviance": "the null deviance",
    "log_likelihood": "the model's log-likelihood",
    "null_log_likelihood": "the null model's log-likelihood",
    "n": "the number of rows",
    "df_residual": "the residual degrees of freedom",
}
_CONFUSED = [
    ("deviance", "pearson_chi2"),
    ("deviance", "null_deviance"),
    ("log_likelihood", "null_log_likelihood"),
    ("n", "df_residual"),
]
# The scales that each applies to, or all; the name; what follows "{given} is"; the formula.
_OF_THE_RESULT: list[tuple[str | None, str, str, Callable[[Any], Any]]] = [
    (None, "wrong-sign", "the right size, with the wrong sign.", lambda x: -x),
    (None, "wrong-scale", "100 times too large. Check the units.", lambda x: 100 * x),
    (None, "wrong-scale", "100 times too small. Check the units.", lambda x: x / 100),
    (None, "wrong-scale", "twice what it should be. Look for a factor of 2.", lambda x: 2 * x),
    (None, "wrong-scale", "half what it should be. Look for a factor of 2.", lambda x: x / 2),
    (None, "wrong-scale", "the log of what is asked for.", np.log),
    (None, "wrong-scale", "the exponential of what is asked for.", np.exp),
    (None, "wrong-scale", "the square of what is asked for.", np.square),
    (None, "wrong-scale", "the square root of what is asked for.", np.sqrt),
    (None, "inverted-ratio", "upside down: it is 1 over what is asked for.", lambda x: 1 / x),
    (None, "complement", "1 minus what is asked for.", lambda x: 1 - x),
    ("ratio", _NEIGHBOUR, "the percent change, not the ratio.", lambda x: 100 * (x - 1)),
    ("ratio", _NEIGHBOUR, "the relative change, not the ratio.", lambda x: x - 1),
    ("ratio", _NEIGHBOUR, "the ratio turned into a probability.", lambda x: x / (1 + x)),
    ("ratio", _NEIGHBOUR, "100 times the log of the ratio.", lambda x: 100 * np.log(x)),
    ("ratio", "wrong-scale", "for a step that is 100 times too small.", lambda x: x**0.01),
    ("matrix", "wrong-scale", "a table of shares, not of counts.", lambda x: x / x.sum()),
    ("percent", _NEIGHBOUR, "the ratio, not the percent change.", lambda x: 1 + x / 100),
    ("probability", "odds-for-probability", "the odds, not a probability.", lambda x: x / (1 - x)),
    ("probability", "log-odds-for-probability", "the log-odds of the probability.", special.logit),
    ("probability", "wrong-scale", "a probability put through the logistic again.", special.expit),
]  # fmt: skip


def landings(expectation: Expectation, basis: Basis, history: History) -> Iterator[Landing]:
    """The most telling come first, since two slips can be the same calculation."""
    answer, start = expectation.answer, basis.evaluation

    def in_the_working() -> list[Landing]:
        found = list(landed(answer, start, _step_size(answer, start)))
        for step in models_used(answer):
            found += landed(answer, start, _terms(answer, step, start))
            found += landed(answer, start, _statistics(step, start))
        return found + list(landed(answer, start, _profiles(expectation, start)))

    yield from landed(answer, start, _other_starts(expectation, history))
    yield from start.remember(answer, (expectation, "general slips"), in_the_working)
    right = start.value(answer)
    for other in expectation.neighbours:
        if other.variable != expectation.variable and not other.answer.opaque:
            sentence = f"{{given}} is what is asked for as `{other.variable}`, not here."
            yield from (("another-answer", sentence, x) for x in values_of(other, history))
    for scale, name, what, formula in _OF_THE_RESULT:
        if scale in (None, answer.scale):
            yield name, f"{{given}} is {what}", Value(formula(right.point), right.labels)
    if np.size(right.point) > LONGEST_COPIED and 0 < np.min(right.point) < np.max(right.point) < 1:
        sentence = "These are predicted classes, 0 or 1. The question asks for probabilities."
        yield _NEIGHBOUR, sentence, Value(np.round(right.point), right.labels)
    for step in start.steps(answer):
        if step.inputs and step is not answer and not step.opaque:
            with suppress(Exception):
                yield _NEIGHBOUR, "{given} is only a step on the way.", start.value(step)
    if answer.scale == "ratio":
        for step in models_used(answer):
            with suppress(Exception):
                yield from _risk_ratios(start.value(step).point)


def landed(answer: Quantity, start: Evaluation, slips: Iterator[Slip]) -> Iterator[Landing]:
    labels = start.value(answer).labels
    # Most slips make no sense for most quantities, and a student's own fit may lack anything.
    with suppress(Exception):
        for name, sentence, points in slips:
            with suppress(Exception):
                yield name, sentence, Value(start.supposing(answer, points), labels)


def values_of(other: Expectation, history: History) -> Iterator[Value]:
    """Another answer, as the key has it and as the student does."""
    with suppress(Exception):
        yield Evaluation().value(other.answer)
        yield from (own.value for own in history.answers() if own.expectation is other)


def models_used(answer: Quantity) -> list[Quantity]:
    users = (step for step in answer.tree if step.model is None)
    return list(dict.fromkeys(x for step in users for x in step.inputs.values() if x.model))


def _other_starts(expectation: Expectation, history: History) -> Iterator[Slip]:
    earlier = expectation.neighbours[: expectation.neighbours.index(expectation)]
    for asked in expectation.earlier:
        step = asked.as_input
        for other in earlier:
            if step.model is not None and other.answer.model is not None:
                name = "another-model"
            elif step.scale and step.scale == other.answer.scale:
                name = "another-value"
            else:
                continue
            if other.variable != asked.variable:
                sentence = (
                    f"You have worked from `{other.variable}`. This needs `{asked.variable}`."
                )
                yield from ((name, sentence, {step: x.point}) for x in values_of(other, history))


def _step_size(answer: Quantity, start: Evaluation) -> Iterator[Slip]:
    if skipped := with_step_size(answer, start, 1):
        size = next(iter(skipped)).for_units
        yield "per-one-unit", f"This is for one unit. The question asks about {size:g}.", skipped
        sentence = f"The step of {size:g} must scale the estimate and its standard error alike."
        yield from (("per-one-unit", sentence, {step: x}) for step, x in skipped.items())


def with_step_size(answer: Quantity, start: Evaluation, size: float) -> dict[Quantity, Any]:
    """The steps that go from one unit to several, as they would be for this many."""
    scaling = (step for step in steps_taken(answer, start) if step.for_units != 1)
    ones = ((step, next(iter(start.inputs(step).values()))) for step in scaling)
    return {step: x**size if step.scale == "ratio" else x * size for step, x in ones}


def steps_taken(step: Quantity, start: Evaluation) -> dict[Quantity, None]:
    """Those that this route carries out, the last first."""
    if step in start.own:
        return {}
    below = (x for each in start.used(step).values() for x in steps_taken(each, start))
    return dict.fromkeys([step, *below])


def profile_steps(answer: Quantity) -> list[Quantity]:
    return [step.inputs["profile"] for step in answer.tree if "profile" in step.inputs]


def _terms(answer: Quantity, step: Quantity, start: Evaluation) -> Iterator[Slip]:
    fit = start.value(step).point
    at_profile = bool(profile_steps(answer))
    places = np.arange(len(fit.terms))
    if len(places) > MOST_TERMS:
        return
    for place, term in enumerate(map(plain, fit.terms) if at_profile else ()):
        for name, factor, sentence in (
            ("term-left-out", 0, f"The term for {term} is missing from η, as if its value were 0."),
            ("wrong-sign", -1, f"The term for {term} has gone into η with the wrong sign."),
        ):
            changed = fit.coefficients * np.where(places == place, factor, 1)
            yield name, sentence, {step: replace(fit, coefficients=changed)}
    if at_profile or any(each.scale == "coefficient" for each in answer.tree):
        for pair in combinations(range(len(places)), 2):
            first, second = (plain(fit.terms[place]) for place in pair)
            sentence = f"You have mixed up the rows of the output for {first} and {second}."
            yield "another-term", sentence, {step: with_terms_exchanged(fit, *pair)}


def with_terms_exchanged(fit: Fit, first: int, second: int) -> Fit:
    order = np.arange(fit.coefficients.size).reshape(fit.coefficients.shape)
    order[:, [first, second]] = order[:, [second, first]]
    covariance = fit.covariance
    if covariance is not None:
        rows = np.r_[order.ravel(), order.size : len(covariance)]
        covariance = covariance[np.ix_(rows, rows)]
    return replace(fit, coefficients=fit.coefficients.ravel()[order], covariance=covariance)


def with_a_coefficient_replaced(fit: Fit, numbers: list[float]) -> Iterator[tuple[str, Fit]]:
    """By each of these numbers, with a sentence that says so."""
    for place in np.ndindex(fit.coefficients.shape) if fit.coefficients.size <= MOST_TERMS else ():
        for number in unlike(fit.coefficients[place], numbers):
            changed = fit.coefficients.copy()
            changed[place] = number
            sentence = (
                f"You have used {number:g} for the coefficient of {plain(fit.terms[place[1]])}."
            )
            yield sentence, replace(fit, coefficients=changed)


def unlike(right: Any, numbers: list[float]) -> list[float]:
    """Less those that are the right number rounded, which is another slip."""
    return [x for x in numbers if abs(x - right) > 0.51 * typed_unit(x)]


def _statistics(step: Quantity, start: Evaluation) -> Iterator[Slip]:
    fit = start.value(step).point
    for pair in _CONFUSED:
        for asked, used in (pair, pair[::-1]):
            if getattr(fit, used) is not None:
                sentence = f"You have used {_STATISTICS[used]} for {_STATISTICS[asked]}."
                yield _NEIGHBOUR, sentence, {step: replace(fit, **{asked: getattr(fit, used)})}
    sentence = "You have used the deviance for −2 log-likelihood. For this model they differ."
    yield _NEIGHBOUR, sentence, {step: replace(fit, log_likelihood=-fit.deviance / 2)}


def _profiles(expectation: Expectation, start: Evaluation) -> Iterator[Slip]:
    asked = profile_steps(expectation.answer)
    others = [
        Evaluation().value(step).point.at
        for other in (expectation.neighbours if asked else ())
        for step in profile_steps(other.answer)
    ]
    for step in asked:
        profile = start.value(step).point
        changes = [
            ("You have used the values from another question.", {**profile.at, **other})
            for other in others
            if len(other) > 1 and other.keys() == profile.at.keys()
        ]
        fit = Evaluation().value(profile.stated).point
        for name, value in profile.at.items():
            values = [other[name] for other in others if name in other]
            values += _likely_values(fit, name, value)
            for each in dict.fromkeys(x for x in values if not isinstance(x, Quantity)):
                shown = plain(each) if isinstance(each, str) else f"{each:.4g}"
                sentence = f"This is for {plain(name)} = {shown}, which is not the value given."
                changes.insert(0, (sentence, {**profile.at, name: each}))
        for sentence, at in changes:
            yield "another-value", sentence, {step: replace(profile, at=at)}


def _likely_values(fit: Fit, name: str, value: Any) -> list[Any]:
    values = [1, value / 100] if isinstance(value, (int, float)) else []
    with suppress(Exception):  # A published model has no rows.
        column = fit.table[name]
        values += column.unique().tolist() if column.nunique() <= _MOST_LEVELS else [column.mean()]
    return values


def _risk_ratios(fit: Fit) -> Iterator[Landing]:
    if not (fit.family.binary and fit.family.glm):
        return
    sentence = "{given} is a ratio of probabilities. An odds ratio compares the odds."
    matrix, outcome = fit.matrix(), fit.outcome()
    for place, column in enumerate(matrix.T):
        if set(np.unique(column)) == {0, 1}:
            rows = np.tile(matrix.mean(axis=0), (2, 1))
            rows[:, place] = 1, 0
            observed = outcome[column == 1].mean(), outcome[column == 0].mean()
            for first, second in (observed, fit.mean(rows @ fit.coefficients[0])):
                yield "risk-ratio-for-odds-ratio", sentence, Value(first / second)
