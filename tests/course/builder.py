"""Builds a small course on simulated data, and hands in students' notebooks."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fitmark.assignments.folder import Course
from fitmark.gradebook.database import open_gradebook

REPO = Path(__file__).parents[2]
NAME = "quiz"
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def _tagged(cell, name, **flags):
    base = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata["nbgrader"] = base | flags | {"grade_id": name, "schema_version": 3}
    cell["id"] = name
    return cell


def text(name, source):
    return new_markdown_cell(source, id=name)


def read_only(name, source):
    return _tagged(new_code_cell(source), name, locked=True)


def answer(name, source):
    region = f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"
    return _tagged(new_code_cell(region), name, solution=True)


def graded(name, points, visible, hidden):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return _tagged(new_code_cell(source), name, grade=True, locked=True, points=points)


def written(name, points, source):
    return _tagged(new_markdown_cell(source), name, grade=True, solution=True, points=points)


def task(name, points, source):
    return _tagged(new_markdown_cell(source), name, task=True, locked=True, points=points)


def keyed(name, points, solution, quantity, check="number"):
    return [
        text(f"{name}-prompt", f"### Question on {name}\n\nWork out `{name}`, to $4$ digits."),
        answer(f"{name}-answer", solution),
        graded(
            name,
            points,
            f'check.{check}("{name}")',
            f'from fitmark import key\nkey.expect("{name}", {quantity})',
        ),
    ]


IMPORTS = "import numpy as np\nimport pandas as pd\nimport statsmodels.formula.api as smf\n"
SCHEME = "One mark for naming the odds and one more for saying which way they move with hours."
MODEL_ANSWER = "Every further hour of study multiplies the odds of a pass by the same factor."


def quiz(varied=False):
    """Worth 12: fit 2, eta 2, odds 2, p 2, a plain test 1, and a written answer 3."""
    hours = "my.hours" if varied else "7"
    setup = IMPORTS + "from coursetools import check, my_variant\n"
    setup += (
        'my = my_variant(STUDENT_ID)\nstudy = my.data("study")'
        if varied
        else 'study = pd.read_csv("data/study.csv")'
    )
    words = f"=== BEGIN SOLUTION ===\n{MODEL_ANSWER}\n=== END SOLUTION ===\n"
    words += f"=== BEGIN MARK SCHEME ===\n{SCHEME}\n=== END MARK SCHEME ==="
    eta = f'eta = fit.params["Intercept"] + fit.params["hours"] * {hours}'
    fit = 'fit = smf.logit("passed ~ hours", data=study).fit(disp=0)'
    ratio = 'ratio = np.exp(3 * fit.params["hours"])'
    cells = [
        text("title", "# Passing a test\n\nThe data is simulated."),
        *([new_code_cell('STUDENT_ID = ""', id="student-id")] if varied else []),
        read_only("setup", setup),
        *keyed("fit", 2, fit, 'key.logit("passed ~ hours", data="study")', "model"),
        *keyed("eta", 2, eta, f'key.log_odds("fit", at={{"hours": {hours}}}), by_hand=True'),
        *keyed("odds", 2, "odds = np.exp(eta)", 'key.odds("eta"), by_hand=True'),
        *keyed("p", 2, "p = odds / (1 + odds)", 'key.probability("odds"), by_hand=True'),
        text("double-prompt", "### A function\n\nWrite `double(x)`."),
        answer("double-answer", "def double(x):\n    return 2 * x"),
        graded("double", 1, "assert double(1) == 2", "assert double(4321) == 8642, 'want 8642'"),
        text("words-prompt", "### In words\n\nWhat does the slope say?"),
        written("words", 3, words),
    ]
    if varied:
        cells += keyed("ratio", 0, ratio, 'key.odds_ratio("fit", "hours", per=3)')
        cells += keyed("b0", 0, "b0 = fit.params.iloc[0]", 'key.coefficient("fit", "Intercept")')
    return cells


# A student's own way through the quiz: arrays and a GLM, where the key has a formula.
RIGHT = {
    "fit-answer": "import statsmodels.api as sm\n"
    "fit = sm.GLM(study.passed, sm.add_constant(study[['hours']]), sm.families.Binomial()).fit()",
    "eta-answer": "a, b = fit.params\neta = a + 7 * b",
    "odds-answer": "odds = np.e ** eta",
    "p-answer": "p = 1 - 1 / (1 + odds)",
    "double-answer": "double = lambda x: x + x",
    "words": "More hours, better odds.",
}


def save_source(root, cells, notebook=NAME):
    path = root / "source" / NAME / f"{notebook}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)


def make_course(root, cells, variants=None, config=""):
    save_source(root, cells)
    luck = np.random.default_rng(1)
    hours = luck.uniform(0, 10, 400).round(1)
    passed = (luck.random(400) < 1 / (1 + np.exp(2 - 0.45 * hours))).astype(int)
    (root / "source" / NAME / "data").mkdir()
    table = pd.DataFrame({"hours": hours, "passed": passed})
    table.to_csv(root / "source" / NAME / "data" / "study.csv", index=False)
    if variants:
        (root / "source" / NAME / "variants.toml").write_text(variants)
    shutil.copy(REPO / "nbgrader_config.py", root)
    with (root / "nbgrader_config.py").open("a") as file:
        file.write(f"c.Exchange.root = {str(root.parent / 'exchange')!r}\n{config}\n")
    return Course.open(root)


def edit_source(course, old, new):
    path = course.source(NAME) / f"{NAME}.ipynb"
    before = path.read_text()
    assert old in before
    path.write_text(before.replace(old, new))


def filled(course, answers, notebook=NAME):
    content = json.loads((course.release(NAME) / f"{notebook}.ipynb").read_text())
    for cell in content["cells"]:
        cell["source"] = answers.get(cell.get("id"), "".join(cell["source"]))
    return content


def hand_in(course, student, answers=RIGHT, time=None, content=None, file=f"{NAME}.ipynb"):
    folder = course.submitted(student, NAME)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(json.dumps(content or filled(course, answers)))
    if time:
        (folder / "timestamp.txt").write_text(time)
    return folder


def mark_by_hand(course, student, cell, score, comment=None):
    """As the formgrader does."""
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(cell, NAME, NAME, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, NAME, NAME, student).manual_comment = comment
        gradebook.db.commit()


def page_of(course, student):
    return (course.feedback(student, NAME) / f"{NAME}.html").read_text()


def outcomes(result):
    return {question.id: question.outcome for question in result.questions}


def environment(home):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("DATA", "CONFIG", "RUNTIME")}
    return os.environ | folders | {"PATH": path, "OPENBLAS_NUM_THREADS": "1"}


def command(folder, *words, expect=0):
    """Runs `fitmark ...` or `nbgrader ...` as a user would."""
    done = subprocess.run(
        [sys.executable, "-m", *words],
        cwd=folder,
        env=environment(folder.parent / "home"),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done
