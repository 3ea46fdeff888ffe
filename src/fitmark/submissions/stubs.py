"""Telling a student's work from what was there for them to replace."""

import ast
import re

from fitmark.submissions.cells import Cell, squeeze
from fitmark.submissions.code import is_blank, names_in, parse

STOCK_STUBS = {squeeze("# YOUR CODE HERE\nraise NotImplementedError()"), "YOURANSWERHERE"}
_STOCK_RAISE = re.compile(r"^[ \t]*raise NotImplementedError(\(\))?[ \t]*(#.*)?$", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```.*$", re.MULTILINE)


def is_unchanged(source: str, released: Cell) -> bool:
    if source == released.source:
        return True
    if squeeze(source) != released.squeezed:
        return False
    body = parse(source) if released.cell_type == "code" else None
    if body is None:
        return True
    # Mending indentation can be the whole task.
    return list(map(ast.dump, body)) == list(map(ast.dump, parse(released.source) or []))


def without_placeholders(source: str, stub: str) -> str:
    """Blank the stub's lines that would stop or undo the student's code. Line numbers are kept."""
    if not any(word in source for word in ("raise", "...", "None")):
        return source
    body = parse(source)
    if body is None:
        tidied = _STOCK_RAISE.sub("", source)
        return tidied if parse(tidied) else source
    lines = source.split("\n")
    stub_lines = {line.strip() for line in stub.split("\n")}

    def from_stub(statement: ast.stmt) -> bool:
        line = lines[statement.lineno - 1]
        whole = statement.end_lineno == statement.lineno
        return whole and (line.strip() in stub_lines or bool(_STOCK_RAISE.match(line)))

    def is_stop(statement: ast.stmt) -> bool:
        return isinstance(statement, ast.Raise) and from_stub(statement)

    leftovers = []
    answered: set[str] = set()
    for statement in body:
        targets = getattr(statement, "targets", [])
        names = {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
        if is_stop(statement) or (
            is_blank(statement) and names & answered and from_stub(statement)
        ):
            leftovers.append(statement)
        elif not is_blank(statement):
            answered |= names
        for function in ast.walk(statement):
            if isinstance(function, ast.FunctionDef) and not all(map(from_stub, function.body)):
                leftovers += filter(is_stop, _where_a_stub_stops(function))
    for statement in leftovers:
        lines[statement.lineno - 1] = ""
    return "\n".join(lines)


def _where_a_stub_stops(function: ast.FunctionDef) -> list[ast.stmt]:
    """The statements of a function at which a `raise` cannot be what the student meant."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    # After an early return, a closing raise may be there on purpose, for the other cases.
    if any(isinstance(node, ast.Return) for node in ast.walk(function)):
        return body[:-1]
    return body if any(not isinstance(statement, ast.Raise) for statement in body) else []


def as_code(text: str) -> str | None:
    """The code in a Markdown or raw cell, if code is all that it holds."""
    code = _FENCE.sub("", text)
    names = names_in(code)
    calls = names.parses and "(" in code and len(names.uses) > 0
    return code if names.parses and (names.sets or calls) else None


def as_prose(code: str) -> str | None:
    """The text of a code cell, if it holds only comments or a string, or is not Python at all."""
    body = parse(code)
    if body is None:
        return None if names_in(code).sets else code
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        value = body[0].value
        if isinstance(value, ast.Constant) and isinstance(value.value, str):
            return code
    return None if body else re.sub(r"(?m)^[ \t]*#+ ?", "", code)
