"""Runs a sheet's student code, captures the answers and has fitmark mark them."""

import contextlib
import io
import json
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from fitmark.answers import capture_named
from fitmark.key.loading import load_key
from fitmark.marking import Response, mark
from fitmark.results import Verdict
from tests.corpus.sheets import SHEETS
from tests.marking.helpers import run_cell

SOURCE = Path(__file__).parents[2] / "source"
PREAMBLE = """
import math
from decimal import Decimal
from fractions import Fraction
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.miscmodels.ordinal_model import OrderedModel

# The coarsest rounding that the course allows: four significant digits and two decimals.
r = np.vectorize(lambda x: round(x, 2) if abs(x) >= 100 else float(f"{x:.4g}"), otypes=[float])
"""


@dataclass(frozen=True)
class Marked:
    verdict: Verdict
    solution: object
    """What the sheet's own solution holds, which owes nothing to the key."""


def run(code, names):
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        exec(code, names)


def attempt(key, answer, names):
    cell = run_cell(answer.code, names)
    meant_to_fail = answer.label == "error" or "# fails" in answer.code
    assert meant_to_fail or not cell.failure, f"{cell.failure}, at {answer.place}"
    answers = capture_named(key.variables(answer.question), names)
    return Response(answer.question, json.loads(json.dumps(answers)), (cell,))


@cache
def sit(name):
    """Marks every answer on a sheet, by place. The solutions are run once and shared."""
    sheet = SHEETS[name]
    tables = {table: pd.read_csv(SOURCE / file) for table, file in sheet.files.items()}
    key = load_key(sheet.regions, tables.__getitem__)
    names = {table: frame.copy() for table, frame in tables.items()}
    run("\n".join([PREAMBLE, *sheet.given]), names)
    before, solved, values = {}, {}, {}
    for question, solution in sheet.solutions.items():
        before[question] = dict(names)
        solved[question] = attempt(key, solution, names)
        values[question] = names[question]

    marked, order = {}, list(sheet.regions)
    for script in sheet.scripts:
        own = {answer.question: answer for answer in script}
        first, last = order.index(script[0].question), order.index(script[-1].question)
        names = dict(before[order[first]])
        attempts = [solved[question] for question in order[:first]]
        for question in order[first : last + 1]:
            attempts.append(attempt(key, own.get(question, sheet.solutions[question]), names))
        attempts += [Response(question, {}, ()) for question in order[last + 1 :]]
        verdicts = mark(key, attempts)
        for answer in script:
            marked[answer.place] = Marked(verdicts[answer.question], values[answer.question])
    return marked


def marked(answer):
    return sit(answer.place.partition(".")[0])[answer.place]
