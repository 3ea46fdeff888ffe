"""Starts a new course from the shipped assignments."""

import shutil
from pathlib import Path

import fitmark
from fitmark.assignments.identity import IDENTITY
from fitmark.assignments.variants import POOL
from fitmark.errors import WrongCall

_GITIGNORE = """\
# Students' work and marks. Keep the rest private too: source/ holds the solutions.
/submitted/
/autograded/
/feedback/
/reports/
/practice/
/gradebook.db*
/.fitmark/
.ipynb_checkpoints/
__pycache__/
"""


def shipped_folder() -> Path:
    package = Path(fitmark.__file__).parent
    # A wheel carries a copy. A checkout is the course itself.
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def init_course(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise WrongCall(f"{folder} already holds files. Name a new or empty folder.")
    shipped = shipped_folder()
    # Without a pool, the first release vets one, so the instructor is free to edit until then.
    ignored = shutil.ignore_patterns(".*", "__pycache__", POOL, IDENTITY)
    shutil.copytree(shipped / "source", folder / "source", ignore=ignored)
    for name in ("nbgrader_config.py", "fitmark.toml"):
        shutil.copyfile(shipped / name, folder / name)
    shutil.copyfile(shipped / "docs" / "data.md", folder / "DATA.md")
    with (folder / ".gitignore").open("a", encoding="utf-8") as file:
        file.write(_GITIGNORE)
