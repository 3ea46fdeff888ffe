"""Coefficients, standard errors and contrasts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import Quantity
from fitmark.calculation.worked_solution import number
from fitmark.key.quantities import model_values
from fitmark.key.quantities.binary_fits import against_baseline
from fitmark.key.quantities.combinations import slope_at
from fitmark.key.quantities.delta_method import VARIANCE_FOR_SE, delta_method
from fitmark.key.quantities.linear_predictor import At
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit

_SEPARATE = (
    "This comes from a binary logit of that category against the baseline. The multinomial "
    "model fits every equation at once, and its estimates differ."
)
RATIO_FOR_COEFFICIENT = extra(
    "ratio-for-coefficient",
    "{given} has been exponentiated. The question asks for the log scale, as the model prints it.",
    lambda value: np.exp(value),
)
SIGN = extra(
    "sign-of-coefficient",
    "The sign is reversed. Check which outcome the model predicts, and keep the printed sign.",
    lambda value: -value,
)
_ANOTHER = "{given} belongs to another term. Check which row of the output you have read."


def coefficient(
    model: Any, term: Any = None, per: float = 1, category: Any = None, at: At = None
) -> Quantity:
    """For `per` units; `at` sets what it interacts with.

    key.coefficient("fit", "int_rate", per=5)
    """
    start = as_step(model)
    if start.model is not None:
        start = slope_at(start, term, at, per, category) if at else _read(start, term, category)
    if per == 1:
        return start
    return define(
        lambda b: per * b,
        rf"For {per:g} units it is ${number(per)} \times {{b}} = {{value}}$.",
        slip(
            "per-one-unit",
            f"{{given}} is the coefficient for one unit. The question asks about {per:g} units.",
            lambda b: b,
        ),
        RATIO_FOR_COEFFICIENT,
        SIGN,
        scale="coefficient",
        lists=() if start.earlier else ("wrong-column",),
        for_units=per,
        unshown=0,
        b=start,
    )


def _read(model: Quantity, term: str, category: Any) -> Quantity:
    step = model_values.slope(model, term, category)
    # A stated reference level, or a log's base, says what the coefficient means.
    compares = "[" in term and any(name in term for name in getattr(model.model, "reference", ()))
    step.of_the_fit = not compares and "log(" not in term
    step.mistakes = [
        RATIO_FOR_COEFFICIENT,
        SIGN,
        extra(
            "another-term",
            _ANOTHER,
            lambda model: Several(model.coefficient(t, category) for t in _others(model, term)),
        ),
    ]
    if model.model.family.has_equations:
        step.mistakes += [
            slip(
                "wrong-column",
                "That is another category's equation. statsmodels numbers the columns from 0, "
                "skipping the baseline.",
                lambda model: Several(
                    model.coefficient(term, other)
                    for other in model.equations
                    if model.category(other) != model.category(category)
                ),
            ),
            extra(
                "separate-binary-logits",
                _SEPARATE,
                lambda model: _separately(model, lambda b: b.flat[model.position(term, category)]),
            ),
        ]
    return step


def _place(model: Fit, term: str) -> int:
    """Among `all_terms`."""
    return model.design.position(term) if model.equations else model.position(term)


def _others(model: Fit, term: str) -> list[str]:
    return [each for i, each in enumerate(model.all_terms) if i != _place(model, term)]


def _separately(model: Fit, pick: Any) -> Any:
    fitted = model.family.has_equations and model.design.rows is not None
    return pick(against_baseline(model)) if fitted else None


def coefficients(
    model: Any, terms: Sequence[str] | None = None, intercept: bool = True
) -> Quantity:
    """A vector, or terms by equations.

    key.coefficients("fit")
    """
    model = model_values.model_of(model)

    stated = as_step(model.model)

    def places(model: Fit, among: Sequence[str]) -> list[int]:
        every = [term for term in among if intercept or not term.endswith("Intercept")]
        return [_place(model, term) for term in terms or every]

    def without_added(model: Fit) -> list[int] | None:
        """A student need not report a term that only their own fit has."""
        asked = Evaluation().value(stated).point.all_terms
        return places(model, asked) if set(asked) < set(model.all_terms) else None

    def pick(model: Fit, places: list[int], b: Any) -> Any:
        return b[:, places].T if model.equations else model.parameters[places]

    def labels(model: Fit, places: list[int]) -> Any:
        names = [model.all_terms[place] for place in places]
        return [names, model.equations] if model.equations else names

    return define(
        lambda model, places: pick(model, places, model.coefficients),
        "The coefficients are {value}.",
        RATIO_FOR_COEFFICIENT,
        SIGN,
        extra(
            "separate-binary-logits",
            _SEPARATE,
            lambda model, places: _separately(model, lambda b: pick(model, places, b)),
        ),
        scale="coefficient",
        labels=labels,
        noise=lambda model, places: (
            0 if model.equations else model_values.optimiser_noise(model, 1e-4)[places]
        ),
        any_order=terms is None,
        of_the_fit=True,
        model=model,
        places=define(
            lambda model: places(model, model.all_terms),
            None,
            opaque=True,
            also=[without_added] if terms is None else [],
            model=model,
        ),
    )


def standard_error(model: Any, term: Any = None, category: Any = None) -> Quantity:
    """Of a term, or by the delta method of any quantity from one model.

    key.standard_error(key.marginal_effect("fit", "int_rate"))
    """
    if (start := as_step(model)).model is None:
        return delta_method(start)
    return define(
        lambda model: model.standard_error(term, category),
        f"The standard error of {model_values.named(term, category)} is {{value}}.",
        VARIANCE_FOR_SE,
        extra(
            "another-term",
            _ANOTHER,
            lambda model: Several(
                model.standard_error(other, category)
                for other in (_others(model, term) if model.design.rows else ())
            ),
        ),
        printed=".3f",
        of_the_fit=True,
        # GLM takes its covariance from the last iteration but one.
        noise=lambda model, value: 2e-4 * value * (model.design.rows is not None),
        model=model_values.model_of(model),
    )


def contrast(model: Any, term: str, category: Any, against: Any) -> Quantity:
    """One category's coefficient against another's.

    key.contrast("choice", "write", "general", "vocational")
    """
    model = model_values.model_of(model, "has_equations")
    return define(
        lambda first, second: first - second,
        "The baseline cancels when you subtract: ${first} - {second} = {value}$.",
        slip(
            "difference-reversed",
            "You have subtracted the wrong way round. The category that you compare against "
            "comes second.",
            lambda value: -value,
        ),
        slip(
            "against-baseline",
            "That compares the category with the baseline. Subtract the other category's "
            "coefficient from it.",
            lambda first, second: first if second else None,
        ),
        extra(
            "against-baseline",
            "That compares the other category with the baseline. Subtract its coefficient from "
            "that of the one that you are asked about.",
            lambda first, second: second if first and second else None,
        ),
        RATIO_FOR_COEFFICIENT,
        scale="coefficient",
        unshown=0,
        first=model_values.slope(model, term, category),
        second=model_values.slope(model, term, against),
    )
