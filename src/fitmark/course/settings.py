"""The course's own settings, in fitmark.toml."""

from pathlib import Path

import msgspec

from fitmark.errors import FitmarkError
from fitmark.runner.job import Limits


class AssignmentSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    limits: Limits = Limits()


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    term: str = ""
    trust_submissions: bool = False
    assignments: dict[str, AssignmentSettings] = {}

    def of(self, assignment: str) -> AssignmentSettings:
        return self.assignments.get(assignment, AssignmentSettings())


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FitmarkError(f"Fix {path.name}: {error}") from error
