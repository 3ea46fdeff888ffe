"""The ways in which a student may have built on their own earlier answers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.marking.fits.repeats import Handed
from fitmark.models import Fit

_MOST_BASES = 48

# Each is one decision about the data, which later answers inherit without naming it as an input.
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
    misread: bool = False
    """A sound fit in the student's own coding, which does not answer the question as it stands."""
    fitted: bool = False
    """It is a fit of its own, or rightly worked from such fits, so it was not picked to be easy."""
    blamed: str | None = None
    """The answer at which it was misread, when the slip is not in this one."""


@dataclass(frozen=True)
class Basis:
    """One evaluation, and the student's answers that it starts from."""

    evaluation: Evaluation
    own: tuple[Own, ...]
    fitted: bool = True
    """Every slip on the way to it is in a real fit, so none was picked to make this step easy."""

    @property
    def slips(self) -> list[str]:
        return [each.blamed or each.expectation.variable for each in self.own if not each.sound]

    @property
    def misread(self) -> bool:
        return any(each.misread for each in self.own)


@dataclass
class History:
    """One student's answers so far."""

    _own: dict[Quantity, list[Own]] = field(default_factory=dict)
    _memo: dict[Any, Any] = field(default_factory=dict)
    _charged: dict[str, str] = field(default_factory=dict)
    _made_up: set[Quantity] = field(default_factory=set)
    fits: list[Handed] = field(default_factory=list)

    def charge(self, mistake: str | None, variable: str) -> None:
        if mistake:
            self._charged.setdefault(mistake, variable)

    def paid_for(self, mistake: str) -> str | None:
        """The first answer that lost marks to this mistake."""
        return self._charged.get(mistake)

    def charged_at(self, mistake: str | None) -> str | None:
        """The same, for a mistake that is charged only once."""
        return self.paid_for(mistake) if mistake in CARRIED else None

    def answers(self) -> Iterator[Own]:
        """Those that differ from the key's."""
        return (own for each in self._own.values() for own in each)

    def record(self, own: Own, explained: bool = False) -> None:
        """`explained`: it earned credit or is a known mistake, so it was not picked to be easy."""
        step = own.expectation.as_input
        right = Evaluation().value(step).point
        if _same(own.value.point, right):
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

    def bases(self, answer: Quantity) -> Iterator[Basis]:
        """The key's own evaluations, then those from the student's answers: sound ones first."""
        yield from _workable(Basis(Evaluation(), ()), answer)
        starts = [start for start in self._starts(answer, {}) if start]
        starts.sort(key=lambda start: sum(not each.sound for each in start))
        fitted = self._made_up.isdisjoint(answer.tree)
        for start in starts:
            own = sorted(start, key=lambda each: answer_order(answer, each))
            values = {each.expectation.as_input: each.value for each in own}
            if len(values) == len(own):
                basis = Basis(Evaluation(values, {}, self._memo), tuple(own), fitted)
                yield from _workable(basis, answer)

    def _starts(
        self, step: Quantity, known: dict[Quantity, list[frozenset[Own]]]
    ) -> list[frozenset[Own]]:
        """Each earlier answer was either used as handed in, or worked out afresh."""
        if step not in known:
            starts: list[frozenset[Own]] = [frozenset()]
            if any(each in step.tree for each in self._own):
                for each in step.inputs.values():
                    below = self._starts(each, known)
                    starts = list(dict.fromkeys(a | b for a in starts for b in below))
                    if len(starts) > _MOST_BASES:
                        # Keep the likeliest: nearly all their own, or nearly none.
                        starts.sort(key=len)
                        starts = starts[: _MOST_BASES // 2] + starts[-_MOST_BASES // 2 :]
                starts = [frozenset([own]) for own in self._own.get(step, [])] + starts
            known[step] = starts
        return known[step]


def answer_order(answer: Quantity, own: Own) -> int:
    return list(answer.tree).index(own.expectation.as_input)


def _workable(start: Basis, answer: Quantity) -> Iterator[Basis]:
    for evaluation in start.evaluation.routes(answer):
        try:
            evaluation.value(answer)
        except Exception:
            # Another route need not apply, and a student's numbers need not make sense.
            continue
        yield Basis(evaluation, start.own, start.fitted)


def _same(own: Any, right: Any) -> bool:
    if isinstance(own, Fit):
        plain = ("family", "link", "terms", "categories", "n", "parameter_count")
        return (
            all(getattr(own, name) == getattr(right, name) for name in plain)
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
