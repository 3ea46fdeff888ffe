"""A model as an author states it. It reads no data until it is solved."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitmark.errors import ModelError
from fitmark.models import formula
from fitmark.models.covariance import COV_TYPES, SMALL_SAMPLE
from fitmark.models.design import Column, Design, Factor
from fitmark.models.families import Family
from fitmark.models.links import LOGIT, Link
from fitmark.models.names import listed
from fitmark.models.outcome import Outcome
from fitmark.models.reference import Reference
from fitmark.models.rows import Rows, code_for, select_rows
from fitmark.models.setup import Setup


@dataclass(frozen=True, eq=False)
class Model:
    """What `key.logit` and its like return. docs/models.md explains the options."""

    family: Family
    link: Link
    formula: str = ""
    data: str = ""
    rows: str | None = None
    reference: Mapping[str, Any] = field(default_factory=dict)
    fix_reference: bool = False
    scikit_learn: bool = True
    weights: str | None = None
    frequency: bool | None = None
    cov_type: str = "nonrobust"
    groups: str | None = None
    small_sample: str | None = None
    order: tuple[str, ...] = ()
    baseline: str | None = None
    fix_baseline: bool = False
    exposure: str | None = None
    offset: str | None = None
    grouped: bool = False
    trials: str | None = None
    dispersions: tuple[str, ...] = ()
    """The accepted estimates of a quasi family's dispersion."""
    zero: str | None = None
    """The right-hand side of the part for zeros."""
    zero_link: Link = LOGIT

    def __post_init__(self) -> None:
        for name in (
            "formula",
            "data",
            "rows",
            "weights",
            "groups",
            "exposure",
            "offset",
            "trials",
        ):
            if not isinstance(getattr(self, name), str | None):
                raise ModelError(f"{name}= takes a name or an expression in quotes, not values.")
        for fault, message in self._faults():
            if fault:
                raise ModelError(message)

    def _faults(self) -> list[tuple[object, str]]:
        family, robust = self.family, self.cov_type != "nonrobust"
        return [
            (self.exposure and self.offset, "Give exposure= or offset=, not both."),
            (
                self.cov_type not in COV_TYPES,
                f"cov_type= is one of {listed(COV_TYPES)}, not {self.cov_type!r}.",
            ),
            (
                self.cov_type == "cluster" and not self.groups,
                'cov_type="cluster" needs the column that holds the clusters, as groups="school".',
            ),
            (
                self.groups and self.cov_type != "cluster" and not family.has_strata,
                'groups= names clusters. Give cov_type="cluster" with it.',
            ),
            (
                self.cov_type in ("HC2", "HC3") and not family.glm,
                f"{self.cov_type} needs leverages, which {family.words} models lack. Use HC1.",
            ),
            (
                robust and self.dispersions,
                "Robust standard errors already allow for overdispersion. Give cov_type= to "
                "key.poisson or key.binomial instead.",
            ),
            (
                family.has_strata and (robust or self.weights),
                "A conditional logit takes neither cov_type= nor weights=, as in statsmodels.",
            ),
            (
                self.small_sample and (self.small_sample not in SMALL_SAMPLE or not robust),
                f"small_sample= goes with cov_type=, and is one of {listed(SMALL_SAMPLE)}.",
            ),
            (
                self.weights and self.grouped,
                "x out of n is weighted by its trials already. For a 0/1 outcome with a column "
                "of counts, give weights= to key.logit.",
            ),
            (
                self.frequency is not None and (not self.weights or family.has_scale),
                "frequency= goes with weights=, on any model but a linear one.",
            ),
        ]

    @cached_property
    def conventions(self) -> list[dict[str, Any]]:
        """Equally right ways to report the fit, for `Setup.reported`. The first is the key's."""
        family = self.family
        factors = [self.small_sample] if self.small_sample else list(SMALL_SAMPLE)
        if family.has_scale or self.cov_type in ("nonrobust", "HC0"):
            factors = factors[:1]
        counted = [bool(self.frequency)]
        if self.weights and self.frequency is None and not family.has_scale:
            counted = [True, False]
        ways = itertools.product(
            counted, self.dispersions or [None], factors, family.informations(self)
        )
        return [
            {"frequency": frequency, "dispersion": dispersion, "small_sample": factor, **rest}
            for frequency, dispersion, factor, rest in ways
        ]

    def solve(self, table: Callable[[str], pd.DataFrame]) -> Reference:
        """Raises ModelError when the model does not suit the data."""
        whole = table(self.data)
        return Reference(self, whole, self.set_up(select_rows(whole, self.rows)))

    def set_up(self, table: pd.DataFrame) -> Setup:
        def code(text: str | None) -> str | None:
            return code_for(text) if text and text in table else text

        rows, weight = Rows(table), code(self.weights)
        conventions = dict(self.conventions[0])
        if weight:
            weights = rows.numbers(weight)
            if weights.min() < 0 or not weights.any():
                raise ModelError(f'weights="{self.weights}" must be 0 or more, and not all 0.')
            if (weights != np.round(weights)).any():
                if self.frequency:
                    raise ModelError("With frequency=True the weights must be whole numbers.")
                conventions["frequency"] = False
            # An empty cell of a table of counts adds nothing.
            rows = rows if weights.all() else Rows(table[weights > 0])

        outcomes, terms = formula.parse(self.formula)
        if len(outcomes) != (2 if self.grouped and not self.trials else 1):
            raise ModelError(
                'Write x out of n as "successes + failures ~ x", or "successes ~ x" with trials=.'
                if self.grouped
                else f'"{self.formula}" must have one outcome. For x out of n, use key.binomial.'
            )
        trials = code(self.trials) or (" + ".join(outcomes) if self.grouped else None)
        zero_terms = formula.parse(f"y ~ {self.zero}")[1] if self.zero else ()
        formula.check_reference((*terms, *zero_terms), rows, self.reference)
        if self.family.has_intercept:
            columns = formula.columns_of(terms, rows, self.reference)
        else:
            # Cutpoints or strata stand in for the intercept, so factors are coded as with one.
            columns = formula.columns_of(((), *filter(None, terms)), rows, self.reference)[1:]
        if not (columns or self.family.has_cutpoints):
            raise ModelError(f'"{self.formula}" has no terms.')
        offset = f"np.log({code(self.exposure)})" if self.exposure else code(self.offset)
        setup = Setup(
            self.family,
            self.link,
            Design(columns, rows, Column((Factor(offset),)) if offset else None, weight),
            rows,
            Outcome(outcomes[0], trials, weight),
            self.order or rows.levels(outcomes[0])[1] if self.family.categorical else (),
            self.baseline,
            zero=Design(formula.columns_of(zero_terms, rows, self.reference), rows, weight=weight)
            if self.zero
            else None,
            zero_link=self.zero_link,
            groups=code(self.groups),
            cov_type=self.cov_type,
            **conventions,
        )
        self.family.check(setup)
        if setup.groups and len(rows.levels(setup.groups)[1]) < 2:
            raise ModelError(f'groups="{self.groups}" is the same in every row.')
        return setup
