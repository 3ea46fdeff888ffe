"""Finds numbers that are wrong for a student's variant and right for another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fitmark.assignments.keys import Ranges, answer_name
from fitmark.results import QuestionResult

REPORT_BELOW = 0.05


@dataclass(frozen=True)
class Lookalike:
    variant: int
    variables: tuple[str, ...]
    wrong: int
    chance: float


def wrong_numbers(results: Sequence[QuestionResult]) -> dict[str, float]:
    """Steps that follow through are left out: they would count one coincidence twice."""
    return {
        answer_name(result.notebook, result.id, part.variable): part.number
        for result in results
        for part in result.parts
        if part.number is not None and part.outcome in ("wrong", "mistake")
    }


def find_lookalike(
    wrong: Mapping[str, float], own: int, pool: Mapping[int, Ranges]
) -> Lookalike | None:
    """The other variant that best explains the wrong numbers, if chance is unlikely to."""
    wrong = {
        name: number
        for name, number in wrong.items()
        if all(name in ranges for ranges in pool.values()) and not _within(number, pool[own][name])
    }
    found = []
    for variant, ranges in pool.items():
        names = [name for name, number in wrong.items() if _within(number, ranges[name])]
        if len(names) < 2:
            continue
        chances = [_chance_of_landing(name, ranges[name], pool) for name in wrong]
        # Any of the other variants could have been the one that matched.
        chance = min(1.0, (len(pool) - 1) * _at_least(len(names), chances))
        variables = tuple(name.rpartition("/")[2] for name in names)
        found.append(Lookalike(variant, variables, len(wrong), chance))
    best = min(found, key=lambda each: each.chance, default=None)
    return best if best and best.chance < REPORT_BELOW else None


def _within(number: float, accepted: tuple[float, float]) -> bool:
    return accepted[0] <= number <= accepted[1]


def _chance_of_landing(
    name: str, accepted: tuple[float, float], pool: Mapping[int, Ranges]
) -> float:
    """Cautiously takes a stray number to be as plausible as some variant's right answer."""
    middles = [sum(ranges[name]) / 2 for ranges in pool.values()]
    return sum(_within(middle, accepted) for middle in middles) / len(middles)


def _at_least(count: int, chances: Sequence[float]) -> float:
    exactly = [1.0]
    for chance in chances:
        missed, hit = [*exactly, 0.0], [0.0, *exactly]
        exactly = [a * (1 - chance) + b * chance for a, b in zip(missed, hit, strict=True)]
    return sum(exactly[count:])
