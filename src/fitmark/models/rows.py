"""A table on which the expressions of a formula are evaluated, each once."""

import ast
import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import patsy

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models.names import friendly, listed


@dataclass
class Categorical:
    """What `C(...)` gives in a formula."""

    data: Any
    contrast: Any = None
    levels: Any = None


# These learn from the fitted rows, so that new rows get the same centre, scale or knots.
_LEARNED = {
    name: getattr(patsy, name) for name in ("center", "standardize", "scale", "bs", "cr", "cc")
}
_FUNCTIONS = {
    "np": np,
    "numpy": np,
    "I": lambda value: value,
    "C": Categorical,
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")},
    **{name: getattr(patsy, name) for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")},
}


@lru_cache(maxsize=1024)
def _parse(code: str) -> tuple[CodeType, tuple[str, ...]]:
    try:
        tree = ast.parse(code.strip(), mode="eval")
    except SyntaxError:
        raise ModelError(
            f'"{code}" is not a column or an expression. Write an awkward name as Q("{code}").'
        ) from None
    names, functions = [], set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            functions.add(node.func)
            if ast.unparse(node.func) == "Q":
                names.append(ast.literal_eval(node.args[0]))
        elif isinstance(node, ast.Name) and node not in functions:
            is_tool = node.id in ("np", "numpy", "Treatment", "Sum", "Helmert", "Diff", "Poly")
            names += [] if is_tool else [node.id]
    return compile(tree, "<formula>", "eval"), tuple(dict.fromkeys(names))


def variables_in(code: str) -> tuple[str, ...]:
    return _parse(code)[1]


def code_for(column: str) -> str:
    """An expression that gives the column, whatever its name."""
    return f"Q({column!r})"


def select_rows(table: pd.DataFrame, query: str | None) -> pd.DataFrame:
    """The rows that a key's `rows=` picks."""
    try:
        chosen = table if query is None else table.query(query, local_dict={}, global_dict={})
    except Exception as error:
        odd = _awkward(table, str(query))
        cure = f". Put backticks round a name such as `{odd}`." if odd else ""
        raise ModelError(f'rows="{query}" is not a query of this data: {error}{cure}') from error
    if chosen.empty:
        raise ModelError(f'rows="{query}" picks no rows.' if query else "The data has no rows.")
    return chosen


def _awkward(table: Any, text: str) -> str | None:
    """A column that is no Python name, and that the text holds or is a piece of."""
    for name in map(str, table):
        quoted = code_for(name) in text.replace('"', "'")
        if not (name.isidentifier() or quoted) and (name in text or text in re.split(r"\W", name)):
            return name
    return None


class Rows:
    """Expressions are a key author's code. A student's text must never be passed as one."""

    def __init__(
        self, table: pd.DataFrame | Mapping[str, np.ndarray], fitted_on: "Rows | None" = None
    ) -> None:
        self.table = table
        self.count = len(table) if isinstance(table, pd.DataFrame) else 1
        self._fitted_on: Rows | None = fitted_on and (fitted_on._fitted_on or fitted_on)
        self._values: dict[str, Any] = {}
        self._numbers: dict[tuple[str, int | None], np.ndarray] = {}
        self._levels: dict[str, tuple[np.ndarray, tuple[str, ...]]] = {}
        self._learned: dict[str, list[Any]] = {}
        self._row_by_row: set[str] = set()

    def column(self, name: str) -> Any:
        if name not in self.table:
            self._refuse_awkward(name)
            near = difflib.get_close_matches(name, [str(column) for column in self.table], 1)
            advice = (
                f"Did you mean {listed(near)}?" if near else f"Its columns: {listed(self.table)}."
            )
            raise ModelError(f'The data has no column "{name}". {advice}')
        return self.table[name]

    def _refuse_awkward(self, text: str) -> None:
        if name := _awkward(self.table, text):
            raise ModelError(
                f'A formula cannot read the column name "{name}" as it stands. '
                f"Write it as Q('{name}'), or rename the column."
            )

    def check_row_by_row(self, code: str) -> None:
        """Refuses an expression such as `x - x.mean()`, which changes meaning on other rows."""
        if code in self._row_by_row or self.is_categorical(code):
            return
        whole = np.asarray(self.value(code), float)
        for place in (0, self.count // 2, -1) if whole.ndim else ():
            row = {name: np.asarray(self.column(name))[[place]] for name in variables_in(code)}
            if not np.allclose(np.asarray(Rows(row, self).value(code), float)[0], whole[place]):
                raise ModelError(
                    f'"{friendly(code)}" depends on all the rows at once, so it has no value for a '
                    "profile. Use center() or standardize(), or write the number in."
                )
        self._row_by_row.add(code)

    def value(self, code: str) -> Any:
        if code not in self._values:
            self._values[code] = self._evaluate(code)
        return self._values[code]

    def _evaluate(self, code: str) -> Any:
        compiled, variables = _parse(code)
        learned = self._learned[code] = []

        def transform(name: str, *arguments: Any, **options: Any) -> Any:
            if self._fitted_on:
                self._fitted_on.value(code)
                learner, ends = self._fitted_on._learned[code][len(learned)]
            else:
                learner = _LEARNED[name].__patsy_stateful_transform__()
                learner.memorize_chunk(*arguments, **options)
                learner.memorize_finish()
                ends = np.min(arguments[0]), np.max(arguments[0])
            learned.append((learner, ends))
            x, inside = arguments[0], np.clip(arguments[0], *ends)
            if name == "bs" and 0 < np.abs(x - inside).max() < 1e-3 * (ends[1] - ends[0]):
                # A slope at the end of the range needs a value just beyond it.
                end, mirror = (
                    learner.transform(each, *arguments[1:], **options)
                    for each in (inside, 2 * inside - x)
                )
                return 2 * end - mirror
            return learner.transform(*arguments, **options)

        names = _FUNCTIONS | {"Q": self.column} | {f: partial(transform, f) for f in _LEARNED}
        names |= {name: self.column(name) for name in variables}
        try:
            with np.errstate(all="ignore"):
                return eval(compiled, names)
        except Exception as error:
            self._refuse_awkward(code)
            cure = ""
            if isinstance(error, NameError):
                cure = (
                    ". Formulas have np., I, C, Q, center, standardize and the splines bs and cr."
                )
            elif isinstance(error, NotImplementedError):
                error = ValueError("a spline has no value outside the range of the fitted rows.")
            raise ModelError(f'"{code}" could not be worked out: {error}{cure}') from None

    def is_categorical(self, code: str) -> bool:
        value = self.value(code)
        if isinstance(value, Categorical):
            return True
        return getattr(value, "dtype", np.dtype(float)).kind not in "biuf"

    def numbers(self, code: str, basis: int | None = None) -> np.ndarray:
        if (code, basis) not in self._numbers:
            value = self.value(code)
            try:
                value = np.asarray(value, float)
                numbers = np.broadcast_to(value if basis is None else value[:, basis], self.count)
            except (TypeError, ValueError):
                raise ModelError(f'"{friendly(code)}" must be one number in each row.') from None
            self._refuse_gaps(code, ~np.isfinite(numbers))
            self._numbers[code, basis] = numbers
        return self._numbers[code, basis]

    def levels(self, code: str) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each row's position among the levels, and the levels in sorted order."""
        if code not in self._levels:
            value = self.value(code)
            data = value.data if isinstance(value, Categorical) else value
            codes, levels = pd.factorize(data, sort=True)
            self._refuse_gaps(code, codes < 0)
            self._levels[code] = codes, tuple(map(label, levels))
        return self._levels[code]

    @staticmethod
    def _refuse_gaps(code: str, gaps: np.ndarray) -> None:
        if gaps.any():
            raise ModelError(
                f'"{friendly(code)}" is missing or infinite in {gaps.sum()} of {len(gaps)} rows. '
                "Fill or remove them in the data file, or leave them out with rows=, "
                'such as rows="income.notna()" or rows="income > 0".'
            )
