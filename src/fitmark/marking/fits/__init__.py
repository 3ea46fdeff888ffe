"""Judges a student's fitted model by the rows and columns that it used, not by how it was written.

`judge(reference, restore(data))` gives a `Judgement`. `prove(reference)` shows that each of the
model's mistakes is rejected and named as itself.
"""

from fitmark.marking.fits.judgement import Judgement
from fitmark.marking.fits.judging import judge
from fitmark.marking.fits.mistaken_fits import Proof, prove

__all__ = ["Judgement", "Proof", "judge", "prove"]
