"""The key's data as a student's fit would have fingerprinted it."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fitmark.answers.moments import SD, Moments, moments_of, outcome_columns, shapes
from fitmark.errors import ModelError
from fitmark.models import Reference
from fitmark.models.design import Column, Factor
from fitmark.models.newton import Problem
from fitmark.models.rows import code_for, variables_in
from fitmark.models.setup import Setup
from fitmark.models.slips import data_slips

MAX_DUMMIES = 30


def close(a: Any, b: Any, scale: Any = 1.0) -> bool:
    """Equal but for arithmetic, in single precision too."""
    return bool(np.all(np.abs(np.subtract(a, b)) <= 1e-5 * np.abs(b) + 1e-6 * scale))


@dataclass(frozen=True, eq=False)
class CandidateColumn:
    """A column that a student might have used, with its fingerprint."""

    column: Column
    shape: np.ndarray
    cross: np.ndarray


class View:
    def __init__(self, setup: Setup, mistake: str | None = None, as_rate: bool = False) -> None:
        self.setup = setup
        self.mistake = mistake
        self.as_rate = as_rate

    @cached_property
    def problem(self) -> Problem:
        problem = self.setup.problem
        if not self.as_rate:
            return problem
        # Rates weighted by their exposure have the same likelihood as counts with an offset.
        exposure = np.exp(problem.offset)
        return replace(problem, y=problem.y / exposure, weights=exposure, offset=0 * exposure)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.problem.weights / self.problem.weights.sum()

    @cached_property
    def outcomes(self) -> np.ndarray:
        """As captured, except that any 0/1 outcome has its reverse in front."""
        family, y = self.problem.family, self.problem.y
        if family == "linear" and ((y == 0) | (y == 1)).all():
            family = "binomial"
        return outcome_columns(family, y, self.problem.categories)

    @cached_property
    def moments(self) -> Moments:
        problem = self.problem
        return moments_of(problem.x, self.outcomes, problem.weights, problem.offset)

    def shape_of(self, values: np.ndarray) -> np.ndarray:
        return shapes(values[None, :], self.shares)[0][0]

    def candidate(self, column: Column) -> CandidateColumn:
        shape, standard = shapes(column.values(self.setup.rows)[None, :], self.shares)
        cross = self.outcomes @ (standard[0] * self.shares) * shape[0, SD]
        return CandidateColumn(column, shape[0], cross)

    @cached_property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """The levels of each categorical expression in the model."""
        factors = (f for column in self.setup.design.columns for f in column.factors)
        return {f.code: self.setup.rows.levels(f.code)[1] for f in factors if f.coding}

    def dummies(self, code: str) -> list[Factor]:
        levels = self.setup.rows.levels(code)[1]
        return [Factor.dummy(code, level, levels) for level in levels]

    @cached_property
    def near(self) -> list[CandidateColumn]:
        """The model's own columns first, then those of other reference levels."""
        moments = self.moments
        own = zip(self.setup.design.columns, moments.columns, moments.cross, strict=True)
        near = {column: CandidateColumn(column, *rest) for column, *rest in own if column.factors}
        for column in list(near):
            choices = [self.dummies(f.code) if f.coding else [f] for f in column.factors]
            for other in map(Column, itertools.product(*choices)):
                if other not in near:
                    near[other] = self.candidate(other)
        return [candidate for candidate in near.values() if candidate.shape[SD] > 0]

    @cached_property
    def far(self) -> list[CandidateColumn]:
        """Other columns of the table, their usual transformations, and interactions."""
        columns = [c for name in self.setup.rows.table for c in self._built_on(str(name))]
        singles = {f: None for near in self.near for f in near.column.factors}
        pairs = [(a, b) for a, b in itertools.combinations(singles, 2) if a.code != b.code]
        far = []
        for column in [*columns, *map(Column, pairs[:200])]:
            try:
                far.append(self.candidate(column))
            except ModelError:
                continue
        return [candidate for candidate in far if candidate.shape[SD] > 0]

    def _built_on(self, name: str) -> list[Column]:
        rows, code = self.setup.rows, code_for(name)
        used = name in self.setup.design.variables
        try:
            if rows.is_categorical(code):
                few = len(rows.levels(code)[1]) <= MAX_DUMMIES
                return [Column((dummy,)) for dummy in self.dummies(code)] if few else []
            forms = [code]
            if used or name in self.offset_variables:
                forms += [f"np.log({code})", f"np.log1p({code})", f"I({code} ** 2)"]
                forms += [f"np.sqrt({code})"]
            few = used and 2 < len(rows.levels(code)[1]) <= MAX_DUMMIES
            dummies = self.dummies(code) if few else []
            return [Column((factor,)) for factor in [*map(Factor, forms), *dummies]]
        except (ModelError, TypeError):
            return []

    @property
    def offset_variables(self) -> tuple[str, ...]:
        offset = self.setup.design.offset
        return variables_in(offset.factors[0].code) if offset else ()


class Views:
    """The right data, and the other rows and weights that students use. Built as needed."""

    def __init__(self, reference: Reference) -> None:
        self.right = View(reference.setup)
        self._whole_table = reference.whole_table

    @cached_property
    def others(self) -> list[View]:
        setup = self.right.setup
        views = []
        if setup.family == "poisson" and setup.design.offset:
            views.append(View(setup, as_rate=True))
        for name, slip in data_slips(setup, self._whole_table).items():
            with suppress(ModelError):
                if slip.problem.y.size:
                    views.append(View(slip, name))
        return views


_views: WeakKeyDictionary[Reference, Views] = WeakKeyDictionary()


def views_of(reference: Reference) -> Views:
    if reference not in _views:
        _views[reference] = Views(reference)
    return _views[reference]
