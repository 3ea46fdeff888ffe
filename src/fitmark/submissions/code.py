"""What a piece of Python sets and uses, found without running it."""

import ast
import builtins
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

# A syntax tree is hundreds of times the size of its text.
_LONGEST_PARSED = 50_000
_MAGIC = re.compile(r"^([ \t]*)(?:%time[ \t]+|(?:%%?[A-Za-z]|!(?!=)|\?|[\w.]+\?).*)", re.MULTILINE)
_ASSIGNED = re.compile(r"^(?:def (\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)
_CHANGING_METHODS = {"add", "append", "extend", "fit", "insert", "sort", "update"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
BUILTINS = frozenset(vars(builtins)) | {"display", "get_ipython"}


@dataclass(frozen=True)
class Names:
    sets: frozenset[str] = frozenset()
    """Global names that it gives a value or changes in place."""
    uses: frozenset[str] = frozenset()
    """Global names that must have a value before it runs."""
    blanks: frozenset[str] = frozenset()
    """Names that it leaves as None, ... or an empty string. They are not in `sets`."""
    inside: frozenset[str] = frozenset()
    """Global names that its functions use when called."""
    checked: frozenset[str] = frozenset()
    """Names that it passes to a visible check, as in check.number("p")."""
    parses: bool = True


def parse(source: str) -> list[ast.stmt] | None:
    """The statements, with magics read as `pass`. None if it is not Python."""
    if len(source) > _LONGEST_PARSED:
        return None
    if "%" in source or "!" in source or "?" in source:
        return _parse(source) or _parse(_MAGIC.sub(_unmagic, source))
    return _parse(source)


def _unmagic(line: re.Match[str]) -> str:
    return line[1] if line[0].split()[0] == "%time" else f"{line[1]}pass"


def _parse(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def names_in(source: str) -> Names:
    if len(source) > _LONGEST_PARSED:
        return _guess_names(source[:_LONGEST_PARSED])
    return _names_in(source)


def _guess_names(source: str) -> Names:
    return Names(frozenset(a or b for a, b in _ASSIGNED.findall(source)), parses=False)


@lru_cache(maxsize=512)
def _names_in(source: str) -> Names:
    body = parse(source)
    if body is None:
        return _guess_names(source)
    sets: set[str] = set()
    uses: set[str] = set()
    blanks: set[str] = set()
    inside: set[str] = set()
    for statement in body:
        stored, loaded = _scan(statement)
        if isinstance(statement, _DEFINITIONS):
            inside |= loaded - stored
            stored, loaded = {statement.name}, set()
        elif hasattr(statement, "body"):
            loaded -= stored
        uses |= loaded - sets - blanks
        (blanks if is_blank(statement) else sets).update(stored)
    checked = [name for statement in body for name in _checked(statement)]
    return Names(
        sets=frozenset(sets),
        uses=frozenset(uses),
        blanks=frozenset(blanks - sets),
        inside=frozenset(inside - sets),
        checked=frozenset(checked),
    )


def _scan(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The names stored and loaded anywhere in a statement."""
    stored: set[str] = set()
    loaded: set[str] = set()
    local: set[str] = set()
    pending: list[object] = [statement]
    while pending:
        node = pending.pop()
        if type(node) is ast.Name:
            (loaded if type(node.ctx) is ast.Load else stored).add(node.id)
            continue
        if type(node) is ast.Constant or not isinstance(node, ast.AST):
            continue
        if type(node) is ast.comprehension:
            local.update(n.id for n in ast.walk(node.target) if isinstance(n, ast.Name))
            pending += [node.iter, *node.ifs]
            continue
        if type(node) is ast.arg:
            local.add(node.arg)
        elif type(node) is ast.alias:
            stored.add(node.asname or node.name.partition(".")[0])
        elif changed := _changed_in_place(node):
            stored.add(changed)
            loaded.add(changed)
        elif isinstance(node, _DEFINITIONS):
            stored.add(node.name)
        for name in node._fields:
            if name != "ctx":
                child = getattr(node, name)
                pending += child if type(child) is list else [child]
    return stored, loaded - local


def _changed_in_place(node: ast.AST) -> str | None:
    if type(node) is ast.AugAssign:
        node = node.target
    elif type(node) is ast.Expr and type(node.value) is ast.Call:
        if getattr(node.value.func, "attr", "") not in _CHANGING_METHODS:
            return None
        node = node.value.func
    elif type(getattr(node, "ctx", None)) is not ast.Store:
        return None
    while isinstance(node, (ast.Subscript, ast.Attribute)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def is_blank(statement: ast.stmt) -> bool:
    """Whether it is a placeholder, such as `p = ...`."""
    return (
        isinstance(statement, ast.Assign)
        and isinstance(statement.value, ast.Constant)
        and (statement.value.value is None or statement.value.value in (..., ""))
    )


def _checked(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("check"), method), arguments)):
            # A choice's second argument is its letters.
            named = arguments[:1] if method.startswith("choice") else arguments
            return [a.value for a in named if isinstance(a, ast.Constant) and type(a.value) is str]
    return []


def statements(source: str) -> list[str]:
    """The text of each top-level statement, or of each line if it is not Python."""
    lines = source.split("\n")
    body = parse(source)
    if body is None:
        return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    spans: list[list[int]] = []
    for statement in body:
        first = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", [])])
        last = statement.end_lineno or first
        if spans and first <= spans[-1][1]:
            spans[-1][1] = last
        else:
            spans.append([first, last])
    return ["\n".join(lines[first - 1 : last]) for first, last in spans]


def is_check(statement: str) -> bool:
    return bool(re.match(r"\s*(check\.\w+\(|[\w.]*assert)", statement))


def compounds(source: str) -> set[str]:
    """Names that it builds from their own value, so that a second run changes them again."""
    found: set[str] = set()
    for statement in statements(source):
        target, equals, value = statement.partition("=")
        if not equals or target.endswith(tuple("+-*/")) or target.strip() in value:
            names = names_in(statement)
            found |= names.sets & names.uses
    return found & names_in(source).uses
