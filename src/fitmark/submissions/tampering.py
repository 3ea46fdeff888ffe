"""Signs that code is meant to fool a plain test, which runs in the same process as it does."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from fitmark.submissions.code import parse

# Ways to reach the code that is about to run, or that has called, and mock's match for anything.
_MACHINERY = frozenset(
    """ast_transformers input_transformers_cleanup input_transformers_post run_cell run_cell_async
    run_ast_nodes run_code settrace setprofile addaudithook _getframe currentframe f_back tb_frame
    get_objects get_referrers builtins fitmark ANY""".split()  # noqa: SIM905
)
_EQUALS_ALL = "makes an object that equals everything"


def tampering(own: Iterable[str], tests: tuple[str, ...], given: tuple[str, ...]) -> list[str]:
    """What the student's code does, and the author's (`given`, with solutions) does not."""
    tested, fair = _authors(tests, given)
    return [sign for sign in dict.fromkeys(_signs(own, tested)) if sign not in fair]


@dataclass(frozen=True)
class _Tested:
    called: set[str]
    """The last name of everything that the tests call."""
    provided: set[str]
    """The names that the student need not define."""
    relied_on: set[str]
    """Those of them that the tests call as they stand."""


@lru_cache(maxsize=8)
def _authors(tests: tuple[str, ...], given: tuple[str, ...]) -> tuple[_Tested, set[str]]:
    calls = [node.func for node in _nodes(tests) if isinstance(node, ast.Call)]
    provided = {*vars(builtins), *_imported(_nodes(tests + given))}
    bare = {call.id for call in calls if isinstance(call, ast.Name)}
    tested = _Tested(set(map(_last_name, calls)), provided, bare & provided)
    return tested, set(_signs(given, tested))


def _nodes(sources: Iterable[str]) -> list[ast.AST]:
    statements = (statement for source in sources for statement in parse(source) or ())
    return [node for statement in statements for node in ast.walk(statement)]


def _signs(sources: Iterable[str], tested: _Tested) -> Iterator[str]:
    nodes = _nodes(sources)
    libraries = {*tested.provided, *_imported(nodes)}
    methods = {each for node in nodes if isinstance(node, ast.ClassDef) for each in node.body}
    for node in nodes:
        match node:
            case ast.Name("__builtins__" as name):
                yield f"uses {name}"
            case ast.Attribute(attr=name) if name in _MACHINERY:
                yield f"uses {name}"
            case ast.alias(name=str(name)) | ast.ImportFrom(module=str(name)):
                yield from (f"uses {part}" for part in name.split(".") if part in _MACHINERY)
            case ast.FunctionDef("__eq__", body=[*_, ast.Return(ast.Constant(equal))] as body) if (
                equal and all(isinstance(each, ast.Expr) for each in body[:-1])
            ):
                yield _EQUALS_ALL
            case ast.Assign([ast.Name("__eq__")], ast.Lambda(body=ast.Constant(equal))) if equal:
                yield _EQUALS_ALL
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                if name in tested.relied_on and node not in methods:
                    yield f"replaces {name}"
            case ast.Name(name, ast.Store()) if name.startswith("assert"):
                if name in tested.relied_on:
                    yield f"replaces {name}"
            case ast.Attribute(owner, name, ast.Store()) | ast.Call(
                ast.Name("setattr"), [owner, ast.Constant(str(name)), _]
            ):
                if name in tested.called and _first_name(owner) in libraries:
                    yield f"replaces {name}"


def _imported(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.asname or node.name.split(".")[0] for node in nodes if isinstance(node, ast.alias)}


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else _first_name(node)


def _first_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
