"""The template's compiled `coursetools` never stands in for a notebook's own."""

from pathlib import Path

import pytest

import coursetools
from fitmark.runner.job import Job, Step

from .helpers import printed

_SOURCE = Path(coursetools.__file__).read_bytes()
_CELL = """
import coursetools, inspect, os
print(getattr(coursetools, "edited", False), coursetools.variant_in_use)
print(os.path.relpath(inspect.getsourcefile(coursetools.Variant.data)))
coursetools.variant_in_use = 7"""


@pytest.mark.parametrize("edited", [False, True])
def test_each_notebook_imports_its_own_copy(runner, edited):
    job = Job((Step(_CELL),), {"coursetools.py": _SOURCE + b"edited = True\n" * edited})
    for _ in range(2):
        (step,) = runner.submit(job).result().steps
        assert printed(step) == f"{edited} None\ncoursetools.py\n"
