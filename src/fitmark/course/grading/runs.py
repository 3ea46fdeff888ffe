"""Keeps each student's run, so that a changed key is marked without running their code again."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from fitmark.assignments.folder import Course, folder_name
from fitmark.digests import digest
from fitmark.files import write_atomically
from fitmark.own_code import code_digest
from fitmark.runner.job import Job, Run


class _StoredRun(msgspec.Struct):
    job: str
    run: Run


def runs_folder(course: Course, assignment: str, student: str) -> Path:
    return course.state / "runs" / assignment / folder_name(student)


def job_digest(job: Job, given_files: str, libraries: Mapping[str, str]) -> str:
    return digest(job, given_files, libraries, code_digest())


def stored_run(path: Path, job: str) -> Run | None:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_StoredRun)
    except (OSError, msgspec.DecodeError):
        return None
    return stored.run if stored.job == job else None


def store_run(path: Path, job: str, run: Run) -> None:
    write_atomically(path, msgspec.json.encode(_StoredRun(job, run)))
