"""Looks through a release for solutions, keys and marking schemes."""

import html
import io
import json
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.handout import installed_tools
from fitmark.assignments.releases import TOOLS
from fitmark.assignments.source import nbgrader_of, split_region

# One shorter solution, such as `p = odds / (1 + odds)`, may fairly appear in a worked example.
_DISTINCTIVE = 60
_SHORTEST = 8
_DEEPEST_ZIP = 3
_PDF_HEADER = 1024
_UNREADABLE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)
_MARKER = re.compile(
    r"(#|==)\s*(BEGIN|END)[ _-]*(SOLUTION|HIDDEN[ _-]*TEST|MARK(ING)?[ _-]*SCHEME)"
    r"|\bkey\.expect\s*\(|^\s*(from|import) fitmark\b",
    re.I | re.M,
)


def find_leaks(assignment: Assignment) -> Iterator[str]:
    if unlisted := assignment.contents.unlisted:
        heading = json.dumps(assignment.name, ensure_ascii=False)
        yield (
            f"No notebook uses {', '.join(unlisted)} in what students are given. Move what they "
            "should not see out of the assignment's folder. List the rest in fitmark.toml, under "
            f'[assignments.{heading}], as in files = ["notes.pdf"].'
        )
    secrets = {secret: what for each in assignment.all_notebooks for what, secret in _secrets(each)}
    for name, text, is_lesson in _released_texts(assignment):
        if marker := _MARKER.search(text):
            yield (
                f'{name} would be released with "{marker[0].strip()}" in it. Check the spelling '
                "of the BEGIN and END lines, or move the file out of the assignment's folder."
            )
            continue
        squeezed = _squeezed(text)
        held = [secret for secret in secrets if secret in squeezed]
        if is_lesson:
            # It may work through the code that a later question asks for, or show a hidden check.
            held = [s for s in held if len(s) >= _DISTINCTIVE and "solution of" not in secrets[s]]
        if held and sum(map(len, held)) >= min(_DISTINCTIVE, len(squeezed) / 2):
            what = " and the ".join(secrets[secret] for secret in held[:3])
            yield f"{name} would give away the {what}. Take it out of the release."


def holds_solutions(assignment: Assignment, text: str) -> bool:
    squeezed = _squeezed(_unescaped(text))
    secrets = (secret for each in assignment.all_notebooks for _, secret in _secrets(each))
    return any(secret in squeezed for secret in secrets if len(secret) >= _DISTINCTIVE)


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
            if len(secret := _squeezed(text)) >= _SHORTEST:
                name = nbgrader_of(cell).get("grade_id") or notebook.place_of(index)
                yield f"{what} of {name}", secret


def _released_texts(assignment: Assignment) -> Iterator[tuple[str, str, bool]]:
    """Each with its name, and whether it is part of a notebook with questions."""
    for notebook in assignment.all_notebooks:
        if not notebook.questions:
            yield f"{notebook.name}.ipynb", "\n".join(c["source"] for c in notebook.cells), False
        for index, cell in enumerate(notebook.cells):
            name = notebook.place_of(index)
            if notebook.questions:
                yield name, cell["source"], True
            yield f"{name}, in its metadata,", _unescaped(repr(cell["metadata"])), False
    for name, content in assignment.handed_files.items():
        if name != TOOLS or content != installed_tools():
            yield from ((where, text, False) for where, text in _texts_in(name, content))


def _texts_in(name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Word and PowerPoint files are zips too. What does not open, students cannot open either."""
    if depth < _DEEPEST_ZIP and (members := _members(content)):
        for member, inside in members:
            yield from _texts_in(f"{member} in {name}", inside, depth + 1)
    elif b"%PDF" in content[:_PDF_HEADER] and (text := _pdf_text(content)):
        yield name, text
    else:
        yield name, _unescaped(content.replace(b"\0", b"").decode(errors="ignore"))


def _members(content: bytes) -> Iterator[tuple[str, bytes]] | None:
    def read(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
        for member in archive.namelist():
            with suppress(*_UNREADABLE):
                yield member, archive.read(member)

    try:
        return read(zipfile.ZipFile(io.BytesIO(content)))
    except _UNREADABLE:
        return None


def _pdf_text(content: bytes) -> str:
    """A damaged page does not keep a reader from the others."""
    import pypdfium2

    texts = []
    with suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(content)) as document:
        for number in range(len(document)):
            with suppress(pypdfium2.PdfiumError), closing(document[number]) as page:
                texts.append(page.get_textpage().get_text_range())
    return "\n".join(texts)


def _unescaped(text: str) -> str:
    """Copies of a notebook are usually JSON or HTML."""
    if re.search(r"</(span|div|[aw]:t)>", text):
        text = html.unescape(re.sub(r"<[^<>]*>", "", text))
    return text.replace("\\n", "\n")


def _squeezed(text: str) -> str:
    """A PDF may hold "fi" as one letter, and draw an underscore as a line."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text))
