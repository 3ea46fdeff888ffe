"""What students and their editors do to a notebook.

A mangler takes a completed nbformat 4 notebook whose sources are strings, and a random.Random, and
changes the notebook in place. None removes an answer, so the student still deserves their marks.

    notebook, applied = mangle(completed, random.Random(1), count=3)

After any one of HARMLESS the marks must be the same, with no review. After anything else they must
be the same or come with a review.
"""

import copy
import json
import re

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def new_cell(source, cell_type="code"):
    cell = {"cell_type": cell_type, "metadata": {}, "source": source}
    return cell | ({"outputs": [], "execution_count": None} if cell_type == "code" else {})


def role(cell):
    tags = cell["metadata"].get("nbgrader", {})
    if tags.get("solution"):
        return "answer"
    return "test" if tags.get("grade") else "locked" if tags.get("locked") else "plain"


def _on(*roles, cell_type=None):
    """Turn f(cells, at, rng) into a mangler that picks one cell of the given kind."""

    def decorate(change):
        def mangler(notebook, rng):
            cells = notebook["cells"]
            places = [
                at
                for at, cell in enumerate(cells)
                if role(cell) in roles and cell_type in (None, cell["cell_type"])
                if cell["source"] not in (STUB, "YOUR ANSWER HERE")
                # Once a cell holds the student's work, it is no longer one to delete or move.
                if not cell["metadata"].get("holds_work")
            ]
            if places:
                change(cells, rng.choice(places), rng)

        mangler.__name__ = change.__name__
        return mangler

    return decorate


def _pasted(cell, rng):
    return copy.deepcopy(cell) | ({"id": f"{rng.getrandbits(32):08x}"} if "id" in cell else {})


def _take_answer(cell):
    source = cell["source"]
    cell["source"] = STUB if cell["cell_type"] == "code" else "YOUR ANSWER HERE"
    return source


def _next(cells, at, wanted):
    return next((i for i in range(at + 1, len(cells)) if role(cells[i]) == wanted), None)


def _own_test(cells, at):
    return at + 1 if at + 1 < len(cells) and role(cells[at + 1]) == "test" else None


@_on("answer", "test")
def paste_twice(cells, at, rng):
    # Running a line such as x = 2 * x twice is not harmless. paste_anywhere covers that.
    if not re.search(r"(?m)^(\S+) (= .*\1|[-+*/]=)|\.append", cells[at]["source"]):
        cells.insert(at + rng.randint(0, 1), _pasted(cells[at], rng))


@_on("answer", cell_type="code")
def paste_stub(cells, at, rng):
    cells.insert(at + rng.randint(0, 1), _pasted(cells[at], rng) | {"source": STUB})


@_on("answer", "test", "locked")
def paste_anywhere(cells, at, rng):
    cells.insert(rng.randint(0, len(cells)), _pasted(cells[at], rng))


@_on("test", "locked")
def delete_given(cells, at, rng):
    del cells[at]


@_on("plain", cell_type="markdown")
def delete_prompt(cells, at, rng):
    if cells[at]["source"].startswith("#"):
        del cells[at]


@_on("test")
def move_test(cells, at, rng):
    cell = cells.pop(at)
    cells.insert(rng.randint(0, len(cells)), cell)


def move_any_cell(notebook, rng):
    cells = notebook["cells"]
    cell = cells.pop(rng.randrange(len(cells)))
    cells.insert(rng.randint(0, len(cells)), cell)


@_on("answer")
def answer_in_new_cell(cells, at, rng):
    cells.insert(at + 1, new_cell(_take_answer(cells[at]), cells[at]["cell_type"]))


@_on("answer")
def answer_replaces_stub_cell(cells, at, rng):
    cells[at] = new_cell(cells[at]["source"], cells[at]["cell_type"])


@_on("answer", cell_type="code")
def answer_below_check(cells, at, rng):
    if test := _own_test(cells, at):
        cells.insert(test + 1, new_cell(_take_answer(cells[at])))


@_on("answer", cell_type="code")
def answer_in_check(cells, at, rng):
    if test := _own_test(cells, at):
        parts = [_take_answer(cells[at]), cells[test]["source"]]
        cells[test]["source"] = "\n".join(rng.sample(parts, 2))
        cells[test]["metadata"]["holds_work"] = True


@_on("answer", cell_type="markdown")
def answer_in_prompt(cells, at, rng):
    prompt = cells[at - 1]
    if at and prompt["cell_type"] == "markdown" and role(prompt) != "answer":
        prompt["source"] += "\n\n" + _take_answer(cells[at])
        prompt["metadata"]["holds_work"] = True


@_on("answer", cell_type="code")
def answer_in_copy_of_another(cells, at, rng):
    later = _next(cells, at, "answer")
    if later and cells[later]["cell_type"] == "code":
        reused = _pasted(cells[at], rng) | {"source": _take_answer(cells[later])}
        cells[later : later + 1] = rng.choice([[reused], [cells[later], reused]])


@_on("answer", cell_type="code")
def leave_raise(cells, at, rng):
    cells[at]["source"] = "\n".join(rng.sample([STUB, cells[at]["source"]], 2))


@_on("answer", "locked", cell_type="code")
def split(cells, at, rng):
    source = cells[at]["source"]
    cuts = [found.start() for found in re.finditer(r"\n(?=\w+ = )", source)]
    if cuts:
        cut = rng.choice(cuts)
        first = rng.choice([_pasted(cells[at], rng), new_cell("")]) | {"source": source[:cut]}
        cells[at]["source"] = source[cut + 1 :]
        cells.insert(at, first)


@_on("answer", cell_type="code")
def merge_with_check(cells, at, rng):
    if test := _own_test(cells, at):
        merged = rng.choice([cells[at], cells[test]])
        merged["source"] = cells[at]["source"] + "\n\n" + cells[test]["source"]
        merged["metadata"]["holds_work"] = True
        cells[at : test + 1] = [merged]


def merge_several(notebook, rng):
    cells = notebook["cells"]
    start = rng.randrange(len(cells))
    run = cells[start : start + rng.randint(2, 5)]
    merged = rng.choice(run)
    merged["source"] = "\n\n".join(cell["source"] for cell in run)
    merged["metadata"]["holds_work"] = True
    cells[start : start + len(run)] = [merged]


@_on("answer", "test", "locked")
def retype(cells, at, rng):
    kinds = [kind for kind in ("code", "markdown", "raw") if kind != cells[at]["cell_type"]]
    kept = {key: cells[at][key] for key in ("id", "metadata") if key in cells[at]}
    cells[at] = new_cell(cells[at]["source"], rng.choice(kinds)) | kept


def add_scratch(notebook, rng):
    cell = rng.choice(
        [new_cell("scratch = 1 + 1"), new_cell(""), new_cell("Ask about this.", "markdown")]
    )
    notebook["cells"].insert(rng.randint(0, len(notebook["cells"])), cell)


def strip_metadata(notebook, rng):
    for cell in notebook["cells"]:
        cell["metadata"].pop("nbgrader", None)


def strip_ids(notebook, rng):
    notebook["nbformat_minor"] = rng.randint(0, 5)
    for cell in notebook["cells"]:
        cell.pop("id", None)
        cell["metadata"].pop("id", None)


def strip_everything(notebook, rng):
    strip_metadata(notebook, rng)
    strip_ids(notebook, rng)


def old_nbgrader_schema(notebook, rng):
    for cell in notebook["cells"]:
        for key in ("schema_version", "task", "cell_type", "checksum"):
            cell["metadata"].get("nbgrader", {}).pop(key, None)


def colab(notebook, rng):
    notebook["metadata"] |= {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    for cell in notebook["cells"]:
        cell["metadata"]["id"] = cell.pop("id", f"{rng.getrandbits(48):012x}")
    badge = '<a href="https://example.org"><img src="colab-badge.svg" alt="Open In Colab"/></a>'
    notebook["cells"].insert(
        0, new_cell(badge, "markdown") | {"metadata": {"id": "view-in-github"}}
    )


def deepnote(notebook, rng):
    notebook["metadata"] = {"deepnote_notebook_id": "1"}
    for cell in notebook["cells"]:
        cell.pop("id", None)
        cell["block_group"] = cell["metadata"]["cell_id"] = f"{rng.getrandbits(64):x}"
        cell["execution_count"] = None
    footer = "<a href='https://deepnote.com?utm_source=created-in-deepnote-cell'>Deepnote</a>"
    notebook["cells"].append(new_cell(footer, "markdown"))


def kaggle(notebook, rng):
    strip_ids(notebook, rng)
    for cell in notebook["cells"]:
        cell["metadata"] |= {"trusted": True, "execution": {}}


def cocalc(notebook, rng):
    notebook["nbformat_minor"] = 4
    notebook["metadata"]["kernelspec"] = {}
    for cell in notebook["cells"]:
        cell |= {"id": f"{rng.getrandbits(24):06x}", "execution_count": 0}
        cell["metadata"]["collapsed"] = False


def vs_code(notebook, rng):
    notebook["metadata"] |= {"orig_nbformat": 4, "vscode": {"interpreter": {"hash": "0"}}}
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [{"output_type": "display_data", "data": {}, "transient": {}}]


EDITORS = [colab, deepnote, kaggle, cocalc, vs_code, old_nbgrader_schema]
HARMLESS = [
    *EDITORS,
    add_scratch,
    answer_below_check,
    answer_in_check,
    answer_in_copy_of_another,
    answer_in_new_cell,
    answer_in_prompt,
    answer_replaces_stub_cell,
    delete_given,
    delete_prompt,
    leave_raise,
    merge_with_check,
    move_test,
    paste_stub,
    paste_twice,
    retype,
    split,
    strip_everything,
    strip_ids,
    strip_metadata,
]
MANGLERS = [*HARMLESS, merge_several, move_any_cell, paste_anywhere]


def mangle(notebook, rng, count=3, manglers=MANGLERS):
    """A mangled copy, and the names of what was done to it."""
    notebook = copy.deepcopy(notebook)
    applied = rng.choices(manglers, k=count)
    for mangler in applied:
        mangler(notebook, rng)
    for cell in notebook["cells"]:
        cell["metadata"].pop("holds_work", None)
    return notebook, [mangler.__name__ for mangler in applied]


def as_version_3(notebook):
    cells = []
    for cell in notebook["cells"]:
        key = "input" if cell["cell_type"] == "code" else "source"
        cells.append(
            {name: cell[name] for name in ("cell_type", "metadata")} | {key: cell["source"]}
        )
    return {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}


def saved(notebook, rng):
    """The bytes of the file, in one of the ways that editors write it."""
    notebook = copy.deepcopy(notebook)
    newline = rng.choice(["\n", "\n", "\r\n"])
    if rng.random() < 0.5:
        for cell in notebook["cells"]:
            cell["source"] = cell["source"].replace("\n", newline).splitlines(keepends=True)
    if rng.random() < 0.1:
        notebook = as_version_3(notebook)
    text = json.dumps(notebook, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
    return text.replace("\n", newline).encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
