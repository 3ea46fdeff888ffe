"""Where a course keeps its files."""

import contextlib
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from sqlalchemy import URL
from traitlets.config import Config, PyFileConfigLoader

from fitmark.assignments.identity import Identity, read_identities
from fitmark.assignments.settings import Settings, read_settings
from fitmark.errors import FitmarkError, WrongCall

_UNSAFE = r'^\.|[/\x00-\x1f\\:*?"<>|]' if os.name == "nt" else r"^\.|[/\x00-\x1f]"


def folder_name(student: str) -> str:
    """The student's id, with only what a file name cannot hold percent-encoded."""
    return re.sub(_UNSAFE, lambda found: f"%{ord(found[0]):02X}", student)


def student_of(folder: str) -> str:
    return unquote(folder) if folder_name(unquote(folder)) == folder else folder


def read_config(*folders: Path) -> Config:
    """The machine's, then the folders'. A hub often names its exchange once, for every course."""
    config = Config()
    for folder in [*map(Path, reversed(jupyter_config_path())), *folders]:
        if (path := folder / "nbgrader_config.py").is_file():
            try:
                config.merge(PyFileConfigLoader(str(path)).load_config())
            except Exception as error:
                raise FitmarkError(f"Fix {path}, which failed with: {error!r}") from error
    return config


@dataclass
class Course:
    directory: CourseDirectory
    config: Config = field(default_factory=Config)
    """Given apart, since inside nbgrader's own apps the directory keeps an incomplete copy."""

    @classmethod
    def open(cls, root: Path = Path()) -> "Course":
        root = root.resolve()
        config = read_config(root)
        config.CourseDirectory.root = str(root / config.CourseDirectory.get("root", ""))
        course = cls(CourseDirectory(config=config))
        if not course.root.is_dir():
            raise FitmarkError(
                f"CourseDirectory.root is {course.root}, which is not there. Correct it in "
                "nbgrader_config.py, or delete that line to use the folder that you are in."
            )
        if not ((root / "nbgrader_config.py").is_file() or course.assignments()):
            raise WrongCall(
                f"{root} is not a course: it has no nbgrader_config.py and no assignment in "
                "source/. Go to your course folder, or make one with `fitmark init DIR`."
            )
        return course

    def __post_init__(self) -> None:
        self.config = self.config or self.directory.config
        # nbgrader's default address goes wrong where the path holds ? or %.
        path = Path(self.directory.root).absolute() / "gradebook.db"
        if self.directory.db_url == f"sqlite:///{path}":
            self.directory.db_url = str(URL.create("sqlite", database=str(path)))

    @property
    def root(self) -> Path:
        return Path(self.directory.root).resolve()

    @cached_property
    def settings(self) -> Settings:
        zone = self.config.Exchange.get("timezone", "")
        return read_settings(self.root / "fitmark.toml", exchange_zone=zone)

    @property
    def shared_folders(self) -> list[Path]:
        """Where large data stays, to be read and not copied."""
        return [(self.root / Path(n).expanduser()).resolve() for n in self.settings.shared_folders]

    @property
    def ignored(self) -> list[str]:
        return [*self.directory.ignore, ".DS_Store", "Thumbs.db", "desktop.ini", ".*.partial"]

    def identities(self) -> dict[str, Identity]:
        return read_identities({name: self.source(name) for name in self.assignments()})

    def former_names(self, assignment: str) -> list[str]:
        """Students who fetched it from the exchange go on handing it in under one of these."""
        own = read_identities({assignment: self.source(assignment)}).get(assignment)
        former = own.names[:-1] if own and own.names[-1] == assignment else ()
        return sorted(set(former).difference(self.assignments())) if former else []

    @property
    def state(self) -> Path:
        """fitmark's own files: releases, attempts, runs, caches, backups and imports."""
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

    def released_names(self) -> list[str]:
        return self._matches(self.release("\0"))

    def find_assignment(self, name: str) -> str:
        """The assignment that `name` spells out or is the unique start of, such as "02"."""
        known = self.assignments()
        name = name if name in known else Path(name).name
        found = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(found) != 1 or not name:
            listed = ", ".join(known) or "none yet"
            raise WrongCall(f'"{name}" does not name one assignment. This course has: {listed}.')
        return found[0]

    def students_with_work(self, assignment: str) -> list[str]:
        excluded = self.directory.student_id_exclude.split(",")
        students = self.students_in(self.directory.submitted_directory, assignment)
        return [student for student in students if folder_name(student) not in excluded]

    def students_in(self, step: str, assignment: str) -> list[str]:
        """Those who have a folder for the assignment in `step`, such as "submitted"."""
        return [student_of(name) for name in self._matches(self._path(step, "\0", assignment))]

    def share_with_group(self) -> None:
        """Under `groupshared`, lets the course's other staff change what we have written."""
        if not self.directory.groupshared:
            return
        steps = ("source", "release", "submitted", "autograded", "feedback")
        folders = [self.root / getattr(self.directory, f"{step}_directory") for step in steps]
        tops = [*folders, self.state, self.root / "reports", *self.root.glob("gradebook.db*")]
        for path in (each for top in tops for each in (top, *top.rglob("*"))):
            with contextlib.suppress(OSError):  # Only its owner may change a file.
                mode, wanted = path.lstat().st_mode, 0o2070 if path.is_dir() else 0o060
                if mode & wanted != wanted and not path.is_symlink():
                    path.chmod(mode | wanted)

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))

    @staticmethod
    def _matches(pattern: Path) -> list[str]:
        """The folder names that can stand for the NUL in `pattern`."""
        before, after = str(pattern).split("\0")
        names = os.listdir(before) if Path(before).is_dir() else []  # noqa: PTH208
        return sorted(n for n in names if n[0] != "." and Path(before + n + after).is_dir())
