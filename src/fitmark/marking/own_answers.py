"""A student's earlier answers, as the starting point for a later one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value
from fitmark.marking.fits.own_tables import OwnTable


@dataclass(frozen=True, eq=False)
class Own:
    """An earlier answer, as the student gave it."""

    expectation: Expectation
    value: Value
    sound: bool
    """It was right by the key, so what follows from it is plainly right too."""
    fitted: bool = False
    """It is a fit of its own, or rightly worked from such fits, so it was not picked to be easy."""
    named: bool = False
    """It is a known mistake, so a later step that it happens to make easy still counts."""
    blamed: str | None = None
    """The answer at which it was misread, when the slip is not in this one."""
    owes: tuple[str, ...] = ()
    """Slips in it that the first answer to depend on them pays for. Each starts with its name."""
    as_printed: bool = False
    """In the units and reference levels of the student's own output."""


Misreading = Callable[[Quantity, Evaluation], dict[Quantity, Value]]
"""For an answer, the steps to which a number that the student has got wrong gives other values."""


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
