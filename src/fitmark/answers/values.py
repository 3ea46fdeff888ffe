"""The types of a restored answer. Their text and numbers are the student's, so untrusted."""

from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

MAX_PARAMETERS = 200
MAX_RECORDED = 2_000_000
"""Rows times columns, in one fit or one table."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a fit was given, in its own order."""

    x: np.ndarray
    y: np.ndarray
    """Numbers, proportions of `weights`, or positions among the fit's categories."""
    weights: np.ndarray
    offset: np.ndarray
    labels: np.ndarray | None = None
    """The rows' index, when pandas gave them whole numbers."""
    groups: np.ndarray | None = None
    """The strata of a conditional model, as codes."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A statsmodels or scikit-learn fit."""

    type: str
    """The model's class, with the option that decides its family: "Logit", "GLM Poisson"."""
    link: str
    """Empty when the class has only one."""
    names: tuple[str, ...]
    """Of the predictor columns."""
    coefficients: np.ndarray
    """Equations by columns."""
    sample: Sample | None
    """None when the rows were too many to record, or the fit did not keep them."""
    categories: tuple[str, ...] = ()
    """In the model's own order, so the first is a baseline."""
    cutpoints: np.ndarray = field(default_factory=lambda: np.empty(0))
    zero: "Fitted | None" = None
    """The equation for zeros of a two-part model."""
    covariance: np.ndarray | None = None
    """The usual one: of the coefficients, the cutpoints, then the coefficients of `zero`."""
    robust: np.ndarray | None = None
    """The one that the fit shows instead, after `cov_type=`."""
    cov_type: str = "nonrobust"
    n: int | None = None
    df_residual: float | None = None
    log_likelihood: float | None = None
    scale: float = 1.0
    alpha: float | None = None
    alpha_estimated: bool = False
    penalised: bool = False
    stopped: bool = False
    """scikit-learn ran out of iterations."""
    scikit_learn: bool = False


@dataclass(frozen=True)
class NotFitted:
    """Something one step away from a fit."""

    what: Literal["model", "method", "summary"]
    type: str
    """The class, or the name of the method."""


@dataclass(frozen=True)
class Other:
    type: str
    why: Literal["unknown", "other_model", "too_large", "damaged"] = "unknown"


Value: TypeAlias = (
    bool
    | int
    | float
    | str
    | EllipsisType
    | list[Any]
    | tuple[Any, ...]
    | set[Any]
    | dict[Any, Any]
    | np.ndarray
    | pd.Series
    | pd.DataFrame
    | Fitted
    | NotFitted
    | Other
    | None
)


def label(level: object) -> str:
    """A category as text, the same for 2, 2.0 and "2"."""
    if isinstance(level, (float, np.floating)) and float(level).is_integer():
        return str(int(level))
    return str(level)


def row_labels(index: object, count: int) -> np.ndarray | None:
    if isinstance(index, pd.Index) and index.dtype.kind in "iu" and len(index) == count:
        return np.array(index, np.int64)
    return None
