"""Verifies an assignment, fixes its pool of variants, and records and writes what goes out."""

import contextlib
from dataclasses import replace

from fitmark.assignments import releases
from fitmark.assignments.assignment import Assignment, load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.handout import library_versions, requirements
from fitmark.assignments.lock import locked
from fitmark.assignments.questions import key_digest
from fitmark.assignments.upkeep import identify
from fitmark.assignments.variants import POOL, Pool
from fitmark.course.preparing.verify import Verification, verify
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.files import write_atomically
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.register import register


def release(
    course: Course,
    name: str,
    runner: Runner,
    progress: Progress = no_progress,
    redraw: bool = False,
    use_gradebook: bool = True,
) -> Verification:
    """Changes nothing unless the verification is ok."""
    with locked(course):
        assignment = load_assignment(course, name)
        pool = assignment.pool
        if pool and (redraw or pool.term != course.settings.term):
            assignment = replace(assignment, pool=None)
        verification = verify(course, assignment, runner, progress)
        if not verification.ok:
            return verification
        identity = identify(course, name)
        assignment = replace(assignment, identity=identity.code, course_name=identity.course)
        if assignment.pool is None:
            if pool and not assignment.releases:
                _record_lost_release(course, replace(assignment, pool=pool))
            assignment = _with_pool(assignment, course.settings.term, verification.draws)
        if use_gradebook:
            with open_gradebook(course) as gradebook:
                verification.remarks += register(course, gradebook, assignment)
        _write(course, assignment, verification)
        return verification


def _record_lost_release(course: Course, assignment: Assignment) -> None:
    """A pool shows that there was a release, though its folder is gone."""
    files = assignment.handed_files
    releases.record(course, assignment.identity, releases.unstamped(files), files)


def _with_pool(assignment: Assignment, term: str, draws: list[int]) -> Assignment:
    declared, path = assignment.declaration, assignment.folder / POOL
    if declared is None:
        path.unlink(missing_ok=True)
        return assignment
    pool = Pool(assignment.name, term, draws, declared.rows, declared.values)
    write_atomically(path, pool.as_file())
    return replace(assignment, pool=pool)


def _write(course: Course, assignment: Assignment, found: Verification) -> None:
    folder, files = course.release(assignment.name), assignment.release_files()
    present = releases.released_paths(course, assignment.name)
    ours = {
        (name, each.manifest.files[name])
        for each in assignment.releases
        for name in each.paths
        if name in each.manifest.written or _is_generated(each, name)
    }
    others = {name: path.read_bytes() for name, path in present.items() if name not in files}
    added = {n: file for n, file in others.items() if (n, releases.sha_of(file)) not in ours}
    versions = library_versions([c for each in assignment.all_notebooks for c in each.forms.solved])
    if versions and releases.REQUIREMENTS not in files | added:
        files[releases.REQUIREMENTS] = requirements(versions)

    manifest = releases.Manifest(
        id=assignment.stamp.release,
        files={name: releases.sha_of(content) for name, content in (files | added).items()},
        written=tuple(files),
        cleaned=tuple(assignment.contents.cleaned),
        libraries=versions,
    )
    # The record first and the notebooks next, so that a half-written folder names its release.
    releases.record(course, assignment.identity, manifest, files | added)
    keys = [key_digest(question) for question in assignment.questions]
    releases.record_keys(course, assignment.identity, manifest.id, keys)
    for name in others.keys() - added.keys() - files.keys():
        (folder / name).unlink()
        with contextlib.suppress(OSError):
            (folder / name).parent.rmdir()
    for name, content in files.items():
        for link in (folder / name).parents[: name.count("/")]:
            if link.is_symlink():
                link.unlink()  # Or the file would be written into the folder that it leads to.
        write_atomically(folder / name, content)
    for name, target in assignment.links.items():
        if (folder / name).is_symlink() or not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(target)

    found.released = [*files, *assignment.links]
    contents = assignment.contents
    if kept := sorted({*contents.for_tests, *contents.for_keys} - files.keys()):
        found.remarks.append(f"Kept back, as only hidden tests use them: {', '.join(kept)}.")
    if added:
        found.remarks.append(f"Also in the folder, and left as they were: {', '.join(added)}.")
    recorded = releases.read_releases(course, assignment.name, assignment.identity)
    if len(releases.with_different_data(recorded)) > 1:
        found.remarks.append("Work on an earlier release is marked on the data that it came with.")


def _is_generated(release: releases.Release, name: str) -> bool:
    """In a folder that was found and not written here, these cannot be the instructor's own."""
    if release.manifest.written:
        return False
    if name == releases.REQUIREMENTS:
        return release.read(name).startswith(requirements({}))
    return name == POOL or (releases.is_notebook(name) and b'"checksum"' in release.read(name))
