"""Starts the runner's own Python processes, with nothing of the grader's environment."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from fitmark.own_code import PACKAGE

_PR_SET_DUMPABLE = 4
# What Python itself may need in order to start.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT", "COMSPEC", "PATHEXT")
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def library_folders() -> list[str]:
    """Where installed packages are. Other entries of `sys.path` may be the course folder."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def home_variables(home: Path) -> dict[str, str]:
    names = "HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR", "IPYTHONDIR"
    return dict.fromkeys(names, str(home))


def _clean_environment(home: Path, python: Path | None) -> dict[str, str]:
    # On Windows, conda finds its DLLs through PATH.
    programs = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if python:
        inherited.pop("PYTHONHOME", None)
    return {
        **inherited,
        **dict.fromkeys(_THREAD_COUNTS, "1"),
        **home_variables(home),
        "PATH": os.pathsep.join([str(Path(python or sys.executable).parent), programs]),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "USER": "student",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        # n_jobs gives the same results in one process, and the other cores are in use.
        "JOBLIB_MULTIPROCESSING": "0",
        # Each further arena would count 64 MB of address space against the memory limit.
        "MALLOC_ARENA_MAX": "1",
    }


def start_module(
    module: str, *arguments: str, home: Path, python: Path | None = None, **options: Any
) -> subprocess.Popen:
    """Run `main()` of a module of this package. Another `python` has only its own libraries."""
    libraries = [] if python else library_folders()
    program = (
        f"import sys; sys.path += [p for p in {libraries!r} if p not in sys.path]; "
        # This very copy of fitmark, however the grader came to import it.
        f"sys.path.insert(0, {str(PACKAGE.parent)!r}); import fitmark; del sys.path[0]; "
        f"from fitmark.runner.{module} import main; main()"
    )
    return start_apart(
        [str(python or sys.executable), "-P", "-c", program, *arguments],
        env=_clean_environment(home, python),
        cwd=home.anchor,
        **options,
    )


def start_apart(command: list[str], **options: Any) -> subprocess.Popen:
    """Out of reach of the terminal's Ctrl-C, so that it can be ended in good order."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, **options)


def close_to_own_user() -> None:
    """Keep this process's memory and pipes from an unconfined child, which has the same user."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
