"""The container's image: libraries, the runner's own modules and shared folders, but no key.

uv fetches the libraries outside it, with this machine's index and certificates, so building needs
no network beyond the base image.
"""

import io
import logging
import os
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath

from fitmark.digests import digest
from fitmark.own_code import needed_by
from fitmark.runner import libraries, packages
from fitmark.runner.engine import Engine, last_line
from fitmark.runner.environments import Environment
from fitmark.runner.faults import NoContainer

_log = logging.getLogger(__name__)

BASE = "FITMARK_BASE_IMAGE"
"""Replaces the default. "{python}" stands for a version such as 3.12."""
_DEFAULT_BASE = "docker.io/library/python:{python}-slim"
_PROGRAMS = ("contained", "template", "supervisor", "child.start")
_CODE, _LIBRARIES, _SCRATCH = "/fitmark/code", "/fitmark/site-packages", "/fitmark/scratch"
# Nothing can be written beside the libraries later, so their bytecode has to be made now.
_WARM = "IPython, matplotlib.pyplot, matplotlib.backends.backend_agg, psutil, " + ", ".join(
    [*libraries.ON_DEMAND["statsmodels"], *libraries.ON_DEMAND["sklearn"], "seaborn"]
)


def place_inside(path: PurePath) -> PurePosixPath:
    """The same path, so that a notebook can name it. C:\\data becomes /C/data."""
    drive = path.drive.replace(":", "").replace("\\", "/").strip("/")
    return PurePosixPath("/", drive, *path.parts[1:])


def image_for(engine: Engine, environment: Environment | None, shared: tuple[Path, ...]) -> str:
    """Its tag. Each of the three parts is built only when it has changed."""
    own = packages.own_versions()
    versions = environment.versions if environment else own
    needed = versions if environment else {n: own[n] for n in packages.SCIENTIFIC if n in own}
    wanted, rest = packages.with_tools(needed), packages.with_tools(versions)
    base = os.environ.get(BASE, _DEFAULT_BASE).replace("{python}", versions["python"])
    image = _built(
        engine,
        base,
        rest,
        lambda archive: _add_libraries(archive, engine, versions["python"], wanted, rest),
        f"ENV PYTHONPATH={_CODE}:{_LIBRARIES}",
        f'RUN ["env", "-u", "PYTHONDONTWRITEBYTECODE", "python3", "-c", "import {_WARM}"]',
    )
    if shared:
        image = _built(engine, image, list(_stamps(shared)), lambda to: _add_shared(to, shared))
    code = needed_by(*(f"fitmark.runner.{name}" for name in _PROGRAMS))
    return _built(engine, image, code, lambda to: _add_code(to, code), f"ENV TMPDIR={_SCRATCH}")


def _built(
    engine: Engine, base: str, inputs: object, fill: Callable[[tarfile.TarFile], None], *lines: str
) -> str:
    tag = f"localhost/fitmark:{digest(base, inputs, lines)}"
    if engine.call("image", "inspect", tag).returncode == 0:
        return tag
    with tempfile.TemporaryDirectory() as context:
        with tarfile.open(Path(context, "content.tar"), "w") as archive:
            fill(archive)
        recipe = [f"FROM {base}", "USER 0", "LABEL fitmark=1", "ADD content.tar /", *lines]
        Path(context, "Dockerfile").write_text("\n".join(recipe))
        done = engine.call("build", "--network", "none", "--tag", tag, context, seconds=None)
    if done.returncode:
        raise NoContainer(
            f"Let {Path(engine.program).stem} build an image from {base}, or name another base in "
            f"{BASE} (it said: {last_line(done.stderr)})"
        )
    return tag


def _add_libraries(
    archive: tarfile.TarFile, engine: Engine, python: str, wanted: list[str], rest: list[str]
) -> None:
    _log.warning("Building a container for students' code. That takes a few minutes, once.")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--target", folder, "--python", sys.executable, "--python-version", python]
        options += ["--python-platform", f"{engine.processor}-manylinux_2_34"]
        try:
            packages.install(wanted, *options)
        except packages.NotInstalled as error:
            raise NoContainer(f"Let uv fetch the libraries for Linux (it said: {error})") from error
        # Whatever else a notebook could import here. Some of it may not exist for Linux.
        options += ["--no-deps", "--only-binary", ":all:"]
        try:
            packages.install(rest, *options)
        except packages.NotInstalled:
            for each in set(rest) - set(wanted):
                with suppress(packages.NotInstalled):
                    packages.install([each], *options)
        _add_folder(archive, Path(folder), PurePosixPath(_LIBRARIES))


def _add_shared(archive: tarfile.TarFile, shared: tuple[Path, ...]) -> None:
    _log.warning("Copying the shared folders into the container.")
    for folder in shared:
        _add_folder(archive, folder, place_inside(folder))


def _add_code(archive: tarfile.TarFile, code: dict[str, bytes]) -> None:
    _add_empty_folder(archive, PurePosixPath(_SCRATCH), 0o1777)
    for folder in sorted({above for name in code for above in PurePosixPath(name).parents}):
        _add_empty_folder(archive, _CODE / folder)
    for name, content in code.items():
        entry = tarfile.TarInfo(f"{_CODE[1:]}/{name}")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))


def _add_folder(archive: tarfile.TarFile, folder: Path, inside: PurePosixPath) -> None:
    """Readable by all and writable by root. A link stays a link, so it brings nothing in."""

    def opened(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.mode, entry.uid, entry.gid, entry.uname, entry.gname = 0o755, 0, 0, "", ""
        return entry

    for above in reversed(inside.parents[:-1]):
        _add_empty_folder(archive, above)
    archive.add(folder, str(inside), filter=opened)


def _add_empty_folder(archive: tarfile.TarFile, path: PurePosixPath, mode: int = 0o755) -> None:
    entry = tarfile.TarInfo(str(path)[1:])
    entry.type, entry.mode = tarfile.DIRTYPE, mode
    archive.addfile(entry)


def _stamps(shared: tuple[Path, ...]) -> Iterator[tuple[bytes, int, int]]:
    for folder in shared:
        for path in sorted([folder, *folder.rglob("*")]):
            status = path.lstat()
            yield bytes(path), status.st_size, status.st_mtime_ns
