"""The assignments that are timed, and simulated submissions whose marks are known."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import nbformat
import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fitmark import marking
from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.course.preparing.new_course import init_course
from fitmark.demo.sitting import Sitting
from fitmark.files import write_folder
from fitmark.own_code import shipped_folder

NAMES = {"typical": "02-binary-logit", "heavy": "heavy"}

_SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import statsmodels.formula.api as smf
import pandas as pd
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from coursetools import check, my_variant
my = my_variant(STUDENT_ID)
loans, apply, hsb = my.data("loans"), my.data("apply"), my.data("hsb")"""
_ORDER = ["unlikely", "somewhat likely", "very likely"]
_HEAVY = {
    "fit": (
        'fit = smf.logit("default ~ fico", data=loans).fit(disp=0)\nprint(fit.summary())',
        'key.logit("default ~ fico", data="loans")',
    ),
    "ratio": ('ratio = np.exp(50 * fit.params["fico"])', 'key.odds_ratio("fit", "fico", per=50)'),
    "eta": (
        'eta = fit.params["Intercept"] + fit.params["fico"] * my.fico',
        'key.log_odds("fit", at={"fico": my.fico}), by_hand=True',
    ),
    "p": ("p = 1 / (1 + np.exp(-eta))", 'key.probability("eta"), by_hand=True'),
    "r2": ("r2 = 1 - fit.llf / fit.llnull", 'key.mcfadden("fit"), drop=["cox-snell-for-mcfadden"]'),
    "om": (
        f'apply["apply"] = pd.Categorical(apply["apply"], {_ORDER}, ordered=True)\n'
        'om = OrderedModel.from_formula("apply ~ pared + gpa", apply, distr="logit")\n'
        'om = om.fit(method="bfgs", disp=0)\nprint(om.summary())',
        f'key.ordinal("apply ~ pared + gpa", data="apply", order={_ORDER})',
    ),
    "cuts": (
        "cuts = om.params.iloc[2] + np.array([0, np.exp(om.params.iloc[3])])",
        'key.cutpoints("om")',
    ),
    "full": (
        'hsb["code"] = hsb["prog"].astype("category").cat.codes\n'
        'full = smf.mnlogit("code ~ ses + write", hsb).fit(disp=0)\nprint(full.summary())',
        'key.multinomial("prog ~ ses + write", data="hsb", baseline="academic")',
    ),
    "small": (
        'small = smf.mnlogit("code ~ write", hsb).fit(disp=0)',
        'key.multinomial("prog ~ write", data="hsb", baseline="academic")',
    ),
    "lr": ("lr = 2 * (full.llf - small.llf)", 'key.lr_statistic("full", "small"), by_hand=True'),
}
_PLOT = """\
grid = pd.DataFrame({"fico": np.arange(600, 850)})
plt.scatter(loans["fico"], loans["default"], s=4, alpha=0.1)
plt.plot(grid["fico"], fit.predict(grid))
plt.xlabel("FICO score")
plt.show()"""


def make_course(root: Path, workload: str) -> Course:
    init_course(root)
    if workload == "heavy":
        _write_heavy(root / "source" / NAMES["heavy"])
    return Course.open(root)


def _write_heavy(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    luck = np.random.default_rng(0)
    fico = luck.normal(710, 38, 12_000).round()
    default = luck.random(len(fico)) < 1 / (1 + np.exp(-6.7 + 0.0119 * fico))
    simulated = pd.DataFrame({"fico": fico.astype(int), "default": default.astype(int)})
    simulated.to_csv(folder / "data" / "loans.csv", index=False)
    for name, pattern in (("apply", "05-*/data/graduate.csv"), ("hsb", "06-*/data/hsb.csv")):
        shutil.copy(next((shipped_folder() / "source").glob(pattern)), folder / f"data/{name}.csv")
    (folder / "variants.toml").write_text(
        "[rows]\nloans = 10000\napply = 380\nhsb = 190\n[values]\nfico = [630, 640, 650, 660]\n"
    )
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    nbformat.write(
        new_notebook(cells=list(_heavy_cells()), metadata=kernel), folder / "heavy.ipynb"
    )


def _heavy_cells() -> Iterator[nbformat.NotebookNode]:
    def cell(name: str, source: str, **flags: object) -> nbformat.NotebookNode:
        meta = dict.fromkeys(["grade", "solution", "locked"], False) | flags
        meta |= {"grade_id": name, "schema_version": 3}
        return new_code_cell(source, id=name, metadata={"nbgrader": meta})

    yield new_code_cell('STUDENT_ID = ""', id="student-id")
    yield cell("setup", _SETUP, locked=True)
    for name, (solution, quantity) in _HEAVY.items():
        yield new_markdown_cell(f"### Find `{name}`", id=f"{name}-prompt")
        yield cell(f"{name}-answer", solution, solution=True)
        hidden = f'from fitmark import key\nkey.expect("{name}", {quantity})'
        source = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        yield cell(name, source, grade=True, locked=True, points=1)
    yield new_markdown_cell("### Plot the curve", id="plot-prompt")
    yield cell("plot", _PLOT, solution=True, grade=True, points=1)


def hand_in(
    course: Course, assignment: Assignment, count: int, shared_id: str | None = None
) -> dict[str, float]:
    """Each student spoils some answers that nothing else uses. Returns the marks they deserve."""
    (notebook,), pool = assignment.notebooks, assignment.pool
    assert pool
    keys = Keys(assignment, course.state / "cache")
    landings = {draw: marking.all_expected(keys.of(notebook, draw)) for draw in pool.draws}
    # The peers, whose students share an id, leave plots to a person.
    marked = (q for q in notebook.questions if q.kind != "manual" or (q.plot_key and not shared_id))
    automatic = sum(question.points for question in marked)
    deserved = {}
    for student in (f"s{number:04}" for number in range(count)):
        luck, typed_id = Random(student), shared_id or student
        sitting = Sitting(notebook, typed_id, landings[pool.number_for(typed_id)])
        deserved[student] = automatic
        for answer in sitting.answers("number"):
            question = notebook.question_at[answer.cell]
            alone = len(sitting.landings[question.id]) == 1 and not sitting.is_used_later(answer)
            if alone and luck.random() < 0.3:
                sitting.assign(answer, f"({{}}) * {luck.uniform(5, 9):.4f} + 3")
                deserved[student] -= question.points
        first = min(sitting.sources)
        sitting.sources[first] += f"\n# {student}"
        files = {f"{notebook.name}.ipynb": sitting.text(assignment.stamp).encode()}
        write_folder(course.submitted(student, assignment.name), files)
    return deserved
