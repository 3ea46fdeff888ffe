"""Makes harmless what notebooks do for the sake of Colab or of the student's own machine."""

import builtins
import getpass
import importlib.abc
import importlib.machinery
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell

from fitmark.runner.child.failures import InputUnavailable
from fitmark.runner.child.job_files import JobFiles

_INSTALLING = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)(\.exe)?['\"]?\s+(-\S+\s+)*"
    r"(install|uninstall|update|upgrade|add)\b"
)
_NOTHING_INSTALLED = "Nothing is installed while a notebook is marked."


def install(shell: InteractiveShell, files: JobFiles, note: Callable[[str], None]) -> None:
    _skip_installing(shell)
    _refuse_input(shell)
    # Last, and only when asked for: notebooks look in sys.modules to see if they are on Colab.
    sys.meta_path.append(_Colab(files, note))
    for name in "matplotlib", "autoreload", "aimport", "autosave", "clear", "store", "pdb":
        shell.register_magic_function(_ignore, magic_name=name)
    # No file changes while a notebook is marked, and looking for one that has is slow.
    assert shell.extension_manager
    shell.extension_manager.loaded.add("autoreload")


def _ignore(*_: object, **__: object) -> None:
    pass


def _skip_installing(shell: InteractiveShell) -> None:
    def skipped(line: str) -> None:
        print(_NOTHING_INSTALLED)

    for name in "pip", "conda", "mamba", "micromamba", "uv":
        shell.register_magic_function(skipped, magic_name=name)

    start, system = subprocess.Popen.__init__, os.system

    @wraps(start)
    def start_unless_installing(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        command = shlex.join(map(str, args)) if isinstance(args, list | tuple) else str(args)
        if _INSTALLING.search(command):
            args = f"echo {_NOTHING_INSTALLED}"
            options.update(shell=True, executable=None)
        start(self, args, *rest, **options)

    def system_unless_installing(command: Any) -> int:
        return 0 if _INSTALLING.search(str(command)) else system(command)

    subprocess.Popen.__init__ = start_unless_installing  # type: ignore[method-assign]
    os.system = system_unless_installing


def _ask(*_: object, **__: object) -> NoReturn:
    raise InputUnavailable


class _NoKeyboard(io.TextIOBase):
    read = readline = _ask


def _refuse_input(shell: InteractiveShell) -> None:
    builtins.input = getpass.getpass = _ask
    sys.stdin = _NoKeyboard()
    # A debugger left in by accident need not cost the cell.
    sys.breakpointhook = _ignore
    shell.register_magic_function(_ignore, magic_name="debug")


class _Colab(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, files: JobFiles, note: Callable[[str], None]) -> None:
        self._files = files
        self._note = note
        self._contents: dict[str, dict[str, Any]] = {
            "google": {},
            "google.colab": {},
            "google.colab.auth": {"authenticate_user": _ignore},
            "google.colab.data_table": dict.fromkeys(
                ["enable_dataframe_formatter", "disable_dataframe_formatter"], _ignore
            ),
            "google.colab.drive": {"mount": _ignore, "flush_and_unmount": _ignore},
            "google.colab.files": {"upload": self._upload, "download": _ignore, "view": _ignore},
            "google.colab.output": {"enable_custom_widget_manager": _ignore, "clear": _ignore},
        }

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self._contents:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._contents[module.__name__])
        if module.__name__ == "google.colab":
            for part in "drive", "files":
                importlib.import_module(f"google.colab.{part}")

    def _upload(self, *_: object, **__: object) -> dict[str, bytes]:
        self._note("files.upload() was given the assignment's own files.")
        # Data first, because notebooks often take the first file without naming it.
        names = sorted(self._files.names, key=lambda name: not name.endswith(".csv"))
        return {PurePosixPath(name).name: self._files.read(name) for name in names}
