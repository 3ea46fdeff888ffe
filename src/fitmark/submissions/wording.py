"""Telling what a student typed into a prompt from what the instructor has reworded since."""

import re

from fitmark.submissions.cells import Cell, squeeze
from fitmark.submissions.code import names_in
from fitmark.submissions.matching import overlap
from fitmark.submissions.structure import words

_NUMBER_OR_NAME = re.compile(r"\d+(?:\.\d+)?|(?<=`)[\w.]+(?=`)")
_NUMBERING = re.compile(
    r"(?im)^#+ .*|^[ *]{0,4}\d+[.)] |\b(question|exercise|part|q) ?[\d.]+|[\d.]{1,4} (mark|point)"
)
_HEADING = re.compile(r"#{1,6} ")
# Shares of words in common.
_MENDED = 0.75
_REWORDED = 0.4
_SAME_QUESTION = 0.4
_ECHO = 0.5
_FEWEST_NEW_WORDS = 8


def typed_text(source: str, origin: Cell, released: str, may_be_answer: bool = True) -> str:
    """The lines of `source`, which came from `origin`, that are in no release."""
    ours = squeeze(released)
    lines = source.split("\n")
    unknown = {line for line in lines if squeeze(line) not in ours}
    if origin.issued:
        unknown = {line for line in unknown if not origin.was_issued(line)}
    else:
        unknown -= _earlier_wordings(
            [x for x in lines if x in unknown], source, released, may_be_answer
        )
    return "\n".join(line for line in lines if line in unknown or not line.strip()).strip()


def _earlier_wordings(
    unknown: list[str], source: str, released: str, may_be_answer: bool
) -> set[str]:
    """With no record to go by, each released line that is absent accounts for one like it."""
    theirs = squeeze(source)
    left = {line: words(line) for line in unknown}
    earlier = set()
    for line in released.split("\n"):
        if "__" in line or squeeze(line) in theirs or not left:
            continue
        ours = words(line)
        heading = _HEADING.match(line)
        headings = [old for old in left if heading and old.startswith(heading[0])]
        likeness, old = max((overlap(left[old], ours), old) for old in headings or left)
        # An answer often echoes its question, so where one is missing little is put down to this.
        least = _MENDED if may_be_answer else 0 if headings else _REWORDED
        if likeness >= least and not names_in(old).sets:
            earlier.add(old)
            del left[old]
    return earlier


def adds_little(text: str, released: str) -> bool:
    """Whether the text is mostly the release's words, with too few others to be an answer."""
    theirs = words(text)
    new = len(theirs - words(released))
    return new < min(_FEWEST_NEW_WORDS, _ECHO * len(theirs)) and "attachment:" not in text


def has_other_terms(earlier: str, released: str) -> bool:
    """Whether numbers, or names in backticks, have been replaced by others."""
    ours, theirs = (
        set(_NUMBER_OR_NAME.findall(_NUMBERING.sub("", text[:20_000])))
        for text in (released, earlier)
    )
    return bool(ours - theirs and theirs - ours)


def is_rewritten(earlier: str, released: str) -> bool:
    """Whether so little is shared that it may be another question. Cuts and additions are not."""
    ours, theirs = words(released), words(earlier)
    return len(ours & theirs) < _SAME_QUESTION * min(len(ours), len(theirs))
