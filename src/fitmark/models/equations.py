"""The worked solution of "fit this model": the call, and the equation it gives."""

import re

import numpy as np

from fitmark.models.fit import Fit
from fitmark.models.names import friendly
from fitmark.models.setup import Setup


def steps(setup: Setup, formula: str, query: str | None) -> list[str]:
    fit = setup.fit
    where = f" where `{query}`" if query else ""
    if setup.design.offset:
        offset = friendly(setup.design.offset.name)
        exposure = re.fullmatch(r"log\((\w+)\)", offset)
        where += f", with `{exposure[1]}` as exposure" if exposure else f", with offset `{offset}`"
    lines = [f"Fit {model_name(setup)} of `{formula}` to the {fit.n:,} rows{where}. {call(setup)}"]
    lines += equations(fit)
    if fit.alpha:
        lines.append(rf"The variance is $\mu + \alpha\mu^2$, with $\alpha = {_number(fit.alpha)}$.")
    if setup.dispersion:
        lines.append(
            rf"The dispersion is $\phi = {_number(fit.scale)}$, so each standard error is "
            rf"multiplied by $\sqrt{{\phi}} = {_number(np.sqrt(fit.scale))}$."
        )
    elif fit.family != "linear":
        lines.append(f"The log-likelihood is ${fit.log_likelihood:.3f}$.")
    return lines


def model_name(setup: Setup) -> str:
    if setup.dispersion:
        return "a quasi-Poisson model" if setup.family == "poisson" else "a quasibinomial model"
    return {
        "linear": "a linear model",
        "binomial": "a binomial model" if setup.response.trials else "a logit model",
        "poisson": "a Poisson model",
        "negative_binomial": "a negative binomial model",
        "ordinal": "an ordinal logit model",
        "multinomial": "a multinomial logit model",
    }[setup.family]


def call(setup: Setup) -> str:
    """How to fit the family in statsmodels. It gives no value away."""
    if setup.family == "binomial" and setup.response.trials:
        how = "`smf.glm` with `family=sm.families.Binomial()` and `successes + failures` as outcome"
    else:
        how = {
            "linear": "`smf.ols`",
            "binomial": "`smf.logit`",
            "poisson": "`smf.glm` with `family=sm.families.Poisson()`",
            "negative_binomial": "`smf.negativebinomial`",
            "ordinal": '`OrderedModel` with `distr="logit"`',
            "multinomial": "`smf.mnlogit`",
        }[setup.family]
    return f"Use {how}."


def equations(fit: Fit) -> list[str]:
    if fit.family == "multinomial":
        return [
            rf"$\log \frac{{P({_text(category)})}}{{P({_text(str(fit.baseline))})}} = "
            f"{_sum(fit, row)}$"
            for category, row in zip(fit.equations, fit.coefficients, strict=True)
        ]
    right = _sum(fit, fit.coefficients[0])
    if fit.family == "ordinal":
        order = " < ".join(map(_text, fit.categories))
        cuts = ", ".join(f"c_{{{j}}} = {_number(cut)}" for j, cut in enumerate(fit.cutpoints, 1))
        return [
            rf"With ${order}$, $\operatorname{{logit}} P(Y \le j) = c_j - \eta$.",
            rf"$\eta = {right}$",
            f"The cutpoints are ${cuts}$.",
        ]
    if fit.design.offset:
        right = breakable([right, f"+ {_text(friendly(fit.design.offset.name))}"])
    left = {"identity": r"\hat y", "log": r"\log \mu"}.get(fit.link, r"\log \frac{p}{1 - p}")
    return [f"${left} = {right}$"]


def _sum(fit: Fit, coefficients: np.ndarray) -> str:
    parts = [
        _number(value) + (rf" \times {_text(column.name)}" if column.factors else "")
        for value, column in zip(coefficients, fit.design.columns, strict=True)
    ]
    later = [f"- {part[1:]}" if part[0] == "-" else f"+ {part}" for part in parts[1:]]
    return breakable([*parts[:1], *later]) or "0"


def breakable(pieces: list[str]) -> str:
    """One formula as several, each but the first led by an operator, so that it can wrap."""
    return "$ ${}".join(pieces)


def _number(value: float) -> str:
    return np.format_float_positional(value, precision=6, fractional=False, trim="-")


def _text(name: str) -> str:
    # Renderers disagree on escapes inside \text, so awkward characters become spaces.
    return r"\text{" + re.sub(r"[_\\{}$&#^~%]", " ", name) + "}"
