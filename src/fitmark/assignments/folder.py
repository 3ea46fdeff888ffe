"""Where a course keeps its files."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from traitlets.config import Config, PyFileConfigLoader

from fitmark.assignments.settings import Settings, read_settings
from fitmark.errors import FitmarkError, WrongCall

_UNSAFE = r'^\.|[/\x00-\x1f\\:*?"<>|]' if os.name == "nt" else r"^\.|[/\x00-\x1f]"


def folder_name(student: str) -> str:
    """The student's id, with only what a file name cannot hold percent-encoded."""
    return re.sub(_UNSAFE, lambda found: f"%{ord(found[0]):02X}", student)


def student_of(folder: str) -> str:
    return unquote(folder) if folder_name(unquote(folder)) == folder else folder


@dataclass
class Course:
    directory: CourseDirectory

    @classmethod
    def open(cls, root: Path = Path()) -> "Course":
        root = root.resolve()
        if not (root / "nbgrader_config.py").is_file():
            raise WrongCall(
                f"{root} is not a course: it has no nbgrader_config.py. "
                "Go to your course folder, or make one with `fitmark init DIR`."
            )
        config = Config()
        # As nbgrader does: a hub often names its exchange once, for the whole machine.
        for folder in [*reversed(jupyter_config_path()), str(root)]:
            if (path := Path(folder) / "nbgrader_config.py").is_file():
                try:
                    config.merge(PyFileConfigLoader(str(path)).load_config())
                except Exception as error:
                    raise FitmarkError(f"Fix {path}, which failed with: {error!r}") from error
        config.CourseDirectory.setdefault("root", str(root))
        return cls(CourseDirectory(config=config))

    @property
    def root(self) -> Path:
        return Path(self.directory.root).resolve()

    @property
    def config(self) -> Config:
        return self.directory.config

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root / "fitmark.toml")

    @property
    def state(self) -> Path:
        """fitmark's own files: stored runs, caches, backups and what was imported."""
        return self.root / ".fitmark"

    @property
    def exchange_root(self) -> Path:
        return Path(self.config.Exchange.get("root", Exchange.root.default_value))

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, ".", assignment)

    def submitted(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.submitted_directory, folder_name(student), assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.autograded_directory, folder_name(student), assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.feedback_directory, folder_name(student), assignment)

    def assignments(self) -> list[str]:
        found = self._matches(self.source("\0"))
        return [name for name in found if any(self.source(name).glob("*.ipynb"))]

    def find_assignment(self, name: str) -> str:
        """The assignment that `name` spells out or is the unique start of, such as "02"."""
        known = self.assignments()
        name = Path(name).name
        found = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(found) != 1 or not name:
            listed = ", ".join(known) or "none yet"
            raise WrongCall(f'"{name}" does not name one assignment. This course has: {listed}.')
        return found[0]

    def students_with_work(self, assignment: str) -> list[str]:
        pattern = self._path(self.directory.submitted_directory, "\0", assignment)
        excluded = self.directory.student_id_exclude.split(",")
        return [student_of(name) for name in self._matches(pattern) if name not in excluded]

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))

    @staticmethod
    def _matches(pattern: Path) -> list[str]:
        """The folder names that can stand for the NUL in `pattern`."""
        before, after = str(pattern).split("\0")
        names = os.listdir(before) if Path(before).is_dir() else []  # noqa: PTH208
        return sorted(n for n in names if n[0] != "." and Path(before + n + after).is_dir())
