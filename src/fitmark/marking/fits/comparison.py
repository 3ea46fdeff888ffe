"""Lays a student's fit over the data, and lists how the model that they fitted differs."""

import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from fitmark.answers import Fitted, Sample
from fitmark.errors import ModelError
from fitmark.marking.fits import outcomes
from fitmark.marking.fits.columns import Traced, by_name, trace
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.fitted_rows import Located, locate, rows_findings
from fitmark.marking.fits.kinds import Kind
from fitmark.marking.fits.terms import (
    RECORDED,
    Terms,
    compare_terms,
    read_offset,
    term_findings,
    variables_of,
)
from fitmark.models import LINKS, Reference, Setup
from fitmark.models.design import Column, Design, Factor
from fitmark.models.outcome import Outcome
from fitmark.models.rows import Rows


class Comparison:
    """`findings` are about the model's statement: its rows, outcome, weights, terms and offset."""

    def __init__(self, reference: Reference, fitted: Fitted, kind: Kind) -> None:
        self.reference, self.fitted, self.kind = reference, fitted, kind
        self.findings: Findings = {}
        self.rows = reference.setup.rows
        """Those that they fitted, with any recorded columns; the key's if those are unknown."""
        self.response = reference.setup.response
        self.offset = reference.setup.design.offset
        self.order = outcomes.categories_by_label(reference.setup, fitted)
        """The key's name for each of their categories."""
        self.terms: Terms | None = None
        self.zero_terms: Terms | None = None
        sample = fitted.sample
        located = sample and locate(reference, fitted, sample)
        self.is_traced = bool(located)
        """Everything in the fit is known as a function of the data."""
        if sample and located:
            self._on_rows(sample, located)
        else:
            self._by_names()
        if self.order and kind.family.has_cutpoints and reference.setup.family.has_cutpoints:
            self.findings |= outcomes.order_findings(reference.setup, self.order)

    def _on_rows(self, sample: Sample, located: Located) -> None:
        setup, zero = self.reference.setup, self.fitted.zero
        self.rows = located.rows
        self.terms = self._equation(sample.x, located.traced, setup.design)
        self.findings = term_findings(self.terms, setup.design.columns, self.fitted.names)
        if zero and zero.sample and len(zero.sample.y) == self.rows.count:
            design = setup.zero or setup.design
            traced = trace(zero.sample.x, zero.names, design, self.rows)
            self._compare_zeros(self._equation(zero.sample.x, traced, design, True))

        of_offset, offset = read_offset(sample.offset, setup.design, self.rows)
        self.offset = offset or Column((Factor(self._record(np.nan_to_num(sample.offset))[0]),))
        added = variables_of(self.terms.extra) - set(setup.design.variables)
        if "no-offset" in of_offset and added & variables_of([setup.design.offset or Column()]):
            of_offset = {"exposure-as-predictor": ""}
            self.findings.pop("extra-term", None)
        self.findings |= of_offset | self._data_findings(sample)

    def _data_findings(self, sample: Sample) -> Findings:
        setup, theirs = self.reference.setup, sample
        if self.fitted.categories:
            on_rows = setup.categories and outcomes.categories_on(
                setup, self.fitted, sample, self.rows
            )
            self.order = on_rows or ()
            if self.order:
                codes = np.array([setup.coded.index(category) for category in self.order])
                sample = replace(sample, y=codes[sample.y.astype(int)])
        of_rows = rows_findings(self.reference, self.rows)
        if of_rows and self.terms and self.is_traced:
            design = replace(setup.design, columns=self.terms.basis)
            with suppress(ModelError):
                found = outcomes.regrouped_findings(setup, sample, design, self.rows)
                if found is not None:
                    self.rows = setup.rows
                    if "outcome-reversed" in found:
                        self.response = self.response.reversed
                    return found
        findings = outcomes.outcome_findings(setup, sample, self.rows)
        if self.fitted.categories and not self.order:
            findings["other-outcome"] = ""
        if findings.keys() == {"outcome-reversed"}:
            self.response = self.response.reversed
        elif findings:
            self.response = self._response(theirs, "other-outcome" in findings)
        if self.kind.family.has_strata:
            findings |= outcomes.strata_findings(setup, sample, self.rows)
        return of_rows | findings

    def _response(self, sample: Sample, is_unknown: bool) -> Outcome:
        trials, was_traced = self.response.trials, self.is_traced
        y, weights = self._record(sample.y * (sample.weights if trials else 1), sample.weights)
        # Wrong weights alone leave nothing that a later answer could not be worked from.
        self.is_traced = was_traced and not is_unknown
        if self.fitted.categories:
            return Outcome(self.response.code, weight=weights)
        return Outcome(y, weights) if trials else Outcome(y, weight=weights)

    def _equation(
        self, x: np.ndarray, traced: Traced, design: Design, zeros: bool = False
    ) -> Terms:
        columns = zip(traced.columns, x.T, strict=True)
        recorded = iter(self._record(*(values for column, values in columns if not column)))
        known = (column or Column((Factor(next(recorded)),)) for column in traced.columns)
        traced = replace(traced, columns=tuple(known))
        has_intercept = zeros or self.kind.family.has_intercept
        terms = compare_terms(x, traced, design.columns, self.rows, has_intercept)
        same_family = (
            zeros or self.kind.family.has_intercept == self.reference.fit.family.has_intercept
        )
        return terms if same_family else replace(terms, wants_constant=terms.has_constant)

    def _compare_zeros(self, terms: Terms) -> None:
        self.zero_terms, wanted = terms, self.reference.setup.zero
        if wanted and term_findings(terms, wanted.columns, ()):
            self.findings["zero-part-terms"] = ""

    def _record(self, *columns: np.ndarray) -> list[str]:
        """Adds columns to their rows. The same values get the same name in any fit."""
        table, added = pd.DataFrame(self.rows.table), {}
        for values in columns:
            name = f"{RECORDED}{zlib.crc32(np.sort(values).tobytes())}"
            while name in added or name in table:
                name += "_"
            added[name] = values
        if added:
            table = pd.concat([table, pd.DataFrame(added, table.index)], axis=1)
            self.rows, self.is_traced = Rows(table, self.reference.setup.rows), False
        return list(added)

    def _by_names(self) -> None:
        """The rows are not the data's, or were not recorded. The columns' names are believed."""
        setup, fitted = self.reference.setup, self.fitted
        if fitted.n is not None:
            weights = fitted.sample.weights.sum() if fitted.sample else fitted.n
            gap = np.sign(fitted.n - setup.rows.count) * (weights != setup.problem.weights.sum())
            if gap or fitted.sample:
                self.findings[("other-rows", "extra-rows", "rows-dropped")[int(gap)]] = ""
        if fitted.sample and not np.ptp(fitted.sample.offset) and self.offset:
            self.findings["no-offset"], self.offset = "", None
        if len(fitted.categories) != len(setup.categories):
            self.order = ()

        def equation(names: tuple[str, ...], design: Design, zeros: bool) -> Terms | None:
            traced = by_name(names, design)
            if not all(traced.columns):
                return None
            x = replace(design, columns=tuple(filter(None, traced.columns))).matrix(self.rows)
            return self._equation(x, traced, design, zeros)

        self.terms = equation(fitted.names, setup.design, False)
        if self.terms:
            self.findings |= term_findings(self.terms, setup.design.columns, fitted.names)
        if fitted.zero and (terms := equation(fitted.zero.names, setup.zero or setup.design, True)):
            self._compare_zeros(terms)

    def setup(self) -> Setup | None:
        """The model that they fitted, in the key's terms."""
        ours, family, zero = self.reference.setup, self.kind.family, self.fitted.zero
        if not self.terms or (zero and not self.zero_terms):
            return None
        if family.categorical and not self.order:
            return None
        offset = self.offset
        if offset and (Column() in self.terms.basis or not (offset.factors or offset.scale)):
            # Its level goes to the intercept.
            offset = replace(offset, shift=0.0) if offset.factors else None
        design = replace(ours.design, columns=self.terms.basis, rows=self.rows, offset=offset)
        zeros = None
        if self.zero_terms:
            zeros = replace(design, columns=self.zero_terms.basis, offset=None)
        return replace(
            ours,
            family=family,
            link=self.kind.link,
            design=design,
            rows=self.rows,
            response=self.response,
            categories=self.order if family.has_cutpoints else ours.categories * family.categorical,
            baseline=(ours.baseline or ours.categories[0]) if family.has_equations else None,
            zero=zeros,
            zero_link=LINKS[zero.link] if zero else ours.zero_link,
        )
