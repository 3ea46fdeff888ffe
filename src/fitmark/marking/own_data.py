"""Follows a changed table through a key that takes its data from `my.data`.

No step records what such a key read, so the whole key is run again on the student's table.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from fitmark.calculation.answer_key import AnswerKey, quietly
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.marking import sentences
from fitmark.marking.fits.explanations import SENTENCES
from fitmark.marking.fits.own_tables import CHANGED, OwnTable, is_enough, is_reordering
from fitmark.marking.follow_through import History
from fitmark.marking.response import Response
from fitmark.results import Part, Verdict


@dataclass
class OnOwnData:
    key: AnswerKey
    history: History
    mark: Callable[[AnswerKey, Sequence[Response]], dict[str, Verdict]]
    responses: list[Response] = field(default_factory=list)
    """Up to the one that is being marked."""
    _keys: dict[OwnTable, AnswerKey] = field(default_factory=dict)

    def again(self, part: Part, expectation: Expectation) -> Part:
        """What an answer that has lost marks is worth, if it is right for the student's table."""
        if part.credit in (1, None) or expectation.answer.model or not self.key.on_table:
            return part
        history, names = self.history, sorted(self.key.read_directly)
        tables = [each for name in names for each in history.tables.versions(name)]
        tables.sort(key=lambda each: not history.paid_for(each.slip))
        table = next((each for each in tables if self._is_right_on(each, part.variable)), None)
        if table is None:
            return part
        ours, theirs = self.key.table(table.data), table.as_one()
        if is_reordering(theirs, ours):
            return Part(part.variable, "correct", 1.0, part.given, sentences.CORRECT)
        if (payer := history.paid_for(table.slip)) and payer != part.variable:
            is_easy = part.number is not None and abs(part.number) in (0, 1)
            if is_easy or not is_enough(len(theirs), len(ours)):
                said = sentences.not_followed(payer)
                return Part(part.variable, "manual", None, part.given, said)
            said = sentences.follow_through([payer])
            return Part(part.variable, "follow_through", 1.0, part.given, said)
        history.charge(table.slip, part.variable)
        if part.mistake and part.outcome != "unanswered":
            return part
        part = replace(part, outcome="partial" if part.credit else "mistake", mistake=CHANGED)
        return replace(part, mistake_title=TITLES[CHANGED], message=SENTENCES[CHANGED])

    def _is_right_on(self, table: OwnTable, variable: str) -> bool:
        assert self.key.on_table
        if table not in self._keys:
            self._keys[table] = self.key.on_table(table.data, table.as_one())
        with quietly():
            verdict = self.mark(self._keys[table], self.responses)[self.responses[-1].question]
        return any(each.variable == variable and each.credit == 1 for each in verdict.parts)
