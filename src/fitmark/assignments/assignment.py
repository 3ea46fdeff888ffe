"""An assignment as it stands in source/, and the same questions on an earlier release's data."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import msgspec

from fitmark.assignments import variants
from fitmark.assignments.contents import Contents, files_under, sort_files
from fitmark.assignments.folder import Course
from fitmark.assignments.handout import installed_tools, notebook_text, stamped
from fitmark.assignments.identity import IDENTITY
from fitmark.assignments.questions import Question, find_questions, headings
from fitmark.assignments.releases import (
    TOOLS,
    Release,
    is_notebook,
    read_releases,
    released_paths,
    releases_behind,
    with_different_data,
)
from fitmark.assignments.source import Cell, Forms, nbgrader_of, read_forms, split_region
from fitmark.assignments.tables import clean_csv
from fitmark.digests import digest
from fitmark.own_code import code_digest
from fitmark.runner.job import SHARED, Limits
from fitmark.stamps import Stamp, as_letters


@dataclass(frozen=True)
class Notebook:
    name: str
    forms: Forms
    questions: list[Question]

    @property
    def cells(self) -> list[Cell]:
        return self.forms.released["cells"]

    @cached_property
    def title(self) -> str:
        return next((found[1] for cell in self.cells for found in headings(cell)), self.name)

    @cached_property
    def question_at(self) -> dict[int, Question]:
        """The question that each released cell belongs to."""
        return {index: question for question in self.questions for index in question.cells}

    def place_of(self, index: int) -> str:
        """A cell, as its author can find it."""
        lines = self.solution_at(index)["source"].split("\n")
        name = nbgrader_of(self.cells[index]).get("grade_id") or f'starting "{lines[0][:40]}"'
        return f"{self.name}.ipynb, cell {index + 1} ({name})"

    def is_answer(self, index: int) -> bool:
        return bool(nbgrader_of(self.cells[index]).get("solution"))

    def is_read_only(self, index: int) -> bool:
        meta = nbgrader_of(self.cells[index])
        fixed = meta.get("locked") or meta.get("grade") or meta.get("task")
        return bool(fixed) and not meta.get("solution")

    def graded_at(self, index: int | None) -> Question | None:
        """The question whose points this cell carries."""
        question = None if index is None else self.question_at.get(index)
        return question if question and question.index == index else None

    def model_answer(self, question: Question) -> list[Cell]:
        return [self.solution_at(index) for index in question.cells if self.is_answer(index)]

    def solved_in_view(self) -> list[Cell]:
        """The model answers in code, which show what files a student will need."""
        answers = map(self.solution_at, filter(self.is_answer, range(len(self.cells))))
        hidden = self.forms.delimiters.hidden
        return [
            cell | {"source": split_region(cell["source"], hidden)[1]}
            for cell in answers
            if cell["cell_type"] == "code"
        ]

    def solution_at(self, index: int) -> Cell:
        """As a student would have written it: no markers, and no marking scheme."""
        cell, marks = self.forms.solved[index], self.forms.delimiters
        lines = split_region(cell["source"], marks.scheme)[1].split("\n")
        kept = [line for line in lines if not any(mark in line for mark in marks.solution)]
        return cell | {"source": "\n".join(kept).strip()}


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    all_notebooks: list[Notebook]
    contents: Contents
    declaration: variants.Declaration | None
    pool: variants.Pool | None
    limits: Limits
    identity: str = ""
    """The same after a rename, and another for a copy. Empty until it has been released."""
    former_names: tuple[str, ...] = ()
    course_name: str = ""
    links: dict[str, Path] = field(default_factory=dict)
    """Links from its folder into shared folders, which are read where they are."""
    shared_folders: tuple[Path, ...] = ()
    releases: list[Release] = field(default_factory=list)
    release: Release | None = None
    """Whose data, files and pool are in use. None for those in source/."""

    @cached_property
    def notebooks(self) -> list[Notebook]:
        """Those with something to mark."""
        return [notebook for notebook in self.all_notebooks if notebook.questions]

    @cached_property
    def questions(self) -> list[Question]:
        return [question for notebook in self.notebooks for question in notebook.questions]

    @property
    def title(self) -> str:
        return self.notebooks[0].title if len(self.notebooks) == 1 else self.name

    @property
    def release_id(self) -> str:
        return self.release.id if self.release else ""

    def is_other(self, stamp: Stamp | None) -> bool:
        """Whether a notebook with this stamp was released for another assignment."""
        ours = stamp and any(each.id == stamp.release for each in self.releases)
        return stamp is not None and stamp.identity != self.identity and not ours

    def on(self, release_id: str | None) -> "Assignment":
        """Today's questions and keys on that release's data, or else on the latest's."""
        named = [each for each in self.releases if each.id == release_id]
        if not (found := named or self.releases):
            return self
        if found[-1].id not in self._on:
            self._on[found[-1].id] = replace(self, release=found[-1], pool=found[-1].pool)
        return self._on[found[-1].id]

    @cached_property
    def _on(self) -> dict[str, "Assignment"]:
        return {}

    def handed(self, notebook: str) -> list["Assignment"]:
        """On each release that the notebook with this text may be from, the likeliest first.

        Empty if it names a release of which this course has no record.
        """
        if not self.releases:
            return [self]
        return [self.on(each.id) for each in releases_behind(notebook, self.releases)]

    @cached_property
    def side_files(self) -> dict[str, bytes]:
        """Today's fill any gaps in a release's, since today's read-only cells are what runs."""
        contents, given = self.contents, self.release.side_files if self.release else {}
        copied = contents.copied | contents.for_tests
        files = {name: path.read_bytes() for name, path in copied.items() if name not in given}
        for name, path in contents.cleaned.items():
            # coursetools would prefer today's clean copy to the table that was handed out.
            if name not in given and name.replace(".clean.csv", ".csv") not in given:
                files[name] = clean_csv(path)
        tests = {n: path.read_bytes() for n, path in contents.for_tests.items() if n[-3:] == ".py"}
        return dict(sorted((files | given | tests).items()))

    @cached_property
    def working_files(self) -> dict[str, bytes]:
        """What lies beside a student's notebook while it is marked."""
        files = dict(self.side_files)
        cells = [cell for notebook in self.all_notebooks for cell in notebook.cells]
        if self.release and TOOLS in self.release.paths:
            files[TOOLS] = self.release.read(TOOLS)
        elif any("coursetools" in cell["source"] for cell in cells):
            files.setdefault(TOOLS, installed_tools())
        today = self.declaration
        if self.pool:
            values = today.values if today and self.release else {}
            added = {name: each for name, each in values.items() if name not in self.pool.values}
            pool = msgspec.structs.replace(self.pool, values=added | self.pool.values)
            files[variants.POOL] = pool.as_file()
        elif today and self.release:
            files[variants.POOL] = variants.Pool(self.name, "", [0], {}, today.values).as_file()
        return files

    @property
    def working_links(self) -> dict[str, str]:
        """Its own links, and one to each shared folder for paths such as ../../data/big.csv."""
        shared = {f"{SHARED}/{folder.name}": folder for folder in self.shared_folders}
        return {name: str(path) for name, path in (self.links | shared).items()}

    @cached_property
    def handed_files(self) -> dict[str, bytes]:
        """What students get beside their notebooks."""
        withheld = self.contents.for_tests.keys() - self.contents.copied.keys()
        return {name: file for name, file in self.working_files.items() if name not in withheld}

    @cached_property
    def unrecorded_data(self) -> list[object]:
        """What tells a change in the data that keys read and no release holds."""
        linked = [path for top in self.links.values() for path in sorted([top, *top.rglob("*")])]
        found = [path.stat() for path in linked if path.is_file()]
        sizes = [(each.st_size, each.st_mtime_ns) for each in found]
        return [*sizes, *(path.read_bytes() for path in self.contents.for_keys.values())]

    @cached_property
    def stamp(self) -> Stamp:
        """It follows from what would go out, so releasing again unchanged changes nothing."""
        notebooks = {each.name: each.forms.released for each in self.all_notebooks}
        links = {name: str(path) for name, path in self.links.items()}
        release = digest(self.identity, self.name, self.handed_files, notebooks, links)
        return Stamp(self.course_name, self.name, self.identity, as_letters(release))

    def release_files(self) -> dict[str, bytes]:
        return {
            f"{each.name}.ipynb": notebook_text(stamped(each.forms.released, self.stamp)).encode()
            for each in self.all_notebooks
        } | self.handed_files

    @cached_property
    def inputs(self) -> dict[str, str]:
        """Fingerprints of all that a mark depends on, by the name used to say what changed."""
        cells = [cell for notebook in self.notebooks for cell in notebook.cells]
        schemes = [
            nb.forms.solved[q.index]["source"] for nb in self.notebooks for q in nb.questions
        ]
        handed = [self.on(each.id) for each in with_different_data(self.releases)] or [self]
        data: list[object] = [part for each in handed for part in (each.side_files, each.pool)]
        data += self.unrecorded_data
        return {
            "questions": digest([(cell["id"], cell["source"]) for cell in cells]),
            "key": digest([(q.notebook, q.id, q.kind) for q in self.questions], schemes),
            "points": digest([question.points for question in self.questions]),
            "data": digest(*data),
            "limits": digest(self.limits),
            "fitmark": code_digest(),
        }


def load_assignment(course: Course, name: str) -> Assignment:
    folder, identity = course.source(name), course.identities().get(name)
    code, names = (identity.code, identity.names) if identity else ("", (name,))
    releases = read_releases(course, names[-1], code)
    files, links = files_under(folder, course.ignored, course.shared_folders)
    for ours in (variants.DECLARATION, variants.POOL, IDENTITY):
        files.pop(ours, None)
    notebooks = {}
    for file, path in files.items():
        if is_notebook(file) and not file.startswith("."):
            forms = read_forms(course, path)
            notebooks[file] = Notebook(path.stem, forms, find_questions(path.stem, forms))

    patterns = course.settings.of(name).files
    listed = {file for file in files if any(_matches(file, each) for each in patterns)}
    listed |= {*released_paths(course, names[-1]), *(releases[-1].paths if releases else ())}
    declaration = variants.read_declaration(folder, [*files])
    contents = _sorted_contents(files, notebooks, declaration, listed)
    going = [each for file, each in notebooks.items() if contents.copied.pop(file, None)]
    for file in notebooks:
        contents.for_tests.pop(file, None)
    pool = variants.read_pool(folder)
    if pool and pool.assignment not in names and not (identity or releases):
        pool = None  # It came with the folder that this one is a copy of.
    return Assignment(
        name=name,
        folder=folder,
        all_notebooks=going,
        contents=contents,
        declaration=declaration,
        pool=pool,
        limits=_limits(course, name),
        identity=code,
        former_names=tuple(each for each in names if each != name and each[0] != "."),
        course_name=identity.course if identity else "",
        links=links,
        shared_folders=tuple(course.shared_folders),
        releases=releases,
    )


def _limits(course: Course, name: str) -> Limits:
    """A course that let its cells run for longer in nbgrader still does, unless it sets its own."""
    limits, usual, config = course.settings.of(name).limits, Limits(), course.config
    seconds = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 0))
    if seconds is None or seconds < 0:  # No limit at all would let one endless cell stop the class.
        seconds = usual.notebook_seconds
    if limits.cell_seconds != usual.cell_seconds or seconds <= usual.cell_seconds:
        return limits
    whole = limits.notebook_seconds
    if whole == usual.notebook_seconds:
        whole = max(whole, 4 * seconds)
    return msgspec.structs.replace(limits, cell_seconds=seconds, notebook_seconds=whole)


def _matches(file: str, pattern: str) -> bool:
    return f"{file}/".startswith(f"{pattern.rstrip('/')}/") or fnmatchcase(file, pattern)


def _spare_copies(notebooks: dict[str, Notebook], listed: set[str]) -> set[str]:
    """Such as hw-Copy1.ipynb or hw-old.ipynb: most of their questions are another notebook's."""
    seen: set[tuple[str, str]] = set()
    spare = set()
    for file in sorted(notebooks, key=lambda name: (name not in listed, len(name), name)):
        notebook = notebooks[file]
        asked = {(q.id, digest(q.prompt, q.hidden, q.scheme)) for q in notebook.questions}
        if 2 * len(asked & seen) > len(asked) and file not in listed:
            spare.add(file)
        seen |= asked
    return spare


def _sorted_contents(
    files: dict[str, Path],
    notebooks: dict[str, Notebook],
    declaration: variants.Declaration | None,
    listed: set[str],
) -> Contents:
    """A notebook with no nbgrader cell may be the author's scratch work, so it too must be used."""
    own = {file for file, each in notebooks.items() if any(map(nbgrader_of, each.cells))}
    own -= _spare_copies({file: notebooks[file] for file in own}, listed)
    going = own | (listed & notebooks.keys()) or set(notebooks if len(notebooks) == 1 else ())
    while True:
        chosen = [notebooks[file] for file in sorted(going)]
        questions = [question for each in chosen for question in each.questions]
        contents = sort_files(
            files,
            cells=[cell for each in chosen for cell in each.cells],
            solutions=[cell for each in chosen for cell in each.solved_in_view()],
            tests="\n".join(each.hidden for each in questions if each.kind != "key"),
            keys="\n".join(each.hidden for each in questions if each.kind == "key"),
            sampled=declaration.rows if declaration else (),
            listed=listed | going,
        )
        if (found := contents.copied.keys() & notebooks.keys()) == going:
            return contents
        going = found
