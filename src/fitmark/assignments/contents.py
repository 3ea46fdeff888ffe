"""Sorts the files in an assignment's folder by what its notebooks do with them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote

from fitmark.assignments.source import Cell
from fitmark.assignments.tables import DATA_SUFFIXES, read_data

if TYPE_CHECKING:
    import pandas as pd

_TEXT = r"""(?:"([^"\n]*)"|'([^'\n]*)')"""
_TOKEN = re.compile(rf"{_TEXT}|^[ \t]*[%!](.*)|#.*", re.M)
_LINK = re.compile(
    r"""\]\(\s*(?:<([^>\n]+)|([^)\s#]+))|^ *\[.+\]: *(\S+)|(?:src|href)=""" + _TEXT, re.M
)
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))", re.M)
_WRITTEN = re.compile(
    rf"""\.(?:to_\w+|save\w*)\(\s*{_TEXT}|\bopen\(\s*{_TEXT}\s*,\s*(?:mode\s*=\s*)?["'][wx]"""
)
_BY_NAME = re.compile(rf"\.data\(\s*(?:name\s*=\s*)?{_TEXT}")
_BY_PATH = re.compile(rf"(?<!\.)\b(?:coursetools\.)?read_table\(\s*{_TEXT}\s*\)")
_PLAINLY = re.compile(rf"\bread_csv\(\s*{_TEXT}\s*\)")
# A module that a solution imports is one that students need too, unless its name says otherwise.
_MAY_ANSWER = re.compile(
    r"(\.(ipynb|pdf|html?|png|jpe?g|gif|svg)|(sol(ution|n|ved)|answer|instructor).*\.py)$", re.I
)


@dataclass
class Contents:
    """Files go by their POSIX path inside the folder."""

    copied: dict[str, Path] = field(default_factory=dict)
    cleaned: dict[str, Path] = field(default_factory=dict)
    """Each CSV that students get, and the data file that it is made from."""
    for_tests: dict[str, Path] = field(default_factory=dict)
    """What only hidden tests use."""
    for_keys: dict[str, Path] = field(default_factory=dict)
    """Data that only keys use."""
    tables: dict[str, Path] = field(default_factory=dict)
    """Every data file that keys or coursetools read, by its path without the ending."""
    unlisted: list[str] = field(default_factory=list)
    read_plainly: set[str] = field(default_factory=set)
    """Those of `cleaned` that a notebook reads with pandas' defaults."""


def files_under(
    folder: Path, ignored: Sequence[str], shared: Sequence[Path] = ()
) -> tuple[dict[str, Path], dict[str, Path]]:
    """Its files, and its links into shared folders. Other links are followed."""
    files, links = {}, {}

    def walk(here: Path, above: frozenset[Path]) -> None:
        for path in sorted(here.iterdir()):
            name, target = path.relative_to(folder).as_posix(), Path(os.path.realpath(path))
            if any(fnmatchcase(path.name, pattern) for pattern in ignored):
                continue
            if path.is_symlink() and any(map(target.is_relative_to, shared)):
                links[name] = target
            elif path.is_file():
                files[name] = path
            elif path.is_dir() and not any(each.is_relative_to(target) for each in above):
                walk(path, above | {target})

    if folder.is_dir():
        walk(folder, frozenset([folder.resolve()]))
    return files, links


def data_file(files: Collection[str], stem: str) -> str | None:
    """The file that holds the table `stem`, such as data/loans. A CSV comes first."""
    by_spelling = {_stem(name) + PurePosixPath(name).suffix.lower(): name for name in files}
    return next(filter(None, (by_spelling.get(stem + end) for end in DATA_SUFFIXES)), None)


def read_raw(path: Path) -> "pd.DataFrame":
    """For the author's kernel, in which data/loans.csv may stand for data/loans.xlsx."""
    name = data_file([each.name for each in path.parent.glob("*")], path.stem)
    return read_data(path.with_name(name or path.name))


def sort_files(
    files: Mapping[str, Path],
    cells: Sequence[Cell],
    solutions: Sequence[Cell],
    tests: str,
    keys: str,
    sampled: Collection[str],
    listed: Collection[str],
) -> Contents:
    """`cells` are what students see, which is without `solutions`, `tests` and `keys`."""
    given = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    prose = "\n".join(cell["source"] for cell in cells if cell["cell_type"] != "code")
    code = "\n".join([given, *(cell["source"] for cell in solutions)])
    # What a solution wrote when the author ran it is an answer.
    inputs = {name: files[name] for name in files.keys() - _named(files, _found(_WRITTEN, code))}
    own_way = _PLAINLY.sub("", _BY_PATH.sub("", code))
    used = _used(inputs, own_way)
    # A script or picture of which only the solutions know may be a solution itself.
    if untold := {n for n in used if _MAY_ANSWER.search(n) and not _is_mentioned(n, prose)}:
        used -= untold - _used(inputs, given)
    used |= _named(files, map(unquote, _found(_LINK, prose)))

    asked = {*sampled, *_found(_BY_NAME, code)}
    if re.search(r"""\.data\(\s*[^\s"']""", code):
        asked |= set(_paths_in(code))
    by_tools = {f"data/{name}" for name in asked}
    by_tools |= {_stem(os.path.normpath(path)) for path in _found(_BY_PATH, code)}
    by_keys = {f"data/{name}" for name in _paths_in(keys)}
    plainly = _named([*inputs, *(f"{stem}.csv" for stem in by_keys)], _found(_PLAINLY, code))

    found, sources = Contents(), set()
    for stem in sorted(by_tools | by_keys):
        if (raw := data_file(files, stem)) is None:
            continue
        sources.add(raw)
        found.tables[stem] = files[raw]
        clean = f"{stem}.csv"
        if raw == clean and raw in used:
            # The notebook reads it with options that suit the file as it is.
            if stem in by_tools:
                found.cleaned[f"{stem}.clean.csv"] = files[raw]
        elif stem in by_tools or clean in plainly or {raw, clean} & {*used, *listed}:
            found.cleaned[clean] = files[raw]
        else:
            found.for_keys[raw] = files[raw]
    found.read_plainly = plainly & found.cleaned.keys()

    tested, wanted = _used(inputs, tests), {*used, *plainly, *listed}
    for name, path in files.items():
        if name in tested - used - plainly - sources:
            found.for_tests[name] = path
        if name in wanted and name not in found.cleaned:
            found.copied[name] = path
        elif name not in sources | tested and not _is_clutter(name):
            found.unlisted.append(name)
    return found


def imported_by(code: str) -> set[str]:
    imports = ",".join(_found(_IMPORT, code)).split(",")
    return {re.split(r"[. ]", each.strip())[0] for each in imports}


def _is_clutter(name: str) -> bool:
    """What nobody means to hand out, and so need not be asked about."""
    hidden = any(part.startswith((".", "~$")) for part in name.split("/"))
    return hidden or ("/" in name and name.endswith(".ipynb"))


def _is_mentioned(name: str, prose: str) -> bool:
    """A module goes by its first name in backticks, since "solution" is also an ordinary word."""
    module = re.escape(_stem(name).split("/")[0])
    in_code = name.endswith(".py") and re.search(rf"`[^`\n]*\b{module}\b[^`\n]*`", prose)
    return bool(in_code) or name.rpartition("/")[2] in prose


def _used(files: Mapping[str, Path], code: str) -> set[str]:
    """The files that the code names or imports, and those that they do."""
    modules = imported_by(code)
    scripts = [name for name in files if name.endswith(".py")]
    used = _named(files, _paths_in(code))
    used |= {name for name in scripts if _stem(name).split("/")[0] in modules}
    if new := used.intersection(scripts):
        more = [files[name].read_text(encoding="utf-8", errors="replace") for name in sorted(new)]
        rest = {name: path for name, path in files.items() if name not in used}
        used |= _used(rest, "\n".join(more))
    return used


def _named(files: Collection[str], texts: Iterable[str]) -> set[str]:
    """A file is named by its path, or by its name where its folders are named apart."""
    paths = [tuple(re.split(r"[/\\]+", text)) for text in set(texts)]
    parts = {part for path in paths for part in path}
    by_name: dict[str, list[tuple[str, ...]]] = {}
    for name in files:
        by_name.setdefault(name.rpartition("/")[2], []).append(tuple(name.split("/")))
    named: list[tuple[str, ...]] = []
    for path in paths:
        alike = by_name.get(path[-1], [])
        whole = [each for each in alike if path[-len(each) :] == each]
        named += [max(whole, key=len)] if whole else filter(parts.issuperset, alike)
    return set(map("/".join, named))


def _paths_in(code: str) -> Iterator[str]:
    """Quoted text, and the words of magics. Comments do not count."""
    for double, single, magic in _TOKEN.findall(code):
        yield from filter(None, [double, single, *_found(re.compile(rf"{_TEXT}|(\S+)"), magic)])


def _found(pattern: re.Pattern[str], text: str) -> list[str]:
    return ["".join(groups) for groups in pattern.findall(text)]


def _stem(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)
