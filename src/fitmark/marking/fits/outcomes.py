"""Compares a student's outcome and weights with the key's, however categories were labelled."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from fitmark.answers import Fitted, Sample
from fitmark.errors import ModelError
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.spans import close
from fitmark.models import Setup
from fitmark.models.design import Design
from fitmark.models.rows import Rows

_MOST_ORDERS = 120


def codings(setup: Setup, fitted: Fitted, sample: Sample) -> Iterator[np.ndarray]:
    """What their outcome would be in the key's codes, the likeliest first."""
    if not fitted.categories or len(fitted.categories) != len(setup.coded):
        yield sample.y
        if not fitted.categories and sample.y.min() >= 0 and sample.y.max() <= 1:
            yield 1 - sample.y
        return
    by_label = tuple(map(setup.coded.index, categories_by_label(setup, fitted)))
    orders = itertools.islice(itertools.permutations(range(len(by_label))), _MOST_ORDERS)
    for order in dict.fromkeys([by_label, *orders]):
        yield np.array(order, float)[sample.y.astype(int)]


def categories_by_label(setup: Setup, fitted: Fitted) -> tuple[str, ...]:
    return fitted.categories if set(fitted.categories) == set(setup.coded) else setup.coded


def categories_on(setup: Setup, fitted: Fitted, sample: Sample, rows: Rows) -> tuple[str, ...]:
    """The key's name for each of their categories. Empty if they are not the key's."""
    theirs, ours = sample.y.astype(int), setup.response.values(rows, setup.coded)
    places = np.zeros(len(fitted.categories), int)
    places[theirs] = ours
    same = (places[theirs] == ours).all() and sorted(places) == list(range(len(setup.coded)))
    return tuple(setup.coded[place] for place in places) if same else ()


def is_the_outcome(setup: Setup, fitted: Fitted, sample: Sample, rows: Rows) -> bool:
    with suppress(ModelError):
        if fitted.categories and setup.categories:
            return bool(categories_on(setup, fitted, sample, rows))
        ours = setup.response.values(rows, setup.coded)
        return any(close(theirs, ours) for theirs in codings(setup, fitted, sample))
    return False


def order_findings(setup: Setup, order: tuple[str, ...]) -> Findings:
    if order == setup.categories:
        return {}
    if order == setup.categories[::-1]:
        return {"order-reversed": ""}
    alphabetical = order in (tuple(sorted(order)), tuple(sorted(order, key=str.casefold)))
    return {"order-alphabetical" if alphabetical else "order-wrong": ""}


def outcome_findings(setup: Setup, sample: Sample, rows: Rows) -> Findings:
    """Row by row. Categories must already be in the key's codes."""
    y, weights = setup.response.values(rows, setup.coded), setup.response.weights(rows)
    trials, findings = setup.response.trials, {}
    if trials and close(sample.weights, weights * (1 + y)) and close(sample.y, y / (1 + y)):
        return {"totals-for-failures": ""}
    # Only the weights' proportions matter where the errors come from the residuals.
    is_relative = setup.family.has_scale or setup.cov_type != "nonrobust"
    unit = sample.weights.mean() / weights.mean() if is_relative and not trials else 1
    if not close(sample.weights, weights * unit):
        unweighted = "unweighted-proportions" if trials else "no-weights"
        findings[unweighted if (sample.weights == 1).all() else "wrong-weights"] = ""
    if close(sample.y, y):
        return findings
    if not setup.categories and y.min() >= 0 and y.max() <= 1:
        if close(sample.y, 1 - y):
            return findings | {"outcome-reversed": ""}
        if close(sample.y, 100 * y):
            return findings | {"percent-for-proportion": ""}
    return findings | {"other-outcome": ""}


def regrouped_findings(setup: Setup, sample: Sample, design: Design, rows: Rows) -> Findings | None:
    """For the key's rows, grouped or ungrouped. None if they are not that.

    Every combination of the predictors must have the same cases and the same total outcome.
    """
    problem = setup.problem
    if setup.family.has_scale or not close(sample.weights.sum(), problem.weights.sum()):
        return None
    both = [np.column_stack([design.matrix(on), design.offsets(on)]) for on in (rows, setup.rows)]
    patterns = pd.DataFrame(np.vstack(both))
    which = patterns.groupby(list(patterns), sort=False).ngroup().to_numpy()

    def agree(theirs: np.ndarray | int, ours: np.ndarray | int) -> bool:
        gaps = np.bincount(which, np.r_[sample.weights * theirs, -problem.weights * ours])
        return bool(np.abs(gaps).max() < 1e-4)

    if not agree(1, 1):
        return None
    if setup.categories:
        codes = range(len(setup.categories))
        return {} if all(agree(sample.y == code, problem.y == code) for code in codes) else None
    if agree(sample.y, problem.y):
        return {}
    return {"outcome-reversed" if agree(1 - sample.y, problem.y) else "other-outcome": ""}


def strata_findings(setup: Setup, sample: Sample, rows: Rows) -> Findings:
    if sample.groups is None or not setup.groups:
        return {"wrong-groups": ""}
    theirs, ours = (pd.factorize(g)[0] for g in (sample.groups, rows.levels(setup.groups)[0]))
    return {} if np.array_equal(theirs, ours) else {"wrong-groups": ""}
