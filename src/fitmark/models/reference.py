"""A model on one variant's data. It remembers its work, so keep it for the whole class."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fitmark.errors import ModelError
from fitmark.models import latex
from fitmark.models.families.count_family import SMALLEST_ALPHA
from fitmark.models.fit import Fit
from fitmark.models.names import friendly
from fitmark.models.setup import Setup
from fitmark.models.slips import slips

if TYPE_CHECKING:
    from fitmark.models.model import Model


class Reference:
    def __init__(self, model: Model, table: pd.DataFrame, setup: Setup) -> None:
        self.model = model
        self.whole_table = table
        """Before `rows` picked from it."""
        self.setup = setup
        self.fit = setup.fit

    def altered(self, setup: Setup) -> Reference:
        """The same question, if this other model were the right one."""
        return Reference(self.model, self.whole_table, setup)

    @cached_property
    def alternatives(self) -> tuple[Fit, ...]:
        """Equally right fits, which differ from `fit` in standard errors or in what they count."""
        # Weights that are not whole numbers cannot be frequencies.
        ways = [way for way in self.model.conventions if way["frequency"] <= self.setup.frequency]
        return tuple(self.setup.reported(**way).fit for way in ways[1:])

    def problems(self) -> list[str]:
        """Why `verify` should refuse it, such as separation."""
        model = f'The model "{self.model.formula}"'
        if self.fit.alpha is not None and self.fit.alpha < SMALLEST_ALPHA:
            return [f"{model} shows no overdispersion, so alpha is 0. Use a Poisson model."]
        if self.fit.converged:
            return []
        if self.fit.zero and np.abs(self.fit.zero.predict() - 0.5).max() > 0.5 - 1e-6:
            return [
                f"{model} did not converge: its part for zeros gives some rows a probability of "
                "0 or 1. The data may have no excess of zeros. Give that part fewer terms, or use "
                f"key.{'negative_binomial' if self.fit.alpha else 'poisson'}."
            ]
        if self.fit.family.binary and not self.fit.link.distr:
            return [
                f"{model} did not converge: the {self.fit.link} link takes some probabilities to "
                "0 or 1. Use the logit link, or fewer terms."
            ]
        return [
            f"{model} did not converge. Its predictors separate the outcome in some rows"
            f"{self._empty_cell()}, so an estimate is infinite. Use more rows, merge rare "
            "categories, or drop the term."
        ]

    def _empty_cell(self) -> str:
        y = self.setup.problem.y
        for column, values in zip(self.fit.design.columns, self.setup.problem.x.T, strict=True):
            if set(np.unique(values)) == {0, 1}:
                seen = len(np.unique(y[values == 1]))
                if seen < (len(self.fit.categories) if self.fit.baseline else 2):
                    return f' (an outcome never occurs with "{column.name}")'
        return ""

    @cached_property
    def slips(self) -> dict[str, Setup]:
        return slips(self.setup, self.whole_table)

    def mistakes(self) -> tuple[str, ...]:
        """The names that `mistaken` knows for this model."""
        return tuple(self.slips)

    def mistaken(self, name: str) -> Fit | None:
        """The fit that a named mistake gives, or None where it does not apply."""
        try:
            slip = self.slips.get(name)
            return slip.fit if slip and slip.fit.converged else None
        except ModelError:
            return None

    def worked(self) -> list[str]:
        """The worked solution: steps in Markdown with $maths$."""
        model, setup, fit = self.model, self.setup, self.fit
        where = f" where `{model.rows}`" if model.rows else ""
        for words, given in (
            ("as exposure", model.exposure),
            ("as offset", model.offset and friendly(model.offset)),
            ("as weights", model.weights),
            ("for the zeros", model.zero),
            ("as groups", model.groups),
        ):
            where += f", with `{given}` {words}" if given else ""
        rows = f"{setup.rows.count:,} rows{where}"
        lines = [f"Fit {setup.title} of `{model.formula}` to the {rows}. {setup.call}"]
        lines += fit.family.equations(fit)
        if setup.dispersion:
            lines.append(
                rf"The dispersion is $\phi = {latex.figure(fit.scale)}$, so each standard error is "
                rf"multiplied by $\sqrt{{\phi}} = {latex.figure(np.sqrt(fit.scale))}$."
            )
        elif not fit.family.has_scale:
            lines.append(f"The log-likelihood is ${fit.log_likelihood:.3f}$.")
        return lines
