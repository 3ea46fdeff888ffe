"""What students are told, other than the sentences of particular mistakes. All of it is Markdown.

Nothing here may hold an expected value, and a student's own text goes through `plain`.
"""

from collections.abc import Sequence

from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.worked_solution import in_words, plain
from fitmark.marking.parsing import Parsed, short

CORRECT = "Correct."
WRONG = "This is not the right value, and it is not one of the usual slips. Check each step."
WRONG_CHOICE = "That is not the right choice."
KEY_ERROR = "This question could not be marked automatically. Your instructor will look at it."

UNREADABLE = ("unreadable", TITLES["unreadable"])
NOT_BY_HAND = ("not-by-hand", TITLES["not-by-hand"])
ROUNDED_TOO_FAR = (
    "rounded-too-far",
    TITLES["rounded-too-far"],
    "You have kept too few digits for this to be checked. Keep as many as the rounding rule asks.",
)
ROUNDED_TOO_EARLY = (
    "rounded-too-early",
    TITLES["rounded-too-early"],
    "The method looks right, but a number was rounded too far along the way, and the error grew. "
    "Keep full precision until the last step.",
)
OWN_CODING = (
    "own-coding",
    TITLES["own-coding"],
    "Your fit is sound, but its baseline, reference level or units differ from the question's. "
    "Convert what you read from it, or refit it as the question has it.",
)


def _variables(names: Sequence[str]) -> str:
    return in_words([f"`{name}`" for name in dict.fromkeys(names)])


def follow_through(slips: Sequence[str]) -> str:
    return (
        f"This follows correctly from your own {_variables(slips)}, so it earns full marks. "
        "The earlier slip is not charged again."
    )


def repeated(variables: Sequence[str]) -> str:
    return (
        f"This has the same slip as your {_variables(variables)} and is otherwise right, so it "
        "earns full marks. The slip is not charged again."
    )


def nothing_to_do(slips: Sequence[str]) -> str:
    return (
        f"This agrees with your own {_variables(slips)}, but that leaves nothing to work out "
        "here, so it cannot earn the marks for this step."
    )


def from_own(slips: Sequence[str]) -> str:
    return f" This was checked against your own {_variables(slips)}." if slips else ""


def mistake(sentence: str, given: Parsed, at_the_end: bool) -> str:
    if not at_the_end:
        return "A step on the way went wrong. " + sentence.replace("{given}", "The number you used")
    shown = "Your answer" if given.number is None else short(given.number, 3).replace("-", "−")
    return sentence.replace("{given}", shown if sentence.startswith("{given}") else shown.lower())


def entries(right: int, count: int, wrong: Sequence[str]) -> str:
    if not right:
        return "None of the entries is right. Check each step."
    which = f" Check {in_words([plain(name) for name in wrong])}." if 0 < len(wrong) <= 6 else ""
    return f"{right:,} of the {count:,} entries {'is' if right == 1 else 'are'} right.{which}"


def unreadable(variable: str, why: str) -> str:
    return f"`{variable}` could not be read, because it {plain(why)}."


def wrong_size(given: Sequence[int], wanted: Sequence[int]) -> str:
    def size(shape: Sequence[int]) -> str:
        shape = [n for n in shape if n != 1]
        if len(shape) > 1:
            return f"a table of {' by '.join(map(str, shape))}"
        return f"{shape[0]:,} numbers" if shape else "one number"

    return f"holds {size(given)}, and the question asks for {size(wanted)}"


def unanswered(variable: str) -> str:
    return f"`{variable}` was not given a value."


def failed(variable: str, failure: str, missing: str | None) -> str:
    if missing:
        return (
            f"`{variable}` has no value, because your code for it needs `{missing}`, an earlier "
            "answer that is missing. Any value there would have let this step be marked."
        )
    return f"`{variable}` has no value, because your code stopped. {plain(failure[:300])}"


def not_by_hand(shortcut: str) -> str:
    return (
        f"This value comes from `{shortcut}`, and the question asks you to work it out by hand. "
        f"Write out the formula yourself. Using `{shortcut}` to check it costs nothing."
    )


def ticks(wrongly: Sequence[tuple[str, str]], missed: int, hints: Sequence[str]) -> str:
    lines = [f"Option {plain(option)} does not hold. {why}".strip() for option, why in wrongly]
    if missed:
        lines.append(" ".join(["You have left out something that is true.", *hints]))
    return " ".join(lines)
