"""Messages between the grader and a supervisor: a length, then that many bytes."""

from typing import IO

import msgspec

from fitmark.runner.job import Job, Run


class Reply(msgspec.Struct):
    run: Run
    unconfined: bool = False
    """Nothing was run, and the run's error says why."""


def encode_job(job: Job) -> bytes:
    # JSON lets a notebook hold half of a surrogate pair, which UTF-8 does not.
    steps = tuple(
        msgspec.structs.replace(step, source=step.source.encode(errors="replace").decode())
        for step in job.steps
    )
    files = {name.encode(errors="replace").decode(): data for name, data in job.files.items()}
    return msgspec.msgpack.encode(Job(steps, files, job.seed % 2**64, job.limits, job.links))


def write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def read(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None if the other side has gone."""
    header = pipe.read(8)
    if len(header) < 8:
        return None
    size = int.from_bytes(header)
    message = pipe.read(size)
    return message if len(message) == size else None
