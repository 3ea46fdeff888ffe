"""The left-hand side of a formula, and how much each row counts."""

from dataclasses import dataclass, replace

import numpy as np

from fitmark.errors import ModelError
from fitmark.models.names import friendly, listed
from fitmark.models.rows import Rows


@dataclass(frozen=True)
class Outcome:
    code: str
    trials: str | None = None
    """The expression for the n of x out of n."""
    weight: str | None = None
    """The expression for `weights=`. A model has this or trials, never both."""

    @property
    def name(self) -> str:
        return friendly(self.code)

    @property
    def reversed(self) -> "Outcome":
        """Failures for successes."""
        return replace(self, code=f"({self.trials or 1}) - 1 * ({self.code})")

    def weights(self, rows: Rows) -> np.ndarray:
        code = self.trials or self.weight
        return rows.numbers(code) if code else np.ones(rows.count)

    def values(self, rows: Rows, categories: tuple[str, ...]) -> np.ndarray:
        if not categories:
            return rows.numbers(self.code) / (self.weights(rows) if self.trials else 1)
        codes, levels = rows.levels(self.code)
        if unlisted := [level for level in levels if level not in categories]:
            raise ModelError(
                f'"{self.name}" has the categories {listed(unlisted)}, which order= leaves out. '
                "List every category, spelt as in the data."
            )
        return np.array([categories.index(level) for level in levels])[codes]
