"""Libraries that the template imports only once a job has mentioned them.

Each would slow the start, and every fork after it, for classes that never use it.
"""

from fitmark.runner.job import Job

ON_DEMAND = {
    # The template always has this one. A fresh process may not need it.
    "statsmodels": [
        "statsmodels.api",
        "statsmodels.formula.api",
        "statsmodels.miscmodels.ordinal_model",
    ],
    "seaborn": ["seaborn"],
    "sklearn": [
        "sklearn.linear_model",
        "sklearn.metrics",
        "sklearn.model_selection",
        "sklearn.pipeline",
        "sklearn.preprocessing",
    ],
    "requests": ["requests"],
}


def wanted_by(job: Job) -> list[str]:
    return [name for name in ON_DEMAND if any(name in step.source for step in job.steps)]
