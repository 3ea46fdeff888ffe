"""One student's submission on its way between the grader, its workers and the runner."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fitmark.gradebook.records import Record
from fitmark.runner.job import Job, Run


class JobKey(NamedTuple):
    release: str
    environment: str
    """Empty for the grader's own."""
    notebook: str


@dataclass
class Task:
    student: str
    inputs: dict[str, str]
    rerun: bool = False
    ids: frozenset[str] = frozenset()
    """Those that the student may type: their own, and their group's."""
    lane: int = 0
    """The same for everybody on one variant, whose key is then worked out in one process."""
    intake: bytes = b""
    """What was read, pickled, since the grader only passes it on."""
    jobs: dict[JobKey, Job] = field(default_factory=dict)
    """Those still to run, without the files that everybody was given."""
    runs: dict[JobKey, Run] = field(default_factory=dict)
    record: Record | None = None
    """Set when it is finished."""
