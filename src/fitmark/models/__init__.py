"""Models: their families, their formulas, and fitting them.

An author states a `Model`. On one variant's data it is a `Reference`, which holds the right `Setup`
and the mistaken ones. A setup's `Problem` is its bare numbers, and maximising that gives a `Fit`.
"""

from fitmark.models.families import FAMILIES, Family
from fitmark.models.families.family import Statistics
from fitmark.models.fit import Fit
from fitmark.models.links import LINKS, Link
from fitmark.models.model import Model
from fitmark.models.problem import Problem
from fitmark.models.published import Published
from fitmark.models.reference import Reference
from fitmark.models.rows import select_rows
from fitmark.models.setup import Setup

__all__ = [
    "FAMILIES", "LINKS", "Family", "Fit", "Link", "Model", "Problem", "Published", "Reference",
    "Setup", "Statistics", "select_rows",
]  # fmt: skip
