"""The key that `expect` adds to: the one being loaded, or that of the author's kernel."""

import sys
from contextvars import ContextVar
from typing import Any

import pandas as pd

from fitmark.calculation.answer_key import AnswerKey

loading: ContextVar[AnswerKey | None] = ContextVar("loading", default=None)
_kernel_keys: dict[int, tuple[object, AnswerKey]] = {}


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
    if answer_key := loading.get():
        return answer_key
    # Running the set-up cell again makes a new `my`, perhaps with other rows.
    my = notebook().get("my")
    if id(my) not in _kernel_keys:
        _kernel_keys.clear()
        _kernel_keys[id(my)] = my, AnswerKey(_table)
    return _kernel_keys[id(my)][1]
