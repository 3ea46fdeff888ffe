"""An IPython shell that reports to the supervisor as a kernel reports to Jupyter."""

import ast
import codecs
import copy
import linecache
import re
import shutil
import subprocess
import sys
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from typing import Any, cast

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from fitmark.runner import protocol
from fitmark.runner.child import failures
from fitmark.runner.child.channel import Channel
from fitmark.runner.child.veil import Veil

_MAYBE_MAGIC = re.compile(
    r"""
      ^[ \t]*([%!,;/]|>>>|\.\.\.|In\ \[)      # an escape, or a pasted prompt
    | =[\s\\]*[%!] | \?                       # `found = !ls`, `len?`
    | \A\s*^[^\S\n]                            # an indented first line
    | \A\s*\w+(?![\w.(\[]|\ *=)[^\n]*\s*\Z    # one line, such as `pip install x`
    """,
    re.VERBOSE | re.MULTILINE,
)
_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#]")
_MOST_TRIES = 20


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        display_id = (options.get("transient") or {}).get("display_id")
        event = _display(data, metadata)
        event.display_id = display_id and str(display_id)[: protocol.MAX_SENTENCE]
        event.update = bool(options.get("update"))
        cast(Shell, self.shell).channel.display(event)

    def clear_output(self, wait: bool = False) -> None:
        cast(Shell, self.shell).channel.clear(bool(wait))


class _ResultHook(DisplayHook):
    def __call__(self, result: Any = None) -> None:
        shell = cast(Shell, self.shell)
        if result is None or self._is_silenced(shell.python_source):
            return
        self.fill_exec_result(result)
        data, metadata = self.compute_format_data(result)
        if not shell.testing:
            self.update_user_ns(result)
            shell.stored[f"_{self.prompt_count}"] = None
        if data:
            event = _display(data, metadata)
            event.result_of = max(0, self.prompt_count)
            shell.channel.display(event)

    def _is_silenced(self, source: str) -> bool:
        return ";" in source and bool(self.semicolon_at_end_of_expression(source))


def _display(data: Any, metadata: Any) -> protocol.Display:
    def with_text_keys(bundle: Any) -> dict[str, Any]:
        return {str(key): value for key, value in dict(bundle or {}).items()}

    return protocol.Display(with_text_keys(data), with_text_keys(metadata))


class Shell(InteractiveShell):
    channel: Channel
    veil: Veil
    testing = False
    python_source = ""
    cell_name = ""
    stored: dict[str, None]
    """The variables that the cell set, in order."""
    shown_errors: list[BaseException]
    """Includes those that did not stop the cell: a missing import, or one inside %%capture."""

    @classmethod
    def create(cls, channel: Channel) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.colors = "nocolor"
        shell = cls.instance(
            config=config, displayhook_class=_ResultHook, display_pub_class=_Publisher
        )
        shell.channel = channel
        shell.shown_errors, shell.stored = [], {}
        shell.veil = Veil()
        shell.db = {}  # %cd writes to it, and the one on disk is out of reach.
        shell.set_hook("show_in_pager", _page)
        return shell

    def run_step(self, source: str, *, test: bool, hidden: tuple[int, ...] = ()) -> ExecutionResult:
        self.testing, self.cell_name, self.shown_errors = test, "", []
        self.stored = {}
        if test:
            self.veil.lift(self.user_ns, hidden)
        try:
            # Silence keeps a test from the history, and from any hook that a student has set.
            result = self.run_cell(source, store_history=True, silent=test)
            if isinstance(error := result.error_before_exec, SyntaxError) and not test:
                self._run_up_to(error, source)
            return result
        finally:
            if test:
                self.veil.drop(self.user_ns)
                self.last_execution_result = None
                self.python_source = self._last_input_line = ""

    def _run_up_to(self, error: SyntaxError, source: str) -> None:
        """Run the whole statements above a syntax error, which may hold the answer."""
        if self.cell_name or not isinstance(error.lineno, int):  # They have run already.
            return
        lines = source.split("\n")
        starts = [at for at, line in enumerate(lines[: error.lineno]) if _STATEMENT.match(line)]
        faulty = "".join(lines[error.lineno - 1 : error.lineno])  # Python also breaks lines at \r.
        if error.msg == "unexpected indent" and faulty.strip()[:1].isalpha():
            starts.append(error.lineno - 1)
        for at in reversed(starts[1:][-_MOST_TRIES:]):
            with suppress(SyntaxError, ValueError):
                ast.parse(self.transform_cell(above := "\n".join(lines[:at])))
                self.run_cell(above, store_history=True)
                error.lineno = at + 1
                return

    def run_cell(
        self, raw_cell: str, store_history: bool = False, silent: bool = False, *_: Any, **__: Any
    ) -> ExecutionResult:
        # IPython's own would keep a second copy of everything that is printed, without limit.
        python, broken = raw_cell, None
        try:
            python = self.transform_cell(raw_cell)
        except Exception:
            broken = sys.exc_info()
        cell: dict[str, Any] = {"transformed_cell": python, "preprocessing_exc_tuple": broken}
        running = self.run_cell_async(raw_cell, store_history, silent, **cell)
        finish: Any = self.loop_runner if self.should_run_async(raw_cell, **cell) else _without_loop
        try:
            result = finish(running)
        except BaseException as error:
            result = ExecutionResult(None)
            result.error_in_exec = error
            self.showtraceback()
        self.events.trigger("post_execute")
        if not silent:
            self.events.trigger("post_run_cell", result)
        return result

    def transform_cell(self, raw_cell: str) -> str:
        if not (_MAYBE_MAGIC.search(raw_cell) or self.input_transformers_post):
            return raw_cell + "\n"  # Finding that out costs IPython more than a short cell does.
        # IPython drops blank lines at the top, which would shift every line number.
        blank = next((n for n, line in enumerate(raw_cell.splitlines()) if line.strip()), 0)
        return "\n" * blank + super().transform_cell(raw_cell)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        self.python_source = options.get("transformed_cell") or raw_cell
        # Asking IPython compiles the cell an extra time.
        possible = "await" in raw_cell or "async" in raw_cell
        return possible and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: ExecutionResult | None = None,
    ) -> bool:
        self.cell_name = self.cell_name or cell_name
        run = super().run_ast_nodes
        if self.testing:
            linecache.cache.pop(cell_name, None)
            for statement in nodelist:
                shown = "last_expr" if statement is nodelist[-1] else "none"
                with self.veil.over(self.user_ns, statement, cell_name == self.cell_name):
                    if await run([statement], cell_name, shown, compiler, result):
                        return True
            return False
        for statement in _one_import_each(nodelist):
            shown = interactivity if statement is nodelist[-1] or interactivity == "all" else "none"
            if not await run([statement], cell_name, shown, compiler, result):
                self.stored.update(dict.fromkeys(_variables_set(statement)))
                continue
            # The student had this package and may never use it, so the rest of the cell runs.
            error = result and result.error_in_exec
            if not (result and isinstance(error, ImportError) and _only_imports(statement)):
                return True
            result.error_in_exec = None
        return False

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if (error := (exc_tuple or sys.exc_info())[1]) is not None:
            self.shown_errors[20:] = [error]
            self.channel.send(failures.traceback_of(error, show_code=not self.testing))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}

    def ask_exit(self) -> None:
        raise SystemExit

    def init_virtualenv(self) -> None:
        """The libraries are the grader's, whatever the environment says."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Plots are inline from the start, whatever is asked for."""
        return None, "inline"

    def system(self, cmd: str) -> None:
        for text in self._run_command(self.var_expand(cmd, depth=1)):
            sys.stdout.write(text)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList | LSString:
        text = "".join(self._run_command(self.var_expand(cmd, depth=depth + 1)))
        return SList(text.splitlines()) if split else LSString(text)

    def _run_command(self, command: str) -> Iterator[str]:
        # IPython would use a terminal, and a confined process cannot open one.
        with subprocess.Popen(
            command,
            shell=True,
            executable=None if sys.platform == "win32" else shutil.which("bash"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        ) as process:
            output = process.stdout
            assert output
            chunks = iter(lambda: output.read(1 << 16), b"")
            yield from codecs.iterdecode(chunks, "utf-8", "replace")
        self.user_ns["_exit_code"] = process.returncode


def _without_loop(running: Coroutine[Any, Any, ExecutionResult]) -> ExecutionResult:
    """A cell that awaits nothing must be free to start an event loop of its own."""
    try:
        running.send(None)
    except StopIteration as finished:
        return finished.value
    raise RuntimeError("This cell awaits something outside an event loop.")


def _page(_: Shell, data: Any, **__: Any) -> None:
    print(data.get("text/plain", "") if isinstance(data, dict) else data)


def _one_import_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for name in statement.names:
                single = copy.copy(statement)
                single.names = [name]
                yield single
        else:
            yield statement


def _variables_set(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(id=name) if not name.startswith("_"):
            yield name
        case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            yield from _variables_set(target)
        case ast.Assign(targets=inside) | ast.Tuple(elts=inside) | ast.List(elts=inside):
            for each in inside:
                yield from _variables_set(each)
        case ast.If() | ast.For() | ast.While() | ast.With() | ast.Try():
            for statement in (*node.body, *getattr(node, "orelse", ())):
                yield from _variables_set(statement)


def _only_imports(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom) or ast.unparse(statement).startswith(
        "get_ipython().run_line_magic('load_ext'"
    )
