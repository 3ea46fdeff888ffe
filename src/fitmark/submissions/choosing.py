"""Which of the notebooks handed in to mark."""

from collections.abc import Mapping
from dataclasses import dataclass

from fitmark.results import Note
from fitmark.submissions.alignment import align, align_fresh
from fitmark.submissions.cells import squeeze
from fitmark.submissions.layout import Layout
from fitmark.submissions.matching import match
from fitmark.submissions.paths import listed, quoted
from fitmark.submissions.recognition import Kind, Resemblance, resemblance
from fitmark.submissions.repairs import Mending
from fitmark.submissions.structure import Structure
from fitmark.submissions.unpacking import NotebookFile


@dataclass(frozen=True)
class Candidate:
    notebook: NotebookFile
    layout: Layout
    kind: Kind
    work: frozenset[str]
    """The text of each cell that the student wrote."""
    answered: int


def candidates(
    notebooks: list[NotebookFile], releases: Mapping[str, Structure]
) -> tuple[dict[str, list[Candidate]], dict[str, Kind]]:
    """The versions of each released notebook, aligned, and what each other notebook is."""
    versions: dict[str, list[Candidate]] = {name: [] for name in releases}
    others: dict[str, Kind] = {}
    reading = {name for name, release in releases.items() if release.is_for_reading}
    for notebook in notebooks:
        layouts = {name: Layout(notebook.cells, release) for name, release in releases.items()}
        likeness: dict[str, Resemblance] = {}
        for name, layout in layouts.items():
            match(layout)
            likeness[name] = resemblance(layout)
        names = [name for name in releases if likeness[name].kind in ("released", "unfamiliar")]
        # A notebook for reading may be little more than the opening of one with questions.
        asking = [n for n in names if likeness[n].kind == "released" and n not in reading]
        if asking and not any(_named(notebook, name) for name in names):
            names = [name for name in names if name in asking or _is_untouched(layouts[name])]
        if names:
            names = [max(names, key=lambda n: (round(likeness[n].text, 1), _named(notebook, n)))]
        else:
            names = [name for name in releases if likeness[name].kind == "fresh"]
            names = [name for name in names if name not in reading]
        for name in names:
            versions[name].append(_aligned(notebook, layouts[name], likeness[name].kind))
        if not names:
            another = any(likeness[name].kind == "another" for name in releases.keys() - reading)
            others[notebook.path] = "another" if another else "unrelated"
    return versions, others


def _is_untouched(layout: Layout) -> bool:
    return all(piece.origin.squeezed in layout.release.by_text for piece in layout.pieces)


def _named(notebook: NotebookFile, name: str) -> bool:
    return notebook.path.rpartition("/")[2] == f"{name}.ipynb"


def _aligned(notebook: NotebookFile, layout: Layout, kind: Kind) -> Candidate:
    if kind == "unfamiliar":
        layout.record(Mending.UNFAMILIAR)
    (align_fresh if kind == "fresh" else align)(layout)
    work = [piece for piece in layout.pieces if layout.is_work(piece)]
    texts = frozenset(squeeze(piece.source) for piece in work)
    return Candidate(notebook, layout, kind, texts, len({piece.question for piece in work}))


def choose(name: str, versions: list[Candidate]) -> tuple[Candidate, list[Note]]:
    """The version with the most work. File times are not used, since copying changes them."""
    saved = [version for version in versions if not version.notebook.is_checkpoint]
    autosaved = [version for version in versions if version.notebook.is_checkpoint]
    if not any(version.work for version in saved) and any(version.work for version in autosaved):
        saved = autosaved
    versions = saved or autosaved
    chosen = max(
        versions,
        key=lambda version: (
            all(other.work <= version.work for other in versions),
            version.answered,
            version.kind != "fresh",
            _named(version.notebook, name),
            len(version.work),
            -version.notebook.path.count("/"),
        ),
    )
    path = chosen.notebook.path
    marked = f"{quoted(path)} was marked"
    rivals = [version.notebook.path for version in versions if not version.work <= chosen.work]
    lesser = [version.notebook.path for version in versions if version.work < chosen.work]
    notes = []
    if chosen.notebook.conflicted:
        which = (
            "Its two sides differ; the fuller was marked." if path in rivals else "No work differs."
        )
        notes.append(
            Note(f"{quoted(path)} has an unresolved Git conflict. {which}", path in rivals)
        )
        rivals, lesser = ([other for other in group if other != path] for group in (rivals, lesser))
    if chosen.notebook.is_checkpoint:
        notes.append(Note(f"{marked}. It is an autosaved copy; no other copy holds work.", True))
    if rivals:
        notes.append(Note(f"{marked}, but there is different work in {listed(rivals)}.", True))
    elif lesser:
        notes.append(Note(f"{marked}, since it holds more work than {listed(lesser)}."))
    elif not notes and path != f"{name}.ipynb":
        notes.append(Note(f"{marked} as {quoted(f'{name}.ipynb')}."))
    return chosen, notes
