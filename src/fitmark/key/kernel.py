"""The key that grows in an author's own kernel, as they run the test cells."""

import sys
from typing import Any

import pandas as pd

from fitmark.key.sheet import AnswerKey, loading

_sheets: dict[int, tuple[object, AnswerKey]] = {}


def notebook() -> dict[str, Any]:
    """The variables of the notebook or script that is running."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell.user_ns if shell else vars(sys.modules["__main__"])


def _table(name: str) -> pd.DataFrame:
    import coursetools

    my = notebook().get("my")
    if isinstance(my, coursetools.Variant):
        return my.data(name)
    return coursetools.read_table(f"data/{name}.csv")


def current() -> AnswerKey:
    """The key that is being loaded, or else the kernel's."""
    if sheet := loading.get():
        return sheet
    # Running the set-up cell again makes a new `my`, perhaps with other rows.
    my = notebook().get("my")
    if id(my) not in _sheets:
        _sheets.clear()
        _sheets[id(my)] = my, AnswerKey(_table)
    return _sheets[id(my)][1]
