"""Pseudo-R² measures, and whether there is enough data for the model."""

from typing import Any

import numpy as np

from fitmark.calculation.quantity import BadKey, Mistake, Quantity
from fitmark.key.quantities import model_values
from fitmark.key.quantities.likelihood import as_log_likelihood, own_null, rows_behind
from fitmark.key.shortcuts import PSEUDO_R2
from fitmark.key.step import as_step, define, extra, slip
from fitmark.models import Fit

# Each is 1 less a ratio near 1, and the student may round that ratio.
_RATIO_ROUNDED = 1e-4
_NOT_SUBTRACTED = slip(
    "ratio-not-subtracted",
    "You have stopped a step early. Subtract this from 1.",
    lambda value: 1 - value,
)


def _mcfadden(ll: Any, null: Any, n: Any = None) -> Any:
    return 1 - ll / null


def _cox_snell(ll: Any, null: Any, n: Any = None) -> Any:
    return n and -np.expm1(2 * (null - ll) / n)


def _nagelkerke(ll: Any, null: Any, n: Any = None) -> Any:
    return n and _cox_snell(ll, null, n) / _cox_snell(0, null, n)


_MEASURES = {
    "mcfadden": (_mcfadden, "McFadden's, which is 1 less the ratio of the log-likelihoods"),
    "cox-snell": (_cox_snell, "Cox and Snell's, which is also a GLM's default `pseudo_rsquared()`"),
    "nagelkerke": (_nagelkerke, "Nagelkerke's, which rescales Cox and Snell's to reach 1"),
}


def _others(asked: str) -> list[Mistake]:
    return [
        slip(f"{name}-for-{asked}", f"{{given}} is another pseudo-R²: {what}.", formula)
        for name, (formula, what) in _MEASURES.items()
        if name != asked
    ]


def _inputs(full: Any, null: Any, n: Any, needs_n: bool = True) -> dict[str, Any]:
    ll = as_log_likelihood(full)
    inputs = {"ll": ll, "null": own_null(ll) if null is None else as_log_likelihood(null)}
    inputs |= rows_behind(n, *inputs.values())
    if needs_n and "n" not in inputs:
        raise BadKey("This measure needs the number of rows, as n=.")
    return inputs


def mcfadden(full: Any, null: Any = None, n: Any = None) -> Quantity:
    """McFadden's R².

    key.mcfadden("fit")
    """
    return define(
        _mcfadden,
        "McFadden's $R^2$ is $1 - {ll} / {null} = {value}$.",
        _NOT_SUBTRACTED,
        *_others("mcfadden"),
        scale="pseudo-r2",
        noise=_RATIO_ROUNDED,
        shortcuts=PSEUDO_R2,
        **_inputs(full, null, n, needs_n=False),
    )


def cox_snell(full: Any, null: Any = None, n: Any = None) -> Quantity:
    """Cox and Snell's R².

    key.cox_snell(key.deviance(1434.3), key.deviance(1883.4), n=2219)
    """
    return define(
        _cox_snell,
        r"Cox and Snell's $R^2$ is $1 - \exp(2 \times ({null} - {ll}) / {n}) = {value}$.",
        *_others("cox-snell"),
        extra(
            "missing-factor-2",
            "The difference in log-likelihood is doubled before you divide by n.",
            lambda ll, null, n: _cox_snell(ll, null, 2 * n),
        ),
        scale="pseudo-r2",
        noise=_RATIO_ROUNDED,
        shortcuts=PSEUDO_R2,
        **_inputs(full, null, n),
    )


def cox_snell_max(null: Any, n: Any = None) -> Quantity:
    """Cox and Snell's maximum.

    key.cox_snell_max("fit")
    """
    ll = as_log_likelihood(null, null=True)
    return define(
        lambda null, n: _cox_snell(0, null, n),
        r"The most that Cox and Snell's $R^2$ can be is $1 - \exp(2 \times {null} / {n})"
        " = {value}$.",
        _NOT_SUBTRACTED,
        noise=_RATIO_ROUNDED,
        null=ll,
        n=rows_behind(n, ll).get("n"),
    )


_cox_snell_step = cox_snell


def nagelkerke(
    full: Any = None, null: Any = None, n: Any = None, *, cox_snell: Any = None, maximum: Any = None
) -> Quantity:
    """Nagelkerke's R².

    key.nagelkerke("fit")
    """
    inputs = {}
    if full is not None:
        inputs = _inputs(full, null, n)
        cox_snell = _cox_snell_step(inputs["ll"], inputs["null"], inputs["n"])
        maximum = cox_snell_max(inputs["null"], inputs["n"])
    mistaken = {each.name: each for each in _others("nagelkerke")}
    from_cox_snell = mistaken["cox-snell-for-nagelkerke"]
    return define(
        lambda cox_snell, maximum: cox_snell / maximum,
        "Nagelkerke's $R^2$ divides it by that maximum: ${cox_snell} / {maximum} = {value}$.",
        slip(from_cox_snell.name, from_cox_snell.sentence, lambda cox_snell: cox_snell),
        slip(
            "mcfadden-for-nagelkerke",
            mistaken["mcfadden-for-nagelkerke"].sentence,
            lambda cox_snell, maximum: np.log1p(-cox_snell) / np.log1p(-maximum),
        ),
        extra(
            "inverted-ratio",
            "Divide Cox and Snell's measure by its maximum, not the other way round.",
            lambda value: 1 / value,
        ),
        scale="pseudo-r2",
        unshown=0,
        cox_snell=cox_snell,
        maximum=maximum,
    )


def _efron(model: Fit) -> float:
    y, w = model.outcome(), model.trials()
    return 1 - w @ (y - model.predict()) ** 2 / (w @ (y - np.average(y, weights=w)) ** 2)


def _tjur(model: Fit) -> float:
    p, y, w = model.predict(), model.outcome(), model.trials()
    return np.average(p, weights=w * y) - np.average(p, weights=w * (1 - y))


def _correlation(model: Fit) -> float:
    spread = np.cov(model.outcome(), model.predict(), aweights=model.trials())
    return spread[0, 1] ** 2 / (spread[0, 0] * spread[1, 1])


def _latent(model: Fit) -> float:
    explained = np.cov(model.eta(), aweights=model.trials(), ddof=0)
    return float(explained / (explained + model.link.latent_variance))


_KINDS: dict[str, tuple[Any, str, tuple[str, ...]]] = {
    "squares": (_efron, "1 less the residual over the total sum of squares", ("glm", "counts")),
    "correlation": (
        _correlation,
        "the squared correlation of the outcome with the fitted values",
        ("glm", "counts"),
    ),
    "deviance": (
        lambda model: 1 - model.need("deviance") / model.need("null_deviance"),
        "1 less the deviance over the null deviance",
        ("glm", "categorical"),
    ),
    "tjur": (_tjur, "the mean fitted probability of events less that of non-events", ("binary",)),
    "latent": (
        _latent,
        "the share of the latent variance that η holds",
        ("binary", "has_cutpoints"),
    ),
}


def r_squared(model: Any, kind: str = "squares") -> Quantity:
    """By "squares" (least squares, Efron), "correlation", "deviance", "tjur" or "latent"
    (McKelvey-Zavoina).

    key.r_squared("fit", "tjur")
    """
    if kind not in _KINDS:
        raise BadKey(f"kind= is one of {', '.join(_KINDS)}, not {kind!r}.")
    formula, words, traits = _KINDS[kind]
    return define(
        formula,
        f"This $R^2$ is {words}: {{value}}.",
        extra(_NOT_SUBTRACTED.name, _NOT_SUBTRACTED.sentence, _NOT_SUBTRACTED.formula),
        scale="pseudo-r2",
        noise=_RATIO_ROUNDED,
        printed=".3f",
        model=model_values.model_of(model, *traits),
    )


def events_per_coefficient(
    model: Any = None, *, events: Any = None, slopes: Any = None
) -> Quantity:
    """The rarer outcome's count over the slopes.

    key.events_per_coefficient("fit")
    """
    inputs = {}
    if model is not None:
        inputs["model"] = model = model_values.model_of(model, "binary")
        events = events or define(
            _rarer, "The rarer outcome has {value} rows.", exact=True, model=model
        )
        slopes = slopes or define(lambda model: model.df_model, None, exact=True, model=model)
    return define(
        lambda events, slopes: events / slopes,
        "That is ${events} / {slopes} = {value}$ for each slope.",
        slip(
            "rows-for-events",
            "You have divided the number of rows. Use the count of the rarer outcome.",
            lambda slopes, model=None: model and model.n / slopes,
        ),
        slip(
            "intercept-counted",
            "Divide by the number of slopes. The intercept is not counted.",
            lambda events, slopes: events / (slopes + 1),
        ),
        unshown=0,
        events=as_step(events),
        slopes=as_step(slopes),
        **inputs,
    )


def _rarer(model: Fit) -> float:
    events = np.round(model.outcome() @ model.trials())
    return min(events, model.trials().sum() - events)
