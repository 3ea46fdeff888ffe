"""What the ordinal and multinomial families share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import xlogy

from fitmark.errors import ModelError
from fitmark.models.families.family import Family, Statistics
from fitmark.models.names import listed

if TYPE_CHECKING:
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


class CategoryFamily(Family):
    categorical = True

    def check(self, setup: Setup) -> None:
        response, categories = setup.response, setup.categories
        present = setup.rows.levels(response.code)[1]
        response.values(setup.rows, categories)
        wanted = [*categories, *filter(None, [setup.baseline])]
        if empty := [category for category in wanted if category not in present]:
            raise ModelError(
                f'No row has the category {listed(empty)} of "{response.name}". These rows have '
                f"{listed(present)}. Check the spelling, or use more rows."
            )
        if not 3 <= len(categories) <= 20:
            raise ModelError(
                f'"{response.name}" has {len(categories)} categories, and this model takes 3 to '
                "20. For two, use key.logit."
            )

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        counts = np.bincount(problem.y, problem.weights)
        full = self.curve(problem, parameters)[0]
        null = xlogy(counts, counts / counts.sum()).sum()
        return Statistics(full, null, -2 * full, -2 * null)
