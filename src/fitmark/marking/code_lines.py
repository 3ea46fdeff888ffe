"""Which line of a student's code gave each variable its value, and from which other lines."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from fitmark.marking.by_hand import SHOWN, statements_in
from fitmark.marking.response import CodeCell


@dataclass(eq=False)
class Line:
    code: ast.AST
    uses: dict[str, Line]
    number: float
    """What it gave its variable, or NaN where that is not one number."""
    column: str | None = None
    """The one column that it sets, in a table that was handed out."""

    @property
    def is_a_function(self) -> bool:
        code = getattr(self.code, "value", self.code)
        return isinstance(code, (ast.FunctionDef, ast.Lambda))


def read_lines(cell: CodeCell, scope: dict[str, Line]) -> None:
    for statement in statements_in(cell):
        lines: dict[str, Line] = {}
        for names, code in _definitions(statement):
            uses = {name: scope[name] for name in _used(code) if name in scope}
            number = cell.numbers.get(names[0], math.nan) if len(names) == 1 else math.nan
            lines |= dict.fromkeys(names, Line(code, uses, number, _column_set(code, scope)))
        if cell.own:
            scope |= lines
        else:
            for name in lines:
                scope.pop(name, None)


def _definitions(statement: ast.stmt) -> Iterator[tuple[list[str], ast.AST]]:
    match statement:
        case ast.FunctionDef(name=name):
            yield [name], statement
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            for target, value in zip(targets, values, strict=True):
                yield _set(target), ast.Tuple([target, value])
        case _:
            yield _set(statement) or [SHOWN] * isinstance(statement, ast.Expr), statement


def _set(code: ast.AST) -> list[str]:
    names = []
    for node in ast.walk(code):
        if (
            isinstance(getattr(node, "ctx", None), ast.Store)
            or getattr(node, "attr", 0) == "append"
        ):
            while isinstance(node, (ast.Subscript, ast.Attribute)):
                node = node.value
            names += [node.id] if isinstance(node, ast.Name) else []
    local = _local(code)
    return [name for name in dict.fromkeys(names) if name not in local]


def _used(code: ast.AST) -> list[str]:
    nodes = [node for node in ast.walk(code) if isinstance(node, ast.Name)]
    is_update = isinstance(code, ast.AugAssign)
    local = _local(code)
    return [x.id for x in nodes if (is_update or isinstance(x.ctx, ast.Load)) and x.id not in local]


def _local(code: ast.AST) -> set[str]:
    """The names of a function's arguments and of a comprehension's loops."""
    nodes = list(ast.walk(code))
    loops = (
        x for node in nodes if isinstance(node, ast.comprehension) for x in ast.walk(node.target)
    )
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return arguments | {node.id for node in loops if isinstance(node, ast.Name)}


def words_read(code: ast.AST) -> Iterator[str]:
    """Any of them may be a column's name."""
    for node in ast.walk(code.value if isinstance(code, ast.Assign) else code):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.findall(r"\w+", node.value)


def _column_set(code: ast.AST, scope: dict[str, Line]) -> str | None:
    match code:
        case ast.Assign([ast.Subscript(ast.Name(table), ast.Constant(str(column)))]):
            is_handed_out = table not in scope or scope[table].column
            return column if is_handed_out and column.isidentifier() else None
    return None
