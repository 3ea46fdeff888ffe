"""The ways in which a student may have built on their own earlier answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import Quantity
from fitmark.marking.fits import Judgement
from fitmark.marking.fits.explanations import SENTENCES
from fitmark.marking.fits.open_models import OpenModel
from fitmark.marking.fits.own_tables import CHANGED, OwnTable, OwnTables
from fitmark.marking.own_answers import Basis, Misreading, Own
from fitmark.marking.shared_steps import shared_steps
from fitmark.marking.trivial_steps import is_degenerate, is_same
from fitmark.marking.working import Working
from fitmark.models import Fit

_MOST_BASES = 48
_MOST_LINKED = 3

OWN_CODING, ROBUST_ERRORS = "own-coding", "robust-errors"
# Slips that cost nothing until an answer depends on them.
_OWED = {
    OWN_CODING: (
        "Your fit is sound, but its baseline, reference level or units differ from the question's. "
        "Convert what you read from it, or refit it as the question has it."
    ),
    ROBUST_ERRORS: (
        "This uses the robust or clustered standard errors that you asked for with `cov_type=`. "
        "The question needs the usual ones, so fit the model without it."
    ),
    CHANGED: SENTENCES[CHANGED],
    "table-misread": (
        "Your table is right, but its rows or columns are not in the order that you have assumed. "
        "pandas sorts labels alphabetically, so take each count by its labels."
    ),
}

# Decisions about rows, groups, coding and layout are charged once. A formula is charged each time.
CARRIED = frozenset(
    {
        "scored-on-training-rows", "matrix-transposed", "classes-swapped",
        "outcome-reversed", "order-alphabetical", "order-reversed", "rows-dropped", "all-rows",
        "totals-for-failures", "unweighted-proportions", "two-column-scale",
    }
)  # fmt: skip


_Starts = dict[frozenset[Own], int]
"""Sets of answers to start from, each with how many others it works out afresh."""


@dataclass
class History:
    """One student's answers so far."""

    table: Callable[[str], pd.DataFrame] = pd.DataFrame
    """The key's data, by name."""
    _own: dict[Quantity, list[Own]] = field(default_factory=dict)
    _memo: dict[Any, Any] = field(default_factory=dict)
    _charged: dict[str, str] = field(default_factory=dict)
    _made_up: set[Quantity] = field(default_factory=set)
    fits: dict[Expectation, Judgement] = field(default_factory=dict)
    working: Working = field(default_factory=Working)
    misread: list[tuple[Misreading, Own]] = field(default_factory=list)
    """Each with the answer that showed it."""
    unexplained: dict[Expectation, bool] = field(default_factory=dict)
    """Answers that are neither right nor a named mistake, and whether each waits for a person."""

    @cached_property
    def tables(self) -> OwnTables:
        return OwnTables(self.table, self._charged)

    def charge(self, mistake: str | None, variable: str) -> None:
        if mistake:
            self._charged.setdefault(mistake, variable)

    def paid_for(self, mistake: str) -> str | None:
        """The first answer that lost marks to this mistake."""
        return self._charged.get(mistake)

    def charged_at(self, mistake: str | None) -> str | None:
        """The same, for a mistake that is charged only once."""
        return self.paid_for(mistake) if mistake in CARRIED else None

    def settle(self, basis: Basis, variable: str) -> tuple[str, str, str]:
        """Charges a misread basis's slips to this answer: the first's name, title and sentence."""
        for slip in basis.unpaid:
            self.charge(slip, variable)
        name = basis.unpaid[-1].partition(" ")[0]
        return name, TITLES[name], _OWED[name]

    def answers(self) -> Iterator[Own]:
        """Those that later answers may have been worked from, in place of the key's."""
        return (own for each in self._own.values() for own in each)

    def record(self, own: Own, explained: bool = False) -> None:
        """`explained`: it earned credit or is a known mistake, so it was not picked to be easy."""
        step = own.expectation.as_input
        right = Evaluation().value(step).point
        is_the_keys = is_same(own.value.point, right)
        # A right answer that comes after a slip may be used beside that slip.
        after_a_slip = any(
            not x.sound and x.expectation.as_input in step.tree for x in self.answers()
        )
        if is_the_keys and not (
            isinstance(own.expectation.answer, OpenModel) or (after_a_slip and not step.opaque)
        ):
            return
        if not (own.sound or own.fitted):
            self._made_up.add(step)
        worked_out = own.fitted and not isinstance(own.value.point, Fit)
        if (
            own.sound
            or worked_out
            or not is_degenerate(own.value.point, right, step.exact or explained)
        ):
            self._own.setdefault(step, []).append(own)

    def forget(self, own: Own) -> None:
        self._own[own.expectation.as_input].remove(own)

    def bases(self, answer: Quantity, misread: bool = False) -> Iterator[Basis]:
        """The key's own evaluations, then those from the student's answers: sound ones first.

        With `misread`, also those that have a slip which has not been charged yet.
        """
        chosen = self._chosen(answer)
        for basis in self._bases(answer):
            from_another = chosen and not chosen.isdisjoint(basis.evaluation.steps(answer))
            if not from_another and (misread or not basis.misread):
                yield basis

    def _chosen(self, answer: Quantity) -> set[Quantity]:
        """Models that the student was free to choose and chose rightly, so no other will do."""
        return {
            each.as_input
            for each, found in self.fits.items()
            if isinstance(each.answer, OpenModel) and found.accepted
            if each.as_input in answer.tree
            if any(self.can_start(answer, own) for own in self.given(each))
        }

    def given(self, earlier: Expectation) -> list[Own]:
        """Each reading of the student's answer, unless it is simply the key's."""
        return self._own.get(earlier.as_input, [])

    def is_made_up(self, earlier: Expectation) -> bool:
        return earlier.as_input in self._made_up

    def can_start(self, answer: Quantity, *own: Own) -> bool:
        """Whether the answer can be worked out from these."""
        return next(self._from(frozenset(own), None, answer), None) is not None

    def _bases(self, answer: Quantity) -> Iterator[Basis]:
        yield from _workable(Basis(Evaluation(), ()), answer)
        starts = list(self._starts(answer, {}))
        starts.sort(key=lambda start: sum(bool(each.owes) + (not each.sound) for each in start))
        for start in filter(None, starts):
            yield from self._from(start, None, answer)
        for table in self.tables.behind(answer):
            for start in starts:
                yield from self._from(start, table, answer)
        for start in () if answer.opaque else starts[:_MOST_LINKED]:
            for basis in self._from(start, None, answer):
                yield from self._linked(basis, answer)

    def _linked(self, basis: Basis, answer: Quantity) -> Iterator[Basis]:
        """From a slip in an answer that the key does not name, but that this one has a step of."""
        links = [(values(answer, basis.evaluation), own) for values, own in self.misread]
        for own in (each for each in self.answers() if not each.sound):
            shared = shared_steps(answer, own.expectation, own.value, basis.evaluation)
            links += [({step: value}, own) for step, value in shared]
        for changed, own in (link for link in links if link[0]):
            values = {**basis.evaluation.own, **changed}
            evaluation = Evaluation(values, basis.evaluation.changes, self._memo)
            with suppress(Exception):
                evaluation.value(answer)
                yield replace(basis, evaluation=evaluation, own=(*basis.own, own), fitted=False)

    def _from(
        self, start: frozenset[Own], table: OwnTable | None, answer: Quantity
    ) -> Iterator[Basis]:
        own = sorted(start, key=lambda each: answer_order(answer, each))
        values = {each.expectation.as_input: each.value for each in own}
        if len(values) < len(own):
            return
        owed = [slip for each in own for slip in each.owes]
        if table:
            live = Evaluation(values).steps(answer)
            rows = table.values(answer, table.slip in self._charged)
            rows = {step: value for step, value in rows.items() if step in live}
            if not rows:
                return
            values |= rows
            owed += [] if table.only_reorders(rows) else [table.slip]
        fitted = self._made_up.isdisjoint(answer.tree)
        begun = Basis(Evaluation(values, {}, self._memo), tuple(own), fitted, table)
        for basis in _workable(begun, answer):
            due = dict.fromkeys(owed)
            if _is_its_own_figure(basis, answer):
                due = {slip: None for slip in due if not slip.startswith(OWN_CODING)}
            unpaid = tuple(slip for slip in due if slip not in self._charged)
            paid_at = tuple(self._charged[slip] for slip in due if slip in self._charged)
            yield replace(basis, unpaid=unpaid, paid_at=paid_at)

    def _starts(self, step: Quantity, known: dict[Quantity, _Starts]) -> _Starts:
        """Each earlier answer was either used as handed in, or worked out afresh."""
        if step not in known:
            starts: _Starts = {frozenset(): 0}
            if any(each in step.tree for each in self._own):
                for each in step.inputs.values():
                    below = self._starts(each, known)
                    starts = {a | b: starts[a] + below[b] for a in starts for b in below}
                    # Keep the likeliest: nearly all as handed in, or nearly none.
                    orders = sorted(starts, key=starts.__getitem__), sorted(starts, key=len)
                    kept = {x for order in orders for x in order[: _MOST_BASES // 2]}
                    if len(starts) > _MOST_BASES:
                        starts = {x: afresh for x, afresh in starts.items() if x in kept}
                if own := self._own.get(step):
                    afresh = {start: count + 1 for start, count in starts.items()}
                    starts = {frozenset([each]): 0 for each in own} | afresh
            known[step] = starts
        return known[step]


def _is_its_own_figure(basis: Basis, answer: Quantity) -> bool:
    """The question asks for what the student's own output shows, or for what no coding changes."""
    if not any(each.as_printed for each in basis.own):
        return False
    # A number from their coding must not be mixed with one from the key's.
    converted = (each for each in basis.own if isinstance(each.value.point, Fit))
    if not all(each.as_printed for each in converted) or any(
        step.earlier and step.model for step in basis.evaluation.steps(answer)
    ):
        return False
    if _shows_the_fit(answer):
        return True
    theirs, right = (each.value(answer).point for each in (basis.evaluation, Evaluation()))
    is_numbers = not answer.opaque and np.shape(theirs) == np.shape(right)
    return is_numbers and bool(np.allclose(theirs, right, rtol=1e-5, atol=0))


def _shows_the_fit(step: Quantity) -> bool:
    parts = [step.inputs[name] for name in step.inherits]
    return step.of_the_fit or (bool(parts) and all(map(_shows_the_fit, parts)))


def answer_order(answer: Quantity, own: Own) -> int:
    return list(answer.tree).index(own.expectation.as_input)


def _workable(start: Basis, answer: Quantity) -> Iterator[Basis]:
    for evaluation in start.evaluation.routes(answer):
        try:
            evaluation.value(answer)
        except Exception:
            # Another route need not apply, and a student's numbers need not make sense.
            continue
        yield replace(start, evaluation=evaluation)
