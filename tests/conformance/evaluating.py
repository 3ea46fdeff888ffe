"""Works out quantities as the marker does, and sets them beside R's values."""

import numpy as np

from fitmark.key.loading import load_key
from fitmark.marking import all_expected, audit
from fitmark.marking.expected_values import right_routes

TOLERANCE = 1e-6


def errors(definitions, cases, table, by_any_route=()):
    """The largest relative error of each case: a quantity's text, and R's numbers for it."""
    regions = {quantity: f'key.expect("x", {quantity})' for quantity in cases}
    first = next(iter(regions))
    regions[first] = f"{definitions}\n{regions[first]}"
    key = load_key(regions, table)
    found = {}
    for quantity, landed in all_expected(key).items():
        assert landed, f"{quantity} cannot be worked out. {_why(key, quantity)}"
        theirs, values = np.ravel(cases[quantity]), [landed[0].right]
        if quantity in by_any_route:
            (stated,) = key.questions[quantity].expectations
            values = [route.value(stated.answer).point for route in right_routes(stated)]
        assert np.size(values[0]) == theirs.size, quantity
        # Only a value that is exactly 0 in R, such as an empty cell, is compared absolutely.
        size = np.where(theirs, np.abs(theirs), 1)
        found[quantity] = min(np.max(np.abs(np.ravel(ours) - theirs) / size) for ours in values)
    return found


def _why(key, name):
    return [fault.text for fault in audit(key).problems if fault.question == name]


def too_far(found):
    print(f"{len(found)} cases, largest relative error {max(found.values()):.0e}")
    return {quantity: error for quantity, error in found.items() if not error <= TOLERANCE}
