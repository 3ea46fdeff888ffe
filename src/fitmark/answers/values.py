"""The types of a restored answer. Their text and numbers are the student's, so untrusted."""

from dataclasses import dataclass
from types import EllipsisType
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from fitmark.answers.fit_statistics import Statistics
from fitmark.answers.moments import Moments

MAX_PARAMETERS = 200


@dataclass(frozen=True, eq=False)
class Fitted:
    """A statsmodels fit."""

    type: str
    """The model's class, such as "Logit"."""
    family: str
    """linear, binomial, poisson, negative_binomial, ordinal, multinomial or other."""
    link: str
    names: tuple[str, ...]
    """Of the predictor columns."""
    categories: tuple[str, ...]
    """Of an ordinal or multinomial outcome, in the model's order; the first is the baseline."""
    coefficients: np.ndarray
    """Equations by columns."""
    cutpoints: np.ndarray
    covariance: np.ndarray | None
    """Of the flattened coefficients, then the cutpoints."""
    moments: Moments
    statistics: Statistics
    df_residual: float
    scale: float = 1.0
    alpha: float | None = None
    alpha_estimated: bool = False
    penalised: bool = False


@dataclass(frozen=True, eq=False)
class Estimator:
    """A scikit-learn fit. It keeps no data, so its coefficients are all there is to judge."""

    type: str
    family: str
    link: str
    names: tuple[str, ...]
    """Empty when it was fitted on a bare array."""
    categories: tuple[str, ...]
    coefficients: np.ndarray
    """Equations by columns, with any scaler undone. The first category is the baseline."""
    intercepts: np.ndarray
    has_intercept: bool = True
    penalised: bool = False
    reweighted: bool = False
    stopped: bool = False
    """It ran out of iterations."""


@dataclass(frozen=True)
class NotFitted:
    """Something one step away from a fit."""

    what: Literal["model", "method", "summary"]
    type: str
    """The class, or the name of the method."""


@dataclass(frozen=True)
class Other:
    type: str
    why: Literal["unknown", "too_large", "damaged"] = "unknown"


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
    | Estimator
    | NotFitted
    | Other
    | None
)


def label(level: object) -> str:
    """A category as text, the same for 2, 2.0 and "2"."""
    if isinstance(level, (float, np.floating)) and float(level).is_integer():
        return str(int(level))
    return str(level)
