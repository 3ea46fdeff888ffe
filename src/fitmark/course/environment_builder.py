"""Adds and removes the other sets of libraries that a course's notebooks can run on."""

from pathlib import Path

import msgspec

from fitmark.assignments.folder import Course
from fitmark.course.running import Runner
from fitmark.errors import FitmarkError, WrongCall
from fitmark.files import write_atomically
from fitmark.runner.environments import Environment, record_of
from fitmark.runner.job import Job, Step

_TRIAL = """
import pandas, statsmodels.formula.api as smf
fit = smf.logit("y ~ x", pandas.DataFrame({"y": [0, 1, 0, 1], "x": [1, 2, 3, 4]})).fit()
"""


def add_environment(course: Course, environment: Environment) -> None:
    """It is recorded only once a model has been fitted there and read back."""
    with Runner(course, jobs=1, trusted=True) as runner:
        run = runner.submit(Job((Step(_TRIAL, ("fit",)),), {}), environment).result()
    failures = [step.failure.message for step in run.steps if step.failure]
    if why := run.error or " ".join([*failures, *run.notes]):
        raise FitmarkError(
            f"A trial notebook failed on these libraries, so they are not used: {why} "
            "Choose versions that work together."
        )
    write_atomically(record_of(course.state, environment.name), msgspec.json.encode(environment))


def remove_environment(course: Course, name: str) -> None:
    record = record_of(course.state, Path(name).name)
    if not record.is_file():
        raise WrongCall(f"There is no environment {name}. `fitmark environment` lists them.")
    record.unlink()
