"""Which mistake, if any, a wrong number is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import LONGEST_COPIED, Evaluation
from fitmark.calculation.expectation import EXTRA, LISTED, ON_THE_WAY, Expectation, Suspect
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.quantity import Value
from fitmark.calculation.rounding import digit
from fitmark.marking import general_slips, misplaced_numbers, sentences, step_slips
from fitmark.marking.follow_through import History
from fitmark.marking.own_answers import Basis
from fitmark.marking.parsing import Parsed, arrangements, typed_unit
from fitmark.marking.tolerance import accepted_range, match

# How students round when they round too much: to a few decimals, or a few digits.
_COARSE: list[Callable[[Any], Any]] = [
    *(partial(np.full_like, fill_value=10.0**-places) for places in (4, 3, 2)),
    *(partial(digit, place=place) for place in (3, 2)),
]
# Slips deep in the working are sought only from the likeliest starting points.
_MOST_RETRACED = 4
# How far two sound optimisers differ, and how far four-digit working moves a result.
_SAME, _NEAR = 2e-6, 3e-4
# Within this of the right value, an unrounded answer is not taken for any mistake.
_AS_RIGHT = 2e-5
_UNROUNDED = 6


@dataclass(frozen=True)
class Diagnosis:
    name: str
    title: str
    sentence: str
    basis: Basis
    place: int = 0
    """Which of the places where the mistake can land."""
    agrees: bool = True
    """It gives every digit of the answer, and does not merely come within its own range."""


def slipped(suspect: Suspect, expectation: Expectation, evaluation: Evaluation) -> list[Evaluation]:
    """The evaluation with this mistake made, once for each place where it can land."""

    def work_out() -> list[Evaluation]:
        answer = expectation.answer
        right, live = evaluation.value(answer).point, evaluation.steps(answer)
        found = []
        for place in count():
            mistaken = evaluation
            for step, mistake in suspect.places:
                if (
                    step in live
                    and _point(evaluation.with_slip(step, mistake, place), step) is not None
                ):
                    mistaken = mistaken.with_slip(step, mistake, place)
            if mistaken is evaluation:
                break
            point = _point(mistaken, answer)
            # A slip in another entry of a vector may leave this one as it was.
            untouched = suspect.places[0][0] is not answer and _close(point, right)
            if point is not None and not untouched:
                found.append(mistaken)
        return found

    return evaluation.remember(expectation.answer, suspect, work_out)


def _point(evaluation: Evaluation, step: Any) -> Any:
    try:
        return evaluation.value(step).point
    except Exception:
        return None


def _close(a: Any, b: Any) -> bool:
    return a is not None and a.shape == b.shape and bool((abs(a - b) <= 1e-11 * abs(b)).all())


def fits(given: Parsed, expectation: Expectation, evaluation: Evaluation) -> bool:
    found = match(given, expectation, evaluation)
    return found is not None and found.share == 1


def diagnose(given: Parsed, expectation: Expectation, bases: list[Basis]) -> Diagnosis | None:
    """The one mistake that the answer fits. Proved mistakes are tried before extra ones."""
    too_far = list(_rounded_too_far(given, expectation, bases))
    roughly: list[Diagnosis] = []
    for rank in (LISTED, EXTRA, ON_THE_WAY):
        found = list(_mistakes(given, expectation, bases, rank)) + too_far * (rank != ON_THE_WAY)
        roughly = roughly or found
        if agreeing := [each for each in found if each.agrees]:
            # A few digits agree with too much for the rest to be ruled out.
            roughly = agreeing if _digits(given) >= 4 else roughly
            break
    # A slip that needs no earlier one is the plainer account of the same number.
    if all(each.agrees for each in roughly) and _digits(given) >= _UNROUNDED:
        roughly = [each for each in roughly if not each.basis.slips] or roughly
    if roughly:
        # Slips on the way that give every digit of an unrounded answer are one calculation.
        same = rank == ON_THE_WAY and roughly[0].agrees and _digits(given) >= _UNROUNDED
        alone = same or len({each.name for each in roughly}) == 1
        return roughly[0] if alone and not (too_far and _is_one_digit(given)) else None
    return next(_rounded_too_early(given, expectation, bases), None)


def is_plainly_a_mistake(given: Parsed, expectation: Expectation, basis: Basis) -> bool:
    """An unrounded answer that has every digit of a listed mistake, and not of the right value.

    `verify` proves the two apart for the key's numbers, but a student's can bring them together.
    """
    right = basis.evaluation.value(expectation.answer)
    if _digits(given) < _UNROUNDED or _agrees(given, right, expectation, _AS_RIGHT):
        return False
    return any(each.agrees for each in _mistakes(given, expectation, [basis], LISTED))


def general_slip(
    given: Parsed,
    expectation: Expectation,
    bases: list[Basis],
    history: History,
    rival: Diagnosis | None,
) -> Diagnosis | None:
    """The one general slip that explains the answer better than anything else does."""
    digits = _digits(given)
    is_column = given.numbers.size > LONGEST_COPIED
    if (rival and rival.agrees) or (digits < 2 and not is_column):
        return None
    found: list[tuple[Diagnosis, Any]] = []

    def consider(landings: Iterable[general_slips.Landing], basis: Basis, within: float) -> None:
        right = basis.evaluation.value(expectation.answer).point
        for name, sentence, value in landings:
            point = value.point
            if not isinstance(point, (float, np.ndarray)) or np.shape(point) != np.shape(right):
                continue
            if isinstance(point, float) and abs(point - given.numbers).min() > 1e-3 * abs(point):
                continue
            if _close(point, right) or not _agrees(given, value, expectation, within, digits >= 4):
                continue
            # Two slips that land on the very same number are one calculation.
            if not any(np.allclose(point, other, rtol=_SAME, atol=0) for _, other in found):
                said = sentences.mistake(sentence, given, at_the_end=True)
                agrees = _agrees(given, value, expectation)
                found.append((Diagnosis(name, TITLES[name], said, basis, agrees=agrees), point))

    likeliest = bases if len(bases) <= _MOST_RETRACED else [*bases[:2], *bases[-2:]]
    for basis in likeliest:
        landings = general_slips.landings(expectation, basis, history)
        consider(landings, basis, _NEAR if digits >= 4 else 1e-9)
    # A fraction such as 2/3 has many digits, and many ways to it.
    simple = given.number is not None and _is_simple(given.number)
    for basis in likeliest if digits >= _UNROUNDED and not simple else ():
        if not any(each.agrees for each, _ in found):
            consider(misplaced_numbers.landings(expectation, basis.evaluation), basis, _SAME)
        if not any(each.agrees for each, _ in found):
            consider(step_slips.landings(expectation, basis.evaluation, history), basis, _SAME)
    best = [each for each, _ in found if each.agrees]
    best = best or [each for each, _ in found if not rival]
    if len({each.sentence for each in best}) != 1 or best[0].name in expectation.drop:
        return None
    # Such as two named mistakes, between which `diagnose` would not choose.
    ranks = (LISTED, EXTRA, ON_THE_WAY)
    others = [each for rank in ranks for each in _mistakes(given, expectation, bases, rank)]
    others += _rounded_too_far(given, expectation, bases)
    return None if any(each.agrees or not best[0].agrees for each in others) else best[0]


def _is_simple(number: float) -> bool:
    fraction = Fraction(number).limit_denominator(12)
    return abs(number) < 10 and abs(fraction - number) < 1e-9


def _digits(given: Parsed) -> int:
    """The most significant digits in any of the first entries."""
    numbers = given.numbers.ravel()[:LONGEST_COPIED]
    numbers = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return int(np.log10(np.max(numbers / typed_unit(numbers), initial=1) + 0.5)) + 1


def _agrees(
    given: Parsed, value: Value, expectation: Expectation, within: float = _SAME, typed: bool = True
) -> bool:
    for each in arrangements(given, value, expectation.answer):
        numbers, point = each.numbers, value.point
        if expectation.answer.any_order and np.ndim(point) == 1 and not each.by_label:
            numbers, point = np.sort(numbers), np.sort(point)
        slack = within * np.abs(point)
        if typed and numbers.size <= LONGEST_COPIED and np.isfinite(numbers).all():
            slack = np.maximum(slack, 0.5001 * np.minimum(typed_unit(numbers), digit(numbers, 4)))
        if np.all(np.abs(numbers - point) <= slack) and np.isfinite(point).all():
            return True
    return False


def _mistakes(
    given: Parsed, expectation: Expectation, bases: list[Basis], rank: int
) -> Iterator[Diagnosis]:
    if given.number == 0 and expectation.answer.scale == "p-value":
        return
    for suspect in expectation.suspects:
        if suspect.rank != rank:
            continue
        found: list[Diagnosis] = []
        for basis in bases[: _MOST_RETRACED if rank == ON_THE_WAY else None]:
            for place, landing in enumerate(slipped(suspect, expectation, basis.evaluation)):
                if fits_safely(given, expectation, landing):
                    slip = suspect.mistake
                    said = sentences.mistake(slip.sentence, given, suspect.at_the_end)
                    agrees = _agrees(given, landing.value(expectation.answer), expectation)
                    found.append(Diagnosis(slip.name, slip.title, said, basis, place, agrees))
            if any(each.agrees for each in found):
                break
        yield from sorted(found, key=lambda each: not each.agrees)[:1]


def fits_safely(given: Parsed, expectation: Expectation, evaluation: Evaluation) -> bool:
    try:
        return _is_near(given, expectation, evaluation) and fits(given, expectation, evaluation)
    except Exception:
        # A faulty mistake changes no mark, and `verify` reports it.
        return False


def _is_near(given: Parsed, expectation: Expectation, evaluation: Evaluation) -> bool:
    """Spares working out a range for a mistake that lands nowhere near the answer."""
    if expectation.answer.scale == "p-value":
        return True
    point = np.ravel(evaluation.value(expectation.answer).point)
    numbers = given.numbers.ravel()
    if point.size > LONGEST_COPIED:
        return True
    low, high = accepted_range(expectation, Evaluation())
    reach = 0.2 * np.abs(point) + 10 * np.max(high - low)
    return bool((np.abs(numbers[:, None] - point) <= reach).any(axis=0).all())


def _is_one_digit(given: Parsed) -> bool:
    """Such as 0.5, which is as likely a guess as a rounding."""
    return (
        given.number is not None
        and abs(given.number) < 1
        and round(given.number, 1) == given.number
    )


def _candidates(given: Parsed, expectation: Expectation, basis: Basis) -> Iterator[Any]:
    answer = expectation.answer
    if not answer.exact and expectation.within is None and given.numbers.size <= LONGEST_COPIED:
        for each in arrangements(given, basis.evaluation.value(answer), answer):
            if np.isfinite(each.numbers).all() and np.any(each.numbers):
                yield each.numbers


def _rounded_too_far(
    given: Parsed, expectation: Expectation, bases: list[Basis]
) -> Iterator[Diagnosis]:
    for basis in bases:
        point = basis.evaluation.value(expectation.answer).point
        if _is_rounded_column(given.numbers.ravel(), np.ravel(point)):
            yield Diagnosis(*sentences.ROUNDED_TOO_FAR, basis)
            return
        for numbers in _candidates(given, expectation, basis):
            unit = np.where(numbers == 0, typed_unit(numbers).max(), typed_unit(numbers))
            meant = np.any(unit < 1) or np.any(np.abs(numbers) >= 10)
            if meant and np.all(np.abs(numbers - point) <= unit * 0.5001):
                yield Diagnosis(*sentences.ROUNDED_TOO_FAR, basis)
                return


def _is_rounded_column(numbers: np.ndarray, point: np.ndarray) -> bool:
    if numbers.size != point.size or point.size <= LONGEST_COPIED:
        return False
    return any(
        np.allclose(numbers, numbers.round(places), rtol=0, atol=1e-9)
        and np.abs(numbers - point).max() <= 0.51 * 10.0**-places
        for places in (1, 2, 3, 4)
    )


def _is_bare(result: Any) -> bool:
    """Rounding a slope to 0 leaves 0, a half or 1, which anyone might guess."""
    return bool(np.all(abs(2 * result - np.round(2 * result)) < 1e-6))


def _rounded_too_early(
    given: Parsed, expectation: Expectation, bases: list[Basis]
) -> Iterator[Diagnosis]:
    answer = expectation.answer
    if all(each.opaque or each.exact for each in answer.inputs.values()):
        return
    for basis in bases[:_MOST_RETRACED]:
        for numbers in _candidates(given, expectation, basis):
            slack = np.minimum(typed_unit(numbers), digit(numbers, 2)) / 2 + 1e-4 * np.abs(numbers)
            for unit in _COARSE:
                for only_read in (True, False):
                    try:
                        result = basis.evaluation.rounded(answer, unit, only_read)
                    except Exception:
                        continue
                    if (abs(numbers - result) <= slack).all() and not _is_bare(result):
                        yield Diagnosis(*sentences.ROUNDED_TOO_EARLY, basis, agrees=False)
