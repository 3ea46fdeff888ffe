"""Other sets of libraries that notebooks can run on, as a course records them."""

from pathlib import Path

import msgspec

from fitmark.errors import FitmarkError


class Environment(msgspec.Struct, frozen=True):
    name: str
    versions: dict[str, str]
    """Of "python", as in 3.12, and of every package, by its name on PyPI in lower case."""


def record_of(state: Path, name: str) -> Path:
    return state / "environments" / f"{name}.json"


def environments(state: Path) -> list[Environment]:
    """Those that `fitmark environment` has built for the course whose own folder is `state`."""
    found = []
    for path in sorted((state / "environments").glob("*.json")):
        try:
            found.append(msgspec.json.decode(path.read_bytes(), type=Environment))
        except msgspec.DecodeError as error:
            raise FitmarkError(
                f"{path} is damaged ({error}). Delete it, and run `fitmark environment` again."
            ) from error
    return found
