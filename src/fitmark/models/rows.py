"""A table on which the expressions of a formula are evaluated, each once."""

import ast
import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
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


class Rows:
    """Expressions are a key author's code. A student's text must never be passed as one."""

    def __init__(
        self, table: pd.DataFrame | Mapping[str, np.ndarray], fitted_on: "Rows | None" = None
    ) -> None:
        self.table = table
        self.count = len(table) if isinstance(table, pd.DataFrame) else 1
        self._fitted_on = fitted_on
        self._values: dict[str, Any] = {}
        self._numbers: dict[str, np.ndarray] = {}
        self._levels: dict[str, tuple[np.ndarray, tuple[str, ...]]] = {}
        self._centres: dict[str, list[tuple[float, float]]] = {}

    def column(self, name: str) -> Any:
        if name not in self.table:
            near = difflib.get_close_matches(name, [str(column) for column in self.table], 1)
            advice = (
                f"Did you mean {listed(near)}?" if near else f"Its columns: {listed(self.table)}."
            )
            raise ModelError(f'The data has no column "{name}". {advice}')
        return self.table[name]

    def value(self, code: str) -> Any:
        if code not in self._values:
            self._values[code] = self._evaluate(code)
        return self._values[code]

    def _evaluate(self, code: str) -> Any:
        compiled, variables = _parse(code)
        centres = self._centres[code] = []

        def standardize(x: Any, center: bool = True, rescale: bool = True, ddof: int = 0) -> Any:
            # New rows are centred as the fitted rows were.
            if self._fitted_on:
                self._fitted_on.value(code)
                mean, sd = self._fitted_on._centres[code][len(centres)]
            else:
                mean, sd = np.mean(x), np.std(x, ddof=ddof)
            centres.append((mean, sd))
            return (x - mean * center) / (sd if rescale else 1)

        names = _FUNCTIONS | {
            "Q": self.column,
            "standardize": standardize,
            "scale": standardize,
            "center": lambda x: standardize(x, rescale=False),
        }
        names |= {name: self.column(name) for name in variables}
        try:
            with np.errstate(all="ignore"):
                return eval(compiled, names)
        except Exception as error:
            raise ModelError(f'"{code}" could not be worked out: {error}') from error

    def is_categorical(self, code: str) -> bool:
        value = self.value(code)
        if isinstance(value, Categorical):
            return True
        return getattr(value, "dtype", np.dtype(float)).kind not in "biuf"

    def numbers(self, code: str) -> np.ndarray:
        if code not in self._numbers:
            value = self.value(code)
            try:
                numbers = np.broadcast_to(np.asarray(value, float), self.count)
            except (TypeError, ValueError):
                raise ModelError(f'"{friendly(code)}" must be one number in each row.') from None
            self._refuse_gaps(code, ~np.isfinite(numbers))
            self._numbers[code] = numbers
        return self._numbers[code]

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
