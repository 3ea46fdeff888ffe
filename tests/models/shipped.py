"""Sits a shipped assignment in this process, as its solutions do but for some edits."""

import contextlib
import io
import json
import re
import warnings
from functools import cache
from pathlib import Path

import coursetools
from fitmark.answers import TABLES, TableWatch, capture_named, note_fits
from fitmark.key.loading import load_key
from fitmark.marking import CodeCell, Response, mark

SOURCE = Path(__file__).parents[2] / "source"
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS\n(.*?)### END", re.S)


@cache
def variants(number):
    (folder,) = SOURCE.glob(f"{number}-*")
    pool = json.loads((folder / "variants.json").read_text(encoding="utf-8"))
    draws = dict.fromkeys(coursetools.variant_number(pool, str(id)) for id in range(1000))
    return [coursetools.Variant(pool, draw, folder) for draw in draws]


@cache
def assignment(number):
    """Its code cells less those that draw or show, each with its question if it is a test."""
    (path,) = SOURCE.glob(f"{number}-*/*.ipynb")
    cells, regions = [], {}
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        source, grading = "".join(cell["source"]), cell["metadata"].get("nbgrader", {})
        if cell["cell_type"] != "code":
            continue
        if hidden := HIDDEN.search(source):
            regions[grading["grade_id"]] = hidden[1]
            cells.append((grading["grade_id"], ""))
        elif "my_variant" in source:
            cells.append((None, source.replace("my = my_variant(STUDENT_ID)", "")))
        elif not re.search(r"plt\.|\.plot|my\.say", source):
            cells.append((None, re.sub(r"print\(\w+\.summary\(\)\)", "", source)))
    my = variants(number)[0]
    return cells, load_key(regions, my.data, {"my": my}), my


def lost(number, *edits, after_setup=""):
    """What each answer that lacks full marks is called: its mistake, or else its outcome."""
    note_fits()
    cells, key, my = assignment(number)
    changes = dict(zip(edits[::2], edits[1::2], strict=True))
    assert all(any(old in source for _, source in cells) for old in changes)
    names, watch, responses, ran = {"my": my}, TableWatch(), [], []
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        for question, source in cells:
            if question is None:
                for old, new in changes.items():
                    source = source.replace(old, new)
                given = CodeCell(source, own="BEGIN SOLUTION" in source)
                for cell in [given, *[CodeCell(after_setup)] * ("import check" in source)]:
                    exec(cell.source, names)
                    ran.append(cell)
                continue
            wanted = key.variables(question)
            answers = capture_named(set(wanted) - {TABLES}, names)
            answers |= {TABLES: watch.capture(names)} if TABLES in wanted else {}
            responses.append(Response(question, json.loads(json.dumps(answers)), tuple(ran)))
            ran = []
    parts = [part for verdict in mark(key, responses).values() for part in verdict.parts]
    return {part.variable: part.mistake or part.outcome for part in parts if part.credit != 1}
