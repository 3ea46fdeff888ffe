"""Short fingerprints, by which a command tells what has changed."""

import hashlib

import msgspec


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values, order="deterministic")).hexdigest()[:32]
