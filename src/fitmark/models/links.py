"""The links. Each is one class here and one entry in `LINKS`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from fitmark.errors import ModelError
from fitmark.models.names import listed


class Link(str):
    """A link is also its name. Logs keep the tails accurate, where a mean rounds to 0 or 1."""

    scale: str | None = None
    """What η is, as a quantity's `scale`."""
    maths = ""
    """The link of a probability, in LaTeX, with P standing for it."""
    inverse_maths = ""
    """The inverse link, with E standing for η."""
    inverse_words = ""
    ratio = ""
    """What exp(b) is, if anything."""
    glm = ""
    """Its class in `sm.families.links`."""
    latent_variance = np.nan
    """Of the error in a latent variable."""
    distr = ""
    """What `OrderedModel` takes for it."""

    def eta(self, mean: Any) -> Any:
        raise NotImplementedError

    def mean(self, eta: Any) -> Any:
        raise NotImplementedError

    def log_mean(self, eta: Any) -> Any:
        return np.log(self.mean(eta))

    def log_complement(self, eta: Any) -> Any:
        return np.log1p(-self.mean(eta))

    def log_slope(self, eta: Any) -> Any:
        """Of the mean against η."""
        raise NotImplementedError

    def tilt(self, eta: Any) -> Any:
        """The derivative of `log_slope`."""
        raise NotImplementedError


class IdentityLink(Link):
    maths, inverse_maths, glm = "P", "E", "Identity"

    def eta(self, mean: Any) -> Any:
        return mean

    def mean(self, eta: Any) -> Any:
        return eta

    def log_slope(self, eta: Any) -> Any:
        return 0 * eta

    tilt = log_slope


class LogLink(Link):
    ratio = "rate ratio"
    scale, maths, inverse_maths = "log-count", r"\log P", r"\exp(E)"
    inverse_words, glm = "`np.exp`", "Log"

    def eta(self, mean: Any) -> Any:
        return np.log(mean)

    def mean(self, eta: Any) -> Any:
        return np.exp(eta)

    def log_slope(self, eta: Any) -> Any:
        return eta

    def tilt(self, eta: Any) -> Any:
        return np.ones_like(eta)


class LogitLink(Link):
    ratio, latent_variance = "odds ratio", np.pi**2 / 3
    scale, maths, inverse_maths = "log-odds", r"\operatorname{logit} P", "1 / (1 + e^{-(E)})"
    inverse_words, glm, distr = "the logistic function", "Logit", '"logit"'

    def eta(self, mean: Any) -> Any:
        return special.logit(mean)

    def mean(self, eta: Any) -> Any:
        return special.expit(eta)

    def log_mean(self, eta: Any) -> Any:
        return special.log_expit(eta)

    def log_complement(self, eta: Any) -> Any:
        return special.log_expit(-eta)

    def log_slope(self, eta: Any) -> Any:
        return 2 * special.log_expit(eta) - eta

    def tilt(self, eta: Any) -> Any:
        return -np.tanh(eta / 2)


class ProbitLink(Link):
    latent_variance = 1.0
    scale, maths, inverse_maths = "probit", r"\Phi^{-1}(P)", r"\Phi(E)"
    inverse_words, glm, distr = "the normal distribution function, `norm.cdf`", "Probit", '"probit"'

    def eta(self, mean: Any) -> Any:
        return special.ndtri(mean)

    def mean(self, eta: Any) -> Any:
        return special.ndtr(eta)

    def log_mean(self, eta: Any) -> Any:
        return special.log_ndtr(eta)

    def log_complement(self, eta: Any) -> Any:
        return special.log_ndtr(-eta)

    def log_slope(self, eta: Any) -> Any:
        return -(eta**2 + np.log(2 * np.pi)) / 2

    def tilt(self, eta: Any) -> Any:
        return -eta


class CloglogLink(Link):
    ratio, latent_variance = "hazard ratio", np.pi**2 / 6
    scale, maths, inverse_maths = "cloglog", r"\log(-\log(1 - P))", r"1 - \exp(-\exp(E))"
    inverse_words, glm, distr = "1 − exp(−exp(η))", "CLogLog", "stats.gumbel_l"

    def eta(self, mean: Any) -> Any:
        return np.log(-np.log1p(-mean))

    def mean(self, eta: Any) -> Any:
        return -np.expm1(-np.exp(eta))

    def log_complement(self, eta: Any) -> Any:
        return -np.exp(eta)

    def log_slope(self, eta: Any) -> Any:
        return eta - np.exp(eta)

    def tilt(self, eta: Any) -> Any:
        return -np.expm1(eta)


IDENTITY, LOG, LOGIT = IdentityLink("identity"), LogLink("log"), LogitLink("logit")
PROBIT, CLOGLOG = ProbitLink("probit"), CloglogLink("cloglog")
LINKS: dict[str, Link] = {link: link for link in (IDENTITY, LOG, LOGIT, PROBIT, CLOGLOG)}


def link_named(name: str, among: Sequence[Link]) -> Link:
    if name not in among:
        raise ModelError(f"link= is one of {listed(among)} for this model, not {name!r}.")
    return among[among.index(name)]
