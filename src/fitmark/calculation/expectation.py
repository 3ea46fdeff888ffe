"""One `expect`: a student's variable, what it should hold, and how it is marked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.calculation.rounding import Rule

LISTED, EXTRA, ON_THE_WAY = range(3)


@dataclass(frozen=True, eq=False)
class Suspect:
    """A mistake, and the steps at which it would be made."""

    places: tuple[tuple[Quantity, Mistake], ...]
    rank: int
    """LISTED, EXTRA or ON_THE_WAY. A lower rank is tried first."""
    at_the_end: bool
    """Its sentence can be said of the student's answer itself, and not of a step on the way."""

    @property
    def mistake(self) -> Mistake:
        return self.places[0][1]


@dataclass(eq=False)
class Expectation:
    variable: str
    answer: Quantity
    by_hand: bool = False
    weight: float = 1
    rule: Rule = field(default_factory=Rule)
    within: tuple[float, float] | None = None
    """An absolute and a relative distance, in place of the derived range."""
    partial: bool = True
    drop: Sequence[str] = ()
    prove: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    neighbours: list[Expectation] = field(default_factory=list, repr=False)
    """Every `expect` of the notebook in order, this one among them."""

    @cached_property
    def as_input(self) -> Quantity:
        """The step that later quantities get when they name this answer."""
        source = self.answer
        return Quantity(
            lambda answer: answer,
            {"answer": source},
            scale=source.scale,
            exact=source.exact,
            opaque=source.opaque,
            labels="answer",
            printed=source.printed,
            of_the_fit=source.of_the_fit,
            model=source.model,
            earlier=self,
        )

    @cached_property
    def earlier(self) -> list[Expectation]:
        """The answers that this one is built on."""
        return [step.earlier for step in self.answer.tree if step.earlier]

    @cached_property
    def suspects(self) -> list[Suspect]:
        last = _last_steps(self.answer)
        groups: dict[object, list[tuple[Quantity, Mistake]]] = {}
        for step in reversed(self.answer.tree):
            for each in (*step.mistakes, *(self.mistakes if step is self.answer else ())):
                # The same step, done for several entries, would go wrong in all of them.
                kind = (each.name, getattr(each.formula, "__code__", each), step in last)
                groups.setdefault(kind, []).append((step, each))

        found = []
        to_prove = set(self.prove).union(*(step.lists for step in last))
        for places in sorted(groups.values(), key=lambda places: places[0][0] not in last):
            step, each = places[0]
            if each.name in self.drop:
                continue
            rank = ON_THE_WAY if step not in last else EXTRA if each.extra else LISTED
            if each.name in to_prove:
                to_prove.remove(each.name)
                rank = LISTED
            direct = step in last or (rank == LISTED and "{given}" not in each.sentence)
            found.append(Suspect(tuple(places), rank, direct))
            if len(places) > 1:
                found += [Suspect((place,), ON_THE_WAY, False) for place in places]
        return found

    def check_names(self) -> None:
        if not self.drop and not self.prove:
            return
        mine = {each.name for step in self.answer.tree for each in step.mistakes}
        mine |= {each.name for each in self.mistakes}
        unknown = (set(self.drop) - TITLES.keys() | set(self.prove)) - mine
        if unknown:
            raise BadKey(
                f"{self.variable} has no mistake named {min(unknown)!r}. "
                f"It has: {', '.join(sorted(mine)) or 'none'}."
            )


def _last_steps(answer: Quantity) -> set[Quantity]:
    return {answer}.union(*(_last_steps(answer.inputs[name]) for name in answer.inherits))
