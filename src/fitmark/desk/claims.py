"""Who has which answer. It is in the gradebook's database, so it holds between servers."""

import time
from collections.abc import Collection

import sqlalchemy as sql
from nbgrader.api import Gradebook

LEASE_SECONDS = 300
"""An open page renews its claim every minute. A share's claims never lapse."""

_CLAIMS = sql.Table(
    "fitmark_claim",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("question", sql.String(260), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("holder", sql.String(64), nullable=False),
    sql.Column("until", sql.Double),
)


class Claims:
    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        gradebook.db.execute(sql.schema.CreateTable(_CLAIMS, if_not_exists=True))
        gradebook.db.commit()
        self._db, self._assignment = gradebook.db, assignment
        self._ours = _CLAIMS.c.assignment == assignment

    def holders(self, question: str) -> dict[str, str]:
        """By student."""
        live = _CLAIMS.c.until.is_(None) | (_CLAIMS.c.until >= time.time())
        query = sql.select(_CLAIMS.c.student, _CLAIMS.c.holder)
        rows = self._db.execute(query.where(self._ours, _CLAIMS.c.question == question, live))
        return dict(rows.all())

    def take(self, question: str, students: Collection[str], holder: str, lasting: bool) -> bool:
        """All of them or none. A claim that is not lasting replaces the holder's last."""
        shared = {"assignment": self._assignment, "question": question, "holder": holder}
        until = None if lasting else time.time() + LEASE_SECONDS
        replaced = sql.false() if lasting else _CLAIMS.c.holder == holder
        rows = [shared | {"student": student, "until": until} for student in students]
        try:
            self._db.execute(_CLAIMS.delete().where(replaced | (_CLAIMS.c.until < time.time())))
            self._db.execute(_CLAIMS.insert(), rows)
            self._db.commit()
        except sql.exc.IntegrityError:
            self._db.rollback()
            return False
        return True

    def renew(self, holder: str) -> None:
        leased = _CLAIMS.update().where(_CLAIMS.c.holder == holder, _CLAIMS.c.until.is_not(None))
        self._db.execute(leased, {"until": time.time() + LEASE_SECONDS})
        self._db.commit()

    def release(self, holder: str, question: str = "", students: Collection[str] = ()) -> None:
        """Everything that they hold, unless a question and its students are given."""
        held = _CLAIMS.delete().where(self._ours, _CLAIMS.c.holder == holder)
        if question:
            held = held.where(_CLAIMS.c.question == question, _CLAIMS.c.student.in_(students))
        self._db.execute(held)
        self._db.commit()

    def lasting(self) -> dict[str, int]:
        """How many answers each share still holds."""
        query = sql.select(_CLAIMS.c.holder, sql.func.count()).group_by(_CLAIMS.c.holder)
        rows = self._db.execute(query.where(self._ours, _CLAIMS.c.until.is_(None)))
        return dict(rows.all())
