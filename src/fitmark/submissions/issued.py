"""A record, in a released cell's metadata, of the lines that it was issued with.

It comes back with the student's notebook, and tells their typing from an earlier wording.
"""

import hashlib

ISSUED_KEY = "issued_lines"

_VERSION = "v1"
_LONGEST_RECORD = 100_000
# Letters alone, so that no digest can be taken for a number from a key.
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def line_digest(line: str) -> str:
    text = line.rstrip().encode(errors="replace")
    return hashlib.blake2s(text, digest_size=4).hexdigest().translate(_LETTERS)


def line_digests(source: str) -> tuple[str, ...]:
    return tuple(line_digest(line) for line in source.split("\n") if line.strip())


def issued_record(source: str) -> str:
    return " ".join([_VERSION, *line_digests(source)])


def read_record(record: object) -> tuple[str, ...]:
    """The digests, or none if the record is absent or not understood."""
    if not isinstance(record, str) or len(record) > _LONGEST_RECORD:
        return ()
    version, *digests = record.split(" ")
    return tuple(digests) if version == _VERSION else ()
