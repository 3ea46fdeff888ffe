"""Short fingerprints, by which a command tells what has changed."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

import fitmark


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values, order="deterministic")).hexdigest()[:32]


@cache
def code_digest(*packages: str) -> str:
    """Changes with fitmark's own code, so that an upgrade redoes what it could affect."""
    root = Path(fitmark.__file__).parent
    files = [path for package in packages for path in sorted((root / package).rglob("*.py"))]
    # What students import bears on every part.
    files.append(root.parent / "coursetools.py")
    return digest([path.read_bytes() for path in files])
