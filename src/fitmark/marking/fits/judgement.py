"""What marking learns about a student's model."""

from dataclasses import dataclass

from fitmark.models import Fit


@dataclass(frozen=True, eq=False)
class Judgement:
    accepted: bool
    given: str
    """What they handed in, as short plain text. Untrusted."""
    message: str = ""
    """Markdown for the student, on every difference found. It holds no expected value."""
    mistake: str | None = None
    """The first difference's stable name. None when accepted, or when it is no model at all."""
    title: str | None = None
    own: Fit | None = None
    """Their estimates, right or wrong, in the key's units, reference levels and baseline.

    None when they cannot be made out; never None when accepted.
    """
    as_written: Fit | None = None
    """Their estimates as their own output shows them, when that differs from `own`.

    It has their units, reference levels and baseline. For categories in the wrong order it has
    the key's labels on their positions.
    """
    on_own_rows: Fit | None = None
    """`own`, on the rows that they kept, when they dropped some and those can be made out."""
    readings: tuple[Fit, ...] = ()
    """Other ways to read a faulty fit: unaware of its baseline, or a number as a factor."""
    mistakes: tuple[str, ...] = ()
    """The name of every difference found."""


@dataclass(frozen=True)
class Proof:
    """How one mistaken fit was judged."""

    mistake: str
    title: str
    rejected: bool
    named: str | None

    @property
    def holds(self) -> bool:
        return self.rejected and self.named == self.mistake
