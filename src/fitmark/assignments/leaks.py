"""Looks through a release for solutions, keys and marking schemes."""

import html
import io
import json
import re
import zipfile
from collections.abc import Iterator

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.handout import installed_tools
from fitmark.assignments.releases import TOOLS
from fitmark.assignments.source import nbgrader_of, split_region

# Shorter text, such as `p = odds / (1 + odds)`, may fairly appear in a worked example.
_DISTINCTIVE = 60
_MARKER = re.compile(
    r"(#|==)\s*(BEGIN|END)[ _-]*(SOLUTION|HIDDEN[ _-]*TEST|MARK(ING)?[ _-]*SCHEME)"
    r"|\bkey\.expect\s*\(|^\s*(from|import) fitmark\b",
    re.I | re.M,
)


def find_leaks(assignment: Assignment) -> Iterator[str]:
    if unlisted := assignment.contents.unlisted:
        heading = json.dumps(assignment.name, ensure_ascii=False)
        yield (
            f"No notebook uses {', '.join(unlisted)}. Move what students should not see out of the "
            f"assignment's folder. List the rest in fitmark.toml, under [assignments.{heading}], "
            'as in files = ["notes.pdf"].'
        )
    secrets = [secret for each in assignment.all_notebooks for secret in _secrets(each)]
    for name, text, is_lesson in _released_texts(assignment):
        if marker := _MARKER.search(text):
            yield (
                f'{name} would be released with "{marker[0].strip()}" in it. Check the spelling '
                "of the BEGIN and END lines, or move the file out of the assignment's folder."
            )
            continue
        squeezed = _squeezed(text)
        for what, secret in secrets:
            # A lesson may work through the very code that a later question asks for again.
            if secret in squeezed and not (is_lesson and what.startswith("solution")):
                yield f"{name} would give away the {what}. Take it out of the release."
                break


def holds_solutions(assignment: Assignment, text: str) -> bool:
    squeezed = _squeezed(_unescaped(text))
    secrets = (secret for each in assignment.all_notebooks for secret in _secrets(each))
    return any(secret in squeezed for _, secret in secrets)


def _secrets(notebook: Notebook) -> Iterator[tuple[str, str]]:
    marks = notebook.forms.delimiters
    for index, cell in enumerate(notebook.forms.solved):
        scheme, rest = split_region(cell["source"], marks.scheme)
        solution = split_region(rest, marks.solution)[0]
        regions = {
            "solution": solution or (rest if notebook.is_answer(index) else ""),
            "hidden test": split_region(rest, marks.hidden)[0],
            "marking scheme": scheme,
        }
        for what, text in regions.items():
            if len(secret := _squeezed(text)) >= _DISTINCTIVE:
                name = nbgrader_of(cell).get("grade_id") or notebook.place_of(index)
                yield f"{what} of {name}", secret


def _released_texts(assignment: Assignment) -> Iterator[tuple[str, str, bool]]:
    for notebook in assignment.all_notebooks:
        for index, cell in enumerate(notebook.cells):
            name = notebook.place_of(index)
            yield name, cell["source"], bool(notebook.questions)
            yield f"{name}, in its metadata,", _unescaped(repr(cell["metadata"])), False
    for name, content in assignment.handed_files.items():
        if name == TOOLS and content == installed_tools():
            continue
        yield name, _unescaped(content.decode(errors="ignore")), False
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.namelist():
                    text = archive.read(member).decode(errors="ignore")
                    yield f"{member} in {name}", _unescaped(text), False


def _unescaped(text: str) -> str:
    """Copies of a notebook are usually JSON or HTML."""
    if re.search(r"</(span|div|w:t)>", text):
        text = html.unescape(re.sub(r"<[^<>]*>", "", text))
    return text.replace("\\n", "\n")


def _squeezed(text: str) -> str:
    return re.sub(r"\W+", "", text)
