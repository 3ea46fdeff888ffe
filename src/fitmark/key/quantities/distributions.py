"""Bernoulli, geometric, binomial, negative binomial and Poisson probabilities and moments."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation.quantity import BadKey, Formula, Mistake, Quantity, call
from fitmark.key.step import define, extra, percent, slip

_PMF = frozenset({"pmf"})
_SWAPPED = "You have used the chance of failure where the chance of success belongs."
_NOT_SCALED = "The rate is for one period. Multiply it by the number of periods first."
_NO_ORDERS = "{given} is the chance of one particular order. Multiply by the number of orders."


def _binomial(k: Any, n: Any, p: Any) -> Any:
    return special.comb(n, k) * p**k * (1 - p) ** (n - k)


def _waiting(successes: Any, trial: Any, p: Any) -> Any:
    return special.comb(trial - 1, successes - 1) * p**successes * (1 - p) ** (trial - successes)


def _swapped(formula: Formula) -> Mistake:
    def with_failure(**inputs: Any) -> Any:
        return None if inputs["p"] == 0.5 else call(formula, inputs | {"p": 1 - inputs["p"]})

    return slip("success-and-failure-swapped", _SWAPPED, with_failure)


def _tail_for_point(at_most: Formula) -> Mistake:
    sentence = "{given} is the chance of that many or fewer. The question asks for exactly that."
    return extra("tail-for-point", sentence, at_most)


def _tail(tail: str, at_most: Callable[..., Any], k: int, **inputs: Any) -> Quantity:
    """`at_most` takes the count, then the inputs in order."""
    if tail not in ("at most", "at least"):
        raise BadKey(f'tail must be "exactly", "at most" or "at least", not {tail!r}.')

    def below(count: int, given: dict[str, Any]) -> Any:
        return at_most(count, *(given[name] for name in inputs)) if count >= 0 else 0.0

    lower = tail == "at most"
    return define(
        lambda **x: below(k, x) if lower else 1 - below(k - 1, x),
        rf"Add the chances of every value up to {k}: $P(X \le {k}) = {{value}}$."
        if lower
        else rf"Take what is left: $P(X \ge {k}) = 1 - P(X \le {k - 1}) = {{value}}$.",
        slip(
            "boundary-misplaced",
            f"“{tail.capitalize()} {k}” includes {k} itself, which you have left out.",
            lambda **x: below(k - 1, x) if lower else 1 - below(k, x),
        ),
        slip(
            "complement",
            "{given} is the chance that this does not happen. Subtract it from 1.",
            lambda value: 1 - value,
        ),
        slip(
            "point-for-tail",
            f"{{given}} is the chance of exactly {k}. Add in the other values that count.",
            lambda **x: None if lower and not below(k - 1, x) else below(k, x) - below(k - 1, x),
        ),
        percent(extra),
        scale="probability",
        # Terms that were rounded before they were added, and perhaps taken from 1.
        noise=lambda value: 5e-4 * value if lower else 5e-5 * (min(k, 4) + 1),
        **inputs,
    )


def sequence_probability(successes: int, failures: int, p: Any) -> Quantity:
    """The chance of one particular order.

    key.sequence_probability(1, 3, 0.35)
    """

    def formula(p: Any) -> Any:
        return p**successes * (1 - p) ** failures

    return define(
        formula,
        rf"Multiply along the sequence: ${{p}}^{{{successes}}} \times (1 - {{p}})^{{{failures}}}"
        " = {value}$.",
        slip(
            "all-orders-counted",
            "{given} counts every order of these results. The question is about one order only.",
            lambda p: (
                _binomial(successes, successes + failures, p) if successes * failures else None
            ),
        ),
        _swapped(formula) if successes != failures else None,
        extra(
            "trials-for-failures",
            "The chance of failure is raised to the number of failures, not of all the trials.",
            lambda p, value: value * (1 - p) ** successes if successes else None,
        ),
        percent(extra),
        scale="probability",
        p=p,
    )


def geometric_probability(trial: int, p: Any, tail: str = "exactly") -> Quantity:
    """The first success on this trial. `tail` may be "at most" or "at least".

    key.geometric_probability(3, 0.35)
    """
    if tail != "exactly":
        return _tail(tail, lambda k, p: 1 - (1 - p) ** k, trial, p=p)
    return define(
        lambda p: _waiting(1, trial, p),
        rf"Failures come first, then a success: $(1 - {{p}})^{{{trial - 1}}} \times {{p}}"
        " = {value}$.",
        slip(
            "trials-for-failures",
            "You have counted one failure too many: the last trial is the success.",
            lambda p: _waiting(1, trial + 1, p),
        ),
        _swapped(lambda p: _waiting(1, trial, p)) if trial != 2 else None,
        extra(
            "term-left-out",
            "{given} covers the failures alone. Multiply by the chance of the final success.",
            lambda p, value: value / p,
        ),
        _tail_for_point(lambda p: 1 - (1 - p) ** trial if trial > 1 else None),
        percent(extra),
        scale="probability",
        shortcuts=_PMF,
        unshown=2,
        p=p,
    )


def binomial_probability(k: int, n: int, p: Any, tail: str = "exactly") -> Quantity:
    """k successes in n trials.

    key.binomial_probability(2, 7, 0.35, tail="at least")
    """
    if tail != "exactly":
        return _tail(tail, lambda k, p: special.bdtr(k, n, p), k, p=p)
    return define(
        lambda p: _binomial(k, n, p),
        rf"Count the orders, then multiply by the chance of each: $\binom{{{n}}}{{{k}}} \times "
        rf"{{p}}^{{{k}}} \times (1 - {{p}})^{{{n - k}}} = {{value}}$.",
        slip(
            "missing-binomial-coefficient",
            _NO_ORDERS,
            lambda p: p**k * (1 - p) ** (n - k) if 0 < k < n else None,
        ),
        _swapped(lambda p: _binomial(k, n, p)) if 2 * k != n else None,
        extra(
            "permutations-for-combinations",
            "You have counted the successes as if they differed from each other. Count the orders "
            "with `comb(n, k)`, which also divides by k!.",
            lambda value: value * special.factorial(k) if k > 1 else None,
        ),
        _tail_for_point(lambda p: special.bdtr(k, n, p) if 0 < k < n else None),
        percent(extra),
        scale="probability",
        shortcuts=_PMF,
        unshown=2,
        p=p,
    )


def negative_binomial_probability(
    successes: int, trial: int, p: Any, tail: str = "exactly"
) -> Quantity:
    """This success on this trial.

    key.negative_binomial_probability(10, 30, 0.35)
    """
    if tail != "exactly":
        return _tail(
            tail,
            lambda k, p: special.bdtrc(successes - 1, k, p) if k >= successes else 0.0,
            trial,
            p=p,
        )
    return define(
        lambda p: _waiting(successes, trial, p),
        "The last trial is a success, and the others may come in any order: "
        rf"$\binom{{{trial - 1}}}{{{successes - 1}}} \times {{p}}^{{{successes}}} \times "
        rf"(1 - {{p}})^{{{trial - successes}}} = {{value}}$.",
        slip(
            "trials-for-failures",
            "SciPy's `nbinom` counts failures, not trials. Subtract the successes from the trials.",
            lambda p: _waiting(successes, trial + successes, p),
        ),
        slip(
            "binomial-for-negative-binomial",
            "{given} lets the successes fall anywhere. Here the last trial must be one of them.",
            lambda p: _binomial(successes, trial, p) if trial > successes else None,
        ),
        slip(
            "missing-binomial-coefficient",
            _NO_ORDERS,
            lambda p: (
                p**successes * (1 - p) ** (trial - successes) if 1 < successes < trial else None
            ),
        ),
        percent(extra),
        scale="probability",
        shortcuts=_PMF,
        unshown=2,
        p=p,
    )


def poisson_probability(k: int, rate: Any, periods: float = 1, tail: str = "exactly") -> Quantity:
    """k events in that many periods.

    key.poisson_probability(5, rate=2, periods=2)
    """
    mean = distribution_mean("poisson", rate=rate, periods=periods)
    if tail != "exactly":
        return _tail(tail, special.pdtr, k, mean=mean)

    def formula(mean: Any) -> Any:
        return np.exp(special.xlogy(k, mean) - mean - special.gammaln(k + 1))

    return define(
        formula,
        rf"$P(X = {k}) = e^{{-{{mean}}}} \times {{mean}}^{{{k}}} / {k}! = {{value}}$.",
        slip(
            "rate-not-scaled",
            _NOT_SCALED,
            lambda mean: formula(mean / periods) if periods != 1 else None,
        ),
        slip(
            "missing-factorial",
            "You have not divided by the factorial of the count.",
            lambda value: value * special.factorial(k) if k > 1 else None,
        ),
        _tail_for_point(lambda mean: special.pdtr(k, mean) if k else None),
        extra(
            "another-value",
            "You have the count and the mean in each other's places. SciPy takes the count first.",
            lambda mean: np.exp(special.xlogy(mean, k) - k - special.gammaln(mean + 1)) or None,
        ),
        percent(extra),
        scale="probability",
        shortcuts=_PMF,
        unshown=2,
        mean=mean,
    )


# The mean and the variance of each, as a formula and in maths.
_MOMENTS: dict[str, tuple[Formula, str, Formula, str]] = {
    "bernoulli": (lambda p: p, "p", lambda p: p * (1 - p), r"{p} \times (1 - {p})"),
    "geometric": (lambda p: 1 / p, "1 / {p}", lambda p: (1 - p) / p**2, "(1 - {p}) / {p}^2"),
    "binomial": (
        lambda n, p: n * p,
        r"{n} \times {p}",
        lambda n, p: n * p * (1 - p),
        r"{n} \times {p} \times (1 - {p})",
    ),
    "negative binomial": (
        lambda successes, p: successes / p,
        "{successes} / {p}",
        lambda successes, p: successes * (1 - p) / p**2,
        r"{successes} \times (1 - {p}) / {p}^2",
    ),
    "poisson": (
        lambda rate, periods: rate * periods,
        r"{rate} \times {periods}",
        lambda rate, periods: rate * periods,
        r"{rate} \times {periods}",
    ),
}


def _moments(name: str, inputs: dict[str, Any]) -> tuple[Formula, str, Formula, str]:
    if name.lower() not in _MOMENTS:
        raise BadKey(f"{name!r} is not one of the distributions: {', '.join(_MOMENTS)}.")
    if name.lower() == "poisson" and inputs.setdefault("periods", 1) == 1:
        mean, _, variance, _ = _MOMENTS["poisson"]
        return mean, "{rate}", variance, "{rate}"
    return _MOMENTS[name.lower()]


def _unscaled(then: Formula) -> Mistake:
    return slip(
        "rate-not-scaled",
        _NOT_SCALED,
        lambda rate=None, periods=1: then(rate) if periods != 1 else None,
    )


def distribution_mean(name: str, **inputs: Any) -> Quantity:
    """Of "bernoulli" or "geometric" (`p`), "binomial" (`n`, `p`), "negative binomial" (`successes`,
    `p`) or "poisson" (`rate`, `periods`). Waiting times count trials.

    key.distribution_mean("geometric", p=0.35)
    """
    mean, maths, _, _ = _moments(name, inputs)
    waits = name.lower() in ("geometric", "negative binomial")
    return define(
        mean,
        f"The mean is ${maths} = {{value}}$." if inputs.get("periods") != 1 else None,
        slip(
            "failures-for-trials",
            "{given} counts only the failures. Add the successes to get the number of trials.",
            lambda value, successes=1: value - successes if waits else None,
        ),
        _unscaled(lambda rate: rate),
        extra(
            "success-and-failure-swapped",
            _SWAPPED,
            lambda **x: call(mean, x | {"p": 1 - x["p"]}) if "p" in x else None,
        ),
        **inputs,
    )


def distribution_variance(name: str, **inputs: Any) -> Quantity:
    """The variance; see `distribution_mean`.

    key.distribution_variance("poisson", rate=2, periods=3)
    """
    _, _, variance, maths = _moments(name, inputs)
    return define(
        variance,
        "The variance equals the mean, {value}."
        if maths == "{rate}"
        else f"The variance is ${maths} = {{value}}$.",
        slip(
            "sd-for-variance",
            "{given} is the standard deviation. Square it to get the variance.",
            lambda value: np.sqrt(value),
        ),
        _unscaled(lambda rate: rate),
        **inputs,
    )


def distribution_sd(name: str, **inputs: Any) -> Quantity:
    """The standard deviation; see `distribution_mean`.

    key.distribution_sd("binomial", n=20, p=0.35)
    """
    mean, _, variance, maths = _moments(name, inputs)
    return define(
        lambda **x: np.sqrt(call(variance, x)),
        rf"The standard deviation is the root of the variance: $\sqrt{{{maths}}} = {{value}}$.",
        slip(
            "variance-for-sd",
            "{given} is the variance. Take its square root to get the standard deviation.",
            lambda value: value**2,
        ),
        _unscaled(np.sqrt),
        extra(
            "poisson-variance",
            "{given} is the root of the mean. Only a Poisson count has its mean as its variance.",
            lambda **x: np.sqrt(call(mean, x)) if "p" in x else None,
        ),
        extra(
            "term-left-out",
            "The variance of a waiting time is divided by the square of p, not by p.",
            lambda value, p=1: value * np.sqrt(p) if "/" in maths else None,
        ),
        extra(
            "sds-added",
            "You have added up standard deviations. Add the variances, then take the root.",
            lambda value, n=1, successes=1, periods=1: (
                value * np.sqrt(count) if (count := n * successes * periods) != 1 else None
            ),
        ),
        **inputs,
    )
