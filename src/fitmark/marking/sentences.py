"""What students are told, other than the sentences of particular mistakes. All of it is Markdown.

Nothing here may hold an expected value, and a student's own text goes through `plain`.
"""

import re
from collections.abc import Sequence

from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.worked_solution import in_words, plain
from fitmark.marking.parsing import Parsed, short

CORRECT = "Correct."
WRONG = "This is not the right value, and it is not one of the usual slips. Check each step."
WRONG_CHOICE = "That is not the right choice."
KEY_ERROR = "This question could not be marked automatically. Your instructor will look at it."
IN_OWN_WORDS = "This is in your own words, so your instructor will read it."
BARE_LETTER = (
    "A letter needs quotes round it, or Python takes it for a variable. That costs nothing."
)
SYNTAX_ERROR = "Your cell has a syntax error further down, which costs nothing here."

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
# What a library's error says; the mistake, if it is one with a name; and what to do about it.
_LIBRARY_ERRORS = [
    (
        "endog has evaluated to an array with multiple columns",
        "outcome-not-numeric",
        "statsmodels needs the outcome as numbers, and yours is text or True/False. Make it 0 and "
        "1 with `.astype(int)`, or number the categories from 0 with `.map({...})`.",
    ),
    (
        "endog must be in the unit interval",
        "outcome-not-numeric",
        "The outcome of a binary model must be coded 0 and 1.",
    ),
    (
        "should not be a constant in the model",
        "constant-in-ordinal",
        "The cutpoints take the place of an intercept. Leave out `add_constant`, and keep one "
        "level of each factor out of its dummies. In a formula, write neither `0 +` nor `- 1`.",
    ),
    (
        "cast to numpy dtype of object|could not convert string to float",
        None,
        "The outcome or a predictor is text, or True/False among numbers. Code it as numbers: "
        "`pd.get_dummies` needs `dtype=float`.",
    ),
    (
        "Only ordered [Pp]andas Categorical",
        None,
        "Give the outcome its order, with `pd.Categorical(..., categories=[...], ordered=True)`.",
    ),
    (
        "Singular matrix",
        None,
        "One predictor repeats the others, or separates the outcomes. Keep one level of each "
        "factor out of its dummies.",
    ),
    (
        r"'(\w*Logit|GLM|OLS|Poisson|NegativeBinomial|OrderedModel)' object has no attribute",
        None,
        "That model has not been fitted. Call `.fit()`, and keep what it returns.",
    ),
]


def _variables(names: Sequence[str]) -> str:
    return in_words([f"`{name}`" for name in dict.fromkeys(names)])


def follow_through(slips: Sequence[str]) -> str:
    return (
        f"This follows correctly from your own {_variables(slips)}, so it earns full marks. "
        "The earlier slip is not charged again."
    )


def not_followed(variable: str) -> str:
    return (
        f"This rests on your own `{variable}`, from which it could not be worked out again. "
        "A person will mark it, so that the earlier slip is not charged twice."
    )


def shares_a_slip(variable: str) -> str:
    return (
        f"This shares some working with your `{variable}`, so it may have the very same slip. "
        "A person will mark it, so that one slip is not charged twice."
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
    names = in_words([plain(name) for name in wrong]) if 0 < len(wrong) <= 6 else ""
    if set(wrong) <= {"lower", "upper"}:
        names = names and f"the {names} limit"
    elif names and not names.startswith("entry "):
        names = f"the {'entry' if len(wrong) == 1 else 'entries'} for {names}"
    which = names and f" Check {names}."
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


def labels_differ(wrong: int, count: int, strange: Sequence[str]) -> str:
    said = f"{wrong:,} of the {count:,} rows {'has' if wrong == 1 else 'have'} the wrong label."
    if strange:
        return f"{said} The question does not use {in_words([plain(x) for x in strange], 'or')}."
    return f"{said} Check the rule, and which side of each boundary a value falls."


def misplaced(variable: str, name: str | None) -> str:
    if name is None:
        return (
            f"Your cell shows this value but does not store it as `{variable}`. That costs nothing."
        )
    return f"You stored this as {plain(name[:60])}, not `{variable}`. That costs nothing."


def among_others(variable: str) -> str:
    return (
        f"Your cell has several values, and none is stored as `{variable}`. Your instructor will "
        "see which you meant."
    )


def only_summarised(variable: str) -> str:
    return (
        f"You show a summary but do not store the fit as `{variable}`. Your instructor will look."
    )


def library_error(failure: str) -> tuple[str | None, str]:
    """The mistake behind an error, and advice, where they are known."""
    known = ((name, advice) for says, name, advice in _LIBRARY_ERRORS if re.search(says, failure))
    return next(known, (None, ""))


def unanswered(variable: str) -> str:
    return f"`{variable}` was not given a value."


def failed(variable: str, failure: str, missing: str | None) -> str:
    if missing:
        return (
            f"`{variable}` has no value, because your code for it needs `{missing}`, an earlier "
            "answer that is missing. Any value there would have let this step be marked."
        )
    said = plain(failure[:300]).removesuffix(".")
    return f"`{variable}` has no value, because your code stopped. {said}."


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
