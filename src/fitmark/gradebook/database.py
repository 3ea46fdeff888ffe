"""Opening and backing up nbgrader's gradebook."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import sqlalchemy as sql
from nbgrader.api import Base, Gradebook
from nbgrader.dbutil import ALEMBIC_DIR

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError
from fitmark.gradebook.in_step import SHOWN
from fitmark.gradebook.ledger import LEDGER
from fitmark.gradebook.records import RECORDS
from fitmark.gradebook.renames import FILED, follow_renames
from fitmark.gradebook.scores import INDEXES

OWN_TABLES = [RECORDS, LEDGER, SHOWN, FILED]


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    course_id = course.directory.course_id or "default_course"
    try:
        with patch("nbgrader.api.get_alembic_version", latest_revision):
            gradebook = Gradebook(course.directory.db_url, course_id)
    except ModuleNotFoundError as error:
        raise FitmarkError(
            f"The gradebook's db_url needs {error.name}. For PostgreSQL, install fitmark with its "
            "`postgres` extra."
        ) from error
    except sql.exc.DBAPIError as error:
        raise FitmarkError(f"The gradebook cannot be opened: {error.orig}") from error
    try:
        with gradebook:
            if gradebook.engine.dialect.name == "sqlite":
                sql.event.listen(gradebook.engine, "checkout", _share_with_others)
            RECORDS.metadata.create_all(gradebook.engine, OWN_TABLES)
            for index in INDEXES:
                index.create(gradebook.engine, checkfirst=True)
            follow_renames(gradebook, course.identities())
            yield gradebook
    except sql.exc.OperationalError as error:
        raise FitmarkError(
            f"The gradebook could not be used: {error.orig}. Put that right and run the command "
            "again; it carries on where it stopped."
        ) from error


def latest_revision() -> str:
    """The stamp for a new gradebook. nbgrader would run `alembic`: slow, and maybe not on PATH."""
    text = "\n".join(path.read_text("utf-8") for path in Path(ALEMBIC_DIR).glob("versions/*.py"))
    every, earlier = (re.findall(rf"(?m)^{n}revision = '(\w+)'", text) for n in ("", "down_"))
    (latest,) = set(every) - set(earlier)
    return latest


def _share_with_others(connection: sqlite3.Connection, *_: object) -> None:
    # A repair for a large class can outlast SQLite's own five seconds.
    connection.execute("pragma busy_timeout = 60000")
    # Spilling would shut readers out until the commit, and our own backup is one.
    connection.execute("pragma cache_spill = off")


def back_up(course: Course, gradebook: Gradebook) -> Path:
    """Copies what is committed to a SQLite file, which works as a gradebook.db."""
    path = course.state / "backups" / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    try:
        if gradebook.engine.dialect.name == "sqlite":
            _copy_file(str(gradebook.engine.url.database), partial)
        else:
            _copy_tables(gradebook.engine, partial)
        return partial.replace(path)
    except sqlite3.Error as error:
        raise FitmarkError(f"Stopped, as the gradebook could not be backed up: {error}") from error
    finally:
        partial.unlink(missing_ok=True)


def _copy_file(database: str, path: Path) -> None:
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(path)) as copy:
        source.backup(copy)


def _copy_tables(engine: sql.Engine, path: Path) -> None:
    target = sql.create_engine(sql.URL.create("sqlite", database=str(path)))
    version = sql.Table("alembic_version", sql.MetaData(), sql.Column("version_num", sql.String))
    with engine.connect() as source, target.begin() as copy:
        for table in [*Base.metadata.sorted_tables, *OWN_TABLES, version]:
            table.create(copy)
            for rows in source.execute(table.select()).mappings().partitions(5000):
                copy.execute(sql.insert(table), [dict(row) for row in rows])
    target.dispose()
