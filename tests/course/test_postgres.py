"""The gradebook on a real PostgreSQL server, which .ci/run starts."""

import os
import shutil
import uuid

import pytest
import sqlalchemy as sql

from fitmark.assignments.folder import Course
from fitmark.course.preparing.release import release
from fitmark.gradebook.ledger import Repair
from fitmark.gradebook.standing import class_results
from tests.course.builder import (
    NAME,
    RIGHT,
    hand_in,
    make_course,
    mark_by_hand,
    quiz,
    save_source,
)
from tests.course.test_hand_marks import opened, race

SERVER = os.environ.get("FITMARK_TEST_POSTGRES")
pytestmark = pytest.mark.skipif(not SERVER, reason="FITMARK_TEST_POSTGRES names no server")


@pytest.fixture
def db_url():
    name = f"fitmark_{uuid.uuid4().hex}"
    with sql.create_engine(SERVER, isolation_level="AUTOCOMMIT").connect() as server:
        server.execute(sql.text(f"create database {name}"))
        yield sql.make_url(SERVER).set(database=name).render_as_string(hide_password=False)
        server.execute(sql.text(f"drop database {name} with (force)"))


def test_grading_regrading_and_backup(tmp_path, db_url, runner, regrade):
    setting = f"c.CourseDirectory.db_url = {db_url!r}"
    course = make_course(tmp_path / "course", quiz(), config=setting)
    assert release(course, NAME, runner).ok
    hand_in(course, "right", time="2027-03-14 03:30:00 UTC")
    hand_in(course, "o'dd; --", RIGHT | {"p-answer": "p = 'a\\0b'"})
    regrade(course)
    mark_by_hand(course, "right", "words", 2.5, "Good.")
    before = class_results(course, NAME)
    assert [result.score for result in before] == [7, 11.5]

    save_source(course.root, [cell for cell in quiz() if not cell.id.startswith("double")])
    assert [result.score for result in regrade(course).results] == [6, 10.5]
    assert not (course.root / "gradebook.db").exists()

    with opened(course) as book:
        seen = {each.student: each.seen for each in book.answers("quiz/words", "o'dd; --")}
        assert len(race(course, seen)) == 1
        book.undo(book.version(), "kim")
        book.save("quiz/words", seen, "kim", points=1, comment="a\0b 'c' \ud800")
        book.repair("quiz/p", "kim", Repair("drop"))
    save_source(course.root, quiz())
    assert [(each.score, each.max_score) for each in regrade(course).results] == [
        (8, 10),
        (9.5, 10),
    ]

    (backup,) = (course.state / "backups").iterdir()
    shutil.copy(backup, course.root / "gradebook.db")
    (course.root / "nbgrader_config.py").write_text("")
    assert class_results(Course.open(course.root), NAME) == before
