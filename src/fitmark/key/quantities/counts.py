"""Logs of counts, expected counts and residuals."""

from typing import Any

import numpy as np

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.calculation.worked_solution import signed_sum
from fitmark.errors import Unavailable
from fitmark.key.quantities import model_values
from fitmark.key.quantities.diagnostics import RAW
from fitmark.key.quantities.linear_predictor import At, at_profile, filled_in, linear_predictor
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import as_step, define, extra, percent, slip
from fitmark.models import Fit
from fitmark.models.families import POISSON
from fitmark.models.scenarios import Scenario

_BASE_10 = slip(
    "base-10-log",
    "{given} uses logs to base 10. Use the natural log, `np.log`.",
    lambda value: value / np.log(10),
)


def log_of_mean(values: Any) -> Quantity:
    """The log of the mean of a list or column.

    key.log_of_mean([1, 10, 100])
    """
    return define(
        lambda x: np.log(x.mean()),
        lambda x: rf"Take the mean first, then its log: $\ln {x.mean():.6g} = {{value}}$.",
        slip(
            "mean-of-logs-for-log-of-mean",
            "{given} is the mean of the logs. Take the mean first, and then one log.",
            lambda x: np.log(x).mean(),
        ),
        _BASE_10,
        noise=5e-4,
        x=values,
    )


def mean_of_logs(values: Any) -> Quantity:
    """The mean of the logs.

    key.mean_of_logs(key.column("insurance", "holders"))
    """
    return define(
        lambda x: np.log(x).mean(),
        "Take the log of each value, then their mean: {value}.",
        slip(
            "log-of-mean-for-mean-of-logs",
            "{given} is the log of the mean. Take the log of each value first.",
            lambda x: np.log(x.mean()),
        ),
        extra(
            "another-value",
            "You have added 1 before taking each log. Take the logs of the values as they are.",
            lambda x: np.log1p(x).mean(),
        ),
        _BASE_10,
        noise=5e-4,
        x=values,
    )


def _exposure_at(model: Fit, at: Any, means: bool) -> float:
    try:
        return np.exp(model.offset(at))
    except Unavailable:
        return 1.0


def expected_count(
    source: Any, at: At = None, rest: str | None = None, exposure: Any = None, *, zero: Any = None
) -> Quantity:
    """At a profile, or from η and any `zero` part's chance. The exposure is in `at`, or 1.

    key.expected_count("counts", at={"city": 1, "young": 0}, exposure=200)
    """
    start = as_step(source)
    model = model_steps.model_behind(start)
    if start.model is not None:
        model_values.model_of(start, "counts")
    mean = _mean(start, at, rest, exposure)
    if model is None or model.model.family.glm or not model.model.family.counts:
        return mean
    if model.model.zero and zero is None:
        if start.model is None:
            raise BadKey("η alone does not give this model's expected count. Give zero= as well.")
        zero = zero_part_probability(model, at, rest)
    return define(
        lambda model, mean, zero=None: model.family.expected(model, mean, zero),
        lambda model: f"Now allow for the zeros. {model.family.expected_words}: {{value}}.",
        slip(
            "zeros-not-allowed-for",
            "{given} is exp(η), the mean before the model's treatment of zeros. Allow for it.",
            lambda mean: mean,
        ),
        extra(
            "complement",
            "You have multiplied by the chance of the opposite outcome in the part for zeros.",
            lambda model, mean, zero=None: zero and model.family.expected(model, mean, 1 - zero),
        ),
        shortcuts=PREDICTION,
        unshown=2,
        model=model,
        mean=mean,
        **({"zero": zero} if model.model.zero else {}),
    )


def zero_part_probability(model: Any, at: At = None, rest: str | None = None) -> Quantity:
    """The chance of an excess zero, or of clearing a hurdle.

    key.zero_part_probability("inflated", at={"chronic": 10})
    """
    model = model_values.model_of(model, "zero_prefix")
    eta = define(
        lambda b, x: b @ x,
        lambda b, x: (
            f"For zeros, $\\eta = {signed_sum(list(zip(b, x, strict=True)))} = {{value}}$."
        ),
        b=define(lambda model: model.zero.parameters, None, noise=1e-4, model=model),
        x=at_profile(model, at, rest, lambda model, at, means: model.zero.row(at, means)),
    )
    link = model.model.zero_link
    return define(
        lambda eta, model: model.zero.mean(eta),
        f"Its probability is ${link.inverse_maths.replace('E', '{eta}')} = {{value}}$.",
        slip(
            "complement",
            "{given} is the chance of the opposite outcome. Check which one this part models.",
            lambda value: 1 - value,
        ),
        percent(extra),
        scale="probability",
        shortcuts=PREDICTION,
        eta=eta,
        model=model,
    )


def _mean(eta: Quantity, at: At, rest: str | None, exposure: Any) -> Quantity:
    inputs = {}
    if eta.model is not None:
        model, eta = eta, linear_predictor(eta, at, rest)
        # The key's own model, which a student's fit never replaces.
        inputs = {"model": model, "stated": as_step(model.model)}
        if exposure is None:
            exposure = at_profile(inputs["stated"], at, rest, _exposure_at)

    def by_own_offset(rate: Any, exposure: Any, model: Fit, stated: Fit) -> Any:
        """What `predict` gives from a fit with no offset, or one that was logged twice."""
        if model.design.offset == stated.design.offset:
            return None
        return rate * np.log(exposure) if model.design.offset else rate

    def exposed(formula: Any) -> Any:
        return lambda rate, exposure: None if exposure == 1 else formula(rate, exposure)

    return define(
        lambda rate, exposure: rate * exposure,
        lambda exposure, model=None: (
            f"So {'μ' if model and not model.family.glm else 'the expected count'} is {{value}}."
            if exposure == 1
            else r"Multiply by the exposure: ${rate} \times {exposure} = {value}$."
        ),
        slip(
            "exposure-left-out",
            "{given} is the rate for one unit of exposure. Multiply it by the exposure.",
            exposed(lambda rate, exposure: rate),
        ),
        slip(
            "exposure-logged-twice",
            "The exposure has been logged twice. `exposure=` takes the raw figure; it is "
            "`offset=` that takes its log.",
            exposed(lambda rate, exposure: rate * np.log(exposure)),
        ),
        slip(
            "log-count-for-count",
            "{given} is the log of the expected count. Exponentiate it.",
            lambda value: np.log(value),
        ),
        extra(
            "log-count-for-count",
            "You have multiplied η itself by the exposure. Exponentiate it first, to get the rate.",
            exposed(lambda rate, exposure: np.log(rate) * exposure),
        ),
        extra(
            "exposure-not-logged",
            "The offset is the log of the exposure. You have added the exposure itself to η.",
            exposed(lambda rate, exposure: rate * np.exp(exposure)),
        ),
        also=[by_own_offset] if inputs else [],
        shortcuts=PREDICTION,
        # The student may round log(exposure), and its sum with η.
        noise=lambda value, exposure: 1e-3 * value * (exposure != 1),
        unshown=0,
        rate=define(
            lambda eta: np.exp(eta), r"$\exp({eta}) = {value}$.", scale="rate", unshown=0, eta=eta
        ),
        exposure=1 if exposure is None else exposure,
        **inputs,
    )


def count_probability(
    model: Any, count: int, at: At = None, rest: str | None = None, tail: str = "exactly"
) -> Quantity:
    """The chance of a count, averaged over the rows where `at` leaves values open.

    key.count_probability("nb", 0, at={"chronic": 10})
    """
    if tail not in ("exactly", "at most", "at least"):
        raise BadKey(f'tail must be "exactly", "at most" or "at least", not {tail!r}.')
    if not isinstance(count, int | np.integer) or count < 0:
        raise BadKey(f"Give the count as a whole number from 0, not {count!r}.")
    model = model_values.model_of(model, "counts")
    counts = [count] if tail == "exactly" else range(count + (tail == "at most"))

    def formula(model: Fit, b: Any, at: Any, family: Any = None) -> Any:
        rows = Scenario(means=rest == "means").setting(at).of(model)
        mean, zero = rows.parts(model.with_parameters(b))
        each = ((family or model.family).probability(k, mean, model.alpha, zero) for k in counts)
        chance = sum(map(rows.average, each))
        return 1 - chance if tail == "at least" else chance

    return define(
        lambda model, b, at: formula(model, b, at),
        lambda model: (
            f"Put the fitted values into the {model.family.words} probability function. The "
            f"chance of {tail} {count} is {{value}}."
        ),
        extra(
            "poisson-for-model",
            "You have used the Poisson formula at exp(η). Use this model's own distribution.",
            lambda model, b, at: (
                None if model.family is POISSON else formula(model, b, at, POISSON)
            ),
        ),
        extra(
            "complement",
            "{given} is the chance that this does not happen.",
            lambda value: 1 - value,
        ),
        percent(extra),
        scale="probability",
        shortcuts=PREDICTION,
        # The mean is rounded too, and a count far from it magnifies that.
        unshown=4,
        model=model,
        b=model_values.parameters(model),
        at=filled_in(model, at, rest),
    )


def expected_zeros(model: Any) -> Quantity:
    """How many zeros the fit expects.

    key.expected_zeros("nb")
    """

    def at_the_mean(model: Fit) -> Any:
        mean, rows = np.average(model.predict(), weights=model.trials()), model.trials().sum()
        return rows * model.family.probability(0, mean, model.alpha) if model.family.glm else None

    return define(
        lambda model: model.count_probability(0) @ model.trials(),
        "Add up each row's chance of a zero at its own fitted mean: {value}.",
        extra(
            "zeros-at-the-mean",
            "You have used one overall mean. Each row has its own, so add up the rows' chances.",
            at_the_mean,
        ),
        model=model_values.model_of(model, "counts"),
    )


def pearson_residual(observed: Any, expected: Any) -> Quantity:
    """One Poisson count's residual.

    key.pearson_residual(7, 4.2)
    """
    return define(
        lambda y, mean: (y - mean) / np.sqrt(mean),
        r"The Pearson residual is $({y} - {mean}) / \sqrt{mean} = {value}$.",
        slip("raw-residual", RAW, lambda y, mean: y - mean),
        slip(
            "variance-for-sd",
            "You have divided by the variance. Divide by its square root.",
            lambda y, mean: (y - mean) / mean,
        ),
        slip(
            "difference-reversed",
            "A residual is observed less expected, not the other way round.",
            lambda value: -value,
        ),
        shortcuts=frozenset({"resid_pearson"}),
        unshown=2,
        y=observed,
        mean=expected,
    )
