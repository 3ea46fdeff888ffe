"""Probability, odds and log-odds, and the ways between them."""

from typing import Any

import numpy as np
from scipy import special

from fitmark.calculation import model_steps
from fitmark.calculation.quantity import BadKey, Quantity
from fitmark.key.quantities import model_values
from fitmark.key.quantities.combinations import slope_at
from fitmark.key.quantities.counts import expected_count
from fitmark.key.quantities.linear_predictor import linear_predictor
from fitmark.key.shortcuts import PREDICTION
from fitmark.key.step import as_step, define, extra, percent, slip
from fitmark.models import Fit
from fitmark.models.links import IDENTITY, LOGIT, PROBIT, Link

At = dict[str, Any] | None

_ODDS_FOR_LOG_ODDS = "{given} is the odds. Take the natural log to get the log-odds."
_SIGN = "The sign of η is reversed, so {given} is for the opposite outcome."


def refuse_strata(model: Quantity) -> None:
    if model.model.family.has_strata:
        raise BadKey(
            "A conditional logit does not estimate its groups' intercepts, so a row alone has no "
            "odds or probability. Ask for an odds ratio, or key.softmax of linear predictors."
        )


def _other_link(start: Quantity) -> Link | None:
    """Of a binary model that is no logit, given that model or its η."""
    model = model_steps.model_behind(start)
    if model is None or not model.model.family.binary or model.model.link is LOGIT:
        return None
    link = model.model.link
    return link if start.model is not None or (link.scale and start.scale == link.scale) else None


def _through(link: Link, start: Quantity, at: At, rest: str | None) -> Quantity:
    """The probability from such a model."""
    eta = start if start.model is None else linear_predictor(start, at, rest)
    if link is IDENTITY:
        return eta
    return define(
        lambda eta: link.mean(eta),
        f"The probability is ${link.inverse_maths.replace('E', '{eta}')} = {{value}}$.",
        extra(
            "logistic-for-link",
            f"You have used the logistic function. The {link} link needs {link.inverse_words}.",
            lambda eta: special.expit(eta),
        ),
        slip(
            "linear-predictor-for-fitted",
            f"{{given}} is η. Put it through {link.inverse_words}.",
            lambda eta: eta,
        ),
        slip(
            "complement",
            "{given} is the probability of the opposite outcome.",
            lambda value: 1 - value,
        ),
        percent(),
        extra(
            "density-for-tail",
            "{given} is the height of the normal curve. The probability is the area: `norm.cdf`.",
            lambda eta: np.exp(link.log_slope(eta)) if link is PROBIT else None,
        ),
        also=[lambda eta, model: None if model.link is link else model.mean(eta)],
        scale="probability",
        shortcuts=PREDICTION,
        labels="eta",
        eta=eta,
        model=model_steps.model_behind(start),
    )


def _start(source: Any, at: At, rest: str | None, **named: Any) -> tuple[str, Quantity]:
    """The scale that a conversion starts from, and its number."""
    given = [(name.replace("_", "-"), x) for name, x in named.items() if x is not None]
    if len(given) + (source is not None) != 1:
        raise BadKey(f"Give a model with at=, an earlier answer, or one of {'=, '.join(named)}=.")
    if given:
        return given[0][0], as_step(given[0][1])
    start = as_step(source)
    if link := _other_link(start):
        return "probability", _through(link, start, at, rest)
    if start.model is not None:
        refuse_strata(model_values.model_of(start, "binary", "categorical"))
        if start.model.link is not LOGIT:
            raise BadKey(
                f"With the {start.model.link} link, η is no log-odds. Use key.linear_predictor."
            )
        return "model", linear_predictor(start, at, rest)
    if (start.scale or "").replace("-", "_") not in named:
        raise BadKey(f"Say what {source!r} is, with {'= or '.join(named)}=.")
    return str(start.scale), start


def log_odds(
    source: Any = None,
    at: At = None,
    rest: str | None = None,
    *,
    probability: Any = None,
    odds: Any = None,
) -> Quantity:
    """From a model, a probability or odds. A plain number needs its keyword.

    key.log_odds("fit", at={"int_rate": 12, "long_term": 0})
    """
    scale, start = _start(source, at, rest, probability=probability, odds=odds)
    if scale == "model":
        return start
    return define(
        lambda odds: np.log(odds),
        r"The log-odds is the natural log of the odds: $\ln {odds} = {value}$.",
        slip(
            "base-10-log",
            "{given} is a log to base 10. Log-odds use the natural log, `np.log`.",
            lambda odds: np.log10(odds),
        ),
        slip("sign-of-eta", _SIGN, lambda value: -value),
        slip(
            "log-of-probability",
            "{given} is the log of the probability. Work out the odds first, then take the log.",
            lambda odds: np.log(odds / (1 + odds)),
        ),
        extra(
            "wrong-scale",
            "{given} is a log to base 2. Log-odds use the natural log, `np.log`.",
            lambda odds: np.log2(odds),
        ),
        extra("odds-for-log-odds", _ODDS_FOR_LOG_ODDS, lambda odds: odds),
        scale="log-odds",
        # A probability is this step's input, so it may fairly come from predict().
        shortcuts=PREDICTION if scale == "odds" else frozenset(),
        labels="odds",
        unshown=0,
        odds=start if scale == "odds" else _odds_of_probability(start),
    )


def odds(
    source: Any = None,
    at: At = None,
    rest: str | None = None,
    *,
    probability: Any = None,
    log_odds: Any = None,
) -> Quantity:
    """From a model, a probability or log-odds.

    key.odds(probability=0.35)
    """
    scale, start = _start(source, at, rest, probability=probability, log_odds=log_odds)
    return _odds_of_probability(start) if scale == "probability" else _odds_of_log_odds(start)


def _odds_of_probability(p: Quantity) -> Quantity:
    return define(
        lambda p: p / (1 - p),
        r"The odds are $p / (1 - p) = {p} / (1 - {p}) = {value}$.",
        slip(
            "probability-for-odds",
            "{given} is the probability. Divide it by 1 − p to get the odds.",
            lambda p: p,
        ),
        slip(
            "inverted-ratio",
            "{given} is the odds against. The odds in favour have p on top and 1 − p below.",
            lambda value: 1 / value,
        ),
        extra(
            "log-odds-for-odds",
            "{given} is the log-odds. The odds themselves need no log.",
            lambda value: np.log(value),
        ),
        scale="odds",
        labels="p",
        p=p,
    )


def _odds_of_log_odds(eta: Quantity) -> Quantity:
    return define(
        lambda eta: np.exp(eta),
        r"The odds are $e^{\eta} = \exp({eta}) = {value}$."
        if model_steps.model_behind(eta)
        else r"Exponentiate the log-odds to get the odds: $\exp({eta}) = {value}$.",
        slip(
            "probability-for-odds",
            "{given} is the probability. The odds are exp(η), with no further step.",
            lambda eta: special.expit(eta),
        ),
        slip("sign-of-eta", _SIGN, lambda eta: np.exp(-eta)),
        extra(
            "base-10-log",
            "{given} is 10 to the power η. Log-odds are natural logs, so use `np.exp`.",
            lambda eta: 10**eta,
        ),
        extra(
            "log-odds-for-odds",
            "{given} is the log-odds. Exponentiate it to get the odds.",
            lambda eta: eta,
        ),
        scale="odds",
        shortcuts=PREDICTION,
        labels="eta",
        unshown=0,
        eta=eta,
    )


def probability(
    source: Any = None,
    at: At = None,
    rest: str | None = None,
    *,
    odds: Any = None,
    log_odds: Any = None,
) -> Quantity:
    """From a model, odds or log-odds.

    key.probability("fit", at={"int_rate": 12}, rest="means")
    """
    if source is not None and (model := as_step(source)).model is not None:
        if model.model.family.has_scale:
            return prediction(source, at, rest)
        if not model.model.family.binary:
            other = "count_probability" if model.model.family.counts else "category_probabilities"
            raise BadKey(f"For {model.model.family.words} models, use key.{other}.")
    scale, start = _start(source, at, rest, odds=odds, log_odds=log_odds)
    if scale == "probability":
        return start
    link = {"model": source} if scale == "model" else {}
    return define(
        lambda odds: odds / (1 + odds),
        r"The probability is $\mathrm{ odds} / (1 + \mathrm{ odds}) = {odds} / (1 + {odds})"
        " = {value}$.",
        slip(
            "odds-for-probability",
            "{given} is the odds. Divide by 1 + odds to get the probability.",
            lambda odds: odds,
        ),
        slip(
            "complement",
            "{given} is the probability of the opposite outcome. The odds go on top.",
            lambda value: 1 - value,
        )
        if scale == "odds"
        else slip(
            "sign-of-eta",
            f"{_SIGN} The probability is 1 / (1 + exp(−η)).",
            lambda value: 1 - value,
        ),
        percent(),
        extra(
            "log-odds-for-probability",
            "{given} is the log-odds. Exponentiate it, then divide the odds by 1 + odds.",
            lambda odds: np.log(odds),
        ),
        extra(
            "wrong-sign",
            "You have divided by 1 − odds. That turns a probability into odds. Divide by 1 + odds.",
            lambda odds: odds / (1 - odds),
        ),
        also=[_by_own_link] if link else [],
        scale="probability",
        shortcuts=PREDICTION,
        labels="odds",
        odds=start if scale == "odds" else _odds_of_log_odds(start),
        **link,
    )


def _by_own_link(odds: Any, model: Fit) -> Any:
    """What `predict` gives a student whose fit has another link."""
    return None if model.link is LOGIT else model.mean(np.log(odds))


def prediction(model: Any, at: At = None, rest: str | None = None) -> Quantity:
    """The fitted value at a profile.

    key.prediction(key.linear("default ~ int_rate", "loans"), at={"int_rate": 12})
    """
    model = model_values.model_of(model)
    if model.model.family.has_scale:
        return linear_predictor(model, at, rest)
    return (expected_count if model.model.family.counts else probability)(model, at, rest)


def crossing(model: Any, term: str, probability: Any = 0.5, at: At = None) -> Quantity:
    """Where a predictor brings the probability to that level.

    key.crossing("fit", "int_rate", probability=0.3, at={"long_term": 0})
    """
    model = model_values.model_of(model, "binary", "has_scale")
    refuse_strata(model)
    at = {name: value for name, value in (at or {}).items() if name != term}
    link = model.model.link
    target = probability
    if link is LOGIT:
        target = log_odds(probability=probability)
    elif link is not IDENTITY:
        steps = f"On the {link} scale the target is {{value}}."
        target = define(lambda p: link.eta(p), steps, unshown=0, p=probability)
    return define(
        lambda target, rest, b: (target - rest) / b,
        "Set the fitted line equal to the target and solve: $({target} - {rest}) / {b} = {value}$.",
        slip(
            "sign-of-crossing",
            "A sign was lost in rearranging. Subtract the intercept, then divide by the slope.",
            lambda value: -value,
        ),
        extra(
            "probability-for-log-odds",
            "The line gives log-odds, so set it equal to the log-odds of the target probability.",
            lambda target, rest, b: (special.expit(target) - rest) / b if link is LOGIT else None,
        ),
        extra(
            "wrong-operation",
            "Only the intercept has been divided by the slope. Subtract first, in brackets.",
            lambda target, rest, b: target - rest / b if target else None,
        ),
        target=target,
        rest=linear_predictor(model, {**at, term: 0}),
        b=slope_at(model, term, at) if at else model_values.slope(model, term),
        # Raises unless the key's own model is a straight line in the term.
        straight=slope_at(as_step(model.model), term, at).inputs["weights"],
    )


def _as_probability(source: Any) -> Quantity:
    step = as_step(source)
    return probability(step) if step.scale in ("odds", "log-odds") or _other_link(step) else step


def odds_ratio_between(p1: Any, p2: Any) -> Quantity:
    """Of two probabilities or odds.

    key.odds_ratio_between(0.35, 0.2)
    """
    first, second = (
        step
        if step.scale == "odds"
        else odds(step)
        if step.scale == "log-odds"
        else odds(probability=_as_probability(step))
        for step in (as_step(p1), as_step(p2))
    )
    return define(
        lambda first, second: first / second,
        "The odds ratio is ${first} / {second} = {value}$.",
        slip(
            "risk-ratio-for-odds-ratio",
            "{given} is the ratio of the probabilities. Turn each into odds before you divide.",
            lambda first, second, value: value * (1 + second) / (1 + first),
        ),
        _INVERTED,
        extra(
            "wrong-operation",
            "You have divided by the second group's 1 − p, where you should multiply. Put each "
            "group's odds in brackets.",
            lambda second, value: value * (1 + second) ** 2,
        ),
        scale="ratio",
        unshown=0,
        first=first,
        second=second,
    )


def risk_ratio(p1: Any, p2: Any) -> Quantity:
    """p1 / p2.

    key.risk_ratio(0.35, 0.2)
    """
    return define(
        lambda first, second: first / second,
        "The risk ratio is ${first} / {second} = {value}$.",
        slip(
            "odds-ratio-for-risk-ratio",
            "{given} is the odds ratio. A risk ratio divides the probabilities themselves.",
            lambda first, second, value: value * (1 - second) / (1 - first),
        ),
        _INVERTED,
        extra(
            "difference-for-ratio",
            "{given} is the difference of the probabilities. A ratio divides them.",
            lambda first, second: first - second,
        ),
        scale="ratio",
        unshown=0,
        first=_as_probability(p1),
        second=_as_probability(p2),
    )


def difference(a: Any, b: Any) -> Quantity:
    """a − b.

    key.difference(key.aic("fit"), key.aic(key.logit("default ~ int_rate", "loans")))
    """
    return define(
        lambda a, b: a - b,
        "The difference is ${a} - {b} = {value}$.",
        slip(
            "difference-reversed",
            "You have subtracted the wrong way round, so the sign is reversed.",
            lambda value: -value,
        ),
        exact=as_step(a).exact and as_step(b).exact,
        labels="a",
        unshown=0,
        a=a,
        b=b,
    )


def ratio(a: Any, b: Any) -> Quantity:
    """a / b, such as one coefficient over another.

    key.ratio(key.coefficient("fit", "long_term"), key.coefficient("fit", "int_rate"))
    """
    return define(
        lambda a, b: a / b,
        "The ratio is ${a} / {b} = {value}$.",
        _INVERTED,
        labels="a",
        unshown=0,
        a=a,
        b=b,
    )


_INVERTED = slip(
    "inverted-ratio",
    "{given} is the ratio upside down. The group that you compare against goes below.",
    lambda value: 1 / value,
)
