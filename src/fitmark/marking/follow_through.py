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
from fitmark.calculation.model_steps import model_behind
from fitmark.calculation.quantity import Quantity, Value
from fitmark.marking.fits import Judgement
from fitmark.marking.fits.explanations import SENTENCES
from fitmark.marking.fits.open_models import OpenModel
from fitmark.marking.fits.own_tables import CHANGED, OwnTable, OwnTables
from fitmark.marking.shared_steps import shared_steps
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


@dataclass(frozen=True, eq=False)
class Own:
    """An earlier answer, as the student gave it."""

    expectation: Expectation
    value: Value
    sound: bool
    """It was right by the key, so what follows from it is plainly right too."""
    fitted: bool = False
    """It is a fit of its own, or rightly worked from such fits, so it was not picked to be easy."""
    blamed: str | None = None
    """The answer at which it was misread, when the slip is not in this one."""
    owes: tuple[str, ...] = ()
    """Slips in it that the first answer to depend on them pays for. Each starts with its name."""
    as_printed: bool = False
    """In the units and reference levels of the student's own output."""


_Starts = dict[frozenset[Own], int]
"""Sets of answers to start from, each with how many others it works out afresh."""


@dataclass(frozen=True)
class Basis:
    """One evaluation, and the student's answers that it starts from."""

    evaluation: Evaluation
    own: tuple[Own, ...]
    fitted: bool = True
    """Every slip on the way to it is in a real fit, so none was picked to make this step easy."""

    table: OwnTable | None = None
    """The student's version of the data, where that is used."""
    unpaid: tuple[str, ...] = ()
    paid_at: tuple[str, ...] = ()
    """The answers that paid for the other slips that its inputs owe."""

    @property
    def slips(self) -> list[str]:
        own = [each.blamed or each.expectation.variable for each in self.own if not each.sound]
        return [*own, *self.paid_at]

    @property
    def misread(self) -> bool:
        """An answer that comes from it has a slip that has not been charged yet."""
        return bool(self.unpaid)

    def answered(self, expectation: Expectation, value: Value) -> Own:
        """An answer that is right by this basis, as an input to later ones."""
        own = Own(expectation, value, not self.slips, self.fitted)
        printed = [each for each in self.own if each.as_printed]
        # A p-value has no units, so it means the same wherever it is used.
        if not printed or self.slips or expectation.answer.scale == "p-value":
            return own
        return replace(own, owes=printed[0].owes, as_printed=True)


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
    misread: list[tuple[Quantity, Value, Own]] = field(default_factory=list)
    """A model, how the student has read its coefficients, and the answer that showed it."""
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
        is_the_keys = _same(own.value.point, right)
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
            or not _degenerate(own.value.point, right, step.exact or explained)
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
            if each.as_input in answer.tree and self._can_follow(each, answer)
        }

    def _can_follow(self, earlier: Expectation, answer: Quantity) -> bool:
        own = self._own.get(earlier.as_input, [])
        return any(next(self._from(frozenset([each]), None, answer), None) for each in own)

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
        links = [each for each in self.misread if each[0] in answer.tree]
        for own in (each for each in self.answers() if not each.sound):
            shared = shared_steps(answer, own.expectation, own.value, basis.evaluation)
            links += [(step, value, own) for step, value in shared]
        for step, value, own in links:
            values = {**basis.evaluation.own, step: value}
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

    def unfollowed(self, expectation: Expectation) -> str | None:
        """An earlier answer with a slip, from which this one cannot be worked out again."""
        outputs = {_output(step) for step in expectation.answer.tree if step.output}
        for earlier in self.unexplained:
            if _output(earlier.answer) in outputs and earlier not in expectation.earlier:
                return earlier.variable
        for earlier in _built_on(expectation.answer):
            if self.unexplained.get(earlier) and earlier.as_input not in self._own:
                return earlier.variable
            found = self.fits.get(earlier)
            if found is None or not found.is_a_fit:
                continue
            if found.accepted and not isinstance(earlier.answer, OpenModel):
                continue
            # Otherwise it is the key's own fit, or one that leaves nothing to work out.
            is_kept = earlier.as_input in self._own and earlier.as_input not in self._made_up
            answer = expectation.answer
            if not found.follows(answer) or (is_kept and not self._can_follow(earlier, answer)):
                return earlier.variable
        # Such as a precision and a recall of 0, which give no F1.
        steps = (each.as_input for each in _built_on(expectation.answer))
        given = [self._own[step][0] for step in steps if self._own.get(step)]
        slips = [each.expectation.variable for each in given if each.fitted and not each.sound]
        if slips and not next(self._from(frozenset(given), None, expectation.answer), None):
            return slips[0]
        payer = self.tables.unfollowed(expectation.answer)
        return None if payer == expectation.variable else payer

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


def _output(step: Quantity) -> tuple[str | None, Quantity | None]:
    return step.output, model_behind(step)


def _built_on(step: Quantity) -> list[Expectation]:
    """The earlier answers that it uses directly."""
    if step.earlier:
        return [step.earlier]
    return list(dict.fromkeys(each for below in step.inputs.values() for each in _built_on(below)))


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


def _same(own: Any, right: Any) -> bool:
    if isinstance(own, Fit):
        plain = ("family", "link", "categories", "n", "parameter_count")
        return (
            all(getattr(own, name) == getattr(right, name) for name in plain)
            and (own.design.columns, own.design.rows) == (right.design.columns, right.design.rows)
            and _same(own.parameters, right.parameters)
            and (
                own.covariance is None or _same(np.diag(own.covariance), np.diag(right.covariance))
            )
        )
    if isinstance(own, (float, np.ndarray)):
        return np.shape(own) == np.shape(right) and bool(
            np.all(abs(own - right) <= 1e-8 * abs(right))
        )
    return own == right


def _degenerate(own: Any, right: Any, excused: bool) -> bool:
    """An input that leaves nothing to work out."""
    if isinstance(own, Fit):
        slopes = own.coefficients[:, [term != "Intercept" for term in own.terms]]
        return bool(right.df_model) and not (np.abs(slopes) > 1e-12).any()
    if not isinstance(own, (float, np.ndarray)):
        return False
    if not np.isfinite(own).all() or not np.any(own) or (np.size(own) > 1 and np.ptp(own) == 0):
        return True
    return _trivial(own) and not excused


def _trivial(numbers: Any) -> bool:
    return bool(np.all((np.abs(numbers) < 1e-300) | (np.abs(np.abs(numbers) - 1) < 1e-6)))


def is_trivial(result: Any, basis: Basis, answer: Quantity) -> bool:
    """Whether the student's own slips made this step one that needs no work."""
    if basis.table and basis.slips and not basis.misread and _trivial(result):
        return not _trivial(Evaluation().value(answer).point)
    # What comes of a real fit, or is merely read off one, is no easier for being 0 or 1.
    read_off = not answer.exact and all(each.opaque for each in answer.inputs.values())
    if not basis.slips or basis.fitted or read_off:
        return False
    right = Evaluation().value(answer).point
    if answer.exact:
        return not np.any(result)
    if (_trivial(result) or _trivial(basis.evaluation.value(answer).point)) and not _trivial(right):
        return True
    return any(
        isinstance(each.value.point, (float, np.ndarray))
        and _same(result, each.value.point)
        and not _same(right, Evaluation().value(each.expectation.as_input).point)
        for each in basis.own
    )
