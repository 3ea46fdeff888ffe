"""Earlier answers that would make a later step need no work, such as odds of 1."""

from typing import Any

import numpy as np

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import Quantity
from fitmark.marking.own_answers import Basis
from fitmark.models import Fit


def is_same(own: Any, right: Any) -> bool:
    if isinstance(own, Fit):
        plain = ("family", "link", "categories", "n", "parameter_count")
        return (
            all(getattr(own, name) == getattr(right, name) for name in plain)
            and (own.design.columns, own.design.rows) == (right.design.columns, right.design.rows)
            and is_same(own.parameters, right.parameters)
            and (
                own.covariance is None
                or is_same(np.diag(own.covariance), np.diag(right.covariance))
            )
        )
    if isinstance(own, (float, np.ndarray)):
        return np.shape(own) == np.shape(right) and bool(
            np.all(abs(own - right) <= 1e-8 * abs(right))
        )
    return own == right


def is_degenerate(own: Any, right: Any, excused: bool) -> bool:
    """An input that leaves nothing to work out."""
    if isinstance(own, Fit):
        slopes = own.coefficients[:, [term != "Intercept" for term in own.terms]]
        return bool(right.df_model) and not (np.abs(slopes) > 1e-12).any()
    if not isinstance(own, (float, np.ndarray)):
        return False
    if not np.isfinite(own).all() or not np.any(own) or (np.size(own) > 1 and np.ptp(own) == 0):
        return True
    return _trivial(own) and not excused


def _trivial(numbers: Any) -> bool:
    return bool(np.all((np.abs(numbers) < 1e-300) | (np.abs(np.abs(numbers) - 1) < 1e-6)))


def is_trivial(result: Any, basis: Basis, answer: Quantity) -> bool:
    """Whether the student's own slips made this step one that needs no work."""
    if basis.table and basis.slips and not basis.misread and _trivial(result):
        return not _trivial(Evaluation().value(answer).point)
    # What comes of a real fit, or is merely read off one, is no easier for being 0 or 1.
    read_off = not answer.exact and all(each.opaque for each in answer.inputs.values())
    if not basis.slips or basis.fitted or read_off:
        return False
    right = Evaluation().value(answer).point
    if answer.exact:
        return not np.any(result)
    if (_trivial(result) or _trivial(basis.evaluation.value(answer).point)) and not _trivial(right):
        return True
    return not any(each.named for each in basis.own) and any(
        isinstance(each.value.point, (float, np.ndarray))
        and is_same(result, each.value.point)
        and not is_same(right, Evaluation().value(each.expectation.as_input).point)
        for each in basis.own
    )
