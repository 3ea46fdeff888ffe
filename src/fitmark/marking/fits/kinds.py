"""Which family and link a student's fit has, and what it is called to have the wrong one."""

from dataclasses import dataclass, replace

import numpy as np

from fitmark.answers import Fitted
from fitmark.marking.fits.explanations import Findings
from fitmark.marking.fits.spans import close
from fitmark.models import FAMILIES, LINKS, Family, Link, Model, Reference, Setup
from fitmark.models.families import BINOMIAL
from fitmark.models.links import LOGIT, PROBIT
from fitmark.models.names import INTERCEPT

_OTHER_VARIANCE = " Its variance must be μ + αμ², so leave out `loglike_method=` and `p=`."


@dataclass(frozen=True)
class Kind:
    family: Family
    link: Link
    exact: bool = True
    """False for a model that no key can state, such as NB1, which is read as the nearest."""
    has_link: bool = True
    """`link` is really the fit's."""


def kind_of(fitted: Fitted, asked: Model | Setup) -> Kind:
    def known(name: str) -> Kind | None:
        for family in FAMILIES.values():
            if name in family.fitted_by:
                return Kind(family, LINKS[family.fitted_by[name] or family.links[0]])
        return None

    exact = known(fitted.type)
    near = exact or known(fitted.type.rpartition(" ")[0])
    kind = near or Kind(asked.family, asked.link)
    if len(fitted.categories) == 2:
        kind = replace(kind, family=BINOMIAL)
    link = LINKS.get(fitted.link, kind.link)
    has_link = fitted.link in LINKS if fitted.link else near is not None
    return Kind(kind.family, link, bool(exact and has_link and link in kind.family.links), has_link)


def suits(fitted: Fitted, family: Family) -> bool:
    """Whether it has the parts that the family's likelihood needs."""
    return (
        family.categorical == bool(fitted.categories)
        and family.has_cutpoints == bool(len(fitted.cutpoints))
        and family.has_alpha <= (fitted.alpha is not None)
        and bool(family.zero_prefix) == (fitted.zero is not None)
        and (fitted.zero is None or fitted.zero.link in LINKS)
    )


def in_usual_form(fitted: Fitted, kind: Kind, setup: Setup) -> Fitted:
    """Rewrites the routes that give one family's likelihood in another's clothes."""
    if len(fitted.categories) == 2:
        fitted = _as_binary(fitted)
    if (sample := fitted.sample) is None:
        return fitted
    if (kept := sample.weights > 0).any() and not kept.all():
        parts = {name: part[kept] for name, part in vars(sample).items() if part is not None}
        sample = replace(sample, **parts)
    counts, whole = sample.y * sample.weights, np.round(sample.y * sample.weights)
    is_rate = setup.design.offset and not np.ptp(sample.offset) and (sample.y % 1).any()
    if is_rate and kind.family.counts and not kind.family.has_alpha and close(counts, whole):
        # Rates weighted by their exposure have the likelihood of counts with an offset.
        offset = sample.offset + np.log(sample.weights)
        sample = replace(sample, y=whole, weights=np.ones(len(whole)), offset=offset)
    return replace(fitted, sample=sample)


def _as_binary(fitted: Fitted) -> Fitted:
    """An ordinal or multinomial model of two categories."""
    binary, sample = replace(fitted, categories=(), cutpoints=np.empty(0)), fitted.sample
    if not len(fitted.cutpoints):
        return binary
    signs = np.array([1] * len(fitted.names) + [-1])
    usual, robust = (
        None if each is None else each * np.outer(signs, signs)
        for each in (fitted.covariance, fitted.robust)
    )
    return replace(
        binary,
        names=(*fitted.names, INTERCEPT),
        coefficients=np.append(fitted.coefficients, -fitted.cutpoints)[None, :],
        covariance=usual,
        robust=robust,
        sample=sample and replace(sample, x=np.column_stack([sample.x, np.ones(len(sample.y))])),
    )


def kind_findings(reference: Reference, fitted: Fitted, kind: Kind) -> Findings:
    setup, family = reference.setup, kind.family
    if family is not setup.family:
        return {_wrong_family(reference, fitted, family): ""}
    if not kind.exact and fitted.type not in family.fitted_by:
        return {"wrong-family": _OTHER_VARIANCE * family.has_alpha}
    if fitted.zero and fitted.zero.link != setup.zero_link:
        return {"wrong-link": ""}
    if kind.link is setup.link and kind.exact:
        return {}
    if kind.exact and (kind.link, setup.link) == (PROBIT, LOGIT):
        trap = "`OrderedModel` fits one by default, and ignores a misspelt `distr=`. "
        return {"probit-for-logit": trap * family.has_cutpoints}
    swapped = kind.exact and (kind.link, setup.link) == (LOGIT, PROBIT)
    return {"logit-for-probit" if swapped else "wrong-link": ""}


def _wrong_family(reference: Reference, fitted: Fitted, family: Family) -> str:
    asked = reference.setup.family
    if family.has_scale:
        least_squares = "ols-for-counts" if asked.counts else "ols-for-logit"
        return "gaussian-glm" if fitted.type.startswith("GLM") else least_squares
    if family.binary and asked.categorical:
        return "separate-logits"
    if family.has_cutpoints and asked.has_equations:
        return "ordinal-for-multinomial"
    if family is BINOMIAL and asked.has_scale:
        return "logit-for-linear"
    if asked.zero_prefix and family.counts and family.glm:
        return "no-zero-part"
    return next(
        (name for name, slip in reference.slips.items() if slip.family is family), "wrong-family"
    )
