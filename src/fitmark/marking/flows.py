"""What can be known of a value in a student's code without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

# A shortcut's name, and the variables that its value has passed through.
Trail = tuple[str, frozenset[str]]

_MOST_TRAILS = 32


@dataclass(frozen=True)
class Flow:
    """What is known of one value."""

    trails: frozenset[Trail] = frozenset()
    parts: dict[object, Flow] = field(default_factory=dict)
    """Entries, columns and attributes that are known by their key."""
    complete: bool = False
    """It has no parts but those."""
    function: ast.FunctionDef | ast.Lambda | None = None
    fitted: bool = False
    void: bool = False
    """None or NaN, which cannot be where a right answer came from."""

    def whole(self) -> frozenset[Trail]:
        inside = [part.whole() for part in self.parts.values()]
        if not all(inside):
            return frozenset()
        return self.trails.union(*inside) if self.complete else self.trails

    def through(self, name: str) -> Flow:
        if not self.trails and not self.parts:
            return self
        trails = sorted(self.trails, key=lambda trail: (len(trail[1]), trail[0]))[:_MOST_TRAILS]
        return replace(
            self,
            trails=frozenset((source, names | {name}) for source, names in trails),
            parts={key: part.through(name) for key, part in self.parts.items()},
        )


OWN = Flow()
Scope = dict[str, Flow]


def mix(flows: Iterable[Flow]) -> Flow:
    trails = [flow.whole() for flow in flows if flow is not OWN]
    return Flow(frozenset().union(*trails)) if any(trails) else OWN


def one_of(flows: list[Flow]) -> Flow:
    flows = [flow for flow in flows if not flow.void]
    if flows and all(flow == flows[0] for flow in flows):
        return flows[0]
    return mix(flows) if all(flow.whole() for flow in flows) else OWN
