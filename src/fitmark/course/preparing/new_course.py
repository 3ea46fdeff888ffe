"""Starts a new course: from the shipped assignments, from none, or from last term's."""

import shutil
from pathlib import Path
from typing import Any

import tomlkit
from sqlalchemy import URL

from fitmark.assignments.folder import Course
from fitmark.assignments.identity import IDENTITY
from fitmark.assignments.variants import POOL
from fitmark.course.exchange import has_exchange
from fitmark.errors import WrongCall
from fitmark.files import write_atomically
from fitmark.own_code import shipped_folder

# Without a pool, the first release vets one, so the instructor is free to edit until then.
_LEFT_BEHIND = shutil.ignore_patterns(".*", "__pycache__", POOL, IDENTITY)
_OF_ONE_TERM = ("due", "closes", "extensions", "handed_in", "excused")

_GITIGNORE = """\
# Students' work and marks. Keep the rest private too: source/ holds the solutions.
/submitted/
/autograded/
/feedback/
/reports/
/shares/
/practice/
/gradebook.db*
/.fitmark/
.ipynb_checkpoints/
__pycache__/
"""


def init_course(folder: Path, empty: bool = False) -> None:
    _begin(folder)
    shipped = shipped_folder()
    for name in ("nbgrader_config.py", "fitmark.toml"):
        shutil.copyfile(shipped / name, folder / name)
    if empty:
        (folder / "source").mkdir()
    else:
        shutil.copytree(shipped / "source", folder / "source", ignore=_LEFT_BEHIND)
        shutil.copyfile(shipped / "docs" / "data.md", folder / "DATA.md")


def init_next_term(folder: Path, old: Course) -> list[str]:
    """The sources and settings of `old`, with nothing of its class. Returns what to attend to."""
    new, sources = folder.resolve(), old.root / old.directory.source_directory
    if new.is_relative_to(sources):
        raise WrongCall(f"{folder} is inside the old course's sources. Name a folder elsewhere.")
    settings, config = _next_settings(old, new), old.root / "nbgrader_config.py"
    _begin(folder)
    for source in [sources] if sources.is_dir() else map(old.source, old.assignments()):
        copy = new / source.relative_to(old.root)
        shutil.copytree(source, copy, symlinks=True, ignore=_LEFT_BEHIND)
        for link in [path for path in copy.rglob("*") if path.is_symlink() and not path.exists()]:
            link.unlink()
            link.symlink_to((source / link.relative_to(copy)).resolve())
    around = [old.config.IncludeHeaderFooter.get(part, "") for part in ("header", "footer")]
    for name in ("nbgrader_config.py", "autotests.yml", "DATA.md", *around):
        if (old.root / name).is_file() and not (new / name).exists():
            write_atomically(new / name, (old.root / name).read_bytes())
    write_atomically(new / "fitmark.toml", settings)

    advice, copied = [], Course.open(new) if config.is_file() else None
    own = {"root": str(new), "db_url": str(URL.create("sqlite", database=f"{new}/gradebook.db"))}
    if copied and (wrong := [name for name in own if getattr(copied.directory, name) != own[name]]):
        with (new / config.name).open("a", encoding="utf-8") as file:
            file.write("\n# This term has a folder and a gradebook of its own.\n")
            file.writelines(f"c.CourseDirectory.{name} = {own[name]!r}\n" for name in wrong)
        advice.append(f"In {config.name}, {' and '.join(wrong)} now lead to the new folder.")
    if has_exchange(old):
        advice.append(
            f"Give this term a new course_id in {config.name}, or `nbgrader collect` will find "
            "last term's work in the exchange."
        )
    return advice


def _begin(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise WrongCall(f"{folder} already holds files. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("a", encoding="utf-8") as file:
        file.write(_GITIGNORE)


def _next_settings(old: Course, new: Path) -> str:
    path, before = old.root / "fitmark.toml", old.settings
    settings: Any = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    # The term decides who gets which variant.
    settings["term"] = new.name if new.name != before.term else f"{new.name}, again"
    if before.shared_folders:
        settings["shared_folders"] = [str(folder) for folder in old.shared_folders]
    # Written afresh, since a comment beside an extension may say why a student needed it.
    assignments = settings.pop("assignments").unwrap() if "assignments" in settings else {}
    kept = {
        name: {key: value for key, value in own.items() if key not in _OF_ONE_TERM}
        for name, own in assignments.items()
    }
    kept = {name: own for name, own in kept.items() if own}
    return tomlkit.dumps(settings) + ("\n" + tomlkit.dumps({"assignments": kept}) if kept else "")
