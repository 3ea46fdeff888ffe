"""What an assignment lets vary, and the pool of draws that students are given."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import msgspec

from fitmark.assignments.contents import data_file
from fitmark.errors import FitmarkError

DECLARATION = "variants.toml"
POOL = "variants.json"


class Declaration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    count: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50
    rows: dict[str, Annotated[int, msgspec.Meta(ge=1)]] = {}
    values: dict[str, Annotated[list[Any], msgspec.Meta(min_length=1)]] = {}


class Pool(msgspec.Struct, frozen=True):
    """Written at release and then left alone, so that no edit moves a student."""

    assignment: str
    term: str
    draws: list[int]
    rows: dict[str, int]
    values: dict[str, list[Any]]
    format: int = 1

    def follows(self, declared: Declaration) -> bool:
        ours = len(self.draws), self.rows, self.values
        return ours == (declared.count, declared.rows, declared.values)

    def as_file(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"

    def number_for(self, student: str) -> int:
        # coursetools imports pandas, which the quick commands do without.
        from coursetools import variant_number

        return variant_number(msgspec.structs.asdict(self), student)


def read_declaration(folder: Path, files: Collection[str]) -> Declaration | None:
    path = folder / DECLARATION
    if not path.exists():
        return None
    try:
        declared = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Declaration)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FitmarkError(f"Fix {folder.name}/{DECLARATION}: {error}") from error
    for name in declared.rows:
        if not (data_file(files, f"data/{name}") or (folder / "data" / f"{name}.csv").is_file()):
            raise FitmarkError(f"{folder.name}/{DECLARATION} names data/{name}.csv: no such file.")
    for name, options in declared.values.items():
        shapes = {frozenset(each) if isinstance(each, dict) else None for each in options}
        if len(shapes) > 1:
            raise FitmarkError(f"In {DECLARATION}, give every option of {name} the same names.")
        if taken := {"data", "say", "rows_of"} & (shapes.pop() or {name}):
            raise FitmarkError(f"In {DECLARATION}, rename {min(taken)}: `my` uses that name.")
    return declared


def read_pool(folder: Path) -> Pool | None:
    return read_pool_file(folder / POOL) if (folder / POOL).exists() else None


def read_pool_file(path: Path) -> Pool:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pool)
    except msgspec.DecodeError as error:
        raise FitmarkError(
            f"{path} is damaged ({error}). Copy it back from source/, release/ or a student."
        ) from error
