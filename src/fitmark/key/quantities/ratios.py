"""Odds ratios, rate ratios and relative risk ratios: what exp(b) multiplies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Formula, Mistake, Quantity
from fitmark.calculation.worked_solution import number, signed_sum
from fitmark.key.quantities import model_values
from fitmark.key.quantities.combinations import slope_at
from fitmark.key.quantities.estimates import coefficient, coefficients
from fitmark.key.quantities.linear_predictor import At
from fitmark.key.step import as_step, define, extra, slip

_INVERTED = slip(
    "inverted-ratio",
    "{given} is the ratio upside down: it is for a fall in the predictor, or for the opposite "
    "outcome. Check the coefficient's sign, and which outcome your model counts as the event.",
    lambda value: 1 / value,
)


def _not_exponentiated(noun: str, formula: Formula) -> Mistake:
    return slip(
        "coefficient-for-odds-ratio" if noun == "odds ratio" else "coefficient-for-ratio",
        f"{{given}} is still on the log scale. Exponentiate it to get the {noun}.",
        formula,
    )


def check_ratio(noun: str, start: Quantity, term: str | None = None) -> None:
    """Refuses where exp(b) is not that ratio. "ratio" stands for any."""
    model = model_steps.model_behind(start)
    if model is None or not (start.model or start.scale in ("coefficient", "combination")):
        return
    family, link = model.model.family, model_values.link_of(model, term)
    if family.zero_prefix and term is None:
        return
    if not link.ratio:
        raise BadKey(
            f"With the {link} link, exp(b) is no {noun}. Ask for key.coefficient or "
            "key.marginal_effect, or for key.odds_ratio_between two probabilities."
        )
    if noun not in (link.ratio, "ratio") and not (
        noun == "relative risk ratio" and link.ratio != "hazard ratio"
    ):
        cure = link.ratio.replace(" ", "_")
        raise BadKey(f"With the {link} link, exp(b) is not the {noun}. Use key.{cure}.")


def _ratio(
    noun: str, source: Any, term: str | None, per: float, category: Any = None, at: At = None
) -> Quantity:
    start = as_step(source)
    check_ratio(noun, start, term)
    if start.model is not None and at:
        start = slope_at(start, str(term), at, per, category)
    elif start.model is not None:
        start = coefficient(start, term, category=category)
    lists = () if start.earlier else ("wrong-column", "interaction-left-out")
    from_coefficient = start.scale != "ratio"

    def for_one_unit(b: Any) -> str:
        if np.ndim(b):
            return f"Exponentiate each to get its {noun}."
        return rf"The {noun} for one unit is $\exp({{b}}) = {{value}}$."

    def for_several(ratio: Any) -> str:
        if from_coefficient and not np.ndim(ratio):
            product = signed_sum([(per, np.log(ratio))])
            return rf"For {per:g} units the {noun} is $\exp({product}) = {{value}}$."
        power = f"{{ratio}}^{{{number(per)}}}"
        return f"Ratios multiply, so for {per:g} units it is ${power} = {{value}}$."

    if from_coefficient:
        start = define(
            lambda b: np.exp(b),
            for_one_unit if per == 1 else None,
            _not_exponentiated(noun, lambda b: b),
            _INVERTED,
            extra(
                "one-plus-coefficient",
                f"1 + b is only a rough guide for a small coefficient. The {noun} is exp(b).",
                lambda b: 1 + b,
            ),
            scale="ratio",
            labels="b",
            lists=lists,
            unshown=0,
            b=start,
        )
    if per == 1:
        return start
    return define(
        lambda ratio: ratio**per,
        for_several,
        _not_exponentiated(noun, lambda ratio: per * np.log(ratio)),
        _INVERTED,
        slip(
            "k-times-ratio",
            f"You have multiplied the {noun} by {per:g}. Ratios compound, so raise it to that "
            "power, or multiply the coefficient before you exponentiate.",
            lambda ratio: per * ratio,
        ),
        slip(
            "per-one-unit",
            f"{{given}} is the {noun} for one unit. The question asks about {per:g} units.",
            lambda ratio: ratio,
        ),
        extra(
            "k-times-percent-change",
            f"You have multiplied the change for one unit by {per:g}. Changes compound, so raise "
            f"the {noun} to that power.",
            lambda ratio: 1 + per * (ratio - 1),
        ),
        scale="ratio",
        labels="ratio",
        lists=lists,
        # The student may round k·b instead of the one-unit ratio.
        noise=lambda value: value * 5e-4 * np.abs(np.log(value)),
        for_units=per,
        unshown=0,
        ratio=start,
    )


def odds_ratio(
    source: Any, term: str | None = None, per: float = 1, category: Any = None, at: At = None
) -> Quantity:
    """exp(b), from a term, a coefficient or a one-unit ratio.

    key.odds_ratio("fit", "int_rate", per=5)
    """
    return _ratio("odds ratio", source, term, per, category, at)


def rate_ratio(source: Any, term: str | None = None, per: float = 1, at: At = None) -> Quantity:
    """exp(b) for counts.

    key.rate_ratio("counts", "young")
    """
    return _ratio("rate ratio", source, term, per, at=at)


def hazard_ratio(source: Any, term: str | None = None, per: float = 1, at: At = None) -> Quantity:
    """exp(b) for the cloglog link.

    key.hazard_ratio(key.logit("default ~ int_rate", "loans", link="cloglog"), "int_rate")
    """
    behind = model_steps.model_behind(as_step(source))
    if behind and behind.model.family.has_cutpoints:
        raise BadKey("An ordinal model subtracts η, so its hazard ratio is exp(−b), not exp(b).")
    return _ratio("hazard ratio", source, term, per, at=at)


def relative_risk_ratio(
    source: Any, term: str | None = None, category: Any = None, per: float = 1, at: At = None
) -> Quantity:
    """exp(b) for a multinomial or log-binomial model.

    key.relative_risk_ratio("choice", "write", category="general")
    """
    return _ratio("relative risk ratio", source, term, per, category, at)


def odds_ratios(model: Any, terms: Sequence[str] | None = None) -> Quantity:
    """Of every slope.

    key.odds_ratios("fit")
    """
    model = model_values.model_of(model)
    for term in terms or [""]:
        check_ratio("odds ratio", model, term)
    ratios = _ratio("odds ratio", coefficients(model, terms, intercept=False), None, 1)
    ratios.any_order = terms is None
    return ratios


def ratio_per_doubling(source: Any, term: str | None = None) -> Quantity:
    """For a predictor in natural logs.

    key.ratio_per_doubling(key.poisson("claims ~ np.log(holders)", "insurance"), "log(holders)")
    """
    start = as_step(source)
    check_ratio("ratio", start, term)
    return define(
        lambda b: 2**b,
        r"Doubling adds $\ln 2$ to the log, so the ratio is $2^{b} = {value}$.",
        slip(
            "per-log-unit",
            "exp(b) is for one unit of the log, which multiplies the predictor by e. Doubling "
            "adds only ln 2 to the log.",
            lambda b: np.exp(b),
        ),
        _not_exponentiated("ratio", lambda b: b * np.log(2)),
        extra(
            "k-times-ratio",
            "Doubling the predictor does not double its ratio. It adds ln 2 to the log.",
            lambda b: 2 * np.exp(b),
        ),
        extra(
            "per-log-unit",
            "exp(2b) is for two units of the log. Doubling adds only ln 2 to the log.",
            lambda b: np.exp(2 * b),
        ),
        scale="ratio",
        noise=lambda value: value * 5e-4 * np.abs(np.log(value)),
        b=start if start.model is None else model_values.slope(start, term),
    )


def percent_change(
    source: Any, term: str | None = None, per: float = 1, category: Any = None, at: At = None
) -> Quantity:
    """100 × (ratio − 1).

    key.percent_change("counts", "young")
    """
    start = as_step(source)
    if start.model is None and start.scale not in ("coefficient", "combination", "ratio"):
        start = define(lambda ratio: ratio, None, scale="ratio", unshown=0, ratio=start)
    # The step may have been taken in an earlier answer.
    k = per * next((step.for_units for step in start.tree if step.for_units != 1), 1)
    return define(
        lambda ratio: 100 * (ratio - 1),
        r"The percent change is $100 \times ({ratio} - 1) = {value}$.",
        slip(
            "ratio-for-percent-change",
            "{given} is the new level as a percentage of the old. Subtract 1 from the ratio "
            "first, to get the change.",
            lambda ratio: 100 * ratio,
        ),
        slip(
            "proportion-for-percent",
            "{given} is the change as a proportion. Multiply by 100 to get a percentage.",
            lambda value: value / 100,
        ),
        slip(
            "sign-of-change",
            "The sign is reversed. A ratio above 1 is a rise, and one below 1 is a fall, which "
            "is a negative change.",
            lambda value: -value,
        ),
        extra(
            "coefficient-for-percent-change",
            "100 times the coefficient is only a rough guide. Exponentiate, then subtract 1.",
            lambda ratio: 100 * np.log(ratio),
        ),
        extra(
            "k-times-percent-change",
            "Percent changes compound: they do not add. Find the ratio for the whole step first.",
            lambda ratio: 100 * k * (ratio ** (1 / k) - 1) if k != 1 else None,
        ),
        scale="percent",
        labels="ratio",
        unshown=0,
        ratio=_ratio("ratio", start, term, per, category, at),
    )
