"""Finds an answer that is in its question's cells, but not under the name that was asked for.

Only the form of the answer is taken from the key, as the visible check gives it. Where the cells
offer more than one candidate there is no answer, so guessing gains nothing.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import compress
from typing import Any

import numpy as np

from coursetools import near_names, numbers_in
from fitmark.answers import capture, restore
from fitmark.calculation.choice import Choice
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Words
from fitmark.marking import sentences
from fitmark.marking.by_hand import SHOWN
from fitmark.marking.choices import is_a_choice
from fitmark.marking.parsing import Unreadable, is_blank, read, typed_unit
from fitmark.marking.response import CodeCell, Response

_LETTERS = r"[\[({\"']?\s*[A-Za-z](?:\s*,\s*[A-Za-z])*,?\s*[\])}.]?"
# In a sentence, whole numbers are its setting: "For 5 points the odds ratio is 2.2".
_DECIMAL = re.compile(r"(?<![\w.])[-−]?[\d,]{0,20}\d\.\d+(?:e-?\d+)?(?:%(?: \w+)?)?")
# What statsmodels prints unasked, and its summaries, are nobody's answer.
_NOT_AN_ANSWER = re.compile(
    r"^={20}(?s:.*)^={20}.*|np\.\w+"
    r"|^[ \t]*(Current function value|Iterations|\w+ evaluations)\b.*",
    re.MULTILINE,
)
_SERIES = re.compile(r"((?:^\S.*  \S+\n)+)((?:Name: .*)?dtype: .*)?", re.MULTILINE)
_NEXT_LABEL = re.compile(
    r"[,;|]? (?<=[\d,;|] )(?!to |and |or )(?=[A-Za-z]\w*(?: ?[=:]| -?\d+\.\d))"
)
_WHOLE = "series"
_LONGEST_PRINTED = 20_000
_MOST_COMPARED = 40


@dataclass(frozen=True)
class Stray:
    captured: Any
    name: str
    """The variable that holds it, or SHOWN."""
    label: str = ""
    """The words that were printed before it."""
    bare: bool = False
    """It is a letter typed without quotes."""

    def note(self, variable: str) -> str:
        if self.bare:
            return sentences.BARE_LETTER
        return sentences.misplaced(variable, None if self.name == SHOWN else self.name)


def find_strays(
    asked: Sequence[Expectation],
    missing: Sequence[Expectation],
    response: Response,
    reserved: Collection[str],
    earlier: Sequence[Any],
) -> dict[str, Stray]:
    """By variable. `reserved` are the names that any question asks for.

    `earlier` are the answers so far, which a cell may show again beside its own.
    """
    cells = [cell for cell in response.cells if cell.own]
    found = dict(_bare_letters(asked, missing, cells, response))
    missing = [each for each in missing if each.variable not in found]
    if not missing:
        return found
    names = {each.variable for each in asked}
    loose = _stored(cells, names)
    shown = [stray for cell in cells for stray in _shown(cell, missing)]

    named = [stray for stray in loose if stray.name not in reserved]
    for among in (named, shown):
        found = _by_name([x for x in missing if x.variable not in found], among, response) | found

    used = [stray.captured for stray in found.values()]
    used += [response.answers.get(x.variable) for x in asked if x not in missing]
    # A line that would have set the variable, had it run, shows that the work is unfinished.
    left = [
        each
        for each in missing
        if each.variable not in found
        and not any(cell.failure and sets(cell, each.variable) for cell in cells)
    ]
    shown += _gathered(shown, used)
    for kind in {_kind(each) for each in left}:
        wanted = [each for each in left if _kind(each) == kind]
        on_show, held = (
            [x for x in among if any(_has_form(x, each, response) for each in wanted)]
            for among in (shown, loose)
        )
        candidates = _distinct(on_show, used) if kind != "model" else []
        if len(candidates) > len(wanted):
            candidates = _distinct(candidates, earlier) or candidates
        if len(candidates) > len(wanted) and kind == "numbers" and not any(map(_counts, wanted)):
            candidates = [x for x in candidates if not _is_whole(_numbers(x.captured))]
        if len(candidates) > _MOST_COMPARED:
            continue
        candidates = [_in_full(x, held) for x in candidates]
        if not candidates and len(wanted) == 1:
            results = [x for x in held if kind == "model" or not _is_built_on(x.name, cells)]
            candidates = _distinct((results or held) + on_show, used)
        # Several values that are shown are read in the order in which they were asked for.
        pairs = _by_label(wanted, candidates)
        if len(pairs) < len(wanted) == len(candidates):
            pairs = list(zip(wanted, candidates, strict=True))
        found |= {each.variable: x for each, x in pairs if _has_form(x, each, response)}
    return found


def named_values(asked: Expectation, response: Response, reserved: Collection[str]) -> list[Stray]:
    """Numbers of its form that the cells store or print under names of their own."""
    cells = [cell for cell in response.cells if cell.own]
    if _kind(asked) != "numbers" or any(x.failure and sets(x, asked.variable) for x in cells):
        return []
    shown = [stray for cell in cells for stray in _shown(cell, [asked]) if stray.label]
    strays = [x for x in [*_stored(cells, reserved), *shown] if _has_form(x, asked, response)]
    strays = _distinct([x for x in strays if _numbers(x.captured) is not None])
    # `try1` beside `try2` is a pair of guesses.
    names = [re.sub(r"\d", "", x.label or x.name) for x in strays]
    near = near_names(asked.variable, names)
    alone = (names.count(x) == 1 and (x not in near or len(near) == 1) for x in names)
    return list(compress(strays, alone))


def _in_full(shown: Stray, held: list[Stray]) -> Stray:
    """A variable has the digits that printing it dropped."""
    twins = [x for x in held if _is_same(x.captured, shown.captured)]
    return replace(_distinct([shown, *twins])[0], label=shown.label)


def _stored(cells: list[CodeCell], besides: Collection[str]) -> list[Stray]:
    stored = {name: data for cell in cells for name, data in cell.stored.items()}
    return [Stray(data, name) for name, data in stored.items() if name not in ("_", *besides)]


def _gathered(shown: list[Stray], used: Sequence[Any]) -> list[Stray]:
    """The entries of a list may be printed one to a line."""
    others = (x for x in shown if not any(_is_same(x.captured, each) for each in used))
    entries = [x for each in others if (x := _numbers(each.captured)) is not None]
    is_a_list = len(entries) > 1 and all(each.size == 1 for each in entries)
    return [Stray(capture(np.concatenate(entries)), SHOWN)] if is_a_list else []


def _counts(expectation: Expectation) -> bool:
    """It asks for whole numbers, which otherwise are only an answer's setting."""
    return _is_whole(Evaluation().value(expectation.answer).point)


def _is_whole(numbers: Any) -> bool:
    return not isinstance(numbers, (float, np.ndarray)) or bool(np.all(numbers % 1 == 0))


def _by_label(wanted: list[Expectation], among: list[Stray]) -> list[tuple[Expectation, Stray]]:
    """A label that has a word of one variable's name, as "OR:" or "odds ratio" has of `or_10`."""

    def words(name: str) -> set[str]:
        found = re.findall(r"[a-z]+", name.casefold())
        return {*found, "".join(word[0] for word in found)}

    pairs = []
    for each in wanted:
        own = words(each.variable).difference(*(words(x.variable) for x in wanted if x is not each))
        if len(fitting := [x for x in among if x.label and own & words(x.label)]) == 1:
            pairs.append((each, fitting[0]))
    return pairs if len({id(x) for _, x in pairs}) == len(pairs) else []


def sets(cell: CodeCell, variable: str) -> bool:
    return bool(re.search(rf"^[^#\n\"']*\b{re.escape(variable)}\b[^\n\"']*=", cell.source, re.M))


def _is_built_on(name: str, cells: list[CodeCell]) -> bool:
    return any(re.search(rf"=.*(?<![.\"'])\b{re.escape(name)}\b", cell.source) for cell in cells)


def only_summarised(response: Response) -> bool:
    """A fit was made and its summary shown, but no variable holds the fit."""
    cells = [cell for cell in response.cells if cell.own]
    kept = any(_is_a_fit(data) for cell in cells for data in cell.stored.values())
    ran = [cell for cell in cells if not cell.failure]
    return not kept and any(re.search(r"\.fit\(.*\)\.summary", cell.source) for cell in ran)


def _is_a_fit(captured: Any) -> bool:
    return isinstance(captured, dict) and captured.get("kind") == "fitted"


def is_no_answer(captured: Any) -> bool:
    """It is blank, or is a model whose fit may have gone into another variable."""
    kind = captured.get("kind") if isinstance(captured, dict) else None
    return captured in (None, "") or kind in ("ellipsis", "not_fitted")


def _kind(expectation: Expectation) -> str:
    answer = expectation.answer
    return "choice" if isinstance(answer, Choice) else "model" if answer.model else "numbers"


def _bare_letters(
    asked: Sequence[Expectation],
    missing: Sequence[Expectation],
    cells: list[CodeCell],
    response: Response,
) -> Iterator[tuple[str, Stray]]:
    """`verdict = b` fails, or picks up whatever `b` happens to hold."""
    code = "\n".join(line.partition("#")[0] for cell in cells for line in cell.source.split("\n"))
    choices = [each for each in asked if _kind(each) == "choice"]
    for each in choices:
        typed = re.findall(rf"^{each.variable} *=(.*)", code, re.MULTILINE)[-1:]
        if not typed and len(choices) == 1 and each in missing:
            typed = re.findall(rf"^ *({_LETTERS}) *$", code, re.MULTILINE)
        held = Stray(response.answers.get(each.variable), each.variable)
        if len(typed) == 1 and re.fullmatch(_LETTERS, typed[0].strip()):
            bare = Stray(typed[0].strip(), each.variable, bare=True)
            is_variable = any(bare.captured in cell.stored for cell in cells)
            if _has_form(bare, each, response) and not (
                _has_form(held, each, response) or (is_variable and each in missing)
            ):
                yield each.variable, bare


def _by_name(
    missing: list[Expectation], among: list[Stray], response: Response
) -> dict[str, Stray]:
    """`raw_RR` is like `raw_or` too, so each name goes to the variable that it is most like."""
    found, variables = {}, [each.variable for each in missing]
    for each in missing:
        fitting = [x for x in among if x.name != SHOWN or _has_form(x, each, response)]
        names = [x.label or x.name for x in fitting]
        near = [each.variable] if each.variable in names else near_names(each.variable, names)
        near = [name for name in near if _most_like(name, variables) == [each.variable]]
        if len(one := _distinct([x for x in fitting if (x.label or x.name) in near])) == 1:
            found[each.variable] = one[0]
    return found


def _most_like(name: str, variables: list[str]) -> list[str]:
    def likeness(variable: str) -> tuple[bool, float]:
        theirs, ours = name.casefold(), variable.casefold()
        is_cut_short = all(map(str.startswith, ours.split("_"), theirs.split("_")))
        return is_cut_short, SequenceMatcher(None, theirs, ours).ratio()

    near = {x: likeness(x) for x in variables if x == name or near_names(x, [name])}
    return [x for x in near if near[x] == max(near.values())]


def _shape(expectation: Expectation) -> tuple[int, ...]:
    return np.shape(Evaluation().value(expectation.answer).point)


def _has_form(stray: Stray, expectation: Expectation, response: Response) -> bool:
    value, answer = restore(stray.captured), expectation.answer
    if is_blank(value):
        return False
    if isinstance(answer, Choice):
        return is_a_choice(value, answer, response.prompt)
    if answer.model is not None:
        return _is_a_fit(stray.captured)
    if isinstance(Evaluation().value(answer).point, Words):
        return getattr(value, "shape", None) == _shape(expectation)
    numbers = _numbers(stray.captured)
    return numbers is not None and numbers.size == np.prod(_shape(expectation))


def _numbers(captured: Any) -> np.ndarray | None:
    try:
        return read(restore(captured)).numbers.ravel()
    except Unreadable:
        return None


def _distinct(strays: list[Stray], used: Sequence[Any] = ()) -> list[Stray]:
    """One of each value, in its fullest form, less those that are other answers."""
    # Comparing every pair is slow, and so many hold no one answer.
    if len(strays) > _MOST_COMPARED:
        return strays
    kept: list[Stray] = []
    for stray in strays:
        if any(_is_same(stray.captured, other) for other in used):
            continue
        twin = next((i for i, x in enumerate(kept) if _is_same(stray.captured, x.captured)), None)
        if twin is None:
            kept.append(stray)
        elif len(str(_numbers(stray.captured))) > len(str(_numbers(kept[twin].captured))):
            kept[twin] = stray
    return kept


def _is_same(first: Any, second: Any) -> bool:
    """Equal, but for the digits that printing drops."""
    a, b = _numbers(first), _numbers(second)
    if a is None or b is None or a.shape != b.shape or not np.isfinite([a, b]).all():
        return bool(first == second)
    unit = np.minimum(np.maximum(typed_unit(a), typed_unit(b)), 0.05 * np.abs(a))
    return bool(np.all(np.abs(a - b) <= 0.51 * unit))


def _shown(cell: CodeCell, missing: Sequence[Expectation]) -> Iterator[Stray]:
    """What the cell printed, then the value that it ended on."""
    shapes = [_shape(each) for each in missing if _kind(each) == "numbers"]
    sizes = {int(np.prod(shape)) for shape in shapes}
    for label, text in _printed(cell.printed, shapes):
        try:
            numbers = numbers_in(text)
        except ValueError:
            values: list[Any] = _DECIMAL.findall(text) or [text]
        else:
            # One number stays text, since "16.9%" depends on what is asked.
            together = len(numbers) in sizes or label == _WHOLE
            values = [text] if len(numbers) == 1 else [numbers] if together else numbers
        yield from (Stray(capture(value), SHOWN, label) for value in values)
    last = cell.stored.get("_")
    if isinstance(value := restore(last), tuple) and len(value) not in sizes:
        yield from (Stray(capture(each), SHOWN) for each in value)
    else:
        yield Stray(last, SHOWN)


def _on_one_line(series: re.Match[str]) -> str:
    entries = [line.split()[-1] for line in series[1].split("\n")[:-1]]
    return " ".join([f"{_WHOLE}:", *entries]) if series[2] else series[0]


def _printed(text: str, shapes: list[tuple[int, ...]]) -> Iterator[tuple[str, str]]:
    """Each line's label, and what follows it."""
    if len(text) > _LONGEST_PRINTED:
        return
    text = _NOT_AN_ANSWER.sub("", text)
    text = _SERIES.sub(_on_one_line, text)
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    for rows, columns in (shape for shape in shapes if len(shape) == 2):
        if rows <= len(lines) <= rows + 2:
            cells = [re.sub(r"[][,]", " ", line).split()[-columns:] for line in lines[-rows:]]
            lines = [" ".join(np.concatenate(cells))]
    for line in (" ".join(line.split()) for line in lines):
        # "odds = 0.2, p = 0.17" is two lines.
        for piece in _NEXT_LABEL.split(line):
            found = re.fullmatch(r"(.*)(?:[=:]| is ) *(.+)|([^\d]*[A-Za-z] +)?(.+)", piece)
            is_labelled = (
                found and found[2] and (piece[-1].isdigit() or not _DECIMAL.search(found[1]))
            )
            if found and (is_labelled or (not found[2] and re.search(r"\d", piece))):
                label, rest = (found[1], found[2]) if found[2] else (found[3] or "", found[4])
                yield "_".join(label.split()), re.sub(r"[][()]", "", rest)
            elif piece:
                yield "", piece
