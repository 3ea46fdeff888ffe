"""Runs untrusted cells, and returns their outputs and answers as plain data.

`place.Place` is the interface, with a module for each case: `local`, `other_python`, `container`
and `cluster`. `machine` chooses among the first three. In the end each of them runs

    grader -> one supervisor per core -> a child per job, forked from the warm template

Supervisors hold the jobs and enforce the limits. The template, whose memory every child inherits,
never sees a job. `child` is the code that shares a process with the student's.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitmark.runner.faults import Unconfined

if TYPE_CHECKING:
    from fitmark.runner.cluster import ClusterRunner
    from fitmark.runner.local import LocalRunner

__all__ = ["ClusterRunner", "LocalRunner", "Unconfined"]

_MODULES = {"LocalRunner": "local", "ClusterRunner": "cluster"}


def __getattr__(name: str) -> Any:
    # Imported on use, because `fitmark --help` passes through this package.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
