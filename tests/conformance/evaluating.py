"""Works out quantities as the marker does, and sets them beside R's values."""

import numpy as np

from fitmark.key.loading import load_key
from fitmark.marking import all_expected

TOLERANCE = 1e-6


def errors(definitions, cases, table):
    """The largest relative error of each case: a quantity's text, and R's numbers for it."""
    regions = {quantity: f'key.expect("x", {quantity})' for quantity in cases}
    first = next(iter(regions))
    regions[first] = f"{definitions}\n{regions[first]}"
    key = load_key(regions, table)
    found = {}
    for quantity, landed in all_expected(key).items():
        assert landed, f"{quantity} cannot be worked out. {key.questions[quantity].error or ''}"
        ours, theirs = np.ravel(landed[0].right), np.ravel(cases[quantity])
        assert ours.shape == theirs.shape, quantity
        # Only a value that is exactly 0 in R, such as an empty cell, is compared absolutely.
        found[quantity] = np.max(np.abs(ours - theirs) / np.where(theirs, np.abs(theirs), 1))
    return found


def too_far(found):
    print(f"{len(found)} cases, largest relative error {max(found.values()):.0e}")
    return {quantity: error for quantity, error in found.items() if not error <= TOLERANCE}
