"""Runs jobs on this machine, in an environment that uv installs from the course's record of it."""

import logging
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.runner import packages
from fitmark.runner.environments import Environment
from fitmark.runner.local import LocalRunner
from fitmark.runner.place import Folders

_log = logging.getLogger(__name__)

# As github.com/googlecolab/backend-info listed them for October 2026.
COLAB_PYTHON = "3.13"
COLAB = """
    numpy==2.1.3 pandas==2.2.3 scipy==1.16.3 statsmodels==0.15.0 patsy==1.0.3 formulaic==1.2.2
    scikit-learn==1.6.1 matplotlib==3.10.0 seaborn==0.13.2 openpyxl==3.1.5 requests==2.32.4
    jinja2==3.1.6 tabulate==0.9.0 sympy==1.14.0 plotly==5.24.1 tqdm==4.67.3
"""


class OtherPythonRunner(LocalRunner):
    def __init__(self, environment: Environment, folders: Folders, **options: Any) -> None:
        super().__init__(folders, python=_installed(environment), **options)


def resolved(name: str, python: str, colab: bool, files: Sequence[Path]) -> Environment:
    """Settles every version, so that any machine installs the same."""
    with tempfile.TemporaryDirectory() as folder:
        always = Path(folder, "always.txt")
        always.write_text("\n".join(COLAB.split() if colab else packages.SCIENTIFIC))
        options = ["--python", sys.executable, "--python-version", python]
        options += ["--python-platform", "linux", "--no-header", "--no-annotate"]
        try:
            lines = packages.uv("pip", "compile", always, *files, *options).splitlines()
        except packages.NotInstalled as error:
            raise FitmarkError(
                f"uv cannot find these libraries for Python {python}: {error}. "
                "Check the versions and the network, or choose another --python."
            ) from error
    versions = {"python": python}
    for line in filter(None, lines):
        if not (pin := re.fullmatch(r"([\w.-]+)==(\S+)", line)):
            raise FitmarkError(
                f"Only packages from an index can be used. Take {line} out of the file."
            )
        if pin[1] not in (*packages.TOOLS, "fitmark"):
            versions[pin[1]] = pin[2]
    return Environment(name, versions)


def _installed(environment: Environment) -> Path:
    """Its Python. It is kept outside the course, which is then small to back up and to move."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    version, wanted = environment.versions["python"], packages.with_tools(environment.versions)
    folder = user_cache_path("fitmark") / "environments" / digest(version, wanted)
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (python.exists() and (folder / "complete").exists()):
            _log.warning(f"Installing the libraries of {environment.name} in {folder}.")
            try:
                packages.uv("venv", "--clear", "--no-project", "--python", version, folder)
                packages.install(wanted, "--python", python)
            except packages.NotInstalled as error:
                raise FitmarkError(
                    f"The environment {environment.name} cannot be installed: {error}. Put that "
                    f"right, or drop it with `fitmark environment --remove {environment.name}`."
                ) from error
            (folder / "complete").touch()
    return python
