"""Damages captured data at one random place."""

import base64
import binascii
import copy

import numpy as np

JUNK = [
    *(None, True, False, 0, -1, 2, 1e308, 10**400, "", "AAAA", [], {}, [[]], [None], ["a"] * 3),
    *("linear", "binomial", "ordinal", "multinomial", "poisson", "negative_binomial", "probit"),
    *({"kind": kind} for kind in ("array", "fitted", "list", [], "ellipsis")),
    {"kind": "number", "text": "nan"},
    {"kind": "tuple", "items": [{"kind": "list", "items": []}]},
]


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else []
    for key in keys:
        yield data, key
        yield from places(data[key])


def mangle(data, dice):
    holder, key = dice.choice(list(places(data)))
    numbers = packed_numbers(holder[key])
    if numbers.size and dice.random() < 0.85:
        where = dice.choice([dice.randrange(numbers.size), slice(None)])
        numbers[where] = dice.choice([0, -1, 1, np.nan, np.inf, 1e300, 1e-300])
        holder[key] = base64.b64encode(numbers.tobytes()).decode()
    elif dice.random() < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(dice.choice(JUNK))
    return data


def packed_numbers(value):
    try:
        return np.frombuffer(base64.b64decode(value, validate=True)).copy()
    except (TypeError, ValueError, binascii.Error):
        return np.empty(0)
