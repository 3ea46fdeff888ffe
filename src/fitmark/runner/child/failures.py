"""Says what went wrong in a cell. IPython's own tracebacks cost more than most cells do."""

import errno
import linecache
import re
import traceback
from collections.abc import Iterator
from types import CodeType
from typing import Literal

from fitmark.runner import protocol
from fitmark.runner.job import Failure

_CELL = re.compile(r"<ipython-input-(\d+)-\w+>")
_NO_FOLDER = re.compile(r"non-existent directory: '(.*)'")
_LIBRARY_PATH = re.compile(r".*[/\\](?:(?:site|dist)-packages|python3\.\d+|Lib)[/\\]")
_MAX_FRAMES = 8


class InputUnavailable(EOFError):
    def __init__(self, *_: object) -> None:
        super().__init__(
            "Nobody can type while a notebook is marked. Set the value in the code instead."
        )


def failure_of(error: BaseException, cell_name: str) -> Failure:
    name = _short(type(error).__name__)
    said = _say(error).strip().partition("\n")[0]
    message = f"{name}: {said}" if said else name
    kind: Literal["exception", "memory", "disk", "input"] = "exception"
    if isinstance(error, InputUnavailable):
        kind, message = "input", f"This cell asks for input. {said}"
    elif isinstance(error, SystemExit):
        message = "This cell called exit(), so the rest of it did not run."
    elif any(isinstance(e, MemoryError) for e in _chain(error)) or has_errno(error, errno.ENOMEM):
        kind = "memory"
    elif has_errno(error, errno.EFBIG):
        kind = "disk"
    return Failure(
        kind,
        _short(message, 300),
        exception=name,
        line=_line(error, cell_name),
        missing_module=missing_module(error),
        missing_file=_missing_file(error),
    )


def has_errno(error: BaseException, *numbers: int) -> bool:
    return any(isinstance(cause, OSError) and cause.errno in numbers for cause in _chain(error))


def missing_module(error: BaseException) -> str | None:
    if not isinstance(error, ImportError):
        return None
    for cause in _chain(error):
        if isinstance(cause, ImportError) and cause.name:
            part = re.match(r"cannot import name '(\w+)'", _say(cause))
            return _short(f"{cause.name}.{part[1]}" if part else str(cause.name))
    return None


def _missing_file(error: BaseException) -> str | None:
    for cause in _chain(error):
        if isinstance(cause, OSError):
            if isinstance(cause.filename, str):
                return _short(cause.filename)
            if folder := _NO_FOLDER.search(_say(cause)):
                return _short(folder[1])
    return None


def _line(error: BaseException, cell_name: str) -> int | None:
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == cell_name:
            return line if line and line > 0 else None
    if isinstance(error, SyntaxError) and isinstance(error.lineno, int) and error.lineno > 0:
        return error.lineno
    return None


def traceback_of(error: BaseException, *, show_code: bool) -> protocol.Traceback:
    name, said = _short(type(error).__name__), _say(error)
    try:
        lines = [str(line) for line in error._render_traceback_()]  # type: ignore[attr-defined]
    except Exception:
        lines = [*(_places(error) if show_code else ()), *f"{name}: {said}".splitlines()]
    return protocol.Traceback(name, _short(said), [_short(line, 300) for line in lines[:60]])


def _places(error: BaseException) -> Iterator[str]:
    """The student's own lines, then the place in a library where the error was raised."""
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(code, line) for code, line in frames if _CELL.fullmatch(code.co_filename)]
    if len(own) > _MAX_FRAMES:
        own = own[: _MAX_FRAMES // 2] + own[-_MAX_FRAMES // 2 :]
    for code, line in own:
        inside = "" if code.co_name == "<module>" else f", in {code.co_name}"
        yield f"Cell In[{code.co_filename.split('-')[2]}], line {line}{inside}"
        if text := linecache.getline(code.co_filename, line or 0).strip():
            yield f"----> {text}"
    if own and frames[-1] != own[-1] and "fitmark" not in (place := _library_place(*frames[-1])):
        yield place
    if isinstance(error, SyntaxError) and error.text:
        yield f"Line {error.lineno}"
        yield f"----> {str(error.text).strip()}"


def _library_place(code: CodeType, line: int) -> str:
    return f"File {_LIBRARY_PATH.sub('', code.co_filename)}, line {line}, in {code.co_name}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _say(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:10_000]
    except Exception:
        return ""


def _short(text: str, most: int = protocol.MAX_SENTENCE) -> str:
    text = text if len(text) <= most else text[: most - 1] + "…"
    return text.encode(errors="replace").decode()
