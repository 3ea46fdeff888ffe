"""The table of families. A new one is a module here, an entry below, and a constructor in `key`."""

from fitmark.models.families.baseline_category import MULTINOMIAL
from fitmark.models.families.binomial import BINOMIAL
from fitmark.models.families.conditional import CONDITIONAL_LOGIT
from fitmark.models.families.cumulative_link import ORDINAL
from fitmark.models.families.family import Family
from fitmark.models.families.hurdle import HURDLE_NEGATIVE_BINOMIAL, HURDLE_POISSON
from fitmark.models.families.least_squares import LINEAR
from fitmark.models.families.negative_binomial import NEGATIVE_BINOMIAL
from fitmark.models.families.poisson import POISSON
from fitmark.models.families.truncated import TRUNCATED_NEGATIVE_BINOMIAL, TRUNCATED_POISSON
from fitmark.models.families.zero_inflated import (
    ZERO_INFLATED_NEGATIVE_BINOMIAL,
    ZERO_INFLATED_POISSON,
)

FAMILIES: dict[str, Family] = {
    family: family
    for family in (
        LINEAR,
        BINOMIAL,
        CONDITIONAL_LOGIT,
        ORDINAL,
        MULTINOMIAL,
        POISSON,
        NEGATIVE_BINOMIAL,
        TRUNCATED_POISSON,
        TRUNCATED_NEGATIVE_BINOMIAL,
        ZERO_INFLATED_POISSON,
        ZERO_INFLATED_NEGATIVE_BINOMIAL,
        HURDLE_POISSON,
        HURDLE_NEGATIVE_BINOMIAL,
    )
}

__all__ = [
    "BINOMIAL", "CONDITIONAL_LOGIT", "FAMILIES", "HURDLE_NEGATIVE_BINOMIAL", "HURDLE_POISSON",
    "LINEAR", "MULTINOMIAL", "NEGATIVE_BINOMIAL", "ORDINAL", "POISSON",
    "TRUNCATED_NEGATIVE_BINOMIAL", "TRUNCATED_POISSON", "ZERO_INFLATED_NEGATIVE_BINOMIAL",
    "ZERO_INFLATED_POISSON", "Family",
]  # fmt: skip
