"""Goes through one student's answers in order, and gives a verdict on each question."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fitmark.answers import TABLES, restore
from fitmark.calculation.answer_key import AnswerKey, explain, quietly
from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import BadKey, Words
from fitmark.marking import sentences
from fitmark.marking.by_hand import Tracer
from fitmark.marking.choices import mark_choice
from fitmark.marking.clerical import (
    Stray,
    find_strays,
    is_no_answer,
    named_values,
    only_summarised,
    sets,
)
from fitmark.marking.follow_through import History
from fitmark.marking.model_answers import mark_model
from fitmark.marking.number_answers import is_right, mark_numbers
from fitmark.marking.own_data import OnOwnData
from fitmark.marking.parsing import InOwnWords, Unreadable, describe, is_blank
from fitmark.marking.plots.plot_marks import mark_plot
from fitmark.marking.response import Response
from fitmark.marking.text_columns import mark_text_column
from fitmark.marking.waiting import or_waiting
from fitmark.results import Outcome, Part, Verdict

_WORST_FIRST: tuple[Outcome, ...] = ("mistake", "wrong", "error", "unanswered")


def mark(key: AnswerKey, responses: Sequence[Response]) -> dict[str, Verdict]:
    """Give one Response for each question, in notebook order. It never raises."""
    marker = Marker(key)
    return {response.question: marker.verdict(response) for response in responses}


class Marker:
    """Marks one student's questions one at a time, remembering their earlier answers."""

    def __init__(self, key: AnswerKey) -> None:
        self._key = key
        self._history = History(key.table)
        self._on_own_data = OnOwnData(key, self._history, mark)
        stated = [each for question in key.questions.values() for each in question.expectations]
        self._tracer = Tracer({name for e in stated if e.by_hand for name in e.answer.shortcuts})
        self._reserved = {each.variable for each in stated}
        self._captured: dict[str, Any] = {}
        self._missing: list[str] = []
        self._lifted: set[str] = set()

    def verdict(self, response: Response) -> Verdict:
        question = self._key.questions.get(response.question)
        self._tracer.ran(response.cells)
        self._history.working.ran(response.cells)
        self._history.tables.see(response.answers.get(TABLES))
        self._on_own_data.responses.append(response)
        if question is None:
            return Verdict("key_error", None, key_error="The notebook has no key for it.")
        parts, errors = [], [question.error]
        if question.plot and not question.error:
            try:
                with quietly():
                    return mark_plot(question.plot, response.figures, self._history)
            except Exception as error:
                errors.append(explain(error))
        strays = self._strays(question.expectations, response)
        for expectation in question.expectations:
            try:
                parts.append(self.part(expectation, response, strays.get(expectation.variable)))
            except Exception as error:
                errors.append(explain(error))
        self._captured |= response.answers
        if fault := next(filter(None, errors), None):
            unmarked = tuple(
                Part(each.variable, "key_error", None, message=sentences.KEY_ERROR)
                for each in question.expectations
            )
            return Verdict("key_error", None, parts=unmarked, key_error=fault)
        return _together(parts, [each.weight for each in question.expectations])

    def _strays(self, asked: list[Expectation], response: Response) -> dict[str, Stray]:
        missing = [
            each
            for each in asked
            if self._is_left_over(each.variable, response)
            or is_no_answer(response.answers.get(each.variable))
        ]
        # A key that fails is reported when its answer is marked.
        with quietly(), suppress(Exception):
            earlier = list(self._captured.values())
            return find_strays(asked, missing, response, self._reserved, earlier)
        return {}

    def part(
        self, expectation: Expectation, response: Response, stray: Stray | None = None
    ) -> Part:
        """Raises only when the key is at fault."""
        variable = expectation.variable
        self._history.working.begin(expectation, stray.name if stray else variable)
        with quietly():
            check_key(expectation)
            value = restore(stray.captured if stray else response.answers.get(variable))
            if is_blank(value) and expectation.answer.model and only_summarised(response):
                return Part(variable, "manual", None, message=sentences.only_summarised(variable))
            if is_blank(value) and (others := self._among_others(expectation, response)):
                given = textwrap.shorten(
                    f"one of {', '.join(others)}", 300, placeholder=" and more"
                )
                return Part(variable, "manual", None, given, sentences.among_others(variable))
            if is_blank(value):
                return self._absent(variable, response)
            try:
                part = self._mark(value, expectation, response)
            except InOwnWords:
                part = Part(variable, "manual", None, describe(value), sentences.IN_OWN_WORDS)
            except Unreadable as why:
                message = sentences.unreadable(variable, str(why))
                part = Part(
                    variable, "unanswered", 0.0, describe(value), message, *sentences.UNREADABLE
                )
        if part.credit != 1 and not stray and self._is_left_over(variable, response):
            return self._absent(variable, response)
        with quietly():
            part = or_waiting(
                self._on_own_data.again(part, expectation), expectation, self._history
            )
        if part.credit != 1 and not part.mistake:
            self._history.unexplained[expectation] = part.credit is None
        self._history.charge(part.mistake, variable)
        self._history.working.end(part)
        part = self._by_hand(part, expectation, stray.name if stray else variable)
        if stray:
            return replace(part, message=f"{part.message} {stray.note(variable)}")
        if any(cell.own and cell.has_syntax_error for cell in response.cells):
            return replace(part, message=f"{part.message} {sentences.SYNTAX_ERROR}")
        return part

    def _mark(self, value: Any, expectation: Expectation, response: Response) -> Part:
        if expectation.answer.model is not None:
            return mark_model(value, expectation, self._history)
        if isinstance(expectation.answer, Choice):
            return mark_choice(value, expectation, self._history, response.prompt)
        is_text = isinstance(Evaluation().value(expectation.answer).point, Words)
        return (mark_text_column if is_text else mark_numbers)(value, expectation, self._history)

    def _among_others(self, expectation: Expectation, response: Response) -> list[str]:
        """A person may see at once which of several values was meant, so that is not a zero."""
        strays = named_values(expectation, response, self._reserved)
        values = [(each.label or each.name, restore(each.captured)) for each in strays]
        if not any(is_right(value, expectation, self._history) for _, value in values):
            return []
        return [
            f"{name} ({f'{x:.6g}' if isinstance(x, float) else describe(x)})" for name, x in values
        ]

    def _is_left_over(self, variable: str, response: Response) -> bool:
        """The name still holds the answer to an earlier question, and no code here set it."""
        if variable not in self._captured or self._captured[variable] != response.answers.get(
            variable
        ):
            return False
        return not any(not cell.failure and sets(cell, variable) for cell in response.cells)

    def _absent(self, variable: str, response: Response) -> Part:
        failure = next((cell.failure for cell in response.cells if cell.failure), None)
        earlier = [
            name for name in self._missing if name not in response.answers and name != variable
        ]
        self._missing.append(variable)
        if failure is None:
            return Part(variable, "unanswered", 0.0, message=sentences.unanswered(variable))
        needed = (
            name for name in earlier if re.search(rf"['\"`]{name}['\"`] is not defined", failure)
        )
        mistake, advice = sentences.library_error(failure)
        message = f"{sentences.failed(variable, failure, next(needed, None))} {advice}".strip()
        return Part(variable, "error", 0.0, "", message, mistake, mistake and TITLES[mistake])

    def _by_hand(self, part: Part, expectation: Expectation, held_as: str) -> Part:
        """A named slip says more than a shortcut does, but a shortcut explains any other value."""
        if not expectation.by_hand or (part.mistake and not part.credit):
            return part
        steps = {each.variable for each in expectation.earlier} | self._lifted
        shortcut = self._tracer.shortcut(held_as, expectation.answer.shortcuts, steps)
        if shortcut is None:
            return part
        self._lifted.add(held_as)
        name, title = sentences.NOT_BY_HAND
        message = sentences.not_by_hand(shortcut)
        return replace(
            part, outcome="mistake", credit=0.0, message=message, mistake=name, mistake_title=title
        )


def check_key(expectation: Expectation) -> None:
    """Raise if the right answer cannot be worked out."""
    answer = expectation.answer
    Evaluation().value(answer)
    if answer.opaque and answer.model is None and not isinstance(answer, Choice):
        raise BadKey(f"{expectation.variable} must be a model, a quantity or a choice.")


def _together(parts: list[Part], weights: list[float]) -> Verdict:
    parts = [replace(part, weight=weight) for part, weight in zip(parts, weights, strict=True)]
    if any(part.outcome == "manual" for part in parts):
        return Verdict("manual", None, parts=tuple(parts))
    earned = sum(weight * (part.credit or 0) for weight, part in zip(weights, parts, strict=True))
    outcomes = {part.outcome for part in parts}
    outcome: Outcome
    if all(part.credit == 1 for part in parts):
        outcome = "follow_through" if "follow_through" in outcomes else "correct"
    else:
        outcome = "partial" if earned else next(each for each in _WORST_FIRST if each in outcomes)
    named = [part for part in parts if part.mistake]
    named.sort(key=lambda part: part.mistake == sentences.UNREADABLE[0])
    return Verdict(
        outcome, earned / sum(weights), named[0].mistake if named else None, tuple(parts)
    )
