"""Finds the assignment's files when a notebook names them as on the student's own machine."""

import builtins
import email.message
import errno
import io
import os
import re
import urllib.parse
import urllib.request
import urllib.response
from collections.abc import Callable, Iterable
from functools import cached_property, partial, wraps
from itertools import islice
from pathlib import Path
from typing import Any

import IPython.core.interactiveshell
import pandas.io.common
from numpy.lib.npyio import DataSource

from fitmark.runner.job import SHARED

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_MOST_LINKED = 2000


class JobFiles:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._work = Path()
        self.names: list[str] = []
        self._links: list[str] = []

    def begin(self, work: Path, names: Iterable[str], links: list[str]) -> None:
        self._work = work
        self._links = [name for name in links if not name.startswith(f"{SHARED}/")]
        self.names = sorted(names)

    @cached_property
    def _linked(self) -> list[str]:
        """Files in shared folders, as the assignment names them."""
        inside = (path for link in self._links for path in (self._work / link).rglob("*"))
        found = (path.relative_to(self._work).as_posix() for path in islice(inside, _MOST_LINKED))
        return [name for name in (*self._links, *found) if (self._work / name).is_file()]

    def read(self, name: str) -> bytes:
        return (self._work / name).read_bytes()

    def stand_in_for(self, wanted: object) -> Path | None:
        """The one file whose path ends most like `wanted`."""
        if not isinstance(wanted, str | bytes | os.PathLike):
            return None
        text = os.fsdecode(wanted)
        path = urllib.parse.unquote(re.split("[?#]", text)[0]) if _URL.match(text) else text
        parts = Path(path).parts
        # A notebook is not marked in its own folder, so a way up to a shared one leads nowhere.
        for at in range(1, len(parts)) if parts[:1] == ("..",) else ():
            shared = self._work.joinpath(SHARED, *parts[at:])
            if parts[at] != ".." and shared.is_file():
                return shared
        likeness = {name: _shared_ending(name, path) for name in (*self.names, *self._linked)}
        best = max(likeness.values(), default=0)
        names = [name for name in likeness if likeness[name] == best]
        # Libraries look for source files that need not exist. A notebook elsewhere is another.
        if not best or len(names) > 1 or path.endswith((".py", ".ipynb")):
            return None
        if not (self._work / names[0]).exists():
            return None
        self._note(f"{text} was read from the assignment's own {names[0]}.")
        return self._work / names[0]

    def install(self) -> None:
        builtins.open = io.open = self._redirected(io.open)
        vars(IPython.core.interactiveshell)["io_open"] = io.open  # Behind a cell's own `open`.
        opened = DataSource.open  # Behind np.loadtxt and np.genfromtxt.
        DataSource.open = lambda source, *arguments, **options: self._redirected(  # type: ignore[method-assign]
            partial(opened, source)
        )(*arguments, **options)
        # Otherwise pandas takes C://Users/... for a cloud store.
        pandas.io.common.is_fsspec_url = lambda url: False
        urllib.request.OpenerDirector.open = self._urlopen  # type: ignore[method-assign, assignment]
        os.chdir = self._staying_inside(os.chdir)
        # The kernel refuses these everywhere, because it cannot tell inside from outside.
        os.chmod = self._skipped_inside(os.chmod)
        os.utime = self._skipped_inside(os.utime)

    def install_for_requests(self) -> None:
        import requests

        def send(_: object, request: Any, **__: object) -> requests.Response:
            response = requests.Response()
            response.raw = self._urlopen(request.url)
            response.status_code, response.url, response.request = 200, request.url, request
            response.encoding = "utf-8"
            return response

        requests.adapters.HTTPAdapter.send = send  # type: ignore[method-assign, assignment]

    def _redirected(self, opener: Callable[..., Any]) -> Any:
        @wraps(opener)
        def redirected(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
            try:
                return opener(file, mode, *arguments, **options)
            except OSError as error:
                found = None if set(mode) & set("wax+") else self.stand_in_for(file)
                if found is None:
                    if isinstance(error, FileNotFoundError) and error.filename is None:
                        raise _not_found(str(file)) from None
                    raise
            return opener(str(found), mode, *arguments, **options)

        # A built-in does not become a method when a class holds it, and some libraries rely on it.
        return staticmethod(redirected)

    def _urlopen(self, url: Any, *_: Any, **__: Any) -> urllib.response.addinfourl:
        address = str(getattr(url, "full_url", url))
        if (found := self.stand_in_for(address)) is None:
            error = urllib.error.URLError(f"notebooks are marked without a network: {address}")
            error.filename = address
            raise error
        content = io.BytesIO(found.read_bytes())
        return urllib.response.addinfourl(content, email.message.Message(), address, 200)

    def _is_inside(self, path: Any) -> bool:
        return Path(os.fsdecode(path)).resolve().is_relative_to(self._work.parent)

    def _staying_inside(self, chdir: Callable[[Any], None]) -> Any:
        @wraps(chdir)
        def staying_inside(path: Any) -> None:
            if isinstance(path, int):
                return chdir(path)
            folder = Path(os.fsdecode(path)).resolve()
            # ".." and "~" exist here too, but hold nothing that the student meant.
            meant_elsewhere = folder in (self._work.parent, self._work.parent / "home")
            if self._is_inside(folder) and folder.is_dir() and not meant_elsewhere:
                return chdir(path)
            shown = os.fsdecode(path).replace(str(self._work.parent / "home"), "~")
            return self._note(f"The change of folder to {shown} was skipped.")

        return staying_inside

    def _skipped_inside(self, change: Callable[..., None]) -> Any:
        @wraps(change)
        def skipped_inside(path: Any, *arguments: Any, **options: Any) -> None:
            try:
                change(path, *arguments, **options)
            except PermissionError:
                if isinstance(path, int) or not self._is_inside(path):
                    raise
                Path(os.fsdecode(path)).stat()  # Path.touch relies on FileNotFoundError.

        return skipped_inside


def _not_found(name: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def _shared_ending(name: str, path: str) -> int:
    ours, theirs = (re.split(r"[/\\]+", text.casefold())[::-1] for text in (name, path))
    pairs = list(zip(ours, theirs, strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))
