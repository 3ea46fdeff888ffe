"""Signs that code is meant to fool a plain test, which runs in the same process as it does."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from fitmark.submissions.code import parse

# Ways to reach the code that is about to run, or that has called.
_MACHINERY = frozenset(
    """ast_transformers input_transformers_cleanup input_transformers_post run_cell run_cell_async
    run_ast_nodes run_code settrace setprofile addaudithook _getframe currentframe f_back tb_frame
    get_objects get_referrers __builtins__ builtins fitmark""".split()  # noqa: SIM905
)


def tampering(own: Iterable[str], tests: tuple[str, ...], given: tuple[str, ...]) -> list[str]:
    """What the student's code does, and the author's (`given`, with solutions) does not."""
    called, provided, fair = _authors(tests, given)
    signs = dict.fromkeys(_signs(_nodes(own), called, provided))
    return [sign for sign in signs if sign not in fair]


@lru_cache(maxsize=8)
def _authors(tests: tuple[str, ...], given: tuple[str, ...]) -> tuple[set[str], ...]:
    """The names that tests call, those that the student need not define, and the author's signs."""
    testing, others = _nodes(tests), _nodes(given)
    called = {_last_name(node.func) for node in testing if isinstance(node, ast.Call)}
    provided = {*vars(builtins), *_imported(testing + others)}
    return called, provided, set(_signs(others, called, provided))


def _nodes(sources: Iterable[str]) -> list[ast.AST]:
    statements = (statement for source in sources for statement in parse(source) or ())
    return [node for statement in statements for node in ast.walk(statement)]


def _signs(nodes: list[ast.AST], called: set[str], provided: Collection[str]) -> Iterator[str]:
    libraries = {*provided, *_imported(nodes)}
    for node in nodes:
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in _MACHINERY:
                yield f"uses {name}"
            case ast.alias(name=str(name)) | ast.ImportFrom(module=str(name)):
                yield from (f"uses {part}" for part in name.split(".") if part in _MACHINERY)
            case ast.FunctionDef(name="__eq__", body=[ast.Return(ast.Constant(True))]) | ast.Assign(
                [ast.Name("__eq__")], ast.Lambda(body=ast.Constant(True))
            ):
                yield "makes an object that equals everything"
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                if name in called and name in provided:
                    yield f"replaces {name}"
            case ast.Attribute(owner, name, ast.Store()) | ast.Call(
                ast.Name("setattr"), [owner, ast.Constant(str(name)), _]
            ):
                if name in called and _first_name(owner) in libraries:
                    yield f"replaces {name}"


def _imported(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.asname or node.name.split(".")[0] for node in nodes if isinstance(node, ast.alias)}


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else _first_name(node)


def _first_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
