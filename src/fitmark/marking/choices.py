"""Marks a choice, a multiple choice or a label."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coursetools import letters_in
from fitmark.answers.values import label
from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import BadKey, Value
from fitmark.marking import sentences
from fitmark.marking.follow_through import History
from fitmark.marking.own_answers import Own
from fitmark.marking.parsing import InOwnWords, Unreadable, describe
from fitmark.results import Part

_SEVERAL = (list, tuple, set, frozenset, np.ndarray, pd.Series, pd.Index)
# "- **a.** Words" or "(a) Words" on a line of their own, and "**a** words, **b** words" in one.
_OPTION = re.compile(
    r"(?:\*\*\(?([a-z])[.)]?\*\*|^[-* ]*\(?([a-z])[.)] )(.+?)(?=\*\*\(?[a-z][.)]?\*\*|$)",
    re.MULTILINE | re.IGNORECASE,
)
_FEWEST_WORDS = 4
_DENIALS = {"no", "not", "none", "neither", "nothing", "never", "only", "few", "little", "t"}


def tidy(option: object) -> str:
    return " ".join(label(option).casefold().replace("_", " ").split())


def right_options(choice: Choice, evaluation: Evaluation) -> dict[str, Any]:
    """Tidied, each with the author's own spelling."""
    right = evaluation.value(choice).point
    options = {tidy(each): each for each in (right if isinstance(right, _SEVERAL) else [right])}
    if not options and choice.form != "letters":
        raise BadKey("No option is right.")
    return options


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold()))


def _begins(option: str, said: str) -> bool:
    """But for an opening word or two, such as "Its" or "The rule", that deny nothing."""
    before, found, _ = f" {option} ".partition(f" {said} ")
    return bool(found) and len(before.split()) <= 2 and not _DENIALS & set(before.split())


def _quoted(text: str, prompt: str) -> set[str]:
    """The options whose words these are, or else the one that they begin or are a name for."""
    said = _words(text)
    options = [((a or b).lower(), words) for a, b, words in _OPTION.findall(prompt)]
    whole = {x for x, words in options if said in (_words(words), f"{x} {_words(words)}")}
    begun = {
        letter
        for letter, words in options
        if (said.count(" ") + 1 >= _FEWEST_WORDS and _begins(_words(words), said))
        or said in map(_words, re.split(r"[,:(]|\.(?!\d)|\b(?:or|and)\b", words)[:2])
    }
    return whole or (begun if len(begun) == 1 else set())


def _letters(text: str, options: Collection[str], prompt: str) -> set[str]:
    if len(text) > 1 and _words(text) and (quoted := _quoted(text, prompt)):
        return quoted
    if (both := re.fullmatch(r"(.+) \(([a-z])\)", text)) and (quoted := _quoted(both[1], prompt)):
        return quoted | {both[2]}
    try:
        # A letter followed by another option's words gives two answers.
        return letters_in(text, options) | (_quoted(text[2:], prompt) if text[9:] else set())
    except ValueError:
        words = _words(text).split()
        is_name = words and _OPTION.search(prompt)
        unclear = InOwnWords if is_name or len(words) >= _FEWEST_WORDS else Unreadable
        raise unclear("is not one of the options' letters") from None


def _options(choice: Choice) -> dict[str, Any]:
    return {tidy(each): each for each in choice.reasons} | right_options(choice, Evaluation())


def is_a_choice(value: Any, choice: Choice, prompt: str) -> bool:
    """Whether it has the form of an answer, right or wrong."""
    try:
        picks = _picks(value, choice, options := _options(choice), prompt)
    except Unreadable:
        return False
    return bool(picks) and (choice.form == "label" or picks <= options.keys())


def _picks(value: Any, choice: Choice, options: Collection[str], prompt: str) -> set[str]:
    items = (
        list(np.ravel(value) if isinstance(value, np.ndarray) else value)
        if isinstance(value, _SEVERAL)
        else [value]
    )
    picks = set()
    for item in items:
        if not isinstance(item, (str, int, float, np.generic)):
            raise Unreadable("is not text")
        text = tidy(item)
        if choice.form == "label" or text in options:
            picks.add(text)
        else:
            picks |= _letters(text, options, prompt)
    if choice.form != "letters" and len(picks) != 1:
        raise Unreadable(f"gives {len(picks)} answers, and the question asks for one")
    return picks


def _credit(picks: set[str], right: set[str], choice: Choice) -> float:
    if choice.form != "letters":
        return float(picks <= right)
    wrong = {tidy(option) for option in choice.reasons} - right
    found = len(picks & right) / len(right) if right else 1.0
    return max(0.0, found - len(picks - right) / max(len(wrong), 1))


def mark_choice(value: Any, expectation: Expectation, history: History, prompt: str = "") -> Part:
    choice = expectation.answer
    assert isinstance(choice, Choice)
    reasons = {tidy(option): reason for option, reason in choice.reasons.items()}
    spelling = _options(choice)
    picks = _picks(value, choice, spelling, prompt)
    given = describe(value) if choice.form == "label" else ", ".join(sorted(picks))[:80]

    readings, misread = [], None
    for basis in history.bases(choice, misread=True):
        try:
            right = set(right_options(choice, basis.evaluation))
        except BadKey:
            continue
        credit = _credit(picks, right, choice)
        if not basis.misread:
            readings.append((credit, right, basis))
            if credit == 1:
                break
        elif credit == 1 and basis.table is None:
            misread = misread or basis
    credit, right, basis = max(readings, key=lambda reading: reading[0])
    own = [spelling.get(pick, pick) for pick in sorted(picks)]
    sound = credit == 1 and not basis.slips
    history.record(Own(expectation, Value(own if choice.form == "letters" else own[0]), sound))

    if sound:
        return Part(expectation.variable, "correct", 1.0, given, sentences.CORRECT)
    if credit == 1:
        message = sentences.follow_through(basis.slips)
        return Part(expectation.variable, "follow_through", 1.0, given, message)
    if misread:
        name, title, sentence = history.settle(misread, expectation.variable)
        return Part(expectation.variable, "mistake", 0.0, given, sentence, name, title)
    why = {pick: reasons[pick] for pick in sorted(picks - right) if pick in reasons}
    missed = []
    if choice.form == "letters":
        # Where the right options vary, a reason is for when its option is wrong.
        missed = [reasons[x] for x in sorted(right - picks) if x in reasons and not choice.varies]
        wrongly = [
            (pick, why[pick].sentence if pick in why else "") for pick in sorted(picks - right)
        ]
        hints = [reason.sentence for reason in missed]
        message = sentences.ticks(wrongly, len(right - picks), hints)
        message += sentences.from_own(basis.slips)
    else:
        message = next((reason.sentence for reason in why.values()), sentences.WRONG_CHOICE)
    credit *= expectation.partial
    part = Part(expectation.variable, "partial" if credit else "wrong", credit, given, message)
    named = next((reason for reason in [*why.values(), *missed] if reason.name), None)
    if named is None:
        return part
    outcome = part.outcome if credit else "mistake"
    return replace(part, outcome=outcome, mistake=named.name, mistake_title=named.title)
