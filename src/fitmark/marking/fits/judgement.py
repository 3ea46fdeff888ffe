"""What marking learns about a student's model."""

from dataclasses import dataclass, field

from fitmark.answers import Fitted, NotFitted, Other, Value
from fitmark.calculation.quantity import Quantity
from fitmark.marking.fits import explanations
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.terms import Terms
from fitmark.models import Fit, Reference, Setup

_OF_THE_MEAN = {"coefficient", "ratio", "log-odds", "log-count", "rate"}


@dataclass(frozen=True, eq=False)
class Judgement:
    reference: Reference
    answer: Value
    findings: Findings = field(default_factory=dict)
    """Every difference from the key's model."""
    unsettled: str = ""
    """Why a person must judge it."""
    setup: Setup | None = None
    """The model that they fitted, in the key's terms and on their own rows."""
    terms: Terms | None = None
    own: Fit | None = None
    """Their estimates, right or wrong, in the key's units, reference levels and baseline.

    None when they cannot be made out; never None when accepted.
    """
    as_written: Fit | None = None
    """With their own units, reference levels and baseline, where those differ."""
    readings: tuple[Fit, ...] = ()
    """`own` on their own rows, and the ways to take a faulty fit for the right one."""
    robust: tuple[Fit, ...] = ()
    """`own` and `as_written`, with robust errors that the question did not ask for."""
    traced: bool = False
    """Its family, link, rows and columns are all known."""
    mean_traced: bool = False
    """So are its link, rows and columns, which give the mean whatever the variance is."""

    def follows(self, answer: Quantity) -> bool:
        """Whatever way the student worked this out from their fit, it can be worked out here."""
        if "number-as-factor" in self.findings:
            # A factor has no one slope, and any of its coefficients may be taken for it.
            return False
        if {each.scale for each in (answer, *answer.inputs.values())} & _OF_THE_MEAN:
            return self.traced or self.mean_traced
        # Another family has residuals and statistics of its own.
        return self.traced and (not self.setup or self.setup.family is self.reference.setup.family)

    @property
    def accepted(self) -> bool:
        return not (self.findings or self.unsettled)

    @property
    def is_a_fit(self) -> bool:
        if isinstance(self.answer, Other):
            return self.answer.why in ("other_model", "too_large")
        return isinstance(self.answer, Fitted) or bool(fits_in(self.answer))

    @property
    def mistakes(self) -> list[str]:
        """The most basic first."""
        return explanations.in_order(self.findings)

    @property
    def mistake(self) -> str | None:
        return next(iter(self.mistakes), None)

    @property
    def message(self) -> str:
        """Markdown for the student. It holds no expected value."""
        by_scikit_learn = isinstance(self.answer, Fitted) and self.answer.scikit_learn
        return self.unsettled or explanations.explain(
            self.findings, self.reference, by_scikit_learn
        )

    @property
    def given(self) -> str:
        """What they handed in, as short plain text. Untrusted."""
        text = _describe(self.answer)
        return text if len(text) <= 200 else text[:199] + "…"


def _describe(answer: Value) -> str:
    if isinstance(answer, Fitted):
        link = f" ({answer.link} link)" if answer.link else ""
        rows = f" on {answer.n:,} rows" if answer.n else ""
        return f"{answer.type}{link}{rows}: {', '.join(answer.names)}"
    if isinstance(answer, NotFitted):
        forms = {"model": "{}, not fitted", "method": "the method {}", "summary": "a summary"}
        return forms[answer.what].format(answer.type)
    if parts := fits_in(answer):
        return " and ".join(map(_describe, parts))
    return f"a value of type {answer.type if isinstance(answer, Other) else type(answer).__name__}"


def fits_in(answer: Value) -> list[Fitted]:
    """The items of a list or dictionary of fits."""
    items = list(answer.values()) if isinstance(answer, dict) else answer
    is_fits = isinstance(items, (list, tuple)) and all(isinstance(each, Fitted) for each in items)
    return list(items) if is_fits else []  # type: ignore[arg-type]
