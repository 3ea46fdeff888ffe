"""The models that students fit. A constructor reads no data and fits nothing.

Each takes a patsy formula, `data`, and `OPTIONS`; a model of counts also takes `exposure` or
`offset`. docs/models.md explains them.
"""

import difflib
from collections.abc import Sequence
from typing import Any

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models import Family, Model, families
from fitmark.models.links import CLOGLOG, LOGIT, PROBIT, link_named

OPTIONS = (
    "rows", "reference", "fix_reference", "scikit_learn", "weights", "frequency", "cov_type",
    "groups", "small_sample",
)  # fmt: skip
_CURES = {
    "cov_kwds": 'Name the clusters with groups="school".',
    "cluster": 'Write cov_type="cluster", groups="school".',
    "freq_weights": "Use weights=.",
    "var_weights": "Use weights=.",
    "subset": "Use rows=.",
    "distr": "Use link=.",
    "exog_infl": "Use inflation=.",
    "family": "Each family has a constructor of its own, such as key.poisson.",
    "trials": "For x out of n, use key.binomial.",
    "exposure": "That is for models of counts.",
    "offset": "That is for models of counts.",
}


def _model(family: Family, formula: str, data: str, options: dict[str, Any], **own: Any) -> Model:
    known = (*OPTIONS, *("exposure", "offset") * family.counts, *["link"] * (len(family.links) > 1))
    for name in options.keys() - set(known):
        near = difflib.get_close_matches(name, [*known, *own], 1)
        cure = _CURES.get(name) or (f"Did you mean {near[0]}=?" if near else "")
        raise ModelError(
            f"{family.words[0].upper()}{family.words[1:]} models have no option {name}=. "
            + (cure or f"They take {'=, '.join(known)}=.")
        )
    link = link_named(options.pop("link", family.links[0]), family.links)
    return Model(family, link, formula, data, **options, **own)


def linear(formula: str, data: str, **options: Any) -> Model:
    """Least squares, such as a linear probability model.

    key.linear("default ~ int_rate", data="loans", cov_type="HC1")
    """
    return _model(families.LINEAR, formula, data, options)


def logit(formula: str, data: str, **options: Any) -> Model:
    """A 0/1 outcome. `link` may be "probit", "cloglog", "log" or "identity".

    key.logit("default ~ int_rate + long_term", data="loans")
    """
    return _model(families.BINOMIAL, formula, data, options)


def probit(formula: str, data: str, **options: Any) -> Model:
    """`logit` with the probit link.

    key.probit("default ~ int_rate", data="loans")
    """
    return _model(families.BINOMIAL, formula, data, {"link": PROBIT} | options)


def binomial(formula: str, data: str, *, trials: str | None = None, **options: Any) -> Model:
    """x out of n, as "successes + failures ~ x" or with `trials`. It takes `link`.

    key.binomial("a_grades ~ pct_strong", data="schools", trials="entries")
    """
    # With neither, it is a 0/1 outcome, as it is to R and statsmodels.
    grouped = bool(trials) or "+" in str(formula).partition("~")[0]
    return _model(families.BINOMIAL, formula, data, options, grouped=grouped, trials=trials)


def quasibinomial(
    formula: str,
    data: str,
    *,
    trials: str | None = None,
    dispersion: str | None = None,
    **options: Any,
) -> Model:
    """`binomial` with a dispersion, as for `quasipoisson`.

    key.quasibinomial("a_grades ~ pct_strong", data="schools", trials="entries")
    """
    own = {"grouped": True, "trials": trials, "dispersions": _dispersions(dispersion)}
    return _model(families.BINOMIAL, formula, data, options, **own)


def conditional_logit(formula: str, data: str, *, groups: str, **options: Any) -> Model:
    """A logit within matched sets, choices among alternatives, or panels.

    key.conditional_logit("I(prog == 'academic') ~ ses", data="hsb", groups="write")
    """
    return _model(families.CONDITIONAL_LOGIT, formula, data, options, groups=groups)


def ordinal(formula: str, data: str, order: Sequence[Any], **options: Any) -> Model:
    """link P(Y ≤ j) = cutpoint − η, with `order` from lowest to highest. It takes `link`.

    key.ordinal("apply ~ gpa", "graduate", ["unlikely", "somewhat likely", "very likely"])
    """
    return _model(families.ORDINAL, formula, data, options, order=_order(order))


def multinomial(
    formula: str,
    data: str,
    baseline: Any,
    *,
    order: Sequence[Any] | None = None,
    fix_baseline: bool = False,
    **options: Any,
) -> Model:
    """Multinomial logit. `fix_baseline` makes another baseline a mistake; `order` is for answers.

    key.multinomial("prog ~ ses + write", data="hsb", baseline="academic")
    """
    own = {"baseline": label(baseline), "order": () if order is None else _order(order)}
    return _model(families.MULTINOMIAL, formula, data, options, fix_baseline=fix_baseline, **own)


def poisson(formula: str, data: str, **options: Any) -> Model:
    """Poisson regression.

    key.poisson("claims ~ young", data="insurance", exposure="holders")
    """
    return _model(families.POISSON, formula, data, options)


def quasipoisson(
    formula: str, data: str, *, dispersion: str | None = None, **options: Any
) -> Model:
    """With a dispersion, by "pearson" or "deviance". Both pass unless `dispersion` says which.

    key.quasipoisson("visits ~ chronic", data="rand", dispersion="pearson")
    """
    return _model(families.POISSON, formula, data, options, dispersions=_dispersions(dispersion))


def negative_binomial(formula: str, data: str, **options: Any) -> Model:
    """Variance μ + αμ², with α estimated.

    key.negative_binomial("visits ~ chronic", data="rand")
    """
    return _model(families.NEGATIVE_BINOMIAL, formula, data, options)


def _two_parts(
    family: Family, formula: str, data: str, zero: Any, link: str, options: dict[str, Any]
) -> Model:
    zero = formula if zero is None else zero
    if not isinstance(zero, str) or not zero.strip():
        raise ModelError('Give the terms for the zeros in quotes, as "age + sex", or "1" for none.')
    links = (LOGIT, PROBIT, CLOGLOG)[: 2 if family.zero_prefix == "inflate_" else 3]
    own = {"zero": zero.rpartition("~")[2].strip(), "zero_link": link_named(link, links)}
    return _model(family, formula, data, options, **own)


def zero_inflated_poisson(
    formula: str, data: str, *, inflation: str = "1", link: str = LOGIT, **options: Any
) -> Model:
    """With a model of excess zeros, whose terms are named like "inflate_chronic".

    key.zero_inflated_poisson("visits ~ coinsurance", inflation="chronic", data="rand")
    """
    return _two_parts(families.ZERO_INFLATED_POISSON, formula, data, inflation, link, options)


def zero_inflated_negative_binomial(
    formula: str, data: str, *, inflation: str = "1", link: str = LOGIT, **options: Any
) -> Model:
    """`zero_inflated_poisson` with alpha.

    key.zero_inflated_negative_binomial("visits ~ chronic", "rand", inflation="coinsurance")
    """
    family = families.ZERO_INFLATED_NEGATIVE_BINOMIAL
    return _two_parts(family, formula, data, inflation, link, options)


def hurdle_poisson(
    formula: str, data: str, *, zero: str | None = None, link: str = CLOGLOG, **options: Any
) -> Model:
    """A model of being above zero ("zm_chronic"), then a truncated count. The defaults are
    statsmodels': the same terms in both, and cloglog. R's is `link="logit"`.

        key.hurdle_poisson("visits ~ chronic", data="rand")
    """
    return _two_parts(families.HURDLE_POISSON, formula, data, zero, link, options)


def hurdle_negative_binomial(
    formula: str, data: str, *, zero: str | None = None, link: str = CLOGLOG, **options: Any
) -> Model:
    """`hurdle_poisson` with alpha.

    key.hurdle_negative_binomial("visits ~ chronic", "rand", zero="coinsurance", link="logit")
    """
    return _two_parts(families.HURDLE_NEGATIVE_BINOMIAL, formula, data, zero, link, options)


def truncated_poisson(formula: str, data: str, **options: Any) -> Model:
    """For a count that cannot be 0.

    key.truncated_poisson("visits ~ chronic", data="rand", rows="visits > 0")
    """
    return _model(families.TRUNCATED_POISSON, formula, data, options)


def truncated_negative_binomial(formula: str, data: str, **options: Any) -> Model:
    """`truncated_poisson` with alpha.

    key.truncated_negative_binomial("visits ~ chronic", data="rand", rows="visits > 0")
    """
    return _model(families.TRUNCATED_NEGATIVE_BINOMIAL, formula, data, options)


def _order(order: Sequence[Any]) -> tuple[str, ...]:
    labels = tuple(map(label, order))
    if isinstance(order, str) or len(labels) < 3 or len(set(labels)) < len(labels):
        raise ModelError("order= must list three or more categories, each once.")
    return labels


def _dispersions(dispersion: str | None) -> tuple[str, ...]:
    if dispersion not in (None, "pearson", "deviance"):
        raise ModelError('dispersion= must be "pearson" or "deviance".')
    return (dispersion,) if dispersion else ("pearson", "deviance")
