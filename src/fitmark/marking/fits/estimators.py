"""Compares a scikit-learn fit with the key by trying its coefficients on the key's rows."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from fitmark.answers import Estimator
from fitmark.errors import ModelError
from fitmark.marking.fits import layouts, terms
from fitmark.marking.fits.columns import named
from fitmark.marking.fits.estimation import CONVERGED, UNPENALISED, shortfall
from fitmark.marking.fits.explanations import Finding
from fitmark.marking.fits.layouts import Layout, Translator
from fitmark.marking.fits.own import with_categories
from fitmark.marking.fits.view import View, views_of
from fitmark.models import Fit, Reference
from fitmark.models.design import Column, Factor
from fitmark.models.fit import Family
from fitmark.models.names import INTERCEPT, plain, squashed
from fitmark.models.newton import statistics_at


@dataclass(frozen=True, eq=False)
class _Guess:
    layout: Layout
    places: tuple[int, ...]
    """For each of the student's classes, its position among the key's."""
    coefficients: np.ndarray
    """In the key's terms."""
    distance: float


def compare_estimator(reference: Reference, model: Estimator) -> tuple[list[Finding], Fit | None]:
    """The differences, and the fit as the student has it."""
    spec, views = reference.spec, views_of(reference)
    view = views.right
    columns = [_named(name, view) for name in model.names]
    by_name = [column for column in columns if column] if columns and all(columns) else None
    findings = terms.family_findings(view.setup, model)
    if findings or (model.family == "multinomial" and len(model.categories) != len(view.outcomes)):
        slopes = next(layouts.codings(view, spec.formula))
        layout = by_name or (
            slopes if model.coefficients.shape == (1, 1) == (1, len(slopes)) else []
        )
        usable = layout and model.family == "linear" and not view.setup.categories
        own = _written(view, model, layout, ()) if usable else None
        return findings or [Finding("other-outcome")], own

    guess = _best_guess(view, spec.formula, model, by_name)
    if guess and _is_right(view, model, guess):
        if _is_reversed(model, guess):
            findings.append(Finding("outcome-reversed"))
        elif not spec.scikit_learn or spec.dispersions or spec.fix_baseline:
            findings.append(Finding("needs-statsmodels"))
        elif spec.fix_reference:
            findings += terms.reference_findings(view, guess.layout)
        return findings, _written(view, model, guess.layout, guess.places)

    others = [other for other in views.others if other.mistake]
    if "no-offset" in reference.slips:
        others.append(View(reference.slips["no-offset"], "no-offset"))
    for other in others:
        found = _best_guess(other, spec.formula, model, by_name)
        if found and other.mistake and _is_right(other, model, found):
            return [Finding(other.mistake)], _written(other, model, found.layout, found.places)
    return _diagnose(view, spec.formula, model, by_name)


def _diagnose(
    view: View, text: str, model: Estimator, by_name: Layout | None
) -> tuple[list[Finding], Fit | None]:
    guess = _best_guess(view, text, model, by_name, cautious=True)
    width, wanted = model.coefficients.shape[1], view.moments.rank
    findings = terms.term_findings(view, by_name) if by_name else []
    if not by_name and guess is None:
        mistake = "missing-term" if width < wanted else "extra-term"
        findings.append(Finding(mistake, "a predictor"))
    layout = guess.layout if guess else by_name
    if not model.has_intercept and (Column() not in layout if layout else width == wanted):
        findings += terms.intercept_findings(view, False)
    if model.reweighted:
        findings.append(Finding("wrong-weights"))
    if guess and _is_reversed(model, guess) and not findings:
        findings.append(Finding("outcome-reversed"))
    if not findings:
        stopped = "not-converged" if model.stopped else "other-estimates"
        findings.append(Finding("penalised" if model.penalised else stopped))
    places = guess.places if guess else next(_placings(view, model))
    return findings, _written(view, model, layout, places) if layout else None


def _named(name: str, view: View) -> Column | None:
    if plain(name) == INTERCEPT:
        return Column()
    for code, levels in view.factors.items():
        if squashed(name) == squashed(code) and len(levels) > 2:
            return Column((Factor.numbered(code, levels),))
    return named(name, view)


def _placings(view: View, model: Estimator) -> Iterator[tuple[int, ...]]:
    coded = view.setup.coded
    if coded and sorted(model.categories) == sorted(coded):
        yield tuple(map(coded.index, model.categories))
    else:
        count = len(coded) or (2 if model.family == "binomial" else 0)
        yield from itertools.islice(itertools.permutations(range(count)), 120)


def _is_reversed(model: Estimator, guess: _Guess) -> bool:
    return model.family == "binomial" and guess.places == (1, 0)


def _best_guess(
    view: View, text: str, model: Estimator, by_name: Layout | None, cautious: bool = False
) -> _Guess | None:
    """With `cautious`, only guesses that are believable without giving the key's estimates."""
    try:
        fit = view.setup.fit
    except ModelError:
        return None
    assert fit.covariance is not None
    errors = np.sqrt(np.diag(fit.covariance))
    precision = np.linalg.pinv(fit.covariance / np.outer(errors, errors), hermitian=True)
    translator, best = Translator(view, fit), None
    given = model.coefficients
    if model.has_intercept:
        given = np.column_stack([given, model.intercepts])
    placed = {places: _against_key_baseline(given, places) for places in _placings(view, model)}

    for start, fixed, units in _starts(view, text, model, by_name, cautious):
        expected = translator.expected(start)
        for places, theirs in placed.items():
            slopes = theirs[:, : model.coefficients.shape[1]]
            tries = [start] if len(start) == slopes.shape[1] else [[Column(), *start]]
            if expected is not None and not fixed:
                tries.append(layouts.in_likeliest_order(start, expected, slopes))
            if expected is not None and units and expected.shape == slopes.shape:
                tries.append(layouts.in_round_units(start, expected, slopes))
            for layout in tries:
                coefficients = theirs @ translator.change(layout, model.has_intercept).T
                gaps = (coefficients - fit.coefficients).ravel() / errors
                distance = gaps @ precision @ gaps
                if distance < (best.distance if best else np.inf):
                    best = _Guess(layout, places, coefficients, distance)
        if best and best.distance < UNPENALISED:
            break
    return best


def _starts(
    view: View, text: str, model: Estimator, by_name: Layout | None, cautious: bool
) -> Iterator[tuple[Layout, bool, bool]]:
    """Each layout to try, whether its order is known, and whether its units may be guessed."""
    width = model.coefficients.shape[1]
    bases = [(by_name, True)] if by_name else []
    if not (by_name and cautious):
        bases += [(c, False) for c in layouts.codings(view, text) if width - len(c) in (0, 1)]
        bases += [(c, True) for c in layouts.one_hot(view) if len(c) == width]
    for base, fixed in bases:
        if cautious and len(base) < width and model.has_intercept:
            continue
        for i, layout in enumerate(layouts.scalings(view, base)):
            yield layout, fixed, i == 0 and not cautious


def _against_key_baseline(coefficients: np.ndarray, places: tuple[int, ...]) -> np.ndarray:
    if not places:
        return coefficients
    rows = np.vstack([np.zeros(coefficients.shape[1]), coefficients])[np.argsort(places)]
    return rows[1:] - rows[0]


def _is_right(view: View, model: Estimator, guess: _Guess) -> bool:
    statistics = statistics_at(view.setup.problem, guess.coefficients, np.empty(0))
    if not shortfall(view.setup, statistics) <= _allowance(model):
        return False
    # A term whose estimate is about 0 is still missing.
    return all(terms.within(view, view.setup.design.columns, guess.layout))


def _allowance(model: Estimator) -> float:
    if model.penalised:
        return UNPENALISED
    # scikit-learn's default tolerance leaves a little of the likelihood behind on every slope.
    return CONVERGED * (1 if model.stopped else min(model.coefficients.size, 20))


def _written(view: View, model: Estimator, layout: Layout, places: tuple[int, ...]) -> Fit | None:
    setup, columns, coefficients = view.setup, tuple(layout), model.coefficients
    if any(factor.coding and not factor.suffix for c in layout for factor in c.factors):
        # The numbers that the student gave a factor's levels are unknown.
        return None
    if model.has_intercept:
        columns += (Column(),)
        coefficients = np.column_stack([coefficients, model.intercepts])
    offset = setup.design.offset if model.family == setup.family else None
    fit = Fit(
        cast(Family, model.family),
        model.link,
        replace(setup.design, columns=columns, offset=offset),
        coefficients,
        response=setup.response,
    )
    if model.family == "multinomial":
        return with_categories(fit, tuple(setup.coded[place] for place in places), setup)
    return fit
