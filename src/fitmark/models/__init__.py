"""Models: their families, their formulas, and fitting them.

solved = spec.solve(table)    # keep one per variant
solved.fit                    # a Fit: what quantities compute from
solved.alternatives, solved.mistaken("probit-for-logit"), solved.problems(), solved.worked()
"""

from fitmark.models.fit import Fit
from fitmark.models.model import Model, Solved
from fitmark.models.published import Published
from fitmark.models.reference import Reference, Spec, select_rows

__all__ = ["Fit", "Model", "Published", "Reference", "Solved", "Spec", "select_rows"]
