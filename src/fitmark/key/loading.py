"""Runs a notebook's hidden regions to get its answer key."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from fitmark import key
from fitmark.calculation.answer_key import AnswerKey, quietly
from fitmark.key.current import loading


def load_key(
    regions: Mapping[str, str | tuple[str, ...]],
    table: Callable[[str], pd.DataFrame],
    names: Mapping[str, object] = {},
) -> AnswerKey:
    """Run the hidden regions, in order. It reads no data, and an author's bug never raises."""
    answer_key = AnswerKey(table)
    namespace = {"__name__": "__key__", "key": key, "np": np, "pd": pd, **names}
    token = loading.set(answer_key)
    try:
        with quietly():
            for question, region in regions.items():
                answer_key.read(question, region, namespace)
    finally:
        loading.reset(token)
    return answer_key
