"""From a submission's folder to notebooks that are ready to run."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from fitmark.results import Note
from fitmark.stamps import Stamp
from fitmark.submissions.alignment import aligned_cells
from fitmark.submissions.choosing import candidates, choose
from fitmark.submissions.layout import Layout
from fitmark.submissions.limits import Refused
from fitmark.submissions.paths import listed, quoted
from fitmark.submissions.recognition import Kind
from fitmark.submissions.saved import Saved
from fitmark.submissions.structure import Structure, read_release
from fitmark.submissions.submission import Submission
from fitmark.submissions.unpacking import NotebookFile, Unpacked, files_beside, unpack

_OTHER_ARCHIVE = re.compile(r"\.(7z|rar|tar|tgz|tar\.\w+)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|html?|docx?|odt|pages|7z|rar|tar|tgz|tar\.\w+)$", re.IGNORECASE)
_HAND_IN = "Hand in the assignment's notebook as an .ipynb file."
_MOST_CAUSES = 3


def read_submission(
    folder: Path,
    released: Mapping[str, dict[str, Any]],
    is_other: Callable[[Stamp], bool] = lambda stamp: False,
) -> Submission:
    """Read submitted/<student>/<assignment>/ against the released notebooks, by name.

    `is_other` says whether a notebook with that stamp was released for another assignment.
    Bad input never raises: it gives a Submission with a `failure`.
    """
    releases = {name: read_release(notebook) for name, notebook in released.items()}
    try:
        return _read(_without_others(unpack(folder), is_other), releases, released)
    except Refused as refusal:
        return Submission(failure=str(refusal))
    except Exception as error:
        # One student's file must not stop the class from being marked.
        logging.getLogger(__name__).exception("Could not read %s", folder)
        return Submission(failure=f"A fault in fitmark stopped this being read: {error!r}")


def _without_others(contents: Unpacked, is_other: Callable[[Stamp], bool]) -> Unpacked:
    for notebook in list(contents.notebooks):
        if (stamp := notebook.stamp) and is_other(stamp):
            contents.notebooks.remove(notebook)
            contents.for_others[notebook.path] = stamp.assignment
    return contents


def _read(
    contents: Unpacked, releases: Mapping[str, Structure], released: Mapping[str, dict[str, Any]]
) -> Submission:
    versions, others = candidates(contents.notebooks, releases)
    chosen = {name: choose(name, found) for name, found in versions.items() if found}
    as_saved = {
        f"{name}.ipynb": _as_file(chosen[name][0].notebook if name in chosen else None, notebook)
        for name, notebook in released.items()
    }
    for name in [name for name in chosen if releases[name].is_for_reading]:
        candidate, _ = chosen.pop(name)
        others |= {candidate.notebook.path: "unrelated"} if candidate.work else {}
    releases = {name: each for name, each in releases.items() if not each.is_for_reading}
    any_work = any(candidate.work for candidate, _ in chosen.values())
    if not chosen or (contents.unreadable and not any_work):
        raise Refused(_why_nothing(contents, others))

    notebooks, notes = {}, []
    for name, release in releases.items():
        file = quoted(f"{name}.ipynb")
        if name in chosen:
            candidate, choice = chosen[name]
            layout = candidate.layout
            notes += choice
            if not candidate.work:
                notes.append(_blank(candidate.notebook.path, contents, others))
        else:
            layout = Layout([], release)
            layout.pieces = [layout.as_released(index) for index in range(len(release.cells))]
            notes.append(Note(f"{file} was not handed in, so it counts as blank.", review=True))
        notebooks[name] = aligned_cells(layout)
        where = f"In {file}: " if len(releases) > 1 else ""
        notes += [replace(note, text=where + note.text) for note in layout.notes()]
    for cause in contents.unreadable[:_MOST_CAUSES]:
        notes.append(Note(f"{cause} It was not marked.", review=True))
    for cause in contents.left_out[:_MOST_CAUSES]:
        notes.append(Note(f"{cause} The notebook was run without it.", review=True))

    ours = {version.notebook.path for found in versions.values() for version in found}
    files = {path: data for path, data in contents.files.items() if path not in ours}
    marked = [candidate.notebook.path for candidate, _ in chosen.values()]
    return Submission(
        notebooks,
        files_beside(marked, files),
        tuple(notes),
        has_work=any_work,
        saved={n: _saved(chosen[n][0].notebook) if n in chosen else Saved() for n in releases},
        text="\n".join(candidate.notebook.text for candidate, _ in chosen.values()),
        notebook_files=as_saved,
    )


def _saved(notebook: NotebookFile) -> Saved:
    return replace(notebook.saved, release=notebook.stamp.release if notebook.stamp else "")


def _as_file(notebook: NotebookFile | None, released: dict[str, Any]) -> bytes:
    """For code that opens a notebook, or runs it. One that Jupyter would refuse is rewritten."""
    if notebook is None:
        return msgspec.json.encode(released)
    if notebook.is_whole and notebook.opening.startswith(b"{") and notebook.opening[1]:
        return notebook.opening
    unrun: dict[str, Any] = {"outputs": [], "execution_count": None}
    cells = [
        {"cell_type": cell.cell_type, "source": cell.source, "metadata": {}}
        | (unrun if cell.cell_type == "code" else {})
        for cell in notebook.cells
    ]
    return msgspec.json.encode(released | {"cells": cells, "nbformat_minor": 4})


def _blank(path: str, contents: Unpacked, others: Mapping[str, Kind]) -> Note:
    documents = filter(_DOCUMENT.search, (member.path for member in contents.members))
    elsewhere = [*others, *contents.for_others, *documents]
    if elsewhere:
        return Note(f"{quoted(path)} holds no work. It may be in {listed(elsewhere)}.", True)
    return Note(f"{quoted(path)} holds no work. It may not have been saved.")


def _why_nothing(contents: Unpacked, others: Mapping[str, Kind]) -> str:
    causes = list(contents.unreadable)
    for path, name in contents.for_others.items():
        causes.append(f"{quoted(path)} is the notebook of another assignment, {quoted(name)}.")
    languages = {each.path: each.saved.language for each in contents.notebooks}
    for path, kind in others.items():
        if languages[path]:
            causes.append(f"{quoted(path)} is in {languages[path]}, not Python.")
        elif kind == "another":
            causes.append(f"{quoted(path)} is the notebook of another assignment.")
        else:
            causes.append(f"{quoted(path)} has none of this assignment's questions or variables.")
    paths = [member.path for member in contents.members]
    if not causes and (archives := list(filter(_OTHER_ARCHIVE.search, paths))):
        causes.append(f"{quoted(archives[0])} is an archive other than a zip, so was not opened.")
    if not causes:
        only = f"There is no notebook, only {listed(paths)}."
        causes = [only, *contents.left_out] if paths else ["The submission holds no files."]
    return " ".join([*causes[:_MOST_CAUSES], _HAND_IN])
