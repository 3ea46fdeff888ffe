"""Chooses the sample size, coefficient, steps and profile on which the keys can be proved."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from coursetools import Variant
from fitmark import marking
from fitmark.course.drafting.exercise import DraftSection
from fitmark.course.drafting.study import Study
from fitmark.errors import FitmarkError
from fitmark.key.loading import load_key

_FEWEST_TO_SAMPLE = 40
_ENOUGH_ROWS = 2000
_ENOUGH_EVENTS = 100
_DRAWS, _MOST_UNSOUND = 6, 2
_ENOUGH_OPTIONS = 3


@dataclass
class Selector:
    study: Study
    fit: DraftSection
    rows: int = 0
    draws: list[int] = field(default_factory=list)
    """Sound ones, on which the other questions are tried."""

    def __post_init__(self) -> None:
        """Takes the smallest sample on which the fit is usually sound."""
        for self.rows in self._sizes():  # noqa: B020
            self.draws = []
            unsound: list[str] = []
            for draw in range(_DRAWS if self.rows < len(self.study.table) else 1):
                if faults := self._faults(self.fit, {}, draw):
                    unsound += faults.values()
                else:
                    self.draws.append(draw)
                if len(unsound) > _MOST_UNSOUND:
                    break
            if self.draws and len(unsound) <= _MOST_UNSOUND:
                return
        raise FitmarkError(unsound[0])

    def _sizes(self) -> list[int]:
        study, total = self.study, len(self.study.table)
        # A sample of rows would break up matched sets.
        if total < _FEWEST_TO_SAMPLE or study.family.has_strata:
            return [total]
        discrete = study.categories or (study.family.binary and not study.model.grouped)
        names = [*study.factors, *[study.outcome] * bool(discrete)]
        rarest = min((study.table[name].value_counts().min() for name in names), default=total)
        enough = max(_ENOUGH_ROWS, _ENOUGH_EVENTS * total / rarest)
        sizes = [min(0.8 * total, enough), min(0.9 * total, 4 * enough), 0.95 * total]
        unit = 10 ** max(0, int(np.log10(sizes[0])) - 1)
        return sorted({int(size // unit * unit) for size in sizes} | {total})

    def _faults(self, section: DraftSection, option: dict[str, Any], draw: int) -> dict[str, str]:
        """What `verify` would hold against each of these questions on that variant."""
        values = {name: [value] for name, value in option.items()}
        my = Variant({"rows": {self.study.name: self.rows}, "values": values}, draw)
        regions = {each.id: each.key for each in (*self.fit.exercises, *section.exercises)}
        key = load_key(regions, lambda name: my.rows_of(name, self.study.table), {"my": my})
        key.questions = {each.id: key.questions[each.id] for each in section.exercises}
        return {each.question: each.text for each in marking.audit(key).problems}

    def best(self, candidates: Iterable[DraftSection]) -> tuple[int, DraftSection, dict[str, str]]:
        """The place of the one that loses fewest questions, what is left of it, and why."""
        found = []
        for place, section in enumerate(candidates):
            faults = [self._on_draws(section, option) for option in section.options]
            losses = [_lost(section, each) for each in faults]
            least = min(losses, key=len)
            good = [at for at, lost in enumerate(losses) if lost <= least]
            why = {name: text for at in good for name, text in faults[at].items()}
            kept = replace(section.without(why), options=[section.options[at] for at in good])
            lacking = max(0, min(_ENOUGH_OPTIONS, len(section.options)) - len(good))
            found.append(((len(least), lacking), place, kept, why))
            if not (least or lacking):
                break
        return min(found, key=lambda each: each[0])[1:]

    def _on_draws(self, section: DraftSection, option: dict[str, Any]) -> dict[str, str]:
        draws = self.draws[: 2 if len(section.options) > 1 else 3]
        return {k: v for draw in draws for k, v in self._faults(section, option, draw).items()}


def _lost(section: DraftSection, faults: dict[str, str]) -> set[str]:
    wanted = {each.id for each in section.exercises if not each.optional}
    return wanted - {each.id for each in section.without(faults).exercises}
