"""The linear predictor η of any model, at one profile."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.calculation.worked_solution import number, plain, signed_sum
from fitmark.key.custom import entry, place_of
from fitmark.key.quantities import model_values
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Family, Fit, Link
from fitmark.models.latex import breakable
from fitmark.models.links import IDENTITY, LOGIT
from fitmark.models.rows import variables_in

At = Mapping[str, Any] | None


@dataclass(frozen=True)
class _Profile:
    """Reads a fit at a profile. Values that are quantities arrive as inputs."""

    read: Callable[[Fit, dict[str, Any], bool], Any]
    at: Mapping[str, Any]
    means: bool
    stated: Quantity
    """The key's own model."""

    def filled(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: values.get(f"at{i}", self.at[name]) for i, name in enumerate(self.at)}

    def unasked(self, model: Fit) -> set[str]:
        """Predictors that a student added, for which the question gives no value."""
        asked = Evaluation().value(self.stated).point.design.variables
        return set(model.design.variables) - set(asked) - set(self.at)


def _read(model: Fit, profile: _Profile, **values: Any) -> Any:
    return profile.read(
        model, profile.filled(values), profile.means or bool(profile.unasked(model))
    )


def _with_unasked_at_zero(model: Fit, profile: _Profile, **values: Any) -> Any:
    if not (unasked := profile.unasked(model)):
        return None
    kept = [
        not any(unasked & set(variables_in(factor.code)) for factor in column.factors)
        for column in model.design.columns
    ]
    return _read(model, profile, **values) * kept


def at_profile(model: Quantity, at: At, rest: str | None, read: Any = Fit.row) -> Quantity:
    """`read(fit, at, means)` as a step: by default, the value of each term."""
    if rest not in (None, "means"):
        raise BadKey(f'rest= takes "means", not {rest!r}.')
    profile = _Profile(read, dict(at or {}), rest == "means", as_step(model.model))
    inputs = {f"at{i}": x for i, x in enumerate(profile.at.values()) if isinstance(x, Quantity)}
    also = [_with_unasked_at_zero] if read is Fit.row and model.earlier else []
    return define(_read, None, also=also, unshown=0, model=model, profile=profile, **inputs)


def filled_in(model: Quantity, at: At, rest: str | None = None) -> Quantity:
    """`at` itself as a step, with the values of any quantities in it."""
    step = at_profile(model, at, rest, lambda model, at, means: at)
    step.opaque = True
    return step


def one_category(whole: Quantity, category: Any, wrong_column: Any = slip) -> Quantity:
    """The whole vector, or the entry for one category."""
    if category is None:
        return whole
    other = wrong_column(
        "wrong-column",
        "{given} belongs to another category. Check which column of the output is which.",
        lambda whole, labels: Several(np.delete(whole, place_of(labels, category))),
    )
    return entry(whole, category, mistakes=[other])


def linear_predictor(
    model: Any, at: At = None, rest: str | None = None, category: Any = None
) -> Quantity:
    """η, with no cutpoint or offset.

    key.linear_predictor("ordered", at={"pared": 1, "gpa": 3})
    """
    model = model_values.model_of(model)
    family, link = model.model.family, model.model.link
    b = define(
        lambda model: model.coefficients if family.has_equations else model.coefficients[0],
        None,
        noise=lambda model: _noise(model) if family.noise else 0,
        model=model,
    )
    products = define(
        lambda b, x: b * x,
        _worked,
        unshown=0,
        model=model,
        b=b,
        x=at_profile(model, at, rest),
    )
    eta = define(
        lambda products: products.sum(axis=-1),
        None,
        *_mistakes(family, link),
        scale=link.scale,
        labels=lambda model: model.equations,
        also=[_by_own_link] if family.has_scale else [],
        shortcuts=PREDICTION,
        unshown=0,
        # With cutpoints in place of an intercept, η depends on where the predictors are centred.
        of_the_fit=bool(family and family.has_cutpoints),
        model=model,
        products=products,
    )
    return one_category(eta, category)


def _by_own_link(model: Fit, products: Any) -> Any:
    """What `predict` gives a student who fitted a curve where a line was asked for."""
    return None if model.link is IDENTITY else model.mean(products.sum())


def _noise(model: Fit) -> Any:
    return model_values.optimiser_noise(model, 1e-4)[: len(model.terms)]


def _worked(model: Fit, b: Any, x: Any) -> str:
    def line(b: Any) -> str:
        sides = dict.fromkeys([signed_sum(list(zip(b, x, strict=True))), number(b @ x)])
        return breakable(re.split(r" (?=[-+=] )", " = ".join(sides)))

    if model.family.has_equations:
        pairs = zip(model.equations, b, strict=True)
        return " ".join(rf"For {plain(name)}, $\eta = {line(row)}$." for name, row in pairs)
    if np.count_nonzero(x) == 1 and "Intercept" in model.terms:
        variables = model.design.variables
        which = plain(variables[0]) if len(variables) == 1 else "every predictor"
        return f"With {which} at 0, only the intercept is left: ${line(b)}$."
    symbol = r"\hat y" if model.family.has_scale else r"\eta"
    return f"Put the values into the fitted equation: ${symbol} = {line(b)}$."


def _without_intercept(model: Fit, products: Any, value: Any) -> Any:
    if "Intercept" not in model.terms or len(model.terms) == 1:
        return None
    return value - products[..., model.terms.index("Intercept")]


def _mistakes(family: Family, link: Link) -> list[Mistake]:
    found = [
        slip(
            "intercept-left-out",
            "The intercept is missing. Add it to the sum of coefficients times values.",
            _without_intercept,
        )
    ]
    if link is IDENTITY:
        sentence = "Report what the line gives, even where that falls outside 0 to 1."
        clip = lambda value: None if 0 <= value <= 1 else np.clip(value, 0, 1)  # noqa: E731
        return [*found, extra("clipped-to-range", sentence, clip)]
    found.append(
        slip(
            "sign-of-eta",
            "The sign of η is reversed. Use each coefficient with its printed sign.",
            lambda value: -value,
        )
    )
    if family.binary and link is not LOGIT:
        sentence = "{given} is the probability. η is the fitted equation itself."
        found.append(extra("probability-for-log-odds", sentence, lambda value: link.mean(value)))
    elif family.binary:
        found += [
            extra(
                "probability-for-log-odds",
                "{given} is the probability. The log-odds is the fitted equation itself.",
                lambda value: special.expit(value),
            ),
            extra(
                "odds-for-log-odds",
                "{given} is the odds. The log-odds is the fitted equation, before exp.",
                lambda value: np.exp(value),
            ),
        ]
    if family.has_cutpoints:
        found.append(
            extra(
                "cutpoint-as-intercept",
                "An ordinal model's η has no intercept. The cutpoints come in at the next step.",
                lambda model, value: Several(
                    value + sign * cut for cut in model.cutpoints for sign in (1, -1)
                ),
            )
        )
    return found
