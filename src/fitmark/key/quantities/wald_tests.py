"""Wald tests of one estimate."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import Quantity
from fitmark.key import shortcuts
from fitmark.key.quantities.estimates import (
    SIGN,
    coefficient,
    standard_error,
)
from fitmark.key.step import Several, as_step, define, extra, slip

_ESTIMATES = ("coefficient", "combination", "effect")
_WALD_CHI2 = "SPSS's Wald column is z squared. Take its square root to get z."


def estimate_and_error(source: Any, term: Any, category: Any) -> tuple[Quantity, Quantity]:
    """A coefficient and its standard error: from a model and a term, or as given."""
    start = as_step(source)
    if start.model is None:
        return start, standard_error(start) if term is None else as_step(term)
    return coefficient(start, term, category=category), standard_error(start, term, category)


def t_df(*steps: Quantity) -> Quantity:
    """The degrees of freedom of t, or 0 for the normal. With a dispersion, both pass."""
    model = model_steps.model_behind(*steps)
    if model is None or not (model.model.family.has_scale or model.model.dispersions):
        return as_step(0)
    ways = [lambda model: 0, lambda model: model.df_residual or 0]
    first, other = ways[::-1] if model.model.family.has_scale else ways
    return define(first, None, also=[other], exact=True, model=model)


def wald_z(
    source: Any = None, term: Any = None, category: Any = None, *, chi2: Any = None
) -> Quantity:
    """From a model and term, an estimate and its error, or an effect or combination.

    key.wald_z("fit", "int_rate")
    """
    if chi2 is not None:
        return define(
            lambda chi2: np.sqrt(chi2),
            r"The Wald χ² is $z^2$, so $|z| = \sqrt{chi2} = {value}$.",
            slip("wald-chi2-for-z", _WALD_CHI2, lambda chi2: chi2),
            scale="z",
            unshown=0,
            chi2=chi2,
        )
    b, se = estimate_and_error(source, term, category)
    return define(
        lambda b, se: b / se,
        r"$z = b / \mathrm{SE} = {b} / {se} = {value}$.",
        slip("wald-chi2-for-z", f"{{given}} is z squared. {_WALD_CHI2}", lambda value: value**2),
        extra(
            "inverted-ratio",
            "You have divided the standard error by the coefficient. The coefficient goes on top.",
            lambda value: 1 / value,
        ),
        SIGN,
        extra(
            "standard-error-rounded",
            "`summary()` shows too few digits of this standard error. Take it from `bse`.",
            lambda b, se: np.round(b, 4) / np.round(se, 3) if se < 0.1 else None,
        ),
        scale="z",
        printed=".3f",
        of_the_fit=True,
        shortcuts=shortcuts.WALD,
        unshown=0,
        b=b,
        se=se,
    )


def _z(source: Any, term: Any, category: Any) -> Quantity:
    start = as_step(source)
    if start.scale == "chi2":
        return wald_z(chi2=start)
    is_z = term is None and start.model is None and start.scale not in _ESTIMATES
    return start if is_z else wald_z(start, term, category)


def wald_chi2(source: Any, term: Any = None, category: Any = None) -> Quantity:
    """SPSS's "Wald".

    key.wald_chi2(9.781, 5.299)
    """
    return define(
        lambda z: z**2,
        "The Wald χ² is $z^2 = {z}^2 = {value}$.",
        slip("z-for-wald-chi2", "{given} is z. Square it to get SPSS's Wald.", lambda z: z),
        scale="chi2",
        of_the_fit=True,
        shortcuts=shortcuts.WALD - {"tvalues"},
        unshown=0,
        z=_z(source, term, category),
    )


def _two_sided(z: Any, df: Any) -> Any:
    return 2 * (special.stdtr(df, -abs(z)) if df else special.ndtr(-abs(z)))


def wald_p(source: Any, term: Any = None, category: Any = None) -> Quantity:
    """Two-sided. With a dispersion, t passes too.

    key.wald_p("fit", "long_term")
    """
    z = _z(source, term, category)
    return define(
        _two_sided,
        r"Count both tails beyond $z = {z}$: $p = {value}$.",
        slip(
            "one-sided-p",
            "{given} is the area of one tail. The test is two-sided, so double it.",
            lambda value: value / 2,
        ),
        extra(
            "wald-chi2-for-z",
            f"You have looked up z squared as if it were z. {_WALD_CHI2}",
            lambda z, df: _two_sided(z**2, df) or None,
        ),
        extra(
            "wrong-tail",
            "That is the area on the wrong side of z. Take the tail beyond |z|, then double it.",
            lambda value: Several([1 - value, 1 - value / 2, 2 - value]),
        ),
        extra(
            "density-for-tail",
            "You have used the height of the normal curve. A p-value is an area: `norm.sf`.",
            lambda z: Several(
                k * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) for k in (1, 2) if abs(z) < 6
            ),
        ),
        scale="p-value",
        of_the_fit=True,
        shortcuts=shortcuts.WALD - {"tvalues"},
        z=z,
        df=t_df(z),
    )
