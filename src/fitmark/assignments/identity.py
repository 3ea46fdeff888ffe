"""What makes an assignment the same one after its folder is renamed, and a copy another."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import msgspec

from fitmark.errors import FitmarkError
from fitmark.files import write_atomically

IDENTITY = "fitmark-id.json"


class Identity(msgspec.Struct, frozen=True):
    code: str
    course: str
    names: tuple[str, ...]
    """Every name that it has had. Its work and marks are filed under the last."""
    format: int = 1

    def save(self, folder: Path) -> None:
        write_atomically(folder / IDENTITY, msgspec.json.encode(self) + b"\n")


def read_identities(folders: Mapping[str, Path]) -> dict[str, Identity]:
    """By the folder's name. A copy, which brought its original's file along, is left out."""
    claims = defaultdict(list)
    for name, folder in folders.items():
        if (path := folder / IDENTITY).is_file():
            try:
                identity = msgspec.json.decode(path.read_bytes(), type=Identity)
            except msgspec.DecodeError as error:
                raise FitmarkError(
                    f"{name}/{IDENTITY} is damaged ({error}). Delete it: it is made again from "
                    "the released folder."
                ) from error
            # Renaming a folder leaves the times of its files alone. Copying it does not.
            rank = name != identity.names[-1], path.stat().st_ctime_ns, name
            claims[identity.code].append((rank, name, identity))
    return {name: identity for _, name, identity in map(min, claims.values())}
