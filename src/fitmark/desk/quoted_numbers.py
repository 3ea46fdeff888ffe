"""Finds the numbers in a written answer, and says which of the student's own each one is."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

import msgspec

from fitmark.reports.own_numbers import OwnFit, OwnNumber, OwnNumbers

MAX_NUMBERS = 60
"""In one answer. Later ones are not checked."""

_NUMBER = re.compile(
    r"(?<![\w.^])(?<!\d,)(?P<sign>[-−–](?=[\d.]))?"
    r"(?P<digits>[1-9]\d{0,2}(?:,\d{3}){1,4}(?!\d)(?:\.\d{1,17})?|\d{1,15}(?:[.,]\d{1,17})?|\.\d{1,17})"
    r"(?:[eE](?P<power>[-+]?\d{1,2}))?(?![\d_]|\.\d|st\b|nd\b|rd\b|th\b)"
    r"(?:(?P<percent>\s?(?:\\?%|per ?cent\b)| percentage points?\b)"
    r"| (?:in|out of|per)(?: every)? "
    r"(?P<base>[1-9]\d{0,2}(?:,\d{3}){1,2}|[1-9]\d{0,6})(?![.,]?\d))?"
)
_A_LABEL = re.compile(r"\b(question|part|step|figure|table|model|section|week|cell) $", re.I)
_A_LEVEL = re.compile(r"\s*(confidence|CI\b|interval|(significance )?level)", re.I)
_A_BOUND = re.compile(r"\bp(-value)?s?( is| of)?\s*(<|>|≤|≥|below|above|under|less than)\s*$", re.I)
_A_PERCENTAGE = re.compile(r"rate|pct|per_?cent|change|share", re.I)
_SCALES = {
    "percent": "percentage change",
    "cumulative": "cumulative probability",
    "criterion": "information criterion",
    "z": "z statistic",
}
_RATIOS = {"logit": "odds ratio", "log": "rate ratio"}
_CONSTANTS = ("Intercept", "const")
_Z95 = NormalDist().inv_cdf(0.975)


class NumberCheck(msgspec.Struct, frozen=True):
    quoted: str
    finding: str
    """Plain text, such as "their percentage change"."""
    tone: str
    """"own", "slip" (their own, from an answer that lost marks), "given" or "none"."""
    source: str = ""
    """Where it comes from, and its value there."""


@dataclass(frozen=True)
class _Quoted:
    text: str
    value: float
    unit: float
    """Of its last digit."""
    form: str
    """"plain", "percent", or "share" for "1 in 8"."""
    signed: bool = False
    base: float = 1

    @property
    def is_whole(self) -> bool:
        return self.form == "plain" and self.unit == 1

    @property
    def is_precise(self) -> bool:
        """It has three figures or more."""
        return abs(self.value) / self.unit >= 99.5

    def rounds(self, value: float) -> bool:
        # Prose says "falls by 17%" for -17.
        value = value if self.signed else abs(value)
        if self.form == "share" and self.value == 1 and 0 < value < 1:
            return abs(1 / value - self.base) <= 0.5
        return abs(value * self.base - self.value) <= self.unit * 0.500001


@dataclass(frozen=True)
class _Candidate:
    value: float
    finding: str
    source: str
    question: str = ""
    percent: bool | None = False
    """Whether `value` is a percentage. None when it may be quoted either way."""


@dataclass
class Evidence:
    """All that a number in one student's prose could have come from."""

    own: OwnNumbers = field(default_factory=OwnNumbers)
    lost: Collection[str] = ()
    """The questions on which they lost marks."""
    asked: str = ""
    """This question's prompt, and the values that the notebook gave this student."""
    printed: str = ""
    """What their own cells printed."""


def check_numbers(prose: str, evidence: Evidence) -> list[NumberCheck]:
    quoted = list(dict.fromkeys(_read(prose)))[:MAX_NUMBERS]
    if not quoted:
        return []
    answers = [each for answer in evidence.own.answers for each in _from_answer(answer)]
    answers.sort(key=lambda each: (each.source.startswith("from "), each.question in evidence.lost))
    estimates = [each for fit in evidence.own.fits for each in _estimates(fit)]
    inference = [each for fit in evidence.own.fits for each in _inference(fit)]
    given = {(each.value, each.form) for each in _read(evidence.asked)}
    checks: dict[_Quoted, NumberCheck] = {}
    inputs: dict[_Quoted, NumberCheck] = {}
    for number in quoted:
        others = [each for each in quoted if each is not number and each.form != "share"]
        worked = {c: x for x in others for fit in evidence.own.fits for c in _at(fit, x.value)}
        if found := _match(number, [*answers, *estimates, *worked, *inference]):
            checks[number] = _own(number, found, evidence)
            if x := worked.get(found):
                inputs[x] = NumberCheck(x.text, f"the value used for {number.text}", "given")
    for number in quoted:
        own = checks.get(number)
        is_given = {(number.value, number.form), (number.value, "percent")} & given
        # A round number that the student was given beats one that they happen to round to.
        if is_given and not (own and number.is_precise and number.unit < 0.1):
            also = f"or {own.finding}, {own.source}" if own else ""
            checks[number] = NumberCheck(number.text, "given in the questions", "given", also)
        elif not own and (rest := inputs.get(number) or _rest(number, evidence)):
            checks[number] = rest
    return [checks[number] for number in quoted if number in checks]


def _read(text: str) -> Iterator[_Quoted]:
    for found in _NUMBER.finditer(text):
        before, after = text[max(0, found.start() - 24) : found.start()], text[found.end() :][:24]
        is_convention = _A_BOUND.search(before) or (found["percent"] and _A_LEVEL.match(after))
        if is_convention or _A_LABEL.search(before):
            continue
        digits = found["digits"]
        thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits)
        digits = digits.replace(",", "" if thousands else ".")
        power = int(found["power"] or 0)
        value = float(digits) * 10.0**power * (-1 if found["sign"] else 1)
        unit = 10.0 ** (power - len(digits.partition(".")[2]))
        form = "percent" if found["percent"] else "share" if found["base"] else "plain"
        base = float(found["base"].replace(",", "")) if found["base"] else 1
        yield _Quoted(found[0], value, unit, form, bool(found["sign"]), base)


def _match(number: _Quoted, candidates: Sequence[_Candidate]) -> _Candidate | None:
    for each in candidates:
        if each.percent is not None and each.percent != (number.form == "percent"):
            continue
        # "One" or "two" is too rough to be a rounding of anything in particular.
        rough = number.is_whole and abs(number.value) < 3
        if each.value == number.value if rough else number.rounds(each.value):
            return each
    return None


def _own(number: _Quoted, found: _Candidate, evidence: Evidence) -> NumberCheck:
    value = f"{found.value:.5g}".replace("-", "−") + ("%" if found.percent else "")
    slip = found.question in evidence.lost
    source = f"{value} {found.source}" + (", which lost marks" if slip else "")
    return NumberCheck(number.text, found.finding, "slip" if slip else "own", source)


def _rest(number: _Quoted, evidence: Evidence) -> NumberCheck | None:
    if number.is_whole and abs(number.value) < 3:
        return None
    # A summary table holds so many numbers that only a precise one can be traced to it.
    if number.is_precise:
        scales = (1, 100) if number.form == "percent" else (1,)
        for printed in _read(evidence.printed):
            if any(number.rounds(printed.value * scale) for scale in scales):
                return NumberCheck(number.text, "in their output", "own", printed.text)
    return NumberCheck(number.text, "matches nothing of theirs", "none")


def _from_answer(answer: OwnNumber) -> Iterator[_Candidate]:
    value, scale, question = answer.value, answer.scale, answer.question
    name = answer.variable + (f" ({answer.entry})" if answer.entry else "")
    finding = f"their {_SCALES.get(scale, scale) or 'answer'}"
    is_percentage = scale == "percent" or (not scale and _A_PERCENTAGE.search(answer.variable))
    yield _Candidate(value, finding, f"in {name}", question, None if is_percentage else False)
    if scale in ("", "probability", "cumulative", "p-value") and 0 < abs(value) <= 1:
        yield _Candidate(100 * value, finding, f"in {name}", question, percent=True)
    if scale == "ratio":
        yield _Candidate(
            100 * (value - 1), "their percentage change", f"from {name}", question, percent=True
        )


def _estimates(fit: OwnFit) -> Iterator[_Candidate]:
    for term, b in zip(fit.terms, fit.coefficients, strict=False):
        where = f"for {term} in {fit.variable}", fit.question
        yield _Candidate(b, "their coefficient", *where)
        if term not in _CONSTANTS:
            yield from _ratios(fit, b, *where)


def _inference(fit: OwnFit) -> Iterator[_Candidate]:
    for term, b, error in zip(fit.terms, fit.coefficients, fit.errors, strict=False):
        where = f"for {term} in {fit.variable}", fit.question
        yield _Candidate(error, "their standard error", *where)
        yield _Candidate(b / error, "their z statistic", *where)
        yield _Candidate(2 * NormalDist().cdf(-abs(b / error)), "their p-value", *where)
        for limit in (b - _Z95 * error, b + _Z95 * error):
            yield _Candidate(limit, "an end of their 95% interval", *where)
            if fit.link in _RATIOS and abs(limit) < 30:
                yield _Candidate(math.exp(limit), "an end of their 95% interval", *where)


def _ratios(fit: OwnFit, log: float, source: str, question: str) -> Iterator[_Candidate]:
    if fit.link in _RATIOS and abs(log) < 30:
        yield _Candidate(math.exp(log), f"their {_RATIOS[fit.link]}", source, question)
        change = 100 * math.expm1(log)
        yield _Candidate(change, "their percentage change", source, question, percent=True)


def _at(fit: OwnFit, x: float) -> Iterator[_Candidate]:
    """What a fit with one predictor gives at `x`, or for a step of `x`."""
    estimates = dict(zip(fit.terms, fit.coefficients, strict=False))
    constants = [estimates.pop(name) for name in _CONSTANTS if name in estimates]
    if len(estimates) != 1:
        return
    ((term, slope),) = estimates.items()
    if constants and abs(eta := constants[0] + slope * x) < 30:
        where = f"from {fit.variable} at {term} = {x:g}", fit.question
        if fit.family == "binomial" and fit.link in ("logit", "probit"):
            p = 1 / (1 + math.exp(-eta)) if fit.link == "logit" else NormalDist().cdf(eta)
            # Far outside the data every curve is at 0 or 1.
            if 0.005 < p < 0.995:
                yield _Candidate(p, "their probability", *where)
                yield _Candidate(100 * p, "their probability", *where, percent=True)
        elif fit.link == "log":
            yield _Candidate(math.exp(eta), "their expected count", *where)
    if x.is_integer() and x > 1:
        source = f"for a step of {x:g} in {term}, from {fit.variable}"
        yield from _ratios(fit, slope * x, source, fit.question)
