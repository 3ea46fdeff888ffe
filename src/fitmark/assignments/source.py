"""A source notebook in its three forms, made by nbgrader's own preprocessors."""

import contextlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors
from nbgrader.nbgraderformat.common import SchemaMismatchError

from fitmark.assignments.folder import Course
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.stamps import without_stamp
from fitmark.submissions.issued import ISSUED_KEY, issued_record

Cell = dict[str, Any]

# Editors copy cell text into other metadata, so only these are released.
_CELL_METADATA = {"nbgrader", "deletable", "editable", "tags", "jupyter", "slideshow"}
_NOTEBOOK_METADATA = {"kernelspec", "language_info"}


@dataclass(frozen=True)
class Delimiters:
    solution: tuple[str, str]
    hidden: tuple[str, str]
    scheme: tuple[str, str]
    code_stub: str


@dataclass(frozen=True)
class Forms:
    """The three lists run in step: the same index is the same cell."""

    solved: list[Cell]
    tested: list[Cell]
    """Solutions and marking schemes cleared, hidden tests still in place."""
    released: dict[str, Any]
    delimiters: Delimiters


def nbgrader_of(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def split_region(source: str, delimiters: tuple[str, str]) -> tuple[str, str]:
    """The text inside the delimited regions, and the text outside them."""
    inside: list[str] = []
    outside: list[str] = []
    lines = outside
    for line in source.split("\n"):
        if delimiters[0] in line:
            lines = inside
        elif delimiters[1] in line:
            lines = outside
        else:
            lines.append(line)
    return "\n".join(inside), "\n".join(outside)


def read_forms(course: Course, path: Path) -> Forms:
    try:
        # Headers, footers and test templates are named relative to the course.
        with contextlib.chdir(course.root):
            return _convert(course, path)
    except SchemaMismatchError as error:
        advice = "Back up the course, then run `nbgrader update source`."
        raise FitmarkError(f"{path.name} has another version's metadata. {advice}") from error
    except FitmarkError:
        raise
    except Exception as error:
        cause = error.__context__ if "failed to validate" in str(error) else error
        raise FitmarkError(f"Fix {path.name}, which cannot be released: {cause}") from error


def _convert(course: Course, path: Path) -> Forms:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise FitmarkError(f"{path.name} is in {language}. fitmark marks only Python notebooks.")
    for cell in notebook.cells:
        # The author may have begun from a released notebook.
        cell.source = without_stamp(cell.source)
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"notebook": path.stem}}

    def apply(*steps: Any) -> dict[str, Any]:
        for step in steps:
            if step.enabled:
                step.preprocess(notebook, resources)
        return json.loads(json.dumps(notebook))

    def make(name: str, **options: Any) -> Any:
        return getattr(preprocessors, name)(config=course.config, **options)

    solutions, hidden = make("ClearSolutions"), make("ClearHiddenTests")
    # A scheme belongs with any hand-marked answer, not only with nbgrader's task cells.
    schemes = make("ClearMarkScheme", enforce_metadata=False)
    apply(*map(make, ["IncludeHeaderFooter", "InstantiateTests", "LockCells", "ClearOutput"]))
    _give_ids(notebook)
    solved = apply(make("CheckCellMetadata"))
    tested = apply(schemes, solutions, make("ComputeChecksums"))
    released = apply(hidden, make("ComputeChecksums"))
    _drop_editor_data(released)
    _record_wording(released)
    delimiters = Delimiters(
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (hidden.begin_test_delimeter, hidden.end_test_delimeter),
        (schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
        solutions.code_stub["python"],
    )
    return Forms(solved["cells"], tested["cells"], released, delimiters)


def _give_ids(notebook: nbformat.NotebookNode) -> None:
    """Older notebooks have no cell ids. Derived ones are the same at every release."""
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        name = cell.get("id") or digest(nbgrader_of(cell).get("grade_id") or cell.source)[:8]
        cell["id"] = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def _drop_editor_data(notebook: dict[str, Any]) -> None:
    notebook["metadata"] = _only(notebook["metadata"], _NOTEBOOK_METADATA)
    for cell in notebook["cells"]:
        cell["metadata"] = _only(cell["metadata"], _CELL_METADATA)
        # A picture that only the solution showed would otherwise travel with the cell.
        attachments = cell.pop("attachments", {})
        if attachments and "attachment:" in cell["source"]:
            text = unquote(cell["source"])
            cell["attachments"] = {k: v for k, v in attachments.items() if unquote(k) in text}


def _record_wording(notebook: dict[str, Any]) -> None:
    """So that a cell which is reworded later is not taken for a student's typing."""
    for cell in notebook["cells"]:
        if not nbgrader_of(cell).get("solution"):
            cell["metadata"][ISSUED_KEY] = issued_record(cell["source"])


def _only(mapping: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name in names}
