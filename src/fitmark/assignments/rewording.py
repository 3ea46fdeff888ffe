"""Which questions read otherwise today than in the release that a student was handed.

Any change of words may change what is asked, so it is the harmless ones that are listed.
"""

import ast
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.questions import headings, key_digest, spans
from fitmark.assignments.releases import Release
from fitmark.assignments.source import Cell, nbgrader_of
from fitmark.stamps import without_stamp
from fitmark.submissions.code import parse

Words = tuple[str, ...]

_NUMBERING = re.compile(
    r"^[#* ]*(\d+[.)] |(question|exercise|part|q) ?\d[\d.]*)|^ *[-+>] "
    r"|[\d.]+ (mark|point)s?(?=[)\]])|<!--.*?-->|</?[a-z]+>",
    re.MULTILINE,
)
_TOKEN = re.compile(r"`[^`\n]+`|(?<![\w.])-?\d*\.?\d+|[^\W_]+(?:_[^\W_]+)*|[<>=≤≥≠+−/^%]")
_IDLE = re.compile(
    r"\b(an?|the|this|that|it|now|then|also|please|you|your|find|compute|calculate|work out"
    r"|determine|obtain|give|store|save)\b"
)
_SENTENCE = re.compile(r"[a-z]+ [a-z]+ [a-z]+")
_IN_ANY_KEY = {"expect", "data", "choice", "quantity", "to", "of", "at", "and", "or", "not", "in"}
_LONGEST_CORRECTION = 4
_SHORTEST_MISSPELT = 5
_MOST_QUOTED = 12


@dataclass(frozen=True)
class _Asked:
    ids: frozenset[str]
    story: Words
    """What stands between the last question and this one's heading."""
    prompt: Words


@dataclass(frozen=True)
class _Edit:
    old: Words
    new: Words

    def __str__(self) -> str:
        old, new = _quoted(self.old), _quoted(self.new)
        if self.old and self.new:
            return f"It says {old} where the assignment now says {new}."
        return f"It also says {old}." if self.old else f"It does not say {new}."

    def states(self, terms: Collection[str], before: Words) -> bool:
        """One of the terms takes another word's place, or is given for the first time."""
        told = self.old if self.old and len(self.new) <= _LONGEST_CORRECTION else before
        return any(word in terms for word in {*map(_stem, self.new)} - {*map(_stem, told)})


def reworded(assignment: Assignment, release: Release) -> dict[tuple[str, str], str]:
    """By notebook and question id, a sentence that quotes the change.

    A question's own prompt counts, and the text that leads up to it. If its key has changed too,
    so does all the text of the assignment. Otherwise the text that leads up to an earlier
    question counts where it has come to state something that the key relies on.
    """
    given = {name: _cells(content) for name, content in release.notebooks().items()}
    earlier = [asked for cells in given.values() for asked in _questions(cells)]
    changes = {}
    for notebook in assignment.notebooks if earlier else ():
        today = _words(notebook.cells)
        spelt, own = frozenset(today), given.get(f"{notebook.name}.ipynb")
        then = _likest(today, map(_words, [own] if own else given.values()))
        anywhere = _edits(today, [then], spelt)
        above: list[_Edit] = []
        for question, now in zip(notebook.questions, _questions(notebook.cells), strict=True):
            same = [each for each in earlier if each.ids & now.ids] or earlier
            edits = _edits(now.prompt, (each.prompt for each in same), spelt)
            if now.story:
                # When questions are moved or removed, a story comes to stand above another.
                story = _edits(now.story, (each.story for each in earlier), spelt)
                edits += story
                above += story
            if question.kind != "manual":
                # Earlier versions of fitmark did not record the keys.
                if release.keys and key_digest(question) not in release.keys:
                    edits += anywhere
                edits += [each for each in above if each.states(_terms(question.hidden), then)]
            if edits:
                changes[notebook.name, question.id] = str(edits[0])
    return changes


def _cells(notebook: bytes) -> list[Cell]:
    try:
        cells = [{"metadata": {}} | cell for cell in json.loads(notebook)["cells"]]
        return [cell | {"source": without_stamp("".join(cell["source"]))} for cell in cells]
    except (ValueError, KeyError, TypeError):  # One that the instructor added to release/.
        return []


def _questions(cells: Sequence[Cell]) -> Iterator[_Asked]:
    for own, shown in spans(cells):
        first, last = cells[shown.start], cells[own[-1]]
        story, prompt = [*cells[own.start : shown.start]], [*cells[shown.start : shown.stop]]
        if found := headings(first):
            story.append(first | {"source": first["source"][: found[-1].start()]})
            # A title is no part of the task, unless it is all that there is.
            if _words([body := first | {"source": first["source"][found[-1].end() :]}]):
                prompt[0] = body
        ids = filter(None, [last.get("id"), nbgrader_of(last).get("grade_id")])
        yield _Asked(frozenset(ids), _words(story), _words(prompt))


def _words(cells: Iterable[Cell]) -> Words:
    """Tests are left out, since they state no task."""
    texts = (
        cell["source"].casefold()
        for cell in cells
        if nbgrader_of(cell).get("solution") or not nbgrader_of(cell).get("grade")
    )
    tokens = _TOKEN.findall(_IDLE.sub(" ", _NUMBERING.sub(" ", "\n".join(texts))))
    return tuple(filter(None, (token.strip("`").replace(" ", "") for token in tokens)))


def _terms(key: str) -> set[str]:
    """The columns, levels, numbers and methods that a key names. Its reasons are left out."""
    texts = []
    for node in (node for statement in parse(key) or () for node in ast.walk(statement)):
        match node:
            case ast.Constant(str(text)) if not _SENTENCE.search(text) or "~" in text:
                texts.append(text)
            case ast.Constant(float(number) | int(number)):
                texts += [f"{number:g}", f"{100 * number:g}"]
            case ast.Attribute(ast.Name("key" | "my"), name):
                texts += [name, *name.split("_")]
    words = _TOKEN.findall(" ".join(texts).casefold())
    return {_stem(word) for word in words if word[-1].isalnum()} - _IN_ANY_KEY


def _stem(word: str) -> str:
    return word.removesuffix("ing").removesuffix("s")


def _likest(now: Words, versions: Iterable[Words]) -> Words:
    return max(versions, key=lambda each: (each == now, -len({*each} ^ {*now})))


def _edits(now: Words, versions: Iterable[Words], spelt: Collection[str]) -> list[_Edit]:
    """How `now` differs from the version that is most like it, other than in spelling."""
    before = _likest(now, versions)
    steps = SequenceMatcher(None, before, now).get_opcodes() if before != now else ()
    edits = (_Edit(before[a:b], now[c:d]) for kind, a, b, c, d in steps if kind != "equal")
    return [each for each in edits if not _is_respelt(each.old, each.new, spelt)]


def _is_respelt(old: Words, new: Words, spelt: Collection[str]) -> bool:
    """Each old word is one keystroke from the new, and the assignment uses it nowhere."""
    if all(map(str.isalpha, old + new)) and "".join(old) == "".join(new):
        return True
    return len(old) == len(new) and all(
        was == now or (was not in spelt and _is_a_keystroke_apart(was, now))
        for was, now in zip(old, new, strict=True)
    )


def _is_a_keystroke_apart(one: str, other: str) -> bool:
    if not (one + other).isalpha() or one[0] != other[0] or len(other) < _SHORTEST_MISSPELT:
        return False
    while one and one[0] == other[:1]:
        one, other = one[1:], other[1:]
    swapped = one[1::-1] + one[2:]
    return other in (one[1:], swapped) or other[1:] in (one, one[1:])


def _quoted(words: Words) -> str:
    return f"“{' '.join(words[:_MOST_QUOTED])}{'…' * (len(words) > _MOST_QUOTED)}”"
