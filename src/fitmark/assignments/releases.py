"""The record of everything that an assignment's students were handed. It is only added to."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

import msgspec

from fitmark.assignments.contents import files_under
from fitmark.assignments.folder import Course
from fitmark.assignments.variants import POOL, Pool, read_pool_file
from fitmark.digests import digest
from fitmark.errors import FitmarkError
from fitmark.files import write_atomically
from fitmark.stamps import as_letters, files_in, stamp_in
from fitmark.submissions.issued import ISSUED_KEY

TOOLS = "coursetools.py"
REQUIREMENTS = "requirements.txt"


class Manifest(msgspec.Struct, frozen=True):
    id: str
    files: dict[str, str]
    """The SHA-256 of each."""
    stamped: bool = True
    """False for a folder from stock nbgrader or fitmark 0.1, whose notebooks name no release."""
    written: tuple[str, ...] = ()
    """The files that are known to be ours, and not the instructor's additions."""
    cleaned: tuple[str, ...] = ()
    libraries: dict[str, str] = {}
    recorded: datetime | None = None
    format: int = 1


@dataclass(frozen=True)
class Release:
    manifest: Manifest
    paths: Mapping[str, Path]
    """Where each file can be read."""
    key_list: Path | None = None

    @property
    def id(self) -> str:
        return self.manifest.id

    @cached_property
    def keys(self) -> frozenset[str]:
        """A digest of each key that its wording last went out with. Empty if that is not known."""
        known = self.key_list and self.key_list.is_file() and self.key_list.read_text("ascii")
        return frozenset((known or "").split())

    @cached_property
    def pool(self) -> Pool | None:
        return read_pool_file(self.paths[POOL]) if POOL in self.paths else None

    @cached_property
    def side_files(self) -> dict[str, bytes]:
        return {name: self.read(name) for name in self.data if name != POOL}

    @cached_property
    def data(self) -> dict[str, str]:
        """The files that a student's numbers can depend on."""
        return {
            name: sha
            for name, sha in self.manifest.files.items()
            if name not in (TOOLS, REQUIREMENTS) and not is_notebook(name)
        }

    def notebooks(self) -> dict[str, bytes]:
        return {name: self.read(name) for name in filter(is_notebook, self.paths)}

    def read(self, name: str) -> bytes:
        try:
            return self.paths[name].read_bytes()
        except FileNotFoundError as error:
            raise FitmarkError(
                f"The record of a release has lost its {name}. Restore {self.paths[name]} from a "
                "backup or from a student's copy."
            ) from error

    def files_not_in(self, marks: Collection[str]) -> int:
        ours = [sha for name, sha in self.data.items() if name == POOL or _is_table(name)]
        return sum(as_letters(sha, 8) not in marks for sha in ours)


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb") and "/" not in name


def _is_table(name: str) -> bool:
    return PurePosixPath("/", name).match("/data/*.csv")


def sha_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_releases(course: Course, name: str, identity: str) -> list[Release]:
    """Oldest first. What stands in release/ counts, even before it has been recorded."""
    recorded = _recorded(course, identity)
    return [*recorded, *filter(None, [_unrecorded(course, name, identity, recorded)])]


def record_folder(course: Course, name: str, identity: str) -> None:
    if found := _unrecorded(course, name, identity, _recorded(course, identity)):
        record(course, identity, found.manifest, {file: found.read(file) for file in found.paths})


def record(course: Course, identity: str, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    earlier = _recorded(course, identity)
    for name, content in files.items():
        if not (path := _stored(course, name, manifest.files[name])).is_file():
            write_atomically(path, content)
    if not earlier or msgspec.structs.replace(earlier[-1].manifest, recorded=None) != manifest:
        dated = msgspec.structs.replace(manifest, recorded=datetime.now(UTC))
        path = course.state / "releases" / identity / f"{len(earlier) + 1:04}-{manifest.id}.json"
        write_atomically(path, msgspec.json.format(msgspec.json.encode(dated)))


def record_keys(course: Course, identity: str, release: str, keys: Sequence[str]) -> None:
    write_atomically(_key_list(course, identity, release), "\n".join(keys))


def _key_list(course: Course, identity: str, release: str) -> Path:
    return course.state / "releases" / identity / f"{release}.keys"


def unstamped(files: Mapping[str, bytes]) -> Manifest:
    shas = {name: sha_of(content) for name, content in files.items()}
    return Manifest(as_letters(digest(shas)), shas, stamped=False)


def released_paths(course: Course, name: str) -> dict[str, Path]:
    return files_under(course.release(name), course.ignored, course.shared_folders)[0]


def released_text(course: Course, name: str) -> str:
    paths = course.release(name).glob("[!.]*.ipynb")
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)


def _recorded(course: Course, identity: str) -> list[Release]:
    found = []
    for path in sorted((course.state / "releases" / identity).glob("*.json")) if identity else ():
        try:
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
        except msgspec.DecodeError as error:
            raise FitmarkError(f"{path} is damaged ({error}). Restore it from a backup.") from error
        paths = {name: _stored(course, name, sha) for name, sha in manifest.files.items()}
        found.append(Release(manifest, paths, _key_list(course, identity, manifest.id)))
    return found


def _stored(course: Course, name: str, sha: str) -> Path:
    return course.state / "releases" / "files" / sha[:32] / PurePosixPath(name).name


def _unrecorded(
    course: Course, name: str, identity: str, recorded: Sequence[Release]
) -> Release | None:
    known, text = {each.id for each in recorded}, released_text(course, name)
    stamp = stamp_in(text)
    if not text or (stamp and (stamp.release in known or identity not in ("", stamp.identity))):
        return None
    paths = released_paths(course, name)
    manifest = unstamped({file: path.read_bytes() for file, path in paths.items()})
    if stamp:
        manifest = Manifest(stamp.release, manifest.files)
    return None if manifest.id in known else Release(manifest, paths)


def releases_behind(notebook: str, releases: Sequence[Release]) -> list[Release]:
    """Those with different data that the notebook may have been worked on, the likeliest first."""
    latest_first = list(reversed(releases))
    stamp, marks = stamp_in(notebook), files_in(notebook)
    named = [each for each in latest_first if stamp and each.id == stamp.release]
    from_version_1 = not stamp and ISSUED_KEY in notebook
    if from_version_1:
        named = [each for each in latest_first if not each.manifest.stamped]
    # A student may keep their notebook and fetch the other files again.
    beside = [each for each in named + latest_first if marks and not each.files_not_in(marks)]
    if marks and not beside and releases:
        fewest = min(each.files_not_in(marks) for each in releases)
        named += [each for each in latest_first if named and each.files_not_in(marks) == fewest]
    if beside and not named and not stamp:
        return beside[:1]
    found = beside[:1] + named
    return with_different_data(found or ([] if stamp or from_version_1 else latest_first))


def with_different_data(releases: Sequence[Release]) -> list[Release]:
    first: dict[str, Release] = {}
    for each in releases:
        first.setdefault(digest(each.data), each)
    return list(first.values())
