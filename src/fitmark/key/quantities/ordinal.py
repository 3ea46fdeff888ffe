"""The proportional-odds model: cutpoints, probabilities, and the test of its assumption."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.calculation.worked_solution import number
from fitmark.key.custom import entry
from fitmark.key.quantities import model_values
from fitmark.key.quantities.binary_fits import at_each_cut, between_neighbours
from fitmark.key.quantities.linear_predictor import At, linear_predictor
from fitmark.key.quantities.multinomial import softmax
from fitmark.key.shortcuts import CUTPOINTS, PREDICTION
from fitmark.key.step import Several, as_step, define, extra, slip
from fitmark.models import Fit, Problem
from fitmark.models.families import BINOMIAL
from fitmark.models.links import LOGIT, PROBIT, Link


def _cuts(model: Fit | None = None) -> Any:
    return [f"{low}/{high}" for low, high in pairwise(model.categories)] if model else ()


def _raw(model: Fit) -> Any:
    return [model.cutpoints[0], *np.log(np.diff(model.cutpoints))]


def _behind(*steps: Quantity) -> dict[str, Quantity]:
    model = model_steps.model_behind(*steps)
    return {"model": model} if model else {}


def cutpoints(model: Any = None, *, raw: Any = None) -> Quantity:
    """From a model, or statsmodels' `raw` log gaps.

    key.cutpoints("ordered")
    """
    start = as_step(model if raw is None else raw)
    if start.model is not None:
        model = model_values.model_of(start, "has_cutpoints")
        if getattr(model.model, "fit", None):
            return define(
                lambda model: model.cutpoints,
                "The printed cutpoints are {value}.",
                extra(
                    "cutpoints-read-as-gaps",
                    "The table gives the cutpoints themselves, not statsmodels' logs of gaps.",
                    lambda value: np.cumsum([value[0], *np.exp(value[1:])]),
                ),
                labels=_cuts,
                model=model,
            )
        start = define(_raw, None, model=model)

    def worked(raw: Any, value: Any) -> str:
        later = (
            rf"$c_{j + 2} = {number(value[j])} + \exp({number(gap)}) = {number(value[j + 1])}$"
            for j, gap in enumerate(raw[1:])
        )
        return (
            f"statsmodels gives the first cutpoint, $c_1 = {number(raw[0])}$, and then the log of "
            f"each gap. So {' and '.join(later)}."
        )

    return define(
        lambda raw: np.cumsum([raw[0], *np.exp(raw[1:])]),
        worked,
        slip(
            "log-gap-for-cutpoint",
            "After the first, statsmodels prints the log of each gap, not the cutpoint. "
            "Exponentiate it, and add it to the cutpoint before.",
            lambda raw: raw,
        ),
        slip(
            "gap-without-exp",
            "You have added the log of the gap. Exponentiate it before you add it.",
            lambda raw: np.cumsum(raw),
        ),
        slip(
            "gap-for-cutpoint",
            "You have found the gap between cutpoints. Add it to the cutpoint before.",
            lambda raw: [raw[0], *np.exp(raw[1:])],
        ),
        extra(
            "gaps-not-accumulated",
            "You have added each gap to the first cutpoint. Add it to the cutpoint just before.",
            lambda raw: raw[0] + np.r_[0, np.exp(raw[1:])] if len(raw) > 2 else None,
        ),
        labels=_cuts,
        noise=lambda model=None: (
            model_values.optimiser_noise(model, 3e-4)[len(model.terms) :] if model else 0
        ),
        shortcuts=CUTPOINTS,
        of_the_fit=True,
        raw=start,
        **_behind(start),
    )


def _by_own_link(z: Any, model: Fit, link: Link) -> Any:
    """What `predict` gives a student whose fit has another link."""
    return None if model.link is link else model.link.mean(z)


def _with_link(source: Any, *links: Link) -> Quantity:
    model = model_values.model_of(source, "has_cutpoints")
    if model.model.link not in links:
        raise BadKey(f"This quantity is defined for the {' or '.join(links)} link only.")
    return model


def _pick(whole: Quantity, category: Any) -> Quantity:
    return whole if category is None else entry(whole, category)


def cumulative_probabilities(
    source: Any, eta: Any = None, *, at: At = None, rest: str | None = None, category: Any = None
) -> Quantity:
    """P(Y ≤ j), also from cutpoints and η.

    key.cumulative_probabilities("ordered", at={"pared": 1, "gpa": 3})
    """
    cuts = as_step(source)
    own_link = []
    if isinstance(eta, dict):
        at, eta = eta, None
    if cuts.model is not None:
        eta = linear_predictor(cuts, at, rest) if eta is None else eta
        cuts = cutpoints(cuts)
        own_link = [_by_own_link]
    eta = as_step(eta)
    behind = model_steps.model_behind(cuts, eta)
    link = behind.model.link if behind and behind.model.family.has_cutpoints else LOGIT
    inverse = link.inverse_maths.replace("E", r"c_j - \eta")
    z = define(
        lambda cuts, eta: cuts - eta,
        "Take η from each cutpoint: ${cuts} - {eta} = {value}$.",
        unshown=0,
        cuts=cuts,
        eta=eta,
    )
    whole = define(
        lambda z: link.mean(z),
        f"Each cumulative probability is ${inverse}$: {{value}}.",
        slip(
            "cutpoint-plus-eta",
            "You have added η to the cutpoints. The model subtracts it, so that a higher η moves "
            "the outcome up the scale.",
            lambda cuts, eta: link.mean(cuts + eta),
        ),
        slip(
            "upper-for-lower-tail",
            "That is the chance of being above the cut. Use cutpoint − η for at or below it.",
            lambda value: 1 - value,
        ),
        extra(
            "category-for-cumulative",
            "Those are the chances of single categories. A cumulative probability adds them up.",
            lambda value: np.diff(value, prepend=0),
        ),
        extra(
            "odds-for-probability",
            "Those are cumulative odds. Divide by 1 + odds to get the probability.",
            lambda z: np.exp(z),
        )
        if link is LOGIT
        else extra(
            "logistic-for-link",
            f"You have used the logistic function. The {link} link needs {link.inverse_words}.",
            lambda z: LOGIT.mean(z),
        ),
        also=own_link,
        scale="cumulative",
        labels=lambda model=None: model.categories[:-1] if model else (),
        last_may_be=1,
        shortcuts=PREDICTION,
        z=z,
        link=Quantity(lambda: link, opaque=True),
        cuts=cuts,
        eta=eta,
        **_behind(cuts, eta),
    )
    return _pick(whole, category)


def category_probabilities(
    source: Any, eta: Any = None, *, at: At = None, rest: str | None = None, category: Any = None
) -> Quantity:
    """From a model, or cumulative probabilities.

    key.category_probabilities("ordered", at={"pared": 1, "gpa": 3}, category="unlikely")
    """
    start = as_step(source)
    behind = model_steps.model_behind(start)
    if behind and behind.model.family.has_equations:
        return softmax(start, at or eta, rest, category)
    if start.model is not None or eta is not None:
        start = cumulative_probabilities(start, eta, at=at, rest=rest)
    whole = define(
        lambda cumulative: np.diff(cumulative, prepend=0, append=1),
        "A category's probability is its cumulative probability less the one before, ending at 1: "
        "{value}.",
        slip(
            "cumulative-for-category",
            "You have given cumulative probabilities. Subtract from each the one before it.",
            lambda cumulative: Several([np.append(cumulative, 1), cumulative]),
        ),
        slip(
            "differenced-again",
            "You have taken differences of what were already category probabilities. `predict` "
            "returns those, not cumulative ones.",
            lambda value: Several(
                [
                    np.diff(value, prepend=0),
                    np.diff(value[:-1], prepend=0, append=1),
                    np.diff(value),
                ]
            ),
        ),
        extra(
            "cumulative-for-category",
            "Between the first and the last, you have left the probabilities cumulative. Subtract "
            "from each the one before it.",
            lambda cumulative: np.append(cumulative, 1 - cumulative[-1]),
        ),
        extra(
            "categories-reversed",
            "Your categories are in reverse order. List them from lowest to highest.",
            lambda value: value[::-1],
        ),
        scale="probability",
        labels=lambda model=None: model.categories if model else (),
        lists=() if start.earlier else ("cutpoint-plus-eta",),
        shortcuts=PREDICTION,
        unshown=0,
        cumulative=start,
        **_behind(start),
    )
    return _pick(whole, category)


def cut_slopes(model: Any, term: str) -> Quantity:
    """The slope for being above each cut.

    key.cut_slopes("ordered", "gpa")
    """
    model = _with_link(model, LOGIT, PROBIT)

    def alone(model: Fit) -> Any:
        design = replace(model.design, columns=(model.design.columns[model.position(term)],))
        return at_each_cut(replace(model, design=design))[0][:, 0] if model.terms[1:] else None

    def penalised(model: Fit) -> Any:
        y, weights = model.outcome(), model.trials()
        x = np.column_stack([model.matrix(), np.ones(len(y))])
        above = (1.0 * (y > cut) for cut in range(len(model.cutpoints)))
        fits = (Problem(BINOMIAL, LOGIT, x, each, weights, 0.0 * y, ridge=1) for each in above)
        return [fit.parameters[model.position(term)] for fit in fits]

    return define(
        lambda model: at_each_cut(model)[0][:, model.position(term)],
        f"Fit a binary {model.model.link} of being above each cut. The slopes of "
        f"{model_values.named(term)} are {{value}}.",
        slip(
            "sign-of-coefficient",
            "The signs are reversed. Make the event being above the cut, not at or below it.",
            lambda value: -value,
        ),
        extra(
            "missing-term",
            "These slopes come from fits with that predictor alone. Keep the others in each one.",
            alone,
        ),
        extra(
            "adjacent-categories",
            "Each of your fits has only the two categories beside its cut. Use all the rows.",
            lambda model: between_neighbours(model)[:, model.position(term)],
        ),
        extra(
            "penalised",
            "These slopes are shrunk by scikit-learn's default penalty. Give it `C=np.inf`.",
            penalised,
        ),
        scale="coefficient",
        labels=_cuts,
        model=model,
    )


def _contrasts(model: Fit, term: str | None) -> np.ndarray:
    """Each later cut's slopes less the first cut's."""
    later = len(model.cutpoints) - 1
    terms = np.eye(len(model.terms))
    chosen = terms if term is None else terms[[model.position(term)]]
    return np.kron(np.column_stack([-np.ones(later), np.eye(later)]), chosen)


def brant(model: Any, term: str | None = None) -> Quantity:
    """Brant's test of equal slopes.

    key.brant("ordered")
    """

    def statistic(model: Fit, tested: str | None) -> float:
        slopes, covariance = at_each_cut(model)
        contrasts = _contrasts(model, tested)
        gaps = contrasts @ slopes.ravel()
        return gaps @ np.linalg.solve(contrasts @ covariance @ contrasts.T, gaps)

    return define(
        lambda model: statistic(model, term),
        "Weigh the differences between the cuts' slopes, $d$, by their covariance, $V$: "
        r"$d^\top V^{-1} d = {value}$.",
        extra(
            "covariance-ignored",
            "You have added up the predictors' own statistics. They are not independent, so the "
            "overall statistic is not their sum.",
            lambda model: (
                sum(statistic(model, x) for x in model.terms) if model.terms[1:] else None
            ),
        )
        if term is None
        else None,
        scale="chi2",
        noise=lambda value: 1e-3 * value,
        output="brant",
        model=_with_link(model, LOGIT),
    )


def brant_df(model: Any, term: str | None = None) -> Quantity:
    """Brant's degrees of freedom.

    key.brant_df("ordered", "gpa")
    """
    return define(
        lambda model: len(_contrasts(model, term)),
        lambda model, value: (
            "Each slope tested is compared at every cut after the first, so df is "
            rf"${value / (len(model.cutpoints) - 1):g} \times ({len(model.cutpoints)} - 1)"
            " = {value}$."
        ),
        extra(
            "df-ignores-equations",
            "Each slope gives one comparison for every cut after the first.",
            lambda model, value: Several(
                value / (len(model.cutpoints) - 1) * cuts for cuts in (1, len(model.cutpoints))
            ),
        ),
        exact=True,
        model=model_values.model_of(model, "has_cutpoints"),
    )
