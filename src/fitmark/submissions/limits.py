"""How much one submission may hold. Each limit is well above real use."""

from dataclasses import dataclass

from fitmark.errors import FitmarkError

MB = 2**20


class Refused(FitmarkError):
    """A file is damaged, unsafe or past a limit. The message is a sentence that says which."""


@dataclass(frozen=True)
class FileLimits:
    """For a folder or an archive. Sizes are after unpacking."""

    files: int = 2_000
    file_bytes: int = 512 * MB
    total_bytes: int = 1024 * MB


FILE_LIMITS = FileLimits()
FOLDER_DEPTH = 20
ARCHIVE_DEPTH = 3
ARCHIVE_INDEX_BYTES = 8 * MB
SIDE_FILES_BYTES = 100 * MB

NOTEBOOKS = 30
CELLS = 2_000
LINES = 100_000
CODE_CHARACTERS = 1_000_000
NOTEBOOK_BYTES = 48 * MB
"""Without saved outputs, as is the next limit."""
JSON_VALUES = 1_000_000
IMAGES_BYTES = 32 * MB
