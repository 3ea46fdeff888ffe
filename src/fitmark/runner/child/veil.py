"""Keeps the variables of hidden tests from the student's later cells, and so from their page."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_ABSENT = object()


class Veil:
    def __init__(self) -> None:
        self._lines: tuple[int, ...] = ()
        self._students: dict[str, Any] = {}
        """What the student has under each name that a hidden line set."""
        self._tests: dict[str, Any] = {}

    def lift(self, names: dict[str, Any], lines: tuple[int, ...]) -> None:
        """A test sees what earlier tests set, unless the student has since set it again."""
        self._lines = lines
        self._students = {n: v for n, v in self._students.items() if names.get(n, _ABSENT) is v}
        _set(names, {name: self._tests[name] for name in self._students})

    @contextmanager
    def over(self, names: dict[str, Any], statement: ast.stmt, own: bool) -> Iterator[None]:
        """`own` is false in a cell that the test itself runs, whose lines are not the test's."""
        before = dict(names)
        try:
            yield
        finally:
            first, last = statement.lineno, statement.end_lineno or statement.lineno
            hidden = any(first <= line <= last for line in self._lines)
            for name in before.keys() | names.keys() if own else ():
                if (old := before.get(name, _ABSENT)) is names.get(name, _ABSENT):
                    continue
                if hidden:
                    self._students.setdefault(name, old)
                else:
                    self._students.pop(name, None)

    def drop(self, names: dict[str, Any]) -> None:
        self._tests = {name: names.get(name, _ABSENT) for name in self._students}
        _set(names, self._students)


def _set(names: dict[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        if value is _ABSENT:
            names.pop(name, None)
        else:
            names[name] = value
