"""Marks a derived column whose entries are text."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Value, Words
from fitmark.marking import sentences
from fitmark.marking.choices import tidy
from fitmark.marking.follow_through import History
from fitmark.marking.own_answers import Own
from fitmark.marking.parsing import Parsed, Unreadable, arrangements, axis_labels
from fitmark.results import Part


def mark_text_column(value: Any, expectation: Expectation, history: History) -> Part:
    """All or nothing, since a column comes from one rule."""
    answer = expectation.answer
    value = value.iloc[:, 0] if isinstance(value, pd.DataFrame) and value.shape[1] == 1 else value
    if not isinstance(value, (pd.Series, np.ndarray, list, tuple)):
        raise Unreadable("is not one column")
    column = value if isinstance(value, pd.Series) else pd.Series(list(value), dtype=object)
    words = Words.of(column)
    places = Parsed(np.arange(len(words), dtype=float), (axis_labels(column.index),))
    part = Part(expectation.variable, "wrong", 0.0, f"{len(words):,} labels")

    def compared(evaluation: Evaluation) -> tuple[int, Value]:
        """How many entries differ, and the student's in the order of the rows."""
        wanted, found = evaluation.value(answer), []
        for each in arrangements(places, wanted, answer):
            theirs = Words("" if np.isnan(at) else words[int(at)] for at in each.numbers)
            wrong = sum(tidy(a) != tidy(b) for a, b in zip(theirs, wanted.point, strict=True))
            found.append((wrong, Value(theirs, wanted.labels)))
        if not found:
            size = f"{len(words):,} entries, and the question asks for {len(wanted.point):,}"
            raise Unreadable(f"holds {size}")
        return min(found, key=lambda each: each[0])

    for basis in history.bases(answer):
        with suppress(Unreadable):
            wrong, theirs = compared(basis.evaluation)
            if not wrong and basis.slips:
                history.record(Own(expectation, theirs, False))
                message = sentences.follow_through(basis.slips)
                return replace(part, outcome="follow_through", credit=1.0, message=message)
            if not wrong:
                return replace(part, outcome="correct", credit=1.0, message=sentences.CORRECT)
    wrong, theirs = compared(Evaluation())
    if len(set(words)) > 1:
        history.record(Own(expectation, theirs, False))
    for suspect in expectation.suspects:
        with suppress(Exception):
            if not compared(Evaluation().with_slip(*suspect.places[0]))[0]:
                slip = suspect.mistake
                message = slip.sentence.replace("{given}", "Your column")
                named = {"mistake": slip.name, "mistake_title": slip.title, "message": message}
                return replace(part, outcome="mistake", **named)  # type: ignore[arg-type]
    right = Evaluation().value(answer).point
    return replace(part, message=sentences.labels_differ(wrong, len(right), _strange(words, right)))


def _strange(words: Words, right: Words) -> list[str]:
    known = set(map(tidy, right))
    return [word[:30] for word in dict.fromkeys(words) if word and tidy(word) not in known][:3]
