"""Keeps solved problems on disk, named by a digest of their own numbers."""

import contextlib
import hashlib
import json
from pathlib import Path

import numpy as np

from fitmark.answers.likelihood import Statistics
from fitmark.answers.packing import pack, unpack
from fitmark.files import write_atomically
from fitmark.key.models.newton import Estimates, Problem, solve

VERSION = 1
"""Raise this when the solver or the entry's layout changes."""


def solve_cached(problem: Problem, folder: Path | None) -> Estimates:
    if folder is None:
        return solve(problem)
    path = folder / f"{_digest(problem)}.fit"
    with contextlib.suppress(OSError, ValueError):
        return _read(path)
    estimates = solve(problem)
    # A cache that cannot be written costs time, not marks.
    with contextlib.suppress(OSError):
        _write(path, estimates)
    return estimates


def _digest(problem: Problem) -> str:
    settings = VERSION, problem.family, problem.link, problem.x.shape, problem.alpha, problem.ridge
    digest = hashlib.sha256(repr(settings).encode())
    for array in (problem.x.T, problem.y, problem.weights, problem.offset):
        digest.update(np.ascontiguousarray(array, float).tobytes())
    return digest.hexdigest()[:40]


def _checksum(path: Path, body: str) -> str:
    return hashlib.sha256((path.name + body).encode()).hexdigest()


def _write(path: Path, estimates: Estimates) -> None:
    body = json.dumps(
        {
            "equations": len(estimates.coefficients),
            "coefficients": pack(estimates.coefficients),
            "cutpoints": pack(estimates.cutpoints),
            "covariance": pack(estimates.covariance),
            "statistics": pack(estimates.statistics),
            "alpha": estimates.alpha,
            "converged": estimates.converged,
        }
    )
    write_atomically(path, f"{_checksum(path, body)}\n{body}")


def _read(path: Path) -> Estimates:
    checksum, _, body = path.read_text(encoding="utf-8").partition("\n")
    if checksum != _checksum(path, body):
        raise ValueError("damaged")
    entry = json.loads(body)
    coefficients = unpack(entry["coefficients"], entry["equations"], -1)
    cutpoints = unpack(entry["cutpoints"], -1)
    size = coefficients.size + cutpoints.size
    return Estimates(
        coefficients,
        cutpoints,
        unpack(entry["covariance"], size, size),
        entry["alpha"],
        Statistics(*unpack(entry["statistics"], -1).tolist()),
        entry["converged"],
    )
