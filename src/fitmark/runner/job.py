"""What goes into the runner and what comes out: plain data, with no expected value."""

from typing import Annotated, Any, Literal

import msgspec

Seconds = Annotated[float, msgspec.Meta(gt=0, le=1_000_000)]
Amount = Annotated[int, msgspec.Meta(gt=0, le=1_000_000)]

SHARED = ".shared"
"""The folder of a job's links that holds one to each shared folder, under its own name."""


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """docs/security.md says what each counts."""

    cell_seconds: Seconds = 30
    notebook_seconds: Seconds = 300
    memory_mb: Amount = 2048
    processes: Amount = 32
    disk_mb: Amount = 256
    output_kb: Amount = 2048


class Step(msgspec.Struct, frozen=True):
    """Run `source`, which may be empty, then take the answers named in `take`."""

    source: str = ""
    take: tuple[str, ...] = ()
    """Variables of the notebook, or "module:attribute" for a module that it imported."""
    test: bool = False
    """A plain test: its text is kept from the history, and its last value is returned."""
    hidden: tuple[int, ...] = ()
    """Lines of a test, from 1. Only later tests see the variables that they set."""


class Job(msgspec.Struct, frozen=True):
    steps: tuple[Step, ...]
    files: dict[str, bytes]
    """The working folder, by relative POSIX path."""
    seed: int = 0
    limits: Limits = Limits()
    links: dict[str, str] = {}
    """Names in the working folder that lead into a shared folder, with their absolute targets."""


class Failure(msgspec.Struct, frozen=True):
    kind: Literal["exception", "time", "memory", "disk", "crash", "input", "not_run"]
    message: str
    """One plain sentence for the student, such as "NameError: name 'b1' is not defined"."""
    exception: str | None = None
    line: int | None = None
    """The line of the step's source at which it stopped, from 1."""
    missing_module: str | None = None
    missing_file: str | None = None
    """A path or URL that the cell could not open."""


class StepResult(msgspec.Struct, frozen=True):
    outputs: list[dict[str, Any]] = []
    """Valid nbformat 4 outputs. Their content is untrusted."""
    failure: Failure | None = None
    """A cell may fail and still run to its end, as it does past a missing import. One that was
    stopped (time, memory, disk, crash) is undone: later steps see the state from before it."""
    answers: dict[str, Any] = {}
    """`fitmark.answers.capture` of each name in `take` that was defined. Untrusted."""
    value: bool | float | None = None
    """What a plain test ended on, when that is a truth value or a number."""
    stored: dict[str, Any] = {}
    """`capture` of each variable that the cell set, and under "_" of the value that it ended on.
    Taken only when the next step that takes answers finds one that no such cell set. Untrusted."""
    numbers: dict[str, float] = {}
    """The variables that the cell set to one plain number."""


class Run(msgspec.Struct, frozen=True):
    steps: list[StepResult] = []
    """One for each step of the job."""
    notes: list[str] = []
    """What the runner did on the student's behalf, such as reading a URL from the data folder."""
    error: str | None = None
    """Set when the runner, not the student, failed. Nothing may be marked from such a run.
    It is worded to follow a colon."""
