"""Starts the runner's own Python processes, with nothing of the grader's environment."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from fitmark.own_code import PACKAGE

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


def clean_environment(home: Path) -> dict[str, str]:
    # On Windows, conda finds its DLLs through PATH.
    programs = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(_THREAD_COUNTS, "1"),
        **home_variables(home),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), programs]),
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


def start_module(module: str, *arguments: str, home: Path, **options: Any) -> subprocess.Popen:
    """Run `main()` of a module of this package, out of reach of the terminal's Ctrl-C."""
    program = (
        f"import sys; sys.path += [p for p in {library_folders()!r} if p not in sys.path]; "
        # This very copy of fitmark, however the grader came to import it.
        f"sys.path.insert(0, {str(PACKAGE.parent)!r}); import fitmark; del sys.path[0]; "
        f"from fitmark.runner.{module} import main; main()"
    )
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = True
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *arguments],
        env=clean_environment(home),
        cwd=home.anchor,
        **options,
    )
