"""A 0/1 outcome, or x out of n."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import gammaln, xlogy

from fitmark.errors import ModelError
from fitmark.models import latex
from fitmark.models.families.family import ByRow, Curve, Family, Slips, Statistics, check_counts
from fitmark.models.links import CLOGLOG, IDENTITY, LOG, LOGIT, PROBIT, Link
from fitmark.models.names import listed

if TYPE_CHECKING:
    from fitmark.models.fit import Fit
    from fitmark.models.model import Model
    from fitmark.models.problem import Problem
    from fitmark.models.setup import Setup


def bernoulli(link: Link, y: Any, eta: np.ndarray) -> ByRow:
    if link is LOGIT:
        # One exponential serves p, q and the logarithm, and keeps both tails accurate.
        odds = np.exp(-np.abs(eta))
        more = 1 / (1 + odds)
        less = odds * more
        side = 1.0 * (eta > 0)
        slope = y - side + np.copysign(less, side - 0.5)
        return ByRow.in_eta((y - side) * eta - np.log1p(odds), slope, more * less)
    log_p, log_q, log_slope = link.log_mean(eta), link.log_complement(eta), link.log_slope(eta)
    up, down, tilt = np.exp(log_slope - log_p), np.exp(log_slope - log_q), link.tilt(eta)
    bend = y * up * (up - tilt) + (1 - y) * down * (down + tilt)
    return ByRow.in_eta(y * log_p + (1 - y) * log_q, y * up - (1 - y) * down, bend)


def check_binary(setup: Setup) -> None:
    code, rows = setup.response.code, setup.rows
    levels = rows.levels(code)[1]
    if rows.is_categorical(code) or not set(levels) <= {"0", "1", "False", "True"}:
        raise ModelError(
            f'This model needs an outcome of 0 and 1, and "{setup.response.name}" holds '
            f"{listed(levels[:5])}{' and more' * (len(levels) > 5)}. Say which is the "
            f'event, as in "I({code} == \'yes\') ~ x" or "I({code} >= 7) ~ x". '
            'For x out of n, give key.binomial "successes + failures ~ x" or trials=.'
        )


def link_slip(right: Setup) -> tuple[str, Setup]:
    if right.link is LOGIT:
        return "probit-for-logit", replace(right, link=PROBIT)
    return "logit-for-probit" if right.link is PROBIT else "wrong-link", replace(right, link=LOGIT)


def reversed_outcome(right: Setup) -> tuple[str, Setup]:
    return "outcome-reversed", replace(right, response=right.response.reversed)


class Binomial(Family):
    links = (LOGIT, PROBIT, CLOGLOG, LOG, IDENTITY)
    binary = glm = True
    fitted_by = {"Probit": PROBIT} | dict.fromkeys(
        ["Logit", "GLM Binomial", "LogisticRegression", "LogisticRegressionCV"], ""
    )

    def described(self, setup: Setup) -> str:
        if not setup.response.trials and setup.link.distr:
            return f"a {setup.link} model"
        link = "" if setup.link is LOGIT else f" with the {setup.link} link"
        return f"a {'quasi' * bool(setup.dispersion)}binomial model{link}"

    def call(self, setup: Setup) -> str:
        if setup.link in (LOGIT, PROBIT) and not (setup.response.trials or setup.response.weight):
            return f"`smf.{setup.link}`"
        link = "" if setup.link is LOGIT else f"sm.families.links.{setup.link.glm}()"
        outcome = " and `successes + failures` as outcome" * bool(setup.response.trials)
        return f"`smf.glm` with `family=sm.families.Binomial({link})`{outcome}"

    def equations(self, fit: Fit) -> list[str]:
        left = r"\log \frac{p}{1 - p}" if fit.link is LOGIT else fit.link.maths
        left = re.sub(r"\bP\b", "p", left)
        return [f"${left} = {latex.right_side(fit.design, fit.coefficients[0])}$"]

    def check(self, setup: Setup) -> None:
        response, rows = setup.response, setup.rows
        if not response.trials:
            check_binary(setup)
        else:
            check_counts(setup)
            if (rows.numbers(response.trials) < np.maximum(rows.numbers(response.code), 1)).any():
                raise ModelError(
                    "Every row needs at least one trial, and no fewer trials than "
                    f'"{response.name}". Correct the data, or leave those rows out with rows=.'
                )
        super().check(setup)

    def slips(self, right: Setup) -> Slips:
        yield link_slip(right)
        yield (
            "ols-for-logit",
            replace(right.as_family("linear"), weighted=not right.response.trials),
        )
        yield reversed_outcome(right)

    def informations(self, model: Model) -> list[dict[str, Any]]:
        if model.link is LOGIT:
            return [{}]
        # smf.probit and every sandwich in statsmodels use the observed; GLM and R the expected.
        by_glm = model.grouped or model.weights or model.link is not PROBIT
        first = bool(by_glm and model.cov_type == "nonrobust")
        return [{"expected": first}, {"expected": not first}]

    def start(self, problem: Problem) -> np.ndarray:
        if problem.link.distr:
            return super().start(problem)
        # The log and identity links give a probability only near the overall share.
        share = np.average(problem.y, weights=problem.weights)
        return problem.x.mean(axis=0) * problem.link.eta(share)

    def curve(self, problem: Problem, theta: np.ndarray) -> Curve:
        by_row = bernoulli(problem.link, problem.y, problem.eta(theta))
        return by_row.curve(problem.weights, problem.x)

    def statistics(self, problem: Problem, parameters: np.ndarray, alpha: Any) -> Statistics:
        y, trials = problem.y, problem.weights
        hits, misses = trials * y, trials * (1 - y)
        mean = np.clip(problem.link.mean(problem.eta(parameters)), 1e-300, 1 - 2**-53)
        share = hits.sum() / trials.sum()
        full = hits @ np.log(mean) + misses @ np.log1p(-mean)
        null = xlogy(hits.sum(), share) + xlogy(misses.sum(), 1 - share)
        saturated = ways = 0.0
        if (hits * misses).any():
            saturated = (xlogy(hits, y) + xlogy(misses, 1 - y)).sum()
            ways = (gammaln(trials + 1) - gammaln(hits + 1) - gammaln(misses + 1)).sum()
        pearson = trials @ ((y - mean) ** 2 / (mean * (1 - mean)))
        return Statistics(
            full + ways, null + ways, 2 * (saturated - full), 2 * (saturated - null), pearson
        )

    def unit_deviance(self, y: Any, mean: Any, alpha: Any) -> Any:
        return 2 * (xlogy(y, y / mean) + xlogy(1 - y, (1 - y) / (1 - mean)))

    def variance(self, mean: Any, alpha: Any, zero: Any = None) -> Any:
        return mean * (1 - mean)


BINOMIAL = Binomial("binomial")
