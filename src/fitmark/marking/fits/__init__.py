"""Judges a student's fitted model by what it says, not by how it was written.

`judge(reference, restore(data))` gives a `Judgement`. `prove(reference)` shows that each of the
model's mistakes is rejected and named as itself. `TITLES` has every mistake's name and title.
"""

from fitmark.marking.fits.judgement import Judgement, Proof
from fitmark.marking.fits.judging import judge
from fitmark.marking.fits.proofs import prove
from fitmark.marking.fits.sentences import TITLES

__all__ = ["TITLES", "Judgement", "Proof", "judge", "prove"]
