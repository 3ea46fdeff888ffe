"""Gives you your own numbers, and checks the form of your answers.

Keep this file beside the notebook. It holds no answers, so a check that passes says only that an
answer is there and can be read.
"""

from __future__ import annotations

import contextlib
import difflib
import hashlib
import importlib
import json
import math
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

variant_in_use: int | None = None
id_in_use: str | None = None

# The author's copy is installed beside fitmark, and works on the data files as they were saved.
_IS_AUTHORS = (Path(__file__).parent / "fitmark" / "assignments").is_dir()
_described_at = ""
_said: list[Any] = []
"""The outputs that show a variant's numbers."""
_typed: tuple[dict[str, Any], str] | None = None
"""The notebook's variables, and the one among them that chose the variant."""


def read_table(path: str | Path) -> pd.DataFrame:
    """One of the assignment's data files."""
    path = Path(path)
    if _IS_AUTHORS:
        return importlib.import_module("fitmark.assignments.contents").read_raw(path)
    clean = path.with_suffix(".clean.csv")
    return read_clean(clean if clean.exists() else path.with_suffix(".csv"))


def read_clean(file: Any) -> pd.DataFrame:
    # Only an empty cell is missing: "None" may be a level.
    return pd.read_csv(file, keep_default_na=False, na_values=[""])


def _describe_setting(occasion: str) -> None:
    """Says, in one cell, which libraries and files are in use. Marking reads the saved output."""
    global _described_at
    _described_at = _described_at or occasion
    if occasion != _described_at or _is_being_marked():
        return
    versions = []
    for name in ("pandas", "numpy", "statsmodels", "scipy"):
        with contextlib.suppress(metadata.PackageNotFoundError):
            loaded = getattr(sys.modules.get(name), "__version__", None)
            versions.append(f"{name} {loaded or metadata.version(name)}")
    print("Libraries:", ", ".join(versions))
    letters = str.maketrans("0123456789", "ghijklmnop")
    files = [*Path().glob("variants.json"), *sorted(Path().glob("data/*.csv"))]
    if codes := [hashlib.sha256(p.read_bytes()).hexdigest()[:8] for p in files if _is_small(p)]:
        print("Data:", *(f"file-{code.translate(letters)}" for code in codes))


def _is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < 2**29


def _is_being_marked() -> bool:
    return "fitmark.runner" in sys.modules


def tidy_id(student_id: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())


def _pick(count: int, *words: object) -> int:
    # A hash, because random number generators change between library versions.
    digest = hashlib.sha256("\n".join(map(str, words)).encode()).digest()
    return int.from_bytes(digest, "big") % count


def variant_number(pool: Mapping[str, Any], student_id: object) -> int:
    draws = pool["draws"]
    return draws[_pick(len(draws), pool["term"], pool["assignment"], tidy_id(student_id))]


class Variant:
    """One student's rows of the data, and their values as attributes."""

    def __init__(self, pool: Mapping[str, Any], number: int, folder: Path = Path()) -> None:
        self._number = number
        self._folder = folder.resolve()
        self._row_counts = pool.get("rows", {})
        self._values = {}
        for name, options in pool.get("values", {}).items():
            chosen = options[_pick(len(options), number, name)]
            # A table of values keeps together numbers that belong together.
            self._values.update(chosen if isinstance(chosen, dict) else {name: chosen})
        vars(self).update(self._values)

    def data(self, name: str) -> pd.DataFrame:
        """Your rows of data/<name>.csv."""
        refuse_if_stale()
        return self.rows_of(name, read_table(self._folder / "data" / f"{name}.csv"))

    def rows_of(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        if name not in self._row_counts:
            return table
        lots = hashlib.shake_256(f"{self._number}\n{name}".encode()).digest(4 * len(table))
        drawn = np.argsort(np.frombuffer(lots, ">u4"), kind="stable")[: self._row_counts[name]]
        return table.iloc[np.sort(drawn)].reset_index(drop=True)

    def say(self, text: str) -> None:
        """Show Markdown with your values in place of {name} or {name:format}."""
        from IPython.display import Markdown, display

        def fill(field: re.Match[str]) -> str:
            # Other braces belong to the maths.
            known = field[1] in self._values
            return format(self._values[field[1]], field[2] or "") if known else field[0]

        shown = Markdown(re.sub(r"\{(\w+)(?::([^{}]*))?\}", fill, text))
        refuse_if_stale()
        _said.append(display(shown, display_id=None if _is_being_marked() else True))

    def __repr__(self) -> str:
        return "Your values: " + ", ".join(f"{k} = {v!r}" for k, v in self._values.items())


def my_variant(student_id: object) -> Variant:
    """The rows and values that go with this id."""
    global variant_in_use, id_in_use
    if tidy_id(student_id) != id_in_use:
        _withdraw_numbers()
    id_in_use = tidy_id(student_id)
    if not (_is_being_marked() or _IS_AUTHORS):
        _watch_id(sys._getframe(1).f_globals)
        if not id_in_use:
            raise NotReady(f"Type your student id in the first code cell. {_RUN_AGAIN}")
    if Path("variants.json").exists():
        pool = json.loads(Path("variants.json").read_text(encoding="utf-8"))
        variant_in_use = variant_number(pool, student_id)
    elif Path("variants.toml").exists():
        # The author's folder before the first release.
        import tomllib

        pool = tomllib.loads(Path("variants.toml").read_text(encoding="utf-8"))
        variant_in_use = 0
    else:
        raise FileNotFoundError(
            "variants.json is not beside this notebook. Keep the whole assignment folder together."
        )
    _describe_setting("my_variant()")
    return Variant(pool, variant_in_use)


_RUN_AGAIN = "Then run all the cells from the top, to get your own rows and numbers."


def _watch_id(variables: dict[str, Any]) -> None:
    global _typed
    names = [name for name in ("STUDENT_ID", "PRACTICE_SET") if name in variables]
    name = next((name for name in names if tidy_id(variables[name]) == id_in_use), None)
    _typed = (variables, name) if name else None
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        shell.events.register("post_run_cell", _after_cell)
    if name and id_in_use:
        print(f"The numbers below are for {name} = {variables[name]!r}.")


def _is_stale() -> bool:
    return _typed is not None and tidy_id(_typed[0].get(_typed[1], id_in_use)) != id_in_use


def refuse_if_stale() -> None:
    if _typed and _is_stale():
        raise NotReady(f"{_typed[1]} has changed. Run all the cells again, from the top.")


def _after_cell(_: object) -> None:
    if _is_stale():
        _withdraw_numbers()
        print("Run all the cells again, from the top. Until then, the outputs are not for you.")


def _withdraw_numbers() -> None:
    for output in filter(None, _said):
        from IPython.display import Markdown

        output.update(Markdown("**Run all the cells again, from the top, to see your numbers.**"))
    _said.clear()


class NotReady(AssertionError):
    """An answer is missing or has the wrong form."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not ready: {self}"]


# Marking reads text and names with the next three functions too, so a check cannot disagree.

_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TYPED_NUMBER = re.compile(
    rf"""(?:(?:(?![,;]\ |[<>!]=|\.\d+\ [a-z]\w*\ ?=).)*=|[^=:a-z]*[a-z][^=:]*(?::|\ is\ ))?
    \ ?(?P<before>(?:[a-z][a-z_-]*[.,]?\ ){{0,8}})[≈~#x×]?\ ?
    (?P<sign>[-+]?)[$£€]?\ ?(?P<top>-?{_NUMBER})(?:\ ?[/:]\ ?(?P<bottom>{_NUMBER}))?
    \ ?(?P<unit>[%$£€×]?(?:[,/]?\ ?[a-z]+\b){{0,8}})\.?""",
    re.VERBOSE,
)
# Words that change what a number means: on either side of it, in front of it, and after it.
_EITHER_SIDE = r"or|not|maybe|least|most|squared?|e|pi|minus|half|halves"
_IN_FRONT = re.compile(
    rf"\b({_EITHER_SIDE}|isnt|never|cannot|neg|negative|below|above|under|over|beyond|within"
    r"|exceeds|less|greater|than|(?<!equal )to|exp|expit|exponential|ln|log|logit|logarithm|sqrt"
    r"|root|twice|double|times|third|quarter|inverse|reciprocal|complement)\b"
)
_AFTER = re.compile(
    rf"\b({_EITHER_SIDE}|against|cubed|factorial|hundred|billion|(ten|hundred|thousand)ths?"
    r"|per (thousand|million)|and (above|below|over|under|up)|negative$|plus$)\b"
)
_SECOND_GUESS = r"\b(or|maybe|perhaps|possibly)\b"
_FALLS = re.compile(
    r"\b((decreas|declin|reduc)\w*|drop(s|ped)?|falls?|fell|fewer|less|smaller|down|loss|cut|below"
    r"|lower(?! limit| bound|.*upper))\b"
)
_RISES = re.compile(r"\b(increas\w*|rises?|rose|more|higher|larger|greater|up|no)\b")
_SPELT = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6}


def numbers_in(text: str, in_per_cent: bool = False) -> list[float]:
    """The numbers that text such as "7/20", "$1,200" or "0.9 to 1.1" spells, or ValueError."""
    text = " ".join(text[:1000].casefold().replace("−", "-").split())
    text = re.sub(r"per ?cent(age)?( points?)?\b", "%", text)
    numbers = _as_written(text, in_per_cent)
    if not (in_per_cent and _FALLS.search(text) and max(numbers) > 0):
        return numbers
    # "12% lower" is -12, but "12% more falls" and "lower = 12" are for a person to read.
    if len(numbers) > 1 or "%" not in text or "=" in text or _RISES.search(text):
        raise ValueError(text)
    return [-numbers[0]]


def _as_written(text: str, in_per_cent: bool) -> list[float]:
    if re.search(rf"\d\W* (but )?\(?{_SECOND_GUESS} (?![=:])|\(.*{_SECOND_GUESS} \W*\d", text):
        raise ValueError(text)
    text = re.sub(r" ?[x×*] ?10 ?(\^|\*\*) ?", "e", text)
    text = re.sub(r"[$£€]\d{1,3}( \d{3})+", lambda found: found[0].replace(" ", ""), text)
    text = re.sub(r"(?<=\S) \((?!negative|[-\d., ]+,)[^()]*\)$", "", text)  # A remark.
    level = r"(?<![\d.])\d\d ?% (wald )?(ci|confidence|interval)( interval)?( is| of)? ?[:=]?"
    text = re.sub(level + r"(?=.*\d)", "", text)
    text = re.sub(r"(?<=\d) (out of|in)( every)? (?=\d)", "/", text)
    text = str(_SPELT.index(text)) if text in _SPELT else text.strip()
    if len(sides := re.split(r" ?(?:±|\+/?-) ?", text)) == 2:
        middle, margin = (_number_in(side, in_per_cent) for side in sides)
        return [middle - margin, middle + margin]
    try:
        return [_number_in(text, in_per_cent)]
    except ValueError:
        text = re.sub(r"^(between|from) |[][()]", "", text)
        pieces = re.split(r"(?<=[\d%])(?: to | and | - | ?– ?|[,;]? (?![=:]))", text)
        return [_number_in(piece, in_per_cent) for piece in pieces]


def _number_in(text: str, in_per_cent: bool) -> float:
    thousands = r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?![\d,])"
    text = re.sub(thousands, lambda found: found[0].replace(",", ""), text)
    if not (found := _TYPED_NUMBER.fullmatch(re.sub(r"(?<=\d),(?=\d)", ".", text))):
        raise ValueError(text)
    before, unit, bottom = found["before"], found["unit"], float(found["bottom"] or 1)
    if _IN_FRONT.search(before.replace("_", " ")) or _AFTER.search(unit) or not bottom:
        raise ValueError(text)
    number = float(found["top"]) / bottom
    number *= math.prod(_MULTIPLES.get(word, 1) for word in re.findall(r"[a-z]+", unit))
    number = -abs(number) if found["sign"] == "-" else number
    return number / 100 if "%" in unit and not in_per_cent else number


def letters_in(text: str, letters: Collection[str]) -> set[str]:
    """The letters that text such as "(B)", "a and c" or "d. Too little" picks, or ValueError."""
    padding = r"\b(and|both|only|options?|choices?|(the |my )?answers?( is| are)?)\b|\*"
    padding += r"|\bi(.d| would)? (think|choose|say|guess|pick|go with)\b"
    padding += r"|\b(is|are) (true|right|correct)\W*$"
    typed, text = text, re.sub(padding, " ", text.casefold())
    words = re.findall(r"[^\W_]+", text)
    if not words and any(map(str.isalpha, typed)):  # "Both" may be an option's own word.
        raise ValueError(typed)
    if all(word in letters or (len(word) == 1 and word.isalpha()) for word in words):
        return set(words)
    if all(set(word) <= set(letters) and len(set(word)) == len(word) for word in words):
        return set("".join(words))
    # Amid other words "a" is an article, unless it is marked as a letter.
    if words[0] not in letters or re.match(r"\W*a\s+(?!because)\w", text):
        raise ValueError(text)
    # "b is wrong", "b = 0.3" and "e.g." pick nothing.
    if re.match(r"\W*\w( +(is )?(not|isn.?t|wrong|false|incorrect)\b| ?=|\.\w\.)", text):
        raise ValueError(text)
    others = re.findall(r"(?:^|[\s(])([a-z])[.)](?:\s|$)|\b(?:or|maybe) ([b-z]\b|a\W*$)", text)
    picked = {words[0]} | ({"".join(found)[0] for found in others} & set(letters))
    # A second letter may be another answer, or one that is being ruled out.
    loose = re.findall(r"(?<!not) ([b-z](?=,|$| (?!=))|a(?= +because|\W*$))", text)
    if (set(loose) & set(letters)) - picked:
        raise ValueError(text)
    return picked


def near_names(name: str, among: Iterable[str]) -> list[str]:
    """Those that are `name` in another case or slightly misspelt, or else none."""

    def bare(text: str) -> str:
        return text.casefold().replace("_", "")

    def is_near(other: str) -> bool:
        whole, cut = (each.casefold().split("_") for each in (name, other))
        if 1 < len(cut) == len(whole) and all(cut) and all(map(str.startswith, whole, cut)):
            return re.sub(r"\D", "", other) == re.sub(r"\D", "", name)
        if re.sub(r"\D", "", other) != re.sub(r"\D", "", name):
            return False
        swapped = sorted(bare(other)) == sorted(bare(name)) and len(name) > 2
        return swapped or difflib.SequenceMatcher(None, bare(name), bare(other)).ratio() >= 0.8

    others = [other for other in among if other != name and not other.startswith("_")]
    return [other for other in others if bare(other) == bare(name)] or list(filter(is_near, others))


def _entries(answer: Any) -> list[float]:
    if isinstance(answer, (bool, np.bool_)):
        raise ValueError
    if isinstance(answer, str):
        return numbers_in(answer)
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    elif hasattr(answer, "__array__"):
        answer = np.asarray(answer)
        answer = (answer + 0 if answer.dtype == bool and answer.size > 1 else answer).tolist()
    if isinstance(answer, (list, tuple)):
        return [number for item in answer for number in _entries(item)]
    return [float(answer)]


class _Check:
    """Each method takes the name of a variable, in quotes."""

    def number(self, *names: str) -> None:
        for name in names:
            self._count(name, 1, "one number")

    def numbers(self, name: str, count: int) -> None:
        self._count(name, count, f"{count} numbers")

    def table(self, name: str, rows: int, columns: int) -> None:
        self._count(name, rows * columns, f"a table of {rows} rows and {columns} columns")

    def model(self, *names: str) -> None:
        for name in names:
            answer = self._find(name)
            fitted = hasattr(answer, "params") or hasattr(answer, "coef_")
            self._report(name, fitted, "a fitted model, as .fit() returns it")

    def column(self, name: str, rows: int) -> None:
        """Numbers or text, one entry for each row."""
        self._report(name, np.size(self._find(name)) == rows, f"a column of {rows} entries")

    def choice(self, name: str, letters: str) -> None:
        self._letters(name, letters, 1, f"one of the letters {', '.join(letters)} in quotes")

    def choices(self, name: str, letters: str) -> None:
        form = f"a list of letters in quotes, taken from {', '.join(letters)}"
        self._letters(name, letters, len(letters), form)

    def _letters(self, name: str, letters: str, most: int, form: str) -> None:
        answer, options = self._find(name), set(letters.lower())
        given = np.ravel(np.array(list(answer) if isinstance(answer, set) else answer, object))
        # An option's words may be a number, such as a threshold of 0.3.
        items = [str(item) if isinstance(item, float) else item for item in given]
        if not all(isinstance(item, str) for item in items):
            raise NotReady(f"{name} should be {form}.")
        try:
            chosen = set().union(*(letters_in(item, options) for item in items))
        except ValueError:
            print(f"✓ {name} will do if it is an option's exact words. Its letter is safer.")
        else:
            self._report(name, 0 < len(chosen) <= most and chosen <= options, form)

    def _count(self, name: str, count: int, form: str) -> None:
        answer = self._find(name)
        if count == 1 and isinstance(answer, str):
            answer = answer.replace(" to ", ":")  # Odds of "3 to 2".
        try:
            numbers = _entries(answer)
        except (TypeError, ValueError):
            numbers = []
        if not all(map(math.isfinite, numbers)):
            raise NotReady(f"{name} holds NaN or infinity. Look for a log of 0 or a missing value.")
        labelled = isinstance(answer, (Mapping, pd.Series, pd.DataFrame))
        # Totals beside a table, a column in which nothing falls, or a cumulative probability of 1.
        spare = 1 < count < len(numbers) and labelled
        short = isinstance(answer, pd.DataFrame) and "table" in form and 1 < len(numbers) < count
        if spare or short or (len(numbers) == count + 1 > 2 and round(max(numbers), 3) == 1):
            print(f"✓ {name} has {len(numbers)} entries. Only the {count} asked for will be read.")
        else:
            self._report(name, len(numbers) == count, form)

    @staticmethod
    def _find(name: str) -> Any:
        _describe_setting(name)
        refuse_if_stale()
        frame = sys._getframe()
        while frame.f_back and frame.f_globals is globals():
            frame = frame.f_back
        answer = frame.f_globals.get(name)
        if answer is not None and answer is not ...:
            return answer
        if near := near_names(name, list(frame.f_globals)):
            raise NotReady(f"{name} has no value yet. Did you mean {near[-1]}? Call it {name}.")
        raise NotReady(f"{name} has no value yet. Set it in the cell above and run that cell.")

    @staticmethod
    def _report(name: str, ready: bool, form: str) -> None:
        if not ready:
            raise NotReady(f"{name} should be {form}.")
        print(f"✓ {name} has the right form. Its value is marked after you hand in.")


check = _Check()
