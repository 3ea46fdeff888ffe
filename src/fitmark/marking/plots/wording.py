"""Whether a label says what a key asks for, in any of the usual words for it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

Words = str | Sequence[str]
"""Starts of words, with | between those of which any will do. Each entry of a list is needed."""

_CHANCE = r"probab|prob\b|chance|likelihood|risk|pr? ?[(\[]"
_SHARE = r"share|proportion|fraction|relative freq|%|per ?cent|pct"
# A key's word that starts like one of these brings the others with it. All are in plain() form.
_SYNONYMS = {
    ("probab", "share", "proportion"): rf"{_CHANCE}|{_SHARE}|pmf|p$|p ?hat|hat ?p\b",
    ("%",): r"per ?cent|pct",
    ("mean",): r"average|avg|expect|mu\b|e ?[(\[]",
    ("expected", "fitted", "predicted"): r"expect|fitted|predict|estimated|mu\b|hat ?[muy]",
    ("observ",): r"observ|obs\b|actual|data|empirical|sample|real\b",
    ("residual",): r"resid",
    ("standard dev",): r"sd|s\.d|std|st\.? ?dev|sigma",
    ("linear",): r"ols|lpm|least squares|straight|^(fitted |regression )?line$",
    ("logit", "logistic", "binomial"): (
        r"logit|logistic|(?<!negative )binom|glm|generali[sz]ed linear|sigmoid|s curve|s shape"
        r"|^(fitted )?curve$"
    ),
    ("negative binomial",): r"neg\w*\.? ?bin|nb",
    ("false positive",): r"fpr|fp rate|fp/\(?(fp\+tn|tn\+fp)|false alarm|fall ?out|1-spec",
    ("true positive",): r"tpr|tp rate|tp/\(?(tp\+fn|fn\+tp)|recall|sensitivity|hit rate",
}

_GREEK = {"μ": "mu", "µ": "mu", "σ": "sigma", "−": "-", "–": "-", "\u0302": " hat"}
_OPPOSITE = (
    r"\b(odds|cumulative|cdf|not|no|non|at (least|most)|or (better|worse|higher|lower))\b"
    r"|[≤≥<>]|\b[lg]eq?\b|(?<![\d.])1-(?!\d)|=0\)"
)
_ANOTHER_SCALE = (
    r"\b(log|logit(?! (model|fit))|raw|deviance|ratio|relative risk|change|probab\w*)\b"
)
_EVENT = re.compile(r"\b(?:(?:probab\w*|chance|likelihood|risk) (?:of|that) |pr? ?[(\[])(.+)")
_SIDES = r"-|\b(minus|below|lower|left)\b", r"\+|\b(plus|above|upper|right)\b"


class Mention(NamedTuple):
    start: int
    end: int
    word: str
    """The key's own, or empty for a synonym."""


def plain(text: str) -> str:
    """In lower case, without TeX, and with one way to write signs and hyphens."""
    text = text.lower().translate(str.maketrans(_GREEK)).replace(r"\pm", "±").replace(r"\%", "%")
    text = re.sub(r"\\(math\w+|text\w*)|[$\\{}]", " ", text)
    text = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|\s+", " ", text)
    text = re.sub(r"\bno(\.| of\b)", "number", text)
    return re.sub(r" *([-+=/]) *", r"\1", re.sub(" +", " ", text)).strip()


def groups(words: Words) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def mentions(text: str, group: str) -> list[Mention]:
    """Places in `plain(text)`, each to the end of its word."""
    return [
        Mention(*found.span(), word)
        for pattern, word in _patterns(group)
        for found in pattern.finditer(plain(text))
    ]


@lru_cache(maxsize=1024)
def _patterns(group: str) -> list[tuple[re.Pattern[str], str]]:
    words = filter(None, map(plain, group.split("|")))
    # A letter cannot start in the middle of a word, nor a digit in the middle of a number.
    start = r"(?:(?=[^\W\d])(?<![^\W\d_])|(?=\d)(?<!\d)(?<!\d\.)|(?=\W))"
    rest = r"(?:(?<=[^\W\d])[^\W\d_]*)?"
    return [(re.compile(f"{start}(?:{p}){rest}"), w) for word in words for p, w in _forms(word)]


def _forms(word: str) -> Iterator[tuple[str, str]]:
    # 1 must not be found in 10, nor "of A" in "of all", though "probab" is in "probability".
    lone_letter = re.search(r"(?<![^ /])[a-z]$", word)
    end = r"(\.0+)?(?!\.?\d)" if word[-1].isdigit() else r"\b" if lone_letter else ""
    yield re.escape(word) + end, word
    if word.isalpha() and len(word) > 4:
        short = "|".join(word[:length] for length in range(3, len(word)))
        yield rf"({short})\.|^({short})$", ""
    yield from ((others, "") for heads, others in _SYNONYMS.items() if word.startswith(heads))


def says(text: str, words: Words) -> bool:
    return all(mentions(text, group) for group in groups(words))


def comes_first(text: str, words: Words, others: Words) -> bool:
    """One of these very words comes before any way of saying the others."""
    own = [each.start for group in groups(words) for each in mentions(text, group) if each.word]
    rest = [each.start for group in groups(others) for each in mentions(text, group)]
    return bool(own) and all(min(own) < start for start in rest)


def means_another(text: str, words: Words, scales: bool = False) -> bool:
    """Beside these words, it speaks of the opposite event or, with `scales`, of another scale."""
    own = [each for group in groups(words) for each in mentions(text, group)]
    others = re.finditer(_OPPOSITE + f"|{_ANOTHER_SCALE}" * scales, plain(text))
    return any(not any(m.start <= each.start() < m.end for m in own) for each in others)


def event_in(label: str) -> str | None:
    """What a probability is said to be of."""
    return found[1] if (found := _EVENT.search(plain(label))) else None


def side(text: str) -> int:
    """-1 for a text like "mean - 2 SD", 1 for "upper limit", and 0 if it says both or neither."""
    lower, upper = (bool(re.search(each, plain(text))) for each in _SIDES)
    return 0 if "±" in plain(text) else upper - lower


def meant_by(text: str, names: Sequence[Words]) -> set[int]:
    """The positions of the names that the text gives most plainly."""
    found = {
        at: [each for group in groups(name) for each in mentions(text, group)]
        for at, name in enumerate(names)
        if says(text, name)
    }
    # "very likely" also holds "likely", and "2 SDs from the mean" holds "mean".
    every = [each for own in found.values() for each in own]
    ranks = {
        at: (len(groups(names[at])), max(kept))
        for at, own in found.items()
        if (kept := [bool(each.word) for each in own if not any(_holds(o, each) for o in every)])
    }
    return {at for at, rank in ranks.items() if rank == max(ranks.values())}


def _holds(outer: Mention, inner: Mention) -> bool:
    if outer[:2] == inner[:2]:
        return len(outer.word) > len(inner.word)
    return outer.start <= inner.start and inner.end <= outer.end
