"""Writes a draft's sections as an ordinary nbgrader notebook."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from traitlets.config import Config

from fitmark.calculation.worked_solution import in_words
from fitmark.course.drafting.exercise import DraftSection, Exercise
from fitmark.course.drafting.fit_questions import CALLS
from fitmark.course.drafting.quoting import literal, span
from fitmark.course.drafting.study import Study

_KERNEL = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_RULES = """\
**How to work.** Type your student id in the first code cell and run the cells in order. The id \
gives you your own {own}, so your answers will differ from your neighbour's. Store each answer \
under the name that the question gives. The check below it says only whether the answer is there \
and has the right form: its value is marked after you hand in. If a slip in one answer carries \
into later ones, you lose marks for it once.

**Rounding.** You need not round at all. If you do, keep at least four significant digits and at \
least two decimal places. You may copy a number from `summary()` if it shows three significant \
digits or more, and give p-values to three decimal places. Give probabilities as proportions, \
between 0 and 1.

**By hand** means writing the formula yourself, with Python as your calculator: `np.exp`, `np.log` \
and the coefficients in `.params` are all fine. An answer taken from `predict()` earns nothing in \
those questions, though you are welcome to use it to check your arithmetic."""
_IMPORTS = {
    "plt": "import matplotlib.pyplot as plt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "patsy": "import patsy",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "stats": "from scipy import stats",
}
_REGIONS = {
    "SOLUTION": ("ClearSolutions", "solution"),
    "HIDDEN TESTS": ("ClearHiddenTests", "test"),
    "MARK SCHEME": ("ClearMarkScheme", "mark_scheme"),
}
_MOST_LEVELS = 12


def notebook_of(
    study: Study, sections: Sequence[DraftSection], rows: int, config: Config
) -> NotebookNode:
    title = re.sub("^an? ", "", study.reference.setup.title)
    predictors = in_words(list(map(span, study.fit.variables)))
    sampled = rows < len(study.table)
    cells = [
        new_markdown_cell(
            f"# {title[0].upper()}{title[1:]}: {study.name.replace('_', ' ')}\n\n"
            f"How does {span(study.outcome)} vary with {predictors}? You will fit "
            f"{study.reference.setup.title}, put a coefficient into words, go by hand from the "
            "coefficients to a prediction, and explain what you have found.\n\n"
            + _RULES.format(own="rows of the data and your own values" if sampled else "values")
        ),
        new_code_cell('STUDENT_ID = ""  # Type your student id between the quotes.'),
        _marked(new_code_cell(_set_up(study, sections)), "setup", locked=True),
        new_markdown_cell(_data(study, rows)),
    ]
    number = 0
    for section in sections:
        cells += [new_markdown_cell(section.lesson)] * bool(section.lesson and section.exercises)
        for exercise in section.exercises:
            number += 1
            cells.append(new_markdown_cell(f"### {number}. {exercise.title}\n\n{exercise.prompt}"))
            cells += _cells(exercise, config)
    cells.append(
        new_markdown_cell(
            "Before you hand in, restart the kernel, run all the cells, and make sure that every "
            "check shows a tick."
        )
    )
    for at, cell in enumerate(cells):
        cell["id"] = cell.metadata.get("nbgrader", {}).get("grade_id", f"text-{at}")
    return new_notebook(cells=cells, metadata=_KERNEL)


def _set_up(study: Study, sections: Sequence[DraftSection]) -> str:
    code = "\n".join(each.solution for section in sections for each in section.exercises)
    code += "np. pd. sm. smf. stats."
    lines = [line for name, line in _IMPORTS.items() if re.search(rf"\b{name}\.", code)]
    lines += filter(None, [CALLS[study.family][1]])
    lines += ["", "from coursetools import check, my_variant", ""]
    if "$" in literal([*study.categories, *(x for n in study.factors for x in study.levels(n))]):
        lines += ['plt.rcParams["text.parse_math"] = False  # A $ in a label is not maths.']
    lines += ["my = my_variant(STUDENT_ID)", f"data = my.data({literal(study.name)})"]
    lines += [f"categories = {literal(study.categories)}"] * bool(study.categories)
    return "\n".join([*lines, "data.head()"])


def _data(study: Study, rows: int) -> str:
    total, request = len(study.table), study.request
    whose = f"your own {rows:,} of the {total:,} rows" if rows < total else f"{total:,} rows"
    lines = [
        "## The data\n",
        f"`data` holds {whose} from {span(request.data.name)}. Use all of your rows throughout.\n",
        "| Column | What it holds |\n|---|---|",
    ]
    names = [*study.outcomes, *study.fit.variables, request.exposure, request.groups]
    for name in dict.fromkeys(filter(None, names)):
        levels = study.categories if name == study.outcome else []
        levels = levels or study.levels(name)
        if name == request.groups or (isinstance(levels[0], str) and len(levels) > _MOST_LEVELS):
            holds = f"{len(levels):,} different labels"
        elif study.is_continuous(name) and not (study.categories and name == study.outcome):
            holds = f"From {levels[0]:,.6g} to {levels[-1]:,.6g}"
        else:
            holds = in_words(list(map(span, levels)), "or")
        holds = (
            study.meanings[name] + f". {holds}" * (levels != [0, 1])
            if name in study.meanings
            else holds
        )
        lines.append("| {} | {} |".format(span(name), holds.replace("|", r"\|")))
    return "\n".join(lines)


def _cells(exercise: Exercise, config: Config) -> Iterator[NotebookNode]:
    def region(name: str, text: str) -> str:
        step, option = _REGIONS[name]
        begin, end = (
            config[step].get(f"{side}_{option}_delimeter", f"{side.upper()} {name}")
            for side in ("begin", "end")
        )
        if exercise.written:
            return f"=== {begin} ===\n\n{text}\n\n=== {end} ==="
        return f"### {begin}\n{text}\n### {end}"

    name, points = exercise.id, exercise.points
    if exercise.say:
        yield _marked(
            new_code_cell(f"my.say({literal(exercise.say)})"), f"{name}-values", locked=True
        )
    if exercise.scheme:
        new, gap = (new_markdown_cell, "\n\n") if exercise.written else (new_code_cell, "\n")
        source = (
            region("SOLUTION", exercise.solution) + gap + region("MARK SCHEME", exercise.scheme)
        )
        yield _marked(new(source), name, solution=True, grade=True, points=points)
        return
    shown = "" if exercise.check.startswith("check.model") else "\n" + ", ".join(exercise.keys)
    answer = new_code_cell(region("SOLUTION", exercise.solution + shown))
    yield _marked(answer, f"{name}-answer", solution=True)
    check = exercise.check or f"check.number({', '.join(map(literal, exercise.keys))})"
    hidden = region("HIDDEN TESTS", f"from fitmark import key\n\n{exercise.key}")
    yield _marked(new_code_cell(f"{check}\n{hidden}"), name, grade=True, locked=True, points=points)


def _marked(cell: NotebookNode, name: str, **flags: Any) -> NotebookNode:
    off = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    cell.metadata["nbgrader"] = off | flags | {"grade_id": name, "schema_version": 3}
    return cell
