"""The students' copy of an assignment's notebooks and data."""

import importlib.util
import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum

from fitmark.assignments.contents import imported_by
from fitmark.assignments.source import Cell, nbgrader_of
from fitmark.stamps import Stamp

_RESTS_ON = {
    "coursetools": ("numpy", "pandas"),
    "statsmodels": ("numpy", "pandas", "patsy", "scipy"),
}
_distributions = cache(metadata.packages_distributions)


def notebook_text(notebook: Mapping[str, Any]) -> str:
    """Laid out as Jupyter saves it, so that it reads well in a diff."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return text + "\n"


def stamped(notebook: dict[str, Any], stamp: Stamp) -> dict[str, Any]:
    """Editors drop metadata and students delete cells, so the text of several carries it too."""
    cells = list(notebook["cells"])
    able = [at for at, cell in enumerate(cells) if _takes_a_comment(cell)]
    given = [at for at in able if not nbgrader_of(cells[at]).get("solution")]
    prose = [at for at in given if cells[at]["cell_type"] == "markdown"]
    locked = [at for at in given if at not in prose and nbgrader_of(cells[at]).get("locked")]
    places = {*prose[:1], *prose[-1:], *locked[:1]}
    for at in places if len(places) > 1 else {*(given or able)[:1], *(given or able)[-1:]}:
        cell = cells[at] | {"source": stamp.added_to(cells[at]["source"], cells[at]["cell_type"])}
        if "checksum" in nbgrader_of(cell):
            checked = nbgrader_of(cell) | {"checksum": compute_checksum(nbformat.from_dict(cell))}
            cell["metadata"] = cell["metadata"] | {"nbgrader": checked}
        cells[at] = cell
    return notebook | {"cells": cells, "metadata": notebook["metadata"] | {"release": str(stamp)}}


def _takes_a_comment(cell: Cell) -> bool:
    text = cell["source"].strip()
    if cell["cell_type"] == "code":
        return not text.startswith(("%%", "?")) and not text.endswith(("?", "\\"))
    return cell["cell_type"] == "markdown" and text.count("```") % 2 == 0


def installed_tools() -> bytes:
    spec = importlib.util.find_spec("coursetools")
    assert spec and spec.origin
    return Path(spec.origin).read_bytes()


def library_versions(cells: Sequence[Cell]) -> dict[str, str]:
    """Of the installed libraries that these cells import, with those that shape their results."""
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    modules = imported_by(code) - {"fitmark"}
    modules |= {each for module in modules for each in _RESTS_ON.get(module, ())}
    names = {name for module in modules for name in _distributions().get(module, ())}
    return {name: metadata.version(name) for name in sorted(names - {"fitmark", "nbgrader"})}


def requirements(versions: Mapping[str, str]) -> bytes:
    lines = ["# The versions that mark your work. To match them: pip install -r requirements.txt"]
    lines += [f"{name}=={version}" for name, version in versions.items()]
    return "".join(f"{line}\n" for line in lines).encode()
