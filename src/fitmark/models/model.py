"""What every model in a key offers, whether it is fitted to data or published."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import pandas as pd

from fitmark.models.fit import Fit


class Solved:
    """A model on one variant's data. It remembers its work, so keep it for the whole class."""

    fit: Fit

    @property
    def alternatives(self) -> tuple[Fit, ...]:
        """Equally right fits that differ from `fit` in standard errors or parameter count."""
        return ()

    def problems(self) -> list[str]:
        """Why `verify` should refuse it, such as separation."""
        return []

    def mistakes(self) -> tuple[str, ...]:
        """The names that `mistaken` knows for this model. Fits nothing."""
        return ()

    def mistaken(self, name: str) -> Fit | None:
        """The fit that a named mistake gives, or None where it does not apply."""
        return None

    def worked(self) -> list[str]:
        """The worked solution: steps in Markdown with $maths$."""
        return []


class Model(ABC):
    @abstractmethod
    def solve(self, table: Callable[[str], pd.DataFrame]) -> Solved:
        """Raises ModelError when the model does not suit the data."""
