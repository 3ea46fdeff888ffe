"""Lets an assignment's marks follow when its folder is renamed."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sql
from nbgrader.api import Gradebook, new_uuid

from fitmark.assignments.identity import Identity
from fitmark.gradebook.records import TABLES
from fitmark.gradebook.scores import ASSIGNMENT

FILED = sql.Table(
    "fitmark_assignment",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("identity", sql.String(128), nullable=False),
)


def follow_renames(gradebook: Gradebook, identities: Mapping[str, Identity]) -> None:
    """Files each assignment under the name that its work is filed under, in one transaction."""
    names = {each.code: each.names for each in identities.values()}
    wanted = {code: [n for n in each if n[0] != "."][-1] for code, each in names.items()}
    if wanted.items() <= _filed(gradebook).items():
        return
    execute = gradebook.db.execute
    # Locks every assignment.
    execute(ASSIGNMENT.update().values(duedate=ASSIGNMENT.c.duedate))
    present = set(execute(sql.select(ASSIGNMENT.c.name)).scalars())
    filed = {code: name for code, name in _filed(gradebook).items() if code in wanted}
    for code in wanted.keys() - filed.keys():
        filed[code] = _first(names[code], present - set(filed.values())) or wanted[code]
    moves = {old: wanted[code] for code, old in filed.items() if old != wanted[code]}
    # By way of a spare name, since two may have swapped. Whatever is in the way keeps its spare.
    spare = {name: f"{name[:100]} ({new_uuid()[:8]})" for name in {*moves, *moves.values()}}
    for name, other in spare.items():
        _rename(gradebook, name, other)
    for old, new in moves.items():
        _rename(gradebook, spare[old], new)
    ours = FILED.c.identity.in_(wanted) | FILED.c.assignment.in_(wanted.values())
    execute(FILED.delete().where(ours))
    by_name = {name: code for code, name in wanted.items()}
    execute(FILED.insert(), [{"assignment": n, "identity": code} for n, code in by_name.items()])
    gradebook.db.commit()


def _filed(gradebook: Gradebook) -> dict[str, str]:
    return {row.identity: row.assignment for row in gradebook.db.execute(FILED.select())}


def _first(names: Sequence[str], free: set[str]) -> str | None:
    return next((name for name in names if name in free), None)


def _rename(gradebook: Gradebook, old: str, new: str) -> None:
    gradebook.db.execute(ASSIGNMENT.update().filter_by(name=old).values(name=new))
    for table in TABLES.tables.values():
        gradebook.db.execute(table.update().filter_by(assignment=old).values(assignment=new))
