"""Turns Python's error for a wrong call into one that says what the function takes."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import Any

from fitmark.calculation.quantity import BadKey


def with_advice(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def advised(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except TypeError:
            signature = inspect.signature(function)
            try:
                signature.bind(*arguments, **options)
            except TypeError as error:
                raise BadKey(f"key.{name}: {error}. {_cure(signature, options)}") from None
            raise

    return advised


def _cure(signature: inspect.Signature, options: dict[str, Any]) -> str:
    takes = [name for name, each in signature.parameters.items() if each.kind != each.VAR_KEYWORD]
    for name in options.keys() - takes:
        for near in difflib.get_close_matches(name, takes, 1, 0.7):
            return f"Did you mean {near}=?"
    return f"It takes {', '.join(takes)}."
