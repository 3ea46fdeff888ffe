"""A student's answer as plain data: taken in their process, read back in the marker's.

`capture(value)` gives strict JSON of bounded size. `restore(data)` checks that JSON and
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
| a statsmodels or scikit-learn fit | `{"kind": "fitted", ...}`, with its rows | `Fitted` |
| an unfitted model, `.fit`, a summary | `{"kind": "not_fitted", "what", "type"}` | `NotFitted` |
| anything else, or too large | `{"kind": "other", "type", "why"}` | `Other` |

Numbers in arrays are little-endian doubles in base64. `note_fits()` must run before a scikit-learn
model is fitted. `TableWatch` captures the student's DataFrames, under the name `TABLES`.
"""

from fitmark.answers.capturing import MAX_BYTES, MAX_CELLS, capture
from fitmark.answers.from_sklearn import note_fits
from fitmark.answers.restoring import restore
from fitmark.answers.table_watch import TABLES, TableWatch, capture_named, restore_table
from fitmark.answers.values import Fitted, NotFitted, Other, Sample, Value

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "TABLES",
    "Fitted",
    "NotFitted",
    "Other",
    "Sample",
    "TableWatch",
    "Value",
    "capture",
    "capture_named",
    "note_fits",
    "restore",
    "restore_table",
]
