"""A model that is fitted to the assignment's data: its statement, and its solution."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitmark.errors import ModelError
from fitmark.models import equations, formula
from fitmark.models.design import Column, Design, Factor
from fitmark.models.fit import Family, Fit
from fitmark.models.model import Model, Solved
from fitmark.models.names import listed
from fitmark.models.newton import SMALLEST_ALPHA
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows, code_for
from fitmark.models.setup import Setup
from fitmark.models.slips import slips

_LINKS = {"linear": "identity", "poisson": "log", "negative_binomial": "log"}


@dataclass(frozen=True, eq=False)
class Spec(Model):
    """What the constructors in `specs` return."""

    family: Family
    formula: str
    data: str
    rows: str | None = None
    reference: Mapping[str, Any] = field(default_factory=dict)
    fix_reference: bool = False
    scikit_learn: bool = True
    order: tuple[str, ...] = ()
    baseline: str | None = None
    fix_baseline: bool = False
    exposure: str | None = None
    offset: str | None = None
    grouped: bool = False
    trials: str | None = None
    dispersions: tuple[str, ...] = ()
    """The accepted estimates of a quasi family's dispersion."""

    def solve(self, table: Callable[[str], pd.DataFrame]) -> "Reference":
        whole = table(self.data)
        return Reference(self, whole, _set_up(self, Rows(select_rows(whole, self.rows))))


class Reference(Solved):
    def __init__(self, spec: Spec, table: pd.DataFrame, setup: Setup) -> None:
        self.spec = spec
        self.whole_table = table
        """Before `rows` picked from it."""
        self.setup = setup
        self.fit = setup.fit

    def altered(self, setup: Setup) -> "Reference":
        """The same question, if this other model were the right one."""
        return Reference(self.spec, self.whole_table, setup)

    @cached_property
    def alternatives(self) -> tuple[Fit, ...]:
        if self.fit.alpha:
            return (replace(self.setup, alpha=self.fit.alpha).fit,)
        others = self.spec.dispersions[1:]
        return tuple(replace(self.setup, dispersion=other).fit for other in others)

    def problems(self) -> list[str]:
        model = f'The model "{self.spec.formula}"'
        if self.fit.alpha is not None and self.fit.alpha < SMALLEST_ALPHA:
            return [f"{model} shows no overdispersion, so alpha is 0. Use a Poisson model."]
        if self.setup.estimates.converged:
            return []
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
        return tuple(self.slips)

    def mistaken(self, name: str) -> Fit | None:
        try:
            slip = self.slips.get(name)
            return slip.fit if slip and slip.estimates.converged else None
        except ModelError:
            return None

    def worked(self) -> list[str]:
        return equations.steps(self.setup, self.spec.formula, self.spec.rows)


def select_rows(table: pd.DataFrame, query: str | None) -> pd.DataFrame:
    """The rows that a key's `rows=` picks."""
    try:
        chosen = table if query is None else table.query(query, local_dict={}, global_dict={})
    except Exception as error:
        raise ModelError(f'rows="{query}" is not a query of this data: {error}') from error
    if chosen.empty:
        raise ModelError(f'rows="{query}" picks no rows.' if query else "The data has no rows.")
    return chosen


def _set_up(spec: Spec, rows: Rows) -> Setup:
    def code(text: str) -> str:
        return code_for(text) if text in rows.table else text

    outcomes, terms = formula.parse(spec.formula)
    if len(outcomes) != (2 if spec.grouped and not spec.trials else 1):
        raise ModelError(
            'Write x out of n as "successes + failures ~ x", or "successes ~ x" with trials=.'
            if spec.grouped
            else f'"{spec.formula}" must have one outcome. For x out of n, use key.binomial.'
        )
    trials = code(spec.trials) if spec.trials else " + ".join(outcomes) if spec.grouped else None
    response = Outcome(outcomes[0], trials)
    categories: tuple[str, ...] = ()
    if spec.family in ("ordinal", "multinomial"):
        categories = _categories(spec, response, rows)
    else:
        response.check(spec.family, rows)

    if spec.family == "ordinal":
        # The cutpoints stand in for the intercept, so factors are coded as if there were one.
        columns = formula.columns_of(((), *filter(None, terms)), rows, spec.reference)[1:]
    elif not (columns := formula.columns_of(terms, rows, spec.reference)):
        raise ModelError(f'"{spec.formula}" has no terms.')
    if spec.exposure and spec.offset:
        raise ModelError("Give exposure= or offset=, not both.")
    offset = (
        f"np.log({code(spec.exposure)})" if spec.exposure else spec.offset and code(spec.offset)
    )
    return Setup(
        spec.family,
        _LINKS.get(spec.family, "logit"),
        Design(columns, rows, Column((Factor(offset),)) if offset else None),
        rows,
        response,
        categories,
        spec.baseline,
        spec.dispersions[0] if spec.dispersions else None,
    )


def _categories(spec: Spec, response: Outcome, rows: Rows) -> tuple[str, ...]:
    present = rows.levels(response.code)[1]
    categories = spec.order or present
    response.values(rows, categories)
    wanted = [*categories, *filter(None, [spec.baseline])]
    if empty := [category for category in wanted if category not in present]:
        raise ModelError(
            f'No row has the category {listed(empty)} of "{response.name}". These rows have '
            f"{listed(present)}. Check the spelling, or use more rows."
        )
    if not 3 <= len(categories) <= 20:
        raise ModelError(
            f'"{response.name}" has {len(categories)} categories, and this model takes 3 to 20. '
            "For two, use key.logit."
        )
    return categories
