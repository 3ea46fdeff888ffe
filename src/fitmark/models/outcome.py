"""The left-hand side of a formula, and the checks that it suits the family."""

from dataclasses import dataclass

import numpy as np

from fitmark.errors import ModelError
from fitmark.models.names import friendly, listed
from fitmark.models.rows import Rows


@dataclass(frozen=True)
class Outcome:
    code: str
    trials: str | None = None
    """The expression for the n of x out of n."""

    @property
    def name(self) -> str:
        return friendly(self.code)

    def weights(self, rows: Rows) -> np.ndarray:
        return rows.numbers(self.trials) if self.trials else np.ones(rows.count)

    def values(self, rows: Rows, categories: tuple[str, ...]) -> np.ndarray:
        if not categories:
            return rows.numbers(self.code) / self.weights(rows)
        codes, levels = rows.levels(self.code)
        if unlisted := [level for level in levels if level not in categories]:
            raise ModelError(
                f'"{self.name}" has the categories {listed(unlisted)}, which order= leaves out. '
                "List every category, spelt as in the data."
            )
        return np.array([categories.index(level) for level in levels])[codes]

    def check(self, family: str, rows: Rows) -> None:
        if family == "binomial" and not self.trials:
            levels = rows.levels(self.code)[1]
            if rows.is_categorical(self.code) or not set(levels) <= {"0", "1", "False", "True"}:
                raise ModelError(
                    f'A logit needs an outcome of 0 and 1, and "{self.name}" holds '
                    f"{listed(levels[:5])}{' and more' * (len(levels) > 5)}. Say which is the "
                    f'event, as in "I({self.code} == \'yes\') ~ x" or "I({self.code} >= 7) ~ x".'
                )
        y = rows.numbers(self.code)
        if family != "linear" and ((y < 0) | (y != np.round(y))).any():
            raise ModelError(f'"{self.name}" must hold counts: whole numbers from 0.')
        if self.trials and ((self.weights(rows) < np.maximum(y, 1)).any()):
            raise ModelError(
                f'Every row needs at least one trial, and no fewer trials than "{self.name}". '
                "Correct the data, or leave those rows out with rows=."
            )
        if not self.trials and np.ptp(y) == 0:
            raise ModelError(f'"{self.name}" is the same in every row, so there is nothing to fit.')
