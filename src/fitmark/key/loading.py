"""Runs a notebook's hidden regions to get its answer key."""

import copy
import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from fitmark import key
from fitmark.calculation.answer_key import AnswerKey, quietly
from fitmark.key.current import loading

_MY_DATA = re.compile(r"""\bmy\.data\(\s*(?:name\s*=\s*)?["']([^"']+)["']""")


def load_key(
    regions: Mapping[str, str | tuple[str, ...]],
    table: Callable[[str], pd.DataFrame],
    names: Mapping[str, object] = {},
) -> AnswerKey:
    """Run the hidden regions, in order. It reads no data, and an author's bug never raises."""
    answer_key = AnswerKey(table)
    namespace = {"__name__": "__key__", "key": key, "np": np, "pd": pd, **names}
    read = set(_MY_DATA.findall("".join(map("".join, regions.values()))))

    def data(name: str) -> pd.DataFrame:
        read.add(name)
        return answer_key.table(name).copy()

    def on_table(name: str, theirs: pd.DataFrame) -> AnswerKey:
        other = load_key(regions, lambda x: theirs if x == name else answer_key.table(x), names)
        other.on_table = None
        return other

    if hasattr(names.get("my"), "data"):
        # The rows that were handed out, whatever is in the folder now.
        namespace["my"] = copy.copy(names["my"])
        vars(namespace["my"])["data"] = data
    token = loading.set(answer_key)
    try:
        with quietly():
            for question, region in regions.items():
                answer_key.read(question, region, namespace)
    finally:
        loading.reset(token)
    answer_key.read_directly, answer_key.on_table = set(read), on_table
    return answer_key
