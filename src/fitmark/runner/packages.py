"""Which packages a place needs, and installing them with uv."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from fitmark.errors import FitmarkError
from fitmark.runner.launch import library_folders

SCIENTIFIC = (
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "patsy",
    "scikit-learn",
    "matplotlib",
    "seaborn",
)
# The runner itself is built on these, so every place has the grader's own versions of them.
TOOLS = ("ipython", "traitlets", "matplotlib-inline", "msgspec", "psutil", "filelock")
_LINUX_TOOLS = {"landlock": "1.0.0.dev5", "pyseccomp": "0.1.2"}


class NotInstalled(FitmarkError):
    """The message is uv's."""


@cache
def own_versions() -> dict[str, str]:
    """Of this Python and what it has from an index. One's own packages may hold solutions."""
    found = {"python": "{}.{}".format(*sys.version_info)}
    for each in metadata.distributions(path=library_folders()):
        name = re.sub(r"[-_.]+", "-", each.name or "").lower()
        by_conda = (each.read_text("INSTALLER") or "").strip() == "conda"
        indexed = by_conda or name in (*SCIENTIFIC, *TOOLS) or not each.read_text("direct_url.json")
        if indexed and name not in ("", "fitmark"):
            found.setdefault(name, each.version)
    return found


def with_tools(versions: Mapping[str, str]) -> list[str]:
    """As requirements, without Python."""
    own = _LINUX_TOOLS | own_versions()
    wanted = {**versions, **{name: own[name] for name in (*TOOLS, *_LINUX_TOOLS)}}
    return [f"{name}=={version}" for name, version in sorted(wanted.items()) if name != "python"]


def install(requirements: list[str], *options: str | Path) -> None:
    """These very versions, whatever their packages ask of each other."""
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_text("\n".join(requirements))
        # uv splits the path of an override at spaces.
        uv("pip", "install", "-r", pins.name, "--override", pins.name, *options, cwd=folder)


def uv(*arguments: str | Path, cwd: str | None = None) -> str:
    command = [sys.executable, "-m", "uv", "--color", "never", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode:
        raise NotInstalled(" ".join(done.stderr.split())[-800:].rstrip("."))
    return done.stdout
