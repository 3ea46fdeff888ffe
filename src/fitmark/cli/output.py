"""Printing. Names and notes can come from students, so they are never read as markup."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click


def plain(text: object) -> str:
    """Without the control characters that could steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "�", str(text))


def say(text: object = "", err: bool = False) -> None:
    click.echo(plain(text), err=err)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[plain(cell).replace("\n", " ") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        click.secho(text.rstrip(), bold=number == 0)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Drawn on a terminal only, and gone when the work is done."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not console.is_terminal
    # Without a thread to redraw it, which would keep `grade` from forking its workers.
    bar = Progress(*columns, console=console, transient=True, disable=hidden, auto_refresh=False)
    with bar:
        task = bar.add_task("Starting", total=None)

        def show(what: str, done: int, total: int) -> None:
            redraw = done % (1 + total // 100) == 0
            bar.update(task, description=escape(what), completed=done, total=total, refresh=redraw)

        yield show
