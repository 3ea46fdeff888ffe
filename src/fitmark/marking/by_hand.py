"""Follows values through a student's code, to see whether an answer came from a shortcut.

Nothing is run. A value counts as taken from `predict()` or its like only when the code shows that
it must be: wherever the flow is unclear, the value is treated as the student's own work.
"""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from fitmark.marking.flows import OWN, Flow, Scope, mix, one_of
from fitmark.marking.response import CodeCell

_MODULES = {"np", "numpy", "pd", "pandas", "math", "scipy", "stats", "special", "sm"}
_SAYS_NOTHING_OF_VALUES = {
    "all", "allclose", "any", "argmax", "argmin", "argsort", "array_equal", "columns", "display",
    "dtype", "empty_like", "equals", "full_like", "idxmax", "idxmin", "index", "isclose", "keys",
    "len", "name", "ndim", "ones_like", "print", "shape", "size", "type", "zeros_like",
}  # fmt: skip
_KEEPS_PARTS = {
    "DataFrame", "Series", "array", "asarray", "at", "copy", "dict", "list", "loc", "round",
    "tuple",
}  # fmt: skip
_PUTS_TOGETHER = {"append", "insert", "join", "merge", "combine_first", "where"}
_MAGICS_THAT_RUN_CODE = {"time", "capture", "prun"}
_METHOD = re.compile(r"^[ \t]+def (\w+)", re.MULTILINE)
_LABEL = re.compile(r"""["'](\w+)["']|\b(\w+)=""")
_MOST_STEPS = 200_000
SHOWN = "<shown>"
"""Stands for a variable, when the answer is what the latest cells print or end on."""


def _key(index: ast.expr) -> object:
    """The constant in `x[0]`, `x["p"]` or `x.loc[row, "p"]`."""
    if isinstance(index, ast.Tuple) and index.elts:
        # A column's number says nothing of which row of an array is meant.
        return key if isinstance(key := _key(index.elts[-1]), str) else None
    return index.value if isinstance(index, ast.Constant) else None


def _shown(node: ast.expr) -> list[ast.expr]:
    """The values that a statement such as `print("p", p)` puts on the screen."""
    match node:
        case ast.Call(func=ast.Name(id="print" | "display"), args=items) | ast.Tuple(elts=items):
            return [each for item in items for each in _shown(item)]
        case ast.JoinedStr(values=items):
            return [item for item in items if not isinstance(item, ast.Constant)]
    return [] if isinstance(node, ast.Constant) else [node]


class Tracer:
    """Reads a notebook's cells in order."""

    def __init__(self, shortcuts: Collection[str]) -> None:
        self._shortcuts = shortcuts
        self._unread: list[Sequence[CodeCell]] = []
        self._shown: list[Flow] = []
        self._names: Scope = {}
        self._modules = set(_MODULES)
        self._imported: dict[str, str] = {}
        self._methods: set[str] = set()
        self._labels: set[str] = set()
        self._suspect = False
        self._steps = 0
        self._calling: list[ast.AST] = []
        self._returned: list[Flow] = []

    def ran(self, cells: Sequence[CodeCell]) -> None:
        self._unread.append(cells)
        for cell in cells:
            self._suspect = self._suspect or any(name in cell.source for name in self._shortcuts)

    def shortcut(self, variable: str, among: Collection[str], steps: set[str]) -> str | None:
        """Which shortcut the variable came from, other than by way of the earlier `steps`."""
        if not self._suspect:
            return None
        while self._unread:
            self._shown = []
            for cell in self._unread.pop(0):
                try:
                    self._read(cell)
                except (RecursionError, MemoryError, ValueError):
                    self._names, self._calling = {}, []
        flow = one_of(self._shown) if variable == SHOWN else self._names.get(variable, OWN)
        trails = flow.whole()
        found = [name for name, via in trails if name in among and not via & (steps - {variable})]
        return min(found, default=None)

    def _read(self, cell: CodeCell) -> None:
        self._methods.update(_METHOD.findall(cell.source))
        self._labels.update("".join(found) for found in _LABEL.findall(cell.source))
        for statement in statements_in(cell):
            if cell.failure and (statement.end_lineno or 0) >= (cell.line or 0):
                self._forget(statement, self._names)
            else:
                self._run([statement], self._names)
                if cell.own and isinstance(statement, ast.Expr):
                    self._shown += [self._flow(x, self._names) for x in _shown(statement.value)]

    @staticmethod
    def _forget(statement: ast.AST, scope: Scope) -> None:
        for node in ast.walk(statement):
            if isinstance(getattr(node, "ctx", None), ast.Store):
                while isinstance(node, (ast.Subscript, ast.Attribute)):
                    node = node.value
                if isinstance(node, ast.Name):
                    scope[node.id] = OWN

    def _run(self, statements: list[ast.stmt], scope: Scope) -> None:
        for statement in statements:
            match statement:
                case ast.Assign(targets=targets, value=value):
                    flow = self._flow(value, scope)
                    for target in targets:
                        self._assign(target, flow, scope)
                case ast.AnnAssign(target=target, value=ast.expr() as value):
                    self._assign(target, self._flow(value, scope), scope)
                case ast.AugAssign(target=target, value=value):
                    both = ast.BinOp(target, statement.op, value)
                    self._assign(target, self._flow(both, scope), scope)
                case ast.Expr(value=value):
                    self._flow(value, scope)
                case ast.Return(value=ast.expr() as value):
                    self._returned.append(self._flow(value, scope))
                case ast.FunctionDef(name=name):
                    scope[name] = Flow(function=statement)
                case ast.Import(names=names) | ast.ImportFrom(names=names):
                    for alias in names:
                        self._modules.add(alias.asname or alias.name)
                        self._imported[alias.asname or alias.name] = alias.name
                case ast.If(body=body, orelse=orelse):
                    self._branch([body, orelse], scope)
                case ast.For(target=target, iter=items, body=body):
                    self._assign(target, mix([self._flow(items, scope)]), scope)
                    self._branch([body, []], scope, keep_appended=True)
                case ast.With(body=body):
                    self._run(body, scope)
                case ast.Try(body=body, handlers=handlers, orelse=orelse, finalbody=last):
                    self._branch([body + orelse, *(handler.body for handler in handlers)], scope)
                    self._run(last, scope)
                case _:
                    self._forget(statement, scope)

    def _branch(
        self, branches: list[list[ast.stmt]], scope: Scope, keep_appended: bool = False
    ) -> None:
        ends = [dict(scope) for _ in branches]
        for branch, end in zip(branches, ends, strict=True):
            self._run(branch, end)
        for name in set().union(*ends):
            flows = [end[name] for end in ends if name in end]
            was_empty = keep_appended and scope.get(name) == Flow(complete=True)
            scope[name] = flows[0] if was_empty else one_of(flows)

    def _assign(self, target: ast.expr, flow: Flow, scope: Scope) -> None:
        match target:
            case ast.Name(id=name):
                scope[name] = flow.through(name)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                starred = any(isinstance(each, ast.Starred) for each in targets)
                for place, each in enumerate(targets):
                    self._assign(each, self._part(flow, None if starred else place), scope)
            case ast.Starred(value=inner):
                self._assign(inner, flow, scope)
            case ast.Attribute(value=holder, attr="loc" | "at" | "iloc" | "iat"):
                self._assign(holder, flow, scope)
            case ast.Subscript(value=holder) | ast.Attribute(value=holder):
                key = target.attr if isinstance(target, ast.Attribute) else _key(target.slice)
                if key in ("index", "columns", "name") and isinstance(target, ast.Attribute):
                    return
                old = self._flow(holder, scope)
                if isinstance(getattr(target, "slice", None), ast.Tuple) and key in old.parts:
                    flow = one_of([old.parts[key], flow])  # The column's other rows remain.
                if key is None and not flow.whole():
                    self._assign(holder, OWN, scope)
                else:
                    self._assign(holder, replace(old, parts={**old.parts, key: flow}), scope)

    @staticmethod
    def _part(flow: Flow, key: object) -> Flow:
        return flow.parts[key] if key is not None and key in flow.parts else mix([flow])

    def _flow(self, node: ast.expr, scope: Scope) -> Flow:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return OWN
        match node:
            case ast.Constant(value=None) | ast.Attribute(attr="nan"):
                return Flow(void=True)
            case ast.Name(id=name) if name in scope:
                return scope[name]
            case ast.Name(id=name) if self._imported.get(name) in self._shortcuts:
                return Flow(frozenset({(self._imported[name], frozenset())}))
            case ast.Attribute(value=holder, attr=name):
                return self._attribute(self._flow(holder, scope), name, called=False)
            case ast.Subscript(value=holder, slice=index):
                return self._part(self._flow(holder, scope), _key(index))
            case ast.Call():
                return self._call(node, scope)
            case ast.BinOp(left=left, right=right):
                sides = [self._flow(left, scope), self._flow(right, scope)]
                # One model's `llr` less another's is the test, worked from two ingredients.
                if all(any(name == "llr" for name, _ in side.whole()) for side in sides):
                    return OWN
                return one_of(sides) if any(side.complete for side in sides) else mix(sides)
            case ast.UnaryOp(operand=inner) | ast.Starred(inner) | ast.FormattedValue(inner):
                return mix([self._flow(inner, scope)])
            case ast.JoinedStr(values=pieces):
                return mix(self._flow(piece, scope) for piece in pieces)
            case ast.IfExp(body=first, orelse=second):
                return one_of([self._flow(first, scope), self._flow(second, scope)])
            case ast.NamedExpr(target=target, value=value):
                self._assign(target, self._flow(value, scope), scope)
                return scope[target.id]
            case ast.Tuple(elts=items) | ast.List(elts=items):
                parts: dict[object, Flow] = dict(enumerate(self._flow(i, scope) for i in items))
                return Flow(parts=parts, complete=True)
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                parts = {getattr(k, "value", k): self._flow(value, scope) for k, value in pairs}
                return Flow(parts=parts, complete=True)
            case ast.Lambda():
                return Flow(function=node)
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                local = dict(scope)
                for loop in node.generators:
                    self._assign(loop.target, mix([self._flow(loop.iter, local)]), local)
                item = node.value if isinstance(node, ast.DictComp) else node.elt
                return mix([self._flow(item, local)])
        return OWN

    def _attribute(self, holder: Flow, name: str, called: bool) -> Flow:
        if name in holder.parts:
            return holder.parts[name]
        if name in _SAYS_NOTHING_OF_VALUES:
            return OWN
        # The name could be the student's own method, or a column of their own table.
        theirs = name in (self._methods if called else self._labels) and not holder.fitted
        if name in self._shortcuts and not theirs:
            return Flow(frozenset({(name, frozenset())}))
        return holder if name in _KEEPS_PARTS else mix([holder])

    def _call(self, call: ast.Call, scope: Scope) -> Flow:
        arguments = [self._flow(argument, scope) for argument in call.args]
        keywords = {word.arg: self._flow(word.value, scope) for word in call.keywords}
        if isinstance(call.func, ast.Attribute):
            name, holder = call.func.attr, self._flow(call.func.value, scope)
            callee = self._attribute(holder, name, called=True)
            root: ast.expr = call.func
            while isinstance(root, ast.Attribute):
                root = root.value
            if not (isinstance(root, ast.Name) and root.id in self._modules - scope.keys()):
                if name in ("run_cell_magic", "run_line_magic"):
                    self._run(_code_in_magic(call), scope)
                elif name in ("append", "extend") and arguments:
                    parts = {**holder.parts, len(holder.parts): arguments[0]}
                    self._assign(call.func.value, replace(holder, parts=parts), scope)
                elif name in ("update", "insert", "sort", "reverse"):
                    self._assign(call.func.value, OWN, scope)
                elif name == "assign":
                    return replace(holder, parts={**holder.parts, **keywords})  # type: ignore[dict-item]
                elif name in _PUTS_TOGETHER:
                    return one_of([holder, *arguments[:1]])
                return Flow(fitted=True) if name == "fit" else callee
        else:
            name, callee = getattr(call.func, "id", ""), self._flow(call.func, scope)
        if callee.function:
            return self._enter(callee.function, arguments, keywords, scope)
        if name in _SAYS_NOTHING_OF_VALUES:
            return OWN
        if name in _KEEPS_PARTS:
            kept = arguments[0] if arguments else keywords.get("data", OWN)
            # A list becomes a frame's rows, and a key then picks a column.
            return mix([kept]) if name == "DataFrame" and 0 in kept.parts else kept
        if name in _PUTS_TOGETHER:
            return one_of(arguments)
        if name in ("zip", "enumerate"):
            return arguments[-1] if name == "enumerate" and arguments else one_of(arguments)
        return mix([callee, *arguments])

    def _enter(
        self,
        function: ast.FunctionDef | ast.Lambda,
        arguments: list[Flow],
        keywords: dict[str | None, Flow],
        scope: Scope,
    ) -> Flow:
        if function in self._calling:
            return OWN
        names = [each.arg for each in function.args.posonlyargs + function.args.args]
        local = scope | dict.fromkeys(names + [a.arg for a in function.args.kwonlyargs], OWN)
        local |= dict(zip(names, arguments, strict=False))
        local |= {name: flow for name, flow in keywords.items() if name}
        self._calling.append(function)
        outer, self._returned = self._returned, []
        if isinstance(function, ast.Lambda):
            self._returned.append(self._flow(function.body, local))
        else:
            self._run(function.body, local)
            for statement in function.body:
                if isinstance(statement, ast.Global):
                    scope.update({name: local.get(name, OWN) for name in statement.names})
        result, self._returned = one_of(self._returned), outer
        self._calling.pop()
        return result


def statements_in(cell: CodeCell) -> list[ast.stmt]:
    ran = (cell.line or 1) - 1 if cell.has_syntax_error else None
    return _parse("\n".join(cell.source.split("\n")[:ran])).body


@lru_cache(maxsize=256)
def _parse(source: str) -> ast.Module:
    with contextlib.suppress(SyntaxError):
        return ast.parse(source)
    from IPython.core.inputtransformer2 import TransformerManager

    with contextlib.suppress(SyntaxError, RuntimeError):
        return ast.parse(TransformerManager().transform_cell(source))
    return ast.Module([], [])


def _code_in_magic(call: ast.Call) -> list[ast.stmt]:
    words = [getattr(argument, "value", None) for argument in call.args]
    if words and words[0] in _MAGICS_THAT_RUN_CODE and isinstance(words[-1], str):
        return _parse(words[-1]).body
    return []
