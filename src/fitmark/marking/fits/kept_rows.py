"""Works out which rows a student kept, so that scores on "the fitted rows" follow through."""

from collections.abc import Iterator

import numpy as np

from fitmark.answers import Fitted
from fitmark.answers.moments import SD, shapes
from fitmark.marking.fits.view import close
from fitmark.models import Fit
from fitmark.models.rows import Rows
from fitmark.models.setup import Setup


def kept_rows(setup: Setup, fitted: Fitted, written: Fit) -> Rows | None:
    """None unless one of the usual ways of losing rows gives the student's fingerprint."""
    theirs = fitted.moments
    if not 0 < theirs.rows < setup.rows.count or not theirs.columns[:, SD].any():
        return None
    columns = written.design.matrix(setup.rows).T
    for kept in _usual_subsets(setup, theirs.rows):
        if len(kept) == theirs.rows:
            weights = setup.problem.weights[kept]
            if close(shapes(columns[:, kept], weights / weights.sum())[0], theirs.columns, 10):
                return Rows(setup.fit.table.iloc[kept], setup.rows)
    return None


def _usual_subsets(setup: Setup, count: int) -> Iterator[np.ndarray]:
    table = setup.fit.table
    # The first or last rows: in the file, or past a limit on one column, such as zero counts.
    numbers = table.select_dtypes("number").to_numpy().T
    for order in (np.arange(len(table)), *np.argsort(numbers, kind="stable")):
        yield np.sort(order[:count])
        yield np.sort(order[-count:])
    yield np.flatnonzero(~table.duplicated())
    yield np.flatnonzero(table.notna().all(axis=1))
