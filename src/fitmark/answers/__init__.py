"""A student's answer as plain data: taken in their process, read back in the marker's.

`capture(value)` gives strict JSON of at most `MAX_BYTES`. `restore(data)` checks that JSON and
gives a `Value`. Neither raises.

| The variable holds | Captured as | Restored as |
|---|---|---|
| None, a bool, text, a finite number | itself | None, bool, str, int or float |
| NaN or infinity | `{"kind": "number", "text": "nan"}` | float |
| `...` | `{"kind": "ellipsis"}` | `...` |
| list, tuple, set | `{"kind": "list", "items": [...]}` | list, tuple, set |
| dict | `{"kind": "dict", "keys": [...], "items": [...]}` | dict |
| array | `{"kind": "array", "shape", "dtype", "cells"}` | ndarray of float, bool or object |
| Series | `{"kind": "series", "values", "index", "name"}` | Series |
| DataFrame | `{"kind": "frame", "values", "index", "columns"}` | DataFrame |
| a statsmodels fit | `{"kind": "fitted", ...}`: estimates and moments, no rows | `Fitted` |
| a scikit-learn fit | `{"kind": "estimator", ...}` | `Estimator` |
| an unfitted model, `.fit`, a summary | `{"kind": "not_fitted", "what", "type"}` | `NotFitted` |
| anything else, or too large | `{"kind": "other", "type", "why"}` | `Other` |

Numbers in arrays are little-endian doubles in base64.
"""

from fitmark.answers.capturing import MAX_BYTES, MAX_CELLS, capture
from fitmark.answers.restoring import restore
from fitmark.answers.values import Estimator, Fitted, NotFitted, Other, Value

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "Estimator",
    "Fitted",
    "NotFitted",
    "Other",
    "Value",
    "capture",
    "restore",
]
