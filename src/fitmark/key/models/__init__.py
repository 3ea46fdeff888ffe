"""Models in a key.

    spec = logit("default ~ fico", data="loans")      # a Model: lazy, reads nothing
    solved = spec.solve(table, cache)                 # a Solved: keep one per variant
    solved.fit                                        # a Fit: what quantities compute from
    solved.alternatives, solved.mistaken("probit-for-logit"), solved.problems(), solved.worked()

A model fitted to data solves to a `Reference`, which `fitmark.marking.fits.judge` takes.
"""

from fitmark.key.models.errors import ModelError, Unavailable
from fitmark.key.models.fit import Fit
from fitmark.key.models.model import Model, Solved
from fitmark.key.models.published import (
    Published,
    published_linear,
    published_logit,
    published_multinomial,
    published_ordinal,
    published_poisson,
)
from fitmark.key.models.reference import Reference, Spec, select_rows
from fitmark.key.models.specs import (
    binomial,
    linear,
    logit,
    multinomial,
    negative_binomial,
    ordinal,
    poisson,
    quasibinomial,
    quasipoisson,
)

__all__ = [
    "Fit",
    "Model",
    "ModelError",
    "Published",
    "Reference",
    "Solved",
    "Spec",
    "Unavailable",
    "binomial",
    "linear",
    "logit",
    "multinomial",
    "negative_binomial",
    "ordinal",
    "poisson",
    "published_linear",
    "published_logit",
    "published_multinomial",
    "published_ordinal",
    "published_poisson",
    "quasibinomial",
    "quasipoisson",
    "select_rows",
]
