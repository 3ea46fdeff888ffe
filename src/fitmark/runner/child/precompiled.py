"""Compiles `coursetools` once in the template, which would otherwise be done for each student."""

from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from fitmark.own_code import PACKAGE


def install() -> None:
    """A notebook still imports its own copy. Only one that is the same to the byte is quicker."""
    path, compile_afresh = PACKAGE.parent / "coursetools.py", SourceFileLoader.source_to_code
    with suppress(OSError):  # A container has none.
        source = path.read_bytes()
        code = compile(source, path, "exec", dont_inherit=True)
        exec(code, {"__file__": str(path)})  # For its imports and regular expressions.

        def source_to_code(loader: Any, data: Any, path: Any, *rest: Any, **options: Any) -> Any:
            if type(data) is bytes and data == source:
                return _moved(code, str(path))
            return compile_afresh(loader, data, path, *rest, **options)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]


def _moved(code: CodeType, path: str) -> CodeType:
    inner = (_moved(each, path) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_filename=path, co_consts=tuple(inner))
