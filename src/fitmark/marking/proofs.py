"""Proves that a key marks as it should, on one variant."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitmark.calculation.answer_key import AnswerKey, QuestionKey, explain, quietly
from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import DoesNotApply, Evaluation
from fitmark.calculation.expectation import LISTED, Expectation
from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import Quantity, Words
from fitmark.calculation.worked_solution import steps_to
from fitmark.errors import Unavailable
from fitmark.marking import fits as model_fits
from fitmark.marking.choices import right_options, tidy
from fitmark.marking.diagnosis import fits
from fitmark.marking.expected_values import listed, right_routes, rounded
from fitmark.marking.fits.explanations import SENTENCES
from fitmark.marking.marker import check_key
from fitmark.marking.parsing import Parsed, short
from fitmark.marking.tolerance import accepted_range


@dataclass(frozen=True)
class KeyFault:
    question: str
    text: str


@dataclass(frozen=True)
class Audit:
    problems: list[KeyFault]
    mistakes: int
    """How many mistakes the key names, counted once for each answer."""


def audit(key: AnswerKey) -> Audit:
    problems: list[KeyFault] = []
    mistakes = 0
    checked: set[Quantity] = set()
    with quietly():
        for name, question in key.questions.items():
            texts = [f"The key fails: {question.error}"] if question.error else []
            try:
                if not texts:
                    texts = [*_unsound_fits(question, checked), *_unmet(question)]
                # Nothing that is built on a separated fit means anything.
                for expectation in () if texts else question.expectations:
                    found, count = audit_one(expectation)
                    texts += found
                    mistakes += count
            except Exception as error:
                texts.append(f"The key fails: {explain(error)}")
            problems += [KeyFault(name, text) for text in dict.fromkeys(texts)]
    return Audit(problems, mistakes)


def _unsound_fits(question: QuestionKey, checked: set[Quantity]) -> Iterator[str]:
    for expectation in question.expectations:
        for step in expectation.answer.tree:
            if step.model is not None and solution_of(step) not in checked:
                checked.add(solution_of(step))
                yield from Evaluation().value(solution_of(step)).point.problems()


def _unmet(question: QuestionKey) -> Iterator[str]:
    for condition, text in question.conditions:
        if not np.all(Evaluation().value(condition).point):
            yield f"A condition is not met: {text}"


def audit_one(expectation: Expectation) -> tuple[list[str], int]:
    """What is amiss with one `expect`, and how many mistakes it names."""
    check_key(expectation)
    answer = expectation.answer
    if answer.model is not None:
        return _model(expectation)
    # A faulty worked step shows itself here, not in a student's feedback.
    steps_to(answer, set())
    if isinstance(words := Evaluation().value(answer).point, Words):
        same = f"{expectation.variable}: every row has the same label. Check the column's rule."
        return [same] * (len(set(words)) < 2), 0
    return (
        _choice(expectation.variable, answer)
        if isinstance(answer, Choice)
        else _numbers(expectation)
    )


def _model(expectation: Expectation) -> tuple[list[str], int]:
    reference = Evaluation().value(solution_of(expectation.answer)).point
    if unknown := set(expectation.drop) - SENTENCES.keys():
        return [f"{expectation.variable}: no mistake of a fit is named {min(unknown)!r}."], 0
    proofs = [each for each in model_fits.prove(reference) if each.mistake not in expectation.drop]
    return [
        f"{expectation.variable}: a fit with the mistake {proof.mistake} "
        + (f"is taken for {proof.named}" if proof.rejected else "cannot be told from the right fit")
        + f'. Change the rows or the predictors, or add drop=["{proof.mistake}"].'
        for proof in proofs
        if not proof.holds
    ], len(proofs)


def _choice(variable: str, choice: Choice) -> tuple[list[str], int]:
    right = right_options(choice, Evaluation()).keys()
    wrong = {tidy(option): reason for option, reason in choice.reasons.items()}
    wrong = {option: reason for option, reason in wrong.items() if option not in right}
    options = right | wrong.keys()
    texts = []
    if choice.form != "label" and not wrong:
        texts.append(f"{variable}: every option is right. Give each wrong option, with its reason.")
    elif choice.form == "letters" and not right:
        texts.append(f"{variable}: no option is right, so it cannot be told from a blank.")
    elif choice.form != "label" and options <= set(string.ascii_lowercase):
        before = set(string.ascii_lowercase[: string.ascii_lowercase.index(max(options))])
        if len(before) < 10:
            texts += [f"{variable}: option {x} has no reason." for x in sorted(before - options)]
    return texts, len({reason.name for reason in wrong.values() if reason.name})


def _as_given(point: Any) -> Parsed:
    return Parsed(np.asarray(point), (None,) * np.ndim(point))


def _numbers(expectation: Expectation) -> tuple[list[str], int]:
    answer, variable = expectation.answer, expectation.variable
    routes = right_routes(expectation)
    texts = list(_faulty_mistakes(expectation))

    def accepted(given: Parsed) -> bool:
        return any(fits(given, expectation, route) for route in routes)

    def allowed() -> str:
        low, high = accepted_range(expectation, routes[0])
        return "" if np.ndim(low) else f" ({short(low)} to {short(high)})"

    for coarsest in (False, True):
        if not accepted(rough := _as_given(rounded(expectation, routes[0], coarsest))):
            texts.append(
                f"{variable}: work that is rounded as the prompt allows gives {rough.text}, "
                f"outside the accepted range{allowed()}. Widen within=, or ask for digits=6."
            )
            break

    places = [(suspect.mistake.name, evaluation) for suspect, evaluation in listed(expectation)]
    reported: set[frozenset[str]] = set()
    for name, evaluation in places:
        for given in _attempts_at(expectation, evaluation):
            clash = next(
                (n for n, other in places if n != name and fits(given, expectation, other)), None
            )
            if accepted(given):
                pair, what = frozenset([name]), f"inside the accepted range{allowed()}"
            elif clash:
                pair, what = frozenset([name, clash]), f"which {clash} also gives"
            else:
                continue
            if pair not in reported:
                reported.add(pair)
                more = "" if answer.exact else ", ask for more digits (digits=6 in the key)"
                texts.append(
                    f"{variable}: the mistake {name} gives {given.text}, {what}. Reword the "
                    f'question with other numbers{more}, or add drop=["{name}"].'
                )
            break
    return texts, len({name for name, _ in places})


def _attempts_at(expectation: Expectation, evaluation: Evaluation) -> Iterator[Parsed]:
    """A mistake as a student would hand it in: exactly, and rounded."""
    yield _as_given(evaluation.value(expectation.answer).point)
    try:
        rough = rounded(expectation, evaluation, coarsest=True)
    except DoesNotApply:
        return
    yield _as_given(rough)


def _faulty_mistakes(expectation: Expectation) -> Iterator[str]:
    for suspect in expectation.suspects:
        step, mistake = suspect.places[0]
        if suspect.rank == LISTED:
            try:
                Evaluation().with_slip(step, mistake).value(step)
            except (DoesNotApply, Unavailable):
                pass
            except Exception as error:
                yield f"{expectation.variable}: the mistake {mistake.name} fails: {explain(error)}"
