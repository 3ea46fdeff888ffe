"""A question before it is written into cells, and a run of them under one heading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    prompt: str
    solution: str
    """Code, or for a written answer Markdown."""
    keys: dict[str, str] = field(default_factory=dict)
    """For each variable, the rest of the arguments of `key.expect`."""
    check: str = ""
    """The visible check, where the answers are not single numbers."""
    say: str = ""
    """Shows the student's own values."""
    require: str = ""
    scheme: str = ""
    written: bool = False
    points: int = 1
    optional: bool = False
    """Not worth a search for other numbers. A p-value may be too small to mark."""

    @property
    def key(self) -> str:
        lines = [f'key.expect("{name}", {rest})' for name, rest in self.keys.items()]
        return "\n".join([*lines, *filter(None, [self.require])])


@dataclass(frozen=True)
class DraftSection:
    lesson: str
    """Markdown, from its heading on."""
    exercises: Sequence[Exercise]
    options: Sequence[dict[str, Any]] = ({},)
    """The values of `my` that may go with it."""
    left_out: tuple[str, ...] = ()
    """The titles of those that have gone."""

    def without(self, ids: Collection[str]) -> "DraftSection":
        """Whatever builds on those questions goes too."""
        kept, lost, titles = [], set[str](), self.left_out
        for each in self.exercises:
            builds = any(f'"{name}"' in each.key or f"`{name}`" in each.prompt for name in lost)
            if each.id in ids or builds:
                lost |= each.keys.keys()
                titles += (each.title,)
            else:
                kept.append(each)
        return replace(self, exercises=kept, left_out=titles)
