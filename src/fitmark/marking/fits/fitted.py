"""Compares a statsmodels fit with the key by its fingerprint: rows, outcome, span, likelihood."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from fitmark.answers import Fitted
from fitmark.answers.moments import SD, Moments
from fitmark.marking.fits import terms
from fitmark.marking.fits.columns import ColumnMatch, is_dummy, matches, resembling
from fitmark.marking.fits.estimation import estimation_findings
from fitmark.marking.fits.explanations import Finding
from fitmark.marking.fits.outcomes import Places, guess_places, outcome_findings, place_outcome
from fitmark.marking.fits.own import with_categories
from fitmark.marking.fits.view import View, close, views_of
from fitmark.models import Fit, Reference
from fitmark.models.design import Column
from fitmark.models.fit import INVERSE_LINKS, Family


def compare_fitted(reference: Reference, fitted: Fitted) -> tuple[list[Finding], Fit | None]:
    """The differences, and the fit as the student has it."""
    family = terms.family_findings(reference.setup, fitted)
    if fitted.family == "other" or len(fitted.categories) != len(reference.fit.categories):
        return family or [Finding("other-outcome")], None

    comparison = _Comparison(reference, fitted)
    findings = comparison.findings()
    if fitted.family != reference.fit.family:
        # Weights and offsets belong to the family, so they are not a second slip.
        consequences = ("unweighted-proportions", "no-offset", "other-outcome")
        findings = [finding for finding in findings if finding.mistake not in consequences]
    findings += family
    if not findings:
        findings = estimation_findings(reference, fitted)
        if reference.spec.fix_reference:
            findings += terms.reference_findings(comparison.view, comparison.columns)
        if reference.spec.fix_baseline and comparison.places and comparison.places[0] != 0:
            findings.append(Finding("wrong-baseline"))
    return findings, comparison.written()


class _Comparison:
    def __init__(self, reference: Reference, fitted: Fitted) -> None:
        self.fitted = fitted
        self.whole = len(reference.whole_table)
        theirs, views = fitted.moments, views_of(reference)
        view = views.right if _weighs_the_same(views.right, theirs) else None
        view = view or next((v for v in views.others if _weighs_the_same(v, theirs)), None)
        self.view = view or views.right
        self.same_rows = view is not None
        self.same_span = self.same_rows and _spans_the_same(self.view.moments, theirs)
        self.places: Places | None = None
        self.columns: list[Column | None] = []
        if self.same_rows:
            self._read_by_shape()
        if not self.same_rows:
            self.view = views.right
            self.places = guess_places(self.view, fitted)
            self.columns = [
                resembling(self.view, name, shape)
                for name, shape in zip(fitted.names, theirs.columns, strict=True)
            ]
        self.offset_findings, self.offset = terms.read_offset(
            self.view, theirs.offset, self.columns, self.same_rows
        )

    def _read_by_shape(self) -> None:
        view, fitted, theirs = self.view, self.fitted, self.fitted.moments
        options = self._options(look_far=not self.same_span)
        self.places = place_outcome(view, fitted, options, self.same_span)
        if self.places is None and self.same_span:
            # Leverage alone can take one dummy for another with as many ones.
            options = self._options(look_far=True)
            self.places = place_outcome(view, fitted, options, False)
            self.same_span = self.places is None
        self.columns = [self._choose(i, found) for i, found in enumerate(options)]
        if self.same_span:
            return
        # As many rows as the key's, but are they the same ones?
        pairs = list(zip(options, fitted.names, theirs.columns, strict=True))
        proof = any(found and shape[SD] and not is_dummy(shape) for found, _, shape in pairs)
        doubt = any(resembling(view, name, shape) for found, name, shape in pairs if not found)
        nothing = not any(found and shape[SD] for found, _, shape in pairs)
        self.same_rows = proof or not (doubt or (nothing and self.places is None))

    def _options(self, look_far: bool) -> list[list[ColumnMatch]]:
        theirs = self.fitted.moments
        columns = zip(self.fitted.names, theirs.columns, theirs.levels, strict=True)
        return [matches(self.view, *column, look_far) for column in columns]

    def _choose(self, index: int, found: list[ColumnMatch]) -> Column | None:
        """The likeliest match that also moves with the outcome as the student's column does."""
        theirs = self.fitted.moments
        if self.places is None or theirs.columns[index, SD] == 0:
            return found[0].column if found else None
        cross = theirs.cross[index, -len(self.places) :]
        size = theirs.columns[index, SD] * self.view.moments.outcomes[self.places, SD]
        return next((m.column for m in found if close(cross, m.cross[self.places], size)), None)

    def findings(self) -> list[Finding]:
        view, fitted = self.view, self.fitted
        findings = [Finding(view.mistake)] if view.mistake and self.same_rows else []
        findings += self.offset_findings
        findings += terms.intercept_findings(
            view, fitted.moments.has_constant or fitted.family == "ordinal"
        )
        if not self.same_rows:
            if self.places:
                findings += outcome_findings(view, fitted, self.places)
            # A predictor that is not recognised on other rows may still be the right one.
            found = terms.term_findings(view, self.columns, fitted.names)
            findings += [f for f in found if all(self.columns) or f.mistake != "wrong-term"]
            return [Finding(self._rows_mistake()), *findings]
        findings += outcome_findings(view, fitted, self.places)
        if not self.same_span:
            found = terms.term_findings(view, self.columns, fitted.names)
            explained = Finding("exposure-as-predictor") in findings
            if not (explained and found and found[0].mistake == "extra-term"):
                findings += found or [Finding("wrong-term", "each of them")]
        return findings

    def _rows_mistake(self) -> str:
        theirs, wanted = self.fitted.moments, self.view.setup.rows.count
        if theirs.rows == wanted:
            weighted = theirs.weight != theirs.rows and not _weighs_the_same(self.view, theirs)
            return "wrong-weights" if weighted else "other-rows"
        if theirs.rows == self.whole - wanted:
            return "other-rows"
        return "rows-dropped" if theirs.rows < wanted else "extra-rows"

    def written(self) -> Fit | None:
        fitted, setup, theirs = self.fitted, self.view.setup, self.fitted.moments
        columns = tuple(column for column in self.columns if column)
        unknown_offset = self.offset is None and theirs.offset[SD] != 0
        if len(columns) < len(self.columns) or unknown_offset or fitted.link not in INVERSE_LINKS:
            return None
        if fitted.categories and self.places is None:
            return None
        figures: dict[str, Any] = {
            "pearson_chi2" if name == "pearson" else name: figure if np.isfinite(figure) else None
            for name, figure in fitted.statistics._asdict().items()
        }
        width = theirs.rank + theirs.has_constant
        fit = Fit(
            cast(Family, fitted.family),
            fitted.link,
            replace(setup.design, columns=columns, offset=self.offset),
            fitted.coefficients,
            fitted.cutpoints,
            fitted.covariance,
            alpha=fitted.alpha,
            scale=fitted.scale,
            n=theirs.rows,
            parameter_count=width * len(fitted.coefficients)
            + len(fitted.cutpoints)
            + fitted.alpha_estimated,
            df_residual=fitted.df_residual,
            response=setup.response,
            **figures,
        )
        if fitted.categories and self.places:
            return with_categories(fit, tuple(setup.coded[p] for p in self.places), setup)
        return fit


def _weighs_the_same(view: View, theirs: Moments) -> bool:
    """The rows may have been grouped or ungrouped, but not for least squares."""
    weights = view.problem.weights
    if view.setup.family == "linear" and theirs.rows != len(weights):
        return False
    return bool(abs(theirs.weight - weights.sum()) <= 1e-9 * weights.sum())


def _spans_the_same(ours: Moments, theirs: Moments) -> bool:
    return ours.rank == theirs.rank and close(theirs.span, ours.span)
