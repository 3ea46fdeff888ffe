from fitmark.answers import TABLES, restore, restore_table
from fitmark.runner.job import Step
from tests.runner.conftest import *  # noqa: F403
from tests.runner.helpers import run

CELL = """
import pandas as pd
from sklearn.linear_model import LinearRegression
d = pd.DataFrame({"x": range(30), "y": [i * i % 7 for i in range(30)]}).iloc[5:]
fit = LinearRegression().fit(d[["x"]].values, d.y)
"""


def test_the_runner_records_scikit_learns_rows_and_the_tables(runner):
    first, second = run(runner, Step(CELL, ("fit", TABLES)), Step("", (TABLES,))).steps
    assert restore(first.answers["fit"]).sample.labels.tolist() == list(range(5, 30))
    assert restore_table(first.answers[TABLES]["d"]).x.tolist() == list(range(5, 30))
    assert second.answers[TABLES] == {"d": True}
